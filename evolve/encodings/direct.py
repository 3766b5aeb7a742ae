"""The direct encoding: each neuron has its parameters, sparse links and a few receptive fields."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from controller.candidates import Candidates
from controller.kernel import Floats, Integers, f32
from controller.netlist import Connection, Module, Netlist, Neuron
from controller.neurons.catalogue import NEURON_TYPES
from evolve.encoding import Genomes
from evolve.encodings.fields import (
    EDGES,
    FIELD_GENES,
    WEIGHTS,
    mirrored,
)
from evolve.encodings.genes import add_weights, drop, nudge, parameter_value, some, starting_genes
from evolve.encodings.sight import Sight
from evolve.problem import Unlocked
from evolve.settings import Search

FIELDS_A_NEURON = 4
MAX_WEIGHT = 10
SLOW_UPDATES = 50
PATTERN_ODDS = 3.0  # of drawing a new link, beside a lone input's
# Typical sizes of what is new.
NEW_LINK, NEW_OUTPUT, NEW_FIELD = 5.0, 1.2, 3.0
FIRST_LINKS, SEEING_SHARE, TWIN_SHARE, SILENT_SHARE = 1.3, 0.45, 0.2, 1 / 16
INNER_SHARE, TIMER_SHARE = 0.25, 0.25
TIMER_GENES = {"bias": (0.85, 1), "threshold": (0.72, 0.87), "time_constant": (0.5, 1)}
# Chances for each child. All but the first two are shared among its neurons.
CROSSOVER, NEWCOMER = 0.3, 0.2
ADD_LINK, DROP_LINK, REDRAW_PARAMETER = 0.3, 0.2, 0.2
ADD_FIELD, DROP_FIELD, MOVE_FIELD = 0.3, 0.1, 0.3
# Beside a weight's mutation step.
PARAMETER_STEP, EDGE_STEP = 0.4, 0.25
# The steps of CMA-ES. A weight's is larger by a share of itself.
SMOOTH_PARAMETER_STEP, SMOOTH_OUTPUT_STEP, SMOOTH_LINK_STEP, SMOOTH_SHARE = 0.1, 0.15, 0.6, 0.2


class Genes(NamedTuple):
    """Views of genomes, each [individual, neuron, ...]. A weight of zero is no connection."""

    parameters: NDArray[Any]  # from 0 to 1
    outputs: NDArray[Any]
    fields: NDArray[Any]
    links: NDArray[Any]  # from patterns, lone inputs, frozen neurons and, last, the module's own


class LinkKind(NamedTuple):
    port: str
    delay_ticks: int
    odds: float  # beside a plain link's


def _link_kinds(settings: Search) -> list[LinkKind]:
    delayed = [LinkKind("input", settings.delay_ticks, 0.5)] * bool(settings.delay_ticks)
    lowering = [LinkKind("height", 0, 0.5)] * settings.height_links
    return [LinkKind("input", 0, 1), *delayed, *lowering]


def slowness_gain(time_constant: ArrayLike) -> Floats:
    """A slow neuron has its links from switches and neurons scaled up to match."""
    return np.asarray(np.sqrt(np.maximum(np.divide(time_constant, SLOW_UPDATES), 1)), f32)


def unit_names(module: str, size: int) -> list[str]:
    return [f"{module}.{number}" for number in range(1, size + 1)]


def readable_neurons(netlist: Netlist, settings: Search) -> list[str]:
    modules = netlist.modules[-1:] if settings.reads == "recent" else netlist.modules
    return [neuron.id for module in modules for neuron in module.neurons]


def empty_module(unlocked: Unlocked, name: str, stage: str, settings: Search) -> Module:
    """With the clock that suits its neurons and the robot's pace."""
    usual = NEURON_TYPES[settings.neuron].updates_per_tick
    updates = math.ceil(round(usual / unlocked.slowness, 6))
    return Module(name=name, stage=stage, updates_per_tick=updates, neurons=(), connections=())


def _shift_all(genes: Genes, steps: Floats, rng: np.random.Generator) -> None:
    """For CMA-ES: every link exists, if only faintly, and fields stay where they are."""
    fields = genes.fields[..., WEIGHTS]
    nudge(genes.parameters, SMOOTH_PARAMETER_STEP * steps, rng, share=1)
    for weights, least, scale in (
        (genes.outputs, SMOOTH_OUTPUT_STEP, steps),
        (genes.links, SMOOTH_LINK_STEP, steps),
        (fields, SMOOTH_LINK_STEP * (fields != 0), steps[..., None]),
    ):
        nudge(weights, scale * (least + SMOOTH_SHARE * np.abs(weights)), rng, share=1)


