"""The memory task of Fine et al. (2006), section 3: go to the side that was cued seconds ago.

Any Netlist with a tick of 1 ms can be scored on the engine. Evolution needs 500 billion neuron
updates, so it has a kernel that takes the same steps with all of a network's spikes in one word.
"""

from typing import Any

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from controller.engine import run_network
from controller.kernel import (
    LANES,
    ZERO,
    Floats,
    Integers,
    Record,
    Records,
    clamp,
    f32,
    kernel,
    new_record,
    new_records,
    part,
)
from controller.netlist import Connection, Module, Netlist, Neuron
from controller.neurons import motor, spiking
from controller.neurons.noise import first_words, next_word, u32
from controller.plan import make_plan, noise_keys

SIDES = ("left", "right")
NEURONS = (
    *(f"{side}-{role}" for role in ("sensor", "motor") for side in SIDES),
    *(f"inter-{number}" for number in range(1, 10)),
)
NEURON_COUNT, FIRST_MOTOR = len(NEURONS), 2
CUE_MS, TRIAL_MS = 2000, 10_000
HALF_LINE, SPEED_PER_MS, SENSOR_HZ = f32(100), f32(0.034), f32(200)
# What a network's neurons share, and then the gain and decay of each motor.
SHARED = spiking.TYPE.parameters[spiking.MEMBRANE : spiking.SENSOR_RATE]
CONSTANTS = (*SHARED, *motor.TYPE.parameters, *motor.TYPE.parameters)

PAIRS = 56  # of trials at once: the fewest whole vectors that hold a population of 50
WIDTH = 2 * PAIRS
_NOISE_KEYS = noise_keys(NEURONS)[:, None]
_CELL = np.dtype(
    [(name, f32, WIDTH) for name in ("potential", "excitation", "rest_left", "forced_chance")]
    + [(name, u32, WIDTH) for name in ("noise", "sources")]
)
_BLOCK = np.dtype(
    [(name, f32, WIDTH) for name in ("leak", "threshold_mv", "decay", "place", "travel")]
    + [(name, f32, (2, WIDTH)) for name in ("gain", "motor_decay", "level")]
    + [(name, u32, WIDTH) for name in ("arriving", "spikes")]
)


def network(links: Floats, constants: Floats, places: Floats | None = None) -> Netlist:
    """For links [source, target] among NEURONS, and a value for each of CONSTANTS."""
    values = [(p.name, float(value)) for p, value in zip(CONSTANTS, constants, strict=True)]
    shared, motors = dict(values[:4]), (dict(values[4:6]), dict(values[6:]))
    neurons = [Neuron(id=name, type="spiking", parameters=shared) for name in NEURONS]
    if places is not None:
        neurons = [
            neuron.replace(parameters=shared | {"x": x, "y": y})
            for neuron, (x, y) in zip(neurons, places.tolist(), strict=True)
        ]
    routes = [(NEURONS[source], NEURONS[target], "input") for source, target in np.argwhere(links)]
    for side, parameters in zip(SIDES, motors, strict=True):
        neurons.append(Neuron(id=f"{side}-level", type="motor", parameters=parameters))
        routes.append((f"{side}-cue", f"{side}-sensor", "sensor"))
        routes += [(f"{side}-motor", f"{side}-level", "input"), (f"{side}-level", side, "input")]
    connections = [Connection(source=s, target=t, weight=1, port=port) for s, t, port in routes]
    module = Module(name="memory", updates_per_tick=1, neurons=neurons, connections=connections)
    return Netlist(inputs=[f"{side}-cue" for side in SIDES], outputs=SIDES, newest=module)


