"""Runs Netlists through trials, a squad at a time, on every core."""

import functools
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numba
import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.engine import Networks, start_networks
from controller.kernel import LANES, Floats, Integers, f32, fill_lanes
from controller.netlist import Netlist
from controller.plan import make_plan
from robot.description import SWITCHES, Robot
from robot.embodiment import Embodiment
from robot.eye import UNREAD
from sim.block import Block, Blocks, Course
from sim.crew import Crew
from sim.looks.looks import Looks
from sim.looks.palette import Palette, mix_palette
from sim.scoring import Outcome
from sim.squad import Squad
from sim.stage import Stage
from sim.trial import Trial, TrialKey, draw_trial

TRIALS_REMEMBERED = 20_000
BLOCKS_A_SQUAD, NEURONS_A_SQUAD = 8, 8000  # at most; the second bounds its memory


class Entrant:
    """A Netlist prepared for many trials. Inputs in `held` stay at zero, which is what an
    evolved Netlist reads in the empty arena."""

    def __init__(self, netlist: Netlist, held: Collection[str] = ()) -> None:
        self.plan = make_plan(netlist)
        self.live_links = np.array([link.source not in held for link in netlist.connections], f32)
        self.retina = Embodiment.of(netlist).retina
        read = {connection.source for connection in netlist.connections}.difference(held)
        live = tuple(name if name in read else "" for name in netlist.inputs)
        self.eye_tables = self.retina.tables(live)
        self.switch_rows = {name: live.index(name) if name in live else UNREAD for name in SWITCHES}


