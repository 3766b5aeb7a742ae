"""One search for one module: until the target, or until fitness reaches a plateau."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.kernel import Floats, Integers
from evolve.encoding import Encoding
from evolve.ga import FIRST_GENERATION_FACTOR, GeneticAlgorithm
from evolve.problem import SCREENING, SELECTION, TRAINING, Scorer, Trials
from evolve.settings import Search
from evolve.strategy import EvolutionStrategy

TRAINING_POOL = 1024  # trials a stage, from which each heat draws afresh
CHECK_TRIALS = Trials(SELECTION, range(256))
# The best of many checks owes something to luck, so growth decides on other trials, and more.
VERDICT_TRIALS = Trials(SELECTION, range(256, 1024))
WEIGHT_COST = 0.0005  # of fitness, for the weights' norm: loud modules are hard to build on


# A stage below the target counts this much more, and gets twice the trials.
SHORTFALL_WEIGHT = 1.0


class Heat(NamedTuple):
    share: float  # of the usual population; so many of the best so far take part
    weakest_trials: int
    other_trials: int  # on a stage that is on target
    purpose: str = TRAINING


class Method(NamedTuple):
    optimiser: type[GeneticAlgorithm] | type[EvolutionStrategy]
    heats: tuple[Heat, ...]
    generations_a_check: int
    weakest_weight: float  # beside the other stages'


RACE = (Heat(FIRST_GENERATION_FACTOR, 4, 0, SCREENING), Heat(1 / 4, 16, 4), Heat(1 / 8, 24, 8))
METHODS = {
    "ga": Method(GeneticAlgorithm, RACE, 4, 1),
    "cma": Method(EvolutionStrategy, (Heat(1, 6, 4),), 10, 2),  # it learns from the whole ranking
}


class Standing(NamedTuple):
    """On the selection trials; one value for each stage so far."""

    fitness: tuple[float, ...]
    success: tuple[float, ...]

    def shortfalls(self, settings: Search) -> NDArray[np.float64]:
        return np.array([max(settings.target - success, 0.0) for success in self.success])

    def merit(self, settings: Search) -> float:
        """No stage is to be given up for another, so falling short of the target costs extra."""
        return sum(self.fitness) - SHORTFALL_WEIGHT * float(self.shortfalls(settings).sum())

    def rank(self, settings: Search) -> tuple[int, float]:
        """A stage that is passed is never traded for gains on one that is not."""
        return sum(success >= settings.pass_mark for success in self.success), self.merit(settings)

    def on(self, chosen: Sequence[bool]) -> "Standing":
        return Standing(*(tuple(itertools.compress(values, chosen)) for values in self))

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
    to_beat: Standing,
    settings: Search,
    stream: Callable[[int], np.random.Generator],
    smaller: Floats | None,
) -> Iterator[tuple[int, Champion]]:
    """Yields the generations so far and the best module yet, after each check."""
    method = METHODS[settings.optimiser]
    optimiser = method.optimiser(encoding, settings.population, stream(0), smaller)
    champion, generation, last_gain, merit_then = None, 0, 0, -np.inf
    standing = to_beat  # The latest check says which stage is weakest.
    while generation - last_gain < settings.patience_generations:
        generation += 1
        rng, candidates = stream(generation), encoding.decode(optimiser.ask())
        optimiser.tell(_race(candidates, scorer, stages, standing, settings, rng), rng)
        if generation % min(method.generations_a_check, settings.patience_generations):
            continue
        standing = assess(scorer, stages, CHECK_TRIALS, encoding.decode(optimiser.best[None]))
        merit = standing.merit(settings)
        if not champion or merit > champion.standing.merit(settings):
            champion = Champion(optimiser.best, standing)
        if merit > merit_then + settings.least_gain:
            last_gain, merit_then = generation, merit
        yield generation, champion


def _race(
    candidates: Candidates,
    scorer: Scorer,
    stages: Sequence[str],
    standing: Standing,
    settings: Search,
    rng: np.random.Generator,
) -> Integers:
    """Rank the best candidates. The hopeless drop out early; the rest face every stage."""
    weakest, short = np.argmin(standing.success), standing.shortfalls(settings) > 0
    method, weights = METHODS[settings.optimiser], 1 + SHORTFALL_WEIGHT * short[:, None]
    weights[np.arange(len(stages)) != weakest] /= method.weakest_weight
    totals, counts = np.zeros((len(stages), len(candidates))), np.zeros((len(stages), 1))
    cost = WEIGHT_COST * np.linalg.norm(candidates.weights, axis=1)
    ranking = np.arange(len(candidates))
    for heat in method.heats:
        ranking = ranking[: max(round(heat.share * settings.population), 1)]
        field = candidates.take(ranking)
        for index, stage in enumerate(stages):
            count = (
                heat.weakest_trials if index == weakest else heat.other_trials * (1 + short[index])
            )
            if count := math.ceil(count * settings.trial_share):
                # Consecutive trials hold each of a stage's cases equally often.
                numbers = (
                    (rng.integers(TRAINING_POOL) + np.arange(count)) % TRAINING_POOL
                ).tolist()
                scores = scorer(field, stage, Trials(heat.purpose, numbers))
                totals[index, ranking] += count * scores.fitness
                counts[index] += count
        merit = (weights * totals / np.maximum(counts, 1)).sum(axis=0) - cost
        ranking = ranking[np.argsort(-merit[ranking], kind="stable")]
        if heat.purpose == SCREENING:
            totals[:], counts[:] = 0, 0
    return ranking
