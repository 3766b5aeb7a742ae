"""A CMUcam2, or with `is_cmucam3` the CMUcam3's emulation of one."""

import math

import numpy as np

from drivers.cameras.cmucam2 import FRAME_END, FRAME_START, ROW_MARK
from drivers.emulators.cmucam import sensor_range
from drivers.emulators.cmucam1 import Cmucam1Emulator

_CAPTURE_S = 0.055
_COLUMNS, _ROWS = 87, 143


class Cmucam2Emulator(Cmucam1Emulator):
    FRAME_S = 1 / 26
    banner = b"CMUcam2 v1.01 c6"
    knows_version = True
    is_cmucam3 = False

    def _reset(self) -> None:
        super()._reset()
        self._downsample = (1, 1)

    def _obey(self, name: bytes, numbers: list[int]) -> bool:
        match name, numbers:
            case b"GV", [] if self.is_cmucam3:
                self._acknowledge(self.banner + b":")
            case b"DS", [across, down] if 0 < across <= _COLUMNS and 0 < down <= _ROWS:
                self._downsample = (across, down)
                self._acknowledge()
            case b"SF", []:
                self._acknowledge(b"")
                self._deaf_until_s = math.inf
                self.clock.call_at(self.clock.now() + _CAPTURE_S, self._send_frame)
            case _:
                return super()._obey(name, numbers)
        return True

    def _send_frame(self) -> None:
        if self._deaf_until_s != math.inf:  # It has restarted meanwhile.
            return
        across, down = self._downsample
        width, height = (_COLUMNS + self.is_cmucam3) // across, _ROWS // down
        scene = self.capture()
        # Downsampling skips pixels; it does not average them.
        columns = (np.arange(width) * 2 + 1) * scene.shape[1] // (2 * width)
        rows = (np.arange(height) * 2 + 1) * scene.shape[0] // (2 * height)
        body = ROW_MARK.join(row.tobytes() for row in sensor_range(scene[rows][:, columns]))
        body = ROW_MARK + body if self.is_cmucam3 else body + ROW_MARK
        frame = FRAME_START + bytes([width, height]) + body + FRAME_END
        self._deaf_until_s = self.cable.send(frame + b":")
