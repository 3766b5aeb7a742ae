"""The communities found in a Netlist, beside the modules that were grown."""

from collections import Counter
from collections.abc import Iterable, Mapping
from math import comb
from typing import Any

import networkx as nx
from rich.table import Table
from rich.text import Text

from controller import modularity
from controller.netlist import Module, Netlist
from trike.report.parts import label

MOST_COMMUNITIES_LISTED, MOST_PARTS_NAMED = 20, 4


class Structure:
    """Communities are those of the combined graph, and are numbered from 1, the largest first."""

    def __init__(self, netlist: Netlist) -> None:
        self.netlist, self.graph = netlist, modularity.combined_graph(netlist)
        self.found = modularity.communities(self.graph)
        self.community_of = {
            name: number for number, group in enumerate(self.found.groups, 1) for name in group
        }
        self.module_of = {
            neuron.id: number
            for number, module in enumerate(netlist.modules)
            for neuron in module.neurons
        }
        self.graphs = {"combined": _measures(self.graph, self.found)}
        if (gas := modularity.gas_graph(netlist)).number_of_edges():
            for name, graph in (("electrical", modularity.electrical_graph(netlist)), ("gas", gas)):
                self.graphs[name] = _measures(graph, modularity.communities(graph))
        grown = ([neuron.id for neuron in module.neurons] for module in netlist.modules)
        self.grown_modularity = modularity.modularity(self.graph, grown)
        self.agreement = adjusted_rand_index(self.module_of, self.community_of)

    def as_json(self) -> dict[str, object]:
        return {
            "neurons": len(self.graph),
            "connections": len(self.netlist.connections),
            "modules": [self._describe(module) for module in self.netlist.modules],
            "communities": self.found.groups,
            "modularity": self.found.modularity,
            "method": self.found.method,
            "grown_modularity": self.grown_modularity,
            "agreement": self.agreement,
            "graphs": self.graphs,
        }

    def for_people(self) -> list[Table | str]:
        modules = Table("module", "stage", "neurons", "connections", "to others", box=None)
        for row in map(self._describe, self.netlist.modules):
            kinds = ", ".join(f"{count} {kind}" for kind, count in row["types"].items())
            cells = row["name"], row["stage"], kinds, row["connections"], row["to_other_modules"]
            modules.add_row(*(Text(label(str(cell))) for cell in cells))
        found = Table("community", "neurons", "from modules", box=None)
        for number, group in enumerate(self.found.groups[:MOST_COMMUNITIES_LISTED], 1):
            found.add_row(str(number), str(len(group)), Text(self._sources_of(group)))
        if (rest := len(self.found.groups) - MOST_COMMUNITIES_LISTED) > 0:
            found.add_row(f"{rest} more")
        graphs = Table("graph", *self.graphs["combined"], box=None)
        for name, measures in self.graphs.items():
            shown = measures | {"modularity": f"{measures['modularity']:.2f}"}
            graphs.add_row(name, *map(str, shown.values()))
        verdict = (
            f"The modules as grown have modularity {self.grown_modularity:.2f}. Their agreement "
            f"with the communities is {self.agreement:.2f} (1: the same; 0: chance)."
        )
        return [modules, "", found, "", graphs, "", verdict]

    def _describe(self, module: Module) -> dict[str, Any]:
        own = {neuron.id for neuron in module.neurons}
        return {
            "name": module.name,
            "stage": module.stage,
            "neurons": len(own),
            "types": Counter(neuron.type for neuron in module.neurons),
            "connections": len(module.connections),
            "to_other_modules": sum(
                any(end in self.module_of and end not in own for end in (link.source, link.target))
                for link in module.connections
            ),
            "communities": Counter(sorted(self.community_of[name] for name in own)),
        }

    def _sources_of(self, group: Iterable[str]) -> str:
        counts, modules = Counter(self.module_of[name] for name in group), self.netlist.modules
        parts = [f"{label(modules[n].name)} ({k})" for n, k in counts.most_common(MOST_PARTS_NAMED)]
        return ", ".join(parts) + ", …" * (len(counts) > MOST_PARTS_NAMED)


def adjusted_rand_index(one: Mapping[str, int], other: Mapping[str, int]) -> float:
    """How far two divisions agree on which pairs belong together: 1 if alike, about 0 by chance."""

    def pairs(groups: Iterable[object]) -> int:
        return sum(comb(size, 2) for size in Counter(groups).values())

    in_one, in_other = pairs(one.values()), pairs(other.values())
    in_both = pairs((group, other[name]) for name, group in one.items())
    by_chance, at_most = in_one * in_other / max(comb(len(one), 2), 1), (in_one + in_other) / 2
    return (in_both - by_chance) / (at_most - by_chance) if at_most != by_chance else 1.0


def _measures(graph: "nx.Graph[str]", found: modularity.Communities) -> dict[str, object]:
    return {
        "links": graph.number_of_edges(),
        "components": nx.number_connected_components(graph),
        "communities": len(found.groups),
        "modularity": found.modularity,
        "method": found.method,
    }
