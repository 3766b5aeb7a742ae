"""Runs Netlists through trials, a block of lanes at a time, on every core."""

import functools
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np

from controller.candidates import Candidates
from controller.engine import start_network
from controller.kernel import LANES, Floats, Integers, f32, new_rows
from controller.netlist import Netlist
from controller.plan import make_plan
from robot.description import SWITCHES, Robot
from robot.embodiment import Embodiment
from robot.retina import UNREAD, Retina, see
from sim.block import Block, Course, fill_lanes
from sim.kernels.camera import photograph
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
        self._threads = ThreadPoolExecutor(threads or numba.config.NUMBA_NUM_THREADS)

    def run(
        self,
        entrant: Entrant,
        stage: str,
        keys: Sequence[TrialKey],
        candidates: Candidates | None = None,
    ) -> Outcome:
        """Every candidate for the Netlist's last module on every trial: [candidate, trial]."""
        palette = self.palette(stage, entrant.retina.grid_size)

        switch_rows = [entrant.switch_rows[s] if s in self._wired else UNREAD for s in SWITCHES]

        def pilot(block: Block, chosen: Integers) -> None:
            network = start_network(entrant.plan, candidates and candidates.take(chosen))
            eye = entrant.retina.open_eye(entrant.eye_tables)
            senses = block.senses(palette, eye, switch_rows)
            drive(block.world, senses, network, 0, block.course.ticks)

        return self.run_pilot(pilot, stage, keys, len(candidates) if candidates else 1)

    def run_pilot(
        self,
        pilot: Callable[[Block, Integers], None],
        stage: str,
        keys: Sequence[TrialKey],
        candidate_count: int = 1,
    ) -> Outcome:
        """`pilot` drives a block to its end, given which candidate each lane holds."""
        trials = [self.trial(stage, key) for key in keys]
        job_count = candidate_count * len(trials)

        def run_block(jobs: Integers) -> Outcome:
            chosen, trial_numbers = np.divmod(jobs, len(trials))
            lane_trials = [trials[number] for number in trial_numbers]
            runs = []
            for course in self.courses[stage]:
                block = Block(course, lane_trials)
                pilot(block, chosen)
                runs.append(block.outcome())
            return whole_trial(runs)

        lanes = np.concatenate(list(self._threads.map(run_block, fill_lanes(job_count))), axis=1)
        outcome = Outcome(*lanes[:, :job_count].reshape(-1, candidate_count, len(trials)))
        self.robot_steps += int(outcome.ticks.sum(dtype=np.float64))
        return outcome

    def glimpses(
        self, retina: Retina, stage: str, keys: Sequence[TrialKey], without: tuple[str, ...] = ()
    ) -> Floats:
        """The retina's inputs [trial, input] from a random pose in each trial's arena."""
        entry, names = self.stages[stage], tuple(retina.input_names)
        course = Course(entry, entry.runs[0].replace(without=without), self.robot)
        eye, inputs = retina.open_eye(retina.tables(names)), new_rows(len(names))
        palette, views = self.palette(stage, retina.grid_size), []
        for lanes in fill_lanes(len(keys)):
            block = Block(course, [self.trial(stage, keys[lane]) for lane in lanes])
            rng = np.random.default_rng(block.trials[0].noise_seed)
            margin_m, side_m = self.robot.body.radius_m, block.trials[0].layout.arena_m
            x_m, y_m = rng.uniform(margin_m, side_m - margin_m, (2, LANES))
            heading = rng.uniform(0, 2 * np.pi, LANES)
            pose = np.array([x_m, y_m, np.cos(heading), np.sin(heading)], f32)
            photograph(eye.grid, block.camera(palette), block.world.arena, pose, 0)
            see(eye, inputs)
            views.append(inputs.T.copy())
        return np.concatenate(views)[: len(keys)]

    def _trial(self, stage: str, key: TrialKey) -> Trial:
        return draw_trial(self.stages[stage], self.robot, self.looks, key)

    def _palette(self, stage: str, grid_size: tuple[int, int]) -> Palette:
        return mix_palette(self.looks, self.stages[stage].surfaces, grid_size)


def whole_trial(runs: Sequence[Outcome]) -> Outcome:
    success, progress, cycles_per_minute, ticks = np.stack(runs, axis=1)
    return Outcome(success.min(0), progress.mean(0), cycles_per_minute.max(0), ticks.sum(0))
