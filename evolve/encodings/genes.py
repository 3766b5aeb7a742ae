"""Small operations on arrays of genes, each over a whole population at once."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from controller.kernel import Floats, f32
from controller.neurons.unit import Parameter

NUDGED_SHARE = 0.3


def some(shape: tuple[int, ...], chance: ArrayLike, rng: np.random.Generator) -> NDArray[np.bool_]:
    return np.less(rng.random(shape, f32), chance)


def nudge(
    genes: Floats, scale: Floats, rng: np.random.Generator, share: float = NUDGED_SHARE
) -> None:
    genes += scale * rng.standard_normal(genes.shape, f32) * some(genes.shape, share, rng)


def add_weights(
    weights: Floats, chances: ArrayLike, spread: float, rng: np.random.Generator
) -> None:
    added = some(weights.shape, chances, rng)
    weights[added] += spread * rng.standard_normal(added.sum())


def drop(genes: Floats, present: Any, mean_count: float, rng: np.random.Generator) -> None:
    """Zero `mean_count` of the entries that are present along the last axis of `present`."""
    chance = mean_count / np.maximum(present.sum(axis=-1, keepdims=True), 1)
    genes[present & some(present.shape, chance, rng)] = 0


def parameter_value(parameter: Parameter, gene: Floats | f32) -> Floats:
    """A gene from 0 to 1, spread over the parameter's range."""
    low, high = parameter.usual or (parameter.low, parameter.high)
    value = low * (high / low) ** gene if parameter.logarithmic else low + (high - low) * gene
    return np.asarray(np.round(value) if parameter.whole else value, f32).clip(low, high)


def parameter_gene(parameter: Parameter, value: float) -> float:
    """The inverse of `parameter_value`."""
    values = np.array([*(parameter.usual or (parameter.low, parameter.high)), value], float)
    low, high, own = np.log(values) if parameter.logarithmic else values
    return float((own - low) / (high - low))


def starting_genes(parameter: Parameter) -> list[float]:
    """The lowest and highest gene of a new neuron."""
    return [parameter_gene(parameter, end) for end in parameter.start or ()] or [0, 1]
