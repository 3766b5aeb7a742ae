"""A stage as a picture: a few of its trials from above, beside what the robot's camera sees."""

import math
from collections.abc import Iterator
from dataclasses import replace

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from evolve.problem import FINAL
from robot.description import Robot
from sim.block import Course
from sim.layout import Pose
from sim.looks.looks import Looks
from sim.looks.palette import mix_palette
from sim.stage import Scale, Stage
from sim.trial import Trial, TrialKey, draw_trial
from sim.virtual import PICTURE_SIZE
from trike.paths_picture import draw_arena, draw_motion
from trike.report.filming import views_of
from trike.report.parts import label

TRIALS, PANEL_INCHES = 4, 2.6
CLOSE_M = 0.5  # for the default body


def stage_figure(
    stage: Stage, robot: Robot, looks: Looks, retina: tuple[int, int], seed: int
) -> Figure:
    """A column for each trial. Where they have several runs, the columns take them in turn."""
    figure = Figure((PANEL_INCHES * TRIALS, 4.1 * PANEL_INCHES), layout="constrained")
    panels = figure.subplots(5, TRIALS, height_ratios=[4, 3, 3, 3, 3])
    figure.suptitle(label(stage.name, 60))
    for number, (above, *seen) in enumerate(panels.T):
        trial = draw_trial(stage, robot, looks, TrialKey(seed, FINAL, number))
        runs = stage.runs_of(trial.case)
        run = number // (len(stage.cases) or 1) % len(runs)
        course, close = Course(stage, runs[run], robot), _closer(trial, robot)
        notes = [f"trial {number + 1}", trial.case, f"run {run + 1}" * (len(runs) > 1)]
        above.set_title(label(", ".join(filter(None, notes)), 30), size=9)
        _draw_from_above(above, course, trial, close)
        closer = replace(trial, layout=trial.layout._replace(start=close))
        for column, size in enumerate((PICTURE_SIZE, retina)):
            views = views_of(
                course, [trial, closer], mix_palette(looks, stage.surfaces, size), size
            )
            for axes, view in zip(seen[column::2], views, strict=True):
                axes.imshow(view, extent=(0, 4, 0, 3), interpolation="nearest")
                axes.set(xticks=[], yticks=[])
    for axes, title in zip(panels[:, 0], _row_titles(retina), strict=True):
        axes.set_ylabel(title, size=9)
    return figure


def _row_titles(retina: tuple[int, int]) -> Iterator[str]:
    yield "from above"
    for where in ("at the start", "at the dotted robot"):
        yield f"camera {where}"
        yield "its {}x{} retina".format(*retina)


def _closer(trial: Trial, robot: Robot) -> Pose:
    """Before a maze's first junction or the first thing to be seen, or else turned round."""
    layout, (x_m, y_m, heading_rad) = trial.layout, trial.layout.start
    close_m = CLOSE_M * Scale.of(robot.body).length
    if layout.maze:
        first = layout.maze.route[0]
        return Pose(*first.point(max(first.length_m - first.half_width_m - close_m, 0)), 0)
    for place in layout.things:
        if place.thing.surface and place.thing.shape != "line":
            way_m = max(math.dist(place[1:3], (x_m, y_m)) - close_m, 0)
            heading_rad = math.atan2(place.y_m - y_m, place.x_m - x_m)
            x_m, y_m = x_m + way_m * math.cos(heading_rad), y_m + way_m * math.sin(heading_rad)
            return Pose(x_m, y_m, heading_rad)
    return Pose(x_m, y_m, heading_rad + math.pi)


def _draw_from_above(axes: Axes, course: Course, trial: Trial, close: Pose) -> None:
    layout, radius_m = trial.layout.during(course.run), course.robot.body.radius_m
    draw_arena(axes, layout)
    draw_motion(axes, layout, course.run)
    for (x_m, y_m, heading_rad), style in ((close, ":"), (layout.start, "-")):
        axes.add_patch(Circle((x_m, y_m), radius_m, fill=False, linestyle=style))
        nose = (
            x_m + 2 * radius_m * math.cos(heading_rad),
            y_m + 2 * radius_m * math.sin(heading_rad),
        )
        axes.plot(*zip((x_m, y_m), nose, strict=True), style, color="black", linewidth=1)
    axes.set_xlabel(f"{layout.arena_m:.1f} m", size=9)
