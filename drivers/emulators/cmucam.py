"""The command line of an emulated CMUcam, and its stream of mean colours."""

from collections import deque
from typing import ClassVar

import numpy as np

from drivers.cameras.camera import Image
from drivers.cameras.cmucam import BRIGHTEST, DARKEST
from drivers.clock import Action
from drivers.emulators.cable import SerialCable
from drivers.emulators.emulator import CameraEmulator

_SENSOR_RANGE = np.linspace(DARKEST, BRIGHTEST, 256).round().astype(np.uint8)
_COLUMNS = 80  # About as many as the sensor has.
_NO_ACK, _RAW_COMMANDS = 2, 4  # Bits of `RM`.


def sensor_range(pixels: Image) -> Image:
    return _SENSOR_RANGE[pixels]


class CmucamEmulator(CameraEmulator):
    BAUD: ClassVar[int] = 115200
    FRAME_S: ClassVar[float]
    banner: bytes
    cable: SerialCable

    def reboot(self) -> None:
        self._reset()
        self.cable.send(b"\r" + self.banner + b"\r:")

    def _power_up(self) -> None:
        self.cable = SerialCable(self.clock, self.BAUD, self._receive)
        self.commands: deque[str] = deque(maxlen=1000)  # The latest that it heard.
        self._stop_stream: Action | None = None
        self._reset()

    def _reset(self) -> None:
        self._end_stream()
        self.registers: dict[int | str, int] = {}
        self.raw_mode = 0
        self._line = b""
        self._deaf_until_s = self.clock.now()

    def _receive(self, data: bytes) -> None:
        for byte in data:
            if self.clock.now() < self._deaf_until_s:
                return
            self._line += bytes([byte])
            if self.raw_mode & _RAW_COMMANDS:
                if len(self._line) > 2 and len(self._line) == 3 + self._line[2]:
                    self._run([self._line[:2], *(b"%d" % value for value in self._line[3:])])
            elif byte == ord("\r"):
                self._run(self._line.split())

    def _run(self, words: list[bytes]) -> None:
        self._line = b""
        if self._stop_stream:
            self._end_stream()
            self.cable.send(b":")
        elif not words:
            self._acknowledge()
        else:
            self.commands.append(b" ".join(words).decode("latin-1"))
            numbers = [int(word) for word in words[1:] if word.isdigit()]
            if len(numbers) != len(words) - 1 or not self._obey(words[0], numbers):
                self.cable.send(b":" if self.raw_mode & _NO_ACK else b"NCK\r:")

    def _obey(self, name: bytes, numbers: list[int]) -> bool:
        """Carry out a command. False if this model does not know it."""
        match name, numbers:
            case b"RS", []:
                self._acknowledge(b"")
                self.reboot()
            case b"GV", []:
                self._acknowledge(self.banner + b"\r:")
            case b"GM", []:
                self._acknowledge(b"")
                self._stop_stream = self.clock.every(self.FRAME_S, self._send_means)
            case _:
                return False
        return True

    def _acknowledge(self, rest: bytes = b":") -> None:
        self.cable.send(rest if self.raw_mode & _NO_ACK else b"ACK\r" + rest)

    def _end_stream(self) -> None:
        if self._stop_stream:
            self._stop_stream()
            self._stop_stream = None

    def _send_means(self) -> None:
        scene = self.capture()
        stride = max(scene.shape[1] // _COLUMNS, 1)
        numbers = self._statistics(scene[::stride, ::stride].reshape(-1, 3))
        self.cable.send(b"S" + b"".join(b" %d" % round(number) for number in numbers) + b"\r")

    def _statistics(self, pixels: Image) -> list[float]:
        pixels = sensor_range(pixels)
        return [*pixels.mean(axis=0), *pixels.std(axis=0)]
