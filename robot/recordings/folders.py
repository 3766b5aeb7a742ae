"""Folders of images: plain, sorted into a folder for each label, or named by early Donkeycar."""

import re
import uuid
from collections.abc import Sequence
from pathlib import Path

from robot.recordings.labels import is_surface
from robot.recordings.recording import Frame, Kind, Recording, Skipped

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".ppm")

_NUMBER = r"-?\d+(?:\.\d+)?(?:e-\d+)?"
_DONKEY_NAME = re.compile(
    rf"frame_\d+_(?:spd|ttl)_(?P<throttle>{_NUMBER})_agl_(?P<angle>{_NUMBER})"
    rf"(?:_mil_(?P<ms>{_NUMBER}))?"
)
_UUID_VERSION_1 = re.compile(r"[\da-f]{8}-[\da-f]{4}-1[\da-f]{3}-[\da-f]{4}-[\da-f]{12}", re.I)


def natural_order(name: str) -> tuple[tuple[str | int, ...], str]:
    """A key that puts frame 9 before frame 10."""
    pieces = re.split(r"(\d+)", name.casefold())
    return tuple(int(piece) if at % 2 else piece for at, piece in enumerate(pieces)), name


def read_images(root: Path, files: Sequence[Path]) -> Recording:
    files = _in_recording_order(files)
    if named := _donkey_frames(files):
        return _without_strays(root, "donkeycar frames", named, files)
    labels = _folder_labels(root, {file.parent for file in files})
    labelled = [Frame(file, label=label) for file in files if (label := labels.get(file.parent))]
    if labelled:
        return _without_strays(root, "labelled folders", labelled, files)
    return Recording(root, "image folder", tuple(map(Frame, files)), continuous=False)


def _without_strays(
    root: Path, kind: Kind, frames: Sequence[Frame], files: Sequence[Path]
) -> Recording:
    used = {frame.file for frame in frames}
    cause = "has no label or steering angle, unlike the other images"
    strays = tuple(Skipped(str(file), cause) for file in files if file not in used)
    return Recording(root, kind, tuple(frames), kind == "donkeycar frames", strays)


def _in_recording_order(files: Sequence[Path]) -> list[Path]:
    """JetBot names images by version 1 UUIDs, which hold the time but do not sort by it."""

    def order(file: Path) -> tuple[int, object]:
        stamp = _UUID_VERSION_1.search(file.name)
        return uuid.UUID(stamp[0], version=1).time if stamp else 0, natural_order(file.as_posix())

    return sorted(files, key=order)


def _folder_labels(root: Path, folders: set[Path]) -> dict[Path, str]:
    """A folder is labelled by a surface named on the way to it, or else by its own name.

    Names that do not tell folders apart, such as `images`, are not labels.
    """
    below = {folder: folder.relative_to(root).parts for folder in folders if folder != root}
    distinct = len({folder.name for folder in below}) > 1
    labels = {}
    for folder, parts in (below or {root: (root.resolve().name,)}).items():
        if surface := next(filter(is_surface, reversed(parts)), None):
            labels[folder] = surface
        elif distinct:
            labels[folder] = folder.name
    return labels


def _donkey_frames(files: Sequence[Path]) -> list[Frame]:
    """Angles were first written in degrees up to 90 and speeds up to 100, later both up to 1."""
    names = {file: name for file in files if (name := _DONKEY_NAME.fullmatch(file.stem))}
    full_angle = 90 if any(abs(float(name["angle"])) > 1 for name in names.values()) else 1
    full_speed = 100 if any(abs(float(name["throttle"])) > 1 for name in names.values()) else 1
    return [
        Frame(
            file,
            steering=max(-1.0, min(1.0, float(name["angle"]) / full_angle)),
            throttle=float(name["throttle"]) / full_speed,
            time_s=float(name["ms"]) / 1000 if name["ms"] else None,
        )
        for file, name in names.items()
    ]
