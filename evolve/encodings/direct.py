"""The direct encoding: each neuron has its parameters, sparse links and a few receptive fields."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from controller.candidates import Candidates
from controller.kernel import Floats, f32
from controller.netlist import Connection, Module, Neuron
from controller.neurons.catalogue import NEURON_TYPES
from evolve.encoding import Genomes
from evolve.encodings.fields import (
    EDGES,
    FIELD_GENES,
    WEIGHTS,
    field_weights,
    mirrored,
    random_fields,
)
from evolve.encodings.genes import add_weights, drop, nudge, parameter_value, some, starting_genes
from evolve.problem import Unlocked
from evolve.settings import Search

FIELDS_A_NEURON = 4
MAX_WEIGHT = 10
PATTERN_ODDS = 3.0  # of drawing a new link, beside a lone input's
# Typical sizes of what is new.
NEW_LINK, NEW_OUTPUT, NEW_FIELD = 5.0, 1.2, 3.0
FIRST_LINKS, SEEING_SHARE, TWIN_SHARE, SILENT_SHARE = 1.3, 0.45, 0.2, 1 / 16
# Chances for each child. All but the first two are shared among its neurons.
CROSSOVER, NEWCOMER = 0.3, 0.2
ADD_LINK, DROP_LINK, REDRAW_PARAMETER = 0.3, 0.2, 0.2
ADD_FIELD, DROP_FIELD, MOVE_FIELD = 0.3, 0.1, 0.3
# Beside a weight's mutation step.
PARAMETER_STEP, EDGE_STEP = 0.4, 0.25


class Genes(NamedTuple):
    """Views of genomes, each [individual, neuron, ...]. A weight of zero is no connection."""

    parameters: NDArray[Any]  # from 0 to 1
    outputs: NDArray[Any]
    fields: NDArray[Any]
    links: NDArray[Any]  # from patterns, lone inputs, frozen neurons and, last, the module's own


class DirectEncoding:
    def __init__(
        self, unlocked: Unlocked, name: str, stage: str, size: int, settings: Search
    ) -> None:
        neuron = settings.neuron
        netlist, self._type, self._size = unlocked.netlist, NEURON_TYPES[neuron], size
        self._pictures = unlocked.pictures
        pixels = dict.fromkeys(str(pixel) for picture in self._pictures for pixel in picture.flat)
        no_patterns = np.zeros((0, len(pixels)), f32)
        self._patterns = no_patterns if unlocked.patterns is None else unlocked.patterns
        lone = [name for name in netlist.inputs if name not in pixels]
        frozen = [neuron.id for neuron in netlist.neurons]
        own = [f"{name}.{number}" for number in range(1, size + 1)]
        # However large the frozen part grows, it draws no more than its share of new links.
        odds = [PATTERN_ODDS] * len(self._patterns) + [1.0] * len(lone)
        odds += [1.5 / max(len(frozen), 3)] * len(frozen) + [0.5] * size
        self._link_chances = np.array(odds) / sum(odds)
        self._starting_genes = np.array([starting_genes(p) for p in self._type.parameters[:6]])
        counts = len(self._starting_genes), len(netlist.outputs), FIELDS_A_NEURON * FIELD_GENES
        *self._bounds, self._gene_count = np.cumsum([*counts, len(odds)])
        pairs = []
        for unit in own:
            pairs += [(source, unit) for source in (*pixels, *lone, *frozen, *own)]
            pairs += [(unit, output) for output in netlist.outputs]
        self.template = Module(
            name=name,
            stage=stage,
            updates_per_tick=math.ceil(round(self._type.updates_per_tick / unlocked.slowness, 6)),
            neurons=tuple(Neuron(id=unit, type=neuron) for unit in own),
            connections=tuple(Connection(source=s, target=t, weight=0) for s, t in pairs),
        )

    def create(self, count: int, rng: np.random.Generator, smaller: Floats | None) -> Genomes:
        genomes = np.zeros((count, self._size, self._gene_count), f32)
        kept = 0 if smaller is None else len(smaller)
        if smaller is not None:
            genomes[:, :kept, : smaller.shape[1]] = smaller
        if kept == self._size:
            genomes[1:] = self.vary(genomes[1:], rng.uniform(0.1, 0.6, count - 1).astype(f32), rng)
        for neuron in range(kept, self._size):
            genomes[:, neuron] = self._newcomers(genomes[:, :neuron], rng)
        # So that what was won is not lost, some new neurons start silent.
        self._split(genomes).outputs[: round(SILENT_SHARE * count), kept:] = 0
        return genomes

    def cross(self, mothers: Genomes, fathers: Genomes, rng: np.random.Generator) -> Genomes:
        crossed = some((len(mothers), 1, 1), CROSSOVER, rng)
        return np.where(crossed & some((*mothers.shape[:2], 1), 0.5, rng), fathers, mothers)

    def vary(self, genomes: Genomes, step_sizes: Floats, rng: np.random.Generator) -> Genomes:
        genomes = genomes.copy()
        genes = self._split(genomes)
        self._tune(genes, step_sizes[:, None, None], rng)
        self._rewire(genes, 1 / self._size, rng)
        renewed = some((len(genomes),), NEWCOMER, rng)
        genomes[renewed, -1] = self._newcomers(genomes[renewed, :-1], rng)
        return genomes

    def parts(self, genome: Floats) -> NDArray[np.bool_]:
        places = np.arange(genome.size).reshape(1, *genome.shape)
        genes = self._split(places)
        groups = [*genes.outputs.reshape(-1, 1), *genes.links.reshape(-1, 1)]
        groups += list(genes.fields[..., WEIGHTS].reshape(-1, 3))
        masks = [np.isin(places[0], group) for group in groups if genome.flat[group].any()]
        return np.array(masks, bool).reshape(-1, *genome.shape)

    def decode(self, genomes: Genomes) -> Candidates:
        genes = self._split(genomes)
        pictures = enumerate(self._pictures)
        pixels = [field_weights(genes.fields, i, *picture.shape[:2]) for i, picture in pictures]
        patterns, links = np.split(genes.links, [len(self._patterns)], axis=-1)
        weights = np.concatenate([*pixels, links, genes.outputs], axis=-1)
        weights[..., : self._patterns.shape[1]] += patterns @ self._patterns
        parameters = enumerate(self._type.parameters[:6])
        values = np.stack([parameter_value(p, genes.parameters[..., i]) for i, p in parameters], -1)
        # Three decimals keep the Netlist readable.
        return Candidates(
            self.template, values.round(3), weights.reshape(len(genomes), -1).round(3)
        )

    def _split(self, genomes: NDArray[Any]) -> Genes:
        genes = Genes(*np.split(genomes, self._bounds, axis=-1))
        fields = genes.fields.reshape(*genomes.shape[:2], FIELDS_A_NEURON, FIELD_GENES)
        return genes._replace(fields=fields)

    def _newcomers(self, others: Genomes, rng: np.random.Generator) -> Floats:
        """A neuron to join each of `others`. Most have one idea: a field, or a link or two. Some
        are the mirror image of another, since what helps on the left often does on the right."""
        count, other_count, _ = others.shape
        new = np.zeros((count, 1, self._gene_count), f32)
        parameters, outputs, fields, links = self._split(new)
        lowest, highest = self._starting_genes.T
        parameters[:] = rng.uniform(lowest, highest, parameters.shape)
        outputs[:] = NEW_OUTPUT * rng.lognormal(0, 0.5, outputs.shape)
        outputs *= rng.choice([-1, 0, 1], outputs.shape)
        seeing = some((count, 1), SEEING_SHARE * bool(self._pictures), rng)
        self._add_fields(fields, seeing, rng)
        link_counts = np.where(seeing, 0.2, FIRST_LINKS)[..., None]
        add_weights(links, link_counts * self._link_chances, NEW_LINK, rng)
        if other_count:
            twins = np.flatnonzero(some((count,), TWIN_SHARE, rng))
            new[twins, 0] = others[twins, rng.integers(other_count, size=len(twins))]
            fields[twins] = mirrored(fields[twins])
            patterns = links[..., : len(self._patterns)]
            patterns[twins] = rng.permuted(patterns[twins], axis=-1)
            outputs[twins] *= rng.choice([-1, 1], outputs[twins].shape)
        return new[:, 0]

    def _tune(self, genes: Genes, steps: Floats, rng: np.random.Generator) -> None:
        nudge(genes.parameters, PARAMETER_STEP * steps, rng)
        genes.parameters.clip(0, 1, out=genes.parameters)
        for weights, scale in (
            (genes.outputs, steps),
            (genes.links, steps),
            (genes.fields[..., WEIGHTS], steps[..., None]),
        ):
            nudge(weights, scale * (weights != 0) * (0.5 + np.abs(weights)), rng)
            weights.clip(-MAX_WEIGHT, MAX_WEIGHT, out=weights)

    def _rewire(self, genes: Genes, share: float, rng: np.random.Generator) -> None:
        parameters, outputs, fields, links = genes
        redrawn = some(parameters.shape, REDRAW_PARAMETER * share / parameters.shape[-1], rng)
        parameters[redrawn] = rng.random(redrawn.sum())
        drop(links, links != 0, DROP_LINK * share, rng)
        drop(outputs, outputs != 0, DROP_LINK * share / 4, rng)
        drop(fields[..., WEIGHTS], fields[..., WEIGHTS].any(axis=-1), DROP_FIELD * share, rng)
        nudge(fields[..., EDGES], np.array(EDGE_STEP, f32), rng, MOVE_FIELD * share / 4)
        fields[..., EDGES] = fields[..., EDGES].clip(0, 1)
        add_weights(links, ADD_LINK * share * self._link_chances, NEW_LINK, rng)
        add_weights(outputs, ADD_LINK * share / 4, NEW_OUTPUT / 2, rng)
        self._add_fields(fields, ADD_FIELD * share, rng)

    def _add_fields(self, fields: Floats, chance: ArrayLike, rng: np.random.Generator) -> None:
        """A new field takes the place of the neuron's weakest."""
        if self._pictures:
            child, neuron = np.nonzero(some(fields.shape[:2], chance, rng))
            weakest = np.abs(fields[child, neuron][..., WEIGHTS]).sum(axis=-1).argmin(axis=-1)
            new = random_fields(child.shape, len(self._pictures), rng)
            new[:, WEIGHTS] *= NEW_FIELD
            fields[child, neuron, weakest] = new
