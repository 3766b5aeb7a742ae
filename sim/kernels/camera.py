"""Draws each lane's picture, one column at a time.

Whatever a column meets is one span of rows, and it covers a share of each cell without being
sampled row by row. Posts are drawn as flat cards that face the camera.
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
)
from robot.eye import add_colour
from sim.kernels.appearance import Wardrobe, change_samples, drift, expose
from sim.kernels.arena import BAND, CARD, COS, DARK, INVISIBLE, LINE, PATCH, POST, SIN, Arena, X, Y
from sim.kernels.cards import paint_card, sight_card
from sim.kernels.line import paint_line, sight_line
from sim.kernels.projection import (
    NEAREST,
    ahead_and_right,
    blend,
    locate,
    row_of,
    rows_touched,
    sight_ends,
    span_upright,
)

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
    borders: Records  # of the rows, for a line


@part
def _stand_at(eye: Record, lens: Record, pose: Floats) -> None:
    for lane in range(LANES):
        cos = pose[COS, lane] * lens.yaw_cos[lane] - pose[SIN, lane] * lens.yaw_sin[lane]
        sin = pose[SIN, lane] * lens.yaw_cos[lane] + pose[COS, lane] * lens.yaw_sin[lane]
        eye.x[lane] = pose[X, lane] - lens.apex_behind[lane] * cos
        eye.y[lane] = pose[Y, lane] - lens.apex_behind[lane] * sin
        eye.cos[lane], eye.sin[lane] = cos, sin


@part
def _sight_wall(seen: Record, wall: Record, eye: Record) -> None:
    for lane in range(LANES):
        start = locate(eye, lane, wall.start_x[lane], wall.start_y[lane])
        sight_ends(seen, lane, start, locate(eye, lane, wall.end_x[lane], wall.end_y[lane]))


@part
def _sight_band(seen: Record, band: Record, eye: Record) -> None:
    """(ahead, right) is its normal."""
    for lane in range(LANES):
        normal_x, normal_y = band.normal_x[lane], band.normal_y[lane]
        seen.ahead[lane], seen.right[lane] = ahead_and_right(eye, lane, normal_x, normal_y)
        depth = (eye.x[lane] - band.x[lane]) * normal_x + (eye.y[lane] - band.y[lane]) * normal_y
        seen.inverse_depth[lane] = ONE / (depth + TINY)


@part
def _sight_circle(seen: Record, circle: Record, eye: Record) -> None:
    for lane in range(LANES):
        ahead, right = locate(eye, lane, circle.x[lane], circle.y[lane])
        radius = circle.radius[lane]
        tangent = np.sqrt(max(ahead * ahead + right * right - radius * radius, TINY))
        to_slope = ONE / max(ahead * ahead - radius * radius, TINY)
        seen.ahead[lane], seen.right[lane] = ahead, right
        seen.left_slope[lane] = (ahead * right - radius * tangent) * to_slope
        seen.right_slope[lane] = (ahead * right + radius * tangent) * to_slope
        nearness = tangent / (ahead * max(tangent - f32(0.7) * radius, TINY))
        seen.nearness[lane] = nearness if ahead > radius else ZERO


@part
def _span_band(span: Record, lens: Record, seen: Record) -> None:
    for lane in range(LANES):
        rate = seen.ahead[lane] + span.slope[lane] * seen.right[lane]
        edge = clamp(-rate * seen.inverse_depth[lane], ZERO, NEAREST)
        inside = seen.inverse_depth[lane] > ZERO
        span.top[lane] = row_of(lens, lane, edge if inside else ZERO, ZERO)
        span.bottom[lane] = row_of(lens, lane, NEAREST if inside else edge, ZERO)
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
            row_of(lens, lane, far, ZERO),
            row_of(lens, lane, near, ZERO),
        )
        span.share[lane] = ONE


@part
def _meet_wall(span: Record, seen: Record, wall: Record) -> None:
    for lane in range(LANES):
        start_side = seen.ahead[lane] * span.slope[lane] - seen.right[lane]
        end_side = seen.end_ahead[lane] * span.slope[lane] - seen.end_right[lane]
        nearness = (start_side - end_side) * seen.inverse_cross[lane]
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
        in_band = span.nearness[lane] / band.inverse_depth[lane] + rate > ZERO
        span.share[lane] = lighting.wall_shade[lane] * f32(in_band)


@part
def _meet_post(camera: Camera, index: int, post: Record, colour: Record, column_count: int) -> None:
    """A column shows the one post that fills most of it."""
    span, seen, shown = camera.scratch, camera.thing_sightings[index], camera.post_colour
    half_width, to_share = f32(1 / column_count), f32(column_count / 2)
    for lane in range(LANES):
        slope, edge = span.slope[lane], camera.lens.edge_slope[lane]
        start = max(seen.left_slope[lane], slope - half_width * edge)
        share = (min(seen.right_slope[lane], slope + half_width * edge) - start) * to_share / edge
        nearness = seen.nearness[lane]
        fills_more = share * nearness > span.share[lane] * span.nearness[lane]
        if fills_more & (nearness > max(span.wall_nearness[lane], span.card_nearness[lane])):
            span.share[lane], span.nearness[lane] = share, nearness
            span.height[lane] = post.height[lane]
            shown.red[lane], shown.green[lane] = colour.red[lane], colour.green[lane]
            shown.blue[lane] = colour.blue[lane]


@part
def _begin_uprights(span: Record, share: f32) -> None:
    for lane in range(LANES):
        span.nearness[lane], span.share[lane] = ZERO, share


@part
def _paint(canvas: Records, span: Record, colour: Record) -> None:
    row_count = f32(len(canvas))
    first, end = rows_touched(span, len(canvas))
    for row in range(first, end):
        cell, top, bottom = canvas[row], f32(row), f32(row + 1)
        for lane in range(LANES):
            start = max(span.top[lane] * row_count, top)
            height = min(span.bottom[lane] * row_count, bottom) - start
            blend(cell, lane, colour, span.share[lane] * max(height, ZERO))


@part
def _paint_floor(canvas: Records, camera: Camera, arena: Arena, column: int) -> None:
    span, lens, surfaces = camera.scratch, camera.lens, camera.wardrobe.surfaces
    for index in range(len(arena.things)):
        kind, thing, seen = arena.kinds[index], arena.things[index], camera.thing_sightings[index]
        if kind.surface == INVISIBLE or kind.shape in (POST, CARD):
            continue
        colour = surfaces[kind.surface, column]
        if kind.shape == LINE:
            right = f32(2 * (column + 1) / surfaces.shape[1] - 1)
            paint_line(canvas, camera.borders, thing, span, lens, colour, right)
            continue
        if kind.shape == PATCH:
            _span_patch(span, lens, seen, thing)
        else:
            _span_band(span, lens, seen)
        _paint(canvas, span, colour)


@part
def _paint_walls(canvas: Records, camera: Camera, arena: Arena, column: int) -> None:
    span, surfaces = camera.scratch, camera.wardrobe.surfaces
    _begin_uprights(span, ONE)
    for index in range(len(arena.walls)):
        _meet_wall(span, camera.wall_sightings[index], arena.walls[index])
    span_upright(span, camera.lens)
    _paint(canvas, span, surfaces[WALL_SURFACE, column])
    for index in range(len(arena.things)):
        kind = arena.kinds[index]
        if kind.shape == BAND and kind.overhead == DARK and kind.surface != INVISIBLE:
            _shade_wall(span, camera.lighting, camera.thing_sightings[index])
            _paint(canvas, span, surfaces[kind.surface, column])
    for lane in range(LANES):
        span.wall_nearness[lane], span.card_nearness[lane] = span.nearness[lane], ZERO


@part
def _paint_uprights(canvas: Records, camera: Camera, arena: Arena, column: int) -> None:
    span, lens, surfaces = camera.scratch, camera.lens, camera.wardrobe.surfaces
    for index in range(len(arena.things)):
        kind, seen = arena.kinds[index], camera.thing_sightings[index]
        if kind.surface != INVISIBLE and kind.shape == CARD:
            colour = surfaces[kind.surface, column]
            paint_card(canvas, span, lens, seen, arena.things[index], colour, f32(column + 0.5))
    _begin_uprights(span, ZERO)
    any_post = False
    for index in range(len(arena.things)):
        kind = arena.kinds[index]
        if kind.surface != INVISIBLE and kind.shape == POST:
            colour, any_post = surfaces[kind.surface, column], True
            _meet_post(camera, index, arena.things[index], colour, surfaces.shape[1])
    if any_post:
        span_upright(span, lens)
        _paint(canvas, span, camera.post_colour)


@part
def _sight_all(camera: Camera, arena: Arena, pose: Floats) -> None:
    eye, size = camera.scratch, (f32(camera.wardrobe.surfaces.shape[1]), f32(len(camera.canvas)))
    _stand_at(eye, camera.lens, pose)
    for index in range(len(arena.walls)):
        _sight_wall(camera.wall_sightings[index], arena.walls[index], eye)
    for index in range(len(arena.things)):
        kind, thing, seen = arena.kinds[index], arena.things[index], camera.thing_sightings[index]
        if kind.surface == INVISIBLE:
            continue
        if kind.shape == BAND:
            _sight_band(seen, thing, eye)
        elif kind.shape == CARD:
            sight_card(seen, thing, kind.top_share, eye, camera.lens, size)
        elif kind.shape == LINE:
            sight_line(camera.borders, thing, eye, camera.lens)
        else:
            _sight_circle(seen, thing, eye)


@part
def _copy(target: Record, source: Record) -> None:
    for lane in range(LANES):
        target.red[lane], target.green[lane] = source.red[lane], source.green[lane]
        target.blue[lane] = source.blue[lane]


@kernel
def photograph(grid: Records, camera: Camera, arena: Arena, pose: Floats, frame: int) -> None:
    """Fill `grid` with the picture from `pose`. A coarse grid is drawn finer, and averaged."""
    wardrobe, canvas = camera.wardrobe, camera.canvas
    change_samples(wardrobe, camera.lighting, frame)
    drift(camera.lighting)
    _sight_all(camera, arena, pose)
    grid_columns, column_count = len(wardrobe.background) // len(canvas), wardrobe.surfaces.shape[1]
    columns_a_cell = column_count // grid_columns
    rows_a_cell = len(wardrobe.background) // len(grid)
    share = f32(1 / (columns_a_cell * rows_a_cell))
    for column in range(column_count):
        across = f32((2 * column + 1) / column_count - 1)
        for lane in range(LANES):
            camera.scratch.slope[lane] = across * camera.lens.edge_slope[lane]
        cell = column // columns_a_cell
        cells = grid[cell::grid_columns]
        target = cells if share == ONE else canvas[::1]
        for row in range(len(canvas)):
            _copy(target[row], wardrobe.background[row * grid_columns + cell])
        _paint_floor(target, camera, arena, column)
        _paint_walls(target, camera, arena, column)
        _paint_uprights(target, camera, arena, column)
        for row in range(len(canvas) if share < ONE else 0):
            keep = ONE if column % columns_a_cell or row % rows_a_cell else ZERO
            add_colour(cells, row // rows_a_cell, canvas, row, share, keep)
        if (column + 1) % columns_a_cell == 0:
            expose(cells, camera.lighting)
