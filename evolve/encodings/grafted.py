"""A module grown onto a backbone (MacLeod 2010, section 7.1).

Any module may read the backbone's neurons and add to the outputs. A grafted one may also add to a
backbone neuron's input, or lower its pulses, which is how a layer subsumes those below it.
"""

import dataclasses

import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.kernel import Floats, f32
from controller.netlist import Connection, Netlist
from controller.neurons.catalogue import NEURON_TYPES
from evolve.encoding import Encoding, Genomes
from evolve.encodings.genes import add_weights, drop, nudge

# Counts of links into the backbone: for a new neuron, and then for a child, on average.
FIRST_LINKS, ADD_LINK, DROP_LINK = 0.5, 0.15, 0.1
# A gene is about 1.
INPUT_WEIGHT, LARGEST_GENE = 5.0, 4.0

Port = tuple[str, str]  # a neuron, and the name of one of its ports


def backbone_ports(netlist: Netlist) -> list[Port]:
    """The backbone is whatever did not grow in a stage."""
    neurons = [n for module in netlist.modules if not module.stage for n in module.neurons]
    return [(neuron.id, port) for neuron in neurons for port in NEURON_TYPES[neuron.type].ports]


class Grafted:
    """Another encoding's module. Each unit's genes begin with one for every port."""

    def __init__(self, inner: Encoding, ports: list[Port]) -> None:
        self._inner, self._own, module = inner, len(ports), inner.template
        self._lowering = np.array([port == "height" for _, port in ports])
        grafts = [
            Connection(source=unit.id, target=neuron, port=port, weight=0)
            for unit in module.neurons
            for neuron, port in ports
        ]
        self.template = module.replace(connections=(*module.connections, *grafts))

    def create(self, count: int, rng: np.random.Generator, smaller: Floats | None) -> Genomes:
        rest = self._inner.create(count, rng, None if smaller is None else smaller[:, self._own :])
        genes = np.zeros((*rest.shape[:2], self._own), f32)
        kept = 0 if smaller is None else len(smaller)
        if smaller is not None:
            genes[:, :kept] = smaller[:, : self._own]
        # The first half has no new links, so that those which start silent stay so.
        add_weights(genes[count // 2 :, kept:], 2 * FIRST_LINKS / self._own, 1, rng)
        return np.concatenate([genes, rest], axis=-1)

    def cross(self, mothers: Genomes, fathers: Genomes, rng: np.random.Generator) -> Genomes:
        rest = self._inner.cross(mothers[..., self._own :], fathers[..., self._own :], rng)
        mothers_unit = (rest == mothers[..., self._own :]).all(axis=-1, keepdims=True)
        genes = np.where(mothers_unit, mothers, fathers)[..., : self._own]
        return np.concatenate([genes, rest], axis=-1)

    def vary(self, genomes: Genomes, step_sizes: Floats, rng: np.random.Generator) -> Genomes:
        genes, units = genomes[..., : self._own].copy(), genomes.shape[1]
        nudge(genes, step_sizes[:, None, None] * (genes != 0), rng)
        drop(genes, genes != 0, DROP_LINK / units, rng)
        add_weights(genes, ADD_LINK / units / self._own, 1, rng)
        rest = self._inner.vary(genomes[..., self._own :], step_sizes, rng)
        return np.concatenate([genes.clip(-LARGEST_GENE, LARGEST_GENE), rest], axis=-1)

    def parts(self, genome: Floats) -> NDArray[np.bool_]:
        units, ports = np.nonzero(genome[:, : self._own])
        grafts = np.zeros((len(units), *genome.shape), bool)
        grafts[np.arange(len(units)), units, ports] = True
        rest = self._inner.parts(genome[:, self._own :])
        return np.concatenate([grafts, np.pad(rest, ((0, 0), (0, 0), (self._own, 0)))])

    def decode(self, genomes: Genomes) -> Candidates:
        inner, genes = self._inner.decode(genomes[..., self._own :]), genomes[..., : self._own]
        grafts = np.where(self._lowering, -np.abs(genes), INPUT_WEIGHT * genes).round(3)
        weights = np.hstack([inner.weights, grafts.reshape(len(genomes), -1)])
        return dataclasses.replace(inner, template=self.template, weights=weights)
