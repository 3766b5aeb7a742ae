"""The CMUcam2, and the CMUcam3 that emulates it: downsampled frames, one `SF` each."""

import numpy as np

from drivers.cameras.camera import Image
from drivers.cameras.cmucam import DARKEST, Cmucam, full_range

FRAME_START, ROW_MARK, FRAME_END = b"\x01", b"\x02", b"\x03"

_DOWNSAMPLE = "DS 5 8"  # About 17x17, the least that serves a 16x12 retina.
_LAST_BYTES = (FRAME_END + b":", b"\0:", b"NCK\r:")
_ACK = b"ACK\r"
# After this much silence the reply is given up, and another frame asked for.
_SILENCE_BEFORE_FRAME_S = 0.2
_SILENCE_IN_FRAME_S = 0.05


def parse_frame(reply: bytes) -> Image | None:
    """The picture in the reply to `SF`. None if any part of it is missing or out of place."""
    _, _, frame = reply.partition(FRAME_START)
    body, end, _ = frame[2:].partition(FRAME_END)
    if not end:
        return None
    width, height = frame[:2]  # By position, since a size can equal a marker.
    # Firmwares put the mark before each row or after it.
    rows = body.strip(ROW_MARK).split(ROW_MARK)
    if not width or len(rows) != height or any(len(row) != width * 3 for row in rows):
        return None
    pixels = np.frombuffer(b"".join(rows), np.uint8).reshape(height, width, 3)
    return full_range(pixels) if pixels.min() >= DARKEST else None


class Cmucam2(Cmucam):
    MODEL = 2

    def _begin(self) -> None:
        super()._begin()
        self._command(_DOWNSAMPLE)

    def _request(self) -> None:
        self._link.write(b"SF\r")
        self._received = b""
        self._heard_s = self._clock.now()
        self._began_s: float | None = None

    def _take(self, has_news: bool, since_s: float) -> None:
        if has_news:
            self._heard_s = self._clock.now()
            if self._began_s is None and len(self._received) > len(_ACK):
                self._began_s = since_s  # The camera sends as soon as it has captured.
        patience_s = _SILENCE_BEFORE_FRAME_S if self._began_s is None else _SILENCE_IN_FRAME_S
        if self._received.endswith(_LAST_BYTES) or self._clock.now() - self._heard_s > patience_s:
            image = parse_frame(self._received)
            if image is not None and self._began_s is not None:
                self._publish(image, self._began_s)
            self._request()
