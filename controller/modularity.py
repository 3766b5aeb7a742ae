"""A Netlist's neurons as a graph, and its communities (Fine et al. 2006, sections 2.1 and 4).

Graphs are undirected and unweighted, with no link from a neuron to itself. Inputs and outputs are
left out.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import networkx as nx

from controller.netlist import Netlist
from controller.neurons.gas import gas_links

NEWMAN_GIRVAN, LOUVAIN = "Newman-Girvan", "Louvain"
# Newman-Girvan takes time in proportion to nodes x links x links: about 3 s at this many.
MOST_NEWMAN_GIRVAN_WORK = 20_000_000


class Communities(NamedTuple):
    groups: tuple[tuple[str, ...], ...]  # the largest first; members in the graph's order
    modularity: float
    method: str


def electrical_graph(netlist: Netlist) -> nx.Graph[str]:
    """Connections that cancel out, such as +1 and -1 to the same target, make no link."""
    net_weights: defaultdict[tuple[str, str, str, int], float] = defaultdict(float)
    for link in netlist.connections:
        net_weights[link.source, link.target, link.port, link.delay_ticks] += link.weight
    return _graph(netlist, (route[:2] for route, weight in net_weights.items() if weight))


def gas_graph(netlist: Netlist) -> nx.Graph[str]:
    """Any influence at all makes a link."""
    return _graph(netlist, (link for module in netlist.modules for link in gas_links(module)))


def combined_graph(netlist: Netlist) -> nx.Graph[str]:
    return nx.compose(electrical_graph(netlist), gas_graph(netlist))


def communities(graph: nx.Graph[str]) -> Communities:
    """The division of highest modularity met while Newman-Girvan takes the graph apart.

    A graph too large for that is divided by the Louvain method, which maximises the same measure.
    """
    names = list(graph)
    numbered = _numbered(graph)
    linked_count = len(graph) - nx.number_of_isolates(graph)
    if linked_count * graph.number_of_edges() ** 2 > MOST_NEWMAN_GIRVAN_WORK:
        method, division = LOUVAIN, nx.community.louvain_communities(numbered, None, seed=0)
    else:
        method, division = NEWMAN_GIRVAN, _newman_girvan(numbered)
    ordered = sorted(map(sorted, division), key=lambda group: (-len(group), group))
    groups = tuple(tuple(names[number] for number in group) for group in ordered)
    return Communities(groups, _modularity(numbered, division), method)


def modularity(graph: nx.Graph[str], groups: Iterable[Iterable[str]]) -> float:
    """Q of a given division: the share of links within groups, less that expected by chance."""
    numbers = {name: number for number, name in enumerate(graph)}
    division = [{numbers[name] for name in group} for group in groups]
    return _modularity(_numbered(graph), division)


def _numbered(graph: nx.Graph[Any]) -> nx.Graph[int]:
    """Sets of numbers have the same order in every process, and sets of names do not."""
    return nx.convert_node_labels_to_integers(graph)


def _newman_girvan(graph: nx.Graph[int]) -> list[set[int]]:
    lone = [{node} for node in nx.isolates(graph)]
    linked = graph.copy()
    linked.remove_nodes_from(nx.isolates(graph))
    divisions = [nx.connected_components(linked), *nx.community.girvan_newman(linked)]
    return max(map(list, divisions), key=lambda groups: _modularity(linked, groups)) + lone


def _modularity(graph: nx.Graph[int], division: list[set[int]]) -> float:
    if not graph.number_of_edges():
        return 0.0
    return float(nx.community.modularity(graph, division, weight=None))


def _graph(netlist: Netlist, links: Iterable[tuple[str, str]]) -> nx.Graph[str]:
    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from(neuron.id for neuron in netlist.neurons)
    graph.add_edges_from((a, b) for a, b in links if a != b and a in graph and b in graph)
    return graph
