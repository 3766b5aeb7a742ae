"""The pages to build from: the materials, then a dimensioned floor plan for each stage."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from robot.description import Body
from sim.layout import Layout, Placed
from sim.stage import CELLS_A_SIDE, Scale, Stage
from trike import directions
from trike.arena.materials import Material
from trike.arena.paper import Page, Paper, cm, with_text
from trike.paths_picture import draw_arena

PLAN_MM = 135
DIMENSION = "#1f4e9c"
_ON_WHITE = {"facecolor": "white", "edgecolor": "none", "pad": 1, "alpha": 0.85}
Point = tuple[float, float]


def plan_pages(
    layouts: Mapping[Stage, Layout],
    body: Body,
    materials: Sequence[Material],
    notes: Sequence[str],
    paper: Paper,
) -> Iterator[Page]:
    cover = Page(paper, "What to build")
    lines = [
        f"For a robot {cm(2 * body.radius_m)} across that drives at {cm(body.speed_m_s)}/s.",
        "",
    ]
    for item, quantity, size, make, stages in materials:
        lines += [
            f"☐ {quantity} \u00d7 {item}: {size}",
            f"    Make: {make}.",
            f"    For: {stages}",
            "",
        ]
    lines += [
        "Record in the finished arena, under the light in which the robot will drive: it learns "
        "the colours that it is shown. Each plan is one example of its stage, and any other "
        "within the sizes above will do.",
        "",
        *notes,
    ]
    yield from with_text(cover, cover.top_mm, lines)
    for stage, layout in layouts.items():
        page = Page(paper, f"Floor plan: {stage.name}")
        bottom_mm = page.top_mm - PLAN_MM - 8
        axes = page.window((paper.width_mm - PLAN_MM) / 2, bottom_mm, PLAN_MM, PLAN_MM)
        _draw_plan(axes, layout, body)
        yield from with_text(page, bottom_mm - 20, _instructions(stage, layout, Scale.of(body)))


def _instructions(stage: Stage, layout: Layout, scale: Scale) -> Iterator[str]:
    arena, *things, robot = directions.setting_up(layout, stage.runs[0].replace(without=()))
    yield f"{arena} Walls: {cm(layout.wall_height_m)} tall."
    yield from (f"{number}. {line}" for number, line in enumerate(things, start=1))
    yield robot
    for number, run in enumerate(stage.runs, start=1):
        yield ""
        without = f", without the {' and the '.join(run.without)}" if run.without else ""
        yield f"Run {number} of {len(stage.runs)}{without}."
        yield from directions.goals(run, layout, scale)


def _draw_plan(axes: Axes, layout: Layout, body: Body) -> None:
    side_m, (x_m, y_m, heading_rad) = layout.arena_m, layout.start
    draw_arena(axes, layout)
    marks_m = np.linspace(0, side_m, CELLS_A_SIDE + 1)
    for axis, wall in ((axes.xaxis, "left"), (axes.yaxis, "near")):
        axis.set_ticks(marks_m, [f"{100 * mark_m:.0f}" for mark_m in marks_m])
        axis.set_label_text(f"cm from the {wall} wall")
    axes.set_axisbelow(True)
    axes.grid(color="0.88", linewidth=0.5)
    axes.spines[:].set_linewidth(2.5)
    beyond_m = 1.04 * side_m
    _dimension(axes, (0, beyond_m), (side_m, beyond_m))
    _dimension(axes, (beyond_m, 0), (beyond_m, side_m))

    for number, place in enumerate(layout.things, start=1):
        _mark_thing(axes, number, place, layout)
    axes.add_patch(
        Circle((x_m, y_m), body.radius_m, facecolor="white", edgecolor="black", zorder=2)
    )
    nose_m = 1.8 * body.radius_m
    nose = x_m + nose_m * math.cos(heading_rad), y_m + nose_m * math.sin(heading_rad)
    axes.annotate(
        "", nose, (x_m, y_m), arrowprops={"arrowstyle": "-|>", "color": "black", "shrinkA": 0}
    )
    _dimension(axes, (0, y_m), (x_m, y_m))
    _dimension(axes, (x_m, 0), (x_m, y_m))


def _mark_thing(axes: Axes, number: int, place: Placed, layout: Layout) -> None:
    centre = place.x_m, place.y_m
    style = "-" if place.thing.surface else "--"
    if place.thing.shape == "band":
        along = np.array([-math.sin(place.facing_rad), math.cos(place.facing_rad)])
        axes.axline(centre, tuple(centre + along), color="black", linewidth=0.8, linestyle=style)
        if math.dist(centre, layout.start[:2]):
            _dimension(axes, layout.start[:2], centre)
        inwards = math.copysign(1, along @ (layout.arena_m / 2 - np.array(centre)))
        centre = tuple(centre + inwards * along * layout.arena_m / 3)
    else:
        axes.add_patch(Circle(centre, place.radius_m, fill=False, linewidth=0.8, linestyle=style))
        for end in ((0, place.y_m), (place.x_m, 0)):
            axes.plot(*zip(centre, end, strict=True), ":", color=DIMENSION, linewidth=0.6, zorder=1)
    badge = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "linewidth": 0.5}
    axes.text(*centre, str(number), ha="center", va="center", size=8, bbox=badge)


def _dimension(axes: Axes, start: Point, end: Point) -> None:
    arrow = {"arrowstyle": "<->", "color": DIMENSION, "shrinkA": 0, "shrinkB": 0, "linewidth": 0.7}
    axes.annotate("", end, start, arrowprops=arrow, annotation_clip=False)
    upright = abs(end[1] - start[1]) > abs(end[0] - start[0])
    axes.annotate(
        f"{100 * math.dist(start, end):.0f} cm",
        ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2),
        (7, 0) if upright else (0, 6),
        textcoords="offset points",
        ha="center",
        va="center",
        rotation=90 * upright,
        size=8,
        color=DIMENSION,
        bbox=_ON_WHITE,
        annotation_clip=False,
    )
