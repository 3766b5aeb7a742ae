"""The driver that shows a stage can be done. It knows the pose and the layout, and picks its way
of driving by a run's first goal. Wall followers, which must fail a maze, drive in the same way."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from controller.kernel import new_record
from robot.switching import whole_ticks
from sim.block import Block
from sim.goals import Goal
from sim.kernels.senses import BRIGHT_ROW, MOMENT, feel
from sim.layout import Layout, Placed, Pose, way_to_wall_m
from sim.maze import LEFT, RIGHT, Point
from sim.scripted.controls import CONTROLS, Pilot, run_with
from sim.scripted.navigator import navigator
from sim.scripted.pursuit import Pursuit
from sim.stage import Scale

Wishes = Callable[[int], ArrayLike]

MOTORS = {"stop": (0, 0), "forward": (1, 1), "reverse": (-1, -1), "left": (-1, 1), "right": (1, -1)}
SPARE_PHASE_S, SPARE_WAY = 0.3, 1.2
# In body radii.
BEFORE_A_CARD, SIDESTEP, LOOKING_AHEAD, FROM_THE_WALL = 5.0, 4.0, 1.5, 1.6


def scripted_driver(*, steering: bool = True) -> Pilot:
    """Without `steering` its motors are tied together."""

    def pilot(block: Block) -> None:
        if wishes := _plan(block):
            run_with(block, wishes)
        elif all(goal.forbidden for goal in block.course.run.goals):
            CONTROLS["standing still"](block)
        else:
            navigator(steering=steering)(block)

    return pilot


def _plan(block: Block) -> Wishes | None:
    stage, run = block.course.stage, block.course.run
    layouts, radius_m = [trial.layout for trial in block.trials], block.course.robot.body.radius_m

    def places(name: str | None) -> list[Placed]:
        return [next(p for p in layout.things if p.thing.name == name) for layout in layouts]

    if stage.episode:
        return _staying_with_the_light(block)
    if stage.maze:
        return Pursuit(block, [_route(layout) for layout in layouts]).wish
    if mover := next((change.thing for change in run.changes if change.speed), None):
        pairs = zip(layouts, places(mover), strict=True)
        return Pursuit(block, [[_aside(*pair, SIDESTEP * radius_m)] for pair in pairs]).wish
    goal = next((goal for goal in run.goals if not goal.is_ban), None)
    if goal is None or goal.rule == "cover":
        return None
    if goal.rule == "sequence":
        return _performing(block, goal)
    if goal.further_m:
        return _backing_off(block, goal.further_m)
    targets = places(goal.thing)
    if goal.rule == "follow":
        laps = [_laps(*pair, goal.laps) for pair in zip(layouts, targets, strict=True)]
        return Pursuit(block, laps, LOOKING_AHEAD).wish
    if goal.nearer_m:
        return Pursuit(block, [[place[1:3]] for place in targets]).wish
    if targets[0].thing.shape == "card":
        paths = [[_before(card, BEFORE_A_CARD * radius_m), card[1:3]] for card in targets]
        return Pursuit(block, paths).wish
    return None


def _route(layout: Layout) -> list[Point]:
    assert layout.maze
    return [corridor.end for corridor in layout.maze.route]


def _before(card: Placed, way_m: float) -> Point:
    return card._replace(facing_rad=card.facing_rad + math.pi / 2).aside(way_m)


def _aside(layout: Layout, mover: Placed, way_m: float) -> Point:
    """Out of the mover's way, on the side with more room."""
    x_m, y_m, _ = layout.start

    def room_m(side: int) -> float:
        return way_to_wall_m(Pose(x_m, y_m, mover.facing_rad + side * math.pi / 2), layout.arena_m)

    return mover._replace(x_m=x_m, y_m=y_m).aside(max(LEFT, RIGHT, key=room_m) * way_m)


def _laps(layout: Layout, line: Placed, laps: float) -> list[Point]:
    x_m, y_m, heading = layout.start
    anticlockwise = (x_m - line.x_m) * math.sin(heading) > (y_m - line.y_m) * math.cos(heading)
    points = line.points[:: 1 if anticlockwise else -1]
    nearest = np.hypot(*(points - (x_m, y_m)).T).argmin()
    order = np.arange(6, (laps + 0.25) * len(points), 3, dtype=int) + nearest
    return [(x, y) for x, y in points[order % len(points)].tolist()]


def _performing(block: Block, goal: Goal) -> Wishes:
    robot = block.course.robot
    phase_s = goal.for_s * Scale.of(robot.body).time + SPARE_PHASE_S
    phase_ticks = whole_ticks(phase_s, robot.switching.tick_hz)
    motors = np.array([MOTORS[move] for move in (*goal.phases, "stop")])
    return lambda tick: motors[min(tick // phase_ticks, len(goal.phases)), :, None]


def _backing_off(block: Block, way_m: float) -> Wishes:
    facts, far_m = block.world.facts, SPARE_WAY * way_m * Scale.of(block.course.robot.body).length
    x_m, y_m, *_ = facts["start"]
    return lambda tick: -1 * (np.hypot(facts["x"] - x_m, facts["y"] - y_m) < far_m)


def _staying_with_the_light(block: Block) -> Wishes:
    """It learns where the goal is from the light sensor alone, and tries the left arm first."""
    world, moment = block.world, new_record(MOMENT)
    stems = [trial.layout.maze.route[0] for trial in block.trials if trial.layout.maze]
    arm_m = world.arena.corridors[1]["length"][0]
    pursuit = Pursuit(block, [[stem.end, stem.branch(LEFT, arm_m).end] for stem in stems])
    was_bright = np.zeros(len(stems), bool)

    def wish(tick: int) -> ArrayLike:
        carried = world.judge.episode["due"] > 0
        junctions, ends = pursuit.points.T
        np.copyto(ends, 2 * junctions - ends, where=carried & ~was_bright)
        feel(moment, world.facts, world.chassis, world.arena)
        was_bright[:] = (was_bright & ~carried) | (moment["switches"][BRIGHT_ROW] > 0)
        return pursuit.wish(tick)

    return wish


def _wall_follower(hand: int) -> Pilot:
    def path(layout: Layout, gap_m: float) -> list[Point]:
        walls = np.array(layout.walls)
        along = np.sign(np.round(walls[:, 2:] - walls[:, :2], 6))
        inward = along[:, ::-1] * [-1, 1]
        corners = walls[:, :2] + gap_m * (inward + np.roll(inward, 1, axis=0))
        return [(x, y) for x, y in corners[::-hand][1:].tolist()]

    def pilot(block: Block) -> None:
        gap_m = FROM_THE_WALL * block.course.robot.body.radius_m
        run_with(block, Pursuit(block, [path(t.layout, gap_m) for t in block.trials], 0.4).wish)

    return pilot


WALL_FOLLOWERS = {
    "left hand on the wall": _wall_follower(LEFT),
    "right hand on the wall": _wall_follower(RIGHT),
}
