"""Scales a retina level to the looks: the empty floor reads zero, and a surface about three."""

import numpy as np

from robot.eye import CHANNELS
from robot.retina import Level, Retina
from sim.looks.builtin import fill_in
from sim.looks.looks import ROWS, Looks

STRONGEST_COLOUR_INPUT = 3.0
FAINTEST_COLOUR = 0.1  # a world of greys must not have its noise blown up
BRIGHTNESS_GAIN = 4.0  # for a doubling


def scaled_level(
    columns: int, rows: int, looks: Looks, surfaces: list[str], defocus: float = 0
) -> Level:
    looks = fill_in(looks, surfaces)
    assert looks.backgrounds is not None
    level = Level.unscaled(columns, rows).replace(defocus=defocus)
    offsets = _mean_channels(level, looks.backgrounds)
    pixel = Level.unscaled(1, 1)
    floor = _mean_channels(pixel, looks.backgrounds[:, ROWS // 2 :])
    contrasts = [_mean_channels(pixel, looks.surfaces[name][:, None]) - floor for name in surfaces]
    gains = STRONGEST_COLOUR_INPUT / np.maximum(np.abs(contrasts).max(axis=(0, 1)), FAINTEST_COLOUR)
    gains[0] = BRIGHTNESS_GAIN / max(offsets[-columns:, 0].mean(), 0.05)
    return level.replace(
        offsets=tuple(offsets.round(4).ravel().tolist()),
        gains=tuple(gains.round(2).tolist()) * (columns * rows),
    )


def _mean_channels(level: Level, pictures: np.ndarray) -> np.ndarray:
    """[pixel, channel]"""
    retina = Retina(levels=(level,))
    grids = np.array([retina.shrink(picture) for picture in pictures])
    values = retina.read(grids, tuple(level.input_names))
    return np.asarray(values.mean(axis=0, dtype=float).reshape(-1, len(CHANNELS)))
