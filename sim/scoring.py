"""Goals as the judge takes them, and what its record of a run comes to."""

from typing import NamedTuple, get_args

import numpy as np

from controller.kernel import ONE, ZERO, Floats, Record, Records, copies, f32, new_records
from robot.description import Robot
from robot.switching import NEVER_TICKS, whole_ticks
from sim.goals import CELLS_A_SIDE, DEAD_END, WALL, Goal, Move, Run
from sim.kernels import measures
from sim.kernels.judge import VERDICT, Judge
from sim.stage import Scale, Stage

# A narrow success counts as less progress: it tells of failures too rare to select against, and
# the real robot will differ.
MARGIN_SHARE = 0.4
SAFE_MARGIN_M, SPARE_CELLS_SHARE = 0.06, 0.7
# On the way to a goal, a wrong move costs little more than stopping, or nothing would dare to move.
WRONG_MOVE_KEEPS = 0.9
RIGHT_SHARE = 2 / 3  # of an episode's progress; the rest is for how far its runs get
SHORTEST_WEAR_S = 20.0  # a few early starts in a short run are no rate


class Outcome(NamedTuple):
    success: Floats  # 1 or 0; of an episode, the share of its counted runs that were right
    progress: Floats  # from 0 to 1; guides evolution and has no say in success
    cycles_per_minute: Floats  # of the busiest relay
    ticks: Floats


