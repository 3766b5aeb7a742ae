"""Incremental growth (MacLeod 2010, figure 6).

A module starts small. When the GA fails, the module gains a neuron and the GA carries on from its
best. It is frozen when every stage that it can affect meets the target or, if it has helped at
all, when it can grow no more; the next module then starts on the same stage. An attempt at a stage
ends with a check of all stages so far. If that fails, growth rolls back and takes another path.
"""

from collections.abc import Callable, Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from controller.kernel import Floats, f32
from evolve.checkpoint import Attempt, Genome, Growth, Status
from evolve.encoding import Encoding
from evolve.encodings.thawed import Thawed
from evolve.problem import Problem, Scorer
from evolve.search import VERDICT_TRIALS, Champion, Standing, assess, search_module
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
                state = _Move(self, state).make()
            state = state.replace(steps=state.steps + self.problem.steps - steps_before)
            yield state

    def misfit(self, state: Growth) -> str | None:
        """The field, if any, in which `state` cannot have come from this problem."""
        begun = state.standing is not None or state.searches > 0 or state.out_of_neurons
        stages = self.problem.stages[: state.stages_done + begun]
        if len(stages) < state.stages_done + begun:
            return "stages_done"
        if not stages:
            return "draft" if state.draft else None
        bench = Workbench(self.problem, state.netlist, stages[-1], self.settings(stages[-1]))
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
        return "draft" if state.draft and not _fits(state.draft, bench) else None


def _fits(genome: Genome, bench: Workbench) -> bool:
    usual = bench.encoding(len(genome)).create(1, np.random.default_rng(0), None)
    return {len(genes) for genes in genome} == {usual.shape[-1]}


def _stored(genome: Floats) -> Genome:
    return tuple(map(tuple, genome.tolist()))


