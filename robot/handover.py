"""Carries a running network's state over to another Netlist's, by the ids that they share."""

from controller.engine import start_network
from controller.kernel import LANES
from controller.netlist import Netlist
from controller.neurons.catalogue import NEURON_TYPES
from controller.plan import FIRST_INPUT_ROW, make_plan


class Mind:
    """A Netlist's network, and where in it each value lies that outlasts a tick."""

    def __init__(self, netlist: Netlist, lanes: int = LANES) -> None:
        self.plan, self._lanes = make_plan(netlist), lanes
        self._units = {(n.id, n.type): number for number, n in enumerate(netlist.neurons)}
        self._rows: dict[tuple[str, str, int], int] = {}
        newest_rows = {name: FIRST_INPUT_ROW + n for n, name in enumerate(netlist.inputs)}
        for neuron, rows in zip(netlist.neurons, self.plan.neurons, strict=True):
            newest_rows[neuron.id] = int(rows["mean_row"])
            for offset in range(1 + NEURON_TYPES[neuron.type].gases):
                self._rows[neuron.id, "emits", offset] = int(rows["pulse_row"]) + offset
        older_rows = dict(self.plan.shifts.tolist())
        for name, row in newest_rows.items():
            age_ticks = 0
            while row:
                self._rows[name, "was", age_ticks] = row
                row, age_ticks = older_rows.get(row, 0), age_ticks + 1
        self.reset()

    def reset(self) -> None:
        self.network = start_network(self.plan, lanes=self._lanes)

    def carry_on_from(self, other: "Mind") -> None:
        """What `other` lacks starts at rest."""
        self.reset()
        ours, theirs = self.network, other.network
        rows = self._rows.keys() & other._rows.keys()
        ours.signals[[self._rows[r] for r in rows]] = theirs.signals[[other._rows[r] for r in rows]]
        units = self._units.keys() & other._units.keys()
        targets, sources = [self._units[u] for u in units], [other._units[u] for u in units]
        for field in ("state", "noise"):
            ours.units[field][targets] = theirs.units[field][sources]
