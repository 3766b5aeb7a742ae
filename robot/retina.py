"""From the camera's picture to a network's inputs, in the simulator and on the robot alike.

The picture is averaged down to one grid, and every level of the retina is pooled from that grid.
A pixel gives three channels that change little with the lighting, and any tints of its level.
"""

import re
from typing import Annotated, NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from controller.documents import Document, Moderate
from controller.kernel import (
    HALF,
    LANES,
    ONE,
    ZERO,
    Floats,
    Record,
    Records,
    clamp,
    f32,
    kernel,
    new_record,
    new_records,
    new_rows,
    part,
    per_lane,
)

CHANNELS = ("brightness", "redness", "blueness")
MAX_COLUMNS, MAX_ROWS = 32, 24
DARK_FLOOR = f32(0.15)  # keeps the noise in black pixels from turning into strong colour
INPUT_LIMIT = f32(6)
UNREAD = -1
PLANES_A_TINT, MAX_TINTS = 2, 200

COLOUR = np.dtype(per_lane("red", "green", "blue"))
TAP = np.dtype([("cell", np.uint32), ("share", f32)])
PIXEL = np.dtype(
    [
        ("first_tap", np.uint32),
        ("end_tap", np.uint32),
        ("first_reading", np.uint32),
        ("end_reading", np.uint32),
        ("relative", np.uint32),
        ("input_rows", np.int32, 3),
        ("offsets", f32, 3),
        ("gains", f32, 3),
    ]
)
READING = np.dtype([("input_row", np.uint32), ("planes", f32, (PLANES_A_TINT, len(CHANNELS) + 1))])
WORKSPACE = np.dtype(per_lane("channels", shape=(len(CHANNELS),)))


def parse_size(text: str) -> tuple[int, int]:
    """'16x12' is 16 columns and 12 rows."""
    match = re.fullmatch(r"(\d{1,4})\s*[xX\u00d7]\s*(\d{1,4})", text.strip())
    if not match or not (1 <= int(match[1]) <= MAX_COLUMNS and 1 <= int(match[2]) <= MAX_ROWS):
        raise ValueError(f"{text!r} is not COLUMNSxROWS, from 1x1 to {MAX_COLUMNS}x{MAX_ROWS}")
    return int(match[1]), int(match[2])


Plane = tuple[Moderate, Moderate, Moderate, Moderate]
Defocus = Annotated[float, Field(ge=0, le=1)]  # the blur at the picture's top, in its widths


class Tint(Document):
    """How much of a pixel has one surface's colour, from 0 to 1, as in a CMUcam's colour tracking.

    It is the lower of two planes, each a weight for every unscaled channel and then a constant.
    """

    name: str
    planes: tuple[Plane, Plane]


class Level(Document):
    """One resolution. Input number n is (its channel - offsets[n]) * gains[n]."""

    columns: Annotated[int, Field(ge=1, le=MAX_COLUMNS)]
    rows: Annotated[int, Field(ge=1, le=MAX_ROWS)]
    offsets: tuple[Moderate, ...]
    gains: tuple[Moderate, ...]
    tints: Annotated[tuple[Tint, ...], Field(max_length=MAX_TINTS)] = ()
    defocus: Defocus = 0

    @classmethod
    def unscaled(cls, columns: int, rows: int) -> Self:
        count = columns * rows * len(CHANNELS)
        return cls(columns=columns, rows=rows, offsets=(0,) * count, gains=(1,) * count)

    @property
    def input_names(self) -> list[str]:
        tinted = [name for tint in self.tints for name in self.tint_names(tint.name)]
        return self.channel_names + tinted

    @property
    def channel_names(self) -> list[str]:
        return [f"{pixel}.{channel}" for pixel in self._pixel_names() for channel in CHANNELS]

    def tint_names(self, tint: str) -> list[str]:
        return [f"{pixel}.{tint}-tint" for pixel in self._pixel_names()]

    def _pixel_names(self) -> list[str]:
        size, rows, columns = f"{self.columns}x{self.rows}", range(self.rows), range(self.columns)
        return [f"{size}.r{row}c{column}" for row in rows for column in columns]

    @model_validator(mode="after")
    def _scales_every_input(self) -> Self:
        if not len(self.offsets) == len(self.gains) == self.columns * self.rows * len(CHANNELS):
            raise ValueError("offsets and gains need three values for each pixel")
        if len({tint.name for tint in self.tints}) < len(self.tints):
            raise ValueError("tints: two have the same name")
        return self


