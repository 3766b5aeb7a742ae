"""One run of the GA for one module: until the target, or until fitness reaches a plateau."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.kernel import Floats, Integers
from evolve.encoding import Encoding
from evolve.ga import GeneticAlgorithm
from evolve.problem import SCREENING, SELECTION, TRAINING, Scorer, Trials
from evolve.settings import Search

TRAINING_POOL = 1024  # trials a stage, from which each heat draws afresh
CHECK_TRIALS = Trials(SELECTION, range(256))
# The best of many checks owes something to luck, so growth decides on other trials, and more.
VERDICT_TRIALS = Trials(SELECTION, range(256, 1024))
GENERATIONS_A_CHECK = 4
WEIGHT_COST = 0.0005  # of fitness, for the weights' norm: loud modules are hard to build on


class Heat(NamedTuple):
    share: float  # of the population that takes part
    focus_trials: int  # on the weakest stage
    other_trials: int
    purpose: str = TRAINING


HEATS = (Heat(1, 4, 0, SCREENING), Heat(1 / 4, 16, 4), Heat(1 / 8, 24, 8))


class Standing(NamedTuple):
    """On the selection trials; one value for each stage so far."""

    fitness: tuple[float, ...]
    success: tuple[float, ...]

    @property
    def merit(self) -> float:
        return sum(self.fitness)

    @property
    def weakest(self) -> int:
        return int(np.argmin(self.success))

    def meets(self, target: float) -> bool:
        return min(self.success) >= target


@dataclass(frozen=True)
class Champion:
    genome: Floats
    standing: Standing


def assess(
    scorer: Scorer, stages: Sequence[str], trials: Trials, candidate: Candidates | None = None
) -> Standing:
    scores = [scorer(candidate, stage, trials) for stage in stages]
    return Standing(
        tuple(float(score.fitness[0]) for score in scores),
        tuple(float(score.success[0]) for score in scores),
    )


def search_module(
    encoding: Encoding,
    scorer: Scorer,
    stages: Sequence[str],
    focus: int,
    settings: Search,
    stream: Callable[[int], np.random.Generator],
    smaller: Floats | None,
) -> Iterator[tuple[int, Champion]]:
    """Yields the generations so far and the best module yet, after each check."""
    ga = GeneticAlgorithm(encoding, settings.population, stream(0), smaller)
    champion, generation, last_gain, merit_then = None, 0, 0, -np.inf
    while generation - last_gain < settings.patience_generations:
        generation += 1
        rng, genomes = stream(generation), ga.ask()
        candidates = encoding.decode(genomes)
        ranking = _race(candidates, scorer, stages, focus, rng)
        ga.tell(ranking, rng)
        if generation % GENERATIONS_A_CHECK and champion:
            continue
        for genome in (genomes[ranking[0]], ga.consensus):
            standing = assess(scorer, stages, CHECK_TRIALS, encoding.decode(genome[None]))
            if not champion or standing.merit > champion.standing.merit:
                champion = Champion(genome, standing)
        if champion.standing.merit > merit_then + settings.least_gain:
            last_gain, merit_then = generation, champion.standing.merit
        yield generation, champion


def _race(
    candidates: Candidates,
    scorer: Scorer,
    stages: Sequence[str],
    focus: int,
    rng: np.random.Generator,
) -> Integers:
    """Rank the best candidates. The hopeless drop out early; the rest face every stage."""
    totals: NDArray[np.float64] = np.zeros((len(stages), len(candidates)))
    counts = np.zeros((len(stages), 1))
    cost = WEIGHT_COST * np.linalg.norm(candidates.weights, axis=1)
    ranking = np.arange(len(candidates))
    for heat in HEATS:
        ranking = ranking[: max(round(heat.share * len(candidates)), 1)]
        field = candidates.take(ranking)
        for index, stage in enumerate(stages):
            if count := heat.focus_trials if index == focus else heat.other_trials:
                numbers = rng.choice(TRAINING_POOL, count, replace=False).tolist()
                totals[index, ranking] += (
                    count * scorer(field, stage, Trials(heat.purpose, numbers)).fitness
                )
                counts[index] += count
        merit = (totals / np.maximum(counts, 1)).sum(axis=0) - cost
        ranking = ranking[np.argsort(-merit[ranking], kind="stable")]
        if heat.purpose == SCREENING:
            totals[:], counts[:] = 0, 0
    return ranking
