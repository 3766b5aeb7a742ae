"""Refusing, before any evolution, surfaces that need opposite responses but look the same."""

from collections.abc import Iterable

import numpy as np

from controller.documents import BadInputError
from robot.recordings.labels import FLOOR
from sim.looks.floor import MIN_TOLERANCE, Floats, to_shades
from sim.looks.looks import ROWS, Looks

# Halfway between a coin toss and certainty.
MIN_ACCURACY = 0.75
PATCHES, NEIGHBOURS = 400, 15
# A difference must survive the small changes of light that any room has, and a camera's noise.
LIGHT_CHANGE = MIN_TOLERANCE / 2
MIN_NOISE = 0.01
PAINTS = {
    "red": (200, 30, 30),
    "green": (30, 160, 50),
    "blue": (30, 60, 200),
    "yellow": (230, 210, 30),
    "magenta": (200, 40, 180),
    "black": (25, 25, 25),
    "white": (235, 235, 235),
}
# Paint cannot change these.
_LIGHTING_CURES = {"shadow": "make the shadow deeper", "light": "make the lit patch brighter"}


def require_distinguishable(looks: Looks, pairs: Iterable[tuple[str, str]]) -> None:
    """Raise `BadInputError` for pairs that look alike. "floor" is the backgrounds' floor.

    A pair with a surface that was not recorded is passed over.
    """
    patches = _patches(looks)
    faults = [
        f"{one} and {other} need opposite responses but look alike (a patch is told right "
        f"{accuracy:.0%} of the time, and {MIN_ACCURACY:.0%} is needed); "
        f"{_cure(one, other, patches)} and record it again"
        for one, other in pairs
        if one in patches
        and other in patches
        and (accuracy := _accuracy(patches[one], patches[other], looks.noise)) < MIN_ACCURACY
    ]
    if faults:
        raise BadInputError("recordings: " + ". Also, ".join(faults))


def _patches(looks: Looks) -> dict[str, Floats]:
    samples = dict(looks.surfaces)
    if looks.backgrounds is not None:
        samples[FLOOR] = looks.backgrounds[:, ROWS // 2 :]
    return {name: cells.reshape(-1, 3).astype(np.float32) for name, cells in samples.items()}


def _accuracy(one: Floats, other: Floats, noise: float) -> float:
    """How often a patch's nearest neighbours in colour belong to its own surface."""
    rng = np.random.default_rng(0)

    def draw() -> Floats:
        rgb = np.concatenate([rng.choice(one, PATCHES), rng.choice(other, PATCHES)])
        noisy = rng.normal(rgb, 255 * max(noise, MIN_NOISE)).clip(0, 255)
        return np.asarray(rng.normal(to_shades(noisy), LIGHT_CHANGE) / MIN_TOLERANCE)

    known, unknown = draw(), draw()
    is_other = np.repeat([False, True], PATCHES)
    nearest = np.linalg.norm(unknown[:, None] - known, axis=-1).argsort(axis=1)[:, :NEIGHBOURS]
    return float(np.mean((is_other[nearest].mean(axis=1) > 0.5) == is_other))


def _cure(one: str, other: str, patches: dict[str, Floats]) -> str:
    """Change the surface that is easier to change, to the paint least like anything recorded."""
    surface = min(one, other, key=lambda s: (s == FLOOR, s in _LIGHTING_CURES, s == "wall"))
    if surface in _LIGHTING_CURES:
        return _LIGHTING_CURES[surface]
    taken = np.array([np.median(rgb, axis=0) for rgb in patches.values()])
    paint = max(PAINTS, key=lambda name: np.linalg.norm(taken - PAINTS[name], axis=1).min())
    return f"repaint the {surface} {paint}"
