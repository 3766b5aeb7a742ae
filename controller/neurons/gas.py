"""GasNet and plexus nodes, as in Fine et al. (2006), section 4.

A node may emit one of two gases. The first raises the gain of the nodes that it reaches in the same
module, and the second lowers it. A GasNet node's cloud thins out from the node itself; a plexus
node's is uniform, and may lie anywhere in the plane.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from controller.kernel import HALF, ONE, ZERO, Floats, Record, clamp, f32, part
from controller.neurons.unit import PLACE, NeuronType, Parameter, lanes_of, logistic

if TYPE_CHECKING:
    from controller.netlist import Module

GASES = 2
GAIN_STEPS = 13  # -4, -2, ... -1/8, 0, 1/8, ... 2, 4
TRIGGERS = ("never", "output", "gas-1", "gas-2")
NEVER, BY_OUTPUT, BY_GAS_1, BY_GAS_2 = range(4)
OUTPUT_THRESHOLD, GAS_THRESHOLD, PLEXUS_DENSITY = f32(0.5), f32(0.1), f32(0.5)

_PARAMETERS = (
    Parameter("bias", -1, 1, 0),
    Parameter("gain_index", 0, GAIN_STEPS - 1, 10, whole=True),
    Parameter("trigger", 0, 3, NEVER, whole=True, choices=TRIGGERS),
    Parameter("gas", 1, GASES, 1, whole=True),
    Parameter("ramp_updates", 1, 11, 1),
    Parameter("gas_radius", 0.1, 0.6, 0.3),
    *PLACE,
)
_CLOUD_PLACE = Parameter("cloud_x", 0, 1, 0.5), Parameter("cloud_y", 0, 1, 0.5)
GASNET = NeuronType("gasnet", _PARAMETERS, 1, synchronous=True, gases=GASES)
PLEXUS = NeuronType("plexus", (*_PARAMETERS, *_CLOUD_PLACE), 1, synchronous=True, gases=GASES)
BIAS, GAIN_INDEX, TRIGGER, GAS, RAMP, RADIUS, X, Y, CLOUD_X, CLOUD_Y = range(10)
LEVEL = 0


class Cloud(NamedTuple):
    emitter: str
    gas: int  # 1 or 2
    x: float
    y: float
    radius: float


def clouds(module: "Module") -> list[Cloud]:
    """One for each node that can emit."""
    found = []
    for neuron in module.neurons:
        if neuron.type in (GASNET.name, PLEXUS.name) and (row := neuron.numbers())[TRIGGER]:
            x, y = row[CLOUD_X:] if neuron.type == PLEXUS.name else row[X:]
            found.append(Cloud(neuron.id, int(row[GAS]), x, y, row[RADIUS]))
    return found


def gas_links(module: "Module") -> list[tuple[str, str]]:
    """Each emitter with each node that its gas reaches."""
    nodes = [neuron for neuron in module.neurons if neuron.type in (GASNET.name, PLEXUS.name)]
    table = np.zeros((len(nodes), len(PLEXUS.parameters)), f32)
    for row, node in zip(table, nodes, strict=True):
        numbers = node.numbers()
        row[: len(numbers)] = numbers
    reached = densities(table, np.array([node.type == PLEXUS.name for node in nodes], bool))
    return [(nodes[emitter].id, nodes[node].id) for node, emitter in np.argwhere(reached)]


def densities(parameters: Floats, is_plexus: ArrayLike) -> Floats:
    """[..., node, emitter] of full-grown clouds, for `parameters` [..., node, parameter]. A node
    ignores its own gas."""
    x, y, radius = (parameters[..., None, :, column] for column in (X, Y, RADIUS))
    across = np.where(is_plexus, parameters[..., None, :, CLOUD_X], x) - x.swapaxes(-1, -2)
    along = np.where(is_plexus, parameters[..., None, :, CLOUD_Y], y) - y.swapaxes(-1, -2)
    distance = np.sqrt(across * across + along * along) / radius
    inside = (distance < 1) & (parameters[..., None, :, TRIGGER] != NEVER)
    inside &= ~np.eye(x.shape[-1], dtype=bool)
    # exp(-2 distance) to within 2e-4, by a Pade form: libraries' `exp` differ in the last bit.
    even, odd = 15 + 6 * distance * distance, distance * (15 + distance * distance)
    density: Floats = np.where(is_plexus, PLEXUS_DENSITY, (even - odd) / (even + odd)) * inside
    return density


@part
def activation(total: f32, gas_1: f32, gas_2: f32, bias: f32, gain_index: f32) -> f32:
    shifted = gain_index + gas_1 * (f32(GAIN_STEPS) - gain_index) - gas_2 * gain_index
    step = np.floor(clamp(shifted, ZERO, f32(GAIN_STEPS - 1))) - f32(GAIN_STEPS // 2)
    # The gain is a power of two: 0, 1/8 and 1/4 for the first steps, doubling from there.
    size = abs(step)
    gain = min(size, f32(2)) * f32(0.125)
    gain *= f32(4) if size > f32(3.5) else (f32(2) if size > f32(2.5) else ONE)
    gain *= f32(4) if size > f32(5.5) else (f32(2) if size > f32(4.5) else ONE)
    return (gain if step > ZERO else -gain) * total + bias


@part
def tanh(value: f32) -> f32:
    return f32(2) * (logistic(f32(2) * value) - HALF)


@part
def grow_cloud(level: f32, output: f32, gas_1: f32, gas_2: f32, trigger: f32, rate: f32) -> f32:
    emitting = (
        ((trigger == f32(BY_OUTPUT)) & (output > OUTPUT_THRESHOLD))
        | ((trigger == f32(BY_GAS_1)) & (gas_1 > GAS_THRESHOLD))
        | ((trigger == f32(BY_GAS_2)) & (gas_2 > GAS_THRESHOLD))
    )
    return clamp(level + (rate if emitting else -rate), ZERO, ONE)


@part
def update(unit: Record, signals: Floats, port_row: int, output_row: int) -> None:
    """Each gas has a row after the port's, for what is sensed, and a row after the output's, for
    what is emitted."""
    parameters, levels = unit.parameters, unit.state
    for lane in range(lanes_of(unit)):
        gas_1, gas_2 = signals[port_row + 1, lane], signals[port_row + 2, lane]
        bias, gain_index = parameters[BIAS, lane], parameters[GAIN_INDEX, lane]
        output = tanh(activation(signals[port_row, lane], gas_1, gas_2, bias, gain_index))
        trigger, rate = parameters[TRIGGER, lane], ONE / parameters[RAMP, lane]
        levels[LEVEL, lane] = grow_cloud(levels[LEVEL, lane], output, gas_1, gas_2, trigger, rate)
        signals[output_row, lane] = output
    for gas in range(1, 1 + GASES):
        for lane in range(lanes_of(unit)):
            is_own = f32(parameters[GAS, lane] == f32(gas))
            signals[output_row + gas, lane] = is_own * levels[LEVEL, lane]
