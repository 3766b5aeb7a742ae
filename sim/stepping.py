"""One run of a trial, a tick at a time, for a pilot that is written in Python."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from controller.kernel import LANES, Floats, new_rows
from robot.description import SWITCHES
from robot.eye import UNREAD, Eye, as_bytes, colours_in
from sim.block import Block, Course
from sim.kernels.loop import act, sense
from sim.looks.palette import Palette
from sim.scoring import Outcome
from sim.trial import Trial


class SteppedRun:
    """It senses and acts with the kernels that run a Netlist, so the same wishes fare the same."""

    def __init__(
        self, course: Course, trial: Trial, palette: Palette, eye: Eye, inputs: Sequence[str]
    ) -> None:
        self._block, self._rows = Block(course, [trial] * LANES), new_rows(len(inputs))
        switch_rows = [inputs.index(name) if name in inputs else UNREAD for name in SWITCHES]
        self._senses = self._block.senses(palette, eye, switch_rows)
        self._tick, self.is_decided = 0, False
        sense(self._block.world, self._senses, self._rows, self._tick)

    def step(self, wish: tuple[int, int]) -> None:
        world = self._block.world
        world.gear["wish"].T[:] = wish
        self.is_decided = act(world)
        self._tick += 1
        sense(world, self._senses, self._rows, self._tick)

    @property
    def is_over(self) -> bool:
        return self.is_decided or self._tick >= self._block.course.ticks

    def inputs(self) -> Floats:
        return self._rows[:, 0].copy()

    def cells(self) -> NDArray[np.uint8]:
        """[cell, RGB] of the picture that the retina saw last."""
        grid = self._senses.eye.grid
        return as_bytes(colours_in(grid, (len(grid), 1))[0, 0])

    def outcome(self) -> Outcome:
        """[1, 1]: what the run would come to if it ended now."""
        return Outcome(*(values[None, :1] for values in self._block.outcome()))
