"""The searches of one stage, each of which goes into the history of its growth."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from evolve.checkpoint import Growth, Status
from evolve.encoding import Encoding
from evolve.encodings.thawed import Thawed
from evolve.problem import Scorer
from evolve.search import VERDICT_TRIALS, Champion, Standing, assess, search_module
from evolve.settings import Search


@dataclass(frozen=True)
class Searcher:
    stages: Sequence[str]  # those that the module can affect, ending with its own
    seed: int
    show: Callable[[Status], None]

    def stream(self, state: Growth, generation: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, state.stages_done, state.searches, generation])

    def search(
        self,
        state: Growth,
        encoding: Encoding,
        scorer: Scorer,
        to_beat: Standing,
        settings: Search,
        generations_used: int = 0,
    ) -> tuple[Growth, Champion]:
        """It goes on from the draft, if there is one. The best that it finds has its verdict."""
        stages, history, stream = self.stages, list(state.history), partial(self.stream, state)
        for generation, champion in search_module(
            encoding, scorer, stages, to_beat, settings, stream, state.draft_genes
        ):
            status = Status(
                stage=stages[-1],
                generation=state.generations + generation,
                frozen_neurons=len(state.netlist.neurons),
                module_size=0 if isinstance(encoding, Thawed) else state.module_size,
                success=dict(zip(stages, champion.standing.success, strict=True)),
                fitness=dict(zip(stages, champion.standing.fitness, strict=True)),
                attempt=state.attempt,
            )
            history.append(status)
            self.show(status)
            lowest = min(*to_beat.success, *champion.standing.success)
            if settings.is_finished(generations_used + generation, lowest):
                break
        verdict = assess(scorer, stages, VERDICT_TRIALS, encoding.decode(champion.genome[None]))
        searched = state.replace(
            searches=state.searches + 1, generations=status.generation, history=tuple(history)
        )
        return searched, Champion(champion.genome, verdict)

    def improve(
        self, state: Growth, encoding: Encoding, scorer: Scorer, to_beat: Standing, settings: Search
    ) -> tuple[Growth, Champion | None]:
        """A search whose find counts only if it is better."""
        state, found = self.search(state, encoding, scorer, to_beat, settings)
        return state, found if found.standing.merit(settings) > to_beat.merit(settings) else None
