"""One value for a recording of any kind. It lists the frames; `load_frames` decodes them."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from robot.description import Robot
from robot.recordings.log import Driver, Ending, Header
from robot.wiring import MotorStates

Kind = Literal[
    "trike", "donkeycar tub", "donkeycar frames", "labelled folders", "image folder", "video"
]
# Left, top, right and bottom as shares of the frame's width and height. A point has no area.
Box = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class Frame:
    file: Path
    video_index: int | None = None
    label: str | None = None
    steering: float | None = None  # -1 is full left, +1 full right.
    throttle: float | None = None  # Positive is forward.
    wish: MotorStates | None = None
    motors: MotorStates | None = None
    driver: Driver | None = None
    time_s: float | None = None
    # Where the user's notes say that the labelled surface is.
    pick: Box | None = None
    # The place in recording order, from 0, which excluding other frames does not change.
    number: int = 0

    @property
    def name(self) -> str:
        return f"{self.file}" if self.video_index is None else f"{self.file}#{self.video_index}"


class Skipped(NamedTuple):
    name: str
    cause: str


@dataclass(frozen=True)
class Recording:
    path: Path
    kind: Kind
    frames: tuple[Frame, ...]  # In recording order.
    continuous: bool  # A drive, as opposed to separate stills.
    skipped: tuple[Skipped, ...] = ()  # Known before decoding; `load_frames` adds the rest.
    excluded: int = 0  # Frames that the user deleted in Donkeycar or excluded in notes.
    header: Header | None = None  # Only trike's own recordings have a header,
    ending: Ending | None = None  # and an ending unless the run was killed.

    @property
    def robot(self) -> Robot | None:
        return self.header.robot if self.header else None

    @property
    def camera_settings(self) -> dict[str, Any]:
        return self.header.camera_settings if self.header else {}

    @cached_property
    def content_hash(self) -> str:
        """SHA-256 of the images and what is known of each. Moving the folder does not change it."""
        digest = hashlib.sha256(b"".join(self._file_hashes))
        for frame in self.frames:
            facts = frame.video_index, frame.label, frame.steering, frame.throttle, frame.motors
            digest.update(json.dumps([*facts, frame.time_s, frame.pick]).encode())
        return digest.hexdigest()

    @property
    def repeated(self) -> int:
        """How many image files are exact copies of an earlier one."""
        return len(self._file_hashes) - len(set(self._file_hashes))

    @cached_property
    def _file_hashes(self) -> list[bytes]:
        hashes = []
        for file in dict.fromkeys(frame.file for frame in self.frames):
            # An unreadable image is skipped on loading, so it is no part of the content.
            with suppress(OSError, ValueError), file.open("rb") as image:
                hashes.append(hashlib.file_digest(image, "sha256").digest())
        return hashes
