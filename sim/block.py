"""Sets up one run of a stage in every lane, ready for the kernels."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from controller.kernel import (
    LANES,
    Records,
    copies,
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
from sim.kernels.loop import Senses, World, camera_of, senses_of, world_of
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


class Blocks:
    """A robot for each trial, in whole blocks of `LANES`."""

    def __init__(self, course: Course, trials: Sequence[Trial], give_up: bool = False) -> None:
        self.course, self.trials, self.count = course, trials, len(trials) // LANES
        facts, chassis, lens, lighting, walls, things, corridors = _unpack(trials)
        self._lens, self._lighting = lens[:, 0], lighting[:, 0]
        self._lighting["random"] = _in_lanes([trial.noise_seed for trial in trials])
        self.worlds = World(
            arena.Arena(walls, things, course.kinds, corridors),
            facts[:, 0],
            chassis[:, 0],
            copies(course.gear, self.count),
            course.rules.new_judges(_episodes(trials), give_up),
            new_rows(self.count, 4),
            course.steps_a_tick,
            f32(1 / course.robot.switching.tick_hz / course.steps_a_tick),
            f32(CARRY_S * course.robot.switching.tick_hz),
        )

    def cameras(self, palette: Palette) -> Camera:
        surface_count, _, column_count, _ = palette.strips.shape
        worn = new_records(COLOUR, self.count, surface_count, column_count)
        background = new_records(COLOUR, self.count, palette.backgrounds.shape[1])
        return Camera(
            self._lens,
            self._lighting,
            Wardrobe(palette.backgrounds, palette.strips, palette.strip_counts, background, worn),
            new_records(SIGHTING, self.worlds.arena.walls.shape[1]),
            new_records(SIGHTING, self.worlds.arena.things.shape[1]),
            new_record(SCRATCH),
            new_records(COLOUR, palette.rows),
            new_record(COLOUR),
            new_records(BORDER, palette.rows + 1),
        )

    def all_senses(self, palette: Palette, eye: Eye, switch_rows: Sequence[int]) -> Senses:
        frames_a_tick, delay_ticks = self.course.frames_a_tick, self.course.camera_delay_ticks
        frame_ticks = round(1 / frames_a_tick)
        return Senses(
            self.cameras(palette),
            eye,
            new_records(MOMENT, self.count, delay_ticks + MOST_FRAMES_LATE * frame_ticks + 1),
            _in_lanes([trial.lateness for trial in self.trials]).astype(f32),
            new_rows(4),
            np.array(switch_rows, np.int64),
            frames_a_tick,
            frame_ticks,
            delay_ticks,
        )

    def outcome(self) -> Outcome:
        """For each lane, block after block."""
        outcome = self.course.rules.outcome(self.worlds.judge, self.worlds.starts)
        return Outcome(*(values.ravel() for values in outcome))


class Block(Blocks):
    """Just `LANES` robots, as each phase's kernel takes them."""

    @cached_property
    def world(self) -> World:
        return world_of(self.worlds, 0)

    def camera(self, palette: Palette) -> Camera:
        return camera_of(self.cameras(palette), 0)

    def senses(self, palette: Palette, eye: Eye, switch_rows: Sequence[int]) -> Senses:
        return senses_of(self.all_senses(palette, eye, switch_rows), 0)


def _in_lanes(values: Sequence[float]) -> NDArray[Any]:
    return np.array(values).reshape(-1, LANES)


def _unpack(trials: Sequence[Trial]) -> list[Records]:
    """[block, record] for each kind of record in a trial's `packing`."""
    blocks = len(trials) // LANES
    packed = np.concatenate([trial.packed for trial in trials]).reshape(blocks, LANES, -1)
    parts, first = [new_records(dtype, blocks, count) for dtype, count in trials[0].packing], 0
    for records in parts:
        rows = records.view(f32).reshape(blocks, -1, LANES)
        rows[:] = packed[..., first : first + rows.shape[1]].swapaxes(1, 2)
        first += rows.shape[1]
    return parts


def _episodes(trials: Sequence[Trial]) -> Records:
    episodes = new_records(EPISODE, len(trials) // LANES)
    if trials[0].stage.episode:
        episodes["lit_arm"] = _in_lanes([t.layout.maze.turns[0] for t in trials if t.layout.maze])
        episodes["changed_run"] = _in_lanes([trial.changed_run for trial in trials])
        episodes["counted_runs"] = _in_lanes([trial.counted for trial in trials])
    return episodes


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
