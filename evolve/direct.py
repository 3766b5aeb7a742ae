"""The direct encoding: each neuron has its parameters, sparse links and a few receptive fields."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.kernel import Floats, f32
from controller.netlist import Connection, Module, Neuron
from controller.neurons.catalogue import NEURON_TYPES
from controller.neurons.unit import Parameter
from evolve.encoding import Genomes
from evolve.fields import EDGES, FIELD_GENES, WEIGHTS, field_weights, mirrored, random_fields
from evolve.problem import Unlocked

FIELDS_A_NEURON = 4
MAX_WEIGHT = 10
FIRST_LINKS, SEEING_SHARE, TWIN_SHARE = 1.5, 0.65, 0.2
NEWCOMER = 0.2
NEW_WEIGHT = 5.0  # standard deviation
NEW_OUTPUT = 1.2
# Chances for each child, shared among its neurons.
ADD_LINK, DROP_LINK, REDRAW_PARAMETER = 0.3, 0.2, 0.2
ADD_FIELD, DROP_FIELD, MOVE_FIELD = 0.3, 0.1, 0.3
PARAMETER_STEP = 0.4
NEW_FIELD = 3.0
NUDGED_SHARE = 0.3


class DirectEncoding:
    """A neuron's genes: parameters from 0 to 1, output weights, fields, then link weights from the
    lone inputs, the frozen neurons and, last, its own module. A weight of zero is no link."""

    def __init__(self, unlocked: Unlocked, name: str, stage: str, size: int, neuron: str) -> None:
        netlist, self._type = unlocked.netlist, NEURON_TYPES[neuron]
        self._pictures = unlocked.pictures
        pixels = [str(pixel) for picture in self._pictures for pixel in picture.flat]
        in_pictures = set(pixels)
        own = [f"{name}.{number}" for number in range(1, size + 1)]
        sources = [name for name in netlist.inputs if name not in in_pictures]
        # However large the frozen part grows, it draws no more than its share of new links.
        frozen = [neuron.id for neuron in netlist.neurons]
        odds = [1.0] * len(sources) + [1.5 / max(len(frozen), 3)] * len(frozen) + [0.5] * size
        self._link_chances = np.array(odds) / sum(odds)
        sources += frozen + own
        self._size = size
        self._start_genes = np.array([_start_genes(p) for p in self._type.parameters])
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
            updates_per_tick=math.ceil(round(self._type.updates_per_tick / unlocked.slowness, 6)),
            neurons=tuple(Neuron(id=unit, type=neuron) for unit in own),
            connections=tuple(Connection(source=s, target=t, weight=0) for s, t in pairs),
        )

    def create(self, count: int, rng: np.random.Generator, smaller: Floats | None) -> Genomes:
        genomes = np.zeros((count, self._size, self._gene_count), f32)
        kept, gene_count = (0, 0) if smaller is None else smaller.shape
        genomes[:, :kept, :gene_count] = smaller if kept else 0
        for neuron in range(kept, self._size):
            genomes[:, neuron] = self._newcomers(genomes[:, :neuron], rng)
        # So that what was won is not lost, some new neurons start silent.
        self._split(genomes)[1][: count // 16, kept:] = 0
        return genomes

    def _newcomers(self, others: Genomes, rng: np.random.Generator) -> Floats:
        """A neuron to join each of `others`. Most have one idea: a field, or a link or two. Some
        are the mirror image of another, since what helps on the left often does on the right."""
        count, other_count, _ = others.shape
        new = np.zeros((count, 1, self._gene_count), f32)
        parameters, outputs, fields, links = self._split(new)
        parameters[:] = rng.uniform(*self._start_genes.T, parameters.shape)
        outputs[:] = NEW_OUTPUT * rng.lognormal(0, 0.5, outputs.shape)
        outputs *= rng.choice([-1, 0, 1], outputs.shape)
        seeing = rng.random((count, 1)) < SEEING_SHARE * bool(self._pictures)
        self._add_fields(fields, seeing, rng)
        link_counts = np.where(seeing, 0.2, FIRST_LINKS)[..., None]
        _add_links(links, link_counts * self._link_chances, NEW_WEIGHT, rng)
        if other_count:
            twins = np.flatnonzero(rng.random(count) < TWIN_SHARE)
            new[twins, 0] = others[twins, rng.integers(other_count, size=len(twins))]
            fields[twins] = mirrored(fields[twins])
            outputs[twins] *= rng.choice([-1, 1], outputs[twins].shape)
        return new[:, 0]

    def vary(self, genomes: Genomes, step_sizes: Floats, rng: np.random.Generator) -> Genomes:
        genomes = genomes.copy()
        parameters, outputs, fields, links = self._split(genomes)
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
        _add_links(links, ADD_LINK * share * self._link_chances, NEW_WEIGHT, rng)
        _add_links(outputs, ADD_LINK * share / 4, NEW_OUTPUT / 2, rng)
        self._add_fields(fields, ADD_FIELD * share, rng)
        renewed = rng.random(len(genomes)) < NEWCOMER
        genomes[renewed, -1] = self._newcomers(genomes[renewed, :-1], rng)
        return genomes

    def parts(self, genome: Floats) -> NDArray[np.bool_]:
        places = np.arange(genome.size).reshape(1, *genome.shape)
        _, outputs, fields, links = self._split(places)
        groups = [
            *outputs.reshape(-1, 1),
            *links.reshape(-1, 1),
            *fields[..., WEIGHTS].reshape(-1, 3),
        ]
        masks = [np.isin(places[0], group) for group in groups if genome.flat[group].any()]
        return np.array(masks, bool).reshape(-1, *genome.shape)

    def decode(self, genomes: Genomes) -> Candidates:
        parameters, outputs, fields, links = self._split(genomes)
        pixels = [
            field_weights(fields, number, *picture.shape[:2])
            for number, picture in enumerate(self._pictures)
        ]
        weights = np.concatenate([*pixels, links, outputs], axis=-1).reshape(len(genomes), -1)
        values = [_value(p, parameters[..., i]) for i, p in enumerate(self._type.parameters)]
        # Three decimals keep the Netlist readable, and hide last-bit differences between machines.
        rounded = (np.round(array, 3).astype(f32) for array in (np.stack(values, -1), weights))
        return Candidates(self.template, *rounded)

    def _split(self, genomes: NDArray[Any]) -> list[NDArray[Any]]:
        parameters, outputs, fields, links = np.split(genomes, self._bounds, axis=-1)
        return [parameters, outputs, fields.reshape(*fields.shape[:2], -1, FIELD_GENES), links]

    def _add_fields(self, fields: Floats, chance: Any, rng: np.random.Generator) -> None:
        """A new field takes the place of the neuron's weakest."""
        if self._pictures:
            child, neuron = np.nonzero(rng.random(fields.shape[:2]) < chance)
            weakest = np.abs(fields[child, neuron][..., WEIGHTS]).sum(axis=-1).argmin(axis=-1)
            new = random_fields(child.shape, len(self._pictures), rng)
            new[:, WEIGHTS] *= NEW_FIELD
            fields[child, neuron, weakest] = new


def _add_links(links: Floats, chances: Any, scale: float, rng: np.random.Generator) -> None:
    added = _some(links, chances, rng)
    links[added] += scale * rng.standard_normal(added.sum())


def _some(genes: Floats, chance: Any, rng: np.random.Generator) -> np.ndarray:
    return rng.random(genes.shape, f32) < chance


def _drop(genes: Floats, present: Any, mean_count: float, rng: np.random.Generator) -> None:
    chance = mean_count / np.maximum(present.sum(axis=-1, keepdims=True), 1)
    genes[present & (rng.random(present.shape) < chance)] = 0


def _start_genes(parameter: Parameter) -> NDArray[np.float64]:
    ends = parameter.low, parameter.high
    values = np.array([*ends, *(parameter.start or ends)], float)
    low, high, *start = np.log(values) if parameter.logarithmic else values
    return np.asarray((np.array(start) - low) / (high - low))


def _value(parameter: Parameter, gene: Floats) -> Floats:
    low, high = parameter.low, parameter.high
    value = low * (high / low) ** gene if parameter.logarithmic else low + (high - low) * gene
    return np.asarray(np.round(value) if parameter.whole else value, f32).clip(low, high)
