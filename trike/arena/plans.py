"""The pages to build from: the materials, then a dimensioned floor plan for each stage."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from robot.description import Body
from sim.layout import Layout, Placed
from sim.maze import Episode, Maze, Plan
from sim.stage import CELLS_A_SIDE, Scale, Stage
from sim.trial import Trial
from trike import directions
from trike.arena.materials import Material
from trike.arena.paper import Page, Paper, cm, with_text
from trike.paths_picture import draw_arena, draw_motion

PLAN_MM = 135
DIMENSION = "#1f4e9c"
_ON_WHITE = {"facecolor": "white", "edgecolor": "none", "pad": 1, "alpha": 0.85}
Point = tuple[float, float]


def plan_pages(
    trials: Sequence[Trial],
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
        "within the sizes above will do. On a plan, a card is a thick stroke, with its outline "
        "folded flat beside it.",
        "",
        *notes,
    ]
    yield from with_text(cover, cover.top_mm, lines)
    for trial in trials:
        stage, layout = trial.stage, trial.layout
        page = Page(paper, f"Floor plan: {stage.name}")
        bottom_mm = page.top_mm - PLAN_MM - 8
        axes = page.window((paper.width_mm - PLAN_MM) / 2, bottom_mm, PLAN_MM, PLAN_MM)
        _draw_plan(axes, layout, body)
        for run in stage.runs:
            draw_motion(axes, layout, run)
        yield from with_text(page, bottom_mm - 20, _instructions(stage, layout, Scale.of(body)))


def _instructions(stage: Stage, layout: Layout, scale: Scale) -> Iterator[str]:
    arena, *things, robot = directions.setting_up(
        layout, stage.runs[0].replace(without=(), changes=())
    )
    yield f"{arena} Walls: {cm(layout.wall_height_m)} tall."
    if stage.maze:
        yield _lengths(stage.maze, scale)
    yield from (f"{number}. {line}" for number, line in enumerate(things, start=1))
    yield robot
    if stage.episode:
        yield _episode(stage.episode)
    for number, run in enumerate(stage.runs, start=1):
        notes = [f"only in the case “{run.case}”"] * bool(run.case)
        notes += [f"without the {name}" for name in run.without]
        for change in run.changes:
            notes += [f"the {change.thing} in the {change.surface}'s look"] * bool(change.surface)
            speed = f"{change.speed:.0%} of the robot's speed"
            notes += [f"the {change.thing} pushed along the dots at {speed}"] * bool(change.speed)
        yield ""
        title = "Each run" if stage.episode else f"Run {number} of {len(stage.runs)}"
        yield ", ".join([title, *notes]) + "."
        yield from directions.goals(run, layout, scale)


def _lengths(maze: Maze, scale: Scale) -> str:
    lengths = "; ".join(cm(*(scale.length * m for m in span_m)) for span_m in maze.lengths_m)
    return f"From trial to trial, change the corridors' lengths. In order, they may be: {lengths}."


def _episode(episode: Episode) -> str:
    text = f"A trial is {episode.runs} runs, and the robot is carried back to the start after each."
    if episode.change_at:
        when = f"In the case “{episode.change_case}”" if episode.change_case else "In each trial"
        text += " {}, the goal changes arm once, at run {} to {}.".format(when, *episode.change_at)
    return text


def _draw_plan(axes: Axes, layout: Layout, body: Body) -> None:
    x_m, y_m, heading_rad = layout.start
    draw_arena(axes, layout)
    if layout.maze:
        _measure_maze(axes, layout.maze)
    else:
        _measure_arena(axes, layout)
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


def _measure_maze(axes: Axes, maze: Plan) -> None:
    axes.set_axis_off()
    for wall in axes.patches:
        wall.set_clip_on(False)
    axes.patches[0].set_linewidth(2.5)
    for corridor in maze.route + maze.dead_ends:
        _dimension(axes, corridor.point(0), corridor.end)
    first = maze.route[0]
    _dimension(axes, *(first.point(first.length_m / 4, s * first.half_width_m) for s in (-1, 1)))


def _measure_arena(axes: Axes, layout: Layout) -> None:
    side_m, (x_m, y_m, _) = layout.arena_m, layout.start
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
    elif place.thing.shape == "line":
        marks = directions.marks_of(place)
        axes.plot(*marks.T, "+", color=DIMENSION)
        centre = tuple(marks[:2].mean(axis=0))
    elif place.thing.shape == "card":
        x_m, y_m, _ = zip(*place.corners[:2], strict=True)
        axes.plot(x_m, y_m, color="black", linewidth=4, solid_capstyle="butt", clip_on=False)
    elif layout.maze:
        last = layout.maze.route[-1]
        centre = last.point(last.length_m + place.radius_m / 2)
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
