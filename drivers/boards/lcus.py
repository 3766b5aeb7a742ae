"""LCUS serial relay boards. They acknowledge nothing, and only some report their state."""

import math
import re
from collections.abc import Callable

from drivers.boards.board import OneByOneDriver
from drivers.errors import DeviceError
from drivers.serial_link import BITS_PER_BYTE, SerialLink, await_reply

QUERY = b"\xff"

_GAP_S = 0.05  # From one frame to the next. The true minimum is unconfirmed.
_REPLY_S = 0.12
_TRIES = 2


def frame(channel: int, level: bool) -> bytes:
    body = bytes([0xA0, channel + 1, level])
    return body + bytes([sum(body) % 256])


def parse_text(received: bytes, count: int) -> int | None:
    states = dict(re.findall(rb"CH(\d): ?(ON|OFF) ?[\r\n]", received))
    words = [states.get(b"%d" % (channel + 1)) for channel in range(count)]
    return None if None in words else _mask([word == b"ON" for word in words])


def parse_bytes(received: bytes, count: int) -> int | None:
    if not count <= len(received) <= 8 or received.startswith(b"CH"):
        return None
    return _mask([byte != 0 for byte in received[:count]])


def _mask(levels: list[bool]) -> int:
    return sum(level << channel for channel, level in enumerate(levels))


class Lcus(OneByOneDriver[SerialLink]):
    _sent_s = -math.inf
    _parse: Callable[[bytes, int], int | None] | None = None

    def read_back(self) -> int | None:
        if (parse := self._parse) is None:
            return None
        for _ in range(_TRIES):
            self._send(QUERY)
            mask = await_reply(
                self._link, self._clock, lambda received: parse(received, self.outputs), _REPLY_S
            )
            if mask is not None:
                return mask
        raise DeviceError(
            f"The relay board on {self._link.name} has stopped answering", "Check its cable"
        )

    def _begin(self) -> None:
        self.all_off()
        # Firmwares answer in text, in bytes or not at all. Which shows only in a whole reply.
        for _ in range(_TRIES):
            self._send(QUERY)
            self._clock.sleep(_REPLY_S)
            reply = self._link.read()
            for parse in (parse_text, parse_bytes):
                if parse(reply, self.outputs) is not None:
                    self._parse = parse
                    return

    def _set(self, channel: int, level: bool) -> None:
        self._send(frame(channel, level))
        self._clock.sleep(5 * BITS_PER_BYTE / self._link.baud)  # Until the frame has left.

    def _send(self, data: bytes) -> None:
        self._clock.sleep(self._sent_s + _GAP_S - self._clock.now())
        self._link.read()  # Stray bytes, and the rest of an old reply.
        self._link.write(data)
        self._sent_s = self._clock.now()
