"""A user's stages behind the interface that growth knows."""

import functools
from collections.abc import Sequence

import numpy as np

from controller.candidates import Candidates
from controller.kernel import Integers
from controller.netlist import Netlist
from controller.plan import make_plan
from evolve.custom.networks import Networks
from evolve.custom.stage import Stage
from evolve.custom.targets import Targets
from evolve.encodings.parts import PartsEncoding, Ranges, part_values
from evolve.problem import FINAL, SCREENING, SELECTION, TRAINING, Scorer, Scores, Trials, Unlocked

# Each purpose has a run of seeds to itself, and all fit in 32 bits, as most libraries want.
SEEDS_A_PURPOSE = 2**20
STREAMS = {SCREENING: 0, TRAINING: 0, SELECTION: 1, FINAL: 2}


class CustomProblem:
    def __init__(self, stages: Sequence[Stage], part: Ranges | None, seed: int) -> None:
        self._stages, self._part, self._seed = {s.name: s for s in stages}, part, seed
        self.stages = list(self._stages)
        self.steps = 0  # fitness values, since only the user knows how long a trial is

    def unlock(self, netlist: Netlist, stage: str) -> Unlocked:
        if self._part:
            return Unlocked(netlist, encoding=functools.partial(PartsEncoding, self._part))
        so_far = list(self._stages.values())[: self.stages.index(stage) + 1]
        inputs = dict.fromkeys([*netlist.inputs, *(n for one in so_far for n in one.inputs)])
        outputs = dict.fromkeys([*netlist.outputs, *(n for one in so_far for n in one.outputs)])
        return Unlocked(netlist.replace(inputs=tuple(inputs), outputs=tuple(outputs), trace=None))

    def scorer(self, netlist: Netlist) -> Scorer:
        plan = make_plan(netlist)

        def score(candidates: Candidates | None, name: str, trials: Trials) -> Scores:
            stage = self._stages[name]
            seeds, ends = self._seeds(stage, trials), (tuple(stage.inputs), tuple(stage.outputs))
            batch = (
                part_values(self._part, netlist, candidates)
                if self._part
                else Networks(netlist, plan, candidates, seeds, *ends)
            )
            fitness = stage.checked_fitness(batch, len(candidates) if candidates else 1, seeds)
            self.steps += fitness.size
            success = (fitness >= stage.goal).mean(axis=1)
            return Scores(fitness.mean(axis=1), success, fitness.shape[1])

        return score

    def _seeds(self, stage: Stage, trials: Trials) -> Integers:
        """For saved targets, the numbers of examples."""
        stream = 4 * self._seed + STREAMS[trials.purpose]
        seeds = np.array(trials.numbers, np.int64) + stream * SEEDS_A_PURPOSE % 2**32
        if not isinstance(targets := stage.fitness, Targets):
            return seeds
        return targets.final_examples if trials.purpose == FINAL else targets.draw_examples(seeds)
