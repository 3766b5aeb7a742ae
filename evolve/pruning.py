"""Takes from a module whatever it does not need.

A link that made no difference where the module evolved may make one in a later stage, or on the
real robot.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from controller.kernel import Floats
from controller.netlist import Module
from controller.neurons.gas import gas_links
from evolve.encoding import Encoding
from evolve.problem import TRAINING, Scorer, Trials
from evolve.search import VERDICT_TRIALS

RANKING_TRIALS = Trials(TRAINING, range(32))
CUTTING_TRIALS = Trials(TRAINING, range(32, 224))
DEPTHS_TRIED = 24
TOLERATED_LOSS = 0.003  # of fitness, summed over the stages


def prune(genome: Floats, encoding: Encoding, scorer: Scorer, stages: Sequence[str]) -> Floats:
    """Rank the parts by what each one's loss costs, then cut as many of the cheapest as is free.
    A cut may seem free by luck, so a few depths are then tried on the trials of the verdict."""

    def merits(cuts: NDArray[np.bool_], trials: Trials) -> NDArray[np.float64]:
        candidates = encoding.decode(np.where(cuts, np.float32(0), genome))
        return np.asarray(sum(scorer(candidates, stage, trials).fitness for stage in stages))

    def deepest_free(depths: ArrayLike, trials: Trials) -> int:
        depths = np.unique(np.rint(depths).astype(int))
        merit = merits(cuts[depths], trials)
        return int(depths[merit >= merit.max() - TOLERATED_LOSS][-1])

    parts = encoding.parts(genome)
    if not len(parts):
        return genome
    cheapest_first = parts[np.argsort(-merits(parts, RANKING_TRIALS), kind="stable")]
    cuts = np.logical_or.accumulate([np.zeros(genome.shape, bool), *cheapest_first])
    depth = deepest_free(np.linspace(0, len(parts), DEPTHS_TRIED), CUTTING_TRIALS)
    depth = deepest_free(np.linspace(0, depth, 4), VERDICT_TRIALS) if depth else 0
    return np.where(cuts[depth], np.float32(0), genome)


def without_idle_neurons(module: Module) -> Module:
    """Drop the neurons from which no path leads out of the module."""
    idle = {neuron.id for neuron in module.neurons}
    links = [(link.source, link.target) for link in module.connections] + gas_links(module)
    while busy := idle & {source for source, target in links if target not in idle}:
        idle -= busy
    return module.replace(
        neurons=tuple(neuron for neuron in module.neurons if neuron.id not in idle),
        connections=tuple(link for link in module.connections if link.target not in idle),
    )
