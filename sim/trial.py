"""Everything that is drawn anew for a trial, from a random stream that depends on its key alone."""

import math
import zlib
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from controller.kernel import LANES, Floats, f32
from robot.description import Camera, Robot
from sim.kernels.appearance import LIGHTING
from sim.kernels.arena import CORRIDOR, FACTS, THING, WALL
from sim.kernels.motion import CHASSIS
from sim.kernels.projection import LENS
from sim.kernels.senses import MOST_FRAMES_LATE, MOST_TICKS_LATE
from sim.layout import Layout, Placed
from sim.looks.looks import Looks
from sim.placing import draw_layout
from sim.stage import Scale, Stage

MOTOR_SPEED_SPREAD = 0.10
TURN_RATE_SPREAD = 0.10
MOTOR_LAG_SPREAD = 0.5
FRICTION = (0.3, 10.0)  # from sliding along a wall to sticking where it meets one
# In body radii. The light sensor is above the floor, so it switches off the edge seen there.
DARK_INSET, BRIGHT_INSET = (-0.25, 0.5), (-0.1, 0.2)
SWITCH_END_DEG = (70.0, 85.0)  # how far round from straight ahead each bump switch feels
WALL_SHADE = (0.0, 0.8)
AIM_SPREAD_DEG = 2.0
LIGHT_LEVEL_SPREAD, LIGHT_TINT_SPREAD = 0.20, 0.04
ELSEWHERE_M = 1000.0  # where things wait that this trial does not use


class TrialKey(NamedTuple):
    seed: int
    purpose: str
    number: int
    blind: bool = False  # the camera shows the empty floor, whatever is there


@dataclass(frozen=True)
class Trial:
    layout: Layout
    chassis: dict[str, float]
    lens: dict[str, float]
    lighting: dict[str, float]
    lateness: int
    noise_seed: int
    stage: Stage
    case: str | None = None
    changed_run: float = math.inf  # of an episode, from 0: the first with the goal in the other arm

    @property
    def counted(self) -> int:
        """How many trials it counts as: one, or the counted runs of an episode."""
        episode = self.stage.episode
        return episode.counted_runs(math.isfinite(self.changed_run)) if episode else 1

    def counts(self, run: int) -> bool:
        """Whether a run of its episode, counted from 0, is one of those."""
        episode = self.stage.episode
        return run != self.changed_run and (run > 0 or not episode or episode.counts_first)

    def in_run(self, run: int) -> "Trial":
        """With the layout that a run of its episode has, counted from 0."""
        swapped = run >= self.changed_run
        return replace(self, layout=self.layout.with_arms_swapped()) if swapped else self

    @cached_property
    def packed(self) -> Floats:
        """One lane's values of all the records in `packing`, in a row."""
        x_m, y_m, heading = self.layout.start
        pose = [x_m, y_m, math.cos(heading), math.sin(heading)]
        values = _in_order(FACTS, {})
        values[:4] = values[_rows(FACTS)["start"] : _rows(FACTS)["start"] + 4] = pose
        values += _in_order(CHASSIS, self.chassis) + _in_order(LENS, self.lens)
        values += _in_order(LIGHTING, self.lighting)
        for wall in self.layout.walls:
            values += [*wall, self.layout.wall_height_m]
        for thing in self.stage.things:
            placed = [place for place in self.layout.things if place.thing is thing]
            unused = Placed(thing, ELSEWHERE_M, 0, 0, 0, 0)
            for place in placed + [unused] * (thing.count[1] - len(placed)):
                values += [*place[1:5], math.cos(place.facing_rad), math.sin(place.facing_rad)]
                values += [self.layout.travel_m(place) if thing.ahead_m else 0, place.width_m]
                values += place.waves or [0] * THING["waves"].shape[0]
        if maze := self.layout.maze:
            for index, corridor in enumerate(maze.route + maze.dead_ends):
                values += [*corridor, sum(later.length_m for later in maze.route[index + 1 :])]
        return np.array(values, f32)

    @property
    def packing(self) -> list[tuple[np.dtype[Any], int]]:
        thing_count, maze = sum(thing.count[1] for thing in self.stage.things), self.layout.maze
        return [
            *((dtype, 1) for dtype in (FACTS, CHASSIS, LENS, LIGHTING)),
            (WALL, len(self.layout.walls)),
            (THING, thing_count),
            (CORRIDOR, len(maze.route + maze.dead_ends) if maze else 0),
        ]


