"""trike's own format: a header, images, and a JSON line for each tick of the clock."""

import base64
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PlainSerializer, PlainValidator

from controller.documents import BadInputError, Document, Versioned
from robot.description import Robot, Switch
from robot.recordings.lines import Damaged, read_lines

HEADER_FILE, TICKS_FILE, ENDING_FILE = "recording.json", "ticks.jsonl", "ending.json"

Image = NDArray[np.uint8]  # Rows, columns, RGB.
Driver = Literal["person", "netlist", "script", "paused"]


def _unpack_grid(value: Any) -> Image:
    match value:
        case {"rows": int(rows), "columns": int(columns), "rgb": str(rgb)}:
            pixels = np.frombuffer(base64.b64decode(rgb, validate=True), np.uint8)
            return pixels.reshape(rows, columns, 3).copy()
        case np.ndarray(dtype=np.uint8, shape=(_, _, 3)):
            return value.copy()
    raise ValueError("must be a grid of 8-bit RGB")


def _pack_grid(grid: Image) -> dict[str, object]:
    rows, columns, _ = grid.shape
    return {"rows": rows, "columns": columns, "rgb": base64.b64encode(grid.tobytes()).decode()}


_Grid = Annotated[Image, PlainValidator(_unpack_grid), PlainSerializer(_pack_grid)]
_MotorState = Annotated[int, Field(ge=-1, le=1)]


class Header(Versioned):
    robot: Robot
    purpose: str  # Such as "record", "deploy" or "check".
    camera_settings: dict[str, Any] = Field(default_factory=dict)
    netlist_hash: str | None = None
    dry_run: bool | None = None  # None in a log that does not say.


class Tick(Document):
    """What was sensed and done in one tick. Both times are seconds on the same clock."""

    time_s: float
    # Ticks that share a frame share its number. None until the camera has delivered one.
    frame_number: Annotated[int, Field(ge=0)] | None = None
    frame_time_s: float | None = None
    switches: dict[Switch, bool] = Field(default_factory=dict)
    wish: tuple[_MotorState, _MotorState] = (0, 0)
    motors: tuple[_MotorState, _MotorState] = (0, 0)
    relays: Annotated[int, Field(ge=0)] = 0  # A bit for each closed relay.
    driver: Driver
    label: str | None = None
    # Exactly what the Netlist saw, so that replay does not depend on the image.
    retina: _Grid | None = None
    # The number of the Netlist that took over at this tick; see `netlist_file`.
    swapped_to: Annotated[int, Field(ge=0)] | None = None
    # Set by the writer: the frame's file within the recording, or None if it was dropped.
    image: str | None = None


class Ending(Document):
    stopped_by: str
    detail: str = ""
    ticks: int
    images_dropped: int = 0


def netlist_file(folder: Path, number: int = 0) -> Path:
    """A deployment begins with number 0, and each lesson makes another."""
    return folder / (f"taught-{number}.json" if number else "netlist.json")


def read_header(folder: Path) -> Header:
    return Header.read_json(folder / HEADER_FILE)


def read_ending(folder: Path) -> Ending | None:
    path = folder / ENDING_FILE
    return Ending.read_json(path) if path.exists() else None


def read_ticks(folder: Path) -> Iterator[Tick]:
    """Every tick in order, for replay. Only a last line that a kill cut short is passed over."""
    read_header(folder)
    for line in read_lines(folder / TICKS_FILE, Tick):
        if not isinstance(line, Damaged):
            yield line
        elif not line.cut_short:
            raise BadInputError(f"{line.name}: {line.cause}")
