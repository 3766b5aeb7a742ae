"""A stretch of a deployment, sorted into what was shown and what is to be ignored."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation, find_objects, label

from controller.kernel import Floats
from robot.description import MIRRORED_SWITCHES, SWITCHES
from robot.recordings import Tick
from robot.retina import Retina

Marks = NDArray[np.bool_]  # one for each tick

REACTION_S = 0.3  # a person decides this long before a key goes down
LEAD_S, TAIL_S, LONGEST_MOVE_S = 2.0, 1.5, 20.0
DOUBT_S = 1.0  # before a takeover or a bump, the Netlist may already have been wrong


class CannotLearnError(Exception):
    """The message tells the teacher why, and what to do."""


class Episode:
    """Leaves out the ticks at which a person had the robot but let it stand."""

    def __init__(self, ticks: Sequence[Tick], tick_hz: float) -> None:
        ticks = [tick for tick in ticks if tick.driver == "netlist" or any(tick.wish)]
        self._tick_hz = tick_hz
        self.grids = np.array([tick.retina for tick in ticks], np.uint8)
        self.switches = {s: np.array([t.switches.get(s, False) for t in ticks]) for s in SWITCHES}
        taken = np.array([tick.driver == "person" for tick in ticks])
        if not taken.any():
            raise CannotLearnError("Take over and show the move first.")
        # The person's, drawn out a little before and after each takeover; elsewhere none.
        self.wishes = np.zeros((len(ticks), 2), np.int8)
        self.moves = [self._take_in(ticks, found) for (found,) in find_objects(label(taken)[0])]
        self.shown = np.zeros_like(taken)
        for move in self.moves:
            self.shown[move] = True
        bumped = self.switches["bump_left"] | self.switches["bump_right"]
        self.ordinary = ~(self.near(bumped, DOUBT_S) | self._before(taken, DOUBT_S))

    def ticks_in(self, seconds: float) -> int:
        return math.ceil(seconds * self._tick_hz)

    def near(self, marks: Marks, seconds: float) -> Marks:
        return np.asarray(binary_dilation(marks, iterations=self.ticks_in(seconds)), bool)

    def around(self, move: slice) -> slice:
        start = max(move.start - self.ticks_in(LEAD_S), 0)
        return slice(start, move.stop + self.ticks_in(TAIL_S))

    def inputs(self, retina: Retina, names: tuple[str, ...], *, mirrored: bool = False) -> Floats:
        """[tick, input]"""
        inputs = retina.read(self.grids[:, :, ::-1] if mirrored else self.grids, names)
        other_side = MIRRORED_SWITCHES if mirrored else {}
        for switch, states in self.switches.items():
            if (name := other_side.get(switch, switch)) in names:
                inputs[:, names.index(name)] = states
        return inputs

    def _before(self, marks: Marks, seconds: float) -> Marks:
        return np.convolve(marks, np.ones(self.ticks_in(seconds) + 1))[-len(marks) :] > 0

    def _take_in(self, ticks: Sequence[Tick], taken: slice) -> slice:
        start = max(taken.start - self.ticks_in(REACTION_S), 0)
        self.wishes[start : taken.start] = ticks[taken.start].wish
        self.wishes[taken] = [tick.wish for tick in ticks[taken]]
        self.wishes[taken.stop : taken.stop + self.ticks_in(TAIL_S)] = ticks[taken.stop - 1].wish
        return slice(start, min(taken.stop, start + self.ticks_in(LONGEST_MOVE_S)))
