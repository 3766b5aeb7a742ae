"""A USB webcam, drained without pause so that only its newest frame is ever handed out."""

import threading
from collections.abc import Mapping
from typing import cast

import cv2
import numpy as np

from drivers.cameras import exposure
from drivers.cameras.camera import Camera, Image, Settings
from drivers.cameras.video_link import VideoDevice, VideoLink
from drivers.clock import Clock
from drivers.connection import Connection
from drivers.errors import DeviceError

_MOST_COLUMNS, _MOST_ROWS = 160, 120
_WARM_UP_S = 2.0
_GAP_S = 0.25  # After a gap this long in our reading, the queued frames are old...
_FLUSH_S = 0.1  # ...and this long empties the queue.
_QUEUED_FRAMES = 5
_FROZEN_S = 2.0


class Webcam(Camera):
    def __init__(self, link: VideoLink, clock: Clock) -> None:
        super().__init__(clock, link.poll_s)
        self._link = link
        self._reading = threading.Lock()
        self._last: Image | None = None
        self._read_s = self._changed_s = self._discard_until_s = clock.now()

    @staticmethod
    def connect(connection: Connection) -> VideoDevice:
        return VideoDevice(connection.device or 0)

    def _begin(self) -> None:
        exposure.release(self._link)  # A run that was killed leaves the camera locked.
        self._discard_until_s = self._clock.now() + _WARM_UP_S

    def _poll(self) -> None:
        if self._clock.now() - self._read_s > _GAP_S:
            self._discard_until_s = max(self._discard_until_s, self._clock.now() + _FLUSH_S)
        with self._reading:
            frame = self._link.read()
        self._read_s = now_s = self._clock.now()
        if frame is None:
            # The first reads may be empty. Later, a good read after a bad one proves nothing.
            if self._frame:
                raise _lost("stopped sending pictures")
        elif now_s < self._discard_until_s:
            self._changed_s = now_s
        elif not self._repeats(frame):
            self._last, self._changed_s = frame, now_s
            self._publish(_small_rgb(frame), now_s)
        elif now_s - self._changed_s > _FROZEN_S:
            raise _lost("keeps sending the same picture")

    def _repeats(self, frame: Image) -> bool:
        """Noise makes every live frame differ, unless the scene is all black or all white."""
        if self._last is None or not np.array_equal(frame, self._last):
            return False
        return bool((frame != frame[0, 0]).any())

    def _lock(self) -> Settings:
        exposure.release(self._link)
        settled_s = self._clock.now() + _WARM_UP_S
        while self._clock.now() < settled_s:
            self._brightness()
        return exposure.lock(self._link, self._brightness)

    def _restore(self, settings: Mapping[str, object]) -> Settings:
        if not exposure.fits(self._link, settings):
            return self._lock()
        held = exposure.hold(self._link, settings)
        self._brightness()  # Reads past the frames that were exposed the old way.
        return held

    def _brightness(self) -> float:
        for _ in range(_QUEUED_FRAMES):
            self._clock.sleep(self._link.poll_s)
            if (frame := self._link.read()) is None:
                raise _lost("stopped sending pictures")
        return float(np.mean(cast(Image, frame)))

    def _release(self) -> None:
        # Releasing a device during a hung read can crash OpenCV; it is then freed with us.
        if self._reading.acquire(blocking=False):
            exposure.release(self._link)
            self._link.close()


def _small_rgb(frame: Image) -> Image:
    size = (min(frame.shape[1], _MOST_COLUMNS), min(frame.shape[0], _MOST_ROWS))
    small = cv2.resize(frame, size, interpolation=cv2.INTER_AREA)
    return cast(Image, cv2.cvtColor(small, cv2.COLOR_BGR2RGB))


def _lost(symptom: str) -> DeviceError:
    return DeviceError(f"The webcam {symptom}", "Plug it in again, then restart trike")
