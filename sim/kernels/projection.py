"""What every shape needs to be drawn: where it is from the camera, and how to cover a cell.

A column of a tilted camera sees a ray on the floor, and all those rays meet at an apex just behind
the robot's centre. Along a ray, the image row is linear in *nearness*, one over the distance ahead
of the apex.
"""

import numpy as np

from controller.kernel import LANES, ONE, TINY, ZERO, Record, clamp, f32, part, per_lane

# Rows are shares of the picture's height. `edge_slope` is the rightmost ray's right over ahead.
LENS = np.dtype(
    per_lane("yaw_cos", "yaw_sin", "apex_behind", "height", "horizon", "row_scale", "edge_slope")
)
# A wall or a thing as seen from the apex.
SIGHTING = np.dtype(
    per_lane("ahead", "right")
    + per_lane("end_ahead", "end_right", "inverse_cross")  # of a wall's or a card's two ends
    + per_lane("left_slope", "right_slope", "nearness")  # of a circle's tangents and front
    + per_lane("inverse_depth")  # of the apex in a band
    + per_lane("sides", shape=(2, 3))
)
SCRATCH = np.dtype(
    per_lane("x", "y", "cos", "sin", "slope", "top", "bottom", "share")
    + per_lane("nearness", "height", "wall_nearness", "card_nearness")
)
NEAREST = f32(1000)


@part
def ahead_and_right(eye: Record, lane: int, dx: f32, dy: f32) -> tuple[f32, f32]:
    return dx * eye.cos[lane] + dy * eye.sin[lane], dx * eye.sin[lane] - dy * eye.cos[lane]


@part
def locate(eye: Record, lane: int, x: f32, y: f32) -> tuple[f32, f32]:
    return ahead_and_right(eye, lane, x - eye.x[lane], y - eye.y[lane])


@part
def sight_ends(seen: Record, lane: int, start: tuple[f32, f32], end: tuple[f32, f32]) -> None:
    seen.ahead[lane], seen.right[lane] = start
    seen.end_ahead[lane], seen.end_right[lane] = end
    seen.inverse_cross[lane] = ONE / (start[0] * end[1] - start[1] * end[0] + TINY)


@part
def row_of(lens: Record, lane: int, nearness: f32, height: f32) -> f32:
    row: f32 = lens.horizon[lane] + (lens.height[lane] - height) * lens.row_scale[lane] * nearness
    return row


@part
def span_upright(span: Record, lens: Record) -> None:
    for lane in range(LANES):
        nearness, height = span.nearness[lane], span.height[lane]
        # The camera looks down, so the top is nearer to its image plane than the foot is.
        depth_ratio = ONE - nearness * height * lens.apex_behind[lane] / lens.height[lane]
        span.top[lane] = row_of(lens, lane, nearness / max(depth_ratio, f32(0.01)), height)
        span.bottom[lane] = row_of(lens, lane, nearness, ZERO)


@part
def rows_touched(span: Record, row_count: int) -> tuple[int, int]:
    """The first row and the end of those that the span covers in any lane."""
    rows, none = f32(row_count), np.int32(row_count)
    first, end = none, np.int32(0)
    for lane in range(LANES):
        top = clamp(span.top[lane] * rows, ZERO, rows)
        bottom = clamp(span.bottom[lane] * rows, ZERO, rows)
        shows = (bottom > top) & (span.share[lane] > ZERO)
        first = min(first, np.int32(top if shows else rows))
        end = max(end, np.int32(np.ceil(bottom) if shows else ZERO))
    return int(first), int(end)


@part
def blend(cell: Record, lane: int, colour: Record, share: f32) -> None:
    cell.red[lane] += share * (colour.red[lane] - cell.red[lane])
    cell.green[lane] += share * (colour.green[lane] - cell.green[lane])
    cell.blue[lane] += share * (colour.blue[lane] - cell.blue[lane])


@part
def share_inside(depth: f32, slant: f32) -> f32:
    """The share of a cell on the inner side of a straight edge. The cell's middle is `depth` cell
    widths inside, and the edge moves by `slant` widths from the cell's top to its bottom."""
    half, reach = f32(0.5), f32(0.5) * slant
    entering, leaving = max(reach - abs(depth + half), ZERO), max(reach - abs(depth - half), ZERO)
    corners = (entering * entering - leaving * leaving) / (slant + slant + TINY)
    share: f32 = clamp(depth + half, ZERO, ONE) + corners
    return share
