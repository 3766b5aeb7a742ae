"""A trial in words, for someone with a tape measure.

Seen from outside the arena's near wall, x runs from the left wall and y from the near one.
"""

import math

from sim.curves import Doubles
from sim.goals import DEAD_END
from sim.layout import Layout, Placed, Pose
from sim.maze import LEFT, RIGHT, Plan
from sim.stage import CELLS_A_SIDE, WALL, Goal, Run, Scale
from sim.trial import Trial

BEARINGS = "Stand outside one wall, and keep to it: that is the near wall."
MARKS_A_LINE = 20
_SIDES = {LEFT: "left", RIGHT: "right"}
_MOVES = {
    "stop": "stands still",
    "forward": "drives forward",
    "reverse": "reverses",
    "left": "turns left",
    "right": "turns right",
}


def setting_up(layout: Layout, run: Run) -> list[str]:
    """A line for the arena, one for each thing, and one for the robot."""
    things = [_thing(place, layout, run) for place in layout.things]
    if layout.maze:
        return [_maze(layout.maze), *things, _start_in_maze(layout.start, layout.maze)]
    aim = _on_the_wall(layout.start, layout.arena_m)
    return [
        f"Arena: {_cm(layout.arena_m)} square, with nothing in it but what is listed.",
        *things,
        f"Robot: the middle of its axle {_point(*layout.start[:2])}, aimed at {aim}.",
    ]


def run_of_episode(trial: Trial, run: int, scale: Scale) -> list[str]:
    maze, episode = trial.in_run(run).layout.maze, trial.stage.episode
    assert maze and episode
    arm = f"the end of the {_SIDES[maze.turns[0]]} arm"
    lines = [f"Move the goal to {arm}." if run == trial.changed_run else f"The goal is at {arm}."]
    if run:
        lines.append("Carry the robot back to the start. It remembers the runs before.")
    lines.append(
        f"Once it has been at either arm's end for {episode.linger_s * scale.time:.1f} s, press Q."
    )
    if not trial.counts(run):
        lines.append("It cannot know the arm yet, so this run's verdict will not count.")
    if not run:
        lines.append(f"If you repeat a run or break off, all {episode.runs} begin again.")
    return lines


def goals(run: Run, layout: Layout, scale: Scale) -> list[str]:
    solids = {place.thing.name for place in layout.things if place.thing.is_solid}
    lines = [
        f"It passes if, in {run.seconds * scale.time:.0f} s, measured at the middle of its axle:"
    ]
    for goal in run.goals:
        limit = f", within the first {goal.within_s * scale.time:.0f} s" if goal.within_s else ""
        lines.append(f"- it {_goal(goal, goal.thing in solids, layout, scale)}{limit}")
    return lines + ["Nothing counts once it has got there, and Q ends the run."] * run.until_met


