"""A closed line on the floor (see `sim.curves`): how far a point is from it, and its picture."""

import numpy as np

from controller.kernel import (
    HALF,
    LANES,
    ONE,
    TINY,
    ZERO,
    Record,
    Records,
    clamp,
    f32,
    part,
    per_lane,
)
from sim.kernels.projection import NEAREST, blend

# The upper border of a row of the picture. `left` and `right` are the offsets from the line at the
# two corners of the present column, times nearness, which makes them linear across the picture.
BORDER = np.dtype(per_lane("nearness", "ahead", "floor_share", "left", "right"))
FARTHEST_HEIGHTS = f32(30)  # of the camera: the line is too thin to see beyond
TWO, THREE, FOUR = f32(2), f32(3), f32(4)


@part
def _reach_and_slope(line: Record, lane: int, cos: f32, sin: f32) -> tuple[f32, f32]:
    """The line's distance from its middle in one direction, and how that grows with the angle."""
    cos_2, sin_2 = cos * cos - sin * sin, TWO * cos * sin
    cos_3, sin_3 = cos_2 * cos - sin_2 * sin, sin_2 * cos + cos_2 * sin
    cos_4, sin_4 = cos_2 * cos_2 - sin_2 * sin_2, TWO * cos_2 * sin_2
    a_2, b_2, a_3 = line.waves[0, lane], line.waves[1, lane], line.waves[2, lane]
    b_3, a_4, b_4 = line.waves[3, lane], line.waves[4, lane], line.waves[5, lane]
    waves = (a_2 * cos_2 + b_2 * sin_2) + (a_3 * cos_3 + b_3 * sin_3) + (a_4 * cos_4 + b_4 * sin_4)
    slope = TWO * (b_2 * cos_2 - a_2 * sin_2) + THREE * (b_3 * cos_3 - a_3 * sin_3)
    slope += FOUR * (b_4 * cos_4 - a_4 * sin_4)
    return line.radius[lane] * (ONE + waves), line.radius[lane] * slope


@part
def _offset(line: Record, lane: int, dx: f32, dy: f32) -> f32:
    """Outwards from the line, for a point (dx, dy) from its middle. Exact close to the line."""
    distance = np.sqrt(dx * dx + dy * dy) + TINY
    to_unit = ONE / distance
    reach, slope = _reach_and_slope(line, lane, dx * to_unit, dy * to_unit)
    offset: f32 = (distance - reach) * reach / np.sqrt(reach * reach + slope * slope + TINY)
    return offset


@part
def _step_nearer(
    line: Record, lane: int, dx: f32, dy: f32, towards: tuple[f32, f32]
) -> tuple[f32, tuple[f32, f32]]:
    """The squared distance to the line's point in one direction, and a better direction."""
    to_unit = ONE / np.sqrt(towards[0] * towards[0] + towards[1] * towards[1] + TINY)
    cos, sin = towards[0] * to_unit, towards[1] * to_unit
    reach, slope = _reach_and_slope(line, lane, cos, sin)
    out, round_ = dx * cos + dy * sin - reach, dy * cos - dx * sin
    turn = (out * slope + round_ * reach) / (reach * reach + slope * slope + TINY)
    return out * out + round_ * round_, (cos - turn * sin, sin + turn * cos)


@part
def distance_from(line: Record, lane: int, x: f32, y: f32) -> f32:
    """To a point of the line that is all but the nearest, so never too little."""
    dx, dy = x - line.x[lane], y - line.y[lane]
    first, towards = _step_nearer(line, lane, dx, dy, (dx + f32(1e-6), dy))
    second, towards = _step_nearer(line, lane, dx, dy, towards)
    third, _ = _step_nearer(line, lane, dx, dy, towards)
    distance: f32 = np.sqrt(min(first, second, third))
    return distance


@part
def _survey(borders: Records, line: Record, eye: Record, lens: Record, across: f32) -> None:
    """Move on to the column whose right side is at `across`, from -1 to 1."""
    for index in range(len(borders)):
        border = borders[index]
        for lane in range(LANES):
            ahead, slope = border.ahead[lane], across * lens.edge_slope[lane]
            dx = eye.x[lane] - line.x[lane] + ahead * (eye.cos[lane] + slope * eye.sin[lane])
            dy = eye.y[lane] - line.y[lane] + ahead * (eye.sin[lane] - slope * eye.cos[lane])
            border.left[lane] = border.right[lane]
            border.right[lane] = border.nearness[lane] * _offset(line, lane, dx, dy)


@part
def sight_line(borders: Records, line: Record, eye: Record, lens: Record) -> None:
    rows = f32(len(borders) - 1)
    for index in range(len(borders)):
        border, row = borders[index], f32(index) / rows
        for lane in range(LANES):
            rate = lens.height[lane] * lens.row_scale[lane]
            least = ONE / (FARTHEST_HEIGHTS * lens.height[lane])
            nearness = clamp((row - lens.horizon[lane]) / (rate + TINY), least, NEAREST)
            below = ONE + rows * (row - lens.horizon[lane] - rate * least)
            border.nearness[lane], border.ahead[lane] = nearness, ONE / nearness
            border.floor_share[lane] = clamp(below, ZERO, ONE) * f32(rate > ZERO)
    _survey(borders, line, eye, lens, -ONE)


@part
def _share_positive(middle: f32, across: f32, down: f32) -> f32:
    """Of a cell, for a value that changes evenly across it and down it."""
    change = max(abs(across), abs(down)) + f32(0.35) * min(abs(across), abs(down))
    share: f32 = clamp(HALF + middle / (change + TINY), ZERO, ONE)
    return share


@part
def paint_line(
    canvas: Records,
    borders: Records,
    line: Record,
    eye: Record,
    lens: Record,
    colour: Record,
    right: f32,
) -> None:
    _survey(borders, line, eye, lens, right)
    for row in range(len(canvas)):
        cell, above, below = canvas[row], borders[row], borders[row + 1]
        for lane in range(LANES):
            upper, lower = (
                above.left[lane] + above.right[lane],
                below.left[lane] + below.right[lane],
            )
            middle, down = f32(0.25) * (upper + lower), HALF * (lower - upper)
            across = above.right[lane] + below.right[lane] - (middle + middle)
            half_width = HALF * line.width[lane]
            edge = HALF * half_width * (above.nearness[lane] + below.nearness[lane])
            widening = half_width * (below.nearness[lane] - above.nearness[lane])
            share = _share_positive(middle + edge, across, down + widening)
            share -= _share_positive(middle - edge, across, down - widening)
            blend(cell, lane, colour, above.floor_share[lane] * max(share, ZERO))
