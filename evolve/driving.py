"""A schedule of simulated stages as a Problem."""

import dataclasses
import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.netlist import Netlist
from evolve.encodings.gated import asleep, is_gated
from evolve.problem import FINAL, SCREENING, TRAINING, Scorer, Scores, Trials, Unlocked
from evolve.schedule import SENSORS, STEERING, Schedule, Step, surfaces_of, with_drills
from evolve.survey import Survey
from robot.description import MIRRORED_SWITCHES, SWITCHES
from robot.embodiment import Embodiment
from robot.retina import Level, Retina, parse_size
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
WEAR_COSTS = {15.0: 0.002, 27.0: 0.004}  # of fitness, for each cycle a minute above so many


class Driving:
    def __init__(
        self, schedule: Schedule, body: Embodiment, looks: Looks, seed: int, threads: int | None
    ) -> None:
        self._steps, self._body, self._seed = schedule.within_reach(body.description), body, seed
        self.stages = [step.name for step in self._steps]
        self.simulator = Simulator(body.description, looks, with_drills(self._steps), threads)
        self._survey = Survey(self.simulator, self._steps, seed)
        self._offer = functools.cache(self._make_offer)
        self._key = functools.cache(self._make_key)

    @property
    def steps(self) -> int:
        return self.simulator.robot_steps

    def unlock(self, netlist: Netlist, stage: str) -> Unlocked:
        robot, step = self._body.description, self._step(stage)
        so_far = self._steps[: self.stages.index(stage) + 1]
        abilities = [name for earlier in so_far for name in earlier.abilities(robot)]
        unlocked = self._offered(self._equipped(netlist, abilities, step), step)
        choices = (self._equipped(unlocked.netlist, own, step) for own in step.choices(robot))
        palette = [self._offered(choice, step).netlist for choice in choices]
        offer = self._offer(stage, Embodiment.of(unlocked.netlist).retina)
        slowness = Scale.of(robot.body).time
        return dataclasses.replace(unlocked, slowness=slowness, palette=tuple(palette), **offer)

    def bare_netlist(self, stage: str) -> Netlist:
        """No modules and no tints, but every ability up to `stage`: of a palette, the dearest."""
        netlist, robot = Netlist(inputs=(), outputs=()), self._body.description
        for step in self._steps[: self.stages.index(stage) + 1]:
            abilities = [*step.abilities(robot), *itertools.chain(*step.choices(robot)[-1:])]
            netlist = self._equipped(netlist, abilities, step)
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
            drills = step.drills if trials.purpose != FINAL else ()
            shortfall = sum(1 - run(drill.name, keys).fitness for drill in drills)
            return scores._replace(fitness=scores.fitness - DRILL_WEIGHT * shortfall)

        return score

    def _step(self, stage: str) -> Step:
        return self._steps[self.stages.index(stage)]

    def _pioneer(self, step: Step) -> Step:
        """Stages with one cue share a module, which sees as it did in the first of them."""
        return next(other for other in self._steps if other.cue == step.cue) if step.cue else step

    def _equipped(self, netlist: Netlist, abilities: Sequence[str], step: Step) -> Netlist:
        """With `abilities` besides those that it has. Its retina's levels stay as they are."""
        wired = self._body.description.switches
        switches = [s for name in abilities for s in SENSORS.get(name, ()) if s in wired]
        switches += [s for s in wired if s in netlist.inputs]
        surfaces = surfaces_of(self._steps)
        levels = list(Embodiment.of(netlist).retina.levels) if netlist.robot else []
        for size in (parse_size(name) for name in abilities if name not in (*SENSORS, STEERING)):
            if size not in [(level.columns, level.rows) for level in levels]:
                levels.append(scaled_level(*size, self.simulator.looks, surfaces, step.defocus))
        steers = STEERING in abilities or (netlist.robot and netlist.outputs == OUTPUTS)
        body = self._body.replace(retina=Retina(levels=tuple(levels)))
        return embody(netlist, body, switches, OUTPUTS if steers else OUTPUTS[:1]).netlist

    def _offered(self, netlist: Netlist, step: Step) -> Unlocked:
        """What the step's modules may read. The finest level gets any tints that they need."""
        first, body = self._pioneer(step), Embodiment.of(netlist)
        against, levels = self._survey.against(first), list(body.retina.levels)
        if levels:
            finest = max(levels, key=lambda level: level.columns * level.rows)
            known = [tint.name for tint in finest.tints]
            wanted = [name for name in (*first.tints, *against) if name not in known]
            new = [self._survey.tint(first, finest, name) for name in wanted]
            levels[levels.index(finest)] = finest.replace(tints=(*finest.tints, *new))
        body = body.replace(retina=Retina(levels=tuple(levels)))
        switches = [name for name in netlist.inputs if name in SWITCHES]
        return embody(netlist, body, switches, netlist.outputs, first.tints, against)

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
        present = surfaces_of(with_drills([step]))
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
