"""The two GAs of Fine et al. (2006), as ask and tell. Neither crosses its parents."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from controller.kernel import Floats, Integers
from evolve.encoding import Genomes

Fitness = NDArray[np.float64]


class Mutable(Protocol):
    def create(self, count: int, rng: np.random.Generator) -> Genomes: ...

    def mutate(self, genomes: Genomes, rng: np.random.Generator) -> Genomes: ...


def by_rank(size: int, count: int, rng: np.random.Generator) -> Integers:
    """The better of two draws makes the chance of a place linear in its rank."""
    places: Integers = rng.integers(size, size=(2, count)).min(axis=0)
    return places


class RankGA:
    """Fitness is noisy, so the elite are scored anew in each generation."""

    def __init__(self, genes: Mutable, size: int, elite: int, rng: np.random.Generator) -> None:
        self._genes, self._elite, self._genomes = genes, elite, genes.create(size, rng)

    def ask(self) -> Genomes:
        return self._genomes

    def tell(self, fitness: Fitness, rng: np.random.Generator) -> None:
        ranked = self._genomes[np.argsort(-fitness, kind="stable")]
        parents = ranked[by_rank(len(ranked), len(ranked) - self._elite, rng)]
        self._genomes = np.concatenate([ranked[: self._elite], self._genes.mutate(parents, rng)])


class DistributedGA:
    """The population fills a torus. A breeding event draws a parent from a random 3x3
    neighbourhood by rank, and its child replaces a member drawn by inverse rank. A generation has
    as many events as cells; all draw their parents first, so that they can be scored together."""

    def __init__(self, genes: Mutable, side: int, rng: np.random.Generator) -> None:
        cells = np.arange(side * side).reshape(side, side)
        shifted = [
            np.roll(cells, (row, column), (0, 1)) for row in (-1, 0, 1) for column in (-1, 0, 1)
        ]
        self._neighbourhoods = np.stack(shifted, axis=-1).reshape(cells.size, -1)
        self._genes, self._children = genes, genes.create(cells.size, rng)
        self.population: Floats = self._children.copy()
        self._fitness = np.zeros(cells.size)
        self._events: Integers | None = None

    def ask(self) -> Genomes:
        return self._children

    def tell(self, fitness: Fitness, rng: np.random.Generator) -> None:
        count, size = self._neighbourhoods.shape
        if self._events is None:
            self._fitness[:] = fitness
        else:
            places = by_rank(size, count, rng)
            for child, cells in enumerate(self._events):
                cell = cells[self._fitness[cells].argsort(kind="stable")[places[child]]]
                self.population[cell], self._fitness[cell] = self._children[child], fitness[child]
        # Shuffled, so that ties favour no direction.
        self._events = rng.permuted(self._neighbourhoods[rng.integers(count, size=count)], axis=1)
        best_first = np.argsort(-self._fitness[self._events], axis=1, kind="stable")
        events = np.arange(count)
        parents = self._events[events, best_first[events, by_rank(size, count, rng)]]
        self._children = self._genes.mutate(self.population[parents], rng)
