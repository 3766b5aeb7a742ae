"""A Netlist flattened into tables that the engine's kernel walks.

Every value in the network is a row of one `signals` array, and every port and output is a *sum*:
a starting row plus a run of weighted links.
"""

import functools
import itertools
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from controller.kernel import Floats, Integers, Records, f32
from controller.netlist import Connection, Netlist, Neuron
from controller.neurons.catalogue import NEURON_TYPES, TYPE_CODES
from controller.neurons.noise import first_words

ZERO_ROW, FIRST_INPUT_ROW = 0, 1
SHARED = -1
Port = tuple[str, str]  # a neuron or an output, and its port
MOST_PARAMETERS = max(len(neuron_type.parameters) for neuron_type in NEURON_TYPES.values())


def _table(*columns: str) -> np.dtype[np.void]:
    return np.dtype([(column, np.uint32) for column in columns])


# `lane_weights` is a row of weights, one for each lane, or SHARED where all lanes use `weight`.
LINK = np.dtype([("source_row", np.uint32), ("weight", f32), ("lane_weights", np.int32)])
SUM = _table("start_row", "target_row", "first_link", "end_link")
# A neuron's sums end with that of its first port. `height_row` is ZERO_ROW if nothing links there.
NEURON = _table("code", "first_sum", "input_sum", "port_row", "height_row", "pulse_row", "mean_row")
MODULE = _table("updates", "first_sum", "end_sum", "first_neuron", "end_neuron")
SHIFT = _table("source_row", "target_row")
GAS_NODE = _table("neuron", "first_sum")  # it has a sum for each gas, which `diffusion` fills


@dataclass(frozen=True)
class Plan:
    links: Records
    link_connections: Integers  # which of the Netlist's connections each link is
    sums: Records  # the outputs' come last
    neurons: Records
    modules: Records
    shifts: Records  # delay lines, moved on after each tick
    parameters: Floats  # [neuron, parameter]
    noise_keys: Integers
    gas_nodes: tuple[Records, ...]  # of each module that has any
    input_count: int
    output_count: int
    row_count: int  # the outputs' come last

    @functools.cached_property
    def first_noise(self) -> NDArray[np.uint32]:
        return first_words(self.noise_keys)


def make_plan(netlist: Netlist) -> Plan:
    return _Planner(netlist).plan()


def noise_keys(ids: Iterable[str]) -> Integers:
    """A neuron's id seeds its noise, so adding a module changes no other's."""
    return np.array([zlib.crc32(name.encode(errors="replace")) for name in ids], np.int64)


