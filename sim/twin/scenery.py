"""A layout, built in a room. Its light is worked out once, so what moves casts no shadow."""

import functools
import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from sim.layout import Layout, Placed, Pose
from sim.stage import WALL
from sim.twin.lighting import Canopy, Lighting, depth_in
from sim.twin.materials import Material, Texels
from sim.twin.rooms import ROOMS, Room
from sim.twin.sheets import Points, Sheet, level_square, lid, ribbon, ring, upright

FLOOR_TEXELS = 256
TEXELS_A_LIGHT_SAMPLE = 3
SENSOR_SAMPLES = 64
CANOPY = Material((170, 136, 96))
CANOPY_HEADROOM = 1.2
ROOM_MARGIN, ROOM_HEIGHT = 0.9, 1.25  # in arena sides
FURNITURE_PIECES = 7
TAPE_M = 0.0005


class Scenery(NamedTuple):
    sheets: list[Sheet]  # their texels hold the light that they give off
    overhead: Texels  # [y, x]: the light that an upward sensor gets
    arena_m: float
    sheets_of: dict[Placed, range]

    def light_at(self, x_m: float, y_m: float) -> float:
        column, row = (SENSOR_SAMPLES * metres / self.arena_m - 0.5 for metres in (x_m, y_m))
        return float(cv2.getRectSubPix(self.overhead, (1, 1), (column, row))[0, 0])


def build_scenery(
    room_name: str, layout: Layout, sensor_height_m: float, moving: Collection[Placed] = ()
) -> Scenery:
    """`layout` holds only what is there. A thing without a surface does not show."""
    room, arena_m, rng = ROOMS[room_name], layout.arena_m, np.random.default_rng(0)
    seen = [place for place in layout.things if place.thing.surface]
    heights_m = [place.height_m for place in layout.things if place.thing.is_solid]
    canopy_m = CANOPY_HEADROOM * max(layout.wall_height_m, sensor_height_m, *heights_m)
    canopies = [
        Canopy.over(place, canopy_m, room, arena_m)
        for place in layout.things
        if place.thing.overhead == "dark" and not place.thing.is_solid
    ]
    boards = [canopy for canopy in canopies if canopy.place.thing.surface]
    floor, *fixtures = _fixtures(room_name, layout._replace(start=Pose(0, 0, 0), things=()))
    for place in seen:
        if place.thing.shape in ("band", "patch") and not place.thing.overhead:
            floor = _painted(floor, place, room, rng)
    sheets, sheets_of = [floor, *fixtures], {}
    sheets += [Sheet(board.underside, CANOPY.paint(6, 12, rng)) for board in boards]
    for place in seen:
        first = len(sheets)
        sheets += _sheets_of(place, room.material(place.thing.surface or ""), rng)
        sheets_of[place] = range(first, len(sheets))

    still = tuple(place for place in seen if place not in moving)
    lighting = sensed = Lighting(room, layout._replace(things=still), boards)
    if unseen := [p for p in layout.things if p.thing.overhead and not p.thing.surface]:
        sensed = Lighting(room, layout._replace(things=(*still, *unseen)), canopies)
    sensor_plane = floor._replace(edges=level_square(0, arena_m, sensor_height_m))
    overhead = sensed.falling_on(*sensor_plane.samples(SENSOR_SAMPLES, SENSOR_SAMPLES))
    overhead = overhead.mean(axis=1).reshape(SENSOR_SAMPLES, -1)
    return Scenery(_lit(sheets, lighting), overhead.astype(np.float32), arena_m, sheets_of)


def _sheets_of(place: Placed, material: Material, rng: np.random.Generator) -> list[Sheet]:
    match place.thing.shape:
        case "post":
            return _prism(ring(place.x_m, place.y_m, place.radius_m), place.height_m, material, rng)
        case "card":
            left, right, *top = place.corners
            front = np.array([[left, right], [top[-1], top[0]]])
            return [Sheet(face, material.paint(6, 24, rng)) for face in (front, front[:, ::-1])]
        case "line":
            tape = ribbon(place.points, place.width_m, TAPE_M)
            return [Sheet(tape, material.paint(3, FLOOR_TEXELS, rng))]
    return []


@functools.lru_cache(maxsize=8)
def _fixtures(room_name: str, empty: Layout) -> list[Sheet]:
    """What stays while things come and go, with the arena's floor first."""
    room, rng = ROOMS[room_name], np.random.default_rng(list(room_name.encode()))
    arena_m = empty.arena_m
    sheets = [Sheet(level_square(0, arena_m, 0), room.floor.paint(FLOOR_TEXELS, FLOOR_TEXELS, rng))]
    for x0, y0, x1, y1 in empty.walls[::-1]:
        columns = max(round(FLOOR_TEXELS * math.dist((x0, y0), (x1, y1)) / arena_m), 12)
        texels = room.material(WALL).paint(24, FLOOR_TEXELS, rng)[:, :columns]
        face = upright([(x1, y1), (x0, y0)], empty.wall_height_m)
        sheets.append(Sheet(face, texels))
        if empty.maze:  # A camera on a mast sees the backs of other corridors.
            sheets.append(Sheet(face[:, ::-1], texels[::8]))
    return [*sheets, *_beyond_the_walls(room, arena_m, rng)]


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
