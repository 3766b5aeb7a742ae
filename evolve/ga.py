"""The genetic algorithm of MacLeod (2010), figure 5, as ask and tell."""

import numpy as np

from controller.kernel import Floats, Integers, f32
from evolve.encoding import Encoding, Genomes

PARENT_SHARE, ELITE_SHARE = 1 / 8, 1 / 16
CONSENSUS_SHARE = 0.3  # of children
FIRST_STEP, STEP_LIMITS, STEP_LEARNING_RATE = 0.3, (0.08, 0.8), 0.4
FIRST_GENERATION_FACTOR = 12  # most random modules are useless, so start with more


class GeneticAlgorithm:
    """Each individual carries its own mutation step, which evolves with it, as in an evolution
    strategy. Fitness is noisy, so even the elite are scored anew in each generation, and many
    children come from the parents' consensus: the median of each gene, in which luck cancels."""

    def __init__(
        self, encoding: Encoding, size: int, rng: np.random.Generator, smaller: Floats | None = None
    ) -> None:
        self._encoding, self._size = encoding, size
        self._genomes = encoding.create(size * FIRST_GENERATION_FACTOR, rng, smaller)
        self._steps = np.full(len(self._genomes), FIRST_STEP, f32)
        self.consensus: Floats = self._genomes[0]
        self.best: Floats = self._genomes[0]  # of the last generation

    def ask(self) -> Genomes:
        return self._genomes

    def tell(self, ranking: Integers, rng: np.random.Generator) -> None:
        """Breed the next generation from the indices of this one's best, best first."""
        self.best = self._genomes[ranking[0]]
        parents = ranking[: max(round(self._size * PARENT_SHARE), 1)]
        self.consensus = np.median(self._genomes[parents], axis=0)
        genomes = np.concatenate([self._genomes[parents], self.consensus[None]])
        steps = np.append(self._steps[parents], np.median(self._steps[parents]))
        elite = [*range(max(round(self._size * ELITE_SHARE), 1)), -1]

        count = self._size - len(elite)
        # The better of two draws makes the chance of breeding linear in rank.
        mothers, fathers = rng.integers(len(parents), size=(2, 2, count)).min(axis=0)
        mothers[rng.random(count) < CONSENSUS_SHARE] = -1
        children = self._encoding.cross(genomes[mothers], genomes[fathers], rng)
        child_steps = steps[mothers] * rng.lognormal(0, STEP_LEARNING_RATE, count)
        child_steps = child_steps.clip(*STEP_LIMITS).astype(f32)
        children = self._encoding.vary(children, child_steps, rng)
        self._genomes = np.concatenate([genomes[elite], children])
        self._steps = np.concatenate([steps[elite], child_steps])
