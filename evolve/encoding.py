"""All that the GA knows of a module."""

from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.kernel import Floats
from controller.netlist import Module

Genomes: TypeAlias = Floats  # [individual, unit, gene]


class Encoding(Protocol):
    @property
    def template(self) -> Module:
        """The module's units, and every connection that a genome may give it."""

    def create(self, count: int, rng: np.random.Generator, smaller: Floats | None) -> Genomes:
        """Random genomes; given the genome of a module no larger, ones that build on it."""

    def cross(self, mothers: Genomes, fathers: Genomes, rng: np.random.Generator) -> Genomes:
        """A child of each pair."""

    def vary(self, genomes: Genomes, step_sizes: Floats, rng: np.random.Generator) -> Genomes:
        """Mutated copies, each by its own step size."""

    def parts(self, genome: Floats) -> NDArray[np.bool_]:
        """[part, unit, gene]: the genes to zero for each thing that the module may not need."""

    def decode(self, genomes: Genomes) -> Candidates: ...
