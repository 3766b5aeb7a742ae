"""A limited thaw: the newest frozen modules keep their wiring, and their numbers shift a little."""

import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.kernel import Floats, f32
from controller.netlist import Module, Netlist
from controller.neurons.catalogue import NEURON_TYPES
from evolve.encoding import Genomes
from evolve.encodings.gated import is_cue
from evolve.encodings.genes import nudge

# A gene of 1 adds one to a parameter, or multiplies a weight or a time by e.
STEP, FURTHEST = 0.5, 3.0
NUDGED_GENES = 8  # in a child, on average
MANY_LINKS = 12  # a neuron with more links from inputs reads a picture, which is scaled as one


class Thawed:
    def __init__(self, netlist: Netlist, module_count: int) -> None:
        self._netlist, self._modules = netlist, netlist.modules[-module_count:]
        neurons = [neuron for module in self._modules for neuron in module.neurons]
        links = [link for module in self._modules for link in module.connections]
        self.template = Module(name="thawed", neurons=tuple(neurons), connections=tuple(links))
        self._weights = np.array([link.weight for link in links], f32)
        width = max(len(neuron.numbers()) for neuron in neurons)
        self._parameters = np.zeros((len(neurons), width), f32)
        self._limits = np.zeros((2, len(neurons), width), f32)
        self._added, self._scaled = np.zeros((2, len(neurons), width), bool)
        for row, neuron in enumerate(neurons):
            for column, parameter in enumerate(NEURON_TYPES[neuron.type].parameters):
                self._parameters[row, column] = neuron.numbers()[column]
                self._limits[:, row, column] = parameter.low, parameter.high
                lowest, highest = parameter.usual or (parameter.low, parameter.high)
                free = lowest < highest and not parameter.whole and not is_cue(neuron.id)
                (self._scaled if parameter.logarithmic else self._added)[row, column] = free
        self._gene_of_link = self._share_out_genes(netlist)
        self._counts = [self._added.sum(), self._scaled.sum(), self._gene_of_link.max(initial=0)]

    def create(self, count: int, rng: np.random.Generator, smaller: Floats | None) -> Genomes:
        genomes = np.zeros((count, 1, sum(self._counts)), f32)
        genomes[1:] = self.vary(genomes[1:], rng.uniform(0.1, 0.8, count - 1).astype(f32), rng)
        return genomes

    def cross(self, mothers: Genomes, fathers: Genomes, rng: np.random.Generator) -> Genomes:
        return np.where(rng.random(mothers.shape) < 0.5, mothers, fathers)

    def vary(self, genomes: Genomes, step_sizes: Floats, rng: np.random.Generator) -> Genomes:
        genomes = genomes.copy()
        nudge(genomes, STEP * step_sizes[:, None, None], rng, NUDGED_GENES / genomes.shape[-1])
        return genomes.clip(-FURTHEST, FURTHEST)

    def parts(self, genome: Floats) -> NDArray[np.bool_]:
        return np.zeros((0, *genome.shape), bool)

    def decode(self, genomes: Genomes) -> Candidates:
        added, scaled, gains = np.split(genomes[:, 0], np.cumsum(self._counts)[:2], axis=1)
        parameters = np.tile(self._parameters, (len(genomes), 1, 1))
        parameters[:, self._added] += 2 * added
        parameters[:, self._scaled] *= np.exp(scaled)
        factors = np.exp(np.pad(gains, ((0, 0), (1, 0))))[:, self._gene_of_link]
        weights = (self._weights * factors).round(3)
        return Candidates(self.template, parameters.round(3).clip(*self._limits), weights)

    def refrozen(self, genome: Floats) -> Netlist:
        candidates, modules = self.decode(genome[None]), list(self._netlist.modules)
        first_neuron = first_link = 0
        for index, module in enumerate(self._modules, len(modules) - len(self._modules)):
            end_neuron = first_neuron + len(module.neurons)
            end_link = first_link + len(module.connections)
            parameters = candidates.parameters[:, first_neuron:end_neuron]
            weights = candidates.weights[:, first_link:end_link]
            modules[index] = Candidates(module, parameters, weights).module(0)
            first_neuron, first_link = end_neuron, end_link
        return self._netlist.replace(fixed=tuple(modules[:-1]), newest=modules[-1])

    def _share_out_genes(self, netlist: Netlist) -> NDArray[np.int64]:
        """For each link its gene, counted from 1; a gate's links, which must not change, get 0."""
        inputs, links = set(netlist.inputs), self.template.connections
        targets = [link.target for link in links if link.source in inputs]
        genes: dict[object, int] = {None: 0}
        keys: list[object] = []
        for link in links:
            in_picture = link.source in inputs and "." in link.source
            if link.port == "height" or is_cue(link.source) or is_cue(link.target):
                keys.append(None)
            else:
                keys.append(
                    link.target if in_picture and targets.count(link.target) > MANY_LINKS else link
                )
        return np.array([genes.setdefault(key, len(genes)) for key in keys], np.int64)
