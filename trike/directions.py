"""A trial in words, for someone with a tape measure.

Seen from outside the arena's near wall, x runs from the left wall and y from the near one.
"""

import math

from sim.layout import Layout, Placed, Pose
from sim.stage import CELLS_A_SIDE, WALL, Goal, Run, Scale

BEARINGS = "Stand outside one wall, and keep to it: that is the near wall."


def setting_up(layout: Layout, run: Run) -> list[str]:
    lines = [f"Arena: {_cm(layout.arena_m)} square, with nothing in it but what is listed."]
    for place in layout.things:
        name, where = place.thing.name, _where(place, layout.arena_m)
        if name in run.without:
            lines.append(f"Take away the {name}, but remember its place: {where}.")
        elif place.thing.surface:
            lines.append(f"{name.capitalize()}: {where}.")
        elif place.thing.shape == "post":
            lines.append(f"{name.capitalize()}, solid but unseen, as of clear plastic: {where}.")
        else:
            lines.append(f"Imagine the {name}, and put nothing there: {where}.")
    aim = _on_the_wall(layout.start, layout.arena_m)
    return [*lines, f"Robot: the middle of its axle {_point(*layout.start[:2])}, aimed at {aim}."]


def goals(run: Run, layout: Layout, scale: Scale) -> list[str]:
    posts = {place.thing.name for place in layout.things if place.thing.shape == "post"}
    return [
        f"It passes if, in {run.seconds * scale.time:.0f} s, measured at the middle of its axle:",
        *(f"- it {_goal(goal, goal.thing in posts, layout, scale)}" for goal in run.goals),
    ]


def _goal(goal: Goal, is_post: bool, layout: Layout, scale: Scale) -> str:
    if goal.rule == "cover":
        return (
            f"visits {goal.cells} of the {CELLS_A_SIDE**2} squares, each "
            f"{_cm(layout.arena_m / CELLS_A_SIDE)} wide, of a chessboard that fills the arena"
        )
    if goal.thing == WALL:
        return "never drives against a wall" + _on_end(goal.for_s)
    on_end, depth = _on_end(goal.for_s * scale.time), _cm(abs(goal.depth_m) * scale.length)
    if goal.rule == "avoid" and is_post and not goal.depth_m:
        return f"never touches any {goal.thing}{on_end}, with any part of its body"
    place = f"{depth} into" if goal.depth_m > 0 else f"within {depth} of" if goal.depth_m else "in"
    verb = {"avoid": "is never", "dwell": "stays", "reach": "gets"}[goal.rule]
    return f"{verb} {place} the {goal.thing}{on_end}"


def _on_end(seconds: float) -> str:
    return f" for {round(seconds, 1):g} s on end" if seconds else ""


def _where(place: Placed, arena_m: float) -> str:
    if place.thing.shape == "band":
        one, other = (
            _on_the_wall(Pose(place.x_m, place.y_m, place.facing_rad + turn), arena_m)
            for turn in (math.pi / 2, -math.pi / 2)
        )
        return f"all that lies ahead of the robot beyond a line from {one}, to {other}"
    tall = f" and {_cm(place.height_m)} tall" if place.thing.shape == "post" else ""
    return f"{_cm(2 * place.radius_m)} across{tall}, its middle {_point(place.x_m, place.y_m)}"


def _on_the_wall(pose: Pose, arena_m: float) -> str:
    """Where a line from this pose meets a wall."""
    x_m, y_m, heading_rad = pose
    dx, dy = math.cos(heading_rad), math.sin(heading_rad)
    to_side_m, to_end_m = (
        (arena_m * (step > 0) - now_m) / step if step else math.inf
        for now_m, step in ((x_m, dx), (y_m, dy))
    )
    if to_side_m < to_end_m:
        wall = "right" if dx > 0 else "left"
        return f"the {wall} wall {_cm(y_m + dy * to_side_m)} from the near wall"
    wall = "far" if dy > 0 else "near"
    return f"the {wall} wall {_cm(x_m + dx * to_end_m)} from the left wall"


def _point(x_m: float, y_m: float) -> str:
    return f"{_cm(x_m)} from the left wall and {_cm(y_m)} from the near wall"


def _cm(length_m: float) -> str:
    return f"{100 * length_m:.0f} cm"
