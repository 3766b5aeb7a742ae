"""Draws a layout from a stage."""

import math

import numpy as np
from numpy.random import Generator

from controller.documents import BadInputError
from robot.description import Body
from sim import curves
from sim.layout import Layout, Placed, Pose, way_to_wall_m
from sim.maze import Maze
from sim.stage import Stage, Thing

PLACING_ATTEMPTS = 50
LAYOUT_ATTEMPTS = 200
BODY_RADIUS_M = Body().radius_m  # layouts are drawn for the default body, and then scaled
LINE_BERTH_M = 0.25  # from a line to the walls, and to whatever else is placed
# The same for every outline, or a card's place would give its outline away.
CARD_TO_CORNER_M = 0.25
CARD_TO_WALL_M = 0.002


class _NoRoomError(Exception):
    """For the thing, or the start, that it names."""


def draw_layout(stage: Stage, rng: Generator) -> Layout:
    for _ in range(LAYOUT_ATTEMPTS):
        try:
            return _draw_maze(stage, stage.maze, rng) if stage.maze else _draw_arena(stage, rng)
        except _NoRoomError as error:
            culprit = str(error)
    raise BadInputError(f"stage {stage.name!r}: {culprit} does not fit in the arena")


def _draw_maze(stage: Stage, maze: Maze, rng: Generator) -> Layout:
    plan = maze.draw(rng)
    if plan.crosses_itself:
        raise _NoRoomError("maze: the route")
    lows_x, lows_y, highs_x, highs_y = zip(*plan.floor, strict=True)
    side_m = max(max(highs_x) - min(lows_x), max(highs_y) - min(lows_y))
    plan = plan.moved(-min(lows_x), -min(lows_y))
    along, left, turn = rng.uniform(-1, 1, 3).tolist()
    x_m, y_m = plan.route[0].point(along * maze.start_spread_m, left * maze.start_spread_m)
    start, end = Pose(x_m, y_m, math.radians(turn * maze.start_spread_deg)), plan.route[-1].end
    things = tuple(Placed(t, *end, rng.uniform(*t.radius_m), 0, 0) for t in stage.things)
    return Layout(side_m, stage.wall_height_m, start, things, plan)


def _draw_arena(stage: Stage, rng: Generator) -> Layout:
    placed = [_lay_line(t, stage.arena_m, rng) for t in stage.things if t.shape == "line"]
    start = _draw_start(stage, placed, rng)
    others = [thing for thing in stage.things if thing.shape != "line"]
    for thing in [t for t in others for _ in range(rng.integers(*t.count, endpoint=True))]:
        if thing.beside:
            _place_beside(thing, stage.arena_m, start, placed, rng)
        else:
            placed.append(_place(thing, stage.arena_m, start, placed, rng))
    return Layout(stage.arena_m, stage.wall_height_m, start, tuple(placed))


def _draw_start(stage: Stage, lines: list[Placed], rng: Generator) -> Pose:
    if stage.start.on:
        points = lines[0].points[:: 1 if rng.random() < 0.5 else -1]
        index = rng.integers(len(points))
        (x_m, y_m), (dx, dy) = points[index - 1].tolist(), points[index] - points[index - 2]
        along_rad = math.atan2(dy, dx)
    else:
        x_m, y_m, along_rad = rng.uniform(*stage.start.x_m), rng.uniform(*stage.start.y_m), 0
    heading_rad = along_rad + math.radians(rng.uniform(*stage.start.heading_deg))
    behind_m = way_to_wall_m(Pose(x_m, y_m, heading_rad + math.pi), stage.arena_m)
    if behind_m < stage.start.room_behind_m:
        raise _NoRoomError("start: room_behind_m")
    return Pose(x_m, y_m, heading_rad)


def _lay_line(thing: Thing, arena_m: float, rng: Generator) -> Placed:
    radius_m, width_m = rng.uniform(*thing.radius_m), rng.uniform(*thing.width_m)
    if waves := curves.draw_waves(thing.bend_m / radius_m, rng):
        points = radius_m * curves.trace(waves)
        low, high = LINE_BERTH_M - points.min(axis=0), arena_m - LINE_BERTH_M - points.max(axis=0)
        if (low <= high).all():
            x_m, y_m = (low + (high - low) * rng.random(2)).tolist()
            return Placed(thing, x_m, y_m, radius_m, 0, 0, width_m, waves)
    raise _NoRoomError(f"things: {thing.name!r}")


def _draw_size(thing: Thing, rng: Generator) -> tuple[float, float]:
    """Radius and height."""
    if thing.shape == "card":
        width_m, height_m = thing.card_size_m(rng.uniform(*thing.area_m2))
        return width_m / 2, height_m
    radius_m = 0.0 if thing.shape == "band" else rng.uniform(*thing.radius_m)
    return radius_m, rng.uniform(*thing.height_m)


