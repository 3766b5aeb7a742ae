"""CMA-ES, as ask and tell. It suits a module whose wiring is fixed and whose genes are smooth."""

from collections import deque

import numpy as np

from controller.kernel import Floats, Integers, f32
from evolve.encoding import Encoding, Genomes

SAMPLES = 1024
AVERAGED_GENERATIONS = 15
RESUMED_STEP = 0.4  # beside the step with which a module starts from nothing


class EvolutionStrategy:
    """It starts from the encoding's typical genome, and steps as far as its mutations would."""

    def __init__(
        self, encoding: Encoding, size: int, rng: np.random.Generator, smaller: Floats | None = None
    ) -> None:
        import cma  # which takes a second

        typical = encoding.create(SAMPLES, rng, smaller)
        self._start = np.median(typical, axis=0) if smaller is None else typical[0]
        copies = np.repeat(self._start[None], SAMPLES, axis=0)
        spreads = (encoding.vary(copies, np.ones(SAMPLES, f32), rng) - copies).std(axis=0)
        self._free, self._spreads = spreads > 0, spreads[spreads > 0]
        options = {
            "popsize": size,
            "CMA_diagonal_decoding": 1,  # learns each gene's scale long before their covariance
            "verbose": -9,
            "seed": np.nan,  # or it seeds the generator that the whole process shares
            "randn": lambda *shape: rng.standard_normal(shape),
        }
        step = 1 if smaller is None else RESUMED_STEP
        self._cma = cma.CMAEvolutionStrategy(np.zeros(len(self._spreads)), step, options)
        self._points = self._cma.ask()
        self._middles = deque([self._cma.mean.copy()], AVERAGED_GENERATIONS)

    @property
    def best(self) -> Floats:
        """The middle of the recent generations, in which the luck of their trials cancels."""
        return np.asarray(self._genomes(np.mean(self._middles, axis=0)[None])[0])

    def ask(self) -> Genomes:
        return self._genomes(np.array(self._points))

    def tell(self, ranking: Integers, rng: np.random.Generator) -> None:
        self._cma.tell(self._points, np.argsort(ranking).astype(float).tolist())
        self._middles.append(self._cma.mean.copy())
        self._points = self._cma.ask()

    def _genomes(self, points: Floats) -> Genomes:
        genomes = np.repeat(self._start[None], len(points), axis=0)
        genomes[:, self._free] += points * self._spreads
        return genomes
