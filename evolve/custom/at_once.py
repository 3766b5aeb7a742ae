"""The control for growth: the same GA on one module of full size, with everything unlocked."""

import functools
import itertools

import numpy as np

from controller.netlist import Netlist
from evolve.problem import Problem
from evolve.search import CHECK_TRIALS, Champion, assess, search_module
from evolve.settings import Search
from evolve.workbench import Workbench


def evolve_at_once(
    problem: Problem, start: Netlist, settings: Search, size: int, budget: int, seed: int
) -> Netlist:
    """For the last stage alone, until the first check at which `budget` steps are spent. At each
    plateau the search begins again from its best, as that of a full module does in growth."""
    stages = problem.stages[-1:]
    bench = Workbench(problem, start, stages[0], settings)
    netlist, encoding = bench.unlocked.netlist, bench.encoding(size)
    scorer = bench.scorer(encoding.template)
    standing = assess(problem.scorer(netlist), stages, CHECK_TRIALS)
    best: Champion | None = None
    searches = itertools.count()
    while best is None or problem.steps < budget:
        stream = functools.partial(_stream, seed, next(searches))
        genome = best.genome if best else None
        for _, found in search_module(encoding, scorer, stages, standing, settings, stream, genome):
            best = max(best or found, found, key=lambda one: one.standing.merit(settings))
            if problem.steps >= budget:
                break
    return netlist.with_module(encoding.decode(best.genome[None]).module(0))


def _stream(seed: int, search: int, generation: int) -> np.random.Generator:
    return np.random.default_rng([seed, search, generation])
