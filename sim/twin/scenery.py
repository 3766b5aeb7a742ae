"""A layout, built in a room and lit. Nothing in it moves, so its light is worked out once."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from sim.layout import Layout, Placed
from sim.stage import WALL
from sim.twin.lighting import Canopy, Lighting, depth_in
from sim.twin.materials import Material, Texels
from sim.twin.rooms import ROOMS, Room
from sim.twin.sheets import Points, Sheet, level_square, lid, ring, upright

FLOOR_TEXELS = 256
TEXELS_A_LIGHT_SAMPLE = 3
SENSOR_SAMPLES = 64
CANOPY = Material((170, 136, 96))
CANOPY_HEADROOM = 1.2
ROOM_MARGIN, ROOM_HEIGHT = 0.9, 1.25  # in arena sides
FURNITURE_PIECES = 7


class Scenery(NamedTuple):
    sheets: list[Sheet]  # their texels hold the light that they give off
    overhead: Texels  # [y, x]: the light that an upward sensor gets
    arena_m: float

    def light_at(self, x_m: float, y_m: float) -> float:
        column, row = (SENSOR_SAMPLES * metres / self.arena_m - 0.5 for metres in (x_m, y_m))
        return float(cv2.getRectSubPix(self.overhead, (1, 1), (column, row))[0, 0])


def build_scenery(room_name: str, layout: Layout, sensor_height_m: float) -> Scenery:
    room, arena_m = ROOMS[room_name], layout.arena_m
    posts = [place for place in layout.things if place.thing.shape == "post"]
    flat = [place for place in layout.things if place.thing.shape != "post"]
    tallest_m = max(layout.wall_height_m, sensor_height_m, *(post.height_m for post in posts))
    canopies = [
        Canopy.over(place, CANOPY_HEADROOM * tallest_m, room, arena_m)
        for place in flat
        if place.thing.overhead == "dark"
    ]
    floor, *fixtures = _fixtures(room_name, arena_m, layout.wall_height_m)
    rng = np.random.default_rng(0)
    for place in flat:
        if not place.thing.overhead:
            floor = _painted(floor, place, room, rng)
    sheets = [floor, *fixtures]
    sheets += [Sheet(canopy.underside, CANOPY.paint(6, 12, rng)) for canopy in canopies]
    for post in posts:
        material = room.material(post.thing.surface or "")
        sheets += _prism(ring(post.x_m, post.y_m, post.radius_m), post.height_m, material, rng)

    lighting = Lighting(room, layout, canopies)
    sensor_plane = floor._replace(edges=level_square(0, arena_m, sensor_height_m))
    overhead = lighting.falling_on(*sensor_plane.samples(SENSOR_SAMPLES, SENSOR_SAMPLES))
    overhead = overhead.mean(axis=1).reshape(SENSOR_SAMPLES, -1)
    return Scenery(_lit(sheets, lighting), overhead.astype(np.float32), arena_m)


@functools.lru_cache(maxsize=8)
def _fixtures(room_name: str, arena_m: float, wall_height_m: float) -> list[Sheet]:
    """What stays from trial to trial, with the arena's floor first."""
    room, rng = ROOMS[room_name], np.random.default_rng(list(room_name.encode()))
    floor = Sheet(level_square(0, arena_m, 0), room.floor.paint(FLOOR_TEXELS, FLOOR_TEXELS, rng))
    walls = [
        Sheet(upright(side, wall_height_m), room.material(WALL).paint(24, FLOOR_TEXELS, rng))
        for side in _inward_sides(0, arena_m)
    ]
    return [floor, *walls, *_beyond_the_walls(room, arena_m, rng)]


def _beyond_the_walls(room: Room, arena_m: float, rng: np.random.Generator) -> Iterator[Sheet]:
    low_m, high_m = -ROOM_MARGIN * arena_m, (1 + ROOM_MARGIN) * arena_m
    for near, far in zip(_inward_sides(0, arena_m), _inward_sides(low_m, high_m), strict=True):
        yield Sheet(upright(far, ROOM_HEIGHT * arena_m), room.decor.paint(18, 36, rng))
        edges = np.stack([upright(near, 0)[0], upright(far, 0)[0]])
        yield Sheet(edges, room.floor.paint(18, 36, rng))
    for number, (x, y) in enumerate(ring(0.5, 0.5, 1.2, FURNITURE_PIECES)[:-1]):
        outline = arena_m * ring(x, y, rng.uniform(0.15, 0.35), 4)
        material = room.furniture[number % len(room.furniture)]
        yield from _prism(outline, arena_m * rng.uniform(0.2, 0.5), material, rng)


def _inward_sides(low_m: float, high_m: float) -> list[Points]:
    corners = np.array([(low_m, low_m), (low_m, high_m), (high_m, high_m), (high_m, low_m)])
    return [corners[[side, (side + 1) % 4]] for side in range(4)]


def _prism(
    outline: Points, height_m: float, material: Material, rng: np.random.Generator
) -> list[Sheet]:
    return [
        Sheet(upright(outline, height_m), material.paint(12, 48, rng)),
        Sheet(lid(outline, height_m), material.paint(3, 12, rng)),
    ]


def _painted(floor: Sheet, place: Placed, room: Room, rng: np.random.Generator) -> Sheet:
    points, _ = floor.samples(FLOOR_TEXELS, FLOOR_TEXELS)
    inside = depth_in(place, points).reshape(FLOOR_TEXELS, -1, 1) > 0
    paint = room.material(place.thing.surface or "").paint(FLOOR_TEXELS, FLOOR_TEXELS, rng)
    return floor._replace(texels=np.where(inside, paint, floor.texels))


def _lit(sheets: list[Sheet], lighting: Lighting) -> list[Sheet]:
    grids = [[size // TEXELS_A_LIGHT_SAMPLE for size in s.texels.shape[:2]] for s in sheets]
    samples = [sheet.samples(*grid) for sheet, grid in zip(sheets, grids, strict=True)]
    points, normals = (np.concatenate(parts) for parts in zip(*samples, strict=True))
    light = lighting.falling_on(points, normals).astype(np.float32)
    parts = np.split(light, np.cumsum([rows * columns for rows, columns in grids]))
    lit = []
    for sheet, grid, part in zip(sheets, grids, parts, strict=False):
        smooth = cv2.resize(part.reshape(*grid, 3), sheet.texels.shape[1::-1])
        lit.append(sheet._replace(texels=np.asarray(sheet.texels * smooth, np.float32)))
    return lit
