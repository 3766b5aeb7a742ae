"""A serial line, and the real one behind pyserial."""

import errno
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Protocol, TypeVar

import serial

from drivers.clock import Clock
from drivers.errors import DeviceError

# pyserial lets termios.error through, and that is no OSError.
if sys.platform == "win32":
    _PORT_ERRORS: tuple[type[Exception], ...] = (OSError,)
else:
    import termios

    _PORT_ERRORS = (OSError, termios.error)

BITS_PER_BYTE = 10  # 8N1
_POLL_S = 0.001
_WRITE_TIMEOUT_S = 0.1
_READ_BYTES = 4096

Reply = TypeVar("Reply")


class SerialLink(Protocol):
    """Every method but `close` raises DeviceError once the port has gone."""

    name: str
    baud: int

    def write(self, data: bytes) -> None: ...

    def read(self) -> bytes:
        """Whatever has arrived, without waiting."""

    def close(self) -> None: ...


def await_reply(
    link: SerialLink, clock: Clock, parse: Callable[[bytes], Reply | None], timeout_s: float
) -> Reply | None:
    """Read until `parse` finds a reply in all that has come. None if it does not in time."""
    deadline_s = clock.now() + timeout_s
    received = b""
    while True:
        late = clock.now() >= deadline_s  # Noted first, so that a stalled host still reads once.
        if news := link.read():
            received += news
            if (reply := parse(received)) is not None:
                return reply
        if late:
            return None
        clock.sleep(_POLL_S)


def ask(
    link: SerialLink,
    clock: Clock,
    request: bytes,
    parse: Callable[[bytes], Reply | None],
    timeout_s: float,
    tries: int,
) -> Reply | None:
    """Send a request that is safe to repeat until it is answered. None if it never is."""
    link.read()  # Whatever is waiting answers something older.
    for _ in range(tries):
        link.write(request)
        if (reply := await_reply(link, clock, parse, timeout_s)) is not None:
            return reply
    return None


def port_lost(name: str) -> DeviceError:
    return DeviceError(
        f"Lost the serial port {name}",
        "Check the USB cable. If it happens as a motor switches, give the motors a supply of "
        "their own and fit a suppressor across each",
    )


def cannot_open(name: str, error: Exception) -> DeviceError:
    # On Windows pyserial keeps only the text of the error, and a busy port is a PermissionError.
    code = getattr(error, "errno", None)
    if code in (errno.EACCES, errno.EPERM):
        return DeviceError(
            f"No permission to open {name}",
            "Join the port's group (sudo usermod -aG dialout $USER), then log in again",
        )
    if code in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        return DeviceError(
            f"The port {name} is busy",
            "Close the program that holds it: another trike, a serial monitor or ModemManager",
        )
    if code == errno.ENOENT or "FileNotFoundError" in str(error):
        return DeviceError(
            f"There is no serial port {name}",
            "Plug the device in; `trike init` lists the ports. If a CH340 port vanishes on "
            "Linux, the braille service brltty has taken it",
        )
    return DeviceError(f"Cannot open {name}: {error}", "Check the port's name and baud rate")


class SerialPort:
    """A port or URL, opened once (opening restarts an Arduino) and for this process alone."""

    def __init__(self, name: str, baud: int) -> None:
        self.name = name
        self.baud = baud
        # pyserial's RFC 2217 client refuses a write timeout.
        write_timeout_s = None if name.startswith("rfc2217:") else _WRITE_TIMEOUT_S
        try:
            self._port = serial.serial_for_url(
                name, baud, timeout=0, write_timeout=write_timeout_s, exclusive=True
            )
        except (*_PORT_ERRORS, ValueError, KeyError, NotImplementedError) as error:
            raise cannot_open(name, error) from error

    def write(self, data: bytes) -> None:
        with self._noticing_loss():
            self._port.write(data)

    def read(self) -> bytes:
        with self._noticing_loss():
            # Some URLs give a byte a call.
            pieces = iter(lambda: self._port.read(_READ_BYTES), b"")
            return b"".join(islice(pieces, _READ_BYTES))

    def close(self) -> None:
        with suppress(*_PORT_ERRORS):
            self._port.close()

    @contextmanager
    def _noticing_loss(self) -> Iterator[None]:
        try:
            yield
        except _PORT_ERRORS as error:
            raise port_lost(self.name) from error
