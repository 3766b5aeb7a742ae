"""Journeys drawn from above: a column for each stage, a row for each trial."""

import math
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon

from controller.documents import blaming
from sim.layout import Layout, Placed
from trike.stand_in import Journey

PANEL_INCHES = 2.8
PASSED, FAILED = "tab:green", "tab:red"
OVERHEAD_COLOURS = {"dark": "0.7", "bright": "gold", None: "slategrey"}


def draw_paths(stages: Mapping[str, Sequence[Sequence[Journey]]], path: Path) -> None:
    with blaming(path):
        paths_figure(stages).savefig(path, dpi=100)


def paths_figure(stages: Mapping[str, Sequence[Sequence[Journey]]]) -> Figure:
    rows = max(len(trials) for trials in stages.values())
    figure = Figure((PANEL_INCHES * len(stages), PANEL_INCHES * rows + 0.3), layout="constrained")
    panels = figure.subplots(rows, len(stages), squeeze=False)
    for column, (stage, trials) in zip(panels.T, stages.items(), strict=True):
        column[0].set_title(stage, parse_math=False)
        for axes, journeys in zip(column, trials, strict=False):
            _draw_trial(axes, journeys)
    figure.supxlabel("Dot: start. Green: passed. Red: failed. Dashed: the paired run.", size=9)
    return figure


def draw_arena(axes: Axes, layout: Layout, without: Collection[str] = ()) -> None:
    """What the robot could see, in metres."""
    axes.set(xlim=(0, layout.arena_m), ylim=(0, layout.arena_m), xticks=[], yticks=[], aspect=1)
    for place in layout.things:
        if place.thing.surface and place.thing.name not in without:
            outline = _outline(place, 2 * layout.arena_m)
            outline.set_color(OVERHEAD_COLOURS[place.thing.overhead])
            axes.add_patch(outline)


def _draw_trial(axes: Axes, journeys: Sequence[Journey]) -> None:
    layout = journeys[0].layout
    draw_arena(axes, layout)
    for journey in journeys:
        x_m, y_m, _ = zip(*journey.path, strict=True)
        colour = PASSED if journey.succeeded else FAILED
        axes.plot(x_m, y_m, "--" if journey.run.without else "-", color=colour, linewidth=1.2)
    axes.plot(*layout.start[:2], "o", color="black", markersize=4)


def _outline(place: Placed, far_m: float) -> Circle | Polygon:
    if place.thing.shape != "band":
        return Circle((place.x_m, place.y_m), place.radius_m)
    dx, dy = far_m * math.cos(place.facing_rad), far_m * math.sin(place.facing_rad)
    corners = [(-dy, dx), (dx - dy, dy + dx), (dx + dy, dy - dx), (dy, -dx)]
    return Polygon([(place.x_m + x, place.y_m + y) for x, y in corners])
