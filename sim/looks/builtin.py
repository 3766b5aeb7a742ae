"""Made-up looks: for surfaces that were not recorded, and for the virtual robot's rooms."""

import colorsys
import zlib

import numpy as np
from numpy.typing import NDArray

from robot.recordings.labels import FLOOR
from sim.looks.looks import COLUMNS, MAX_SAMPLES, ROWS, Looks

Colour = tuple[float, float, float]

COLOURS: dict[str, Colour] = {
    FLOOR: (0.45, 0.45, 0.45),
    "wall": (0.25, 0.35, 0.60),
    "obstacle": (0.70, 0.15, 0.12),
    "food": (0.20, 0.65, 0.20),
    "danger": (0.70, 0.15, 0.70),
    "trail": (0.85, 0.80, 0.15),
    "door": (0.15, 0.70, 0.75),
}
# These are the floor under other light.
FLOOR_GAINS = {"shadow": 0.35, "light": 1.8}
LEVEL_SPREAD, TINT_SPREAD, GRAIN = 0.15, 0.08, 0.03


def fill_in(
    looks: Looks, surfaces: list[str], colours: dict[str, Colour] = COLOURS, spread: float = 1
) -> Looks:
    """`looks`, with made-up samples for the floor and for each of `surfaces` that it lacks."""
    backgrounds = looks.backgrounds
    if backgrounds is None:
        backgrounds = _samples(FLOOR, np.array(colours[FLOOR]), (ROWS, COLUMNS), spread)
    floor = backgrounds[:, ROWS // 2 :].mean(axis=(0, 1, 2)) / 255
    strips = dict(looks.surfaces)
    for name in surfaces:
        if name not in strips:
            own = np.array(colours.get(name) or _colour_from_name(name))
            colour = floor * FLOOR_GAINS[name] if name in FLOOR_GAINS else own
            strips[name] = _samples(name, colour, (COLUMNS,), spread)
    return looks.replace(backgrounds=backgrounds, surfaces=strips)


def unrecorded(looks: Looks, surfaces: list[str]) -> list[str]:
    missing = [name for name in surfaces if name not in looks.surfaces]
    return [FLOOR, *missing] if looks.backgrounds is None else missing


def _colour_from_name(name: str) -> Colour:
    return colorsys.hsv_to_rgb(zlib.crc32(name.encode()) / 2**32, 0.75, 0.7)


def _samples(
    name: str, colour: NDArray[np.float64], shape: tuple[int, ...], spread: float
) -> NDArray[np.uint8]:
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    each_sample = (MAX_SAMPLES, *(1 for _ in shape))
    level = 1 + spread * LEVEL_SPREAD * rng.uniform(-1, 1, (*each_sample, 1))
    tint = 1 + spread * TINT_SPREAD * rng.uniform(-1, 1, (*each_sample, 3))
    grain = 1 + GRAIN * rng.standard_normal((MAX_SAMPLES, *shape, 1))
    return np.asarray(np.clip(255 * colour * level * tint * grain, 0, 255), np.uint8)
