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
    part,
)
from controller.neurons import abn
from controller.neurons.catalogue import ABN, update_unit
from controller.neurons.noise import first_words
from controller.neurons.unit import MAX_PARAMETERS, unit_dtype
from controller.plan import FIRST_INPUT_ROW, SHARED, Plan
from controller.rows import Row, get_row, set_row

# numba knows a dtype at once only if it is the very one that it has seen before.
_unit_dtype = functools.cache(unit_dtype)


class Tables(NamedTuple):
    """What all lanes share."""

    links: Records
    sums: Records
    neurons: Records
    modules: Records
    shifts: Records
    frozen_parameters: Floats  # [neuron, parameter], up to the first that differs between lanes
    input_count: int
    output_count: int


class Network(NamedTuple):
    """One block of lanes, as kernels take it."""

    signals: Floats
    inputs: Floats  # views of `signals`, [input, lane] and [output, lane]
    outputs: Floats
    units: Records
    lane_weights: Floats
    tables: Tables


class Networks(NamedTuple):
    """The first axis of each array is the block."""

    signals: Floats
    units: Records
    lane_weights: Floats
    tables: Tables


def start_network(plan: Plan, candidates: Candidates | None = None, lanes: int = LANES) -> Network:
    """A network at rest. `candidates`, one for each lane, stand in for the plan's last module."""
    return network_of(start_networks(plan, candidates, np.arange(lanes)[None]), 0)


def start_networks(plan: Plan, candidates: Candidates | None, chosen: Integers) -> Networks:
    """`chosen` [block, lane] is the candidate that each lane holds."""
    blocks, lanes = chosen.shape
    units = new_records(_unit_dtype(lanes), blocks, len(plan.neurons))
    frozen = _for_kernels(plan.parameters, plan.neurons)
    units["parameters"], units["noise"] = frozen[..., None], plan.first_noise[:, None]
    links, sums, varying = plan.links, plan.sums, np.zeros((0, 1), f32)
    if candidates is not None:
        _, neuron_count, given = candidates.parameters.shape
        frozen = frozen[: len(frozen) - neuron_count]
        own = np.repeat(plan.parameters[None, len(frozen) :], len(candidates), axis=0)
        own[..., :given] = candidates.parameters
        own = _for_kernels(own, plan.neurons[len(frozen) :])
        units["parameters"][:, len(frozen) :] = own[chosen].transpose(0, 2, 3, 1)
        links, sums, varying = _links_in_use(plan, candidates.weights)
    if plan.gas_nodes:
        links, sums, varying = with_gas_links(plan, candidates, links, sums, varying)

    lane_weights = new_records(np.dtype(f32), blocks, len(varying), lanes)
    for rows, own in zip(lane_weights if len(varying) else (), chosen, strict=False):
        varying.take(own, axis=1, out=rows, mode="clip")  # which needs no buffer
    signals = new_records(np.dtype(f32), blocks, plan.row_count, lanes)
    counts = plan.input_count, plan.output_count
    tables = Tables(links, sums, plan.neurons, plan.modules, plan.shifts, frozen, *counts)
    return Networks(signals, units, lane_weights, tables)


@part
def network_of(networks: Networks, block: int) -> Network:
    signals, tables = networks.signals[block], networks.tables
    inputs = signals[FIRST_INPUT_ROW : FIRST_INPUT_ROW + tables.input_count]
    outputs = signals[len(signals) - tables.output_count :]
    units, lane_weights = networks.units[block], networks.lane_weights[block]
    return Network(signals, inputs, outputs, units, lane_weights, tables)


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


def _for_kernels(parameters: Floats, neurons: Records) -> Floats:
    read, pulsing = parameters[..., :MAX_PARAMETERS].copy(), neurons["code"] == ABN
    read[..., pulsing, :] = abn.with_onsets(read[..., pulsing, :])
    return read


