"""The guardian's process. In come a Robot and then Orders, out go Reports, as JSON lines."""

import os
import sys
import threading
import time
from contextlib import suppress

from deploy.faults import Fault
from deploy.guardian.guardian import POLL_S, Guardian
from deploy.guardian.messages import Order, Report
from deploy.signals import on_stop_signals
from drivers.clock import SystemClock
from drivers.errors import DeviceError
from robot.description import Robot

SECURE_WITHIN_S = 1.0
RECONNECT_WITHIN_S = 600.0
_SHORTEST_SLEEP_S = 1.0


class _BeatingClock(SystemClock):
    """Sends empty lines during a call to the board, so that a slow one is not taken for a hang."""

    _beat_s = 0.0

    def sleep(self, seconds: float) -> None:
        if self.now() - self._beat_s > POLL_S:
            self._beat_s = self.now()
            _say("")
        super().sleep(seconds)


def main() -> int:
    try:
        _guard(Guardian(Robot.model_validate_json(sys.stdin.buffer.readline()), _BeatingClock()))
    except DeviceError as error:
        fault = Fault(name="board-lost", detail=str(error))
    except Exception as error:
        fault = Fault(name="guardian-lost", detail=f"The guardian failed: {error!r}")
    else:
        return 0
    _say(Report(fault=fault).model_dump_json())
    return 1


def _guard(guardian: Guardian) -> None:
    def on_signal(name: str) -> None:
        guardian.latch("guardian-lost", f"The guardian was sent {name}.")
        signalled.append(name)

    signalled: list[str] = []
    news, orphaned = threading.Event(), threading.Event()
    threading.Thread(target=_listen, args=(guardian, news, orphaned), daemon=True).start()
    try:
        with on_stop_signals(on_signal):
            while not (orphaned.is_set() or signalled):
                _serve(guardian, news)
            _wind_down(guardian, news, signalled)
    finally:
        guardian.close()


def _listen(guardian: Guardian, news: threading.Event, orphaned: threading.Event) -> None:
    """The pipe closes however the control process ends."""
    try:
        for line in sys.stdin.buffer:
            guardian.order = Order.model_validate_json(line)
            news.set()
    finally:
        guardian.order = Order(number=guardian.order.number)
        orphaned.set()
        news.set()


def _serve(guardian: Guardian, news: threading.Event) -> None:
    news.clear()
    slept_s = _time_asleep_s()
    wake_s = guardian.step()
    _say(guardian.report.model_dump_json())
    news.wait(wake_s - time.monotonic())
    if _time_asleep_s() - slept_s > _SHORTEST_SLEEP_S:
        guardian.latch("overrun", "The computer was suspended.")


def _wind_down(guardian: Guardian, news: threading.Event, signalled: list[str]) -> None:
    """Stay until the relays are open. A board that holds them may be plugged in again."""
    began_s = time.monotonic()
    while not guardian.report.secured:
        lingers = guardian.awaits_reconnection and not signalled
        if time.monotonic() - began_s > (RECONNECT_WITHIN_S if lingers else SECURE_WITHIN_S):
            return
        _serve(guardian, news)


def _time_asleep_s() -> float:
    """Jumps when the computer wakes, since the monotonic clock stands still in its sleep."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME) - time.monotonic()
    return time.time() - time.monotonic()


def _say(line: str) -> None:
    with suppress(OSError):  # Nobody may be listening any more.
        os.write(sys.stdout.fileno(), line.encode() + b"\n")


if __name__ == "__main__":
    os._exit(main())  # A normal exit would wait for the listener's hold on standard input.