class DirectEncoding:
    def __init__(
        self, unlocked: Unlocked, name: str, stage: str, size: int, settings: Search
    ) -> None:
        netlist, self._size, self._sight = unlocked.netlist, size, Sight(unlocked)
        self._parameters, self._smooth = settings.neuron_parameters, settings.optimiser == "cma"
        self.evolved = [p for p in self._parameters if len(set(p.usual or ())) > 1]
        self._starting_genes = np.array([starting_genes(p) for p in self.evolved]).reshape(-1, 2)
        own, frozen = unit_names(name, size), readable_neurons(netlist, settings)
        lone = [n for n in netlist.inputs if n not in {*self._sight.pixels, *unlocked.hidden}]
        kinds = _link_kinds(settings)
        self._has_timers = unlocked.cue is not None  # only a gate gives them a moment to count from
        self._kind_count, first_lone = len(kinds), len(self._sight.patterns)
        self.lone_links = slice(first_lone, first_lone + len(lone) * len(kinds))
        # However large the frozen part grows, it draws no more than its share of new links.
        odds = [1.0] * len(lone) + [1.5 / max(len(frozen), 3)] * len(frozen) + [0.5] * size
        odds = [PATTERN_ODDS] * len(self._sight.patterns) + [
            source * kind.odds for source in odds for kind in kinds
        ]
        self._link_chances = np.array(odds) / sum(odds)
        self._lowering = np.tile(
            [kind.port == "height" for kind in kinds], len(lone + frozen + own)
        )
        counts = len(self.evolved), len(netlist.outputs), FIELDS_A_NEURON * FIELD_GENES
        *self._bounds, self._gene_count = np.cumsum([*counts, len(odds)])
        links = []
        for unit in own:
            links += [Connection(source=p, target=unit, weight=0) for p in self._sight.pixels]
            links += [
                Connection(source=source, target=unit, weight=0, port=port, delay_ticks=delay)
                for source in (*lone, *frozen, *own)
                for port, delay, _ in kinds
            ]
            links += [Connection(source=unit, target=name, weight=0) for name in netlist.outputs]
        self.template = empty_module(unlocked, name, stage, settings).replace(
            neurons=tuple(Neuron(id=unit, type=settings.neuron) for unit in own),
            connections=tuple(links),
        )

    def blank(self, count: int) -> Genomes:
        return np.zeros((count, self._size, self._gene_count), f32)

    def create(self, count: int, rng: np.random.Generator, smaller: Floats | None) -> Genomes:
        genomes = self.blank(count)
        kept = 0 if smaller is None else len(smaller)
        if smaller is not None:
            genomes[:, :kept, : smaller.shape[1]] = smaller
        if kept == self._size:
            genomes[1:] = self.vary(genomes[1:], rng.uniform(0.1, 0.6, count - 1).astype(f32), rng)
        for neuron in range(kept, self._size):
            genomes = self._with_newcomer(genomes, neuron, rng)
        # So that what was won is not lost, some new neurons start silent.
        genes = self.split(genomes)
        for neuron in range(kept, self._size):
            silent = some((count,), bool(kept) * (1 - 1 / (self._size - kept)), rng)
            silent[: round(SILENT_SHARE * count)] = True
            genes.outputs[silent, neuron] = 0
            genes.links[silent, :, (neuron - self._size) * self._kind_count] = 0
        return genomes

    def cross(self, mothers: Genomes, fathers: Genomes, rng: np.random.Generator) -> Genomes:
        crossed = some((len(mothers), 1, 1), CROSSOVER, rng)
        return np.where(crossed & some((*mothers.shape[:2], 1), 0.5, rng), fathers, mothers)

    def vary(self, genomes: Genomes, step_sizes: Floats, rng: np.random.Generator) -> Genomes:
        genomes = genomes.copy()
        genes = self.split(genomes)
        if self._smooth:
            _shift_all(genes, step_sizes[:, None, None], rng)
            return genomes
        self._tune(genes, step_sizes[:, None, None], rng)
        self._rewire(genes, 1 / self._size, rng)
        renewed = some((len(genomes),), NEWCOMER, rng)
        genomes[renewed] = self._with_newcomer(genomes[renewed], self._size - 1, rng)
        return genomes

    def parts(self, genome: Floats) -> NDArray[np.bool_]:
        places = np.arange(genome.size).reshape(1, *genome.shape)
        genes = self.split(places)
        groups = [*genes.outputs.reshape(-1, 1), *genes.links.reshape(-1, 1)]
        groups += list(genes.fields[..., WEIGHTS].reshape(-1, 3))
        masks = [np.isin(places[0], group) for group in groups if genome.flat[group].any()]
        return np.array(masks, bool).reshape(-1, *genome.shape)

    def decode(self, genomes: Genomes) -> Candidates:
        genes = self.split(genomes)
        patterns, links = np.split(genes.links, [len(self._sight.patterns)], axis=-1)
        pixels = self._sight.weights(genes.fields, patterns)
        values = np.empty((*genomes.shape[:2], len(self._parameters)), f32)
        for index, parameter in enumerate(self._parameters):
            evolved = parameter in self.evolved
            gene = genes.parameters[..., self.evolved.index(parameter)] if evolved else f32(0)
            values[..., index] = parameter_value(parameter, gene)
            if parameter.name == "bias":
                centred = values[..., index] - pixels @ self._sight.usual_view
                values[..., index] = centred.clip(parameter.low, parameter.high)
            if parameter.name == "time_constant":
                links = links * slowness_gain(values[..., index, None])
        links = np.where(self._lowering, -np.abs(links) / NEW_LINK, links)
        weights = np.concatenate([pixels, links, genes.outputs], axis=-1)
        # Three decimals keep the Netlist readable.
        return Candidates(
            self.template, values.round(3), weights.reshape(len(genomes), -1).round(3)
        )

    def split(self, genomes: NDArray[Any]) -> Genes:
        genes = Genes(*np.split(genomes, self._bounds, axis=-1))
        fields = genes.fields.reshape(*genomes.shape[:2], FIELDS_A_NEURON, FIELD_GENES)
        return genes._replace(fields=fields)

    def _with_newcomer(self, genomes: Genomes, neuron: int, rng: np.random.Generator) -> Genomes:
        """Some newcomers act through an older neuron, and not on the outputs."""
        genomes[:, neuron] = self._newcomers(genomes[:, :neuron], rng)
        genes, column = self.split(genomes), (neuron - self._size) * self._kind_count
        genes.links[:, :neuron, column] = 0
        if neuron:
            inner = np.flatnonzero(some((len(genomes),), INNER_SHARE, rng))
            weights = NEW_LINK * rng.standard_normal(len(inner))
            genes.links[inner, rng.integers(neuron, size=len(inner)), column] = weights
            genes.outputs[inner, neuron] = 0
        return genomes

    def _newcomers(self, others: Genomes, rng: np.random.Generator) -> Floats:
        """A neuron to join each of `others`. Most have one idea: a field, or a link or two. Some
        are the mirror image of another, since what helps on the left often does on the right."""
        count, other_count, _ = others.shape
        new = np.zeros((count, 1, self._gene_count), f32)
        parameters, outputs, fields, links = self.split(new)
        lowest, highest = self._starting_genes.T
        parameters[:] = rng.uniform(lowest, highest, parameters.shape)
        outputs[:] = NEW_OUTPUT * rng.lognormal(0, 0.5, outputs.shape)
        outputs *= rng.choice([-1, 0, 1], outputs.shape)
        seeing = some((count, 1), SEEING_SHARE * bool(self._sight.pixels), rng)
        self._add_fields(fields, seeing, rng)
        link_counts = np.where(seeing, 0.2, FIRST_LINKS)[..., None]
        add_weights(links, link_counts * self._link_chances, NEW_LINK, rng)
        if self._has_timers:
            self._make_timers(new, np.flatnonzero(some((count,), TIMER_SHARE, rng)), rng)
        if other_count:
            twins = np.flatnonzero(some((count,), TWIN_SHARE, rng))
            new[twins, 0] = others[twins, rng.integers(other_count, size=len(twins))]
            fields[twins] = mirrored(fields[twins])
            patterns = links[..., : len(self._sight.patterns)]
            patterns[twins] = rng.permuted(patterns[twins], axis=-1)
            outputs[twins] *= rng.choice([-1, 1], outputs[twins].shape)
        return new[:, 0]

    def _make_timers(self, new: Genomes, timers: Integers, rng: np.random.Generator) -> None:
        """Neurons with no inputs, which stay silent for a while and then turn on."""
        genes = self.split(new)
        genes.fields[timers] = genes.links[timers] = 0
        for column, parameter in enumerate(self.evolved):
            if ends := TIMER_GENES.get(parameter.name):
                genes.parameters[timers, 0, column] = rng.uniform(*ends, len(timers))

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
        redrawn = some(
            parameters.shape, REDRAW_PARAMETER * share / max(parameters.shape[-1], 1), rng
        )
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
        if self._sight.pixels:
            child, neuron = np.nonzero(some(fields.shape[:2], chance, rng))
            weakest = np.abs(fields[child, neuron][..., WEIGHTS]).sum(axis=-1).argmin(axis=-1)
            new = self._sight.random_fields(child.shape, rng)
            new[:, WEIGHTS] *= NEW_FIELD
            fields[child, neuron, weakest] = new
