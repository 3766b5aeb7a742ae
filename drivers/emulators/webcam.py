"""A webcam as OpenCV's V4L2 backend shows it."""

from collections.abc import Callable

import cv2
import numpy as np

from drivers.cameras.camera import Image
from drivers.emulators.cable import Cable
from drivers.emulators.emulator import CameraEmulator

_FRAME_S = 1 / 15
_EMPTY_READS, _BLACK_READS = 2, 5  # After opening.
_TRUE_EXPOSURE = 156.0  # The one that shows the scene as it is, and that automatic mode finds.
_MANUAL, _AUTOMATIC = 1, 3


class WebcamEmulator(CameraEmulator):
    """Cut, it repeats its last frame; unplugged, or struck by noise, a read fails."""

    def _power_up(self) -> None:
        self.cable = _VideoCable(self)
        self.backend = "V4L2"
        self.settings = {
            cv2.CAP_PROP_AUTO_EXPOSURE: float(_AUTOMATIC),
            cv2.CAP_PROP_EXPOSURE: _TRUE_EXPOSURE,
            cv2.CAP_PROP_AUTO_WB: 1.0,
            cv2.CAP_PROP_WB_TEMPERATURE: 4600.0,
        }


class _VideoCable(Cable):
    def __init__(self, camera: WebcamEmulator) -> None:
        super().__init__(camera.clock)
        self._camera = camera

    def _host_end(self, baud: int, is_plugged: Callable[[], bool]) -> "SimulatedVideo":
        return SimulatedVideo(self._camera, is_plugged)


class SimulatedVideo:
    """A VideoLink. Simulated time cannot pass in a read, so the frame rate is in `poll_s`."""

    poll_s = _FRAME_S

    def __init__(self, camera: WebcamEmulator, is_plugged: Callable[[], bool]) -> None:
        self.backend = camera.backend
        self._camera = camera
        self._is_plugged = is_plugged
        self._reads = self._frames = 0
        self._frame: Image | None = None
        self._exposed_s = 0.0

    def read(self) -> Image | None:
        camera, cable = self._camera, self._camera.cable
        self._reads += 1
        if self._reads <= _EMPTY_READS or not self._is_plugged() or cable.strikes():
            return None
        is_late = camera.clock.now() - self._exposed_s < cable.delay_s
        if self._frame is None or not (cable.is_cut or camera.frozen or is_late):
            self._frame, self._exposed_s = self._expose(), camera.clock.now()
        return self._frame if self._reads > _BLACK_READS else np.zeros_like(self._frame)

    def get(self, setting: int) -> float:
        return self._camera.settings.get(setting, -1.0)

    def set(self, setting: int, value: float) -> bool:
        if setting == cv2.CAP_PROP_AUTO_EXPOSURE and value not in (_MANUAL, _AUTOMATIC):
            return False
        if accepted := self._is_plugged() and setting in self._camera.settings:
            self._camera.settings[setting] = float(value)
        return accepted

    def close(self) -> None:
        self._is_plugged = lambda: False

    def _expose(self) -> Image:
        frame = self._camera.capture()[..., ::-1].copy()
        gain = self.get(cv2.CAP_PROP_EXPOSURE) / _TRUE_EXPOSURE
        if self.get(cv2.CAP_PROP_AUTO_EXPOSURE) == _MANUAL and gain != 1:
            frame = np.minimum(frame * gain, 255).astype(np.uint8)
        self._frames += 1
        frame[0, 0, 0] ^= self._frames % 2  # The least noise that tells live frames apart.
        return frame
