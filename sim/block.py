"""Sets up one run of a stage in every lane, ready for the kernels."""

import math
from collections.abc import Sequence

import numpy as np

from controller.kernel import (
    LANES,
    Floats,
    Integers,
    Records,
    f32,
    new_record,
    new_records,
    new_rows,
)
from robot.description import Robot
from robot.retina import COLOUR, Eye
from robot.switching import new_switchgear, whole_ticks
from sim.kernels import arena
from sim.kernels.appearance import Wardrobe
from sim.kernels.camera import SCRATCH, SIGHTING, Camera
from sim.kernels.loop import Senses, World
from sim.kernels.senses import MOMENT, MOST_FRAMES_LATE
from sim.looks.palette import Palette
from sim.scoring import Outcome, Rules
from sim.stage import Run, Scale, Stage
from sim.trial import Trial

SHAPE_CODES = {"band": arena.BAND, "patch": arena.PATCH, "post": arena.POST}
OVERHEAD_CODES = {None: arena.UNLIT, "dark": arena.DARK, "bright": arena.BRIGHT}


class Course:
    """What all trials of one run of a stage have in common."""

    def __init__(self, stage: Stage, run: Run, robot: Robot) -> None:
        self.stage, self.run, self.robot = stage, run, robot
        tick_hz = robot.switching.tick_hz
        self.ticks = whole_ticks(run.seconds * Scale.of(robot.body).time, tick_hz)
        self.rules = Rules(stage, run, robot, self.ticks)
        self.kinds = _kinds(stage, run)
        self.frames_a_tick = min(robot.frame_rate_hz / tick_hz, 1.0)
        self.camera_delay_ticks = round(robot.camera.delay_s * tick_hz)
        # Steps short enough that the body cannot jump through a wall.
        top_speed_m_s = robot.body.speed_m_s * max(robot.body.reverse_speed_ratio, 1)
        self.steps_a_tick = math.ceil(2 * top_speed_m_s / tick_hz / robot.body.radius_m)


class Block:
    """`LANES` robots, each in the trial of the same index."""

    def __init__(self, course: Course, trials: Sequence[Trial]) -> None:
        self.course, self.trials = course, trials
        facts, chassis, lens, lighting, walls, things = _unpack(trials)
        self._lens, self._lighting = lens[0], lighting[0]
        self._lighting["random"] = [trial.noise_seed for trial in trials]
        self.world = World(
            arena.Arena(walls, things, course.kinds),
            facts[0],
            chassis[0],
            new_switchgear(course.robot),
            course.rules.new_judge(),
            new_rows(4),
            course.steps_a_tick,
            f32(1 / course.robot.switching.tick_hz / course.steps_a_tick),
        )

    def camera(self, palette: Palette) -> Camera:
        surface_count, _, column_count, _ = palette.strips.shape
        worn = new_records(COLOUR, surface_count * column_count).reshape(surface_count, -1)
        background = new_records(COLOUR, palette.backgrounds.shape[1])
        return Camera(
            self._lens,
            self._lighting,
            Wardrobe(palette.backgrounds, palette.strips, palette.strip_counts, background, worn),
            new_records(SIGHTING, len(self.world.arena.walls)),
            new_records(SIGHTING, len(self.world.arena.things)),
            new_record(SCRATCH),
            new_records(COLOUR, palette.rows),
            new_record(COLOUR),
        )

    def senses(self, palette: Palette, eye: Eye, switch_rows: Sequence[int]) -> Senses:
        frames_a_tick, delay_ticks = self.course.frames_a_tick, self.course.camera_delay_ticks
        frame_ticks = round(1 / frames_a_tick)
        return Senses(
            self.camera(palette),
            eye,
            new_records(MOMENT, delay_ticks + MOST_FRAMES_LATE * frame_ticks + 1),
            np.array([trial.lateness for trial in self.trials], f32),
            new_rows(4),
            np.array(switch_rows, np.int64),
            frames_a_tick,
            frame_ticks,
            delay_ticks,
        )

    def outcome(self) -> Outcome:
        return self.course.rules.outcome(self.world.judge, self.world.starts)


def _unpack(trials: Sequence[Trial]) -> list[Records]:
    rows: Floats = new_rows(len(trials[0].packed))
    rows.T[:] = [trial.packed for trial in trials]
    parts, offset = [], 0
    for dtype, count in trials[0].packing:
        parts.append(np.frombuffer(rows, dtype, count, offset))
        offset += count * dtype.itemsize
    return parts


def _kinds(stage: Stage, run: Run) -> Records:
    kinds = []
    for group, thing in enumerate(stage.things):
        there = thing.name not in run.without
        surface = (
            stage.surfaces.index(thing.surface) if there and thing.surface else arena.INVISIBLE
        )
        overhead = OVERHEAD_CODES[thing.overhead if there else None]
        solid = there and thing.shape == "post"
        kinds += [(SHAPE_CODES[thing.shape], group, surface, overhead, solid)] * thing.count[1]
    return np.array(kinds, arena.KIND)


def fill_lanes(count: int) -> Integers:
    """Indices [block, lane] for `count` jobs; the last one repeats in any spare lanes."""
    return np.minimum(np.arange(math.ceil(count / LANES) * LANES), count - 1).reshape(-1, LANES)
