"""Runs Netlists through trials, a block of lanes at a time, on every core."""

import functools
from collections.abc import Callable, Collection, Sequence

import numba
import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.engine import start_network
from controller.kernel import Floats, Integers, f32
from controller.netlist import Netlist
from controller.plan import make_plan
from robot.description import SWITCHES, Robot
from robot.embodiment import Embodiment
from robot.eye import UNREAD
from sim.block import Block, Course, fill_lanes
from sim.crew import Crew
from sim.kernels.loop import drive
from sim.looks.looks import Looks
from sim.looks.palette import Palette, mix_palette
from sim.scoring import Outcome
from sim.stage import Stage
from sim.trial import Trial, TrialKey, draw_trial

TRIALS_REMEMBERED = 20_000


class Entrant:
    """A Netlist prepared for many trials. Inputs in `held` stay at zero, which is what an
    evolved Netlist reads in the empty arena."""

    def __init__(self, netlist: Netlist, held: Collection[str] = ()) -> None:
        self.plan = make_plan(netlist)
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
        """Every candidate for the Netlist's last module on every trial: [candidate, trial].
        `give_up` heeds each run's `give_up_s`, which saves time and is not for final scores."""
        palette = self.palette(stage, entrant.retina.grid_size)

        switch_rows = [entrant.switch_rows[s] if s in self._wired else UNREAD for s in SWITCHES]

        def pilot(block: Block, chosen: Integers) -> None:
            network = start_network(entrant.plan, candidates and candidates.take(chosen))
            eye = entrant.retina.open_eye(entrant.eye_tables)
            senses = block.senses(palette, eye, switch_rows)
            drive(block.world, senses, network, 0, block.course.ticks)

        return self.run_pilot(pilot, stage, keys, len(candidates) if candidates else 1, give_up)

    def run_pilot(
        self,
        pilot: Callable[[Block, Integers], None],
        stage: str,
        keys: Sequence[TrialKey],
        candidate_count: int = 1,
        give_up: bool = False,
    ) -> Outcome:
        """`pilot` drives a block to its end, given which candidate each lane holds."""
        courses, cases, blocks = self.courses[stage], self.cases(stage, keys), []
        for index, course in enumerate(courses):
            own = np.flatnonzero([course.run.case in (None, case) for case in cases])
            chosen, places = np.divmod(fill_lanes(candidate_count * len(own)), max(len(own), 1))
            blocks += [(index, *lanes) for lanes in zip(chosen, own[places], strict=True)]
        runs = np.full(
            (len(Outcome._fields), len(courses), candidate_count, len(keys)), np.nan, f32
        )

        def run_block(index: int, chosen: Integers, numbers: Integers) -> None:
            lanes = numbers.tolist()  # New trials are drawn here, while other threads drive.
            trials = {number: self.trial(stage, keys[number]) for number in set(lanes)}
            block = Block(courses[index], [trials[number] for number in lanes], give_up)
            pilot(block, chosen)
            runs[:, index, chosen, numbers] = np.array(block.outcome())

        self._crew.work_through(run_block, blocks)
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
