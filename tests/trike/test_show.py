import itertools
import json
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pytest
from typer.testing import CliRunner

from controller.netlist import Connection, Module, Netlist, Neuron
from trike.cli import app
from trike.report.network_plot import network_plot
from trike.show.pictures import pictures
from trike.show.structure import Structure, adjusted_rand_index

EXAMPLE = Path(__file__).parents[2] / "examples" / "four-stages.json"
ODD = '_a "b" <c> &lt; $\\frac$ [red]:é\\'


def show(netlist, folder, *options):
    netlist.save(folder / "netlist.json")
    line = ["show", str(folder / "netlist.json"), "--out", str(folder / "out"), *options]
    result = CliRunner().invoke(app, line, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout) if options else result.stdout


def two_triangles(first, second):
    """abc and def are triangles, whatever the modules hold."""
    pairs = [*itertools.combinations("abc", 2), *itertools.combinations("def", 2)]
    links = [Connection(source=source, target=target, weight=1) for source, target in pairs]
    links.append(Connection(source="d", target="a", weight=-2, port="height", delay_ticks=3))
    older, newer = ([Neuron(id=name) for name in names] for names in (first, second))
    return Netlist(
        inputs=[],
        outputs=[],
        fixed=[Module(name="old", neurons=older, connections=links[:3])],
        newest=Module(name="new", neurons=newer, connections=links[3:]),
    )


@pytest.mark.parametrize(
    ("modules", "agreement", "grown"),
    [(("abc", "def"), 1, 5 / 14), (("ab", "cdef"), 12 / 37, 3 / 98)],
)
def test_communities_are_compared_with_the_modules_grown(tmp_path, modules, agreement, grown):
    summary = show(two_triangles(*modules), tmp_path, "--json")
    assert summary["communities"] == [list("abc"), list("def")]
    assert (summary["method"], summary["modularity"]) == ("Newman-Girvan", pytest.approx(5 / 14))
    assert summary["agreement"] == pytest.approx(agreement)
    assert summary["grown_modularity"] == pytest.approx(grown)


def test_divisions_that_are_trivially_alike_agree():
    assert adjusted_rand_index({}, {}) == adjusted_rand_index({"a": 0}, {"a": 5}) == 1
    assert adjusted_rand_index({"a": 0, "b": 0}, {"a": 1, "b": 2}) == 0


def test_graphml_holds_every_neuron_and_connection(tmp_path):
    netlist = Netlist.read_json(EXAMPLE)
    summary = show(netlist, tmp_path, "--json")
    graph = nx.read_graphml(tmp_path / "out/network.graphml", force_multigraph=True)
    names = dict(graph.nodes(data="label"))
    assert sorted((names[a], names[b], w) for a, b, w in graph.edges(data="weight")) == sorted(
        (link.source, link.target, link.weight) for link in netlist.connections
    )
    first = {names[node] for node, number in graph.nodes(data="community") if number == 1}
    assert first == set(summary["communities"][0])
    assert (tmp_path / "out/network.dot").read_text().count(" -> ") == len(netlist.connections)
    assert not (tmp_path / "out/planes.svg").exists()


def test_names_stay_text(tmp_path):
    link = Connection(source="\x1b[2J\n", target=ODD, weight=1)
    module = Module(name=ODD[:16], stage="\x1b[2J", neurons=[Neuron(id=ODD)], connections=[link])
    said = show(Netlist(inputs=[link.source], outputs=["$x^$"], newest=module), tmp_path)
    assert ODD[:16] in said
    assert "\x1b" not in said
    graph = nx.read_graphml(tmp_path / "out/network.graphml")
    assert ODD in dict(graph.nodes(data="label")).values()
    dot = (tmp_path / "out/network.dot").read_text(encoding="utf-8")
    assert r'label="_a \"b\" <c> &amp;lt; $\\frac$ [red]:é\\"' in dot
    for name in ("network", "communities"):
        assert ODD[:16] in "".join(
            ElementTree.parse(tmp_path / f"out/{name}.svg").getroot().itertext()
        )


def test_a_link_to_another_port_is_dashed():
    solid, dashed = network_plot(two_triangles("abc", "def")).axes[0].collections[2:4]
    assert (len(solid.get_segments()), len(dashed.get_segments())) == (6, 1)
    assert solid.get_linestyle()[0][1] is None
    assert dashed.get_linestyle()[0][1]


def test_a_spatial_module_is_drawn_in_its_plane_with_its_clouds(tmp_path):
    cloud = {"trigger": "output", "gas_radius": 0.2, "cloud_x": 0.8, "cloud_y": 0.7}
    nodes = [
        Neuron(id="a", type="plexus", parameters={"x": 0.1, "y": 0.2, **cloud}),
        Neuron(id="b", type="plexus", parameters={"x": 0.9, "y": 0.7}),
    ]
    netlist = Netlist(inputs=[], outputs=[], newest=Module(name="m", neurons=nodes, connections=[]))
    discs, *_, dots = pictures(Structure(netlist))["planes"].axes[0].collections
    assert dots.get_offsets().tolist() == [[0.1, 0.2], [0.9, 0.7]]
    assert [path.get_extents().bounds for path in discs.get_paths()] == [
        pytest.approx((0.6, 0.5, 0.4, 0.4))
    ]
    graphs = show(netlist, tmp_path, "--json")["graphs"]
    assert {name: g["links"] for name, g in graphs.items()} == {
        "combined": 1,
        "electrical": 0,
        "gas": 1,
    }
    exported = nx.read_graphml(tmp_path / "out/network.graphml")
    assert list(exported.edges(data="medium")) == [("n0", "n1", "gas")]


def test_a_netlist_without_neurons_is_shown_and_nothing_is_overwritten(tmp_path):
    assert show(Netlist(inputs=[], outputs=[]), tmp_path, "--json")["communities"] == []
    again = CliRunner().invoke(app, ["show", str(EXAMPLE), "--out", str(tmp_path / "out")])
    assert again.exit_code == 2
    assert "is not empty" in again.stderr
