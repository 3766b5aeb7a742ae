"""Pictures of communities, and of modules whose neurons have places. Use `plain_plots`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Patch
from numpy.typing import NDArray

from controller.netlist import Module, Netlist
from controller.neurons.catalogue import NEURON_TYPES
from controller.neurons.gas import clouds, gas_links
from trike.report.network_plot import (
    EXCITES,
    INHIBITS,
    MOST_CRISP_LINKS,
    NODE_AREA,
    OTHER_PORT,
    Point,
    draw_links,
    draw_nodes,
    network_plot,
)
from trike.report.parts import label
from trike.report.plots import WIDTH_INCHES
from trike.show.structure import Structure

PALETTE = [to_hex(colormaps["tab20"](n)) for n in (*range(0, 20, 2), *range(1, 20, 2))]
GAS_COLOURS = {1: "tab:green", 2: "tab:purple"}
GAS_NAMES = {1: "gas 1: raises gain", 2: "gas 2: lowers gain"}
MOST_NAMED_NEURONS, MOST_PLANES = 40, 36
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def community_colours(structure: Structure) -> dict[str, str]:
    """Past the palette's end, the smallest communities stay white."""
    groups = zip(structure.found.groups, PALETTE, strict=False)
    return {name: colour for group, colour in groups for name in group}


def pictures(structure: Structure) -> dict[str, Figure]:
    netlist, colours = structure.netlist, community_colours(structure)
    figures = {"network": network_plot(netlist, colours)}
    _legend(figures["network"], _link_keys(netlist), "Neurons are coloured by community")
    if netlist.neurons:
        figures["communities"] = _communities_plot(structure)
    if spatial := [module for module in netlist.modules if places_in(module)]:
        figures["planes"] = _planes_plot(netlist, spatial, colours)
    return figures


def places_in(module: Module) -> dict[str, Point]:
    """Empty unless some neuron was given a place; a place left out is its type's default."""
    places = {}
    if any(neuron.parameters.keys() & {"x", "y"} for neuron in module.neurons):
        for neuron in module.neurons:
            names = (parameter.name for parameter in NEURON_TYPES[neuron.type].parameters)
            if "x" in (values := dict(zip(names, neuron.numbers(), strict=True))):
                places[neuron.id] = values["x"], values["y"]
    return places


def _communities_plot(structure: Structure) -> Figure:
    """Each community is a disc on a ring, and neurons are coloured by module."""
    netlist, found = structure.netlist, structure.found
    figure = Figure((WIDTH_INCHES, WIDTH_INCHES), layout="constrained")
    axes = figure.subplots()
    radii = np.sqrt([len(group) for group in found.groups]) + 0.6
    widths = 2 * radii + 1
    angles = 2 * np.pi * (widths.cumsum() - widths / 2) / widths.sum()
    ring = max(widths.sum() / 5, widths[0] * 0.6) * (len(radii) > 1)
    centres = ring * np.exp(1j * angles)
    places: dict[str, Point] = {}
    for number, (group, centre, radius) in enumerate(
        zip(found.groups, centres, radii, strict=True)
    ):
        ranks = np.arange(len(group))  # along a sunflower's spiral, which fills a disc evenly
        spots = centre + np.sqrt(ranks + 0.5 * (len(group) > 1)) * np.exp(1j * GOLDEN_ANGLE * ranks)
        places |= {name: (spot.real, spot.imag) for name, spot in zip(group, spots, strict=True)}
        if number < len(PALETTE):
            outside = (ring + radius + 0.03 * (ring + radii[0])) * np.exp(1j * angles[number])
            axes.text(outside.real, outside.imag, str(number + 1), ha="center", va="center")
    discs = [Circle((at.real, at.imag), size) for at, size in zip(centres, radii, strict=True)]
    axes.add_collection(PatchCollection(discs, color="0.93", zorder=0))
    colours = {name: PALETTE[n % len(PALETTE)] for name, n in structure.module_of.items()}
    _draw_network(axes, netlist, places, colours)
    gas = [[places[a], places[b]] for module in netlist.modules for a, b in gas_links(module)]
    if len(gas) > MOST_CRISP_LINKS:  # they would hide all else
        gas = []
    axes.add_collection(LineCollection(gas, colors=GAS_COLOURS[1], linestyles=":", zorder=0.5))
    reach = 1.07 * (ring + radii[0])
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    axes.set_title(f"Communities by {found.method}: modularity {found.modularity:.2f}")
    axes.set_axis_off()
    keys = _link_keys(netlist)
    if gas:
        keys.append(Line2D([], [], color=GAS_COLOURS[1], linestyle=":", label="gas"))
    if len(netlist.modules) <= len(PALETTE):
        # A legend would hide a label that starts with an underscore.
        named = zip(netlist.modules, PALETTE, strict=False)
        keys += [Patch(color=colour, label=f" {label(one.name, 18)}") for one, colour in named]
    _legend(figure, keys, "Neurons are coloured by module")
    return figure


