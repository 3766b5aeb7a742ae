"""Patterns: weightings of the retina, fitted to pictures, from which evolution may start.

Random fields seldom hit on the faint sign of a distant thing in a cluttered picture. A pattern is
only an offer: which neuron reads it, how strongly and to what end is left to evolution.
"""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from controller.kernel import Floats, f32
from evolve.problem import TRAINING
from robot.retina import Level, Retina
from sim.simulator import Simulator
from sim.trial import TrialKey

RIDGE = 0.02  # beside the inputs' mean square
SMALLEST = 1e-6
PATTERNS_A_THING = 3
PICTURES, SPREAD = 1024, f32(0.55)


def fit_patterns(
    inputs: Floats, targets: NDArray[np.floating], shares: NDArray[np.floating]
) -> Floats:
    """[target, input] by ridge regression, each scaled to answer with a mean square of one.

    `inputs` is [picture, input], `targets` [picture, target], and `shares` weights pictures.
    """
    weighted = inputs.T * (shares / shares.sum())
    moments = weighted @ inputs
    ridge = (RIDGE * moments.diagonal().mean() + SMALLEST) * np.eye(len(moments))
    patterns = np.linalg.solve(moments + ridge, weighted @ targets).T
    spreads = np.sqrt(((patterns @ moments) * patterns).sum(axis=1, keepdims=True))
    return np.asarray(patterns / np.maximum(spreads, SMALLEST), f32)


def stage_patterns(
    simulator: Simulator, stages: Sequence[str], seed: int, stage: str, retina: Retina
) -> Floats | None:
    """Three for each visible thing of `stage`, on each level of more than one pixel. They are
    fitted to keep quiet at all that the other stages show."""
    things = [thing.name for thing in simulator.stages[stage].things if thing.surface]
    levels = [level for level in retina.levels if level.rows * level.columns > 1]
    if not things or not levels:
        return None
    keys = [TrialKey(seed, TRAINING, number) for number in range(PICTURES)]
    pixels = [name for level in levels for name in level.input_names]
    patterns = np.zeros((len(levels), len(things), PATTERNS_A_THING, len(pixels)), f32)
    for level, own_patterns in zip(levels, patterns, strict=True):
        look = functools.partial(simulator.glimpses, Retina(levels=(level,)))
        shown = look(stage, keys)
        others = [look(other, keys[: PICTURES // 4]) for other in stages if other != stage]
        own_patterns[..., np.isin(pixels, level.input_names)] = [
            _thing_patterns(shown, look(stage, keys, (thing,)), others, level) for thing in things
        ]
    return SPREAD * patterns.reshape(-1, len(pixels))


def _thing_patterns(shown: Floats, hidden: Floats, others: list[Floats], level: Level) -> Floats:
    """From the same pictures with and without a thing: a pattern for how much of it is in view, one
    for how much is on the left, and one for the right."""
    change = np.abs(shown - hidden).reshape(len(shown), level.rows, level.columns, -1).sum(axis=3)
    # On the nearest floor, against which brightness is judged, a thing changes every pixel.
    afar = change[:, -1].sum(axis=1) == 0
    by_column, leftness = change[afar].sum(axis=1), np.linspace(1, 0, level.columns) ** 2
    amounts = by_column @ np.column_stack([np.ones(level.columns), leftness, leftness[::-1]])
    inputs = np.concatenate([shown[afar], hidden, *others])
    targets = np.zeros((len(inputs), PATTERNS_A_THING))
    # The root lets a far, faint view count for nearly as much as a near one.
    targets[: len(amounts)] = amounts / (np.sqrt(amounts[:, :1]) + SMALLEST)
    return fit_patterns(inputs, targets, np.ones(len(inputs)))
