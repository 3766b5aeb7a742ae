"""Closed, winding lines. At each angle about its middle, a line is at its radius times one plus a
few waves; so it cannot cross itself, and the distance from it is cheap to find."""

import math

import numpy as np
from numpy.typing import NDArray

WAVES_A_LAP = np.array([2, 3, 4])
WAVE_HEIGHTS = np.array([0.35, 0.25, 0.12])  # the most of each
ANGLES = np.linspace(0, math.tau, 180, endpoint=False)
DRAWS_AT_ONCE = 16
NARROWEST = 0.55  # in radii from the middle, which keeps the line away from itself
WIDEST_COUNTER_BEND = 1.0  # in radii: one bend against the way round is at least this tight
BEND_SPARE = 1.02  # the tightest point may lie between two of `ANGLES`

Doubles = NDArray[np.float64]


def _basis(order: int) -> Doubles:
    """[cosine and sine of each wave, angle], differentiated `order` times."""
    phase = np.outer(WAVES_A_LAP, ANGLES) + order * math.pi / 2
    waves = np.stack([np.cos(phase), np.sin(phase)], axis=1) * WAVES_A_LAP[:, None, None] ** order
    return np.asarray(waves.reshape(-1, len(ANGLES)))


_BASES = np.array([_basis(order) for order in range(3)])


def draw_waves(bend_radii: float, rng: np.random.Generator) -> tuple[float, ...] | None:
    """Waves that bend both ways, never tighter than `bend_radii`; None after bad luck."""
    heights = WAVE_HEIGHTS * rng.random((DRAWS_AT_ONCE, len(WAVES_A_LAP)))
    waves = (heights * np.exp(1j * math.tau * rng.random(heights.shape))).view(np.float64)
    offset, slope, bend = waves @ _BASES
    reach = 1 + offset
    speed_2 = reach**2 + slope**2
    curvature = (speed_2 + slope**2 - reach * bend) / (speed_2 * np.sqrt(speed_2))
    sound = abs(curvature).max(axis=1) * bend_radii * BEND_SPARE <= 1
    sound &= (curvature.min(axis=1) * WIDEST_COUNTER_BEND <= -1) & (reach.min(axis=1) >= NARROWEST)
    return tuple(waves[sound.argmax()].tolist()) if sound.any() else None


def trace(waves: tuple[float, ...]) -> Doubles:
    """Points [angle, x and y], anticlockwise, of a line of radius 1 about the origin."""
    points = (1 + np.array(waves) @ _BASES[0]) * np.array([np.cos(ANGLES), np.sin(ANGLES)])
    return np.asarray(points.T)
