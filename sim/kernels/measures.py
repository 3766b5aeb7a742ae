"""What each kind of goal measures at a tick."""

import numpy as np

from controller.kernel import LANES, ONE, TINY, ZERO, Record, clamp, f32, part, per_lane
from sim.goals import CELLS_A_SIDE, MAX_PHASES
from sim.kernels.arena import (
    FAR_OUTSIDE,
    LINE,
    Arena,
    X,
    Y,
    along_and_left,
    depth_in,
    group_bit,
    is_in,
)
from sim.kernels.line import distance_from

DEPTH, TOUCH, PUSH, CELLS, LAPS, PHASES, ROUTE, DEAD_END = range(8)
STOP, FORWARD, REVERSE, LEFT, RIGHT = range(5)
LONG_AGO = f32(1e6)

# A goal *holds* at a tick when its measure is at its threshold or above. Held for `hold_ticks`
# in a row, it is met or, if `forbidden`, broken. A depth is multiplied by `sign` and, if
# `relative`, taken from its `origin` at the start.
GOAL = np.dtype(
    per_lane("value", "holds", "first_value", "best_value", "streak", "longest_streak")
    + per_lane("noted_value", "origin", "last_x", "last_y", "laps")
    + per_lane("in_phase", "since_phase", shape=(MAX_PHASES,))
    + [(name, f32) for name in ("threshold", "hold_ticks", "deadline_ticks", "sign")]
    + [(name, f32) for name in ("phase_ticks", "gap_ticks")]
    + [(name, np.int32) for name in ("measure", "group", "forbidden", "relative")]
    + [("phases", np.int32, (MAX_PHASES,)), ("to_a_cache_line", np.int32, (14,))]
)


@part
def _deepest(goal: Record, arena: Arena) -> None:
    """From (last_x, last_y), into any thing of the group."""
    for lane in range(LANES):
        goal.value[lane] = FAR_OUTSIDE
    for index in range(len(arena.things)):
        thing, shape = arena.things[index], arena.kinds[index].shape
        if arena.kinds[index].group != goal.group:
            continue
        if shape == LINE:
            for lane in range(LANES):
                goal.value[lane] = -distance_from(thing, lane, goal.last_x[lane], goal.last_y[lane])
        else:
            for lane in range(LANES):
                depth = depth_in(thing, shape, lane, goal.last_x[lane], goal.last_y[lane])
                goal.value[lane] = max(goal.value[lane], depth)


@part
def _measure_depth(goal: Record, facts: Record, arena: Arena, starting: bool) -> None:
    if starting and goal.relative:
        _deepest(goal, arena)
        for lane in range(LANES):
            goal.origin[lane] = goal.value[lane] + ZERO
    for lane in range(LANES):
        goal.last_x[lane], goal.last_y[lane] = facts.x[lane], facts.y[lane]
    _deepest(goal, arena)
    sign = goal.sign
    for lane in range(LANES):
        goal.value[lane] = sign * (goal.value[lane] - goal.origin[lane])


@part
def _measure_cells(goal: Record, facts: Record, verdict: Record) -> None:
    cells_a_metre, last = verdict.cells_a_metre, f32(CELLS_A_SIDE - 1)
    for lane in range(LANES):
        column = min(max(np.floor(facts.x[lane] * cells_a_metre), ZERO), last)
        row = min(max(np.floor(facts.y[lane] * cells_a_metre), ZERO), last)
        bit = np.uint64(1) << np.uint64(np.int32(row * f32(CELLS_A_SIDE) + column))
        verdict.cell_count[lane] += ZERO if verdict.visited[lane] & bit else ONE
        verdict.visited[lane] |= bit
        goal.value[lane] = verdict.cell_count[lane]


@part
def _measure_laps(goal: Record, facts: Record, line: Record) -> None:
    """The angle driven about the line's middle, either way round."""
    for lane in range(LANES):
        x, y = facts.x[lane] - line.x[lane], facts.y[lane] - line.y[lane]
        last_x, last_y = goal.last_x[lane] - line.x[lane], goal.last_y[lane] - line.y[lane]
        tan = clamp((last_x * y - last_y * x) / max(last_x * x + last_y * y, TINY), -ONE, ONE)
        goal.laps[lane] += tan * (ONE - tan * tan * f32(1 / 3)) * f32(0.5 / np.pi)
        goal.last_x[lane], goal.last_y[lane] = facts.x[lane], facts.y[lane]
        goal.value[lane] = abs(goal.laps[lane])


