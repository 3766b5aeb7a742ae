"""Incremental growth (MacLeod 2010, figure 6).

A module starts small. When the GA fails, the module gains a neuron and the GA carries on from its
best. It is frozen when every stage that it can affect meets the target or, if it has helped at
all, when it can grow no more; the next module then starts on the same stage. An attempt at a stage
ends with a check of all stages so far. If that fails, growth rolls back and takes another path.
"""

from collections.abc import Callable, Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from controller.kernel import f32
from controller.netlist import Netlist
from evolve.checkpoint import Attempt, Genome, Growth, Status
from evolve.encodings.thawed import Thawed
from evolve.problem import Problem
from evolve.search import VERDICT_TRIALS, Champion, Standing, assess
from evolve.searcher import Searcher
from evolve.settings import Search
from evolve.workbench import Workbench

TOLERATED_LOSS = 0.02  # of success, on an earlier stage that was already short


class Grower:
    def __init__(
        self,
        problem: Problem,
        settings: Callable[[str], Search],
        seed: int,
        show: Callable[[Status], None] = lambda status: None,
    ) -> None:
        self.problem, self.settings, self.seed, self.show = problem, settings, seed, show

    def grow(self, state: Growth, stage_count: int) -> Iterator[Growth]:
        """Each state on the way to the end of the first `stage_count` stages."""
        while state.stages_done < stage_count and not state.out_of_neurons:
            steps_before = self.problem.steps
            # Idle BLAS threads would spin on the cores that run trials.
            with threadpool_limits(1, "blas"):
                state = _Move(self, state).make(state)
            state = state.replace(steps=state.steps + self.problem.steps - steps_before)
            yield state

    def misfit(self, state: Growth) -> str | None:
        """The field, if any, in which `state` cannot have come from this problem."""
        stages = self.problem.stages[: state.stages_begun]
        if len(stages) < state.stages_begun:
            return "stages_done"
        if not stages:
            return "draft" if state.draft else None
        settings = self.settings(stages[-1]).for_attempt(state.attempt)
        bench = Workbench(self.problem, state.netlist, stages[-1], settings)
        if state.netlist.robot.keys() != bench.unlocked.netlist.robot.keys():
            return "netlist.robot"
        if not set(state.unaffected) <= set(stages[:-1]):
            return "unaffected"
        for field, standing, count in (
            ("standing", state.standing, len(stages) - len(state.unaffected)),
            ("before", state.before and state.before.standing, len(stages)),
            ("best", state.best and state.best.standing, len(stages)),
        ):
            if standing and {len(values) for values in standing} != {count}:
                return field
        return "draft" if state.draft and not bench.fits(state.draft) else None