class _Move:
    """From one state of growth to the next."""

    def __init__(self, grower: Grower, state: Growth) -> None:
        self._grower, self._problem, self._state = grower, grower.problem, state
        self._stages = grower.problem.stages[: state.stages_done + 1]
        self._affected = [stage for stage in self._stages if stage not in state.unaffected]
        self._settings = grower.settings(self._stages[-1])
        self._bench = Workbench(self._problem, state.netlist, self._stages[-1], self._settings)

    def make(self) -> Growth:
        state, settings = self._state, self._settings
        if (standing := state.standing) is None:
            return self._begin_module()
        room = settings.max_neurons - len(state.netlist.neurons) - self._bench.gate_size
        full = state.module_size > min(settings.neurons_a_module, room)
        # A second gated module would only silence the first.
        alone = bool(self._bench.gate_size) and room > 0
        finished = settings.is_finished(state.generations, min(standing.success)) or (
            full and alone
        )
        if not (finished or full):
            return self._search(standing)
        genome = state.draft if self._bench.gate_size else None
        if state.draft:
            netlist = self._bench.freeze(np.array(state.draft, f32), self._affected)
            self._state = state = state.replace(netlist=netlist, draft=None)
        if finished:
            return self._end_attempt(genome)
        return state.replace(standing=None, module_size=1, out_of_neurons=room <= 0)

    def _begin_module(self) -> Growth:
        state, netlist = self._state, self._bench.unlocked.netlist
        standing = assess(self._problem.scorer(netlist), self._stages, VERDICT_TRIALS)
        if not state.before:
            unaffected = self._bench.unaffected(self._stages[:-1])
            before = Attempt(netlist=netlist, standing=standing, genome=state.genome)
            state = state.replace(before=before, unaffected=unaffected)
        if reopened := self._reopened(state.replace(netlist=netlist)):
            return reopened
        if (palette := self._bench.unlocked.palette) and not state.generations:
            netlist = palette[min(state.attempt, len(palette)) - 1]
        room = self._settings.max_neurons - len(netlist.neurons) - self._bench.gate_size
        return state.replace(
            netlist=netlist,
            standing=standing.on([stage not in state.unaffected for stage in self._stages]),
            module_size=max(min(self._settings.first_neurons, room), 1),
        )

    def _reopened(self, state: Growth) -> Growth | None:
        """Where the stage's cue also opens the newest gate, that module is thawed and grows on."""
        newest, fixed, genome = state.netlist.newest, state.netlist.fixed, state.genome
        if not (genome and newest and self._bench.gate_size) or newest.stage in state.unaffected:
            return None
        netlist = state.netlist.replace(fixed=fixed[:-1], newest=fixed[-1] if fixed else None)
        bench = Workbench(self._problem, netlist, self._stages[-1], self._settings)
        size = max(len(genome), self._settings.first_neurons)
        room = self._settings.max_neurons - len(netlist.neurons) - bench.gate_size
        if size > min(self._settings.neurons_a_module, room) or not _fits(genome, bench):
            return None
        encoding = bench.encoding(size)
        grown = encoding.create(1, self._stream(0), np.array(genome, f32))
        affected = [stage for stage in self._stages if stage not in state.unaffected]
        scorer = bench.scorer(encoding.template)
        standing = assess(scorer, affected, VERDICT_TRIALS, encoding.decode(grown))
        draft = _stored(grown[0])
        return state.replace(netlist=netlist, draft=draft, module_size=size, standing=standing)

    def _stream(self, generation: int) -> np.random.Generator:
        key = [self._grower.seed, self._state.stages_done, self._state.searches, generation]
        return np.random.default_rng(key)

    def _search(self, standing: Standing) -> Growth:
        state, settings = self._state, self._settings
        encoding = self._bench.encoding(state.module_size)
        smaller = np.array(state.draft, f32) if state.draft else None
        found = self._run_ga(encoding, self._bench.scorer(encoding.template), standing, smaller)
        state, gain = self._state, found.standing.merit(settings) - standing.merit(settings)
        newly_met = found.standing.meets(settings.target) and not standing.meets(settings.target)
        # A gate takes over, so its module may have to do worse before it does better.
        first_gated = self._bench.gate_size and not state.draft
        if first_gated or newly_met or gain > (0 if state.draft else settings.least_gain):
            state = state.replace(draft=_stored(found.genome), standing=found.standing)
        # It is about to be frozen, so a full module goes on while it still gains.
        ripening = state.module_size == settings.neurons_a_module and gain > settings.least_gain
        return state.replace(module_size=state.module_size + (not ripening))

    def _run_ga(
        self, encoding: Encoding, scorer: Scorer, to_beat: Standing, smaller: Floats | None
    ) -> Champion:
        """The best that one search finds, with its verdict. The search goes into the history."""
        state, settings, stages = self._state, self._settings, self._affected
        thawed, history = isinstance(encoding, Thawed), list(state.history)
        if thawed:
            patience = max(settings.thaw_generations, 1)
            settings = settings.replace(
                optimiser=settings.thaw_optimiser, patience_generations=patience
            )
        checks = search_module(encoding, scorer, stages, to_beat, settings, self._stream, smaller)
        for generation, champion in checks:
            status = Status(
                stage=stages[-1],
                generation=state.generations + generation,
                frozen_neurons=len(state.netlist.neurons),
                module_size=0 if thawed else state.module_size,
                success=dict(zip(stages, champion.standing.success, strict=True)),
                fitness=dict(zip(stages, champion.standing.fitness, strict=True)),
                attempt=state.attempt,
            )
            history.append(status)
            self._grower.show(status)
            lowest = min(*to_beat.success, *champion.standing.success)
            if thawed and generation >= settings.thaw_generations:
                break
            if not thawed and settings.is_finished(status.generation, lowest):
                break
        self._state = state.replace(
            searches=state.searches + 1, generations=status.generation, history=tuple(history)
        )
        verdict = assess(scorer, stages, VERDICT_TRIALS, encoding.decode(champion.genome[None]))
        return Champion(champion.genome, verdict)

    def _end_attempt(self, genome: Genome | None) -> Growth:
        settings, attempt = self._settings, self._checked()
        if settings.thaw_modules and not attempt.standing.meets(settings.target):
            attempt = self._thawed(attempt)
        state = self._state
        # A gated module that made things worse is not kept.
        attempts = [
            other for other in (attempt.replace(genome=genome), state.best, state.before) if other
        ]
        best = max(attempts, key=lambda other: other.standing.rank(settings))
        allowed = settings.attempts + len(self._bench.unlocked.palette[1:])
        if state.before and state.attempt < allowed and not self._will_do(best.standing):
            back = {"netlist": state.before.netlist, "generations": 0, "standing": None}
            return state.replace(best=best, attempt=state.attempt + 1, **back)
        done = len(self._stages)
        return Growth(
            netlist=best.netlist,
            genome=best.genome,
            stages_done=done,
            steps=state.steps,
            history=state.history,
        )

    def _checked(self) -> Attempt:
        netlist = self._state.netlist
        standing = assess(self._problem.scorer(netlist), self._stages, VERDICT_TRIALS)
        return Attempt(netlist=netlist, standing=standing)

    def _thawed(self, attempt: Attempt) -> Attempt:
        settings, netlist = self._settings, attempt.netlist
        # Those of stages that it cannot affect were not scored with it, and so must stay.
        recent = [module.stage in self._affected for module in netlist.modules[::-1]]
        count = min(settings.thaw_modules, [*recent, False].index(False))
        if not count:
            return attempt
        encoding = Thawed(netlist, count)
        to_beat = attempt.standing.on([stage in self._affected for stage in self._stages])
        found = self._run_ga(encoding, self._problem.scorer(netlist), to_beat, None)
        if found.standing.merit(settings) <= to_beat.merit(settings):
            return attempt
        self._state = self._state.replace(netlist=encoding.refrozen(found.genome))
        return self._checked()

    def _will_do(self, standing: Standing) -> bool:
        """The stage is passed, and no earlier one was given up for it."""
        before = self._state.before.standing.success[:-1] if self._state.before else ()
        mark = self._settings.safe_mark
        marks = [*(min(mark, success - TOLERATED_LOSS) for success in before), mark]
        return all(np.greater_equal(standing.success, marks))
