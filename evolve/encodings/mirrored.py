"""The mirrored encoding: fully connected neurons in pairs, each the mirror image of the other.

What one of a pair does for the left, the other does for the right, so a turn that is learned one
way is known both ways. With an odd size, the last neuron has no twin.
"""

import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.kernel import Floats, f32
from evolve.encoding import Genomes
from evolve.encodings.direct import DirectEncoding, Genes
from evolve.problem import Unlocked
from evolve.settings import Search

# What a gene of one comes to. Parameters are shares of their range.
PARAMETER_UNIT, OUTPUT_UNIT, LINK_UNIT = 0.12, 0.6, 2.0
RESUMED_STEP = 0.3
FIRST_TIME_CONSTANTS = (0.1, 0.35, 0.6, 0.85)  # of the pairs in turn


class MirroredEncoding:
    """Its genes are the direct encoding's without the fields, and only a pair's first has any."""

    _switch_step = 4.0  # A switch is seldom on, and then has to outweigh all that is in view.

    def __init__(
        self, unlocked: Unlocked, name: str, stage: str, size: int, settings: Search
    ) -> None:
        self._direct, self._size = DirectEncoding(unlocked, name, stage, size, settings), size
        self.template = self._direct.template
        self._steps = self._direct.blank(1)  # of each gene's mutations
        steps = self._direct.split(self._steps)
        steps.parameters[:, ::2] = steps.outputs[:, ::2] = steps.links[:, ::2] = 1
        steps.links[:, ::2, self._direct.lone_links] = self._switch_step
        self._middle = np.full(steps.parameters.shape, 0.5, f32)
        for column, parameter in enumerate(self._direct.evolved):
            if parameter.name == "time_constant":
                self._middle[..., column] = np.resize(np.repeat(FIRST_TIME_CONSTANTS, 2), size)
        self._mirror_sources, self._mirror_signs = self._reflection(unlocked)

    def create(self, count: int, rng: np.random.Generator, smaller: Floats | None) -> Genomes:
        genomes = self._start(smaller).repeat(count, axis=0)
        step_sizes = np.full(count - 1, 1 if smaller is None else RESUMED_STEP, f32)
        genomes[1:] = self.vary(genomes[1:], step_sizes, rng)
        return genomes

    def cross(self, mothers: Genomes, fathers: Genomes, rng: np.random.Generator) -> Genomes:
        return (mothers + fathers) / 2

    def vary(self, genomes: Genomes, step_sizes: Floats, rng: np.random.Generator) -> Genomes:
        steps = step_sizes[:, None, None] * self._steps
        return np.asarray(genomes + steps * rng.standard_normal(genomes.shape, f32))

    def parts(self, genome: Floats) -> NDArray[np.bool_]:
        return self._direct.parts(genome)

    def decode(self, genomes: Genomes) -> Candidates:
        scaled = self._direct.blank(len(genomes))
        own, genes = self._direct.split(genomes), self._direct.split(scaled)
        self._scale(own, genes)
        genes.parameters[:, 1::2] = genes.parameters[:, :-1:2]
        genes.links[:, 1::2] = genes.links[:, :-1:2]  # so that twins are centred alike
        candidates = self._direct.decode(scaled)
        weights = self._mirror_signs * candidates.weights[:, self._mirror_sources]
        return Candidates(self.template, candidates.parameters, weights)

    def _start(self, smaller: Floats | None) -> Genomes:
        genome = self._direct.blank(1)
        if smaller is not None:
            genome[:, : len(smaller), : smaller.shape[1]] = smaller
        return genome

    def _scale(self, own: Genes, genes: Genes) -> None:
        genes.parameters[:] = (self._middle + PARAMETER_UNIT * own.parameters).clip(0, 1)
        genes.outputs[:], genes.links[:] = OUTPUT_UNIT * own.outputs, LINK_UNIT * own.links

    def _reflection(self, unlocked: Unlocked) -> tuple[NDArray[np.int64], Floats]:
        """For each connection, the one whose weight it takes, and with what sign."""
        names = [neuron.id for neuron in self.template.neurons]
        twins = dict(zip(names[1::2], names[::2], strict=False))
        other = {**unlocked.mirror_inputs, **twins, **{b: a for a, b in twins.items()}}
        for picture in unlocked.pictures:
            other |= dict(zip(picture.flat, picture[:, ::-1].flat, strict=True))
        links = self.template.connections
        places = {(c.source, c.target, c.port, c.delay_ticks): n for n, c in enumerate(links)}
        sources, signs = np.arange(len(links)), np.ones(len(links), f32)
        for number, link in enumerate(links):
            if link.target in twins or (link.source in twins and link.target not in names):
                source, target = (other.get(end, end) for end in (link.source, link.target))
                sources[number] = places.get((source, target, link.port, link.delay_ticks), number)
                signs[number] = -1 if link.target in unlocked.reversed_outputs else 1
        return sources, signs
