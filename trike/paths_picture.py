"""Journeys drawn from above: a column for each stage, a row for each trial, in bands."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon

from controller.documents import blaming
from sim.goals import Run
from sim.layout import Layout, Placed
from sim.looks.builtin import COLOURS
from trike.stand_in import Journey

PANEL_INCHES, STAGES_A_BAND = 2.8, 5
PASSED, FAILED = "tab:green", "tab:red"
OVERHEAD_COLOURS = {"dark": "0.7", "bright": "gold"}
# In the built-in looks' hues, but for those that would be taken for a path.
SURFACE_COLOURS = {"food": "yellowgreen", "trail": "khaki", "obstacle": "slategrey"}


def draw_paths(stages: Mapping[str, Sequence[Sequence[Journey]]], path: Path) -> None:
    with blaming(path):
        paths_figure(stages).savefig(path, dpi=100)


def paths_figure(stages: Mapping[str, Sequence[Sequence[Journey]]]) -> Figure:
    rows, columns = max(len(trials) for trials in stages.values()), min(len(stages), STAGES_A_BAND)
    bands = math.ceil(len(stages) / columns)
    size = max(PANEL_INCHES * columns, 4.6), bands * (PANEL_INCHES * rows + 0.3)
    figure = Figure(size, layout="constrained")
    grid = figure.add_gridspec(bands * rows, columns)
    for number, (stage, trials) in enumerate(stages.items()):
        band, column = divmod(number, columns)
        for row, journeys in enumerate(trials):
            axes = figure.add_subplot(grid[band * rows + row, column])
            axes.set_title("" if row else stage, parse_math=False)
            _draw_trial(axes, journeys)
    figure.supxlabel("Dot: start. Green: passed. Red: failed. Dashed: the paired run.", size=9)
    return figure


def is_paired(run: Run) -> bool:
    return bool(run.without) or any(change.surface for change in run.changes)


def colour_of(place: Placed) -> str | tuple[float, float, float]:
    surface = place.thing.surface or ""
    if place.thing.overhead:
        return OVERHEAD_COLOURS[place.thing.overhead]
    return SURFACE_COLOURS.get(surface) or COLOURS.get(surface, "slategrey")


def draw_arena(axes: Axes, layout: Layout) -> None:
    """What the robot could sense, in metres. What only the light sensor can is an outline."""
    axes.set(xlim=(0, layout.arena_m), ylim=(0, layout.arena_m), xticks=[], yticks=[], aspect=1)
    if layout.maze:
        axes.set_facecolor("0.93")
        axes.add_patch(Polygon(layout.maze.outline, facecolor="white", edgecolor="black"))
    for place in layout.things:
        if place.thing.surface or place.thing.overhead:
            outline = _outline(place, 2 * layout.arena_m)
            outline.set(color=colour_of(place), fill=bool(place.thing.surface))
            axes.add_patch(outline)


def draw_motion(axes: Axes, layout: Layout, run: Run) -> None:
    for place in layout.things:
        if run.change_of(place.thing.name).speed:
            arrow = {"arrowstyle": "->", "color": colour_of(place), "linestyle": ":"}
            axes.annotate("", layout.after(place, 1, math.inf)[1:3], place[1:3], arrowprops=arrow)


def _draw_trial(axes: Axes, journeys: Sequence[Journey]) -> None:
    trial = journeys[0].trial
    draw_arena(axes, trial.layout)
    for journey in journeys:
        draw_motion(axes, trial.layout, journey.run)
        colour = PASSED if journey.succeeded else FAILED
        for leg in journey.legs:
            x_m, y_m, _ = zip(*leg, strict=True)
            axes.plot(x_m, y_m, "--" if is_paired(journey.run) else "-", color=colour, lw=1.2)
    axes.plot(*trial.layout.start[:2], "o", color="black", markersize=4)
    notes = [trial.case] if trial.case else []
    notes += [f"{journeys[0].passed} of {trial.counted} runs right"] * bool(trial.stage.episode)
    axes.set_xlabel(": ".join(notes), size=9, parse_math=False)


def _outline(place: Placed, far_m: float) -> Circle | Polygon:
    if place.thing.shape == "line":
        points = place.points
        ahead = np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0)
        left = place.width_m / 2 * ahead[:, ::-1] * (-1, 1) / np.hypot(*ahead.T)[:, None]
        inner, outer = (np.vstack([side, side[:1]]) for side in (points + left, points - left))
        return Polygon(np.vstack([outer, inner[::-1]]), linewidth=0)
    if place.thing.shape == "card":
        # Folded flat, so that its outline shows: towards its front if a wall is behind it.
        way = np.array([math.cos(place.facing_rad), math.sin(place.facing_rad)])
        way *= -1 if place.thing.on_wall else 1
        return Polygon([(x_m, y_m) + up_m * way for x_m, y_m, up_m in place.corners])
    if place.thing.shape != "band":
        return Circle((place.x_m, place.y_m), place.radius_m)
    dx, dy = far_m * math.cos(place.facing_rad), far_m * math.sin(place.facing_rad)
    corners = [(-dy, dx), (dx - dy, dy + dx), (dx + dy, dy - dx), (dy, -dx)]
    return Polygon([(place.x_m + x, place.y_m + y) for x, y in corners])
