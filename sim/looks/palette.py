"""Looks at the resolution at which one stage is drawn."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from controller.kernel import Floats, Integers, f32
from sim.looks.builtin import fill_in
from sim.looks.looks import Looks

# With fewer columns a patch slips between them; with fewer rows, layers blend that do not overlap.
FEWEST_COLUMNS, FEWEST_ROWS = 8, 4


class Palette(NamedTuple):
    rows: int
    backgrounds: Floats  # [sample, cell, RGB]
    strips: Floats  # [surface, sample, column, RGB]
    strip_counts: Integers


def mix_palette(looks: Looks, surfaces: list[str], grid_size: tuple[int, int]) -> Palette:
    looks = fill_in(looks, surfaces)
    assert looks.backgrounds is not None
    columns, rows = grid_size
    ray_count = columns * math.ceil(FEWEST_COLUMNS / columns)
    rows *= math.ceil(FEWEST_ROWS / rows)
    counts = np.array([len(looks.surfaces[name]) for name in surfaces], np.int64)
    strips = np.zeros((len(surfaces), counts.max(), ray_count, 3), f32)
    for strip, name, count in zip(strips, surfaces, counts, strict=True):
        strip[:count] = _resized(looks.surfaces[name], (ray_count, count))
    backgrounds = [_resized(frame, (columns, rows)).reshape(-1, 3) for frame in looks.backgrounds]
    return Palette(rows, np.array(backgrounds), strips, counts)


def _resized(picture: NDArray[np.uint8], size: tuple[int, int]) -> Floats:
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), f32) / f32(255)
