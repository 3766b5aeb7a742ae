"""The column renderer against a pinhole camera that casts a ray for every point of the picture."""

import dataclasses
import functools
import math

import cv2
import numpy as np
import pytest

from controller.kernel import LANES, f32, new_record, new_records
from robot.description import Camera
from robot.eye import COLOUR
from sim.block import Block
from sim.kernels.camera import photograph
from sim.kernels.senses import MOMENT, feel
from sim.looks.palette import FEWEST_COLUMNS, FEWEST_ROWS, Palette
from sim.trial import aim_lens
from tests.sim.worlds import exact_trial, make_course, make_stage

# The floor is black, the wall red, a thing on the floor green and a post blue, so that a channel's
# error is the share of a pixel given to the wrong surface.
BLACK, RED, GREEN, BLUE = np.eye(4, 3, -1)
CARD = {"shape": "card", "ahead_m": [0.25, 0.8], "bearing_deg": [-50, 50]}
SCENES = {
    "walls": [],
    "band": [{"shape": "band", "ahead_m": [-0.1, 0.6], "bearing_deg": [-80, 80]}],
    "patch": [{"shape": "patch", "radius_m": 0.15, "ahead_m": [0, 0.8], "bearing_deg": [-40, 40]}],
    "post": [
        {"shape": "post", "radius_m": [0.05, 0.1], "ahead_m": [0.2, 0.8], "bearing_deg": [-40, 40]}
    ],
    "posts": [{"shape": "post", "count": 6, "radius_m": [0.05, 0.1], "height_m": [0.12, 0.25]}],
    "triangle": [CARD | {"outline": "triangle", "turn_deg": [-70, 70]}],
    "square": [CARD | {"turn_deg": [-70, 70]}],
    "on a wall": [CARD | {"outline": "triangle", "on_wall": True}],
    "behind": [
        CARD
        | {
            "outline": "triangle",
            "ahead_m": [0.12, 0.3],
            "bearing_deg": [110, 250],
            "turn_deg": [-85, 85],
        }
    ],
    "line": [{"shape": "line", "radius_m": 0.6}],
}
RAYS = (96, 72)


def on_line(line, x_m, y_m):
    """Looked up in a drawing of the floor, at a millimetre a pixel."""
    floor, points = np.zeros((2000, 2000), np.uint8), np.rint(1000 * line.points).astype(np.int32)
    cv2.polylines(floor, [points], True, 1, round(1000 * line.width_m))
    rows, columns = (np.nan_to_num(1000 * at).clip(0, 1999).astype(int) for at in (y_m, x_m))
    return floor[rows, columns] > 0


def cast_rays(layout, camera, yaw_deg, tilt_error_deg):
    """[row, column, RGB]"""
    heading = layout.start.heading_rad + math.radians(yaw_deg)
    tilt = math.radians(camera.tilt_deg + tilt_error_deg)
    level = np.array([math.cos(heading), math.sin(heading), 0])
    forward = math.cos(tilt) * level - [0, 0, math.sin(tilt)]
    right = np.cross(level, [0, 0, 1])
    views = camera.horizontal_view_deg, camera.vertical_view_deg
    across, down = (
        math.tan(math.radians(view / 2)) * ((2 * np.arange(count) + 1) / count - 1)
        for view, count in zip(views, RAYS, strict=True)
    )
    rays = forward + across[:, None] * right + down[:, None, None] * np.cross(forward, right)
    (dx, dy, dz), (x, y, z) = rays.transpose(2, 0, 1), (*layout.start[:2], camera.height_m)
    picture, nearest = np.zeros(rays.shape), np.where(dz < 0, -z / dz, np.inf)
    for place in layout.things:
        off_x, off_y = x + nearest * dx - place.x_m, y + nearest * dy - place.y_m
        if place.thing.shape == "band":
            depth = off_x * math.cos(place.facing_rad) + off_y * math.sin(place.facing_rad)
            picture[(dz < 0) & (depth > 0)] = GREEN
        elif place.thing.shape == "patch":
            picture[np.hypot(off_x, off_y) < place.radius_m] = GREEN
        elif place.thing.shape == "line":
            picture[on_line(place, off_x + place.x_m, off_y + place.y_m)] = GREEN

    def hit(distance, height_m, colour):
        seen = (distance > 0) & (distance < nearest) & (z + distance * dz < height_m)
        picture[seen], nearest[seen] = colour, distance[seen]

    to_walls = [(layout.arena_m * (step > 0) - at) / step for at, step in ((x, dx), (y, dy))]
    hit(np.minimum(*to_walls), layout.wall_height_m, RED)
    for post in (place for place in layout.things if place.thing.shape == "post"):
        off_x, off_y = post.x_m - x, post.y_m - y
        a, b, c = dx**2 + dy**2, dx * off_x + dy * off_y, off_x**2 + off_y**2 - post.radius_m**2
        hit((b - np.sqrt(b**2 - a * c)) / a, post.height_m, BLUE)
    for card in (place for place in layout.things if place.thing.shape == "card"):
        cos, sin = math.cos(card.facing_rad), math.sin(card.facing_rad)
        distance = ((card.x_m - x) * cos + (card.y_m - y) * sin) / (dx * cos + dy * sin)
        aside = abs((y + distance * dy - card.y_m) * cos - (x + distance * dx - card.x_m) * sin)
        narrowing = aside / card.radius_m * (card.thing.outline == "triangle")
        hit(distance, card.height_m * (1 - narrowing) * (aside < card.radius_m), GREEN)
    return picture


