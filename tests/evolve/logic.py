"""A Problem with no robot in it: answer as a logic gate would, one gate and output to a stage."""

import numpy as np

from controller.engine import run_network
from controller.kernel import fill_lanes
from controller.plan import make_plan
from evolve.problem import FINAL, Scores, Unlocked

ROWS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], np.float32)
GATES = {"or": [0, 1, 1, 1], "xor": [0, 1, 1, 0], "and": [0, 0, 0, 1]}
TICKS_A_ROW = 6


class Logic:
    def __init__(self, *stages):
        self.stages, self.steps, self.purposes = stages, 0, set()

    def unlock(self, netlist, stage):
        outputs = self.stages[: self.stages.index(stage) + 1]
        return Unlocked(netlist.replace(inputs=("a", "b"), outputs=outputs))

    def scorer(self, netlist):
        plan = make_plan(netlist)

        def answers(candidates, stage):
            held = [np.tile(row[:, None], (TICKS_A_ROW, 1, 1)) for row in ROWS]
            output = netlist.outputs.index(stage)
            return [run_network(plan, inputs, candidates)[-1, output] for inputs in held]

        def score(candidates, stage, trials):
            self.purposes.add(trials.purpose)
            count = len(candidates) if candidates else 1
            self.steps += count
            blocks = [candidates and candidates.take(lanes) for lanes in fill_lanes(count)]
            given = np.hstack([answers(block, stage) for block in blocks])[:, :count]
            errors = np.abs(given.clip(0, 1) - np.array(GATES[stage])[:, None])
            return Scores(1 - np.square(errors).mean(axis=0), (errors < 0.4).mean(axis=0), 4)

        return score

    @property
    def saw_final_trials(self):
        return FINAL in self.purposes
