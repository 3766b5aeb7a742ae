"""Modules whose neurons are wired to each other by one of the rules of Fine et al. (2006).

How a neuron senses and acts is left to the direct encoding, so the rules differ in wiring alone.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.kernel import Floats, f32
from controller.netlist import Connection
from controller.neurons import gas, spiking
from controller.neurons.catalogue import NEURON_TYPES
from controller.neurons.unit import PLACE
from evolve.encoding import Genomes
from evolve.encodings import wiring
from evolve.encodings.direct import DirectEncoding
from evolve.encodings.genes import nudge, some
from evolve.problem import Unlocked
from evolve.settings import Search

# A unit's wiring genes run from 0 to 1. One for each neuron that the module may come to have
# follows these, and then the direct encoding's genes.
PRESENT, LINKS, SIGN, SELF_WEIGHT = range(4)
PLACES, POSITIVE_CONE, NEGATIVE_CONE, TARGETS = slice(4, 6), slice(6, 9), slice(9, 12), 12
WIRING_STEP, ADD_OR_DELETE = 0.4, 0.1
LOGISTIC_WEIGHT = 5.0  # does to a logistic unit about what the paper's weight of 1 does to its own
SPIKE_WEIGHT = 8.0  # a neuron that is forced at 200 Hz spikes in about one update of eight


class Rule(NamedTuple):
    weights: Callable[[Floats], Floats]  # [..., source, target], from -1 to 1
    prunable: tuple[int, ...] = ()  # genes that make no links when they are zero
    spatial: bool = False
    variable_length: bool = False


def _signs(genes: Floats) -> Floats:
    return np.where(genes[..., SIGN, None] < 0.5, f32(-1), f32(1))


def _for_each_target(genes: Floats) -> Floats:
    return genes[..., TARGETS : TARGETS + genes.shape[-2]]


def _nearest(genes: Floats) -> Floats:
    return _signs(genes) * wiring.nearest(genes[..., PLACES], genes[..., LINKS])


def _preferred(genes: Floats) -> Floats:
    return _signs(genes) * wiring.preferred(_for_each_target(genes), genes[..., LINKS])


def _full(genes: Floats) -> Floats:
    return 2 * _for_each_target(genes) - 1


def _cones(genes: Floats) -> Floats:
    self_weights = np.digitize(genes[..., SELF_WEIGHT], [1 / 3, 2 / 3]).choose([0, 1, -1])
    cones = genes[..., POSITIVE_CONE], genes[..., NEGATIVE_CONE]
    return wiring.cones(genes[..., PLACES], *cones, self_weights)


RULES = {
    "nearest": Rule(_nearest, (LINKS,), spatial=True),
    "non-spatial": Rule(_preferred, (LINKS,)),
    "full": Rule(_full),
    "cones": Rule(
        _cones,
        (PRESENT, SELF_WEIGHT, POSITIVE_CONE.start, NEGATIVE_CONE.start),
        spatial=True,
        variable_length=True,
    ),
}


class WiredEncoding:
    def __init__(
        self, unlocked: Unlocked, name: str, stage: str, size: int, settings: Search
    ) -> None:
        self._rule, self._type = RULES[settings.encoding], NEURON_TYPES[settings.neuron]
        self._direct = DirectEncoding(unlocked, name, stage, size, settings)
        self._size, self._own = size, TARGETS + max(size, settings.neurons_a_module)
        self._places = [i for i, p in enumerate(self._type.parameters) if p in PLACE]
        self._spiking = self._type is spiking.TYPE
        module = self._direct.template
        units = {neuron.id: number for number, neuron in enumerate(module.neurons)}
        self._outer = np.array(
            [not {c.source, c.target} <= units.keys() for c in module.connections]
        )
        outer = [link for link, kept in zip(module.connections, self._outer, strict=True) if kept]
        self._owners = [units.get(link.target, units.get(link.source, 0)) for link in outer]
        self._gains = np.ones(len(outer), f32)
        if self._spiking:
            self._gains[[link.source in units for link in outer]] = SPIKE_WEIGHT
            outer = [c.replace(port="sensor") if c.target in units else c for c in outer]
        inner = [
            Connection(source=source, target=target, weight=0, port=port)
            for port in (("input", "inhibition") if self._spiking else ("input",))
            for source in units
            for target in units
        ]
        self.template = module.replace(connections=(*outer, *inner))

    def create(self, count: int, rng: np.random.Generator, smaller: Floats | None) -> Genomes:
        genes = self._new_genes((count, self._size), rng)
        if smaller is None:
            return np.concatenate([genes, self._direct.create(count, rng, None)], axis=-1)
        genes[:, : len(smaller)] = smaller[:, : self._own]
        rest = self._direct.create(count, rng, smaller[:, self._own :])
        return np.concatenate([genes, rest], axis=-1)

    def cross(self, mothers: Genomes, fathers: Genomes, rng: np.random.Generator) -> Genomes:
        return self._direct.cross(mothers, fathers, rng)  # which swaps whole units

    def vary(self, genomes: Genomes, step_sizes: Floats, rng: np.random.Generator) -> Genomes:
        genes = genomes[..., : self._own].copy()
        nudge(genes[..., PRESENT + 1 :], WIRING_STEP * step_sizes[:, None, None], rng)
        if self._rule.variable_length:
            flipped = some(genes.shape[:2], ADD_OR_DELETE / self._size, rng)
            present = genes[..., PRESENT] > 0.5
            genes[flipped & present, PRESENT] = 0
            genes[flipped & ~present] = self._new_genes(((flipped & ~present).sum(),), rng)
        rest = self._direct.vary(genomes[..., self._own :], step_sizes, rng)
        return np.concatenate([genes.clip(0, 1), rest], axis=-1)

    def parts(self, genome: Floats) -> NDArray[np.bool_]:
        places = np.arange(genome.size).reshape(genome.shape)
        own = places[:, list(self._rule.prunable)].reshape(-1, 1, 1) == places
        rest = self._direct.parts(genome[:, self._own :])
        return np.concatenate([own, np.pad(rest, ((0, 0), (0, 0), (self._own, 0)))])

    def decode(self, genomes: Genomes) -> Candidates:
        genes = genomes[..., : self._own].clip(0, 1)
        direct = self._direct.decode(genomes[..., self._own :])
        present = genes[..., PRESENT] > 0.5
        inner = self._rule.weights(genes) * present[..., None] * present[:, None]
        inner = inner.reshape(len(genomes), -1) * (1 if self._type.synchronous else LOGISTIC_WEIGHT)
        ports = [inner.clip(0), (-inner).clip(0)] if self._spiking else [inner]
        outer = direct.weights[:, self._outer] * self._gains * present[:, self._owners]
        weights = np.concatenate([outer, *ports], axis=1).round(3)
        return Candidates(self.template, self._placed(direct.parameters, genes), weights)

    def _placed(self, parameters: Floats, genes: Floats) -> Floats:
        """A neuron shows its place if its wiring or its gas depends on it."""
        if self._type.gases:
            parameters[..., gas.TRIGGER] *= genes[..., PRESENT] > 0.5
        elif not self._rule.spatial:
            return parameters[..., : min(self._places, default=None)]
        for gene, column in enumerate(self._places):
            parameters[..., column] = genes[..., PLACES][..., gene].round(3)
        return parameters

    def _new_genes(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        genes = rng.random((*shape, self._own), f32)
        genes[..., PRESENT] = 1
        return genes