def score_netlist(netlist: Netlist, seeds: Integers) -> NDArray[np.float64]:
    """The fitness of each trial [cued side, trial], for a seed for each of LANES trials."""
    cues = np.zeros((TRIAL_MS, 2, LANES), f32)
    cues[:CUE_MS] = np.eye(2).repeat(LANES // 2, axis=1)
    levels = run_network(make_plan(netlist), cues, seeds=seeds)
    travel = np.zeros((2, LANES), f32)
    _walk(levels[CUE_MS:], travel)
    return _fitness(travel[1])


def score_population(links: Floats, constants: Floats, seeds: Integers) -> NDArray[np.float64]:
    """The same for one pair of trials each, for up to PAIRS networks and seeds [side, network]."""
    lanes = np.tile(np.arange(PAIRS) % len(links), 2)
    membrane_ms, threshold_mv, excitation_ms, _, *motors = constants[lanes].T
    block = new_record(_BLOCK, leak=1 / membrane_ms, threshold_mv=threshold_mv)
    block["decay"], block["gain"] = 1 / excitation_ms, motors[0::2]
    block["motor_decay"] = 1 / np.array(motors[1::2])
    cells = new_records(_CELL, NEURON_COUNT)
    cells["sources"] = (2 ** np.arange(NEURON_COUNT, dtype=f32) @ links)[lanes].T
    cells["noise"] = first_words(_NOISE_KEYS, seeds[:, lanes[:PAIRS]].ravel())
    cells["forced_chance"][:2] = np.eye(2).repeat(PAIRS, 1) * spiking.spike_chance(
        f32(1), SENSOR_HZ
    )
    _run_trials(block, cells)
    return _fitness(block["travel"])[:, : len(links)]


def _fitness(travel: Floats) -> NDArray[np.float64]:
    """As the paper's text has it. Its equation 1, as printed, rewards the opposite side."""
    mean_place = travel.reshape(2, -1).astype(float) / TRIAL_MS
    return np.asarray(0.5 + np.array([[-0.5], [0.5]]) * mean_place / float(HALF_LINE))


@part
def _moved(place: f32, left_level: f32, right_level: f32) -> f32:
    return clamp(place + SPEED_PER_MS * (left_level - right_level), -HALF_LINE, HALF_LINE)


@kernel
def _walk(levels: Floats, travel: Floats) -> None:
    for step in range(len(levels)):
        for lane in range(LANES):
            travel[0, lane] = _moved(travel[0, lane], levels[step, 0, lane], levels[step, 1, lane])
            travel[1, lane] += travel[0, lane]


@intrinsic  # type: ignore[untyped-decorator]
def _bit_count(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, values: builder.ctpop(values[0])


@part
def _update(block: Record, cell: Record, bit: u32, cued: bool) -> None:
    for lane in range(WIDTH):
        arrivals = _bit_count(u32(block.arriving[lane] & cell.sources[lane]))
        excitation = cell.excitation[lane] + f32(np.int32(arrivals))
        potential = spiking.charge(cell.potential[lane], excitation, ZERO, block.leak[lane])
        cell.excitation[lane] = spiking.decay(excitation, block.decay[lane])
        cell.noise[lane] = word = next_word(cell.noise[lane])
        chance = cell.forced_chance[lane] if cued else ZERO
        spikes, cell.potential[lane], cell.rest_left[lane] = spiking.fire(
            potential, cell.rest_left[lane], word, block.threshold_mv[lane], chance
        )
        block.spikes[lane] |= bit if spikes else u32(0)


@kernel
def _run_trials(block: Record, cells: Records) -> None:
    for step in range(TRIAL_MS):
        for index in range(NEURON_COUNT):
            if step < CUE_MS and index < FIRST_MOTOR:
                _update(block, cells[index], u32(1 << index), True)
            else:
                _update(block, cells[index], u32(1 << index), False)
        for lane in range(WIDTH):
            for side in range(2):
                spikes = f32(block.spikes[lane] & u32(1 << (FIRST_MOTOR + side)) != 0)
                gain, share = block.gain[side, lane], block.motor_decay[side, lane]
                block.level[side, lane] = motor.smooth(block.level[side, lane], spikes, gain, share)
            block.arriving[lane], block.spikes[lane] = block.spikes[lane], 0
        if step >= CUE_MS:
            for lane in range(WIDTH):
                left, right = block.level[0, lane], block.level[1, lane]
                block.place[lane] = _moved(block.place[lane], left, right)
                block.travel[lane] += block.place[lane]
