"""The pulsing unit of an Artificial Biochemical Network, after MacLeod (2010), section 6.

A leaky integrator triggers a cycle, which then runs to its end on the unit's own clock. Both
codings average to the logistic of the activation. The paper gives no equations; these are ours.

Pulses are full height unless links to the `height` port lower them, or the activation sets it.
"""

import numpy as np

from controller.kernel import HALF, ONE, ZERO, Floats, Record, clamp, f32, part
from controller.neurons.unit import (
    ACTIVATION,
    BIAS,
    TIME_CONSTANT,
    NeuronType,
    Parameter,
    integrate,
    logistic,
)
from controller.rows import Row, get_row, in_any_lane, in_every_lane, set_row, where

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
ONSET = CODING  # see `with_onsets`
AGE, TRIGGER = range(1, 3)  # updates since the cycle began, 0 if idle; and the activation then
LONGEST_GAP, SATURATED, ALWAYS = f32(50), f32(16), f32(-1e30)


def with_onsets(parameters: Floats) -> Floats:
    """[..., parameter] as the kernel takes them: in place of the coding, the activation past
    which a cycle has a pulse at all. The next neuron then need not wait for the pulse's length."""
    prepared, period = parameters.copy(), parameters[..., PERIOD].astype(float)
    prepared[..., ONSET] = np.where(parameters[..., CODING] > HALF, ALWAYS, -np.log(2 * period - 1))
    return prepared


@part
def _parameter(unit: Record, frozen: Floats | None, index: int) -> Row:
    if frozen is None:
        return get_row(unit.parameters, index, unit)
    return in_every_lane(frozen[index], unit)


@part
def _odds_against(activation: Row) -> Row:
    """exp(-x), as the 16th power of a cubic. Where it matters, that is within 0.4%."""
    x = min(activation, SATURATED)
    odds = ONE + x * (f32(-1 / 16) + x * (f32(1 / 512) + x * f32(-1 / 24576)))
    for _ in range(4):
        odds = odds * odds
    return odds


@part
def _cycle_under_way(unit: Record, frozen: Floats | None) -> tuple[Row, Row]:
    """Its age, or 0 if it is over; and a level that is above 0 while its pulse lasts."""
    age, period = get_row(unit.state, AGE, unit), _parameter(unit, frozen, PERIOD)
    middle, odds = age + HALF, _odds_against(get_row(unit.state, TRIGGER, unit))
    length, pulse = period, period - middle * (ONE + odds)
    by_frequency = _parameter(unit, frozen, ONSET) <= ALWAYS
    if in_any_lane(by_frequency):
        width = _parameter(unit, frozen, PULSE_WIDTH)
        length = where(by_frequency, width + min(LONGEST_GAP, width * odds), length)
        pulse = where(by_frequency, width - middle, pulse)
    return where(middle <= length, age, ZERO), pulse


@part
def update(unit: Record, frozen: Floats | None, port: Row, signals: Floats, height_row: int) -> Row:
    """Its output. `frozen` holds the parameters where all lanes share them, which is quicker to
    read. `height_row` is 0 where nothing is linked to that port."""
    state, (age, pulse) = unit.state, _cycle_under_way(unit, frozen)
    bias, time_constant = _parameter(unit, frozen, BIAS), _parameter(unit, frozen, TIME_CONSTANT)
    activation = integrate(get_row(state, ACTIVATION, unit), bias, port, time_constant)
    threshold = _parameter(unit, frozen, THRESHOLD)
    trigger = where(age > ZERO, get_row(state, TRIGGER, unit), activation)
    set_row(state, ACTIVATION, activation)
    set_row(state, TRIGGER, trigger)
    set_row(state, AGE, where(age > ZERO, age + ONE, where(activation > threshold, ONE, ZERO)))

    pulse = where(age > ZERO, pulse, activation - max(threshold, _parameter(unit, frozen, ONSET)))
    height = _parameter(unit, frozen, HEIGHT)
    if height_row:
        height = clamp(height + get_row(signals, height_row, unit), ZERO, ONE)
    by_activation = _parameter(unit, frozen, PEAK) > HALF
    if in_any_lane(by_activation):
        height = where(by_activation, height * logistic(trigger), height)
    return where(pulse > ZERO, height, ZERO)
