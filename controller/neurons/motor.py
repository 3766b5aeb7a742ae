"""Turns spikes into a motor's level, from 0 to 1: Fine et al. (2006), equation 5."""

from controller.kernel import ONE, ZERO, Floats, Record, clamp, f32, part
from controller.neurons.spiking import decay
from controller.neurons.unit import NeuronType, Parameter, lanes_of

TYPE = NeuronType(
    "motor",
    (Parameter("gain", 0.1, 50, 50, logarithmic=True), Parameter("decay_ms", 40, 100, 100)),
    updates_per_tick=100,
)
GAIN, DECAY = range(2)
LEVEL = 0


@part
def smooth(level: f32, spikes: f32, gain: f32, share: f32) -> f32:
    return clamp(decay(level, share) + gain * share * spikes, ZERO, ONE)


@part
def update(unit: Record, signals: Floats, port_row: int, output_row: int) -> None:
    parameters, state = unit.parameters, unit.state
    for lane in range(lanes_of(unit)):
        gain, share = parameters[GAIN, lane], ONE / parameters[DECAY, lane]
        state[LEVEL, lane] = smooth(state[LEVEL, lane], signals[port_row, lane], gain, share)
        signals[output_row, lane] = state[LEVEL, lane]
