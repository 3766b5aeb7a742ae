"""A CMUcam4."""

import numpy as np

from drivers.cameras.camera import Image
from drivers.emulators.cmucam import CmucamEmulator

_STEPS = np.array([8, 4, 8])  # Its pixels are RGB565.


class Cmucam4Emulator(CmucamEmulator):
    BAUD = 19200
    FRAME_S = 1 / 30
    banner = b"CMUcam4 v1.02"

    def _obey(self, name: bytes, numbers: list[int]) -> bool:
        match name, numbers:
            case b"AG" | b"AW", [0 | 1 as automatic]:
                self.registers[name.decode()] = automatic
                self._acknowledge()
                return True
        return super()._obey(name, numbers)

    def _statistics(self, pixels: Image) -> list[float]:
        means = pixels.mean(axis=0) // _STEPS * _STEPS
        # The means stand in for the medians and modes, which no driver reads.
        return [*means, *means, *means, *pixels.std(axis=0)]