def _place(
    thing: Thing, arena_m: float, start: Pose, others: list[Placed], rng: Generator
) -> Placed:
    radius_m, height_m = _draw_size(thing, rng)
    for _ in range(PLACING_ATTEMPTS):
        draw_spot = _spot_on_wall if thing.on_wall else _spot_on_floor
        if spot := draw_spot(thing, arena_m, start, rng):
            place = Placed(thing, spot.x_m, spot.y_m, radius_m, height_m, spot.heading_rad)
            if (thing.ahead_m or _is_clear(place, start)) and _fits(place, arena_m, start, others):
                return place
    raise _NoRoomError(f"things: {thing.name!r}")


def _place_beside(
    thing: Thing, arena_m: float, start: Pose, placed: list[Placed], rng: Generator
) -> None:
    first = placed.pop([place.thing.name for place in placed].index(thing.beside or ""))
    side = 1 if rng.random() < 0.5 else -1
    spots = [(first.x_m, first.y_m), first.aside(side * rng.uniform(*thing.apart_m))]
    if rng.random() < 0.5:
        spots.reverse()
    second = Placed(thing, *spots[1], *_draw_size(thing, rng), first.facing_rad)
    for place in (first._replace(x_m=spots[0][0], y_m=spots[0][1]), second):
        clear = first.thing.ahead_m or _is_clear(place, start)
        if not (clear and _fits(place, arena_m, start, placed)):
            raise _NoRoomError(f"things: {thing.name!r}")
        placed.append(place)


def _spot_on_floor(thing: Thing, arena_m: float, start: Pose, rng: Generator) -> Pose:
    if thing.ahead_m:
        ahead_m = rng.uniform(*thing.ahead_m)
        facing_rad = start.heading_rad + math.radians(rng.uniform(*thing.bearing_deg))
        x_m, y_m, _ = _ahead(start._replace(heading_rad=facing_rad), ahead_m)
    else:
        x_m, y_m, facing_rad = arena_m * rng.random(), arena_m * rng.random(), start.heading_rad
    if thing.shape == "card":
        facing_rad = math.atan2(y_m - start.y_m, x_m - start.x_m)
        facing_rad += math.radians(rng.uniform(*thing.turn_deg))
    return Pose(x_m, y_m, facing_rad)


def _spot_on_wall(thing: Thing, arena_m: float, start: Pose, rng: Generator) -> Pose | None:
    middle_m = arena_m / 2
    if not thing.ahead_m:
        facing_rad, left_m = int(rng.integers(4)) * math.pi / 2, rng.uniform(-middle_m, middle_m)
        x_m, y_m, _ = _ahead(Pose(middle_m, middle_m, facing_rad), middle_m - CARD_TO_WALL_M)
        return _ahead(Pose(x_m, y_m, facing_rad + math.pi / 2), left_m)._replace(
            heading_rad=facing_rad
        )
    aim = start._replace(heading_rad=start[2] + math.radians(rng.uniform(*thing.bearing_deg)))
    way_m = way_to_wall_m(aim, arena_m, CARD_TO_WALL_M)
    if not thing.ahead_m[0] <= way_m <= thing.ahead_m[1]:
        return None
    x_m, y_m, _ = _ahead(aim, way_m)
    quarters = round(math.atan2(y_m - middle_m, x_m - middle_m) / (math.pi / 2))
    return Pose(x_m, y_m, quarters * math.pi / 2)


def _ahead(pose: Pose, way_m: float) -> Pose:
    x_m, y_m, heading_rad = pose
    return Pose(x_m + way_m * math.cos(heading_rad), y_m + way_m * math.sin(heading_rad), pose[2])


def _is_clear(place: Placed, start: Pose) -> bool:
    edge_m = 0 if place.thing.shape == "card" else place.radius_m
    return math.dist(place[1:3], start[:2]) >= edge_m + place.thing.clear_m


def _fits(place: Placed, arena_m: float, start: Pose, others: list[Placed]) -> bool:
    to_walls_m = sorted(min(at_m, arena_m - at_m) for at_m in (place.x_m, place.y_m))
    if place.thing.on_wall:
        inside = to_walls_m[0] > 0 and to_walls_m[1] >= max(place.radius_m, CARD_TO_CORNER_M)
    else:
        inside = to_walls_m[0] >= place.radius_m
    if place.thing.is_solid and math.dist(place[1:3], start[:2]) - place.radius_m <= BODY_RADIUS_M:
        return False
    return inside and not any(_overlap(place, other) for other in others)


def _overlap(one: Placed, other: Placed) -> bool:
    if "band" in (one.thing.shape, other.thing.shape):
        return False
    if other.thing.shape == "line":
        gap_m = np.hypot(*(other.points - one[1:3]).T).min()
        return not one.thing.on_wall and gap_m < one.radius_m + LINE_BERTH_M
    return math.dist(one[1:3], other[1:3]) < one.radius_m + other.radius_m
