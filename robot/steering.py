"""From a network's outputs to a wish for each motor."""

import numpy as np
from numpy.typing import NDArray

from controller.kernel import LANES, ONE, ZERO, Floats, f32, kernel, part

OUTPUTS = ("drive", "turn")  # a positive turn is to the right; without one, the motors are tied

# A wish starts past one level and lasts until under the other, which spares the relays.
START_LEVEL, STOP_LEVEL = f32(0.5), f32(0.25)


@part
def _next_wish(level: f32, wish: f32) -> f32:
    forward = level > (STOP_LEVEL if wish > ZERO else START_LEVEL)
    reverse = -level > (STOP_LEVEL if wish < ZERO else START_LEVEL)
    return ONE if forward else -ONE if reverse else ZERO


@kernel
def steer(outputs: Floats, wish: Floats) -> None:
    """Update `wish` [side, lane] from `outputs` [output, lane]."""
    last_row, turning = len(outputs) - 1, f32(len(outputs) - 1)
    for lane in range(LANES):
        drive, turn = outputs[0, lane], turning * outputs[last_row, lane]
        wish[0, lane] = _next_wish(drive + turn, wish[0, lane])
        wish[1, lane] = _next_wish(drive - turn, wish[1, lane])


def steer_through(outputs: Floats) -> NDArray[np.float32]:
    """Wishes [tick, side, lane], from rest, for outputs [tick, output, lane]."""
    wishes = np.zeros((len(outputs), 2, LANES), f32)
    _steer_through(outputs, wishes)
    return wishes


@kernel
def _steer_through(outputs: Floats, wishes: Floats) -> None:
    for tick in range(len(outputs)):
        for side in range(2):
            for lane in range(LANES):
                wishes[tick, side, lane] = wishes[max(tick - 1, 0), side, lane]
        steer(outputs[tick], wishes[tick])
