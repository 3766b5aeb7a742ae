"""A schedule of simulated stages as a Problem."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.netlist import Netlist
from evolve.encodings.gated import asleep, is_gated
from evolve.problem import FINAL, SCREENING, TRAINING, Scorer, Scores, Trials, Unlocked
from evolve.schedule import SENSORS, STEERING, Schedule, Step
from evolve.survey import Survey
from robot.description import SWITCHES
from robot.embodiment import Embodiment
from robot.retina import Level, Retina, parse_size
from robot.steering import OUTPUTS
from sim.looks.looks import Looks
from sim.looks.scaling import scaled_level
from sim.scoring import Outcome
from sim.simulator import Entrant, Simulator
from sim.stage import Scale
from sim.trial import TrialKey

MIRRORED_SWITCHES = {"bump_left": "bump_right", "bump_right": "bump_left"}
SUCCESS_SHARE = 0.5  # of fitness; the rest is progress
DRILL_WEIGHT, SCREENS_A_TRIAL = 0.4, 3
# Relays are rated for about 30 cycles a minute.
WEAR_COSTS = {15.0: 0.002, 27.0: 0.004}  # of fitness, for each cycle a minute above so many


class Driving:
    def __init__(
        self, schedule: Schedule, body: Embodiment, looks: Looks, seed: int, threads: int | None
    ) -> None:
        self._steps, self._body, self._seed = schedule.within_reach(body.description), body, seed
        self.stages = [step.name for step in self._steps]
        with_drills = [stage for step in self._steps for stage in (step, *step.drills)]
        self.simulator = Simulator(body.description, looks, with_drills, threads)
        self._survey = Survey(self.simulator, self._steps, seed)
        self._offer = functools.cache(self._make_offer)
        self._key = functools.cache(self._make_key)

    @property
    def steps(self) -> int:
        return self.simulator.robot_steps

    def unlock(self, netlist: Netlist, stage: str) -> Unlocked:
        robot, step = self._body.description, self._step(stage)
        so_far = self._steps[: self.stages.index(stage) + 1]
        unlocked = self._with(netlist, [name for s in so_far for name in s.abilities(robot)], step)
        palette = [self._with(unlocked.netlist, own, step).netlist for own in step.choices(robot)]
        offer = self._offer(stage, Embodiment.of(unlocked.netlist).retina)
        slowness = Scale.of(robot.body).time
        return dataclasses.replace(unlocked, slowness=slowness, palette=tuple(palette), **offer)

    def bare_netlist(self, stage: str) -> Netlist:
        """No modules and no tints, but every ability up to `stage`: of a palette, the dearest."""
        netlist, robot = Netlist(inputs=(), outputs=()), self._body.description
        for step in self._steps[: self.stages.index(stage) + 1]:
            abilities = [*step.abilities(robot), *itertools.chain(*step.choices(robot)[-1:])]
            netlist = self._with(netlist, abilities, step.replace(cue=None, unless=())).netlist
        return netlist

    def scorer(self, netlist: Netlist) -> Scorer:
        whole, simulator = Entrant(netlist), self.simulator
        lightened = functools.cache(functools.partial(self._lightened, netlist))

        def score(candidates: Candidates | None, stage: str, trials: Trials) -> Scores:
            step, searching = self._step(stage), trials.purpose in (SCREENING, TRAINING)
            entrant = lightened(stage) if searching else whole

            def run(name: str, keys: list[TrialKey]) -> Scores:
                outcome = simulator.run(entrant, name, keys, candidates, give_up=searching)
                success = simulator.success(outcome, name, keys)
                return Scores(
                    fitness_of(outcome), success, int(simulator.counted(name, keys).sum())
                )

            if trials.purpose == SCREENING and step.screen:
                numbers = [
                    SCREENS_A_TRIAL * n + i for n in trials.numbers for i in range(SCREENS_A_TRIAL)
                ]
                return run(step.screen, [TrialKey(self._seed, TRAINING, n) for n in numbers])
            keys = [self._key(stage, trials.purpose, number) for number in trials.numbers]
            scores = run(stage, keys)
            drilled = (scores.success <= step.drills_up_to) & (trials.purpose != FINAL)
            drills = step.drills if drilled.any() else ()
            shortfall = drilled * sum(1 - run(drill.name, keys).fitness for drill in drills)
            return scores._replace(fitness=scores.fitness - DRILL_WEIGHT * shortfall)

        return score

    def _step(self, stage: str) -> Step:
        return self._steps[self.stages.index(stage)]

    def _pioneer(self, step: Step) -> Step:
        """Stages with one cue share a module, which sees as it did in the first of them."""
        return next(other for other in self._steps if other.cue == step.cue) if step.cue else step

    def _with(self, netlist: Netlist, abilities: Sequence[str], step: Step) -> Unlocked:
        """`netlist`, with `abilities` besides those that it has."""
        wired = self._body.description.switches
        switches = [s for name in abilities for s in SENSORS.get(name, ()) if s in wired]
        switches += [s for s in wired if s in netlist.inputs]
        sizes = [parse_size(name) for name in abilities if name not in (*SENSORS, STEERING)]
        retina = Embodiment.of(netlist).retina if netlist.robot else Retina()
        body = self._body.replace(retina=self._refined(retina, sizes, step))
        steers = STEERING in abilities or (netlist.robot and netlist.outputs == OUTPUTS)
        outputs = OUTPUTS if steers else OUTPUTS[:1]
        first = self._pioneer(step)
        return embody(netlist, body, switches, outputs, first.tints, self._survey.against(first))

    def _refined(self, retina: Retina, sizes: Sequence[tuple[int, int]], step: Step) -> Retina:
        """`retina` with a level of each size, and the step's tint. What it has stays as it is."""
        surfaces = list(dict.fromkeys(name for step in self._steps for name in step.surfaces))
        levels = {(level.columns, level.rows): level for level in retina.levels}
        for size in sizes:
            if size not in levels:
                levels[size] = scaled_level(*size, self.simulator.looks, surfaces, step.defocus)
        if step.cue and levels:
            size, finest = max(levels.items(), key=lambda item: math.prod(item[0]))
            first, known = self._pioneer(step), [tint.name for tint in finest.tints]
            wanted = [*first.tints, *self._survey.against(first)]
            new = [self._survey.tint(first, finest, name) for name in wanted if name not in known]
            levels[size] = finest.replace(tints=(*finest.tints, *new))
        return Retina(levels=tuple(levels.values()))

    def _make_offer(self, stage: str, retina: Retina) -> dict[str, Any]:
        step, survey = self._pioneer(self._step(stage)), self._survey
        levels = _picture_levels(retina, step.tints)
        if not (step.cue and levels):
            return {"patterns": survey.colour_patterns(step, levels)}
        views = survey.views(step, levels[0])
        return {
            "patterns": survey.tint_patterns(step, levels[0], views),
            "views": views,
            "cue": survey.cue(step, levels[0]),
        }

    def _lightened(self, netlist: Netlist, stage: str) -> Entrant:
        """For the search, leave out the gated modules whose cue `stage` does not have, and the
        tints of surfaces that it lacks."""
        cues, step = {step.name: step.cue for step in self._steps}, self._step(stage)
        read = {link.source for link in netlist.newest.connections} if netlist.newest else set()
        fixed = [
            asleep(module)
            if is_gated(module)
            and cues.get(module.stage) != step.cue
            and not read & {n.id for n in module.neurons}
            else module
            for module in netlist.fixed
        ]
        present = {surface for own in (step, *step.drills) for surface in own.surfaces}
        absent = [
            name
            for level in Embodiment.of(netlist).retina.levels
            for tint in level.tints
            if step.cue and tint.name not in present
            for name in level.tint_names(tint.name)
        ]
        return Entrant(netlist.replace(fixed=tuple(fixed)), held=set(absent))

    def _make_key(self, stage: str, purpose: str, number: int) -> TrialKey:
        step = self._step(stage)
        blind = purpose != FINAL and step.blinds(self._body.description, number)
        return TrialKey(self._seed, TRAINING if purpose == SCREENING else purpose, number, blind)


