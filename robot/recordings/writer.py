"""Writing a recording so that it can be read whenever the program is killed."""

import math
import os
import shutil
from contextlib import suppress
from pathlib import Path

import cv2

from controller.documents import blaming, claim_folder, write_atomically
from robot.recordings.log import ENDING_FILE, HEADER_FILE, TICKS_FILE, Ending, Header, Image, Tick

# Images leave this much of the disk for the lines, which matter more.
RESERVE_BYTES = 64 * 2**20
# JPEG smears colour across several pixels, which a small frame cannot spare.
MAX_LOSSLESS_PIXELS = 160 * 120
JPEG_QUALITY = 92
# The FAT32 of a memory stick limits the files in a folder.
IMAGES_PER_FOLDER = 1000
SYNC_INTERVAL_S = 2.0


class RecordingWriter:
    """Writes to a new or empty folder. Calls wait for the disk, so keep them off the clock loop.

    A folder or line that cannot be written raises `BadInputError`; an image is only dropped.
    """

    def __init__(self, folder: Path, header: Header) -> None:
        claim_folder(folder)
        self.folder = folder
        self.ticks = 0
        self.images_dropped = 0
        self._frame_number: int | None = None
        self._image_name: str | None = None
        self._images_stored = 0
        self._synced_at_s = -math.inf
        with blaming(folder / TICKS_FILE):
            self._lines = (folder / TICKS_FILE).open("xb")
        write_atomically(folder / HEADER_FILE, header.model_dump_json(indent=2) + "\n")

    def write(self, tick: Tick, image: Image | None = None) -> None:
        """Append a tick, and its RGB image if the frame is new. Pass None to drop the image."""
        if tick.frame_number != self._frame_number:
            self._frame_number = tick.frame_number
            self._image_name = None if image is None else self._store(image)
            self.images_dropped += self._image_name is None and tick.frame_number is not None
        line = tick.replace(image=self._image_name).model_dump_json(exclude_none=True)
        with blaming(self.folder / TICKS_FILE):
            self._lines.write(line.encode() + b"\n")
            self._lines.flush()
            if tick.time_s - self._synced_at_s >= SYNC_INTERVAL_S:
                os.fsync(self._lines.fileno())
                self._synced_at_s = tick.time_s
        self.ticks += 1

    def close(self, stopped_by: str, detail: str = "") -> None:
        """Record what stopped the run. Later calls do nothing."""
        if self._lines.closed:
            return
        with blaming(self.folder / TICKS_FILE), self._lines:
            self._lines.flush()
            os.fsync(self._lines.fileno())
        ending = Ending(
            stopped_by=stopped_by,
            detail=detail,
            ticks=self.ticks,
            images_dropped=self.images_dropped,
        )
        write_atomically(self.folder / ENDING_FILE, ending.model_dump_json(indent=2) + "\n")

    def _store(self, image: Image) -> str | None:
        lossless = image.shape[0] * image.shape[1] <= MAX_LOSSLESS_PIXELS
        suffix = ".png" if lossless else ".jpg"
        settings = [] if lossless else [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY]
        _, encoded = cv2.imencode(suffix, cv2.cvtColor(image, cv2.COLOR_RGB2BGR), settings)
        count = self._images_stored
        name = f"images/{count // IMAGES_PER_FOLDER:04}/{count:07}{suffix}"
        path = self.folder / name
        with suppress(OSError):
            if shutil.disk_usage(self.folder).free >= RESERVE_BYTES:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(encoded.tobytes())
                self._images_stored += 1
                return name
        return None
