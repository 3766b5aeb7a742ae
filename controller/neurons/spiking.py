"""A conductance-based integrate-and-fire neuron: Fine et al. (2006), equations 2 to 4.

An update is an Euler step of 1 ms. The `sensor` port forces spikes as a Poisson process.
"""

import numpy as np

from controller.kernel import ONE, TINY, ZERO, Floats, Record, clamp, f32, part
from controller.neurons.noise import bell, next_word, scrambled, u32, uniform
from controller.neurons.unit import PLACE, NeuronType, Parameter, lanes_of

TYPE = NeuronType(
    "spiking",
    (
        Parameter("bias", -1, 1, 0),  # added to the sensor port
        Parameter("membrane_ms", 10, 40, 10),
        Parameter("threshold_mv", -60, -50, -55),
        Parameter("excitation_ms", 2, 4, 4),
        Parameter("inhibition_ms", 2, 4, 4),
        Parameter("sensor_hz", 0, 1000, 200, usual=(100, 400)),
        *PLACE,
    ),
    updates_per_tick=100,
    ports=("input", "inhibition", "sensor"),
    synchronous=True,
)
BIAS, MEMBRANE, THRESHOLD, EXCITATION_DECAY, INHIBITION_DECAY, SENSOR_RATE = range(6)
POTENTIAL, EXCITATION, INHIBITION, REST_LEFT = range(4)
REST_MV = f32(-70)
# Potentials are kept in mV above rest, so that a state of zero is rest.
EXCITATORY_REVERSAL, INHIBITORY_REVERSAL = f32(70), f32(-10)


@part
def charge(potential: f32, excitation: f32, inhibition: f32, leak: f32) -> f32:
    current = excitation * (EXCITATORY_REVERSAL - potential) - potential
    current += inhibition * (INHIBITORY_REVERSAL - potential)
    return max(potential + leak * current, INHIBITORY_REVERSAL)  # a long step may overshoot


@part
def fire(
    potential: f32, rest_left: f32, word: u32, threshold_mv: f32, forced_chance: f32
) -> tuple[bool, f32, f32]:
    """Whether it spikes, and its potential and refractory time afterwards."""
    other, ready = scrambled(word), rest_left <= ZERO
    crossed = potential > threshold_mv - REST_MV + bell(word)
    spikes = ready & (crossed | (uniform(other) < forced_chance))
    # Uniform from 2 to 4 ms, rounded to whole steps.
    rest = np.floor(f32(2.5) + f32(2) * uniform(u32(other << u32(8))))
    potential = potential if ready & ~spikes else ZERO
    return bool(spikes), potential, rest if spikes else max(rest_left - ONE, ZERO)


@part
def decay(value: f32, share: f32) -> f32:
    return value - share * value + TINY  # never subnormal, which some processors do slowly


@part
def spike_chance(level: f32, sensor_hz: f32) -> f32:
    return clamp(level, ZERO, ONE) * sensor_hz * f32(0.001)


@part
def update(unit: Record, signals: Floats, port_row: int, output_row: int) -> None:
    parameters, state = unit.parameters, unit.state
    for lane in range(lanes_of(unit)):
        excitation = state[EXCITATION, lane] + max(signals[port_row, lane], ZERO)
        inhibition = state[INHIBITION, lane] + max(signals[port_row + 1, lane], ZERO)
        leak = ONE / parameters[MEMBRANE, lane]
        state[POTENTIAL, lane] = charge(state[POTENTIAL, lane], excitation, inhibition, leak)
        state[EXCITATION, lane] = decay(excitation, ONE / parameters[EXCITATION_DECAY, lane])
        state[INHIBITION, lane] = decay(inhibition, ONE / parameters[INHIBITION_DECAY, lane])
    for lane in range(lanes_of(unit)):
        level = parameters[BIAS, lane] + signals[port_row + 2, lane]
        unit.noise[lane] = word = next_word(unit.noise[lane])
        spikes, state[POTENTIAL, lane], state[REST_LEFT, lane] = fire(
            state[POTENTIAL, lane],
            state[REST_LEFT, lane],
            word,
            parameters[THRESHOLD, lane],
            spike_chance(level, parameters[SENSOR_RATE, lane]),
        )
        signals[output_row, lane] = f32(spikes)