class _Planner:
    def __init__(self, netlist: Netlist) -> None:
        self.netlist = netlist
        self.connections = netlist.connections
        self.new_rows = itertools.count(FIRST_INPUT_ROW)
        ids = [neuron.id for neuron in netlist.neurons]
        # For each source, the rows of its value now, one tick ago, and so on.
        self.history = {name: [next(self.new_rows)] for name in (*netlist.inputs, *ids)}
        self.pulse_rows = {neuron.id: self._new_pulse_row(neuron) for neuron in netlist.neurons}
        self.port_rows = {
            (neuron.id, port): row
            for neuron in netlist.neurons
            for port, row in self._new_port_rows(neuron).items()
        }
        self.spare_rows: list[int] = []
        self.gas_sums: dict[str, int] = {}
        self.links: list[tuple[int, int]] = []  # source row, connection number
        self.sums: list[tuple[int, int, int, int]] = []
        self.pulsed: dict[Port, list[tuple[int, int]]] = defaultdict(list)
        self.steady: dict[Port, list[tuple[int, int]]] = defaultdict(list)

    def plan(self) -> Plan:
        self._sort_connections()
        neurons: list[tuple[int, ...]] = []
        modules = []
        for module in self.netlist.modules:
            first_sum, first_neuron = len(self.sums), len(neurons)
            ports = [(n.id, port) for n in module.neurons for port in NEURON_TYPES[n.type].ports]
            spare_rows = self._spare_rows()
            steady_rows = {port: self._add_steady_sum(port, spare_rows) for port in ports}
            end_sum = len(self.sums)
            neurons += self._add_neurons(module.neurons, steady_rows)
            modules.append(
                (module.updates_per_tick, first_sum, end_sum, first_neuron, len(neurons))
            )
        for output in self.netlist.outputs:
            self._add_sum(ZERO_ROW, next(self.new_rows), self.steady[output, "input"])
        links = [(row, self.connections[number].weight, SHARED) for row, number in self.links]
        shifts = [pair for rows in self.history.values() for pair in itertools.pairwise(rows)]
        return Plan(
            links=np.array(links, LINK),
            link_connections=np.array([number for _, number in self.links], np.int64),
            sums=np.array(self.sums, SUM),
            neurons=np.array(neurons, NEURON),
            modules=np.array(modules, MODULE),
            shifts=np.array(shifts[::-1], SHIFT),
            parameters=self._parameters(),
            noise_keys=noise_keys(self.pulse_rows),
            gas_nodes=self._gas_nodes(),
            input_count=len(self.netlist.inputs),
            output_count=len(self.netlist.outputs),
            row_count=next(self.new_rows),
        )

    def _sort_connections(self) -> None:
        """Pulses are summed at every update. All else holds for the tick and is summed once."""
        home = {n.id: i for i, module in enumerate(self.netlist.modules) for n in module.neurons}
        for number, link in enumerate(self.connections):
            port = link.target, link.port
            if home.get(link.source, -1) == home.get(link.target) and not link.delay_ticks:
                self.pulsed[port].append((self.pulse_rows[link.source], number))
            else:
                self.steady[port].append((self._delayed_row(link), number))

    def _delayed_row(self, link: Connection) -> int:
        rows = self.history[link.source]
        while len(rows) <= link.delay_ticks:
            rows.append(next(self.new_rows))
        return rows[link.delay_ticks]

    def _add_sum(self, start_row: int, row: int, links: list[tuple[int, int]]) -> None:
        self.sums.append((start_row, row, len(self.links), len(self.links) + len(links)))
        self.links += links

    def _spare_rows(self) -> Iterator[int]:
        """The same ones for each module, so that they stay in the processor's cache."""
        for count in itertools.count():
            if count == len(self.spare_rows):
                self.spare_rows.append(next(self.new_rows))
            yield self.spare_rows[count]

    def _add_steady_sum(self, port: Port, spare_rows: Iterator[int]) -> int:
        """A further port to which no pulses are added gets it straight."""
        if not self.steady[port]:
            return ZERO_ROW
        row = next(spare_rows) if self.pulsed[port] or port[1] == "input" else self.port_rows[port]
        self._add_sum(ZERO_ROW, row, self.steady[port])
        return row

    def _add_neurons(
        self, neurons: Sequence[Neuron], steady_rows: dict[Port, int]
    ) -> list[tuple[int, ...]]:
        """The first neuron's sums begin with the module's pass: gases and synchronous ports."""
        first_sum = len(self.sums)
        table: list[tuple[int, ...]] = []
        for neuron in neurons:
            if NEURON_TYPES[neuron.type].synchronous:
                self._add_ports(neuron, steady_rows)
        for neuron in neurons:
            name, port_row = neuron.id, self.port_rows[neuron.id, "input"]
            if NEURON_TYPES[neuron.type].synchronous:
                self._add_sum(port_row, port_row, [])
            else:
                self._add_ports(neuron, steady_rows)
            height = name, "height"
            is_linked = self.steady[height] + self.pulsed[height]
            height_row = self.port_rows[height] if is_linked else ZERO_ROW
            rows = port_row, height_row, self.pulse_rows[name], self.history[name][0]
            table.append((TYPE_CODES[neuron.type], first_sum, len(self.sums) - 1, *rows))
            first_sum = len(self.sums)
        return table

    def _add_ports(self, neuron: Neuron, steady_rows: dict[Port, int]) -> None:
        name, neuron_type = neuron.id, NEURON_TYPES[neuron.type]
        ports = [(name, port) for port in neuron_type.ports]
        if neuron_type.gases:
            self.gas_sums[name] = len(self.sums)
        for gas in range(neuron_type.gases):
            self._add_sum(ZERO_ROW, self.port_rows[ports[-1]] + 1 + gas, [])
        for port in reversed(ports):
            if self.pulsed[port] or port == ports[0]:
                self._add_sum(steady_rows[port], self.port_rows[port], self.pulsed[port])

    def _new_port_rows(self, neuron: Neuron) -> dict[str, int]:
        """What it senses of each gas lies in the rows that follow."""
        neuron_type = NEURON_TYPES[neuron.type]
        rows = list(itertools.islice(self.new_rows, len(neuron_type.ports) + neuron_type.gases))
        return dict(zip(neuron_type.ports, rows, strict=False))

    def _new_pulse_row(self, neuron: Neuron) -> int:
        """What it emits of each gas lies in the rows that follow."""
        return min(itertools.islice(self.new_rows, 1 + NEURON_TYPES[neuron.type].gases))

    def _gas_nodes(self) -> tuple[Records, ...]:
        numbers = {name: number for number, name in enumerate(self.pulse_rows)}
        modules = (
            [(numbers[n.id], self.gas_sums[n.id]) for n in module.neurons if n.id in self.gas_sums]
            for module in self.netlist.modules
        )
        return tuple(np.array(nodes, GAS_NODE) for nodes in modules if nodes)

    def _parameters(self) -> Floats:
        table = np.zeros((len(self.pulse_rows), MOST_PARAMETERS), f32)
        for row, neuron in zip(table, self.netlist.neurons, strict=True):
            numbers = neuron.numbers()
            row[: len(numbers)] = numbers
        return table