def _planes_plot(netlist: Netlist, modules: Sequence[Module], colours: Mapping[str, str]) -> Figure:
    """Each module has a plane of its own, which its gas does not leave."""
    shown = modules[:MOST_PLANES]
    columns = math.ceil(math.sqrt(len(shown)))
    rows, inches = math.ceil(len(shown) / columns), max(WIDTH_INCHES / columns, 3.5)
    figure = Figure((columns * inches, rows * inches + 1))
    figure.subplots_adjust(0.02, 0.8 / figure.get_figheight(), 0.98, 0.96, 0.05, 0.12)
    gases: set[int] = set()
    for number, module in enumerate(shown, 1):
        axes, places, found = (
            figure.add_subplot(rows, columns, number),
            places_in(module),
            clouds(module),
        )
        gases |= {cloud.gas for cloud in found}
        tints = [GAS_COLOURS[cloud.gas] for cloud in found]
        discs = [Circle((cloud.x, cloud.y), cloud.radius) for cloud in found]
        faint = min(0.14, 1 / max(len(found), 1))
        axes.add_collection(PatchCollection(discs, color=tints, alpha=faint, zorder=0))
        stalks = [[places[cloud.emitter], (cloud.x, cloud.y)] for cloud in found]
        axes.add_collection(LineCollection(stalks, colors=tints, linestyles=":", zorder=0.5))
        axes.scatter([c.x for c in found], [c.y for c in found], 220, tints, marker="+", zorder=0.5)
        _draw_network(axes, netlist.replace(fixed=(), newest=module), places, colours)
        axes.set(xlim=(-0.07, 1.07), ylim=(-0.07, 1.07), aspect="equal", xticks=[], yticks=[])
        axes.set_title(label(module.name))
    keys = [Patch(color=GAS_COLOURS[gas], alpha=0.3, label=GAS_NAMES[gas]) for gas in sorted(gases)]
    left_out = f"; the first {MOST_PLANES} of {len(modules)} planes" * (len(modules) > MOST_PLANES)
    title = f"Neurons are coloured by community{left_out}"
    figure.legend(handles=[*_link_keys(netlist), *keys], title=title, ncols=5, loc="lower center")
    return figure


def _draw_network(
    axes: Axes, netlist: Netlist, places: Mapping[str, Point], colours: Mapping[str, str]
) -> None:
    span = float(np.ptp(list(places.values()), axis=0).max()) or 1.0
    paths = draw_links(axes, netlist.connections, places, lambda a, b: _arc(a, b, 0.018 * span))
    if 0 < len(paths) <= MOST_CRISP_LINKS // 10:
        before, at = np.array([path[9:11] for path in paths]).transpose(1, 0, 2)
        heading = (at - before) / np.hypot(*(at - before).T)[:, None]
        size: dict[str, Any] = {"scale": 14, "width": 0.014, "headwidth": 4}
        axes.quiver(*at.T, *heading.T, color="0.35", units="inches", scale_units="inches", **size)
    draw_nodes(axes, places, colours, NODE_AREA * min(1.5, math.sqrt(100 / len(places))))
    if len(netlist.neurons) <= MOST_NAMED_NEURONS:
        for name, place in places.items():
            axes.annotate(label(name, 20), place, (6, 6), textcoords="offset points", fontsize=7)


_ALONG = np.linspace(0, 1, 16)
_BOWED = _ALONG - 0.08j * np.sin(np.pi * _ALONG)


def _arc(start: Point, end: Point, loop_radius: float) -> NDArray[np.float64]:
    """It bows to its right, so that links there and back lie apart."""
    origin, step = complex(*start), complex(*end) - complex(*start)
    path = origin + (step * _BOWED if step else loop_radius * (np.exp(2j * np.pi * _ALONG) - 1))
    return np.column_stack([path.real, path.imag])


def _link_keys(netlist: Netlist) -> list[Artist]:
    keys: list[Artist] = [
        Line2D([], [], color=EXCITES, label="excites"),
        Line2D([], [], color=INHIBITS, label="inhibits"),
    ]
    if ports := sorted({link.port for link in netlist.connections} - {"input"}):
        keys.append(
            Line2D([], [], color="0.3", linestyle=OTHER_PORT, label=f"to {', '.join(ports)}")
        )
    return keys


def _legend(figure: Figure, keys: Sequence[Artist], title: str) -> None:
    figure.legend(handles=keys, title=title, ncols=5, loc="outside lower center")
