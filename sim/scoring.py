"""Goals as the judge takes them, and what its record of a run comes to."""

from typing import NamedTuple

import numpy as np

from controller.kernel import Floats, Record, f32, new_record, new_records
from robot.description import Robot
from robot.switching import whole_ticks
from sim.kernels import judge
from sim.kernels.judge import Judge
from sim.stage import CELLS_A_SIDE, WALL, Goal, Run, Scale, Stage

# A narrow success counts as less progress: it tells of failures too rare to select against, and
# the real robot will differ.
MARGIN_SHARE = 0.4
SAFE_MARGIN_M, SPARE_CELLS_SHARE = 0.06, 0.7
SHORTEST_WEAR_S = 20.0  # a few early starts in a short run are no rate


class Outcome(NamedTuple):
    success: Floats  # 1 or 0
    progress: Floats  # from 0 to 1; guides evolution and has no say in success
    cycles_per_minute: Floats  # of the busiest relay
    ticks: Floats


class Rules:
    def __init__(self, stage: Stage, run: Run, robot: Robot, ticks: int) -> None:
        self._ticks, self._tick_hz = ticks, robot.switching.tick_hz
        self._scale, self._body_radius_m = Scale.of(robot.body), robot.body.radius_m
        self._goals = new_records(judge.GOAL, len(run.goals))
        for record, goal in zip(self._goals, run.goals, strict=True):
            self._write_goal(record, goal, stage)
        self._cells_a_metre = CELLS_A_SIDE / (stage.arena_m * self._scale.length)

    def new_judge(self) -> Judge:
        ends_when_met = not self._goals["forbidden"].any()
        verdict = new_record(
            judge.VERDICT, cells_a_metre=self._cells_a_metre, ends_when_met=ends_when_met
        )
        return Judge(self._goals.copy(), verdict)

    def outcome(self, record: Judge, starts: Floats) -> Outcome:
        verdict = record.verdict
        broken, ticks = verdict["broken"], verdict["ticks"]
        achieved = [_achievement(goal) for goal in record.goals if not goal["forbidden"]]
        margins = [self._margin(goal) for goal in record.goals if _has_margin(goal)]
        # Where the run ends once its goals are met, the margin is the time to spare.
        margin = 1 - ticks / self._ticks if verdict["ends_when_met"] else np.mean(margins, axis=0)
        safety = np.where(
            broken,
            (1 - MARGIN_SHARE) * (1 + ticks / self._ticks) / 2,
            1 - MARGIN_SHARE * (1 - margin),
        )
        progress = safety * (np.mean(achieved, axis=0) if achieved else 1)
        minutes = np.maximum(ticks / self._tick_hz, SHORTEST_WEAR_S) / 60
        success = verdict["all_met"] * (1 - broken)
        return Outcome(success, progress, starts.max(axis=0) / minutes, ticks)

    def _write_goal(self, record: Record, goal: Goal, stage: Stage) -> None:
        record["forbidden"] = goal.rule == "avoid"
        # A stalled motor heats up as fast on a slow robot as on a quick one.
        for_s = goal.for_s if goal.thing == WALL else goal.for_s * self._scale.time
        record["hold_ticks"] = max(whole_ticks(for_s, self._tick_hz), 1)
        if goal.rule == "cover":
            record["measure"], record["threshold"] = judge.CELLS, goal.cells
        elif goal.thing == WALL:
            record["measure"] = judge.PUSH
        else:
            record["group"] = group = [thing.name for thing in stage.things].index(goal.thing or "")
            if record["forbidden"] and stage.things[group].shape == "post" and not goal.depth_m:
                record["measure"], record["threshold"] = judge.TOUCH, -self._body_radius_m
            else:
                record["measure"] = judge.DEPTH
                record["threshold"] = goal.depth_m * self._scale.length

    def _margin(self, goal: Record) -> Floats:
        """By how much a goal was kept, from 0 to 1."""
        if goal["measure"] == judge.CELLS:
            return _unit((goal["best_value"] / goal["threshold"] - 1) / SPARE_CELLS_SHARE)
        if goal["hold_ticks"] > 1 or goal["measure"] == judge.PUSH:
            return _unit(1.5 - 1.5 * goal["longest_streak"] / goal["hold_ticks"])
        spare_m = goal["threshold"] - goal["best_value"]
        return _unit(spare_m / (SAFE_MARGIN_M * self._scale.length))


def _has_margin(goal: Record) -> bool:
    return bool(goal["forbidden"] or goal["measure"] == judge.CELLS)


def _achievement(goal: Record) -> Floats:
    """How near to being met a goal came, from 0 to 1."""
    way = np.maximum(goal["threshold"] - goal["first_value"], f32(1e-6))
    approach = _unit(1 - (goal["threshold"] - goal["best_value"]) / way)
    if goal["hold_ticks"] == 1:
        return approach
    return _unit(0.4 * approach + 0.6 * _unit(goal["longest_streak"] / goal["hold_ticks"]))


def _unit(values: Floats) -> Floats:
    return np.minimum(np.maximum(values, f32(0)), f32(1))
