"""Finding what kind of recording a path holds."""

import fnmatch
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from controller.documents import BadInputError, blaming
from robot.recordings import donkeycar
from robot.recordings.folders import IMAGE_SUFFIXES, natural_order, read_images
from robot.recordings.images import no_frames_error
from robot.recordings.log import HEADER_FILE, TICKS_FILE
from robot.recordings.own import read_own
from robot.recordings.recording import Recording
from robot.recordings.video import VIDEO_SUFFIXES, read_video

MAX_DEPTH = 5
_READERS: dict[str, Callable[[Path], Recording]] = {
    HEADER_FILE: read_own,
    TICKS_FILE: read_own,
    "catalog_*.catalog": donkeycar.read_tub,
    donkeycar.RECORD_FILES: donkeycar.read_legacy_tub,
}


def open_recording(path: Path) -> Recording:
    """Read the recording at or below `path` in place. Several below it are joined, by name."""
    with blaming(path):
        path.stat()
        recording = _open_folder(path) if path.is_dir() else _open_file(path)
    if not recording.frames:
        raise no_frames_error(path, recording.skipped)
    numbered = tuple(replace(frame, number=at) for at, frame in enumerate(recording.frames))
    return replace(recording, frames=numbered)


def _open_file(path: Path) -> Recording:
    if path.suffix.lower() in VIDEO_SUFFIXES:
        return read_video(path)
    raise BadInputError(f"{path}: is not a recording; name a folder of images or a video file")


def _open_folder(root: Path) -> Recording:
    found = list(_search(root, MAX_DEPTH))
    if recordings := [item for item in found if isinstance(item, Recording)]:
        return _join(root, recordings)
    files = [item for item in found if isinstance(item, Path)]
    if images := [file for file in files if file.suffix.lower() in IMAGE_SUFFIXES]:
        return read_images(root, images)
    if videos := [file for file in files if file.suffix.lower() in VIDEO_SUFFIXES]:
        return _join(root, [read_video(video) for video in videos])
    raise BadInputError(
        f"{root}: frames: none found; a recording holds {HEADER_FILE}, a Donkeycar tub, "
        "JPEG, PNG or PPM images, or a video"
    )


def _search(folder: Path, depth: int) -> Iterator[Recording | Path]:
    """The recordings that are marked by a file of their own, and the files outside them."""
    with blaming(folder), os.scandir(folder) as listing:
        # File managers and archivers leave hidden copies and thumbnails.
        is_folder = {e.name: e.is_dir() for e in listing if not e.name.startswith((".", "__MAC"))}
    for mark, read in _READERS.items():
        if fnmatch.filter(is_folder, mark):
            yield read(folder)
            return
    for name in sorted(is_folder, key=natural_order):
        if not is_folder[name]:
            yield folder / name
        elif depth:
            yield from _search(folder / name, depth - 1)


def _join(root: Path, parts: Sequence[Recording]) -> Recording:
    if len(parts) == 1:
        return parts[0]
    for part in parts:
        if (part.kind, part.robot) != (parts[0].kind, parts[0].robot):
            raise BadInputError(
                f"{root}: holds recordings of different kinds or robots, such as {parts[0].path} "
                f"and {part.path}; name each one that you want"
            )
    return replace(
        parts[-1],
        path=root,
        frames=tuple(frame for part in parts for frame in part.frames),
        skipped=tuple(skip for part in parts for skip in part.skipped),
        excluded=sum(part.excluded for part in parts),
    )
