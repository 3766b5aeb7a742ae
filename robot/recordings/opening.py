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
from robot.recordings.notes import NOTES_FILE, Notes
from robot.recordings.own import read_own
from robot.recordings.recording import Frame, Recording, Skipped
from robot.recordings.video import VIDEO_SUFFIXES, read_video

MAX_DEPTH = 5
# What file managers, archivers and memory sticks add by themselves.
_HIDDEN = (".", "__MACOSX", "$RECYCLE.BIN", "System Volume Information", "lost+found")
# Kinds of recording that are known by the name of a file.
_READERS: dict[str, Callable[[Path], Recording]] = {
    HEADER_FILE: read_own,
    TICKS_FILE: read_own,
    "catalog_*.catalog*": donkeycar.read_tub,
    donkeycar.RECORD_FILES: donkeycar.read_legacy_tub,
}


def open_recording(path: Path) -> Recording:
    """Read in place the recording at or below `path`, or the one that a notes file names.

    Several recordings below a folder are joined in the order of their names.
    """
    with blaming(path):
        if path.is_file() and path.suffix.lower() == ".toml":
            notes = Notes.read_toml(path)
            if not (target := notes.target(path)).exists():
                raise BadInputError(f"{path}: recording: {target} does not exist")
            return notes.apply(_with_frames(_open(target, notes_applied=path)), path)
        return _with_frames(_open(path))


def _open(path: Path, notes_applied: Path | None = None) -> Recording:
    path.stat()
    if path.is_dir():
        return _open_folder(path, MAX_DEPTH, notes_applied)
    if path.suffix.lower() in VIDEO_SUFFIXES:
        return _numbered(read_video(path))
    raise BadInputError(f"{path}: is not a recording; name a folder, a video or a notes file")


def _open_folder(root: Path, depth: int, notes_applied: Path | None) -> Recording:
    if read := _reader_for(_list(root)):
        recording = _numbered(read(root))
    else:
        recording = _gather(root, list(_search(root, depth, notes_applied)))
    if notes := _notes_on(root, notes_applied):
        return notes.apply(_with_frames(recording), root / NOTES_FILE)
    return recording


def _search(folder: Path, depth: int, notes_applied: Path | None) -> Iterator[Recording | Path]:
    """The recordings below a folder, and the files outside them."""
    for name, is_folder in _list(folder).items():
        path = folder / name
        if not is_folder:
            yield path
        elif depth and (_reader_for(_list(path)) or _notes_on(path, notes_applied)):
            yield _open_folder(path, depth - 1, notes_applied)
        elif depth:
            yield from _search(path, depth - 1, notes_applied)


def _gather(root: Path, found: Sequence[Recording | Path]) -> Recording:
    files = [item for item in found if isinstance(item, Path)]
    images = [file for file in files if file.suffix.lower() in IMAGE_SUFFIXES]
    videos = [file for file in files if file.suffix.lower() in VIDEO_SUFFIXES]
    if recordings := [item for item in found if isinstance(item, Recording)]:
        recording, left_out = _join(root, recordings), images + videos
    elif len(images) > len(videos):
        recording, left_out = _numbered(read_images(root, images)), videos
    elif videos:
        recording, left_out = _join(root, [_numbered(read_video(v)) for v in videos]), images
    else:
        raise BadInputError(
            f"{root}: frames: none found; a recording holds {HEADER_FILE}, a Donkeycar tub, "
            "JPEG, PNG or PPM images, or a video"
        )
    strays = (Skipped(str(file), "lies beside the recording, not in it") for file in left_out)
    return replace(recording, skipped=(*recording.skipped, *strays))


def _list(folder: Path) -> dict[str, bool]:
    """Whether each entry is a folder, in order."""
    with blaming(folder), os.scandir(folder) as listing:
        entries = {e.name: e.is_dir() for e in listing if not e.name.startswith(_HIDDEN)}
    return {name: entries[name] for name in sorted(entries, key=natural_order)}


def _reader_for(entries: dict[str, bool]) -> Callable[[Path], Recording] | None:
    return next((read for mark, read in _READERS.items() if fnmatch.filter(entries, mark)), None)


def _notes_on(folder: Path, already_applied: Path | None) -> Notes | None:
    path = folder / NOTES_FILE
    if not path.is_file() or (already_applied and path.samefile(already_applied)):
        return None
    notes = Notes.read_toml(path)
    return notes if notes.target(path).resolve() == folder.resolve() else None


def _with_frames(recording: Recording) -> Recording:
    if not recording.frames:
        raise no_frames_error(recording.path, recording.skipped)
    return recording


def _numbered(recording: Recording) -> Recording:
    frames = (replace(frame, number=at) for at, frame in enumerate(recording.frames))
    return replace(recording, frames=tuple(frames))


def _join(root: Path, parts: Sequence[Recording]) -> Recording:
    if len(parts) == 1:
        return parts[0]
    frames: list[Frame] = []
    excluded = 0
    for part in parts:
        if (part.kind, part.robot) != (parts[0].kind, parts[0].robot):
            raise BadInputError(
                f"{root}: holds recordings of different kinds or robots, such as {parts[0].path} "
                f"and {part.path}; name each one that you want"
            )
        start = len(frames) + excluded
        frames += [replace(frame, number=start + frame.number) for frame in part.frames]
        excluded += part.excluded
    skipped = tuple(skip for part in parts for skip in part.skipped)
    return replace(parts[-1], path=root, frames=tuple(frames), skipped=skipped, excluded=excluded)
