"""A leaky integrator with a smooth output from 0 to 1."""

from controller.kernel import Floats, Record, part
from controller.neurons.unit import ACTIVATION, NeuronType, Parameter, integrate, lanes_of, logistic

TYPE = NeuronType(
    "sigmoid",
    (Parameter("bias", -5, 5, 0), Parameter("time_constant", 1, 50, 1, logarithmic=True)),
    updates_per_tick=1,
)


@part
def update(unit: Record, signals: Floats, port_row: int, output_row: int) -> None:
    integrate(unit, signals, port_row)
    for lane in range(lanes_of(unit)):
        signals[output_row, lane] = logistic(unit.state[ACTIVATION, lane])
