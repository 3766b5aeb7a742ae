"""A Netlist as DOT and as GraphML. Nodes are numbered, so that a name is only ever a label."""

import io
import sys
from collections.abc import Iterator
from typing import Any

import networkx as nx

from controller.neurons.gas import gas_links
from trike.report.parts import label
from trike.show.structure import Structure

# In a label, Graphviz also reads backslash escapes and HTML entities.
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_SHAPES = {"input": "box", "neuron": "ellipse", "output": "doubleoctagon"}
MOST_DOT_LETTERS = 200

Fields = dict[str, Any]


def as_graphml(structure: Structure) -> bytes:
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    nodes = _nodes(structure)
    graph.add_nodes_from(nodes.values())
    for number, (source, target, fields) in enumerate(_links(structure)):
        graph.add_edge(nodes[source][0], nodes[target][0], f"e{number}", **fields)
    file = io.BytesIO()
    nx.write_graphml_xml(graph, file, named_key_ids=True)
    return file.getvalue()


def as_dot(structure: Structure, colours: dict[str, str]) -> bytes:
    netlist, nodes = structure.netlist, _nodes(structure)

    def node(name: str) -> str:
        key, fields = nodes[name]
        look = f'shape={_SHAPES[fields["kind"]]}, fillcolor="{colours.get(name, "white")}"'
        return f"{key} [label={_quoted(name)}, {look}];"

    lines = ["rankdir=LR;", "node [style=filled];", *map(node, netlist.inputs + netlist.outputs)]
    for number, module in enumerate(netlist.modules):
        lines += [f"subgraph cluster_{number} {{", f"  label={_quoted(module.name)};"]
        lines += [*(f"  {node(neuron.id)}" for neuron in module.neurons), "}"]
    for source, target, fields in _links(structure):
        lines.append(f"{nodes[source][0]} -> {nodes[target][0]} [{_dot_look(fields)}];")
    return "".join(["digraph netlist {\n", *(f"  {line}\n" for line in lines), "}\n"]).encode()


def _nodes(structure: Structure) -> dict[str, tuple[str, Fields]]:
    netlist = structure.netlist
    nodes: dict[str, Fields] = {name: {"kind": "input"} for name in netlist.inputs}
    nodes |= {name: {"kind": "output"} for name in netlist.outputs}
    for module in netlist.modules:
        for neuron in module.neurons:
            nodes[neuron.id] = neuron.parameters | {
                "kind": "neuron",
                "type": neuron.type,
                "module": _printable(module.name),
                "stage": _printable(module.stage),
                "community": structure.community_of[neuron.id],
            }
    return {
        name: (f"n{number}", fields | {"label": _printable(name)})
        for number, (name, fields) in enumerate(nodes.items())
    }


def _links(structure: Structure) -> Iterator[tuple[str, str, Fields]]:
    for module in structure.netlist.modules:
        for link in module.connections:
            fields = {"weight": link.weight, "port": link.port, "delay_ticks": link.delay_ticks}
            yield link.source, link.target, fields | {"medium": "electrical"}
        for emitter, reached in gas_links(module):
            yield emitter, reached, {"medium": "gas"}


def _dot_look(link: Fields) -> str:
    """Graphviz's own `weight` steers its layout and cannot be negative, so ours is a tooltip."""
    if link["medium"] == "gas":
        return 'color=darkgreen, style=dotted, tooltip="gas"'
    colour = "red" if link["weight"] < 0 else "blue"
    port = "" if link["port"] == "input" else f', style=dashed, label="{link["port"]}"'
    return f'color={colour}, tooltip="weight {link["weight"]}, delay {link["delay_ticks"]}"{port}'


def _printable(name: str) -> str:
    """XML cannot hold control characters."""
    return label(name, sys.maxsize)


def _quoted(name: str) -> str:
    return f'"{label(name, MOST_DOT_LETTERS).translate(_DOT_ESCAPES)}"'
