"""Incremental growth (MacLeod 2010, figure 6).

A module starts as one neuron. When the GA fails, the module gains a neuron and the GA carries on
from its best. It is frozen when every stage so far meets the target or, if it has helped at all,
when it can grow no more; the next module then starts on the same stage.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from controller.documents import Versioned
from controller.kernel import f32
from controller.netlist import Netlist
from evolve.direct import DirectEncoding
from evolve.encoding import Encoding
from evolve.problem import Problem, Scorer, Unlocked
from evolve.pruning import prune, without_idle_neurons
from evolve.search import VERDICT_TRIALS, Standing, assess, search_module
from evolve.settings import Search


class Growth(Versioned):
    """All that growth needs to carry on. The next state is a function of this one alone."""

    netlist: Netlist = Netlist(inputs=(), outputs=())
    stages_done: int = 0
    steps: int = 0
    out_of_neurons: bool = False
    # The rest is about the current stage.
    searches: int = 0
    generations: int = 0
    module_size: int = 1
    draft: tuple[tuple[float, ...], ...] | None = None  # the genome of the best unfrozen module
    standing: Standing | None = None  # with the draft


@dataclass(frozen=True)
class Status:
    stage: str
    generation: int
    frozen_neurons: int
    module_size: int
    success: dict[str, float]


class Grower:
    def __init__(
        self,
        problem: Problem,
        settings: Search,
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

    def _advance(self, state: Growth) -> Growth:
        settings, stages = self._settings, self._problem.stages[: state.stages_done + 1]
        unlocked = self._problem.unlock(state.netlist, stages[-1])
        if (standing := state.standing) is None:
            standing = assess(self._problem.scorer(unlocked.netlist), stages, VERDICT_TRIALS)
            return state.replace(netlist=unlocked.netlist, standing=standing)

        finished = (
            standing.meets(settings.target) or state.generations >= settings.generations_a_stage
        )
        room = settings.max_neurons - len(state.netlist.neurons)
        full = state.module_size > min(settings.neurons_a_module, room)
        if state.draft and (finished or full):
            state = self._freeze(state, unlocked, stages)
        if finished:
            return Growth(netlist=state.netlist, stages_done=len(stages), steps=state.steps)
        if full:
            return state.replace(module_size=1, out_of_neurons=room <= 0)
        return self._search(state, standing, unlocked, stages)

    def _search(
        self, state: Growth, standing: Standing, unlocked: Unlocked, stages: Sequence[str]
    ) -> Growth:
        settings, frozen_count = self._settings, len(state.netlist.neurons)
        encoding, scorer = self._workbench(unlocked, stages[-1], state.module_size)
        smaller = np.array(state.draft, f32) if state.draft else None

        def stream(generation: int) -> np.random.Generator:
            key = [self._seed, state.stages_done, state.searches, generation]
            return np.random.default_rng(key)

        checks = search_module(
            encoding, scorer, stages, standing.weakest, settings, stream, smaller
        )
        for generation, champion in checks:
            generations = state.generations + generation
            success = dict(zip(stages, champion.standing.success, strict=True))
            self._show(Status(stages[-1], generations, frozen_count, state.module_size, success))
            if generations >= settings.generations_a_stage:
                break
        state = state.replace(
            searches=state.searches + 1, generations=generations, module_size=state.module_size + 1
        )
        found = assess(scorer, stages, VERDICT_TRIALS, encoding.decode(champion.genome[None]))
        gain_needed = 0 if state.draft else settings.least_gain
        if found.meets(settings.target) or found.merit > standing.merit + gain_needed:
            return state.replace(draft=tuple(map(tuple, champion.genome.tolist())), standing=found)
        return state

    def _freeze(self, state: Growth, unlocked: Unlocked, stages: Sequence[str]) -> Growth:
        genome = np.array(state.draft, f32)
        encoding, scorer = self._workbench(unlocked, stages[-1], len(genome))
        pruned = encoding.decode(prune(genome, encoding, scorer, stages)[None])
        module = without_idle_neurons(pruned.module(0))
        netlist = state.netlist.with_module(module) if module.neurons else state.netlist
        return state.replace(netlist=netlist, module_size=1, draft=None, standing=None)

    def _workbench(self, unlocked: Unlocked, stage: str, size: int) -> tuple[Encoding, Scorer]:
        number = 1 + sum(module.stage == stage for module in unlocked.netlist.modules)
        encoding = DirectEncoding(unlocked, f"{stage}-{number}", stage, size, self._settings.neuron)
        return encoding, self._problem.scorer(unlocked.netlist.with_module(encoding.template))