def fitness_of(outcome: Outcome) -> NDArray[np.float64]:
    cycles = outcome.cycles_per_minute
    wear = sum(cost * np.maximum(cycles - free, 0) for free, cost in WEAR_COSTS.items())
    fitness = SUCCESS_SHARE * outcome.success + (1 - SUCCESS_SHARE) * outcome.progress
    return np.asarray((fitness - wear).mean(1, float))


def embody(
    netlist: Netlist,
    body: Embodiment,
    switches: Sequence[str],
    outputs: tuple[str, ...],
    tints: Sequence[str] = (),
    cue_tints: Sequence[str] = (),
) -> Unlocked:
    """A new module sees the retina's colours or, where some are named, only those tints."""
    levels, retina = _picture_levels(body.retina, tints), body.retina
    pictures = tuple(
        np.reshape(names, (level.rows, level.columns, -1))
        for level in levels
        for names in [level.tint_names(tint) for tint in tints] or [level.channel_names]
    )
    colours = [name for level in retina.levels for name in level.channel_names]
    offered = {*switches, *(np.ravel(pictures).tolist() if tints else colours)}
    read = {link.source for link in netlist.connections}
    by_a_cue = [name for level in levels for tint in cue_tints for name in level.tint_names(tint)]
    senses = dict.fromkeys([*switches, *SWITCHES, *retina.input_names])
    needed = offered.union(read, by_a_cue)
    inputs = tuple(name for name in senses if name in needed)
    netlist = netlist.replace(inputs=inputs, outputs=outputs, robot=body.model_dump(mode="json"))
    return Unlocked(
        netlist,
        pictures,
        mirror_inputs=MIRRORED_SWITCHES,
        reversed_outputs=OUTPUTS[1:],
        hidden=frozenset(inputs) - offered,
    )


def _picture_levels(retina: Retina, tints: Sequence[str]) -> list[Level]:
    if tints:
        return [level for level in retina.levels if {*tints} <= {t.name for t in level.tints}][-1:]
    return [level for level in retina.levels if level.rows * level.columns > 1]
