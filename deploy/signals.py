"""The signals that ask a process to end."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")


@contextmanager
def on_stop_signals(stop: Callable[[str], None]) -> Iterator[None]:
    """Call `stop` with the signal's name. It interrupts the main thread, so must take no lock."""
    before = {
        number: signal.signal(number, lambda number, _: stop(signal.Signals(number).name))
        for name in _NAMES
        if (number := getattr(signal, name, None))
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
