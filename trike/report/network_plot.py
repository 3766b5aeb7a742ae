"""A Netlist as a diagram: senses on the left, a band for each module, outputs on the right."""

from collections import defaultdict

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray

from controller.netlist import Netlist
from trike.report.parts import label
from trike.report.plots import ROW_INCHES, WIDTH_INCHES

MOST_INCHES = 30
SENSES_X, NEURONS_X, OUTPUTS_X = 0.0, 1.0, 2.0
MODULE_GAP = 0.9  # in rows; it holds the module's name
EXCITES, INHIBITS, MIXED = "tab:blue", "tab:red", "0.55"
Point = tuple[float, float]


def network_plot(netlist: Netlist) -> Figure:
    # A level's pixels are one node for each channel: "4x4.r1c2.redness" joins "4x4 redness".
    read = {link.source for link in netlist.connections}
    senses = {name: " ".join(name.split(".")[::2]) for name in netlist.inputs if name in read}
    groups = list(dict.fromkeys(senses.values()))
    rows = len(netlist.neurons) + MODULE_GAP * len(netlist.modules)
    inches = min(0.8 + ROW_INCHES * max(rows, len(groups), 3), MOST_INCHES)
    figure = Figure((WIDTH_INCHES, inches), layout="constrained")
    axes = figure.subplots()
    axes.set(xlim=(-0.45, 2.25), ylim=(rows, 0))
    axes.set_axis_off()

    places: dict[str, Point] = {}
    for x, names, side in ((SENSES_X, groups, -1), (OUTPUTS_X, list(netlist.outputs), 1)):
        for number, name in enumerate(names):
            places[name] = x, y = x, (number + 0.5) * rows / len(names)
            axes.text(x + 0.04 * side, y, name, ha="right" if side < 0 else "left", va="center")
    top = 0.0
    for module in netlist.modules:
        for number, neuron in enumerate(module.neurons):
            places[neuron.id] = NEURONS_X, top + MODULE_GAP + number + 0.35
        bottom = top + MODULE_GAP + len(module.neurons)
        axes.fill_between([0.68, 1.32], top + 0.1, bottom - 0.1, color="0.93", zorder=0)
        axes.text(NEURONS_X, top + 0.5, label(module.name), ha="center", va="center", weight="bold")
        top = bottom

    bundles = defaultdict(list)
    for link in netlist.connections:
        bundles[senses.get(link.source, link.source), link.target].append(link.weight)
    lines = LineCollection(
        [_curve(places[source], places[target]) for source, target in bundles],
        colors=[
            EXCITES if min(w) >= 0 else INHIBITS if max(w) <= 0 else MIXED for w in bundles.values()
        ],
        linewidths=[min(0.3 + 0.4 * float(np.linalg.norm(w)), 3) for w in bundles.values()],
        alpha=0.6,
        zorder=1,
    )
    axes.add_collection(lines)
    xs, ys = zip(*places.values(), strict=True)
    axes.scatter(xs, ys, s=70, c="white", edgecolors="black", zorder=2)
    return figure


def _curve(start: Point, end: Point) -> NDArray[np.float64]:
    """Between neurons, a link bows to the right on its way down and to the left on its way up."""
    along = np.linspace(0, 1, 24)
    (x, y), (across, down) = start, np.subtract(end, start)
    if start == end:
        turn = 2 * np.pi * along
        return np.column_stack([x + 0.04 * (1 - np.cos(turn)), y + 0.25 * np.sin(turn)])
    if across:
        return np.column_stack([x + across * along, y + down * (1 - np.cos(np.pi * along)) / 2])
    bow = np.sign(down) * min(0.06 + 0.025 * abs(down), 0.3)
    return np.column_stack([x + bow * np.sin(np.pi * along), y + down * along])
