"""A leaky integrator with a smooth output from 0 to 1."""

from controller.kernel import Floats, Record, part
from controller.neurons.unit import (
    ACTIVATION,
    BIAS,
    TIME_CONSTANT,
    NeuronType,
    Parameter,
    integrate,
    logistic,
)
from controller.rows import get_row, set_row

TYPE = NeuronType(
    "sigmoid",
    (Parameter("bias", -5, 5, 0), Parameter("time_constant", 1, 50, 1, logarithmic=True)),
    updates_per_tick=1,
)


@part
def update(unit: Record, signals: Floats, port_row: int, output_row: int) -> None:
    activation = integrate(
        get_row(unit.state, ACTIVATION, unit),
        get_row(unit.parameters, BIAS, unit),
        get_row(signals, port_row, unit),
        get_row(unit.parameters, TIME_CONSTANT, unit),
    )
    set_row(unit.state, ACTIVATION, activation)
    set_row(signals, output_row, logistic(activation))
