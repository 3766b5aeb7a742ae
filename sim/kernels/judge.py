"""The one judge. It reads the layout and each tick's facts, and knows no stage by name."""

from typing import NamedTuple

import numpy as np

from controller.kernel import LANES, ONE, ZERO, Record, Records, f32, kernel, part, per_lane
from sim.kernels.arena import Arena
from sim.kernels.episode import judge_episode
from sim.kernels.measures import measure

NOTED_GAIN = f32(0.01)  # in metres, laps or phases: less is no new progress

VERDICT = np.dtype(
    [
        *per_lane("over", "broken", "all_met", "ticks", "cell_count", "idle_ticks"),
        ("visited", np.uint64, (LANES,)),
        ("clock", np.int64),
        *((name, f32) for name in ("cells_a_metre", "ends_when_met", "patience_ticks")),
    ]
)


class Judge(NamedTuple):
    goals: Records
    verdict: Record
    episode: Record  # with no runs, the goals decide


@part
def _keep_score(goal: Record, verdict: Record) -> None:
    hold_ticks, forbidden, starting = goal.hold_ticks, goal.forbidden != 0, verdict.clock == 0
    is_last_chance = verdict.clock + 1 >= goal.deadline_ticks
    for lane in range(LANES):
        live = verdict.over[lane] == ZERO
        value, first, best = goal.value[lane], goal.first_value[lane], goal.best_value[lane]
        goal.first_value[lane] = value if starting else first
        goal.best_value[lane] = value if starting | (live & (value > best)) else best
        streak, before = (goal.streak[lane] + ONE) * goal.holds[lane], goal.longest_streak[lane]
        longest = max(before, streak if live else ZERO)
        goal.streak[lane], goal.longest_streak[lane] = streak, longest
        held = longest >= hold_ticks
        broken = held if forbidden else live & is_last_chance & (not held)
        verdict.broken[lane] = max(verdict.broken[lane], ONE if broken else ZERO)
        verdict.all_met[lane] = min(verdict.all_met[lane], ONE if forbidden | held else ZERO)

        noted = goal.noted_value[lane]
        gained = starting | (value > noted + NOTED_GAIN)
        goal.noted_value[lane] = value if gained else noted
        advances = (gained | (longest > before)) & (before < hold_ticks) & (not forbidden)
        verdict.idle_ticks[lane] *= f32(not advances)


@part
def _judge_goals(goals: Records, verdict: Record, facts: Record, arena: Arena) -> None:
    for lane in range(LANES):
        verdict.all_met[lane] = ONE
        verdict.idle_ticks[lane] += ONE
    for index in range(len(goals)):
        measure(goals[index], facts, arena, verdict)
        _keep_score(goals[index], verdict)
    ends_when_met, patience_ticks = verdict.ends_when_met, verdict.patience_ticks
    for lane in range(LANES):
        live, met = ONE - verdict.over[lane], verdict.all_met[lane]
        broken = max(verdict.broken[lane], live * min(facts.fault[lane], ONE))
        given_up = (ONE - met) * f32(verdict.idle_ticks[lane] >= patience_ticks)
        verdict.broken[lane] = broken
        verdict.over[lane] = max(verdict.over[lane], broken, ends_when_met * met, given_up)
        verdict.ticks[lane] += live


@kernel
def judge_tick(judge: Judge, facts: Record, arena: Arena) -> bool:
    """Take in one tick. True once every lane's run is over; later ticks change no result."""
    verdict = judge.verdict
    if judge.episode.runs:
        judge_episode(judge.episode, verdict, facts, arena)
    else:
        _judge_goals(judge.goals, verdict, facts, arena)
    verdict.clock += 1
    all_over = True
    for lane in range(LANES):
        all_over &= verdict.over[lane] > ZERO
    return all_over
