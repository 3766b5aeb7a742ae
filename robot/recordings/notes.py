"""Notes: a small TOML file that labels, corrects and excludes frames without touching them."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, PlainValidator, StringConstraints, model_validator

from controller.documents import BadInputError, Document, Versioned
from robot.recordings.labels import surface_name
from robot.recordings.recording import Frame, Recording

NOTES_FILE = "notes.toml"


def _check_place(value: object) -> int | str:
    match value:
        case int() if value >= 0 and not isinstance(value, bool):
            return value
        case str() if value.strip().isdecimal():
            return int(value)
        case str() if value.endswith("%") and value[:-1].strip().replace(".", "", 1).isdecimal():
            if float(value[:-1]) <= 100:
                return value
    raise ValueError('must be a frame number from 0, or a share of the recording such as "70%"')


_Place = Annotated[int | str, PlainValidator(_check_place)]
_Share = Annotated[float, Field(ge=0, le=1)]
_Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Note(Document):
    # Which frames: all, unless these narrow it down.
    first: _Place | None = None
    last: _Place | None = None
    labelled: _Label | None = None
    # What to do with them.
    label: _Label | None = None
    box: tuple[_Share, _Share, _Share, _Share] | None = None
    point: tuple[_Share, _Share] | None = None
    exclude: bool | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.box and self.point:
            raise ValueError("give a box or a point, not both")
        if self.box and not (self.box[0] < self.box[2] and self.box[1] < self.box[3]):
            raise ValueError("box: must be [left, top, right, bottom], from the top left corner")
        if not self.changes and self.exclude is None:
            raise ValueError("does nothing; give a label, box, point or exclude")
        return self

    @property
    def changes(self) -> dict[str, Any]:
        pick = self.point * 2 if self.point else self.box
        return {name: value for name, value in [("label", self.label), ("pick", pick)] if value}

    def numbers(self, count: int) -> range:
        """The frame numbered `last` is included; a share ends where an equal share begins."""
        first = self.first or 0
        last = "100%" if self.last is None else self.last
        return range(_at(first, count), _at(last, count) + isinstance(last, int))

    def concerns(self, frame: Frame) -> bool:
        return not self.labelled or surface_name(frame.label or "") == surface_name(self.labelled)


class Notes(Versioned):
    # From the folder that the notes are in.
    recording: Annotated[str, Field(pattern=r"^[^\x00]+$")] = "."
    frames: tuple[Note, ...] = ()

    def target(self, own_path: Path) -> Path:
        return own_path.parent / Path(self.recording).expanduser()

    def apply(self, recording: Recording, own_path: Path) -> Recording:
        """Each note in turn, so that a later one overrides an earlier one."""
        frames = {frame.number: frame for frame in recording.frames}
        count = max(frames) + 1
        excluded: dict[int, bool] = {}
        for at, note in enumerate(self.frames):
            numbers = note.numbers(count)
            chosen = [f for f in frames.values() if f.number in numbers and note.concerns(f)]
            if not chosen or numbers.stop > count:
                raise BadInputError(
                    f"{own_path}: frames.{at}: first, last or labelled names frames that "
                    f"{recording.path} lacks; its frames are numbered 0 to {count - 1}"
                )
            for frame in chosen:
                frames[frame.number] = replace(frame, **note.changes)
                if note.exclude is not None:
                    excluded[frame.number] = note.exclude
        kept = tuple(frame for frame in frames.values() if not excluded.get(frame.number))
        if not kept:
            raise BadInputError(f"{own_path}: exclude: leaves no frames")
        if stray := next((frame for frame in kept if frame.pick and not frame.label), None):
            raise BadInputError(
                f"{own_path}: label: missing for frame {stray.number}, which has a box or a point"
            )
        return replace(
            recording, frames=kept, excluded=recording.excluded + len(frames) - len(kept)
        )


def _at(place: int | str, count: int) -> int:
    return place if isinstance(place, int) else round(float(place[:-1]) * count / 100)
