import itertools

import networkx as nx
import pytest

from controller.modularity import (
    combined_graph,
    communities,
    electrical_graph,
    gas_graph,
    modularity,
)
from controller.netlist import Connection, Module, Netlist, Neuron


def wired(*links):
    module = Module(
        name="only",
        neurons=[Neuron(id=name) for name in "abcd"],
        connections=[Connection(source=s, target=t, weight=w) for s, t, w in links],
    )
    return Netlist(inputs=["eye"], outputs=["motor"], newest=module)


def links_of(graph):
    return {"".join(sorted(link)) for link in graph.edges}


def test_zacharys_karate_club_has_newman_and_girvans_modularity():
    found = communities(nx.relabel_nodes(nx.karate_club_graph(), str))
    assert found.method == "Newman-Girvan"
    assert found.modularity == pytest.approx(0.4013, abs=1e-4)
    assert [len(group) for group in found.groups] == [12, 10, 6, 5, 1]


def test_only_links_with_an_effect_between_two_neurons_count():
    netlist = wired(
        *[("a", "b", 1), ("a", "b", -1)],  # these cancel
        *[("b", "c", 1), ("c", "b", -1)],  # these have different targets
        *[("c", "d", -2), ("a", "a", 1), ("a", "d", 0), ("eye", "a", 1), ("a", "motor", 1)],
    )
    graph = electrical_graph(netlist)
    assert list(graph) == list("abcd")
    assert links_of(graph) == {"bc", "cd"}


def test_gas_links_an_emitter_to_the_nodes_in_its_cloud_and_its_module():
    def node(name, x, kind="gasnet", **parameters):
        return Neuron(id=name, type=kind, parameters={"x": x, "y": 0.5, **parameters})

    emits = {"trigger": "output", "gas_radius": 0.2}
    nodes = [node("a", 0, **emits), node("b", 0.1), node("c", 0.25), node("d", 0.9)]
    nodes.append(node("p", 0.35, "plexus", cloud_x=1, cloud_y=0.5, **emits))
    wires = [Connection(source=source, target="b", weight=1) for source in "ac"]
    netlist = Netlist(
        inputs=[],
        outputs=[],
        fixed=[Module(name="first", neurons=nodes, connections=wires)],
        newest=Module(name="second", neurons=[node("e", 0.05)], connections=[]),
    )
    assert links_of(gas_graph(netlist)) == {"ab", "dp"}
    assert links_of(combined_graph(netlist)) == {"ab", "bc", "dp"}
    assert list(combined_graph(netlist)) == list("abcdpe")


def test_the_uncut_graph_may_be_the_best_division():
    switches = nx.Graph([*itertools.combinations("abcd", 2), *itertools.combinations("wxyz", 2)])
    switches.add_node("lone")
    assert communities(switches)[:2] == ((tuple("abcd"), tuple("wxyz"), ("lone",)), 0.5)
    assert modularity(switches, [list(switches)]) == 0


def test_a_graph_without_links_has_no_modularity():
    assert communities(nx.Graph())[:2] == ((), 0)
    assert communities(electrical_graph(wired()))[:2] == ((("a",), ("b",), ("c",), ("d",)), 0)


def test_a_large_graph_is_divided_by_a_faster_method_that_is_named():
    found = communities(nx.relabel_nodes(nx.ring_of_cliques(10, 20), str))
    assert found.method == "Louvain"
    assert [len(group) for group in found.groups] == [20] * 10
    assert found.modularity == pytest.approx(190 / 191 - 0.1)
