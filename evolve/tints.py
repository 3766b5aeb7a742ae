"""Fits a tint, and a cue from it, to pictures."""

from typing import TypeAlias

import numpy as np
import scipy  # It loads each part when first used, which spares `trike deploy` the wait.
from numpy.typing import NDArray

from controller.kernel import Floats
from robot.eye import PLANES_A_TINT
from robot.retina import Tint

Doubles: TypeAlias = NDArray[np.float64]

COLOUR_STEP = 0.01  # pixels closer than this count as one, so that rare colours get their say
FALSE_ALARM_COST, CLEARANCE, FAINT_SHARE = 30.0, 0.1, 0.15
MOST_PIXELS, STARTS, PLANE_COST = 6000, 4, 2e-5
# A cue's answer is meant to be 1 or more where it should fire, and -1 or less where it should not.
FALSE_CUE_COST, UNEVENNESS_COST, CUE_GAIN = 100.0, 0.002, 10.0
LARGEST_CUE_BIAS = 900.0  # A neuron takes up to 1000.


def fit_tint(name: str, channels: Floats, shares: Floats, rng: np.random.Generator) -> Tint:
    """From pixels' `channels` [pixel, channel], and the share of each that the surface fills."""
    others = np.unique(np.round(channels[shares == 0] / COLOUR_STEP), axis=0) * COLOUR_STEP
    others = others[rng.permutation(len(others))[: 4 * MOST_PIXELS]]
    own = rng.permutation(np.flatnonzero(shares > FAINT_SHARE))[:MOST_PIXELS]
    points = np.pad(np.concatenate([channels[own], others]), ((0, 0), (0, 1)), constant_values=1)
    targets = np.concatenate([shares[own], np.full(len(others), -CLEARANCE)])
    costs = np.where(targets > 0, 1 / max(len(own), 1), FALSE_ALARM_COST / len(others))

    def loss(flat: Doubles) -> tuple[float, Doubles]:
        heights = points @ flat.reshape(PLANES_A_TINT, -1).T
        errors = heights.min(axis=1) - targets
        errors[((targets < 0) & (errors < 0)) | ((targets > 0.9) & (errors > 0))] = 0
        lowest = heights.argmin(axis=1) == np.arange(PLANES_A_TINT)[:, None]
        slope = 2 * ((lowest * costs * errors) @ points).ravel() + 2 * PLANE_COST * flat
        return float(costs @ errors**2 + PLANE_COST * flat @ flat), slope

    starts = rng.standard_normal((STARTS, PLANES_A_TINT, points.shape[1]))
    # Planes that meet at the surface's colour each get some pixels to fit.
    starts[..., -1] = 1 - starts[..., :-1] @ points[: max(len(own), 1), :-1].mean(axis=0)
    fits = [
        scipy.optimize.minimize(loss, start.ravel(), jac=True, method="L-BFGS-B")
        for start in starts
    ]
    planes = min(fits, key=lambda fit: fit.fun).x.reshape(PLANES_A_TINT, -1)
    return Tint(name=name, planes=planes.round(3).tolist())


def fit_cue(own: Floats, others: Floats, tinted: int) -> tuple[Doubles, float]:
    """Weights and a bias whose sum is above zero in a stage's `own` views [view, input] and below
    it in the `others`. As far as that allows, the first `tinted` inputs are weighted alike, and
    the rest not at all."""
    others = np.concatenate([others[others[:, :tinted].any(axis=1)], np.zeros_like(own[:1])])
    views = np.concatenate([own, others]).astype(float)
    signs = np.repeat([1.0, -1.0], [len(own), len(others)])
    costs = np.where(signs > 0, 1 / len(own), FALSE_CUE_COST / max(len(others), len(own)))

    is_tint = np.arange(views.shape[1]) < tinted

    def loss(flat: Doubles) -> tuple[float, Doubles]:
        weights, bias = flat[:-1], flat[-1]
        misses, uneven = (
            np.maximum(1 - signs * (views @ weights + bias), 0),
            weights - is_tint * weights[:tinted].mean(),
        )
        pulls = -2 * costs * signs * misses
        slope = np.append(pulls @ views + 2 * UNEVENNESS_COST * uneven, pulls.sum())
        return float(costs @ misses**2 + UNEVENNESS_COST * uneven @ uneven), slope

    fit = scipy.optimize.minimize(loss, np.zeros(views.shape[1] + 1), jac=True, method="L-BFGS-B").x
    # Where the views part cleanly, any larger multiple fits as well, and may be found.
    fit *= min(CUE_GAIN, LARGEST_CUE_BIAS / max(abs(fit[-1]), 1))
    return fit[:-1].round(2), round(float(fit[-1]), 2)
