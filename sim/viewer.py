"""Pictures of a stage, from which evolution takes its patterns, tints and cues."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from controller.kernel import LANES, Floats, f32, new_records
from robot.eye import COLOUR, as_bytes, colours_in
from sim.block import Block, Course
from sim.kernels.camera import photograph
from sim.kernels.motion import move
from sim.looks.palette import Palette
from sim.simulator import Simulator
from sim.trial import TrialKey

Where = Literal["start", "stroll", "anywhere"]
Size = tuple[int, int]

PICTURES_A_TRIAL = 8
STROLL_MOVES = np.array([(1, 1), (1, 1), (1, 1), (1, 0), (0, 1), (1, -1), (-1, 1)], f32)
MOVES_A_PICTURE, STEPS_A_MOVE = 2, 5


class Viewer:
    """The same arguments give the same poses, with or without a thing."""

    def __init__(self, simulator: Simulator, seed: int, purpose: str) -> None:
        self._simulator, self._seed, self._purpose = simulator, seed, purpose

    def pictures(
        self, stage: str, size: Size, count: int, where: Where, without: tuple[str, ...] = ()
    ) -> NDArray[np.uint8]:
        """[picture, row, column, RGB]"""
        palette = self._simulator.palette(stage, size)
        return as_bytes(self._take(stage, palette, size, count, where, without, lit=True))

    def shares(self, stage: str, size: Size, count: int, where: Where, surface: str) -> Floats:
        """[picture, row, column]: how much of each pixel of those pictures `surface` fills."""
        palette = self._simulator.palette(stage, size)
        surfaces = self._simulator.stages[stage].surfaces
        strips = np.zeros_like(palette.strips)
        strips[: len(surfaces)][np.equal(surfaces, surface)] = 1
        mask = palette._replace(backgrounds=np.zeros_like(palette.backgrounds), strips=strips)
        return self._take(stage, mask, size, count, where, (), lit=False)[..., 0]

    def _take(
        self,
        stage: str,
        palette: Palette,
        size: Size,
        count: int,
        where: Where,
        without: tuple[str, ...],
        *,
        lit: bool,
    ) -> Floats:
        simulator, (columns, rows) = self._simulator, size
        entry = simulator.stages[stage]
        course = Course(entry, entry.runs[0].replace(without=without), simulator.robot)
        grid, grids = new_records(COLOUR, columns * rows), []
        each = 1 if where == "start" else PICTURES_A_TRIAL
        for first in range(0, -(-count // each), LANES):
            keys = [TrialKey(self._seed, self._purpose, first + lane) for lane in range(LANES)]
            block = Block(course, [simulator.trial(stage, key) for key in keys])
            camera, rng = block.camera(palette), np.random.default_rng(block.trials[0].noise_seed)
            if not lit:
                for name, value in {"red": 1, "noise": 0, "drift": 0}.items():
                    camera.lighting[name] = value
            for _ in range(each):
                photograph(grid, camera, block.world.arena, _next_pose(block, where, rng), 0)
                grids.append(colours_in(grid, size).copy())
        return np.concatenate(grids)[:count]


def _next_pose(block: Block, where: Where, rng: np.random.Generator) -> Floats:
    world = block.world
    if where == "anywhere":
        margin_m, side_m = block.course.robot.body.radius_m, block.trials[0].layout.arena_m
        x_m, y_m = rng.uniform(margin_m, side_m - margin_m, (2, LANES))
        heading = rng.uniform(0, 2 * np.pi, LANES)
        return np.array([x_m, y_m, np.cos(heading), np.sin(heading)], f32)
    for _ in range(MOVES_A_PICTURE * (where == "stroll")):
        world.facts["motor"] = rng.choice(STROLL_MOVES, LANES).T
        for _ in range(STEPS_A_MOVE * world.steps_a_tick):
            move(world.facts, world.chassis, world.arena, world.step_s)
    return np.array([world.facts[name] for name in ("x", "y", "cos", "sin")], f32)
