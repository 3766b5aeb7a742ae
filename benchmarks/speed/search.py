"""CPU time and robot steps until one controller scores 0.90 on each of the first stages.

Every method has one thread, and is stopped as soon as it passes; checking that costs it nothing.
A peer first tries each of its settings on a seed of its own, and keeps the best.
"""

import math
import multiprocessing
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import product
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from benchmarks.speed import peers
from benchmarks.speed.measuring import print_header, print_row
from evolve.growth import Grower
from evolve.job import Job
from evolve.problem import FINAL, Trials
from evolve.run import FINAL_TRIALS
from evolve.schedule import read_schedule
from evolve.search import assess
from evolve.workbench import Workbench
from robot.description import Robot

MARK, STAGE_COUNTS, CHECK = 0.90, (4, 7), Trials(FINAL, range(FINAL_TRIALS))
TUNING_SEED, FIRST_SEED, TUNING_SHARE = 100, 41, 1 / 8  # of the cap, for each setting
WORTH_A_CHECK = 0.75  # success on the generation's few training trials
SETTINGS = {
    peers.neat_python: {"links": (8, 48), "step": (0.2, 0.6), "trials": (4,)},
    peers.cma_es: {"neurons": (4, 10), "step": (0.5,), "trials": (4, 12)},
}


class Attempt(NamedTuple):
    success: float  # on the final trials of the stage where it is lowest
    cpu_s: float
    steps: int
    fitness: float = 0


class Meter:
    def __init__(self, seed):
        self.job = Job(schedule=read_schedule("default"), robot=Robot(), seed=seed)
        self.problem = self.job.problem(threads=1)
        self._zero_s, self._zero_steps = time.process_time(), 0

    def read(self):
        return time.process_time() - self._zero_s, self.problem.steps - self._zero_steps

    @contextmanager
    def stopped(self):
        cpu_s, steps = self.read()
        yield cpu_s, steps
        self._zero_s, self._zero_steps = time.process_time() - cpu_s, self.problem.steps - steps


def _lowest_success(meter, state, count):
    """Of the frozen modules with the newest draft, if there is one."""
    problem, stages = meter.problem, meter.problem.stages[:count]
    if not state.draft:
        return min(assess(problem.scorer(state.netlist), stages, CHECK).success)
    stage = problem.stages[state.stages_begun - 1]
    settings = meter.job.schedule.search_for(stage).for_attempt(state.attempt)
    bench = Workbench(problem, state.netlist, stage, settings)
    return min(bench.assess(state.draft_genes, stages, CHECK).success)


def grow(seed):
    """An attempt for each count of stages, from one default run, which has no cap."""
    meter, attempts = Meter(seed), {count: Attempt(0, 0, 0) for count in STAGE_COUNTS}
    grower = Grower(meter.problem, meter.job.schedule.search_for, seed)
    for state in grower.grow(meter.job.first_state(), max(STAGE_COUNTS)):
        with meter.stopped() as (cpu_s, steps):
            for count in STAGE_COUNTS:
                if state.stages_begun >= count and attempts[count].success < MARK:
                    attempts[count] = Attempt(_lowest_success(meter, state, count), cpu_s, steps)
        if all(attempt.success >= MARK for attempt in attempts.values()):
            break
    return attempts


def compete(peer, count, cap_s, settings, seed):
    meter = Meter(seed)
    with meter.stopped():  # It also fits patterns and cues, which only we use.
        task = peers.Task(meter.problem, meter.problem.stages[:count], seed)
    for network, training_success in peer(task, seed, **settings):
        with meter.stopped() as (cpu_s, steps):
            if training_success >= WORTH_A_CHECK or cpu_s >= cap_s:
                (fitness,), (success,) = task.score(network, CHECK)
                if success >= MARK or cpu_s >= cap_s:
                    return Attempt(success, cpu_s, steps, fitness)
    raise AssertionError("a peer never ends by itself")


def tuned(pool, peer, count, cap_s):
    def merit(attempt):
        return (True, -attempt.cpu_s) if attempt.success >= MARK else (False, attempt.fitness)

    names = SETTINGS[peer]
    choices = [dict(zip(names, values, strict=True)) for values in product(*names.values())]
    trying = partial(compete, peer, count, TUNING_SHARE * cap_s, seed=TUNING_SEED)
    merits = [merit(attempt) for attempt in pool.map(trying, choices)]
    return choices[merits.index(max(merits))]


def for_a_median(pool, attempt, seeds):
    """Once most seeds have failed, the others cannot change the median, and are not run."""
    most = len(seeds) // 2 + 1
    attempts = list(pool.map(attempt, seeds[:most]))
    if any(one.success >= MARK for one in attempts):
        attempts += pool.map(attempt, seeds[most:])
    return attempts


def _load_kernels():
    threadpool_limits(1)
    compete(peers.cma_es, 2, 0, {"neurons": 2, "step": 1, "trials": 1}, TUNING_SEED)


def _print(count, method, attempts):
    def median(field, unit):
        values = [getattr(one, field) if one.success >= MARK else math.inf for one in attempts]
        middle = statistics.median(values)
        return f"{middle / unit:.0f}" if math.isfinite(middle) else "not reached"

    each = [f"{a.cpu_s:.0f} s" if a.success >= MARK else f"({a.success:.2f})" for a in attempts]
    print_row(count, method, median("cpu_s", 1), median("steps", 1e6), ", ".join(each))


def main(options):
    seeds, cap_s = range(FIRST_SEED, FIRST_SEED + options.seeds), options.cap_s
    print_header("Stages", "Method", "Median CPU s", "Median M robot steps", "Each seed")
    with ProcessPoolExecutor(None, multiprocessing.get_context("spawn"), _load_kernels) as pool:
        ours = list(pool.map(grow, seeds))
        for count in STAGE_COUNTS:
            _print(count, "trike", [attempts[count] for attempts in ours])
            for peer in SETTINGS:
                settings = tuned(pool, peer, count, cap_s)
                method = ", ".join([peer.__name__, *(f"{k} {v}" for k, v in settings.items())])
                attempt = partial(compete, peer, count, cap_s, settings)
                _print(count, method, for_a_median(pool, attempt, seeds))
