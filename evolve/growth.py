"""Incremental growth (MacLeod 2010, figure 6).

A module starts as one neuron. When the GA fails, the module gains a neuron and the GA carries on
from its best. It is frozen when every stage so far meets the target, or when it has helped and
more neurons no longer do; the next module then starts on the same stage.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from controller.documents import Document, Versioned
from controller.kernel import f32
from controller.netlist import Module, Netlist
from evolve.direct import DirectEncoding
from evolve.problem import Problem, Unlocked
from evolve.search import Standing, assess, search_module
from evolve.settings import Search


class Draft(Document):
    """The best module yet that is not frozen."""

    module: Module
    genome: tuple[tuple[float, ...], ...]
    standing: Standing


class Growth(Versioned):
    """All that growth needs to carry on. The next state is a function of this one alone."""

    netlist: Netlist = Netlist(inputs=(), outputs=())
    stages_done: int = 0
    searches: int = 0  # in the current stage, as are the next two
    generations: int = 0
    module_size: int = 1
    draft: Draft | None = None
    steps: int = 0
    out_of_neurons: bool = False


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
        state = state.replace(netlist=unlocked.netlist)
        frozen = assess(self._problem.scorer(state.netlist), stages)
        if frozen.meets(settings.target) or state.generations >= settings.generations_a_stage:
            return Growth(netlist=state.netlist, stages_done=len(stages), steps=state.steps)
        room = settings.max_neurons - len(state.netlist.neurons)
        if room <= 0:
            return state.replace(out_of_neurons=True)

        before = state.draft.standing if state.draft else frozen
        found, generations = self._search(state, unlocked, before.weakest)
        state = state.replace(searches=state.searches + 1, generations=generations)
        succeeded = found.standing.meets(settings.target)
        helped = succeeded or found.standing.merit > before.merit + settings.least_gain
        draft = found if helped else state.draft
        can_enlarge = (
            state.module_size < min(settings.neurons_a_module, room)
            and generations < settings.generations_a_stage
        )
        if can_enlarge and not succeeded and (helped or not draft):
            return state.replace(draft=draft, module_size=state.module_size + 1)
        netlist = state.netlist.with_module(draft.module) if draft else state.netlist
        return state.replace(netlist=netlist, draft=None, module_size=1)

    def _search(self, state: Growth, unlocked: Unlocked, focus: int) -> tuple[Draft, int]:
        settings, stages = self._settings, self._problem.stages[: state.stages_done + 1]
        netlist, stage = state.netlist, stages[-1]
        number = 1 + sum(module.stage == stage for module in netlist.modules)
        encoding = DirectEncoding(
            unlocked, f"{stage}-{number}", stage, state.module_size, settings.neuron
        )
        scorer = self._problem.scorer(netlist.with_module(encoding.template))
        smaller = np.array(state.draft.genome, f32) if state.draft else None

        def stream(generation: int) -> np.random.Generator:
            return np.random.default_rng(
                [self._seed, state.stages_done, state.searches, generation]
            )

        checks = search_module(encoding, scorer, stages, focus, settings, stream, smaller)
        for generation, champion in checks:
            generations = state.generations + generation
            success = dict(zip(stages, champion.standing.success, strict=True))
            self._show(Status(stage, generations, len(netlist.neurons), state.module_size, success))
            if generations >= settings.generations_a_stage:
                break
        module = encoding.decode(champion.genome[None]).module(0)
        draft = Draft(module=module, genome=champion.genome.tolist(), standing=champion.standing)
        return draft, generations
