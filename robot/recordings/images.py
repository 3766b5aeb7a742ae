"""Decoding frames on every core, keeping only the shrunken image of each."""

import itertools
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from controller.documents import BadInputError
from robot.recordings.log import Image
from robot.recordings.recording import Frame, Recording, Skipped
from robot.recordings.video import opened_video

FRAMES_PER_TASK = 16
Size = tuple[int, int]  # Columns and rows.


@dataclass(frozen=True)
class Shrunk:
    pixels: Image  # Frame, row, column, RGB.
    frames: tuple[Frame, ...]  # One for each image in `pixels`.
    skipped: tuple[Skipped, ...]


def load_frames(recording: Recording, size: Size) -> Shrunk:
    """Every usable frame in recording order, shrunk to (columns, rows) by area averaging."""
    shrunk = decode_frames(recording.frames, size)
    skipped = recording.skipped + shrunk.skipped
    if not shrunk.frames:
        raise no_frames_error(recording.path, skipped)
    return Shrunk(shrunk.pixels, shrunk.frames, skipped)


def no_frames_error(path: Path, skipped: Sequence[Skipped]) -> BadInputError:
    cause = f" ({skipped[0].name}: {skipped[0].cause})" if skipped else ""
    return BadInputError(f"{path}: frames: none is usable{cause}")


def decode_frames(frames: Sequence[Frame], size: Size) -> Shrunk:
    """Like `load_frames`, for any frames in recording order. All of them may be unreadable."""
    pixels = np.empty((len(frames), size[1], size[0], 3), np.uint8)
    usable: list[Frame] = []
    skipped = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        batches = pool.map(lambda task: _decode(task, size), _tasks(frames))
        for frame, image in zip(frames, itertools.chain.from_iterable(batches), strict=True):
            if isinstance(image, str):
                skipped.append(Skipped(frame.name, image))
            else:
                pixels[len(usable)] = image
                usable.append(frame)
    return Shrunk(pixels[: len(usable)], tuple(usable), tuple(skipped))


def _tasks(frames: Sequence[Frame]) -> Iterator[list[Frame]]:
    """Images go in small batches. A video is one task: its decoder has threads of its own."""
    for video, group in itertools.groupby(frames, lambda f: f.video_index is not None and f.file):
        while task := list(itertools.islice(group, None if video else FRAMES_PER_TASK)):
            yield task


def _decode(frames: Sequence[Frame], size: Size) -> list[Image | str]:
    """Each frame's image, or why it cannot be read."""
    if frames[0].video_index is None:
        images: Iterator[Image | str] = (_read_image(frame.file) for frame in frames)
    else:
        images = _read_video(frames)
    return [image if isinstance(image, str) else _shrink(image, size) for image in images]


def _shrink(bgr: Image, size: Size) -> Image:
    return np.asarray(cv2.resize(bgr, size, interpolation=cv2.INTER_AREA), np.uint8)[..., ::-1]


def _read_image(path: Path) -> Image | str:
    # From memory OpenCV refuses a truncated JPEG, which from a file it would pad with grey.
    try:
        image = cv2.imdecode(np.frombuffer(path.read_bytes(), np.uint8), cv2.IMREAD_COLOR)
    except OSError as error:
        return error.strerror or str(error)
    except (cv2.error, ValueError):
        image = None
    return "is cut short or is not an image" if image is None else np.asarray(image, np.uint8)


def _read_video(frames: Sequence[Frame]) -> Iterator[Image | str]:
    with opened_video(frames[0].file) as video:
        position = -1
        for frame in frames:
            while position < (frame.video_index or 0) and video.grab():
                position += 1
            decoded, image = video.retrieve() if position == frame.video_index else (False, None)
            yield np.asarray(image, np.uint8) if decoded else "cannot be decoded"