class Eye(NamedTuple):
    grid: Records  # [row * columns + column] of COLOUR, from 0 to 1
    pixels: Records
    taps: Records
    floor_taps: Records
    readings: Records
    pooled: Records  # room to work in: the nearest floor's colour, then one pixel's
    workspace: Record


Tables = tuple[Records, Records, Records, Records]


class Retina(Document):
    levels: tuple[Level, ...] = ()

    @property
    def grid_size(self) -> tuple[int, int]:
        """Columns and rows."""
        return (
            max((level.columns for level in self.levels), default=1),
            max((level.rows for level in self.levels), default=1),
        )

    @property
    def input_names(self) -> list[str]:
        return [name for level in self.levels for name in level.input_names]

    def shrink(self, rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
        return np.asarray(cv2.resize(rgb, self.grid_size, interpolation=cv2.INTER_AREA), np.uint8)

    def tables(self, inputs: tuple[str, ...]) -> Tables:
        """The pixels that feed any of `inputs`, the cells of the grid that each averages, the
        cells of the nearest floor, and the tints to read."""
        input_rows = {name: row for row, name in enumerate(inputs)}
        columns, rows = self.grid_size
        pixels = []
        readings: list[tuple[int, tuple[Plane, Plane]]] = []
        taps: list[tuple[np.intp, float]] = []
        for level in self.levels:
            shares = np.kron(_overlaps(level.rows, rows), _overlaps(level.columns, columns))
            if level.defocus:
                shares = shares @ _blur(level.defocus, columns, rows)
            targets = [input_rows.get(name, UNREAD) for name in level.channel_names]
            tints = [(level.tint_names(tint.name), tint.planes) for tint in level.tints]
            for pixel, cell_shares in enumerate(shares):
                own = slice(3 * pixel, 3 * pixel + 3)
                read = [
                    (input_rows[n[pixel]], planes) for n, planes in tints if n[pixel] in input_rows
                ]
                if read or max(targets[own]) != UNREAD:
                    first_tap, first_reading = len(taps), len(readings)
                    taps += _taps(cell_shares)
                    readings += read
                    bounds = first_tap, len(taps), first_reading, len(readings)
                    scaling = targets[own], level.offsets[own], level.gains[own]
                    pixels.append((*bounds, len(shares) > 1, *scaling))
        floor_taps = _taps(np.kron(_overlaps(4, rows)[-1], _overlaps(1, columns)[0]))
        return (
            np.array(pixels, PIXEL),
            np.array(taps, TAP),
            np.array(floor_taps, TAP),
            np.array(readings, READING),
        )

    def open_eye(self, tables: Tables) -> Eye:
        columns, rows = self.grid_size
        return Eye(
            new_records(COLOUR, columns * rows),
            *tables,
            new_records(COLOUR, 2),
            new_record(WORKSPACE),
        )

    def read(self, grids: NDArray[np.uint8], inputs: tuple[str, ...]) -> Floats:
        """The inputs [picture, input] for many pictures; those that are no pixel stay zero."""
        eye, lanes = self.open_eye(self.tables(inputs)), new_rows(len(inputs))
        values = np.empty((len(grids), len(inputs)), f32)
        for start in range(0, len(grids), LANES):
            batch = grids[start : start + LANES]
            show(eye, batch)
            see(eye, lanes)
            values[start : start + LANES] = lanes.T[: len(batch)]
        return values

    @model_validator(mode="after")
    def _names_each_input_once(self) -> Self:
        if len({(level.columns, level.rows) for level in self.levels}) < len(self.levels):
            raise ValueError("levels: two have the same size")
        return self


def _taps(shares: NDArray[np.floating]) -> list[tuple[np.intp, float]]:
    return [(cell, shares[cell]) for cell in np.flatnonzero(shares)]


def _overlaps(pixels: int, cells: int) -> NDArray[np.float64]:
    """[pixel, cell]: the share of each pixel that each cell covers, along one axis."""
    pixel, cell = np.ogrid[:pixels, :cells]
    start = np.maximum(pixel * cells, cell * pixels)
    end = np.minimum((pixel + 1) * cells, (cell + 1) * pixels)
    return np.asarray(np.maximum(end - start, 0) / cells)


def _blur(defocus: float, columns: int, rows: int) -> NDArray[np.float64]:
    """[cell, cell] for a short-sighted camera: the nearest floor is sharp, and the blur widens
    up the picture, as a lens's would over a flat floor."""
    row, column = np.divmod(np.arange(columns * rows), columns)
    x, y = column / columns, row / rows
    radius = defocus * (1 - (row + 0.5) / rows)
    discs = np.maximum(1 - np.hypot(x - x[:, None], y - y[:, None]) / radius[:, None], 0)
    return np.asarray(discs / discs.sum(axis=1, keepdims=True))


def show(eye: Eye, grids: NDArray[np.uint8]) -> None:
    """Put real pictures [lane, row, column, RGB] before the first lanes."""
    cells = grids.reshape(len(grids), -1, 3).transpose(1, 2, 0)
    eye.grid.view(f32).reshape(-1, 3, LANES)[:, :, : len(grids)] = cells / f32(255)


@part
def add_colour(
    total: Records, index: int, colour: Records, cell: int | np.int64, share: f32, keep: f32
) -> None:
    """total[index] = keep * total[index] + share * colour[cell]"""
    target, source = total[index], colour[cell]
    for lane in range(LANES):
        target.red[lane] = keep * target.red[lane] + share * source.red[lane]
        target.green[lane] = keep * target.green[lane] + share * source.green[lane]
        target.blue[lane] = keep * target.blue[lane] + share * source.blue[lane]


@part
def _pool(eye: Eye, index: int, taps: Records) -> None:
    for number in range(len(taps)):
        tap, keep = taps[number], ONE if number else ZERO
        add_colour(eye.pooled, index, eye.grid, int(tap.cell), tap.share, keep)


@part
def _split_channels(workspace: Record, own: Record, floor: Record, relative: bool) -> None:
    for lane in range(LANES):
        red, green, blue = own.red[lane], own.green[lane], own.blue[lane]
        light = red + green + blue
        floor_light = floor.red[lane] + floor.green[lane] + floor.blue[lane]
        workspace.channels[0, lane] = light / (floor_light + DARK_FLOOR if relative else f32(3))
        workspace.channels[1, lane] = (red - green) / (light + DARK_FLOOR)
        workspace.channels[2, lane] = (blue - HALF * (red + green)) / (light + DARK_FLOOR)


@part
def _scale_channels(inputs: Floats, workspace: Record, pixel: Record) -> None:
    for channel in range(3):
        row, offset, gain = pixel.input_rows[channel], pixel.offsets[channel], pixel.gains[channel]
        if row != UNREAD:
            for lane in range(LANES):
                value = (workspace.channels[channel, lane] - offset) * gain
                inputs[row, lane] = clamp(value, -INPUT_LIMIT, INPUT_LIMIT)


@part
def _read_tint(inputs: Floats, workspace: Record, reading: Record) -> None:
    row, planes = reading.input_row, reading.planes
    one = planes[0, 0], planes[0, 1], planes[0, 2], planes[0, 3]
    other = planes[1, 0], planes[1, 1], planes[1, 2], planes[1, 3]
    for lane in range(LANES):
        lower = min(_height(one, workspace, lane), _height(other, workspace, lane))
        inputs[row, lane] = clamp(lower, ZERO, ONE)


@part
def _height(plane: tuple[f32, f32, f32, f32], workspace: Record, lane: int) -> f32:
    channels = workspace.channels
    height: f32 = (plane[0] * channels[0, lane] + plane[1] * channels[1, lane]) + (
        plane[2] * channels[2, lane] + plane[3]
    )
    return height


@kernel
def see(eye: Eye, inputs: Floats) -> None:
    """Write the pixels' rows of `inputs`. A lone pixel tells how bright the picture is; a pixel
    of a finer level, how bright it is beside the picture's lowest quarter, the nearest floor."""
    _pool(eye, 0, eye.floor_taps)
    for index in range(len(eye.pixels)):
        pixel = eye.pixels[index]
        if pixel.end_tap - pixel.first_tap > 1:
            _pool(eye, 1, eye.taps[pixel.first_tap : pixel.end_tap])
            own = eye.pooled[1]
        else:
            own = eye.grid[eye.taps[pixel.first_tap].cell]
        _split_channels(eye.workspace, own, eye.pooled[0], pixel.relative != 0)
        _scale_channels(inputs, eye.workspace, pixel)
        for number in range(pixel.first_reading, pixel.end_reading):
            _read_tint(inputs, eye.workspace, eye.readings[number])
