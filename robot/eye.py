"""The retina's kernel: from a grid of colours in each lane to a network's inputs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
    part,
    per_lane,
)

CHANNELS = ("brightness", "redness", "blueness")
DARK_FLOOR = f32(0.15)  # keeps the noise in black pixels from turning into strong colour
INPUT_LIMIT = f32(6)
UNREAD = -1
PLANES_A_TINT = 2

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


class Eye(NamedTuple):
    grid: Records  # [row * columns + column] of COLOUR, from 0 to 1
    pixels: Records
    taps: Records
    floor_taps: Records
    readings: Records
    pooled: Records  # room to work in: the nearest floor's colour, then one pixel's
    workspace: Record


def show(eye: Eye, grids: NDArray[np.uint8]) -> None:
    """Put real pictures [lane, row, column, RGB] before the first lanes."""
    cells = grids.reshape(len(grids), -1, 3).transpose(1, 2, 0)
    eye.grid.view(f32).reshape(-1, 3, LANES)[:, :, : len(grids)] = cells / f32(255)


def colours_in(grid: Records, size: tuple[int, int]) -> Floats:
    """A view of the grid as [lane, row, column, RGB]."""
    columns, rows = size
    return grid.view(f32).reshape(rows, columns, 3, LANES).transpose(3, 0, 1, 2)


def as_bytes(colours: Floats) -> NDArray[np.uint8]:
    return np.rint(255 * colours).astype(np.uint8, order="C")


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
