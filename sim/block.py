"""Sets up one run of a stage in every lane, ready for the kernels."""

import math
from collections.abc import Sequence

import numpy as np

from controller.kernel import (
    LANES,
    Floats,
    Integers,
    Record,
    Records,
    copy_record,
    f32,
    new_record,
    new_records,
    new_rows,
)
from robot.description import Robot
from robot.eye import COLOUR, Eye
from robot.switching import new_switchgear
from sim.kernels import arena
from sim.kernels.appearance import Wardrobe
from sim.kernels.camera import Camera
from sim.kernels.episode import EPISODE
from sim.kernels.line import BORDER
from sim.kernels.loop import Senses, World
from sim.kernels.projection import SCRATCH, SIGHTING
from sim.kernels.senses import MOMENT, MOST_FRAMES_LATE
from sim.looks.palette import Palette
from sim.scoring import Outcome, Rules
from sim.stage import Run, Stage
from sim.trial import Trial

SHAPE_CODES = {
    "band": arena.BAND,
    "patch": arena.PATCH,
    "post": arena.POST,
    "card": arena.CARD,
    "line": arena.LINE,
}
OVERHEAD_CODES = {None: arena.UNLIT, "dark": arena.DARK, "bright": arena.BRIGHT}
CARRY_S = 5.0


class Course:
    """What all trials of one run of a stage have in common."""

    def __init__(self, stage: Stage, run: Run, robot: Robot) -> None:
        self.stage, self.run, self.robot = stage, run, robot
        tick_hz = robot.switching.tick_hz
        self.frames_a_tick = min(robot.frame_rate_hz / tick_hz, 1.0)
        self.rules = Rules(stage, run, robot, self.frames_a_tick)
        self.ticks = self.rules.run_ticks
        if stage.episode:  # Each of its runs may wait for a frame.
            self.ticks = stage.episode.runs * (self.ticks + math.ceil(1 / self.frames_a_tick) - 1)
        self.kinds, self.gear = _kinds(stage, run, robot), new_switchgear(robot)
        self.camera_delay_ticks = round(robot.camera.delay_s * tick_hz)
        # Steps short enough that the body cannot jump through a wall.
        top_speed_m_s = robot.body.speed_m_s * max(robot.body.reverse_speed_ratio, 1)
        self.steps_a_tick = math.ceil(2 * top_speed_m_s / tick_hz / robot.body.radius_m)


class Block:
    """`LANES` robots, each in the trial of the same index."""

    def __init__(self, course: Course, trials: Sequence[Trial], give_up: bool = False) -> None:
        self.course, self.trials = course, trials
        facts, chassis, lens, lighting, walls, things, corridors = _unpack(trials)
        self._lens, self._lighting = lens[0], lighting[0]
        self._lighting["random"] = [trial.noise_seed for trial in trials]
        self.world = World(
            arena.Arena(walls, things, course.kinds, corridors),
            facts[0],
            chassis[0],
            copy_record(course.gear),
            course.rules.new_judge(_episode(trials), give_up),
            new_rows(4),
            course.steps_a_tick,
            f32(1 / course.robot.switching.tick_hz / course.steps_a_tick),
            f32(CARRY_S * course.robot.switching.tick_hz),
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
            new_records(BORDER, palette.rows + 1),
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
    rows.T[:] = np.concatenate([trial.packed for trial in trials]).reshape(LANES, -1)
    parts, offset = [], 0
    for dtype, count in trials[0].packing:
        parts.append(np.frombuffer(rows, dtype, count, offset))
        offset += count * dtype.itemsize
    return parts


def _episode(trials: Sequence[Trial]) -> Record:
    if not trials[0].stage.episode:
        return new_record(EPISODE)
    return new_record(
        EPISODE,
        lit_arm=[trial.layout.maze.turns[0] for trial in trials if trial.layout.maze],
        changed_run=[trial.changed_run for trial in trials],
        counted_runs=[trial.counted for trial in trials],
    )


def _kinds(stage: Stage, run: Run, robot: Robot) -> Records:
    kinds = []
    for group, thing in enumerate(stage.things):
        there, change = thing.name not in run.without, run.change_of(thing.name)
        look = change.surface or thing.surface
        surface = stage.surfaces.index(look) if there and look else arena.INVISIBLE
        overhead = OVERHEAD_CODES[thing.overhead if there else None]
        kind = SHAPE_CODES[thing.shape], group, surface, overhead, there and thing.is_solid
        speed_m_s = change.speed * robot.body.speed_m_s
        kinds += [(*kind, speed_m_s, thing.outline == "square")] * thing.count[1]
    return np.array(kinds, arena.KIND)


def fill_lanes(count: int) -> Integers:
    """Indices [block, lane] for `count` jobs; the last one repeats in any spare lanes."""
    return np.minimum(np.arange(math.ceil(count / LANES) * LANES), count - 1).reshape(-1, LANES)