class _Move:
    """From one state of growth to the next."""

    def __init__(self, grower: Grower, state: Growth) -> None:
        self._problem, self._stages = grower.problem, grower.problem.stages[: state.stages_done + 1]
        affected = [stage for stage in self._stages if stage not in state.unaffected]
        self._searcher = Searcher(affected, grower.seed, grower.show)
        self._settings = grower.settings(self._stages[-1]).for_attempt(state.attempt)
        self._bench = self._bench_for(state.netlist, self._settings)

    def make(self, state: Growth) -> Growth:
        if (standing := state.standing) is None:
            return self._begin_module(state)
        settings, room = self._settings, self._room(state.netlist)
        full = state.module_size > min(settings.neurons_a_module, room)
        if not (full or self._is_finished(state)):
            return self._search(state, standing)
        if state.draft and settings.polish_generations and not standing.meets(settings.target):
            state = self._polished(state.replace(module_size=len(state.draft)), standing)

        genome = state.draft if self._bench.gate_size else None
        if (genes := state.draft_genes) is not None:
            netlist = self._bench.freeze(genes, self._searcher.stages)
            state = state.replace(netlist=netlist, draft=None)
        # A second gated module would only silence the first.
        if self._is_finished(state) or (self._bench.gate_size and room > 0):
            return self._end_attempt(state, genome)
        return state.replace(standing=None, module_size=1, out_of_neurons=room <= 0)

    def _bench_for(self, netlist: Netlist, settings: Search) -> Workbench:
        return Workbench(self._problem, netlist, self._stages[-1], settings)

    def _room(self, netlist: Netlist) -> int:
        return self._settings.max_neurons - len(netlist.neurons) - self._bench.gate_size

    def _is_finished(self, state: Growth) -> bool:
        lowest = min(state.standing.success) if state.standing else 0
        return self._settings.is_finished(state.generations, lowest)

    def _begin_module(self, state: Growth) -> Growth:
        begun = self._checked(self._bench.unlocked.netlist)
        state = state.replace(netlist=begun.netlist)
        if not state.before:
            unaffected = self._bench.unaffected(self._stages[:-1])
            state = state.replace(before=begun.replace(genome=state.genome), unaffected=unaffected)
        if reopened := self._reopened(state):
            return reopened
        if (palette := self._bench.unlocked.palette) and not state.generations:
            state = state.replace(netlist=palette[min(state.attempt, len(palette)) - 1])
        return state.replace(
            standing=begun.standing.on([stage not in state.unaffected for stage in self._stages]),
            module_size=max(min(self._settings.first_neurons, self._room(state.netlist)), 1),
        )

    def _reopened(self, state: Growth) -> Growth | None:
        """Where the stage's cue also opens the newest gate, that module is thawed and grows on."""
        newest, fixed, genome = state.netlist.newest, state.netlist.fixed, state.genome
        if not (genome and newest and self._bench.gate_size) or newest.stage in state.unaffected:
            return None
        netlist = state.netlist.replace(fixed=fixed[:-1], newest=fixed[-1] if fixed else None)
        settings = self._settings
        bench, size = self._bench_for(netlist, settings), max(len(genome), settings.first_neurons)
        if size > min(settings.neurons_a_module, self._room(netlist)) or not bench.fits(genome):
            return None
        rng = self._searcher.stream(state, 0)
        (grown,) = bench.encoding(size).create(1, rng, np.array(genome, f32))
        affected = [stage for stage in self._stages if stage not in state.unaffected]
        state = state.with_draft(Champion(grown, bench.assess(grown, affected, VERDICT_TRIALS)))
        return state.replace(netlist=netlist, module_size=size)

    def _search(self, state: Growth, standing: Standing) -> Growth:
        settings, encoding = self._settings, self._bench.encoding(state.module_size)
        scorer, used = self._bench.scorer(encoding.template), state.generations
        state, found = self._searcher.search(state, encoding, scorer, standing, settings, used)
        gain = found.standing.merit(settings) - standing.merit(settings)
        newly_met = found.standing.meets(settings.target) and not standing.meets(settings.target)
        # A gate takes over, so its module may have to do worse before it does better.
        first_gated = self._bench.gate_size and not state.draft
        if first_gated or newly_met or gain > (0 if state.draft else settings.least_gain):
            state = state.with_draft(found)
        # It is about to be frozen, so a full module goes on while it still gains.
        ripening = state.module_size == settings.neurons_a_module and gain > settings.least_gain
        return state.replace(module_size=state.module_size + (not ripening))

    def _polished(self, state: Growth, standing: Standing) -> Growth:
        settings = self._settings.for_polishing
        bench = self._bench_for(state.netlist, settings)
        encoding = bench.encoding(state.module_size)
        scorer = bench.scorer(encoding.template)
        state, better = self._searcher.improve(state, encoding, scorer, standing, settings)
        return state.with_draft(better) if better else state

    def _end_attempt(self, state: Growth, genome: Genome | None) -> Growth:
        settings, attempt = self._settings, self._checked(state.netlist)
        if settings.thaw_modules and not attempt.standing.meets(settings.target):
            state, attempt = self._thawed(state, attempt)
        # A gated module that made things worse is not kept.
        attempts = filter(None, (attempt.replace(genome=genome), state.best, state.before))
        best = max(attempts, key=lambda other: other.standing.rank(settings))
        allowed = settings.attempts + len(self._bench.unlocked.palette[1:])
        if state.before and state.attempt < allowed and not self._will_do(best, state.before):
            back = {"netlist": state.before.netlist, "generations": 0, "standing": None}
            return state.replace(best=best, attempt=state.attempt + 1, **back)
        return Growth(
            netlist=best.netlist,
            genome=best.genome,
            stages_done=len(self._stages),
            steps=state.steps,
            history=state.history,
        )

    def _checked(self, netlist: Netlist) -> Attempt:
        standing = assess(self._problem.scorer(netlist), self._stages, VERDICT_TRIALS)
        return Attempt(netlist=netlist, standing=standing)

    def _thawed(self, state: Growth, attempt: Attempt) -> tuple[Growth, Attempt]:
        settings, netlist = self._settings.for_thawing, attempt.netlist
        affected = self._searcher.stages
        # Those of stages that it cannot affect were not scored with it, and so must stay.
        recent = [module.stage in affected for module in netlist.modules[::-1]]
        count = min(settings.thaw_modules, [*recent, False].index(False))
        if not count:
            return state, attempt
        encoding, scorer = Thawed(netlist, count), self._problem.scorer(netlist)
        to_beat = attempt.standing.on([stage in affected for stage in self._stages])
        state, better = self._searcher.improve(state, encoding, scorer, to_beat, settings)
        return state, self._checked(encoding.refrozen(better.genome)) if better else attempt

    def _will_do(self, attempt: Attempt, before: Attempt) -> bool:
        """The stage is passed, and no earlier one was given up for it."""
        mark = self._settings.safe_mark
        earlier = [min(mark, success - TOLERATED_LOSS) for success in before.standing.success[:-1]]
        return all(np.greater_equal(attempt.standing.success, [*earlier, mark]))