class Rules:
    def __init__(self, stage: Stage, run: Run, robot: Robot, frames_a_tick: float) -> None:
        self._stage, self._run, self._tick_hz = stage, run, robot.switching.tick_hz
        self._scale, self._body_radius_m = Scale.of(robot.body), robot.body.radius_m
        self.run_ticks = self._ticks(run.seconds)
        entries = [entry for goal in run.goals for entry in self._entries(goal)]
        self._goals = new_records(measures.GOAL, len(entries))
        for record, entry in zip(self._goals, entries, strict=True):
            for field, value in entry.items():
                record[field] = value
        self._episode = self._episode_fields() | {"frames_a_tick": frames_a_tick}

    def new_judges(self, episodes: Records, give_up: bool) -> Judge:
        """For several blocks. `episodes` holds what each lane's trial drew."""
        for field, value in self._episode.items():
            episodes[field] = value
        patience_s = self._run.give_up_s if give_up else None
        verdicts = new_records(VERDICT, len(episodes))
        verdicts["cells_a_metre"] = CELLS_A_SIDE / (self._stage.arena_m * self._scale.length)
        verdicts["ends_when_met"] = self._run.ends_when_met
        verdicts["patience_ticks"] = self._ticks(patience_s) if patience_s else NEVER_TICKS
        return Judge(copies(self._goals, len(episodes)), verdicts, episodes)

    def outcome(self, judges: Judge, starts: Floats) -> Outcome:
        """[block, lane]"""
        ticks = judges.verdict["ticks"]
        success, progress = (
            _episode(judges.episode) if self._stage.episode else self._run_of(judges)
        )
        minutes = np.maximum(ticks / self._tick_hz, SHORTEST_WEAR_S) / 60
        return Outcome(success, progress, starts.max(axis=1) / minutes, ticks)

    def _run_of(self, judges: Judge) -> tuple[Floats, Floats]:
        """Success and progress."""
        broken, met = judges.verdict["broken"], judges.verdict["all_met"]
        time_used = judges.verdict["ticks"] / self.run_ticks
        goals = list(zip(self._goals, judges.goals.T, strict=True))
        bans = [self._margin(goal, kept) for goal, kept in goals if goal["forbidden"]]
        achieved = [_achievement(goal, kept) for goal, kept in goals if not goal["forbidden"]]

        if_broken = (1 + time_used) / 2
        if self._run.ends_when_met:
            margin = met * _mean([1 - time_used, *bans])
            if_broken = WRONG_MOVE_KEEPS if bans else if_broken
        else:
            counts = [self._margin(g, kept) for g, kept in goals if g["measure"] == measures.CELLS]
            margin = _mean(counts + bans)
        safety = np.where(broken, (1 - MARGIN_SHARE) * if_broken, 1 - MARGIN_SHARE * (1 - margin))
        return met * (1 - broken), safety * (_mean(achieved) if achieved else 1)

    def _ticks(self, seconds: float) -> int:
        return whole_ticks(seconds * self._scale.time, self._tick_hz)

    def _episode_fields(self) -> dict[str, float]:
        if not (episode := self._stage.episode):
            return {}
        (goal,) = self._run.goals
        return {
            "runs": episode.runs,
            "run_ticks": self._ticks(goal.within_s or self._run.seconds),
            "linger_ticks": self._ticks(episode.linger_s),
            "entry_depth": goal.depth_m * self._scale.length,
            "counts_first": episode.counts_first,
            "group": self._stage.group_of(goal.thing),
        }

    def _entries(self, goal: Goal) -> list[dict[str, object]]:
        """The fields of the judge's records for one goal."""
        common: dict[str, object] = {
            "forbidden": goal.is_ban,
            "hold_ticks": max(self._ticks(goal.for_s), 1),
            "deadline_ticks": self._ticks(goal.within_s) if goal.within_s else NEVER_TICKS,
            "sign": 1,
        }
        if goal.rule == "choose":
            return []
        if goal.rule == "cover":
            return [common | {"measure": measures.CELLS, "threshold": goal.cells}]
        if goal.rule == "sequence":
            return [common | self._sequence(goal)]
        if goal.thing == WALL:
            # A stalled motor heats up as fast on a slow robot as on a quick one.
            hold_ticks = max(whole_ticks(goal.for_s, self._tick_hz), 1)
            return [common | {"measure": measures.PUSH, "hold_ticks": hold_ticks}]
        common["threshold"] = self._scale.length * (
            goal.nearer_m or goal.further_m or goal.within_m or goal.depth_m
        )
        if goal.thing == DEAD_END:
            return [common | {"measure": measures.DEAD_END}]
        common["group"] = group = self._stage.group_of(goal.thing)
        thing = self._stage.things[group]
        if goal.rule == "follow":
            straying = common | {"measure": measures.DEPTH, "forbidden": True, "sign": -1}
            return [common | {"measure": measures.LAPS, "threshold": goal.laps}, straying]
        if goal.is_relative:
            sign = 1 if goal.nearer_m else -1
            return [common | {"measure": measures.DEPTH, "relative": True, "sign": sign}]
        if goal.is_ban and thing.is_solid and not goal.depth_m:
            return [common | {"measure": measures.TOUCH, "threshold": -self._body_radius_m}]
        return [common | {"measure": measures.ROUTE if thing.at_maze_end else measures.DEPTH}]

    def _sequence(self, goal: Goal) -> dict[str, object]:
        phases = np.zeros(measures.GOAL["phases"].shape)
        phases[: len(goal.phases)] = [get_args(Move).index(move) for move in goal.phases]
        return {
            "measure": measures.PHASES,
            "threshold": len(goal.phases),
            "phases": phases,
            "hold_ticks": 1,
            "phase_ticks": self._ticks(goal.for_s),
            "gap_ticks": int(round(goal.gap_s * self._scale.time * self._tick_hz, 6)),
        }

    def _margin(self, goal: Record, kept: Records) -> Floats:
        """From 0 to 1, how well a goal was met or a ban heeded, by the score that was `kept`."""
        if goal["measure"] == measures.CELLS:
            return _unit((kept["best_value"] / goal["threshold"] - 1) / SPARE_CELLS_SHARE)
        if goal["hold_ticks"] > 1 or goal["measure"] == measures.PUSH:
            return _unit(1.5 - 1.5 * kept["longest_streak"] / goal["hold_ticks"])
        spare = goal["threshold"] - kept["best_value"]
        if goal["measure"] == measures.PHASES:
            return _unit(2 * spare / goal["threshold"])
        return _unit(spare / (SAFE_MARGIN_M * self._scale.length))


def _episode(episode: Records) -> tuple[Floats, Floats]:
    """Success and progress."""
    right, runs = episode["right_runs"] / episode["counted_runs"], episode["runs"][:, None]
    return right, RIGHT_SHARE * right + (1 - RIGHT_SHARE) * episode["ways"] / runs


def _achievement(goal: Record, kept: Records) -> Floats:
    """How near to being met a goal came, from 0 to 1."""
    first = 0 if goal["measure"] == measures.PHASES else kept["first_value"]
    way = np.maximum(goal["threshold"] - first, f32(1e-6))
    approach = _unit(1 - (goal["threshold"] - kept["best_value"]) / way)
    if goal["hold_ticks"] == 1:
        return approach
    return _unit(0.4 * approach + 0.6 * _unit(kept["longest_streak"] / goal["hold_ticks"]))


def _mean(rows: list[Floats]) -> Floats:
    return sum(rows[1:], rows[0]) / f32(len(rows)) if len(rows) > 1 else rows[0]


def _unit(values: Floats) -> Floats:
    return np.minimum(np.maximum(values, ZERO), ONE)
