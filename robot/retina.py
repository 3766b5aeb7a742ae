"""From the camera's picture to a network's inputs, in the simulator and on the robot alike.

The picture is averaged down to one grid, and every level of the retina is pooled from that grid.
A pixel gives three channels that change little with the lighting.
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
    Records,
    clamp,
    f32,
    kernel,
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

COLOUR = np.dtype(per_lane("red", "green", "blue"))
TAP = np.dtype([("cell", np.uint32), ("share", f32)])
PIXEL = np.dtype(
    [
        ("first_tap", np.uint32),
        ("end_tap", np.uint32),
        ("relative", np.uint32),
        ("input_rows", np.int32, 3),
        ("offsets", f32, 3),
        ("gains", f32, 3),
    ]
)


def parse_size(text: str) -> tuple[int, int]:
    """'16x12' is 16 columns and 12 rows."""
    match = re.fullmatch(r"(\d{1,4})\s*[xX\u00d7]\s*(\d{1,4})", text.strip())
    if not match or not (1 <= int(match[1]) <= MAX_COLUMNS and 1 <= int(match[2]) <= MAX_ROWS):
        raise ValueError(f"{text!r} is not COLUMNSxROWS, from 1x1 to {MAX_COLUMNS}x{MAX_ROWS}")
    return int(match[1]), int(match[2])


class Level(Document):
    """One resolution. Input number n is (its channel - offsets[n]) * gains[n]."""

    columns: Annotated[int, Field(ge=1, le=MAX_COLUMNS)]
    rows: Annotated[int, Field(ge=1, le=MAX_ROWS)]
    offsets: tuple[Moderate, ...]
    gains: tuple[Moderate, ...]

    @classmethod
    def unscaled(cls, columns: int, rows: int) -> Self:
        count = columns * rows * len(CHANNELS)
        return cls(columns=columns, rows=rows, offsets=(0,) * count, gains=(1,) * count)

    @property
    def input_names(self) -> list[str]:
        return [
            f"{self.columns}x{self.rows}.r{row}c{column}.{channel}"
            for row in range(self.rows)
            for column in range(self.columns)
            for channel in CHANNELS
        ]

    @model_validator(mode="after")
    def _scales_every_input(self) -> Self:
        if not len(self.offsets) == len(self.gains) == self.columns * self.rows * len(CHANNELS):
            raise ValueError("offsets and gains need three values for each pixel")
        return self


class Eye(NamedTuple):
    grid: Records  # [row * columns + column] of COLOUR, from 0 to 1
    pixels: Records
    taps: Records
    floor_taps: Records
    pooled: Records  # room to work in: the nearest floor's colour, then one pixel's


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

    def tables(self, inputs: tuple[str, ...]) -> tuple[Records, Records, Records]:
        """The pixels that feed any of `inputs`, the cells of the grid that each averages, and
        the cells of the nearest floor."""
        input_rows = {name: row for row, name in enumerate(inputs)}
        columns, rows = self.grid_size
        pixels = []
        taps: list[tuple[np.intp, float]] = []
        for level in self.levels:
            shares = np.kron(_overlaps(level.rows, rows), _overlaps(level.columns, columns))
            targets = [input_rows.get(name, UNREAD) for name in level.input_names]
            for pixel, cell_shares in enumerate(shares):
                own = slice(3 * pixel, 3 * pixel + 3)
                if max(targets[own]) != UNREAD:
                    first_tap = len(taps)
                    taps += _taps(cell_shares)
                    scaling = targets[own], level.offsets[own], level.gains[own]
                    pixels.append((first_tap, len(taps), len(shares) > 1, *scaling))
        floor_taps = _taps(np.kron(_overlaps(4, rows)[-1], _overlaps(1, columns)[0]))
        return np.array(pixels, PIXEL), np.array(taps, TAP), np.array(floor_taps, TAP)

    def open_eye(self, tables: tuple[Records, Records, Records]) -> Eye:
        columns, rows = self.grid_size
        return Eye(new_records(COLOUR, columns * rows), *tables, new_records(COLOUR, 2))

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


@kernel
def see(eye: Eye, inputs: Floats) -> None:
    """Write the pixels' rows of `inputs`. A lone pixel tells how bright the picture is; a pixel
    of a finer level, how bright it is beside the picture's lowest quarter, the nearest floor."""
    _pool(eye, 0, eye.floor_taps)
    floor, own = eye.pooled[0], eye.pooled[1]
    for index in range(len(eye.pixels)):
        pixel = eye.pixels[index]
        _pool(eye, 1, eye.taps[pixel.first_tap : pixel.end_tap])
        relative = pixel.relative
        for channel in range(3):
            row, offset, gain = (
                pixel.input_rows[channel],
                pixel.offsets[channel],
                pixel.gains[channel],
            )
            if row == UNREAD:
                continue
            for lane in range(LANES):
                red, green, blue = own.red[lane], own.green[lane], own.blue[lane]
                light = red + green + blue
                floor_light = floor.red[lane] + floor.green[lane] + floor.blue[lane]
                if channel == 0:
                    value = light / (floor_light + DARK_FLOOR if relative else f32(3))
                elif channel == 1:
                    value = (red - green) / (light + DARK_FLOOR)
                else:
                    value = (blue - HALF * (red + green)) / (light + DARK_FLOOR)
                inputs[row, lane] = clamp((value - offset) * gain, -INPUT_LIMIT, INPUT_LIMIT)