def render(stage, trials, columns, rows):
    """[lane, row, column, RGB]"""
    colours = [RED, *(BLUE if thing.shape == "post" else GREEN for thing in stage.things)]
    strips = np.array(colours, f32)[:, None, None].repeat(max(columns, FEWEST_COLUMNS), axis=2)
    backgrounds = np.zeros((1, max(rows, FEWEST_ROWS) * columns, 3), f32)
    palette = Palette(max(rows, FEWEST_ROWS), backgrounds, strips, np.ones(len(colours), np.int64))
    block, moment = Block(make_course(stage), trials), new_record(MOMENT)
    grid, world = new_records(COLOUR, rows * columns), block.world
    feel(moment, world.facts, world.chassis, world.arena)
    photograph(grid, block.camera(palette), world.arena, moment["pose"], 0)
    return grid.view(f32).reshape(rows, columns, 3, LANES).transpose(3, 0, 1, 2)


@functools.cache
def errors(scene, camera):
    """For each size of retina, the share of each pixel [lane, row, column] that is wrong."""
    start = {"start": {"on": "it", "heading_deg": [-40, 40]}} if scene == "line" else {}
    stage = make_stage(
        [{"name": "it", "surface": "it", **thing} for thing in SCENES[scene]], **start
    )
    aims = np.random.default_rng(0).uniform(-2, 2, (LANES, 2))
    trials = [
        dataclasses.replace(exact_trial(stage, number=number), lens=aim_lens(camera, *aim))
        for number, aim in enumerate(aims)
    ]
    with np.errstate(invalid="ignore"):
        truth = np.array(
            [cast_rays(t.layout, camera, *aim) for t, aim in zip(trials, aims, strict=True)]
        )
    assert truth[..., 1:].mean() > 0.005 or scene in ("walls", "behind")
    found = {}
    for columns, rows in ((1, 1), (4, 4), (8, 12), (16, 12)):
        pooled = truth.reshape(LANES, rows, RAYS[1] // rows, columns, -1, 3).mean(axis=(2, 4))
        found[columns, rows] = abs(render(stage, trials, columns, rows) - pooled).max(axis=-1)
    return found


@pytest.mark.parametrize("camera", [Camera(), Camera(tilt_deg=0)], ids=["tilted", "level"])
@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize("size", [(4, 4), (16, 12)], ids=str)
def test_the_picture_is_a_pinhole_cameras(scene, camera, size):
    # A post is drawn as a flat card of one width, though perspective widens its top.
    allowed = {"walls": 0.006, "post": 0.03}.get(scene, 0.017)
    assert errors(scene, camera)[size].mean() < allowed


def test_a_triangle_behind_the_camera_leaves_no_ghost():
    assert errors("behind", Camera())[8, 12].max() < 0.4


@pytest.mark.parametrize("scene", ["triangle", "square"])
def test_a_cards_edges_cut_the_cells_of_a_coarse_retina(scene):
    assert np.quantile(errors(scene, Camera())[8, 12], 0.99) < 0.12


@pytest.mark.parametrize(
    "scene",
    ["walls", "band", "patch"],
)
def test_a_lone_pixel_is_the_mean_of_the_picture(scene):
    assert errors(scene, Camera())[1, 1].mean() < 0.017


def test_a_camera_higher_than_the_walls_sees_their_tops_in_the_right_place():
    assert errors("walls", Camera(height_m=0.3))[16, 12].mean() < 0.012
