"""The GasNet genotype: a list of nodes of any length, each a row of integers from 0 to 99."""

import numpy as np

from controller.candidates import Candidates
from controller.kernel import Floats, f32
from controller.netlist import Connection, Module, Netlist, Neuron
from controller.neurons import gas
from controller.neurons.unit import NeuronType, Parameter
from evolve.encoding import Genomes
from evolve.encodings import wiring
from evolve.encodings.genes import parameter_value, some
from evolve.studies.shapes_task import BLIND, MOST_NODES, MOTORS, THRESHOLD, WHITE, Networks

FIRST_NODES, MUTATION_RATE, MUTATION_SD, TOP_GENE = 14, 0.04, 10, 99
HALF_VIEW = np.radians(20)
# A genome has MOST_NODES rows, of which some are present. The node's parameters follow these.
PRESENT, SELF_WEIGHT, SEEING, PIXEL_RADIUS, PIXEL_ANGLE, PIXEL_THRESHOLD = range(6)
POSITIVE_CONE, NEGATIVE_CONE, PARAMETERS = slice(6, 9), slice(9, 12), slice(12, None)


class GasNetGenes:
    def __init__(self, node_type: NeuronType) -> None:
        self._type = node_type

    def create(self, count: int, rng: np.random.Generator) -> Genomes:
        genomes = self._random_nodes((count, MOST_NODES), rng)
        genomes[:, FIRST_NODES:, PRESENT] = 0
        return genomes

    def mutate(self, genomes: Genomes, rng: np.random.Generator) -> Genomes:
        children = genomes.copy()
        genes = children[..., PRESENT + 1 :]
        hit = np.nonzero(some(genes.shape, MUTATION_RATE, rng))
        genes[hit] = (
            (genes[hit] + rng.normal(0, MUTATION_SD, len(hit[0]))).round().clip(0, TOP_GENE)
        )
        for child in np.flatnonzero(some((len(children),), MUTATION_RATE, rng)):
            if (size := int(children[child, :, PRESENT].sum())) > len(MOTORS):
                gone = rng.integers(len(MOTORS), size)
                children[child, gone], children[child, size - 1, PRESENT] = (
                    children[child, size - 1],
                    0,
                )
        for child in np.flatnonzero(some((len(children),), MUTATION_RATE, rng)):
            if (size := int(children[child, :, PRESENT].sum())) < MOST_NODES:
                children[child, size] = self._random_nodes((), rng)
        return children

    def decode(self, genomes: Genomes) -> Networks:
        genomes = genomes[:, : int(genomes[..., PRESENT].sum(axis=1).max())]
        shares, present = genomes / f32(TOP_GENE), genomes[..., PRESENT]
        both_present = present[:, None] * present[..., None]
        parameters = np.zeros((*present.shape, len(gas.PLEXUS.parameters)), f32)
        for column, parameter in enumerate(self._type.parameters):
            parameters[..., column] = _value(parameter, genomes[..., PARAMETERS][..., column])
        weights = wiring.cones(
            parameters[..., [gas.X, gas.Y]],
            shares[..., POSITIVE_CONE],
            shares[..., NEGATIVE_CONE],
            genomes[..., SELF_WEIGHT].astype(int) % 3 - 1,
        )
        densities = gas.densities(parameters, self._type is gas.PLEXUS)
        slope = np.tan(f32(HALF_VIEW) * shares[..., PIXEL_RADIUS])
        angle = 2 * np.pi * shares[..., PIXEL_ANGLE]
        seeing = genomes[..., SEEING].astype(int) % 2
        thresholds = np.where(seeing, WHITE * shares[..., PIXEL_THRESHOLD], BLIND)
        pixels = np.stack([slope * np.cos(angle), slope * np.sin(angle), thresholds], axis=-1)
        return Networks(weights * both_present, densities * both_present, parameters, pixels)

    def netlist(self, genome: Floats) -> Netlist:
        """From the pixels, which its `origin` describes, to the motor nodes."""
        weights, _, parameters, pixels = (array[0] for array in self.decode(genome[None]))
        names = [*MOTORS, *(f"node-{number}" for number in range(len(MOTORS), len(weights)))]
        eyes = {
            n: row for n, row in zip(names, pixels.tolist(), strict=True) if row[THRESHOLD] < BLIND
        }
        routes = [(f"{name}.pixel", name, 1) for name in eyes]
        routes += [(names[s], names[t], weights[s, t]) for s, t in np.argwhere(weights)]
        routes += [(name, f"{name}.motor", 1) for name in MOTORS]
        template = Module(
            name=self._type.name,
            updates_per_tick=self._type.updates_per_tick,
            neurons=[Neuron(id=name, type=self._type.name) for name in names],
            connections=[Connection(source=s, target=t, weight=0) for s, t, _ in routes],
        )
        links = np.array([[weight for *_, weight in routes]], f32)
        return Netlist(
            inputs=[f"{name}.pixel" for name in eyes],
            outputs=[f"{name}.motor" for name in MOTORS],
            newest=Candidates(template, parameters[None], links).module(0),
            origin={"pixels": eyes},
        )

    def _random_nodes(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        gene_count = PARAMETERS.start + len(self._type.parameters)
        nodes: Floats = rng.integers(TOP_GENE + 1, size=(*shape, gene_count)).astype(f32)
        nodes[..., PRESENT] = 1
        return nodes


def _value(parameter: Parameter, genes: Floats) -> Floats:
    if parameter.whole:
        option_count = int(parameter.high - parameter.low) + 1
        return np.asarray(parameter.low + genes.astype(int) % option_count, f32)
    return parameter_value(parameter, genes / f32(TOP_GENE))
