"""The one judge. It reads the layout and each tick's facts, and knows no stage by name."""

from typing import NamedTuple

import numpy as np

from controller.kernel import LANES, ONE, ZERO, Record, Records, f32, kernel, part, per_lane
from sim.kernels.arena import Arena, depth_in, group_bit
from sim.stage import CELLS_A_SIDE

DEPTH, TOUCH, PUSH, CELLS = range(4)
FAR_OUTSIDE = f32(-1e6)

# A goal *holds* at a tick when its measure is at its threshold or above. Held for `hold_ticks`
# in a row, it is met or, if `forbidden`, broken.
GOAL = np.dtype(
    per_lane("value", "holds", "first_value", "best_value", "streak", "longest_streak")
    + [(name, f32) for name in ("threshold", "hold_ticks")]
    + [(name, np.int32) for name in ("measure", "group", "forbidden")],
    align=True,
)
VERDICT = np.dtype(
    [
        *per_lane("over", "broken", "all_met", "ticks", "cell_count"),
        ("visited", np.uint64, (LANES,)),
        ("cells_a_metre", f32),
        ("ends_when_met", f32),
    ]
)


class Judge(NamedTuple):
    goals: Records
    verdict: Record


@part
def _measure_depth(goal: Record, facts: Record, arena: Arena) -> None:
    for lane in range(LANES):
        goal.value[lane] = FAR_OUTSIDE
    for index in range(len(arena.things)):
        thing, shape = arena.things[index], arena.kinds[index].shape
        if arena.kinds[index].group == goal.group:
            for lane in range(LANES):
                depth = depth_in(thing, shape, lane, facts.x[lane], facts.y[lane])
                goal.value[lane] = max(goal.value[lane], depth)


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
def _measure(goal: Record, facts: Record, arena: Arena, verdict: Record) -> None:
    measure, threshold, mark = goal.measure, goal.threshold, group_bit(goal.group)
    if measure == CELLS:
        _measure_cells(goal, facts, verdict)
    elif measure != PUSH:
        _measure_depth(goal, facts, arena)
    for lane in range(LANES):
        driving = facts.motor[0, lane] + facts.motor[1, lane] != ZERO
        pushing, touching = (facts.on_wall[lane] > ZERO) & driving, facts.on_post[lane] & mark != 0
        past = goal.value[lane] >= threshold
        holds = pushing if measure == PUSH else touching if measure == TOUCH else past
        goal.holds[lane] = ONE if holds else ZERO


@part
def _keep_score(goal: Record, verdict: Record) -> None:
    hold_ticks, forbidden = goal.hold_ticks, goal.forbidden != 0
    for lane in range(LANES):
        live, starting = verdict.over[lane] == ZERO, verdict.ticks[lane] == ZERO
        value, first, best = goal.value[lane], goal.first_value[lane], goal.best_value[lane]
        goal.first_value[lane] = value if starting else first
        goal.best_value[lane] = value if starting | (live & (value > best)) else best
        streak = (goal.streak[lane] + ONE) * goal.holds[lane]
        longest = max(goal.longest_streak[lane], streak if live else ZERO)
        goal.streak[lane], goal.longest_streak[lane] = streak, longest
        held = longest >= hold_ticks
        verdict.broken[lane] = max(verdict.broken[lane], ONE if forbidden & held else ZERO)
        verdict.all_met[lane] = min(verdict.all_met[lane], ONE if forbidden | held else ZERO)


@kernel
def judge_tick(judge: Judge, facts: Record, arena: Arena) -> bool:
    """Take in one tick. True once every lane's run is over; later ticks change no result."""
    verdict = judge.verdict
    for lane in range(LANES):
        verdict.all_met[lane] = ONE
    for index in range(len(judge.goals)):
        _measure(judge.goals[index], facts, arena, verdict)
        _keep_score(judge.goals[index], verdict)
    ends_when_met, all_over = verdict.ends_when_met, True
    for lane in range(LANES):
        live = ONE - verdict.over[lane]
        broken = max(verdict.broken[lane], live * min(facts.fault[lane], ONE))
        over = max(broken, ends_when_met * verdict.all_met[lane])
        verdict.broken[lane], verdict.over[lane] = broken, over
        verdict.ticks[lane] += live
        all_over &= over > ZERO
    return all_over
