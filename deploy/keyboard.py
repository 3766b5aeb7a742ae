"""Keys as they are pressed, from a terminal, over SSH too."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

HUNG_UP = "hung-up"
ReadKeys = Callable[[], list[str]]  # Never waits. Arrows are "up", "down", "left" and "right".

_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_KEY = re.compile(r"\x1b[\[O][0-9;]*[^0-9;]|\x1b(?:[\[O][0-9;]*)?\Z|\x1b.|.", re.DOTALL)
_UNFINISHED = re.compile(r"\x1b(?:[\[O][0-9;]*)?")


class KeyParser:
    """A slow line can split an arrow's bytes, whose last is a letter that drives another way."""

    def __init__(self) -> None:
        self._unfinished = ""

    def feed(self, text: str) -> list[str]:
        keys = _KEY.findall(self._unfinished + text)
        self._unfinished = keys.pop() if keys and _UNFINISHED.fullmatch(keys[-1]) else ""
        return [name for key in keys if (name := _name(key))]


def _name(key: str) -> str:
    if len(key) == 1:
        return key.lower()
    if len(key) == 2:  # After Escape, or with Alt. The keys that stop must work even so.
        return key[1] if key[1] in " q" else ""
    return _ARROWS.get(key[-1], "")


if sys.platform == "win32":
    import msvcrt

    _SCAN_CODES = {"H": "up", "P": "down", "M": "right", "K": "left"}

    def has_keyboard() -> bool:
        return sys.stdin.isatty()

    @contextmanager
    def open_keyboard() -> Iterator[ReadKeys]:
        def read() -> list[str]:
            keys = []
            while msvcrt.kbhit():
                key = msvcrt.getwch()
                special = key in "\x00\xe0"
                keys.append(_SCAN_CODES.get(msvcrt.getwch(), "") if special else key.lower())
            return keys

        read()  # What was typed earlier must not drive.
        yield read

else:
    import select
    import termios
    import tty

    def has_keyboard() -> bool:
        """A background job has none: touching the terminal would suspend it."""
        with suppress(OSError):
            return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
        return sys.stdin.isatty()

    @contextmanager
    def open_keyboard() -> Iterator[ReadKeys]:
        terminal, parser = sys.stdin.fileno(), KeyParser()

        def read() -> list[str]:
            if not select.select([terminal], [], [], 0)[0]:
                return []
            with suppress(OSError):
                if typed := os.read(terminal, 4096):
                    return parser.feed(typed.decode("latin-1"))
            return [HUNG_UP]

        def restore() -> None:
            with suppress(termios.error):
                termios.tcflush(terminal, termios.TCIFLUSH)
                termios.tcsetattr(terminal, termios.TCSANOW, before)

        before = termios.tcgetattr(terminal)
        tty.setcbreak(terminal)  # Also discards what was typed earlier, which must not drive.
        try:
            yield read
        finally:
            restore()
