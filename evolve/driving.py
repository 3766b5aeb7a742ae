"""A schedule of simulated stages as a Problem."""

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.netlist import Netlist
from evolve.patterns import stage_patterns
from evolve.problem import FINAL, SCREENING, TRAINING, Scorer, Scores, Trials, Unlocked
from evolve.schedule import SENSORS, STEERING, Schedule
from robot.embodiment import Embodiment
from robot.retina import CHANNELS, Retina, parse_size
from robot.steering import OUTPUTS
from sim.looks.looks import Looks
from sim.looks.scaling import scaled_level
from sim.scoring import Outcome
from sim.simulator import Entrant, Simulator
from sim.stage import Scale
from sim.trial import TrialKey

SUCCESS_SHARE = 0.5  # of fitness; the rest is progress
DRILL_WEIGHT, SCREENS_A_TRIAL = 0.4, 3
# Relays are rated for about 30 cycles a minute.
FREE_CYCLES_PER_MINUTE, COST_A_CYCLE_PER_MINUTE = 15.0, 0.002


class Driving:
    def __init__(
        self, schedule: Schedule, body: Embodiment, looks: Looks, seed: int, threads: int | None
    ) -> None:
        self._steps, self._body, self._seed = schedule.within_reach(body.description), body, seed
        self.stages = [step.name for step in self._steps]
        with_drills = [stage for step in self._steps for stage in (step, *step.drills)]
        self.simulator = Simulator(body.description, looks, with_drills, threads)
        self._patterns = functools.cache(
            functools.partial(stage_patterns, self.simulator, self.stages, seed)
        )
        self._key = functools.cache(self._make_key)

    @property
    def steps(self) -> int:
        return self.simulator.robot_steps

    def unlock(self, netlist: Netlist, stage: str) -> Unlocked:
        robot = self._body.description
        so_far = self._steps[: self.stages.index(stage) + 1]
        abilities = dict.fromkeys(name for step in so_far for name in step.abilities(robot))
        surfaces = list(dict.fromkeys(name for step in self._steps for name in step.surfaces))
        sizes = [parse_size(name) for name in abilities if name not in (*SENSORS, STEERING)]
        levels = tuple(scaled_level(*size, self.simulator.looks, surfaces) for size in sizes)
        switches = [s for name in abilities for s in SENSORS.get(name, ()) if s in robot.switches]
        outputs = OUTPUTS if STEERING in abilities else OUTPUTS[:1]
        body = self._body.replace(retina=Retina(levels=levels))
        unlocked = embody(netlist, body, switches, outputs)
        patterns = self._patterns(stage, body.retina)
        return dataclasses.replace(unlocked, patterns=patterns, slowness=Scale.of(robot.body).time)

    def scorer(self, netlist: Netlist) -> Scorer:
        entrant = Entrant(netlist)

        def run(candidates: Candidates | None, stage: str, keys: list[TrialKey]) -> Scores:
            outcome = self.simulator.run(entrant, stage, keys, candidates)
            return Scores(_fitness(outcome), outcome.success.mean(1, float), len(keys))

        def score(candidates: Candidates | None, stage: str, trials: Trials) -> Scores:
            step = self._steps[self.stages.index(stage)]
            if trials.purpose == SCREENING and step.screen:
                numbers = [
                    SCREENS_A_TRIAL * n + i for n in trials.numbers for i in range(SCREENS_A_TRIAL)
                ]
                return run(
                    candidates, step.screen, [TrialKey(self._seed, TRAINING, n) for n in numbers]
                )
            keys = [self._key(stage, trials.purpose, number) for number in trials.numbers]
            scores = run(candidates, stage, keys)
            drills = () if trials.purpose == FINAL else step.drills
            shortfall = sum(1 - run(candidates, drill.name, keys).fitness for drill in drills)
            return scores._replace(fitness=scores.fitness - DRILL_WEIGHT * shortfall)

        return score

    def _make_key(self, stage: str, purpose: str, number: int) -> TrialKey:
        step = self._steps[self.stages.index(stage)]
        blind = purpose != FINAL and step.blinds(self._body.description, number)
        return TrialKey(self._seed, TRAINING if purpose == SCREENING else purpose, number, blind)


def _fitness(outcome: Outcome) -> NDArray[np.float64]:
    wear = np.maximum(outcome.cycles_per_minute - FREE_CYCLES_PER_MINUTE, 0)
    fitness = SUCCESS_SHARE * outcome.success + (1 - SUCCESS_SHARE) * outcome.progress
    return np.asarray((fitness - COST_A_CYCLE_PER_MINUTE * wear).mean(1, float))


def embody(
    netlist: Netlist,
    body: Embodiment,
    switches: Sequence[str],
    outputs: tuple[str, ...],
) -> Unlocked:
    netlist = netlist.replace(
        inputs=(*switches, *body.retina.input_names),
        outputs=outputs,
        robot=body.model_dump(mode="json"),
    )
    pictures = tuple(
        np.reshape(level.input_names, (level.rows, level.columns, len(CHANNELS)))
        for level in body.retina.levels
        if level.rows * level.columns > 1
    )
    return Unlocked(netlist, pictures)
