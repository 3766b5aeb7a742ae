"""Takes from a module whatever it does not need.

A link that made no difference where the module evolved may make one in a later stage, or on the
real robot.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from controller.kernel import Floats
from controller.netlist import Module
from controller.neurons.gas import gas_links
from evolve.encoding import Encoding
from evolve.problem import SELECTION, Scorer, Trials

RANKING_TRIALS = Trials(SELECTION, range(64))
CUTTING_TRIALS = Trials(SELECTION, range(64, 256))
TOLERATED_LOSS = 0.003  # of merit


def prune(genome: Floats, encoding: Encoding, scorer: Scorer, stages: Sequence[str]) -> Floats:
    """Rank the parts by what each one's loss costs, then cut as many of the cheapest as is free."""

    def merits(cuts: NDArray[np.bool_], trials: Trials) -> NDArray[np.float64]:
        candidates = encoding.decode(np.where(cuts, np.float32(0), genome))
        return np.asarray(sum(scorer(candidates, stage, trials).fitness for stage in stages))

    parts = encoding.parts(genome)
    if not len(parts):
        return genome
    cheapest_first = parts[np.argsort(-merits(parts, RANKING_TRIALS), kind="stable")]
    cuts = np.logical_or.accumulate([np.zeros(genome.shape, bool), *cheapest_first])
    merit = merits(cuts, CUTTING_TRIALS)
    deepest = np.flatnonzero(merit >= merit.max() - TOLERATED_LOSS)[-1]
    return np.where(cuts[deepest], np.float32(0), genome)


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
