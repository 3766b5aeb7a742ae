"""Donkeycar's tubs: version 2 with its catalogs, and version 1 with a file for each record."""

import json
from pathlib import Path, PureWindowsPath

from pydantic import ConfigDict, Field

from controller.documents import BadInputError, Document, blaming
from robot.recordings.folders import natural_order
from robot.recordings.lines import Damaged, read_lines
from robot.recordings.recording import Frame, Recording, Skipped

MANIFEST_FILE, RECORD_FILES = "manifest.json", "record_*.json"
# The line of the manifest, counted from 1, that lists the catalogs.
CATALOGS_LINE = 5


class _Foreign(Document):
    """Each car adds fields of its own."""

    model_config = ConfigDict(extra="ignore")


class _Catalogs(_Foreign):
    paths: list[str]
    deleted_indexes: set[int]


class _Record(_Foreign):
    image: str = Field(alias="cam/image_array")
    mode: str | None = Field(None, alias="user/mode")
    angle: float | None = Field(None, alias="user/angle")
    throttle: float | None = Field(None, alias="user/throttle")
    pilot_angle: float | None = Field(None, alias="pilot/angle")
    pilot_throttle: float | None = Field(None, alias="pilot/throttle")
    milliseconds: float | None = None
    timestamp_ms: float | None = Field(None, alias="_timestamp_ms")

    def frame(self, images: Path) -> Frame:
        # In the "local" modes the car's own pilot drove, and the user's stick lay idle.
        angle = self.pilot_angle if self.mode in ("local", "local_angle") else self.angle
        time_ms = self.milliseconds if self.timestamp_ms is None else self.timestamp_ms
        return Frame(
            # Some tubs hold the image's whole path on the car, with either kind of slash.
            images / PureWindowsPath(self.image).name,
            steering=None if angle is None else max(-1.0, min(1.0, angle)),
            throttle=self.pilot_throttle if self.mode == "local" else self.throttle,
            time_s=None if time_ms is None else time_ms / 1000,
        )


class _IndexedRecord(_Record):
    index: int = Field(alias="_index")


def read_tub(folder: Path) -> Recording:
    catalogs = _read_manifest(folder / MANIFEST_FILE)
    images = folder / "images"
    frames, skipped, deleted = [], [], 0
    for name in catalogs.paths:
        for record in read_lines(folder / name, _IndexedRecord):
            if isinstance(record, Damaged):
                skipped.append(Skipped(record.name, record.cause))
            elif record.index in catalogs.deleted_indexes:
                deleted += 1
            else:
                frames.append(record.frame(images))
    return Recording(folder, "donkeycar tub", tuple(frames), True, tuple(skipped), deleted)


def read_legacy_tub(folder: Path) -> Recording:
    """A record was deleted by removing its file, or by listing it in `exclude.json`."""
    excluded = {f"record_{index}" for index in _read_exclusions(folder / "exclude.json")}
    frames, skipped, deleted = [], [], 0
    for path in sorted(folder.glob(RECORD_FILES), key=lambda path: natural_order(path.name)):
        if path.stem in excluded:
            deleted += 1
            continue
        try:
            frames.append(_Record.read_json(path).frame(folder))
        except BadInputError as error:
            skipped.append(Skipped(str(path), str(error).removeprefix(f"{path}: ")))
    return Recording(folder, "donkeycar tub", tuple(frames), True, tuple(skipped), deleted)


def _read_manifest(path: Path) -> _Catalogs:
    lines = list(read_lines(path, _Catalogs))
    if len(lines) < CATALOGS_LINE:
        raise BadInputError(f"{path}: paths: missing; line {CATALOGS_LINE} must list the catalogs")
    catalogs = lines[CATALOGS_LINE - 1]
    if isinstance(catalogs, Damaged):
        raise BadInputError(f"{catalogs.name}: {catalogs.cause}")
    return catalogs


def _read_exclusions(path: Path) -> list[int]:
    if not path.exists():
        return []
    try:
        with blaming(path):
            return [int(index) for index in json.loads(path.read_bytes())]
    except (ValueError, TypeError):
        raise BadInputError(f"{path}: must be a JSON list of record numbers") from None
