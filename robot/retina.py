"""From the camera's picture to a network's inputs, in the simulator and on the robot alike.

The picture is averaged down to one grid, and every level of the retina is pooled from that grid.
A pixel gives three channels that change little with the lighting, and any tints of its level.
"""

import re
from typing import Annotated, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from controller.documents import Document, Moderate
from controller.kernel import (
    LANES,
    Floats,
    Records,
    f32,
    new_record,
    new_records,
    new_rows,
)
from robot.eye import CHANNELS, COLOUR, PIXEL, READING, TAP, UNREAD, WORKSPACE, Eye, see, show

MAX_COLUMNS, MAX_ROWS = 32, 24
MAX_TINTS = 200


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
