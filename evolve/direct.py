"""The direct encoding: each neuron has its parameters, sparse links and a few receptive fields."""

import numpy as np

from controller.candidates import Candidates
from controller.kernel import Floats, f32
from controller.netlist import Connection, Module, Neuron
from controller.neurons.catalogue import NEURON_TYPES
from controller.neurons.unit import Parameter
from evolve.encoding import Genomes
from evolve.fields import EDGES, FIELD_GENES, WEIGHTS, field_weights, random_fields
from evolve.problem import Unlocked

FIELDS_A_NEURON = 4
MAX_WEIGHT = 10
NEW_WEIGHT = 3.0  # standard deviation
NEW_OUTPUT = 1.5
# Chances for each child, shared among its neurons.
ADD_LINK, DROP_LINK, REDRAW_PARAMETER = 0.3, 0.2, 0.2
ADD_FIELD, DROP_FIELD, MOVE_FIELD = 0.3, 0.1, 0.3
PARAMETER_STEP = 0.4
NEW_FIELD = 2.0
NUDGED_SHARE = 0.3


class DirectEncoding:
    """A neuron's genes: parameters from 0 to 1, output weights, fields, then link weights from the
    lone inputs, the frozen neurons and, last, its own module. A weight of zero is no link."""

    def __init__(self, unlocked: Unlocked, name: str, stage: str, size: int, neuron: str) -> None:
        netlist, self._type = unlocked.netlist, NEURON_TYPES[neuron]
        self._pictures = [picture for picture in unlocked.pictures]
        pixels = [str(pixel) for picture in self._pictures for pixel in picture.flat]
        in_pictures = set(pixels)
        own = [f"{name}.{number}" for number in range(1, size + 1)]
        sources = [name for name in netlist.inputs if name not in in_pictures]
        sources += [neuron.id for neuron in netlist.neurons] + own
        self._size = size
        bounds = np.cumsum(
            [len(self._type.parameters), len(netlist.outputs), FIELDS_A_NEURON * FIELD_GENES]
        )
        self._bounds, self._gene_count = bounds, bounds[-1] + len(sources)
        pairs = [
            pair
            for unit in own
            for pair in [(source, unit) for source in pixels + sources]
            + [(unit, output) for output in netlist.outputs]
        ]
        self.template = Module(
            name=name,
            stage=stage,
            updates_per_tick=self._type.updates_per_tick,
            neurons=tuple(Neuron(id=unit, type=neuron) for unit in own),
            connections=tuple(Connection(source=s, target=t, weight=0) for s, t in pairs),
        )

    def create(self, count: int, rng: np.random.Generator, smaller: Floats | None) -> Genomes:
        genomes = np.zeros((count, self._size, self._gene_count), f32)
        parameters, outputs, fields, links = self._parts(genomes)
        parameters[:] = rng.random(parameters.shape)
        outputs[:] = NEW_OUTPUT * rng.standard_normal(outputs.shape)
        outputs *= rng.random(outputs.shape) < 0.75
        self._add_links(links, 1.5, rng)
        self._add_fields(fields, 1.0, rng)
        if smaller is not None:
            kept, gene_count = smaller.shape
            genomes[:, :kept] = 0
            genomes[:, :kept, :gene_count] = smaller
            # Some new neurons start silent, so that what was won is not lost.
            outputs[: count // 4, kept:] = 0
        return genomes

    def vary(self, genomes: Genomes, step_sizes: Floats, rng: np.random.Generator) -> Genomes:
        genomes = genomes.copy()
        parameters, outputs, fields, links = self._parts(genomes)
        share, steps = 1 / self._size, step_sizes[:, None, None]

        def nudge(genes: Floats, scale: Floats) -> None:
            genes += scale * rng.standard_normal(genes.shape, f32) * _some(genes, NUDGED_SHARE, rng)

        nudge(parameters, PARAMETER_STEP * steps)
        for weights in (outputs, links, fields[..., WEIGHTS]):
            own_steps = steps.reshape(-1, *[1] * (weights.ndim - 1))
            nudge(weights, own_steps * (weights != 0) * (0.5 + np.abs(weights)))
            np.clip(weights, -MAX_WEIGHT, MAX_WEIGHT, out=weights)
        redrawn = _some(parameters, REDRAW_PARAMETER * share / parameters.shape[-1], rng)
        parameters[:] = np.where(redrawn, rng.random(parameters.shape), parameters.clip(0, 1))
        _drop(links, links != 0, DROP_LINK * share, rng)
        _drop(outputs, outputs != 0, DROP_LINK * share / 4, rng)
        _drop(fields[..., WEIGHTS], fields[..., WEIGHTS].any(axis=-1), DROP_FIELD * share, rng)
        edges = fields[..., EDGES]
        moved = _some(edges, MOVE_FIELD * share / 4, rng)
        edges[:] = (edges + moved * 0.25 * rng.standard_normal(edges.shape)).clip(0, 1)
        self._add_links(links, ADD_LINK * share, rng)
        self._add_links(outputs, ADD_LINK * share / 2, rng, NEW_OUTPUT / 2)
        self._add_fields(fields, ADD_FIELD * share, rng)
        return genomes

    def decode(self, genomes: Genomes) -> Candidates:
        parameters, outputs, fields, links = self._parts(genomes)
        pixels = [
            field_weights(fields, number, *picture.shape[:2])
            for number, picture in enumerate(self._pictures)
        ]
        weights = np.concatenate([*pixels, links, outputs], axis=-1).reshape(len(genomes), -1)
        values = [_value(p, parameters[..., i]) for i, p in enumerate(self._type.parameters)]
        # Three decimals keep the Netlist readable, and hide last-bit differences between machines.
        rounded = (np.round(array, 3).astype(f32) for array in (np.stack(values, -1), weights))
        return Candidates(self.template, *rounded)

    def _parts(self, genomes: Genomes) -> list[Floats]:
        parameters, outputs, fields, links = np.split(genomes, self._bounds, axis=-1)
        return [parameters, outputs, fields.reshape(*fields.shape[:2], -1, FIELD_GENES), links]

    def _add_links(
        self, links: Floats, mean_count: float, rng: np.random.Generator, scale: float = NEW_WEIGHT
    ) -> None:
        added = _some(links, mean_count / links.shape[-1], rng)
        links[added] += scale * rng.standard_normal(added.sum())

    def _add_fields(self, fields: Floats, chance: float, rng: np.random.Generator) -> None:
        """A new field takes the place of the neuron's weakest."""
        if self._pictures:
            child, neuron = np.nonzero(rng.random(fields.shape[:2]) < chance)
            weakest = np.abs(fields[child, neuron][..., WEIGHTS]).sum(axis=-1).argmin(axis=-1)
            new = random_fields(child.shape, len(self._pictures), rng)
            new[:, WEIGHTS] *= NEW_FIELD
            fields[child, neuron, weakest] = new


def _some(genes: Floats, chance: float, rng: np.random.Generator) -> np.ndarray:
    return rng.random(genes.shape, f32) < chance


def _drop(genes: Floats, present: np.ndarray, mean_count: float, rng: np.random.Generator) -> None:
    chance = mean_count / np.maximum(present.sum(axis=-1, keepdims=True), 1)
    genes[present & (rng.random(present.shape) < chance)] = 0


def _value(parameter: Parameter, gene: Floats) -> Floats:
    low, high = parameter.low, parameter.high
    value = low * (high / low) ** gene if parameter.logarithmic else low + (high - low) * gene
    return np.asarray(np.round(value) if parameter.whole else value, f32).clip(low, high)