def _links_in_use(plan: Plan, weights: Floats) -> tuple[Records, Records, Floats]:
    """Leave out the links that no candidate has, as most of a template's are unused. Also gives
    the weights [row, candidate] of those on which candidates differ."""
    first, varies = weights[0], (weights != weights[0]).any(axis=0)
    own = slice(len(plan.links) - len(first), None)
    shared, rows = np.zeros(len(plan.links), f32), np.full(len(plan.links), SHARED)
    shared[plan.link_connections] = plan.links["weight"]
    shared[own], rows[own] = first, np.where(varies, varies.cumsum() - 1, SHARED)
    (kept,) = ((rows != SHARED) | (shared != 0))[plan.link_connections].nonzero()
    # `take` copies whole records, where an index or `copy` goes field by field.
    links, sums = plan.links.take(kept), plan.sums.take(np.arange(len(plan.sums)))
    connections = plan.link_connections[kept]
    links["weight"], links["lane_weights"] = shared[connections], rows[connections]
    for bound in ("first_link", "end_link"):
        sums[bound] = kept.searchsorted(sums[bound])
    return links, sums, np.ascontiguousarray(weights.T[varies], f32)


@part
def _row(network: Network, rows: Floats, index: int) -> Row:
    return get_row(rows, index, network.units[0])  # which reads no unit, so needs none to be there


@part
def _total(network: Network, wanted: Record) -> Row:
    signals, links = network.signals, network.tables.links
    total, number = _row(network, signals, wanted.start_row), np.uint64(wanted.first_link)
    while number < wanted.end_link and links[number].lane_weights == SHARED:  # as most are
        total = total + links[number].weight * _row(network, signals, links[number].source_row)
        number += np.uint64(1)
    while number < wanted.end_link:
        link, number = links[number], number + np.uint64(1)
        source = _row(network, signals, link.source_row)
        if link.lane_weights == SHARED:
            total = total + link.weight * source
        else:
            total = total + _row(network, network.lane_weights, link.lane_weights) * source
    return total


@part
def _add_up(network: Network, first_sum: np.uint32, end_sum: np.uint32) -> None:
    for index in range(first_sum, end_sum):
        wanted = network.tables.sums[index]
        set_row(network.signals, wanted.target_row, _total(network, wanted))


@part
def _run_neuron(network: Network, index: int) -> Row:
    """One update. An ABN unit's input and output stay in registers."""
    signals, tables = network.signals, network.tables
    neuron, unit = tables.neurons[index], network.units[index]
    _add_up(network, neuron.first_sum, neuron.input_sum)
    port = _total(network, tables.sums[neuron.input_sum])
    if neuron.code != ABN:
        set_row(signals, neuron.port_row, port)
        update_unit(neuron.code, unit, signals, neuron.port_row, neuron.pulse_row)
        return _row(network, signals, neuron.pulse_row)
    if np.int64(index) < len(tables.frozen_parameters):
        pulse = abn.update(unit, tables.frozen_parameters[index], port, signals, neuron.height_row)
    else:
        pulse = abn.update(unit, None, port, signals, neuron.height_row)
    set_row(signals, neuron.pulse_row, pulse)
    return pulse


@part
def _run_module(network: Network, module: Record) -> None:
    _add_up(network, module.first_sum, module.end_sum)
    share = f32(1 / module.updates)
    for update in range(module.updates):
        for index in range(module.first_neuron, module.end_neuron):
            mean, row = share * _run_neuron(network, index), network.tables.neurons[index].mean_row
            if update:
                mean = mean + _row(network, network.signals, row)
            set_row(network.signals, row, mean)


@kernel
def think(network: Network) -> None:
    """One tick: from `network.inputs` to `network.outputs`."""
    for index in range(len(network.tables.modules)):
        _run_module(network, network.tables.modules[index])
    end_sum = np.uint32(len(network.tables.sums))
    _add_up(network, np.uint32(end_sum - len(network.outputs)), end_sum)
    for index in range(len(network.tables.shifts)):
        shift = network.tables.shifts[index]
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