def marks_of(line: Placed) -> Doubles:
    return line.points[:: len(line.points) // MARKS_A_LINE]


def _goal(goal: Goal, is_solid: bool, layout: Layout, scale: Scale) -> str:
    on_end, depth = _on_end(goal.for_s * scale.time), _cm(abs(goal.depth_m) * scale.length)
    match goal.rule:
        case "cover":
            return (
                f"visits {goal.cells} of the {CELLS_A_SIDE**2} squares, each "
                f"{_cm(layout.arena_m / CELLS_A_SIDE)} wide, of a chessboard that fills the arena"
            )
        case "follow":
            laps = "a lap" if goal.laps == 1 else f"{goal.laps:g} laps"
            stray = _cm((goal.within_m or 0) * scale.length)
            return f"goes {laps} of the {goal.thing}, either way, and is never {stray} from it"
        case "sequence":
            return (
                f"{'never does' if goal.forbidden else 'does'} this: "
                f"{', then '.join(_MOVES[move] for move in goal.phases)}; each{on_end} or more, "
                f"with at most {round(goal.gap_s * scale.time, 1):g} s between them"
            )
        case "choose":
            return f"gets {depth} into the arm that has the {goal.thing} before it does the other"
    if goal.thing == WALL:
        return "never drives against a wall" + _on_end(goal.for_s)
    verb = {"avoid": "is never", "dwell": "stays", "reach": "gets"}[goal.rule]
    if goal.is_relative:
        way = _cm((goal.nearer_m or goal.further_m or 0) * scale.length)
        side = "nearer to" if goal.nearer_m else "further from"
        return f"{verb} {way} {side} the {goal.thing} than at the start{on_end}"
    if goal.rule == "avoid" and is_solid and not goal.depth_m:
        return f"never touches any {goal.thing}{on_end}, with any part of its body"
    place = f"{depth} into" if goal.depth_m > 0 else f"within {depth} of" if goal.depth_m else "in"
    return (
        f"{verb} {place} {'a dead end' if goal.thing == DEAD_END else f'the {goal.thing}'}{on_end}"
    )


def _thing(place: Placed, layout: Layout, run: Run) -> str:
    thing, where, change = place.thing, _where(place, layout), run.change_of(place.thing.name)
    name = thing.name.capitalize()
    if thing.name in run.without:
        return f"Take away the {thing.name}, but remember its place: {where}."
    if change.speed:
        where += (
            f". As the robot starts, push it with a stick straight through the robot's starting "
            f"point, at {change.speed:.0%} of the robot's speed, until it meets a wall"
        )
    if change.surface:
        return f"In the place of the {thing.name}, one with the {change.surface}'s look: {where}."
    if thing.surface:
        return f"{name}: {where}."
    if thing.is_solid:
        return f"{name}, solid but unseen, as of clear plastic: {where}."
    if thing.overhead:
        return f"{name}, {thing.overhead} to the light sensor but unseen by the camera: {where}."
    return f"Imagine the {thing.name}, and put nothing there: {where}."


def _maze(maze: Plan) -> str:
    turns = [
        f"a T-junction, with a dead end {_cm(dead_end.length_m)} long to the {_SIDES[-turn]}; "
        f"{_SIDES[turn]} for {_cm(corridor.length_m)} to "
        for turn, corridor, dead_end in zip(maze.turns, maze.route[1:], maze.dead_ends, strict=True)
    ]
    half_m = maze.route[0].half_width_m
    return (
        f"Maze: corridors {_cm(2 * half_m)} wide, measured along their middles, and closed "
        f"{_cm(half_m)} beyond each end. From the start, {_cm(maze.route[0].length_m)} to "
        f"{''.join(turns)}the end."
    )


def _start_in_maze(start: Pose, maze: Plan) -> str:
    """The first corridor runs along the x axis."""
    back_m, _, _, left_m = maze.route[0].rectangle
    askew_deg = math.degrees(start.heading_rad)
    return (
        f"Robot: the middle of its axle {_cm(start.x_m - back_m)} from the wall behind it and "
        f"{_cm(left_m - start.y_m)} from the wall on its left, aimed {abs(askew_deg):.0f}° to the "
        f"{'left' if askew_deg > 0 else 'right'} of straight along the corridor."
    )


def _on_end(seconds: float) -> str:
    return f" for {round(seconds, 1):g} s on end" if seconds else ""


def _where(place: Placed, layout: Layout) -> str:
    arena_m = layout.arena_m
    if place.thing.at_maze_end:
        return f"{_cm(2 * place.radius_m)} across, at the end"
    if place.thing.shape == "line":
        marks = ", ".join(f"({100 * x_m:.0f}, {100 * y_m:.0f})" for x_m, y_m in marks_of(place))
        return (
            f"a smooth, closed line {_cm(place.width_m)} wide through these marks, in cm from the "
            f"left wall and from the near wall: {marks}"
        )
    if place.thing.shape == "card":
        card = f"an upright {place.thing.outline} of card, {_cm(2 * place.radius_m)} wide at its "
        card += f"base and {_cm(place.height_m)} tall"
        if place.thing.on_wall:
            behind = _on_the_wall(Pose(place.x_m, place.y_m, place.facing_rad), arena_m)
            return f"{card}, on the floor and flat against {behind}, to its middle"
        one, other = (_point(*corner[:2]) for corner in place.corners[:2])
        return f"{card}, with one end {one}, and the other {other}"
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