def draw_trial(stage: Stage, robot: Robot, looks: Looks, key: TrialKey) -> Trial:
    words = [zlib.crc32(word.encode()) for word in (key.purpose, stage.name)]
    number, swapped = _twinned(stage, key.number)
    rng = np.random.default_rng([key.seed, *words, number])
    layout = draw_layout(stage, rng).scaled(Scale.of(robot.body).length)
    layout = layout.with_arms_swapped() if swapped else layout
    yaw_deg, tilt_deg = rng.uniform(-AIM_SPREAD_DEG, AIM_SPREAD_DEG, 2)
    level = _about_one(rng, LIGHT_LEVEL_SPREAD)
    tints = {name: level * _about_one(rng, LIGHT_TINT_SPREAD) for name in ("red", "green", "blue")}
    case = stage.case_of(key.number)
    return Trial(
        layout,
        _draw_chassis(robot, rng),
        aim_lens(robot.camera, yaw_deg, tilt_deg) | ({"row_scale": 0} if key.blind else {}),
        lighting=tints
        | {
            "noise": looks.noise,
            "drift": looks.exposure_drift,
            "wall_shade": rng.uniform(*WALL_SHADE),
        },
        lateness=int(rng.integers(MOST_FRAMES_LATE + 1)),
        noise_seed=int(rng.integers(2**32)),
        stage=stage,
        case=case,
        changed_run=stage.episode.draw_change(case, rng) if stage.episode else math.inf,
    )


def _twinned(stage: Stage, number: int) -> tuple[int, bool]:
    """Episodes whose goal may be in either arm come in pairs that differ in nothing else, so that
    a habit of turning one way earns exactly half. The pair's number, and if this is its second."""
    cases = max(len(stage.cases), 1)
    second = bool(
        stage.episode and stage.maze and "either" in stage.maze.route and number // cases % 2
    )
    return number - cases * second, second


def aim_lens(camera: Camera, yaw_deg: float, tilt_error_deg: float) -> dict[str, float]:
    yaw, tilt = math.radians(yaw_deg), math.radians(camera.tilt_deg + tilt_error_deg)
    picture_height = 2 * math.tan(math.radians(camera.vertical_view_deg / 2))
    return {
        "yaw_cos": math.cos(yaw),
        "yaw_sin": math.sin(yaw),
        "apex_behind": camera.height_m * math.tan(tilt),
        "height": camera.height_m,
        "horizon": 0.5 - math.tan(tilt) / picture_height,
        "row_scale": 1 / (picture_height * math.cos(tilt) ** 2),
        "edge_slope": math.tan(math.radians(camera.horizontal_view_deg / 2)) * math.cos(tilt),
    }


def _draw_chassis(robot: Robot, rng: np.random.Generator) -> dict[str, float]:
    body = robot.body
    left_m_s = 2 * body.speed_m_s / (1 + body.right_to_left_ratio)
    right_m_s = left_m_s * body.right_to_left_ratio
    return {
        "left_top_speed": left_m_s * _about_one(rng, MOTOR_SPEED_SPREAD),
        "right_top_speed": right_m_s * _about_one(rng, MOTOR_SPEED_SPREAD),
        "reverse_ratio": body.reverse_speed_ratio,
        "lag_s": body.motor_lag_s * _about_one(rng, MOTOR_LAG_SPREAD) + robot.write_time_s,
        "wheel_base": body.wheel_base_m * _about_one(rng, TURN_RATE_SPREAD),
        "radius": body.radius_m,
        "friction": math.exp(rng.uniform(*np.log(FRICTION))),
        "dark_inset": body.radius_m * rng.uniform(*DARK_INSET),
        "bright_inset": body.radius_m * rng.uniform(*BRIGHT_INSET),
        "switch_end_cos": math.cos(math.radians(rng.uniform(*SWITCH_END_DEG))),
        "switch_lateness": int(rng.integers(MOST_TICKS_LATE + 1)),
    }


def _about_one(rng: np.random.Generator, spread: float) -> float:
    return rng.uniform(1 - spread, 1 + spread)


@cache
def _rows(dtype: np.dtype[Any]) -> dict[str, int]:
    return {name: field[1] // (4 * LANES) for name, field in (dtype.fields or {}).items()}


def _in_order(dtype: np.dtype[Any], values: dict[str, float]) -> list[float]:
    row, rows = [0.0] * (dtype.itemsize // (4 * LANES)), _rows(dtype)
    for name, value in values.items():
        row[rows[name]] = value
    return row
