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
from sim.goals import Change
from sim.layout import Layout, Placed, Pose
from sim.looks.looks import Looks
from sim.stage import WALL, Goal, Run, Scale, Stage
from sim.trial import Trial, TrialKey, draw_trial

DISTANCE_M = (0.2, 0.5)
OPEN_FLOOR_SHARE = (0.45, 0.85)  # of the arena's side
OFF_CENTRE_RAD = 0.3
ASLANT_RAD = 0.7  # from straight before a card
BESIDE_A_LINE_M = 0.06
MAX_ATTEMPTS = 10_000


class Stop(NamedTuple):
    surface: str
    course: Course
    trial: Trial


def tour(stages: Sequence[Stage], robot: Robot, seed: int, stops_a_surface: int) -> Iterator[Stop]:
    homes = {FLOOR: stages[0]} | {s: stage for stage in stages[::-1] for s in stage.surfaces}
    for surface, stage in homes.items():
        stops = _stops(surface, _showing(surface, stage, robot), seed)
        yield from itertools.islice(stops, stops_a_surface)


def _showing(surface: str, stage: Stage, robot: Robot) -> Course:
    """The stage's open arena, with only the things that have this surface in any of its runs."""
    named = [change.thing for r in stage.runs for change in r.changes if change.surface == surface]
    named += [thing.name for thing in stage.things if thing.surface == surface]
    run = Run(
        seconds=1,
        goals=(Goal(rule="avoid", thing=WALL),),
        without=tuple(thing.name for thing in stage.things if thing.name not in named),
        changes=tuple(Change(thing=name, surface=surface) for name in dict.fromkeys(named)),
    )
    if stage.maze:
        things = tuple(thing.replace(at_maze_end=False) for thing in stage.things)
        stage = Stage(
            name=stage.name, wall_height_m=stage.wall_height_m, things=things, runs=(run,)
        )
    return Course(stage, run, robot)


def _stops(surface: str, course: Course, seed: int) -> Iterator[Stop]:
    robot = course.robot
    for number in range(MAX_ATTEMPTS):
        trial = draw_trial(course.stage, robot, Looks(), TrialKey(seed, f"tour {surface}", number))
        there = {p.thing.name: p for p in trial.layout.things[::-1]}
        kinds = [place for name, place in there.items() if name not in course.run.without]
        shown = [kinds[number % len(kinds)]] if kinds else []
        layout = trial.layout._replace(things=tuple(shown))
        rng = np.random.default_rng(trial.noise_seed)
        if surface == FLOOR:
            distance_m = rng.uniform(*OPEN_FLOOR_SHARE) * layout.arena_m
        else:
            distance_m = rng.uniform(*DISTANCE_M) * Scale.of(robot.body).length
        if shown and shown[0].thing.shape == "line":
            pose = _along(shown[0], BESIDE_A_LINE_M * Scale.of(robot.body).length, rng)
        else:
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


def _along(line: Placed, beside_m: float, rng: np.random.Generator) -> Pose:
    points = line.points[:: rng.choice([1, -1])]
    here, ahead = np.roll(points, rng.integers(len(points)), axis=0)[[0, len(points) // 16]]
    x_m, y_m = (here + rng.uniform(-beside_m, beside_m, 2)).tolist()
    heading = math.atan2(ahead[1] - y_m, ahead[0] - x_m)
    return Pose(x_m, y_m, heading + rng.uniform(-OFF_CENTRE_RAD, OFF_CENTRE_RAD) / 2)


def _facing(layout: Layout, distance_m: float, rng: np.random.Generator) -> Pose:
    """A pose that faces the layout's one thing or, with none, the middle of a wall."""
    if layout.things:
        place = layout.things[0]
        x_m, y_m, heading = place.x_m, place.y_m, place.facing_rad
        if place.thing.shape == "card":
            heading += rng.uniform(-ASLANT_RAD, ASLANT_RAD)
        elif place.thing.shape != "band":
            heading, distance_m = rng.uniform(0, math.tau), distance_m + place.radius_m
    else:
        heading = rng.integers(4) * math.tau / 4
        x_m, y_m = (layout.arena_m * (1 + axis(heading)) / 2 for axis in (math.cos, math.sin))
        heading += rng.uniform(-OFF_CENTRE_RAD, OFF_CENTRE_RAD)
    x_m, y_m = x_m - distance_m * math.cos(heading), y_m - distance_m * math.sin(heading)
    return Pose(x_m, y_m, heading + rng.uniform(-OFF_CENTRE_RAD, OFF_CENTRE_RAD))
