"""Runs a Netlist, in the simulator and on the robot alike.

In one tick each module, in order, makes all its updates; in one update each of its neurons runs
once, in order. A port sums the links that hold for the whole tick and then those that carry pulses,
each kind in the order of the Netlist. Gases, and the ports of synchronous types, are summed before
the update's first neuron runs.
"""

import functools
from typing import NamedTuple

import numpy as np

from controller.candidates import Candidates
from controller.diffusion import with_gas_links
from controller.kernel import (
    LANES,
    Floats,
    Integers,
    Record,
    Records,
    f32,
    kernel,
    new_records,
    new_rows,
    part,
)
from controller.neurons.catalogue import update_unit
from controller.neurons.noise import first_words
from controller.neurons.unit import MAX_PARAMETERS, unit_dtype
from controller.plan import FIRST_INPUT_ROW, SHARED, Plan
from controller.rows import Row, get_row, set_row

_UNUSED = SHARED - 1
# numba knows a dtype at once only if it is the very one that it has seen before.
_unit_dtype = functools.cache(unit_dtype)


class Network(NamedTuple):
    """The engine's arrays, as kernels take them."""

    signals: Floats
    inputs: Floats  # views of `signals`, [input, lane] and [output, lane]
    outputs: Floats
    units: Records
    lane_weights: Floats
    links: Records
    sums: Records
    neurons: Records
    modules: Records
    shifts: Records


def start_network(plan: Plan, candidates: Candidates | None = None, lanes: int = LANES) -> Network:
    """A network at rest. `candidates`, one for each lane, stand in for the plan's last module."""
    signals = new_records(np.dtype(f32), plan.row_count * lanes).reshape(-1, lanes)
    units = new_records(_unit_dtype(lanes), len(plan.neurons))
    units["parameters"] = plan.parameters[:, :MAX_PARAMETERS, None]
    units["noise"] = plan.first_noise[:, None]
    links, sums, lane_weights = plan.links, plan.sums, new_rows(0)
    if candidates is not None:
        parameters = candidates.parameters[..., :MAX_PARAMETERS]
        _, neuron_count, parameter_count = parameters.shape
        newest = units["parameters"][len(units) - neuron_count :]
        newest[:, :parameter_count] = parameters.transpose(1, 2, 0)
        links, sums, lane_weights = _links_in_use(plan, candidates.weights)
    if plan.gas_nodes:
        links, sums, lane_weights = with_gas_links(plan, candidates, links, sums, lane_weights)
    inputs = signals[FIRST_INPUT_ROW : FIRST_INPUT_ROW + plan.input_count]
    outputs = signals[plan.row_count - plan.output_count :]
    tables = links, sums, plan.neurons, plan.modules, plan.shifts
    return Network(signals, inputs, outputs, units, lane_weights, *tables)


def run_network(
    plan: Plan, inputs: Floats, candidates: Candidates | None = None, seeds: Integers | None = None
) -> Floats:
    """Outputs [tick, output, lane], from rest, for inputs [tick, input, lane] or, where all lanes
    share them, [tick, input, 1]. `seeds` give each lane noise of its own."""
    outputs = np.empty((len(inputs), plan.output_count, LANES), f32)
    network = start_network(plan, candidates)
    if seeds is not None:
        network.units["noise"] = first_words(plan.noise_keys[:, None], seeds)
    _think_through(network, np.ascontiguousarray(inputs, f32), outputs)
    return outputs


def _links_in_use(plan: Plan, weights: Floats) -> tuple[Records, Records, Floats]:
    """Leave out the links that no lane has: most of a template's are unused."""
    used = weights.any(axis=0)
    frozen_count = len(plan.links) - weights.shape[1]
    weight_rows = np.full(len(plan.links), SHARED)
    weight_rows[frozen_count:] = np.where(used, used.cumsum() - 1, _UNUSED)
    weight_rows = weight_rows[plan.link_connections]
    (kept,) = (weight_rows != _UNUSED).nonzero()
    # `take` copies whole records, where an index or `copy` goes field by field.
    links, sums = plan.links.take(kept), plan.sums.take(np.arange(len(plan.sums)))
    links["lane_weights"] = weight_rows[kept]
    for bound in ("first_link", "end_link"):
        sums[bound] = kept.searchsorted(sums[bound])
    lane_weights = new_rows(int(np.count_nonzero(used)))
    lane_weights[:] = weights.T[used]
    return links, sums, lane_weights


@part
def _row(network: Network, rows: Floats, index: int) -> Row:
    return get_row(rows, index, network.units[0])  # which reads no unit, so needs none to be there


@part
def _add_up(network: Network, first_sum: np.uint32, end_sum: np.uint32) -> None:
    signals = network.signals
    for index in range(first_sum, end_sum):
        wanted = network.sums[index]
        total = _row(network, signals, wanted.start_row)
        for number in range(wanted.first_link, wanted.end_link):
            link = network.links[number]
            source = _row(network, signals, link.source_row)
            if link.lane_weights == SHARED:
                total = total + link.weight * source
            else:
                total = total + _row(network, network.lane_weights, link.lane_weights) * source
        set_row(signals, wanted.target_row, total)


@part
def _run_module(network: Network, module: Record) -> None:
    signals = network.signals
    _add_up(network, module.first_sum, module.end_sum)
    share = f32(1 / module.updates)
    for update in range(module.updates):
        keep = f32(update > 0)
        for index in range(module.first_neuron, module.end_neuron):
            neuron = network.neurons[index]
            pulse_row, mean_row = neuron.pulse_row, neuron.mean_row
            _add_up(network, neuron.first_sum, neuron.end_sum)
            update_unit(neuron.code, network.units[index], signals, neuron.port_row, pulse_row)
            so_far = keep * _row(network, signals, mean_row)
            set_row(signals, mean_row, so_far + share * _row(network, signals, pulse_row))


@kernel
def think(network: Network) -> None:
    """One tick: from `network.inputs` to `network.outputs`."""
    for index in range(len(network.modules)):
        _run_module(network, network.modules[index])
    end_sum = np.uint32(len(network.sums))
    _add_up(network, np.uint32(end_sum - len(network.outputs)), end_sum)
    for index in range(len(network.shifts)):
        shift = network.shifts[index]
        set_row(network.signals, shift.target_row, _row(network, network.signals, shift.source_row))


@kernel
def _think_through(network: Network, inputs: Floats, outputs: Floats) -> None:
    for tick in range(len(inputs)):
        for row in range(len(network.inputs)):
            if inputs.shape[2] == 1:
                for lane in range(LANES):
                    network.inputs[row, lane] = inputs[tick, row, 0]
            else:
                for lane in range(LANES):
                    network.inputs[row, lane] = inputs[tick, row, lane]
        think(network)
        for row in range(len(network.outputs)):
            for lane in range(LANES):
                outputs[tick, row, lane] = network.outputs[row, lane]
