"""Each change of a motor's relays, traced to a wish, a module and the senses behind it.

The module is the one whose share of the motor's level moved furthest towards the new wish. The
senses are found by experiment: the last second is run again many times, each time with a different
half of them held as they were when it began. A sense's effect is the mean difference that it makes
to that module's share.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import hadamard

from controller.engine import start_network
from controller.kernel import LANES, Floats, f32
from controller.netlist import Netlist
from robot.steering import OUTPUTS
from robot.wiring import MOTOR_WORDS
from trike.replay.rerun import Leg, Rerun, step, waking

SIDES = ("left", "right")
LOOK_BACK_S = 1.0
LEAST_EFFECT = 0.02  # A wish starts at a level of 0.5.
LEAST_SHARE_OF_STRONGEST = 0.2


@dataclass
class Change:
    tick: int
    time_s: float
    motor: str
    before: str
    after: str
    by: str  # "netlist", "person", "script", "paused", "resumed", or "limit: " and its name
    decided_tick: int  # Earlier than `tick` where hold time kept the relay waiting.
    module: str | None = None
    # Switches and pixels with their effects on the level, strongest first.
    senses: tuple[tuple[str, float], ...] = ()


def explain_changes(run: Rerun) -> list[Change]:
    rows = {number: row for row, number in enumerate(run.consulted)}
    changes, questions = [], []
    for number, side, before, after in _motor_changes(run):
        decided = _when_wished(run, number, side)
        by = "netlist" if decided in rows else str(run.log.ticks[decided].driver)
        if run.limit and run.limit[0] == number:
            by, decided = f"limit: {run.limit[1]}", number
        elif by == "netlist" and _only_carried_on(run, rows[decided], side):
            by = "resumed"
        words = SIDES[side], MOTOR_WORDS[before], MOTOR_WORDS[after]
        changes.append(Change(number, round(run.log.time_s(number), 3), *words, by, decided))
        if by == "netlist":
            questions.append((changes[-1], side, 1 if after > before else -1))
    laboratories = [_Laboratory(leg, run.log.header.robot.switching.tick_hz) for leg in run.legs]
    for change, side, direction in sorted(questions, key=lambda q: q[0].decided_tick):
        decided = change.decided_tick
        laboratory = [lab for lab in laboratories if lab.leg.first_row <= rows[decided]][-1]
        row = rows[decided] - laboratory.leg.first_row
        levels, effects = laboratory.examine(row)
        # Pulses make a level ripple, so it is compared with its mean while the old wish stood.
        stood = decided - _when_wished(run, decided - 1, side) if row else 0
        earlier = levels[-1 - stood : -1, :, side].mean(axis=0) if stood else 0
        module = int(np.argmax(direction * (levels[-1, :, side] - earlier)))
        change.module = laboratory.leg.netlist.modules[module].name
        change.senses = _strongest({n: direction * e[module, side] for n, e in effects.items()})
    return changes


def _only_carried_on(run: Rerun, row: int, side: int) -> bool:
    """After a pause or a take-over, the Netlist may simply wish what it did before."""
    if row == 0:
        return False
    last, now = run.consulted[row - 1 : row + 1]
    return run.wishes[last][side] == run.wishes[now][side]


def _motor_changes(run: Rerun) -> Iterator[tuple[int, int, int, int]]:
    for number, motors in enumerate(run.motors):
        for side, after in enumerate(motors):
            if after != (before := run.motors[number - 1][side] if number else 0):
                yield number, side, before, after


def _when_wished(run: Rerun, number: int, side: int) -> int:
    """The tick since which this wish has stood, under this driver."""
    ticks, wish = run.log.ticks, run.wishes[number][side]
    while (
        number
        and run.wishes[number - 1][side] == wish
        and ticks[number - 1].driver == ticks[number].driver
    ):
        number -= 1
    return number


def _strongest(effects: dict[str, float]) -> tuple[tuple[str, float], ...]:
    least = max(LEAST_EFFECT, LEAST_SHARE_OF_STRONGEST * max(effects.values(), default=0))
    ranked = sorted(effects.items(), key=lambda pair: -pair[1])
    return tuple((name, round(float(effect), 3)) for name, effect in ranked if effect >= least)


class _Laboratory:
    """Follows a leg forwards, and experiments on copies of the network's state."""

    def __init__(self, leg: Leg, tick_hz: float) -> None:
        self.leg, mind = leg, waking(_with_outputs_apart(leg.netlist), leg.before)
        self._following, self._copy = mind.network, start_network(mind.plan)
        self._inputs, self._row = leg.inputs, 0
        self._look_back = math.ceil(LOOK_BACK_S * tick_hz)
        read = {link.source for link in leg.netlist.connections}
        self._read = np.array([name in read for name in leg.netlist.inputs], bool)
        # A pixel's three channels are one sense.
        self._senses = np.array([name.rsplit(".", 1)[0] for name in leg.netlist.inputs], str)

    def examine(self, row: int) -> tuple[Floats, dict[str, Floats]]:
        """The levels [tick, module, side] up to this row, and each sense's effect on the last of
        them. Rows must be examined in ascending order."""
        while self._row < row - self._look_back:
            step(self._following, self._inputs[self._row, :, None])
            self._row += 1
        live = self._inputs[self._row : row + 1]
        held = self._inputs[self._row - 1] if self._row else np.zeros_like(live[0])
        levels = self._levels(live[:, :, None])[..., 0]

        senses = np.unique(self._senses[self._read & (live != held).any(axis=0)])
        design = _balanced_halves(len(senses))
        is_live = (self._senses[:, None] == senses).astype(f32) @ design > 0  # [input, experiment]
        results = [
            self._levels(np.where(lanes, live[:, :, None], held[:, None]))[-1]
            for lanes in np.split(is_live, design.shape[1] // LANES, axis=1)
        ]
        effects = np.inner(design, np.concatenate(results, axis=2)) * 2 / design.shape[1]
        return levels, dict(zip(senses.tolist(), effects, strict=True))

    def _levels(self, inputs: Floats) -> Floats:
        """[tick, module, side, lane], for inputs [tick, input, lane] from the present state."""
        self._copy.signals[:], self._copy.units[:] = self._following.signals, self._following.units
        outputs = np.array([step(self._copy, row) for row in inputs])
        drive, turn = outputs[:, 0::2], outputs[:, 1::2]
        return np.stack([drive + turn, drive - turn], axis=2)


def _with_outputs_apart(netlist: Netlist) -> Netlist:
    """The same neurons, but each module has a drive and a turn of its own."""
    modules = []
    outputs: list[str] = []
    for number, module in enumerate(netlist.modules):
        own = {output: f"\0{number} {output}" for output in OUTPUTS}
        links = [
            link.replace(target=own[link.target]) if link.target in netlist.outputs else link
            for link in module.connections
        ]
        modules.append(module.replace(connections=tuple(links)))
        outputs += own.values()
    return netlist.replace(fixed=tuple(modules), newest=None, outputs=tuple(outputs))


def _balanced_halves(count: int) -> NDArray[np.float32]:
    """[sense, experiment] of +1 and -1: rows of a Hadamard matrix beside their opposites, so
    that neither another sense nor the interplay of any two leaks into a sense's effect."""
    matrix = hadamard(2 ** math.ceil(math.log2(max(count, LANES // 2))), f32)
    return np.hstack([matrix, -matrix])[:count]
