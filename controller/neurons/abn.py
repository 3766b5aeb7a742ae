"""The pulsing unit of an Artificial Biochemical Network, after MacLeod (2010), section 6.

A leaky integrator triggers a cycle, which then runs to its end on the unit's own clock. Both
codings average to the logistic of the activation. The paper gives no equations; these are ours.
"""

import numpy as np

from controller.kernel import HALF, LANES, ONE, ZERO, Floats, Record, f32, part
from controller.neurons.unit import NeuronType, Parameter, logistic

# Times are in updates of the module's clock.
TYPE = NeuronType(
    "abn",
    (
        Parameter("bias", -5, 5, 0, start=(-4, 2)),
        Parameter("time_constant", 1, 50, 1, start=(1, 15), logarithmic=True),
        Parameter("threshold", -10, 5, -10, start=(-3, 3)),
        Parameter("coding", 0, 1, 0, whole=True, choices=("width", "frequency")),
        Parameter("period", 4, 50, 4, whole=True, logarithmic=True),
        Parameter("pulse_width", 1, 5, 1, whole=True),
    ),
    updates_per_tick=4,
)
BIAS, TIME_CONSTANT, THRESHOLD, CODING, PERIOD, PULSE_WIDTH = range(6)
ACTIVATION, PULSE_LEFT, CYCLE_LEFT = range(3)
LONGEST_GAP = f32(50)


@part
def update(unit: Record, signals: Floats, port_row: int, output_row: int) -> None:
    parameters, state = unit.parameters, unit.state
    for lane in range(LANES):
        activation = state[ACTIVATION, lane]
        drive = parameters[BIAS, lane] + signals[port_row, lane]
        activation += (drive - activation) / parameters[TIME_CONSTANT, lane]

        level = logistic(activation)
        period, width = parameters[PERIOD, lane], parameters[PULSE_WIDTH, lane]
        gap = min(LONGEST_GAP, np.floor(width * (ONE - level) / level + HALF))
        by_frequency = parameters[CODING, lane] > HALF
        new_pulse = width if by_frequency else np.floor(level * period + HALF)
        new_cycle = width + gap if by_frequency else period

        pulse_left, cycle_left = state[PULSE_LEFT, lane], state[CYCLE_LEFT, lane]
        triggered = (cycle_left == ZERO) & (activation > parameters[THRESHOLD, lane])
        pulse_left = new_pulse if triggered else pulse_left
        cycle_left = new_cycle if triggered else cycle_left

        signals[output_row, lane] = ONE if pulse_left > ZERO else ZERO
        state[ACTIVATION, lane] = activation
        state[PULSE_LEFT, lane] = max(pulse_left - ONE, ZERO)
        state[CYCLE_LEFT, lane] = max(cycle_left - ONE, ZERO)
