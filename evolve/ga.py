"""The genetic algorithm of MacLeod (2010), figure 5, as ask and tell."""

import numpy as np

from controller.kernel import Floats, Integers, f32
from evolve.encoding import Encoding, Genomes

PARENT_SHARE, ELITE_SHARE = 1 / 8, 1 / 16
FIRST_STEP, STEP_LIMITS, STEP_LEARNING_RATE = 0.3, (0.08, 0.8), 0.4
FIRST_GENERATION_FACTOR = 4  # most random modules are useless, so start with more


class GeneticAlgorithm:
    """Each individual carries its own mutation step, which evolves with it, as in an evolution
    strategy. Fitness is noisy, so even the elite are scored anew in each generation."""

    def __init__(
        self, encoding: Encoding, size: int, rng: np.random.Generator, smaller: Floats | None = None
    ) -> None:
        self._encoding, self._size = encoding, size
        self._genomes = encoding.create(size * FIRST_GENERATION_FACTOR, rng, smaller)
        self._steps = np.full(len(self._genomes), FIRST_STEP, f32)

    def ask(self) -> Genomes:
        return self._genomes

    def tell(self, ranking: Integers, rng: np.random.Generator) -> None:
        """Breed the next generation from the indices of this one's best, best first."""
        elite = ranking[: max(round(self._size * ELITE_SHARE), 1)]
        parents = ranking[: max(round(self._size * PARENT_SHARE), 1)]
        child_count = self._size - len(elite)
        # The better of two draws makes the chance of breeding linear in rank.
        mothers, fathers = parents[rng.integers(len(parents), size=(2, 2, child_count)).min(axis=0)]
        children = self._encoding.cross(self._genomes[mothers], self._genomes[fathers], rng)
        steps = self._steps[mothers] * rng.lognormal(0, STEP_LEARNING_RATE, child_count)
        steps = steps.clip(*STEP_LIMITS).astype(f32)
        children = self._encoding.vary(children, steps, rng)
        self._genomes = np.concatenate([self._genomes[elite], children])
        self._steps = np.concatenate([self._steps[elite], steps])
