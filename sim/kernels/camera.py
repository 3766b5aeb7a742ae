"""Draws each lane's picture, one column at a time.

A column of a tilted camera sees a ray on the floor, and all those rays meet at an apex just behind
the robot's centre. Along a ray, the image row is linear in *nearness*, one over the distance ahead
of the apex. So whatever a column meets is one span of rows, and it covers a share of each cell
without being sampled row by row. Posts are drawn as flat cards.
"""

from typing import NamedTuple

import numpy as np

from controller.kernel import (
    LANES,
    ONE,
    TINY,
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
from robot.retina import add_colour
from sim.kernels.appearance import Wardrobe, change_samples, expose
from sim.kernels.arena import BAND, DARK, INVISIBLE, PATCH, POST, Arena
from sim.kernels.senses import COS, SIN, X, Y

# Rows are shares of the picture's height. `edge_slope` is the rightmost ray's right over ahead.
LENS = np.dtype(
    per_lane("yaw_cos", "yaw_sin", "apex_behind", "height", "horizon", "row_scale", "edge_slope")
)
# A wall or a thing as seen from the apex. `a`, `b` and `c` depend on its shape.
SIGHTING = np.dtype(per_lane("ahead", "right", "a", "b", "c"))
SCRATCH = np.dtype(
    per_lane("x", "y", "cos", "sin", "slope", "top", "bottom", "share")
    + per_lane("nearness", "height", "wall_nearness")
)
NEAREST = f32(1000)
WALL_SURFACE = 0


class Camera(NamedTuple):
    lens: Record
    lighting: Record
    wardrobe: Wardrobe
    wall_sightings: Records
    thing_sightings: Records
    scratch: Record
    canvas: Records  # one column: [row] of COLOUR
    post_colour: Record


@part
def _stand_at(eye: Record, lens: Record, pose: Floats) -> None:
    for lane in range(LANES):
        cos = pose[COS, lane] * lens.yaw_cos[lane] - pose[SIN, lane] * lens.yaw_sin[lane]
        sin = pose[SIN, lane] * lens.yaw_cos[lane] + pose[COS, lane] * lens.yaw_sin[lane]
        eye.x[lane] = pose[X, lane] - lens.apex_behind[lane] * cos
        eye.y[lane] = pose[Y, lane] - lens.apex_behind[lane] * sin
        eye.cos[lane], eye.sin[lane] = cos, sin


@part
def _ahead_and_right(eye: Record, lane: int, dx: f32, dy: f32) -> tuple[f32, f32]:
    return dx * eye.cos[lane] + dy * eye.sin[lane], dx * eye.sin[lane] - dy * eye.cos[lane]


@part
def _locate(eye: Record, lane: int, x: f32, y: f32) -> tuple[f32, f32]:
    return _ahead_and_right(eye, lane, x - eye.x[lane], y - eye.y[lane])


@part
def _sight_wall(seen: Record, wall: Record, eye: Record) -> None:
    """(a, b) is its other end, and c one over the cross product of its ends."""
    for lane in range(LANES):
        ahead, right = _locate(eye, lane, wall.start_x[lane], wall.start_y[lane])
        end_ahead, end_right = _locate(eye, lane, wall.end_x[lane], wall.end_y[lane])
        seen.ahead[lane], seen.right[lane] = ahead, right
        seen.a[lane], seen.b[lane] = end_ahead, end_right
        seen.c[lane] = ONE / (ahead * end_right - right * end_ahead + TINY)


@part
def _sight_band(seen: Record, band: Record, eye: Record) -> None:
    """(ahead, right) is its normal, and c one over the apex's depth in it."""
    for lane in range(LANES):
        normal_x, normal_y = band.normal_x[lane], band.normal_y[lane]
        seen.ahead[lane], seen.right[lane] = _ahead_and_right(eye, lane, normal_x, normal_y)
        depth = (eye.x[lane] - band.x[lane]) * normal_x + (eye.y[lane] - band.y[lane]) * normal_y
        seen.c[lane] = ONE / (depth + TINY)


@part
def _sight_circle(seen: Record, circle: Record, eye: Record) -> None:
    """a and b are the slopes of its tangents, and c the nearness of its front."""
    for lane in range(LANES):
        ahead, right = _locate(eye, lane, circle.x[lane], circle.y[lane])
        radius = circle.radius[lane]
        tangent = np.sqrt(max(ahead * ahead + right * right - radius * radius, TINY))
        to_slope = ONE / max(ahead * ahead - radius * radius, TINY)
        seen.ahead[lane], seen.right[lane] = ahead, right
        seen.a[lane] = (ahead * right - radius * tangent) * to_slope
        seen.b[lane] = (ahead * right + radius * tangent) * to_slope
        nearness = tangent / (ahead * max(tangent - f32(0.7) * radius, TINY))
        seen.c[lane] = nearness if ahead > radius else ZERO


@part
def _row(lens: Record, lane: int, nearness: f32, height: f32) -> f32:
    row: f32 = lens.horizon[lane] + (lens.height[lane] - height) * lens.row_scale[lane] * nearness
    return row


@part
def _span_band(span: Record, lens: Record, seen: Record) -> None:
    for lane in range(LANES):
        rate = seen.ahead[lane] + span.slope[lane] * seen.right[lane]
        edge = clamp(-rate * seen.c[lane], ZERO, NEAREST)
        inside = seen.c[lane] > ZERO
        span.top[lane] = _row(lens, lane, edge if inside else ZERO, ZERO)
        span.bottom[lane] = _row(lens, lane, NEAREST if inside else edge, ZERO)
        span.share[lane] = ONE


@part
def _span_patch(span: Record, lens: Record, seen: Record, patch: Record) -> None:
    for lane in range(LANES):
        slope, ahead, right = span.slope[lane], seen.ahead[lane], seen.right[lane]
        stretch, middle = ONE + slope * slope, ahead + slope * right
        miss, radius = right - slope * ahead, patch.radius[lane]
        half_chord = np.sqrt(max(stretch * radius * radius - miss * miss, ZERO))
        far = stretch / max(middle + half_chord, ONE / NEAREST)
        near = stretch / max(middle - half_chord, ONE / NEAREST)
        span.top[lane], span.bottom[lane] = (
            _row(lens, lane, far, ZERO),
            _row(lens, lane, near, ZERO),
        )
        span.share[lane] = ONE


@part
def _meet_wall(span: Record, seen: Record, wall: Record) -> None:
    for lane in range(LANES):
        start_side = seen.ahead[lane] * span.slope[lane] - seen.right[lane]
        end_side = seen.a[lane] * span.slope[lane] - seen.b[lane]
        nearness = (start_side - end_side) * seen.c[lane]
        nearness = nearness if start_side * end_side <= ZERO else ZERO
        # Blended, because a choice between two loads does not vectorise.
        nearer = f32(nearness > span.nearness[lane])
        span.height[lane] += nearer * (wall.height[lane] - span.height[lane])
        span.nearness[lane] = max(span.nearness[lane], nearness)


@part
def _shade_wall(span: Record, lighting: Record, band: Record) -> None:
    """Whatever casts a shadow across the floor may cast it on the wall too."""
    for lane in range(LANES):
        rate = band.ahead[lane] + span.slope[lane] * band.right[lane]
        in_band = span.nearness[lane] / band.c[lane] + rate > ZERO
        span.share[lane] = lighting.wall_shade[lane] * f32(in_band)


@part
def _meet_post(camera: Camera, index: int, post: Record, colour: Record, column_count: int) -> None:
    """A column shows the one post that fills most of it."""
    span, seen, shown = camera.scratch, camera.thing_sightings[index], camera.post_colour
    half_width, to_share = f32(1 / column_count), f32(column_count / 2)
    for lane in range(LANES):
        slope, edge = span.slope[lane], camera.lens.edge_slope[lane]
        start = max(seen.a[lane], slope - half_width * edge)
        share = (min(seen.b[lane], slope + half_width * edge) - start) * to_share / edge
        nearness = seen.c[lane]
        fills_more = share * nearness > span.share[lane] * span.nearness[lane]
        if fills_more & (nearness > span.wall_nearness[lane]):
            span.share[lane], span.nearness[lane] = share, nearness
            span.height[lane] = post.height[lane]
            shown.red[lane], shown.green[lane] = colour.red[lane], colour.green[lane]
            shown.blue[lane] = colour.blue[lane]


@part
def _begin_uprights(span: Record, share: f32) -> None:
    for lane in range(LANES):
        span.wall_nearness[lane] = span.nearness[lane]
        span.nearness[lane], span.share[lane] = ZERO, share


@part
def _span_upright(span: Record, lens: Record) -> None:
    for lane in range(LANES):
        nearness, height = span.nearness[lane], span.height[lane]
        # The camera looks down, so the top is nearer to its image plane than the foot is.
        depth_ratio = ONE - nearness * height * lens.apex_behind[lane] / lens.height[lane]
        span.top[lane] = _row(lens, lane, nearness / max(depth_ratio, f32(0.01)), height)
        span.bottom[lane] = _row(lens, lane, nearness, ZERO)


@part
def _paint(canvas: Records, span: Record, colour: Record) -> None:
    row_count = f32(len(canvas))
    for row in range(len(canvas)):
        cell, top, bottom = canvas[row], f32(row), f32(row + 1)
        for lane in range(LANES):
            height = min(span.bottom[lane] * row_count, bottom) - max(
                span.top[lane] * row_count, top
            )
            share = span.share[lane] * max(height, ZERO)
            cell.red[lane] += share * (colour.red[lane] - cell.red[lane])
            cell.green[lane] += share * (colour.green[lane] - cell.green[lane])
            cell.blue[lane] += share * (colour.blue[lane] - cell.blue[lane])


@part
def _paint_floor(camera: Camera, arena: Arena, column: int) -> None:
    for index in range(len(arena.things)):
        kind, seen = arena.kinds[index], camera.thing_sightings[index]
        if kind.surface == INVISIBLE or kind.shape == POST:
            continue
        if kind.shape == PATCH:
            _span_patch(camera.scratch, camera.lens, seen, arena.things[index])
        else:
            _span_band(camera.scratch, camera.lens, seen)
        _paint(camera.canvas, camera.scratch, camera.wardrobe.surfaces[kind.surface, column])


@part
def _paint_uprights(camera: Camera, arena: Arena, column: int) -> None:
    span, surfaces = camera.scratch, camera.wardrobe.surfaces
    _begin_uprights(span, ONE)
    for index in range(len(arena.walls)):
        _meet_wall(span, camera.wall_sightings[index], arena.walls[index])
    _span_upright(span, camera.lens)
    _paint(camera.canvas, span, surfaces[WALL_SURFACE, column])
    for index in range(len(arena.things)):
        kind = arena.kinds[index]
        if kind.shape == BAND and kind.overhead == DARK and kind.surface != INVISIBLE:
            _shade_wall(span, camera.lighting, camera.thing_sightings[index])
            _paint(camera.canvas, span, surfaces[kind.surface, column])

    _begin_uprights(span, ZERO)
    any_post = False
    for index in range(len(arena.things)):
        kind = arena.kinds[index]
        if kind.surface != INVISIBLE and kind.shape == POST:
            colour, any_post = surfaces[kind.surface, column], True
            _meet_post(camera, index, arena.things[index], colour, surfaces.shape[1])
    if any_post:
        _span_upright(span, camera.lens)
        _paint(camera.canvas, span, camera.post_colour)


@part
def _sight_all(camera: Camera, arena: Arena, pose: Floats) -> None:
    eye = camera.scratch
    _stand_at(eye, camera.lens, pose)
    for index in range(len(arena.walls)):
        _sight_wall(camera.wall_sightings[index], arena.walls[index], eye)
    for index in range(len(arena.things)):
        if arena.kinds[index].shape == BAND:
            _sight_band(camera.thing_sightings[index], arena.things[index], eye)
        else:
            _sight_circle(camera.thing_sightings[index], arena.things[index], eye)


@kernel
def photograph(grid: Records, camera: Camera, arena: Arena, pose: Floats, frame: int) -> None:
    """Fill `grid` with the picture from `pose`. A coarse grid is drawn finer, and averaged."""
    wardrobe, canvas = camera.wardrobe, camera.canvas
    change_samples(wardrobe, camera.lighting, frame)
    _sight_all(camera, arena, pose)
    grid_columns, column_count = len(wardrobe.background) // len(canvas), wardrobe.surfaces.shape[1]
    columns_a_cell, rows_a_cell = (
        column_count // grid_columns,
        len(wardrobe.background) // len(grid),
    )
    share = f32(1 / (columns_a_cell * rows_a_cell))
    for column in range(column_count):
        across = f32((2 * column + 1) / column_count - 1)
        for lane in range(LANES):
            camera.scratch.slope[lane] = across * camera.lens.edge_slope[lane]
        cell = column // columns_a_cell
        for row in range(len(canvas)):
            add_colour(canvas, row, wardrobe.background, row * grid_columns + cell, ONE, ZERO)
        _paint_floor(camera, arena, column)
        _paint_uprights(camera, arena, column)
        for row in range(len(canvas)):
            keep = ONE if column % columns_a_cell or row % rows_a_cell else ZERO
            add_colour(grid, row // rows_a_cell * grid_columns + cell, canvas, row, share, keep)
    expose(grid, camera.lighting)