@part
def _move_of(left: f32, right: f32) -> f32:
    straight = f32(FORWARD) * f32(left > ZERO) + f32(REVERSE) * f32(left < ZERO)
    return f32(LEFT) if right > left else f32(RIGHT) if left > right else straight


@part
def _measure_phases(goal: Record, facts: Record, starting: bool) -> None:
    """Phases done, plus the part of the next. Every attempt under way is followed at once."""
    phase_ticks, gap_ticks = goal.phase_ticks, goal.gap_ticks
    for lane in range(LANES):
        goal.value[lane] = ZERO
    for phase in range(int(goal.threshold)):
        move, before, waited = (
            f32(goal.phases[phase]),
            max(phase - 1, 0),
            LONG_AGO if starting else ONE,
        )
        for lane in range(LANES):
            doing = _move_of(facts.motor[0, lane], facts.motor[1, lane]) == move
            ticks = (goal.in_phase[phase, lane] + ONE) * f32(doing)
            in_time = (phase == 0) | (goal.since_phase[before, lane] - ticks <= gap_ticks)
            done = in_time & (ticks >= phase_ticks)
            goal.in_phase[phase, lane] = ticks
            goal.since_phase[phase, lane] = (goal.since_phase[phase, lane] + waited) * f32(not done)
            value = (f32(phase) + min(ticks / phase_ticks, ONE)) * f32(in_time)
            goal.value[lane] = max(goal.value[lane], value)


@part
def _measure_route(goal: Record, facts: Record, arena: Arena, patch: Record) -> None:
    """Depth in a patch at the maze's end, with the way to it taken along the corridors."""
    for lane in range(LANES):
        goal.value[lane] = FAR_OUTSIDE
    for index in range((len(arena.corridors) + 1) // 2):
        corridor = arena.corridors[index]
        for lane in range(LANES):
            along, left = along_and_left(corridor, lane, facts.x[lane], facts.y[lane])
            short = corridor.length[lane] - along
            way = np.sqrt(short * short + left * left) + corridor.beyond[lane]
            depth = patch.radius[lane] - way if is_in(corridor, lane, along, left) else FAR_OUTSIDE
            goal.value[lane] = max(goal.value[lane], depth)


@part
def _measure_dead_ends(goal: Record, facts: Record, arena: Arena) -> None:
    for lane in range(LANES):
        goal.value[lane] = FAR_OUTSIDE
    for index in range((len(arena.corridors) + 1) // 2, len(arena.corridors)):
        corridor = arena.corridors[index]
        for lane in range(LANES):
            along, left = along_and_left(corridor, lane, facts.x[lane], facts.y[lane])
            past = along - corridor.half_width[lane]
            depth = past if is_in(corridor, lane, along, left) else FAR_OUTSIDE
            goal.value[lane] = max(goal.value[lane], depth)


@part
def first_of(arena: Arena, group: int) -> Record:
    index = 0
    while arena.kinds[index].group != group:
        index += 1
    return arena.things[index]


@part
def measure(goal: Record, facts: Record, arena: Arena, verdict: Record) -> None:
    """Set the goal's `value`, and whether it `holds`."""
    kind, threshold, mark = goal.measure, goal.threshold, group_bit(goal.group)
    starting = verdict.clock == 0
    if starting:
        for lane in range(LANES):
            goal.last_x[lane], goal.last_y[lane] = facts.start[X, lane], facts.start[Y, lane]
    if kind == CELLS:
        _measure_cells(goal, facts, verdict)
    elif kind == LAPS:
        _measure_laps(goal, facts, first_of(arena, goal.group))
    elif kind == PHASES:
        _measure_phases(goal, facts, starting)
    elif kind == ROUTE:
        _measure_route(goal, facts, arena, first_of(arena, goal.group))
    elif kind == DEAD_END:
        _measure_dead_ends(goal, facts, arena)
    elif kind != PUSH:
        _measure_depth(goal, facts, arena, starting)
    in_time = verdict.clock < goal.deadline_ticks
    for lane in range(LANES):
        driving = facts.motor[0, lane] + facts.motor[1, lane] != ZERO
        pushing, touching = (facts.on_wall[lane] > ZERO) & driving, facts.on_post[lane] & mark != 0
        past = goal.value[lane] >= threshold
        holds = pushing if kind == PUSH else touching if kind == TOUCH else past
        goal.holds[lane] = ONE if holds & in_time else ZERO
