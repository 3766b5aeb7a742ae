"""An LCUS serial relay board."""

import math
from typing import Literal

from drivers.boards.lcus import QUERY, frame
from drivers.catalogue import board_facts
from drivers.emulators.cable import SerialCable
from drivers.emulators.emulator import BoardEmulator

_BUSY_S = 0.01  # A frame that comes sooner after another is lost.


class LcusEmulator(BoardEmulator):
    cable: SerialCable
    answers_in: Literal["text", "bytes", "nothing"] = "text"

    def _power_up(self) -> None:
        self.cable = SerialCable(self.clock, 9600, self._receive)
        self._channels = range(board_facts("lcus", self.connection).outputs)
        self._heard_s = -math.inf

    def _receive(self, data: bytes) -> None:
        earlier_s, self._heard_s = self._heard_s, self.clock.now()
        if self._heard_s - earlier_s < _BUSY_S:
            return
        if data == QUERY:
            self.cable.send(b"".join(map(self._state, self._channels)))
        for channel in self._channels:
            for level in (False, True):
                if data.startswith(frame(channel, level)):
                    self.set_output(channel, level)

    def _state(self, channel: int) -> bytes:
        level = self.outputs >> channel & 1
        text = b"CH%d: %s\r\n" % (channel + 1, b"ON" if level else b"OFF")
        return {"text": text, "bytes": bytes([level]), "nothing": b""}[self.answers_in]
