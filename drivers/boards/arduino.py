"""An Arduino that runs deploy/firmware/trike_board. docs/hardware.md gives the protocol."""

from typing import NamedTuple

from drivers.boards.board import BoardDriver, outputs_expired
from drivers.crc import find_sealed, sealed
from drivers.errors import DeviceError
from drivers.serial_link import SerialLink, ask

REQUEST_START, REPLY_START = 0xA5, 0x5A
WRITE, READ = ord("W"), ord("R")
VERSION = 1
ARMED, EXPIRED, BOOTED = range(3)

_TIMEOUT_S = 0.05
_TRIES = 4
_TRIES_WHILE_BOOTING = 100


class Report(NamedTuple):
    version: int
    outputs: int
    inputs: int
    state: int


class Arduino(BoardDriver[SerialLink]):
    _sequence = 0

    def read_inputs(self) -> int:
        return self._checked(READ, 0).inputs

    def read_back(self) -> int:
        return self._checked(READ, 0).outputs

    def _begin(self) -> None:
        # Opening the port restarts most Arduinos, so all-off is repeated until it is heard.
        report = self._exchange(WRITE, self._wiring.off_mask, _TRIES_WHILE_BOOTING)
        if report is None or report.version != VERSION:
            raise DeviceError(
                f"Nothing on {self._link.name} answers as version {VERSION} of the trike sketch",
                "Check the port, and flash the sketch trike_board.ino",
            )

    def _write(self, mask: int, afresh: bool) -> None:
        if self._checked(WRITE, mask).state == EXPIRED:
            raise outputs_expired()

    def _checked(self, command: int, mask: int) -> Report:
        report = self._exchange(command, mask, _TRIES)
        if report is None:
            raise DeviceError(
                f"The Arduino on {self._link.name} has stopped answering", "Check its cable"
            )
        if report.state == BOOTED:
            raise DeviceError(
                "The Arduino restarted, probably from a dip in its supply",
                "Power the motors and relay coils apart from it, and fit suppressors",
            )
        return report

    def _exchange(self, command: int, mask: int, tries: int) -> Report | None:
        self._sequence = (self._sequence + 1) % 256
        request = bytes([REQUEST_START, self._sequence, command, mask, self._wiring.off_mask])
        start = bytes([REPLY_START, self._sequence])
        reply = ask(
            self._link,
            self._clock,
            sealed(request),
            lambda received: find_sealed(received, start, 6),
            _TIMEOUT_S,
            tries,
        )
        return Report(*reply[2:]) if reply else None
