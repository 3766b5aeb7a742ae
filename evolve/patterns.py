"""Patterns: weightings of the retina, fitted to pictures, from which evolution may start.

Random fields seldom hit on the faint sign of a distant thing in a cluttered picture. A pattern is
only an offer: which neuron reads it, how strongly and to what end is left to evolution.
"""

import numpy as np
from numpy.typing import NDArray

from controller.kernel import Floats, f32

RIDGE = 0.02  # beside the inputs' mean square
SMALLEST = 1e-6
PATTERNS_A_THING, MAIN_PATTERNS = 3, 16
QUIETEST_VARIANCE = 0.04
SPREAD = f32(0.55)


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


def thing_patterns(shown: Floats, hidden: Floats, quiet: list[Floats]) -> Floats:
    """From the same pictures [picture, row, column, channel] with and without a thing: a pattern
    for how much of it is in view, one for how much is on the left, and one for the right. They
    keep still for the inputs in `quiet`."""
    change = np.abs(shown - hidden).sum(axis=3)
    # On the nearest floor, against which brightness is judged, a thing changes every pixel.
    afar = change[:, -1].sum(axis=1) == 0
    by_column, leftness = change[afar].sum(axis=1), np.linspace(1, 0, change.shape[2]) ** 2
    amounts = by_column @ np.column_stack([np.ones(len(leftness)), leftness, leftness[::-1]])
    pictures = np.concatenate([shown[afar], hidden])
    inputs = np.concatenate([pictures.reshape(len(pictures), -1), *quiet])
    targets = np.zeros((len(inputs), PATTERNS_A_THING))
    # The root lets a far, faint view count for nearly as much as a near one.
    targets[: len(amounts)] = amounts / (np.sqrt(amounts[:, :1]) + SMALLEST)
    return fit_patterns(inputs, targets, np.ones(len(inputs)))


def main_patterns(views: Floats) -> Floats:
    """The principal components of `views` [view, input], each answering with a spread of one."""
    variances, directions = np.linalg.eigh(np.cov(views.T))
    patterns = directions / np.sqrt(variances.clip(QUIETEST_VARIANCE))
    return np.asarray(patterns.T[::-1][:MAIN_PATTERNS], f32)
