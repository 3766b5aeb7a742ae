"""A leaky integrator with a smooth output from 0 to 1."""

from controller.kernel import LANES, Floats, Record, part
from controller.neurons.unit import NeuronType, Parameter, logistic

TYPE = NeuronType(
    "sigmoid",
    (Parameter("bias", -5, 5, 0), Parameter("time_constant", 1, 50, 1, logarithmic=True)),
    updates_per_tick=1,
)
BIAS, TIME_CONSTANT = range(2)
ACTIVATION = 0


@part
def update(unit: Record, signals: Floats, port_row: int, output_row: int) -> None:
    parameters, state = unit.parameters, unit.state
    for lane in range(LANES):
        activation = state[ACTIVATION, lane]
        drive = parameters[BIAS, lane] + signals[port_row, lane]
        activation += (drive - activation) / parameters[TIME_CONSTANT, lane]
        state[ACTIVATION, lane] = activation
        signals[output_row, lane] = logistic(activation)
