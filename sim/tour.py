"""Where a user would put the robot to show it each surface of a schedule."""

import dataclasses
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from controller.documents import BadInputError
from robot.description import Robot
from robot.recordings.labels import FLOOR
from sim.block import Course
from sim.layout import Layout, Pose
from sim.looks.looks import Looks
from sim.stage import WALL, Scale, Stage
from sim.trial import Trial, TrialKey, draw_trial

DISTANCE_M = (0.2, 0.5)
OPEN_FLOOR_SHARE = (0.45, 0.85)  # of the arena's side
OFF_CENTRE_RAD = 0.3
MAX_ATTEMPTS = 10_000


class Stop(NamedTuple):
    surface: str
    course: Course
    trial: Trial


def tour(stages: Sequence[Stage], robot: Robot, seed: int, stops_a_surface: int) -> Iterator[Stop]:
    homes = {FLOOR: stages[0]} | {s: stage for stage in stages[::-1] for s in stage.surfaces}
    for surface, stage in homes.items():
        stops = _stops(surface, Course(stage, stage.runs[0], robot), seed)
        yield from itertools.islice(stops, stops_a_surface)


def _stops(surface: str, course: Course, seed: int) -> Iterator[Stop]:
    robot = course.robot
    for number in range(MAX_ATTEMPTS):
        trial = draw_trial(course.stage, robot, Looks(), TrialKey(seed, f"tour {surface}", number))
        shown = [place for place in trial.layout.things if place.thing.surface == surface][:1]
        layout = trial.layout._replace(things=tuple(shown))
        rng = np.random.default_rng(trial.noise_seed)
        if surface == FLOOR:
            distance_m = rng.uniform(*OPEN_FLOOR_SHARE) * layout.arena_m
        else:
            distance_m = rng.uniform(*DISTANCE_M) * Scale.of(robot.body).length
        pose = _facing(layout, distance_m, rng)
        margin_m = robot.body.radius_m
        inside = all(margin_m < value < layout.arena_m - margin_m for value in pose[:2])
        if inside and (shown or surface in (FLOOR, WALL)):
            # One sitting has one light.
            lighting = trial.lighting | dict.fromkeys(("red", "green", "blue"), 1.0)
            layout = layout._replace(start=pose)
            yield Stop(
                surface, course, dataclasses.replace(trial, layout=layout, lighting=lighting)
            )
    raise BadInputError(f"stage {course.stage.name!r}: has no room to stand and face {surface!r}")


def _facing(layout: Layout, distance_m: float, rng: np.random.Generator) -> Pose:
    """A pose that faces the layout's one thing or, with none, the middle of a wall."""
    if layout.things:
        place = layout.things[0]
        x_m, y_m, distance_m = place.x_m, place.y_m, distance_m + place.radius_m
        is_band = place.thing.shape == "band"
        heading = place.facing_rad if is_band else rng.uniform(0, math.tau)
    else:
        heading = rng.integers(4) * math.tau / 4
        x_m, y_m = (layout.arena_m * (1 + axis(heading)) / 2 for axis in (math.cos, math.sin))
        heading += rng.uniform(-OFF_CENTRE_RAD, OFF_CENTRE_RAD)
    x_m, y_m = x_m - distance_m * math.cos(heading), y_m - distance_m * math.sin(heading)
    return Pose(x_m, y_m, heading + rng.uniform(-OFF_CENTRE_RAD, OFF_CENTRE_RAD))
