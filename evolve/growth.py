"""Incremental growth (MacLeod 2010, figure 6).

A module starts as one neuron. When the GA fails, the module gains a neuron and the GA carries on
from its best. It is frozen when every stage so far meets the target or, if it has helped at all,
when it can grow no more; the next module then starts on the same stage.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike
from pydantic import NonNegativeInt, PositiveInt

from controller.documents import Document, Versioned
from controller.kernel import f32
from controller.netlist import Netlist
from evolve.encoding import Encoding
from evolve.encodings.catalogue import ENCODINGS
from evolve.problem import Problem, Scorer, Unlocked
from evolve.pruning import prune, without_idle_neurons
from evolve.search import VERDICT_TRIALS, Standing, assess, search_module
from evolve.settings import Search


class Status(Document):
    """The best module of a search at one check, on each stage so far."""

    stage: str
    generation: int  # within the stage
    frozen_neurons: int
    module_size: int
    success: dict[str, float]
    fitness: dict[str, float]


class Growth(Versioned):
    """All that growth needs to carry on. The next state is a function of this one alone."""

    netlist: Netlist = Netlist(inputs=(), outputs=())
    stages_done: NonNegativeInt = 0
    steps: NonNegativeInt = 0
    out_of_neurons: bool = False
    history: tuple[Status, ...] = ()
    # The rest is about the current stage.
    searches: NonNegativeInt = 0
    generations: NonNegativeInt = 0
    module_size: PositiveInt = 1
    draft: tuple[tuple[float, ...], ...] | None = None  # the genome of the best unfrozen module
    standing: Standing | None = None  # with the draft


class Grower:
    def __init__(
        self,
        problem: Problem,
        settings: Callable[[str], Search],
        seed: int,
        show: Callable[[Status], None] = lambda status: None,
    ) -> None:
        self._problem, self._settings, self._seed, self._show = problem, settings, seed, show

    def grow(self, state: Growth, stage_count: int) -> Iterator[Growth]:
        """Each state on the way to the end of the first `stage_count` stages."""
        while state.stages_done < stage_count and not state.out_of_neurons:
            steps_before = self._problem.steps
            state = self._advance(state)
            state = state.replace(steps=state.steps + self._problem.steps - steps_before)
            yield state

    def misfit(self, state: Growth) -> str | None:
        """The field, if any, in which `state` cannot have come from this problem."""
        begun = state.standing is not None or state.searches > 0 or state.out_of_neurons
        stages = self._problem.stages[: state.stages_done + begun]
        if len(stages) < state.stages_done + begun:
            return "stages_done"
        if not stages:
            return "draft" if state.draft else None
        unlocked = self._problem.unlock(state.netlist, stages[-1])
        if state.netlist.robot.keys() != unlocked.netlist.robot.keys():
            return "netlist.robot"
        if state.standing and {len(values) for values in state.standing} != {len(stages)}:
            return "standing"
        if state.draft:
            encoding, _ = self._workbench(unlocked, stages[-1], len(state.draft))
            gene_count = encoding.create(1, np.random.default_rng(0), None).shape[-1]
            if {len(genes) for genes in state.draft} != {gene_count}:
                return "draft"
        return None

    def _advance(self, state: Growth) -> Growth:
        stages = self._problem.stages[: state.stages_done + 1]
        settings = self._settings(stages[-1])
        unlocked = self._problem.unlock(state.netlist, stages[-1])
        if (standing := state.standing) is None:
            standing = assess(self._problem.scorer(unlocked.netlist), stages, VERDICT_TRIALS)
            return state.replace(netlist=unlocked.netlist, standing=standing)

        finished = self._is_finished(state.generations, standing.success)
        room = settings.max_neurons - len(state.netlist.neurons)
        full = state.module_size > min(settings.neurons_a_module, room)
        if state.draft and (finished or full):
            state = self._freeze(state, unlocked, stages)
        if finished:
            fresh = {"searches": 0, "generations": 0, "module_size": 1, "standing": None}
            return state.replace(stages_done=len(stages), **fresh)
        if full:
            return state.replace(module_size=1, out_of_neurons=room <= 0)
        return self._search(state, standing, unlocked, stages)

    def _search(
        self, state: Growth, standing: Standing, unlocked: Unlocked, stages: Sequence[str]
    ) -> Growth:
        settings, frozen_count = self._settings(stages[-1]), len(state.netlist.neurons)
        encoding, scorer = self._workbench(unlocked, stages[-1], state.module_size)
        smaller = np.array(state.draft, f32) if state.draft else None

        def stream(generation: int) -> np.random.Generator:
            key = [self._seed, state.stages_done, state.searches, generation]
            return np.random.default_rng(key)

        checks = search_module(encoding, scorer, stages, standing, settings, stream, smaller)
        history = list(state.history)
        for generation, champion in checks:
            generations = state.generations + generation
            status = Status(
                stage=stages[-1],
                generation=generations,
                frozen_neurons=frozen_count,
                module_size=state.module_size,
                success=dict(zip(stages, champion.standing.success, strict=True)),
                fitness=dict(zip(stages, champion.standing.fitness, strict=True)),
            )
            history.append(status)
            self._show(status)
            if self._is_finished(
                generations, np.minimum(standing.success, champion.standing.success)
            ):
                break
        found = assess(scorer, stages, VERDICT_TRIALS, encoding.decode(champion.genome[None]))
        gain = found.merit(settings) - standing.merit(settings)
        newly_met = found.meets(settings.target) and not standing.meets(settings.target)
        if newly_met or gain > (0 if state.draft else settings.least_gain):
            state = state.replace(draft=tuple(map(tuple, champion.genome.tolist())), standing=found)
        # Once frozen it can never be tuned, so a full module goes on while it still gains.
        ripening = state.module_size == settings.neurons_a_module and gain > settings.least_gain
        return state.replace(
            searches=state.searches + 1,
            generations=generations,
            module_size=state.module_size + (not ripening),
            history=tuple(history),
        )

    def _is_finished(self, generations: int, success: ArrayLike) -> bool:
        last = np.size(success) == len(self._problem.stages)
        settings = self._settings(self._problem.stages[np.size(success) - 1])
        return settings.is_finished(generations, float(np.min(success)), last=last)

    def _freeze(self, state: Growth, unlocked: Unlocked, stages: Sequence[str]) -> Growth:
        genome = np.array(state.draft, f32)
        encoding, scorer = self._workbench(unlocked, stages[-1], len(genome))
        pruned = encoding.decode(prune(genome, encoding, scorer, stages)[None])
        module = without_idle_neurons(pruned.module(0))
        netlist = state.netlist.with_module(module) if module.neurons else state.netlist
        return state.replace(netlist=netlist, module_size=1, draft=None, standing=None)

    def _workbench(self, unlocked: Unlocked, stage: str, size: int) -> tuple[Encoding, Scorer]:
        number = 1 + sum(module.stage == stage for module in unlocked.netlist.modules)
        settings = self._settings(stage)
        encoding = ENCODINGS[settings.encoding](
            unlocked, f"{stage}-{number}", stage, size, settings
        )
        return encoding, self._problem.scorer(unlocked.netlist.with_module(encoding.template))
