"""Units that are not neurons: each is a few numbers, which only a fitness function understands.

Growth keeps its state in a Netlist, so a part is stored as a neuron that never runs. The Netlist
has an input for each of a part's numbers, and the weight from it is where that number stands in
its range, from 0 to 1.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.kernel import Floats, f32
from controller.netlist import Connection, Module, Netlist, Neuron
from evolve.encoding import Genomes
from evolve.encodings.direct import unit_names
from evolve.encodings.genes import nudge, some

Ranges = Mapping[str, tuple[float, float]]

OUTPUT = "(design)"  # a unit that led nowhere would be pruned
CROSSOVER, NEWCOMER = 0.3, 0.1
# A child's steps are scaled by a factor from this range, since parts need coarse and fine tuning.
STEP_SCALES = (0.01, 0.5)


def empty_design(ranges: Ranges) -> Netlist:
    return Netlist(inputs=tuple(ranges), outputs=(OUTPUT,))


def part_values(
    ranges: Ranges, netlist: Netlist, candidates: Candidates | None = None
) -> dict[str, NDArray[np.float64]]:
    """Each number as [candidate, part], the oldest part first."""
    links = netlist.connections
    weights = np.array([[link.weight for link in links]], f32)
    if candidates:
        weights = weights.repeat(len(candidates), axis=0)
        weights[:, len(links) - candidates.weights.shape[1] :] = candidates.weights
    places = {neuron.id: place for place, neuron in enumerate(netlist.neurons)}
    shares = {name: np.zeros((len(weights), len(places))) for name in ranges}
    for link, column in zip(links, weights.T, strict=True):
        if link.source in ranges:
            shares[link.source][:, places[link.target]] = column.clip(0, 1)
    return {name: low + (high - low) * shares[name] for name, (low, high) in ranges.items()}


class PartsEncoding:
    def __init__(self, ranges: Ranges, name: str, stage: str, size: int) -> None:
        units, self._shape = unit_names(name, size), (size, len(ranges))
        links = [Connection(source=n, target=unit, weight=0) for unit in units for n in ranges]
        links += [Connection(source=unit, target=OUTPUT, weight=1) for unit in units]
        neurons = tuple(Neuron(id=unit, type="sigmoid") for unit in units)
        self.template = Module(name=name, stage=stage, neurons=neurons, connections=tuple(links))

    def create(self, count: int, rng: np.random.Generator, smaller: Floats | None) -> Genomes:
        genomes = rng.random((count, *self._shape), f32)
        if smaller is not None:
            genomes[:, : len(smaller)] = smaller
        if smaller is not None and len(smaller) == self._shape[0]:
            genomes[1:] = self.vary(genomes[1:], np.ones(count - 1, f32), rng)
        return genomes

    def cross(self, mothers: Genomes, fathers: Genomes, rng: np.random.Generator) -> Genomes:
        crossed = some((len(mothers), 1, 1), CROSSOVER, rng)
        return np.where(crossed & some((*mothers.shape[:2], 1), 0.5, rng), fathers, mothers)

    def vary(self, genomes: Genomes, step_sizes: Floats, rng: np.random.Generator) -> Genomes:
        genomes, count = genomes.copy(), len(genomes)
        finest, coarsest = np.log(STEP_SCALES)
        steps = step_sizes * np.exp(rng.uniform(finest, coarsest, count)).astype(f32)
        nudge(genomes, steps[:, None, None], rng, share=max(0.5, 1 / genomes[0].size))
        renewed = some((count,), NEWCOMER, rng)
        genomes[renewed, -1] = rng.random((renewed.sum(), self._shape[1]))
        return genomes.clip(0, 1)

    def parts(self, genome: Floats) -> NDArray[np.bool_]:
        return np.zeros((0, *genome.shape), bool)

    def decode(self, genomes: Genomes) -> Candidates:
        count, size = len(genomes), self._shape[0]
        weights = np.hstack([genomes.reshape(count, -1), np.ones((count, size), f32)])
        return Candidates(self.template, np.zeros((count, size, 0), f32), weights)
