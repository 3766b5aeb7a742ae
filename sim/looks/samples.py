"""Turning frames into the small samples that `Looks` holds."""

from collections.abc import Sequence

import cv2
import numpy as np

from robot.recordings.log import Image
from sim.looks.floor import HEIGHT, Floats, Floor, Mask, Sight, mean_nearby, to_rgb
from sim.looks.looks import COLUMNS, ROWS

MAX_NOISE_PAIRS = 2000


def strip_of(sight: Sight, mask: Mask) -> Image:
    """Patches of the surface, each about a retina cell in size, from left to right."""
    patches = mean_nearby(sight.levelled, mask, sigma=1.2).transpose(1, 0, 2)[mask.T]
    return _bytes(patches[((np.arange(COLUMNS) + 0.5) * len(patches) / COLUMNS).astype(int)])


def background_of(sight: Sight, floor: Floor, *, empty: bool) -> Image:
    """The frame with floor in place of walls and, unless the arena is `empty`, of all else."""
    foreign = floor.hanging(sight) if empty else ~sight.is_floor
    foreign[: floor.horizon] = False
    foreign = cv2.dilate(foreign.astype(np.uint8), np.ones((5, 5), np.uint8)).astype(bool)
    on_floor = (np.arange(HEIGHT) >= floor.horizon)[:, None]
    # Carrying on the nearby floor's own light leaves no seam.
    nearby = mean_nearby(sight.difference, sight.is_floor & ~foreign & on_floor, sigma=3)
    bare = to_rgb(floor.shades + sight.gain * [0, 1, 1] + nearby)
    cleared = np.where((foreign & on_floor)[..., None], bare, sight.levelled)
    return _bytes(np.asarray(cv2.resize(cleared, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)))


def measure_noise(drive: Image) -> float | None:
    """From the stillest pairs of successive frames, so that movement is not taken for noise."""
    starts = np.arange(0, len(drive) - 1, len(drive) // MAX_NOISE_PAIRS + 1)
    changes = drive[starts + 1].astype(np.float32) - drive[starts]
    # A camera that repeats a frame is not free of noise.
    changes = changes[changes.any(axis=(1, 2, 3))]
    if not len(changes):
        return 0.0 if len(starts) else None
    deviations = np.sqrt(changes.var(axis=(1, 2)).mean(axis=-1) / 2)
    return float(np.quantile(deviations, 0.1)) / 255


def measure_drift(sights: Sequence[Sight]) -> float:
    """The spread of the floor's brightness between frames, less the wildest few."""
    gains = np.array([sight.gain[0] for sight in sights])
    return min(1.0, float(gains.clip(*np.quantile(gains, [0.02, 0.98])).std()))


def _bytes(rgb: Floats) -> Image:
    return np.asarray(np.rint(rgb).clip(0, 255), np.uint8)
