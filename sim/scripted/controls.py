"""Pilots that know nothing, and must fail every stage."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from sim.block import Block
from sim.kernels.loop import act

Pilot = Callable[[Block], None]

REDRAW_S = 0.5


def run_with(block: Block, wish_at: Callable[[int], ArrayLike]) -> None:
    for tick in range(block.course.ticks):
        block.world.gear["wish"] = wish_at(tick)
        if act(block.world):
            return


def _steady(left: int, right: int) -> Pilot:
    return lambda block: run_with(block, lambda tick: [[left], [right]])


def _random_relays(block: Block) -> None:
    ticks_a_draw = max(round(REDRAW_S * block.course.robot.switching.tick_hz), 1)
    shape = (block.course.ticks // ticks_a_draw + 1, 2)
    draws = [np.random.default_rng(t.noise_seed).integers(-1, 2, shape) for t in block.trials]
    wishes = np.stack(draws, axis=-1)
    run_with(block, lambda tick: wishes[tick // ticks_a_draw])


CONTROLS: dict[str, Pilot] = {
    "standing still": _steady(0, 0),
    "driving straight": _steady(1, 1),
    "reversing": _steady(-1, -1),
    "spinning": _steady(1, -1),
    "random relays": _random_relays,
}