class Simulator:
    """A lane's result depends on its trial and its candidate alone, never on its neighbours, so
    any number of threads gives the same."""

    def __init__(
        self, robot: Robot, looks: Looks, stages: Sequence[Stage], threads: int | None = None
    ) -> None:
        self.robot, self.looks = robot, looks
        self.stages = {stage.name: stage for stage in stages}
        self.courses = {s.name: [Course(s, run, robot) for run in s.runs] for s in stages}
        self.robot_steps, self._wired = 0, robot.switches
        self.trial = functools.lru_cache(TRIALS_REMEMBERED)(self._trial)
        self.palette = functools.cache(self._palette)
        self._crew = Crew(threads or numba.config.NUMBA_NUM_THREADS)

    def run(
        self,
        entrant: Entrant,
        stage: str,
        keys: Sequence[TrialKey],
        candidates: Candidates | None = None,
        give_up: bool = False,
    ) -> Outcome:
        """Every candidate for the Netlist's last modules on every trial: [candidate, trial].
        `give_up` heeds each run's `give_up_s`, which saves time and is not for final scores."""
        if candidates:  # Links that carry nothing are then not summed.
            live = entrant.live_links[len(entrant.live_links) - candidates.weights.shape[1] :]
            candidates = replace(candidates, weights=candidates.weights * live)

        def drive(course: Course, trials: list[Trial], chosen: Integers) -> Outcome:
            present = candidates and candidates.take(np.arange(chosen.min(), chosen.max() + 1))
            networks = start_networks(entrant.plan, present, chosen - chosen.min())
            return self.squad(entrant, Blocks(course, trials, give_up), networks).finish()

        blocks = min(BLOCKS_A_SQUAD, 1 + NEURONS_A_SQUAD // (1 + len(entrant.plan.neurons)))
        return self._share_out(drive, stage, keys, len(candidates) if candidates else 1, blocks)

    def run_pilot(
        self,
        pilot: Callable[[Block], None],
        stage: str,
        keys: Sequence[TrialKey],
        give_up: bool = False,
    ) -> Outcome:
        """`pilot` drives a block to its end."""

        def drive(course: Course, trials: list[Trial], _: Integers) -> Outcome:
            pilot(block := Block(course, trials, give_up))
            return block.outcome()

        return self._share_out(drive, stage, keys, candidate_count=1, most_blocks=1)

    def squad(self, entrant: Entrant, blocks: Blocks, networks: Networks | None = None) -> Squad:
        """Ready to drive `blocks`, by default with the Netlist as it is."""
        palette = self.palette(blocks.course.stage.name, entrant.retina.grid_size)
        switch_rows = [entrant.switch_rows[s] if s in self._wired else UNREAD for s in SWITCHES]
        eye = entrant.retina.open_eye(entrant.eye_tables)
        alike = np.zeros((blocks.count, LANES), np.int64)
        networks = networks or start_networks(entrant.plan, None, alike)
        return Squad(blocks, blocks.all_senses(palette, eye, switch_rows), networks)

    def _share_out(
        self,
        drive: Callable[[Course, list[Trial], Integers], Outcome],
        stage: str,
        keys: Sequence[TrialKey],
        candidate_count: int,
        most_blocks: int,
    ) -> Outcome:
        """`drive` is given each lane's trial, and its candidate as [block, lane]."""
        courses, cases, jobs = self.courses[stage], self.cases(stage, keys), []
        for index, course in enumerate(courses):
            own = np.flatnonzero([course.run.case in (None, case) for case in cases])
            for lanes in self._crew.portions(fill_lanes(candidate_count * len(own)), most_blocks):
                jobs.append((index, lanes // len(own), own[lanes % len(own)].ravel()))
        shape = len(Outcome._fields), len(courses), candidate_count, len(keys)
        runs = np.full(shape, np.nan, f32)

        def work(index: int, chosen: Integers, numbers: Integers) -> None:
            lanes = numbers.tolist()  # New trials are drawn here, while other threads drive.
            trials = {number: self.trial(stage, keys[number]) for number in set(lanes)}
            outcome = drive(courses[index], [trials[number] for number in lanes], chosen)
            runs[:, index, chosen.ravel(), numbers] = np.array(outcome)

        self._crew.work_through(work, jobs)
        outcome = _of_trials(runs)
        self.robot_steps += int(outcome.ticks.sum(dtype=np.float64))
        return outcome

    def cases(self, stage: str, keys: Sequence[TrialKey]) -> list[str | None]:
        return [self.stages[stage].case_of(key.number) for key in keys]

    def counted(self, stage: str, keys: Sequence[TrialKey]) -> Integers:
        """How many trials each key counts as: one, or the counted runs of its episode."""
        return np.array([self.trial(stage, key).counted for key in keys])

    def success_by_case(
        self, outcome: Outcome, stage: str, keys: Sequence[TrialKey]
    ) -> dict[str | None, NDArray[np.float64]]:
        """[candidate] for each case that `keys` hold."""
        cases, counted = self.cases(stage, keys), self.counted(stage, keys)
        passed = np.rint(outcome.success * counted)
        if not self.stages[stage].cases:
            return {None: passed.sum(1) / counted.sum()}
        members = {case: np.array([c == case for c in cases]) for case in dict.fromkeys(cases)}
        return {case: passed[:, own].sum(1) / counted[own].sum() for case, own in members.items()}

    def success(
        self, outcome: Outcome, stage: str, keys: Sequence[TrialKey]
    ) -> NDArray[np.float64]:
        """[candidate]: the share of counted trials passed, in the case where that is lowest."""
        return np.asarray(np.min(list(self.success_by_case(outcome, stage, keys).values()), axis=0))

    def _trial(self, stage: str, key: TrialKey) -> Trial:
        return draw_trial(self.stages[stage], self.robot, self.looks, key)

    def _palette(self, stage: str, grid_size: tuple[int, int]) -> Palette:
        return mix_palette(self.looks, self.stages[stage].surfaces, grid_size)


def _of_trials(runs: Floats) -> Outcome:
    """From [field, run, candidate, trial], with NaN where a trial's case lacks the run."""
    if runs.shape[1] == 1:
        return Outcome(*runs[:, 0])
    success, progress, wear, ticks = runs
    return Outcome(
        np.fmin.reduce(success), np.nanmean(progress, 0), np.fmax.reduce(wear), np.nansum(ticks, 0)
    )
