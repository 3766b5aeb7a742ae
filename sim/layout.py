"""One trial's arena, drawn from a stage. The simulator and the virtual robot both stand in it."""

import math
from typing import NamedTuple

import numpy as np

from controller.documents import BadInputError
from robot.description import Body
from sim.stage import Stage, Thing

PLACING_ATTEMPTS = 50
LAYOUT_ATTEMPTS = 200
BODY_RADIUS_M = Body().radius_m  # layouts are drawn for the default body, and then scaled


class Pose(NamedTuple):
    x_m: float
    y_m: float
    heading_rad: float  # anticlockwise from the x axis


class Placed(NamedTuple):
    thing: Thing
    x_m: float
    y_m: float
    radius_m: float
    height_m: float
    facing_rad: float  # for a band, the way into it

    def scaled(self, factor: float) -> "Placed":
        x_m, y_m, radius_m, height_m = (factor * size for size in self[1:5])
        return self._replace(x_m=x_m, y_m=y_m, radius_m=radius_m, height_m=height_m)


class Layout(NamedTuple):
    arena_m: float
    wall_height_m: float
    start: Pose
    things: tuple[Placed, ...]

    @property
    def walls(self) -> list[tuple[float, float, float, float]]:
        side = self.arena_m
        return [(0, 0, side, 0), (side, 0, side, side), (side, side, 0, side), (0, side, 0, 0)]

    def scaled(self, factor: float) -> "Layout":
        start = Pose(self.start.x_m * factor, self.start.y_m * factor, self.start.heading_rad)
        things = tuple(place.scaled(factor) for place in self.things)
        return Layout(self.arena_m * factor, self.wall_height_m * factor, start, things)


def draw_layout(stage: Stage, rng: np.random.Generator) -> Layout:
    for _ in range(LAYOUT_ATTEMPTS):
        x_m, y_m = rng.uniform(*stage.start.x_m), rng.uniform(*stage.start.y_m)
        start = Pose(x_m, y_m, math.radians(rng.uniform(*stage.start.heading_deg)))
        wanted = [t for t in stage.things for _ in range(rng.integers(*t.count, endpoint=True))]
        placed: list[Placed] = []
        for thing in wanted:
            if not (place := _place(thing, stage.arena_m, start, placed, rng)):
                break
            placed.append(place)
        else:
            return Layout(stage.arena_m, stage.wall_height_m, start, tuple(placed))
    raise BadInputError(f"stage {stage.name!r}: things: {thing.name!r} does not fit in the arena")


def _place(
    thing: Thing, arena_m: float, start: Pose, others: list[Placed], rng: np.random.Generator
) -> Placed | None:
    radius_m = 0.0 if thing.shape == "band" else rng.uniform(*thing.radius_m)
    height_m, facing_rad = rng.uniform(*thing.height_m), start.heading_rad
    for _ in range(PLACING_ATTEMPTS):
        if thing.ahead_m:
            ahead_m = rng.uniform(*thing.ahead_m)
            facing_rad = start.heading_rad + math.radians(rng.uniform(*thing.bearing_deg))
            x_m = start.x_m + ahead_m * math.cos(facing_rad)
            y_m = start.y_m + ahead_m * math.sin(facing_rad)
        else:
            x_m, y_m = arena_m * rng.random(), arena_m * rng.random()
            if math.dist((x_m, y_m), start[:2]) < radius_m + thing.clear_m:
                continue
        place = Placed(thing, x_m, y_m, radius_m, height_m, facing_rad)
        inside = radius_m <= min(x_m, y_m) and max(x_m, y_m) <= arena_m - radius_m
        gap_m = math.dist((x_m, y_m), start[:2]) - radius_m
        if thing.shape == "post" and gap_m <= BODY_RADIUS_M:
            continue
        if inside and not any(_overlap(place, other) for other in others):
            return place
    return None


def _overlap(one: Placed, other: Placed) -> bool:
    if "band" in (one.thing.shape, other.thing.shape):
        return False
    return math.dist((one.x_m, one.y_m), (other.x_m, other.y_m)) < one.radius_m + other.radius_m
