"""The pulsing unit of an Artificial Biochemical Network, after MacLeod (2010), section 6.

A leaky integrator triggers a cycle, which then runs to its end on the unit's own clock. Both
codings average to the logistic of the activation. The paper gives no equations; these are ours.

Pulses are full height unless links to the `height` port lower them, or the activation sets it.
"""

import numpy as np

from controller.kernel import HALF, ONE, ZERO, Floats, Record, clamp, f32, part
from controller.neurons.unit import ACTIVATION, NeuronType, Parameter, integrate, lanes_of, logistic

# Times are in updates of the module's clock.
TYPE = NeuronType(
    "abn",
    (
        Parameter("bias", -1000, 1000, 0, usual=(-5, 5), start=(-4, 2)),
        Parameter("time_constant", 1, 5000, 1, usual=(1, 50), start=(1, 15), logarithmic=True),
        Parameter("threshold", -10, 5, -10, start=(-3, 3)),
        Parameter("coding", 0, 1, 0, whole=True, choices=("width", "frequency")),
        Parameter("period", 4, 50, 4, whole=True, logarithmic=True),
        Parameter("pulse_width", 1, 5, 1, whole=True),
        Parameter("height", 0, 1, 1, usual=(1, 1)),
        Parameter("peak", 0, 1, 0, usual=(0, 0), whole=True, choices=("full", "activation")),
    ),
    updates_per_tick=4,
    ports=("input", "height"),
)
THRESHOLD, CODING, PERIOD, PULSE_WIDTH, HEIGHT, PEAK = range(2, 8)
PULSE_LEFT, CYCLE_LEFT, PULSE_PEAK = range(1, 4)
LONGEST_GAP = f32(50)


@part
def _advance_cycle(unit: Record) -> None:
    """Apart from `signals`, or the compiler checks every row for overlap with them."""
    parameters, state = unit.parameters, unit.state
    for lane in range(lanes_of(unit)):
        activation = state[ACTIVATION, lane]
        level = logistic(activation)
        period, width = parameters[PERIOD, lane], parameters[PULSE_WIDTH, lane]
        gap = min(LONGEST_GAP, np.floor(width * (ONE - level) / level + HALF))
        by_frequency = parameters[CODING, lane] > HALF
        new_pulse = width if by_frequency else np.floor(level * period + HALF)
        new_cycle = width + gap if by_frequency else period

        pulse_left = max(state[PULSE_LEFT, lane] - ONE, ZERO)
        cycle_left = max(state[CYCLE_LEFT, lane] - ONE, ZERO)
        triggered = (cycle_left == ZERO) & (activation > parameters[THRESHOLD, lane])
        state[PULSE_LEFT, lane] = new_pulse if triggered else pulse_left
        state[CYCLE_LEFT, lane] = new_cycle if triggered else cycle_left
        new_peak, old_peak = max(level, ONE - parameters[PEAK, lane]), state[PULSE_PEAK, lane]
        state[PULSE_PEAK, lane] = new_peak if triggered else old_peak


@part
def update(unit: Record, signals: Floats, port_row: int, output_row: int) -> None:
    integrate(unit, signals, port_row)
    _advance_cycle(unit)
    for lane in range(lanes_of(unit)):
        height = clamp(unit.parameters[HEIGHT, lane] + signals[port_row + 1, lane], ZERO, ONE)
        pulse = height * unit.state[PULSE_PEAK, lane]
        signals[output_row, lane] = pulse if unit.state[PULSE_LEFT, lane] > ZERO else ZERO
