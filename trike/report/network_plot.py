"""A Netlist as a diagram: senses on the left, a band for each module, outputs on the right."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray

from controller.netlist import Connection, Netlist
from trike.report.parts import label
from trike.report.plots import ROW_INCHES, WIDTH_INCHES

MOST_INCHES = 30
SENSES_X, NEURONS_X, OUTPUTS_X = 0.0, 1.0, 2.0
MODULE_GAP = 0.9  # in rows; it holds the module's name
EXCITES, INHIBITS, MIXED = "tab:blue", "tab:red", "0.55"
OTHER_PORT = (0, (3, 1.5))  # dashes
NODE_AREA = 70.0
MOST_CRISP_LINKS = 1500  # more are drawn faint, and as a bitmap
Point = tuple[float, float]
Route = Callable[[Point, Point], NDArray[np.float64]]


def network_plot(netlist: Netlist, colours: Mapping[str, str] | None = None) -> Figure:
    # A level's pixels are one node for each channel: "4x4.r1c2.redness" joins "4x4 redness".
    read = {link.source for link in netlist.connections}
    senses = {name: _sense(name) for name in netlist.inputs if name in read}
    groups = list(dict.fromkeys(senses.values()))
    rows = max(len(netlist.neurons) + MODULE_GAP * len(netlist.modules), 1)
    inches = min(0.8 + ROW_INCHES * max(rows, len(groups), 3), MOST_INCHES)
    figure = Figure((WIDTH_INCHES, inches), layout="constrained")
    axes = figure.subplots()
    axes.set(xlim=(-0.45, 2.25), ylim=(rows, 0))
    axes.set_axis_off()

    ends: dict[tuple[float, str], Point] = {}
    for x, names, side in ((SENSES_X, groups, -1), (OUTPUTS_X, list(netlist.outputs), 1)):
        for number, name in enumerate(names):
            ends[x, name] = x, y = x, (number + 0.5) * rows / len(names)
            align = "right" if side < 0 else "left"
            axes.text(x + 0.04 * side, y, label(name, 18), ha=align, va="center")
    places: dict[str, Point] = {}
    top = 0.0
    for module in netlist.modules:
        for number, neuron in enumerate(module.neurons):
            places[neuron.id] = NEURONS_X, top + MODULE_GAP + number + 0.35
        bottom = top + MODULE_GAP + len(module.neurons)
        axes.fill_between([0.68, 1.32], top + 0.1, bottom - 0.1, color="0.93", zorder=0)
        if (bottom - top) * inches / rows > ROW_INCHES / 2:
            name = label(module.name)
            axes.text(NEURONS_X, top + 0.5, name, ha="center", va="center", weight="bold")
        top = bottom

    outer = {name: ends[SENSES_X, group] for name, group in senses.items()}
    outer |= {name: ends[OUTPUTS_X, name] for name in netlist.outputs}
    draw_links(axes, netlist.connections, places | outer, _curve)
    draw_nodes(axes, outer, {})
    draw_nodes(axes, places, colours or {}, min(NODE_AREA, (72 * inches / rows) ** 2 + 4))
    return figure


def draw_links(
    axes: Axes, links: Iterable[Connection], places: Mapping[str, Point], route: Route
) -> list[NDArray[np.float64]]:
    """Those with a place for both ends, bundled where they share them. Gives the paths drawn."""
    bundles = defaultdict(list)
    for link in links:
        if link.source in places and link.target in places:
            key = places[link.source], places[link.target], link.port == "input"
            bundles[key].append(link.weight)
    paths = [route(start, end) for start, end, _ in bundles]
    crowding = max(len(paths) / MOST_CRISP_LINKS, 1)
    for to_input in (True, False):
        chosen = [
            (path, weights)
            for path, (key, weights) in zip(paths, bundles.items(), strict=True)
            if key[-1] == to_input
        ]
        lines = LineCollection(
            [path for path, _ in chosen],
            colors=[
                EXCITES if min(w) >= 0 else INHIBITS if max(w) <= 0 else MIXED for _, w in chosen
            ],
            linewidths=[min(0.3 + 0.4 * math.hypot(*w), 3) for _, w in chosen],
            linestyles="solid" if to_input else [OTHER_PORT],
            alpha=max((0.6 if to_input else 0.9) / crowding, 0.03),
            rasterized=crowding > 1,
            zorder=1,
        )
        axes.add_collection(lines, autolim=False)
    return paths


def draw_nodes(
    axes: Axes, places: Mapping[str, Point], colours: Mapping[str, str], area: float = NODE_AREA
) -> None:
    xs, ys = np.reshape(list(places.values()), (-1, 2)).T
    fills = [colours.get(name, "white") for name in places]
    rim = math.sqrt(area / NODE_AREA)
    axes.scatter(xs, ys, s=area, c=fills, edgecolors="black", linewidths=rim, zorder=2)


def _sense(name: str) -> str:
    parts = name.split(".")
    return " ".join(parts[::2]) if len(parts) == 3 else name


_ALONG = np.linspace(0, 1, 24)
_EASED, _BOWED = (1 - np.cos(np.pi * _ALONG)) / 2, np.sin(np.pi * _ALONG)


def _curve(start: Point, end: Point) -> NDArray[np.float64]:
    """Between neurons, a link bows to the right on its way down and to the left on its way up."""
    (x, y), across, down = start, end[0] - start[0], end[1] - start[1]
    if start == end:
        turn = 2 * np.pi * _ALONG
        return np.column_stack([x + 0.04 * (1 - np.cos(turn)), y + 0.25 * np.sin(turn)])
    if across:
        return np.column_stack([x + across * _ALONG, y + down * _EASED])
    bow = math.copysign(min(0.06 + 0.025 * abs(down), 0.3), down)
    return np.column_stack([x + bow * _BOWED, y + down * _ALONG])
