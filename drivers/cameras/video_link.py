"""A video device, and the real one behind OpenCV."""

import sys
from pathlib import Path
from typing import Protocol, cast

import cv2

from drivers.cameras.camera import Image
from drivers.errors import DeviceError

# Windows' default, MSMF, is very slow to open and does not read its settings back truly.
_BACKENDS = {"linux": cv2.CAP_V4L2, "win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}
# Nearly every webcam has this size, uncropped, and USB 2 carries it without compression.
_WIDTH, _HEIGHT = 640, 480


class VideoLink(Protocol):
    backend: str
    poll_s: float  # The pause between reads.

    def read(self) -> Image | None:
        """The next frame, in BGR order. None if the read failed."""

    def get(self, setting: int) -> float: ...

    def set(self, setting: int, value: float) -> bool: ...

    def close(self) -> None: ...


class VideoDevice:
    poll_s = 0.001  # The read itself waits for a frame.

    def __init__(self, device: int | str) -> None:
        # A path in /dev/v4l/by-id names the same camera at every boot; an index may not.
        source: int | str = device
        if isinstance(device, str):
            source = int(device) if device.isdecimal() else str(Path(device).resolve())
        # OpenCV's own warning about a missing camera misleads.
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        self._capture = cv2.VideoCapture(source, _BACKENDS.get(sys.platform, cv2.CAP_ANY))
        if not self._capture.isOpened():
            raise DeviceError(f"Cannot open the webcam {device}", _cure())
        self.backend = self._capture.getBackendName()
        self.set(cv2.CAP_PROP_FRAME_WIDTH, _WIDTH)
        self.set(cv2.CAP_PROP_FRAME_HEIGHT, _HEIGHT)

    def read(self) -> Image | None:
        try:
            succeeded, frame = self._capture.read()
        except cv2.error:  # A torn frame that cannot be decoded.
            return None
        return cast(Image, frame) if succeeded and frame is not None and frame.size else None

    def get(self, setting: int) -> float:
        return self._capture.get(setting)

    def set(self, setting: int, value: float) -> bool:
        return self._capture.set(setting, value)

    def close(self) -> None:
        self._capture.release()


def _cure() -> str:
    common = "Check that it is plugged in and that no other program uses it"
    if sys.platform == "darwin":
        return f"{common}. Allow camera access, and restart trike after that or after replugging"
    if sys.platform == "linux":
        return (
            f"{common}. Join the group video, and name the camera by its path in "
            "/dev/v4l/by-id that ends in -video-index0"
        )
    return common
