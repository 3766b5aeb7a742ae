"""Turning frames into the small samples that `Looks` holds."""

from collections.abc import Sequence

import cv2
import numpy as np

from robot.recordings.log import Image
from sim.looks.floor import (
    HEIGHT,
    WIDTH,
    Floats,
    Floor,
    Mask,
    Sight,
    mean_nearby,
    to_rgb,
)
from sim.looks.looks import COLUMNS, ROWS
from sim.looks.picking import Scenery

# In pixels; it averages about as much as one cell of a background.
PATCH_SIGMA = 1.2
# A colour that the floor hardly reflects tells nothing about the lens.
MIN_TELLING_LEVEL = 40
MIN_FLOOR_SHARE = 0.6
MAX_NOISE_PAIRS = 2000


def strip_of(sight: Sight, mask: Mask, floor: Floor) -> Image:
    """Patches of the surface from left to right, each as the camera would show it in its column."""
    columns, rows = np.nonzero(mask.T)
    places = (np.arange(COLUMNS) + 0.5) / COLUMNS
    columns, rows = (axis[(places * len(axis)).astype(int)] for axis in (columns, rows))
    patches = mean_nearby(sight.levelled, mask, sigma=PATCH_SIGMA)[rows, columns]
    # The lens shades both sides alike; what differs between them is the room's light.
    lens = to_rgb((floor.shades + floor.shades[:, ::-1]) / 2).clip(min=MIN_TELLING_LEVEL)
    return _bytes(patches * lens[rows, (places * WIDTH).astype(int)] / lens[rows, columns])


def background_of(sight: Sight, scenery: Scenery, *, empty: bool) -> Image:
    """The frame with floor in place of walls and, unless the arena is `empty`, of all else."""
    floor = scenery.floor
    foreign = ~sight.is_floor
    if empty:
        # The floor's own markings stay, in the rows where they cannot be the room's furniture.
        is_far = np.logical_or.accumulate(scenery.floor_share[::-1] < MIN_FLOOR_SHARE)[::-1]
        foreign = floor.hanging(sight) | (foreign & is_far[:, None])
    foreign[: floor.horizon] = False
    foreign = cv2.dilate(foreign.astype(np.uint8), np.ones((5, 5), np.uint8)).astype(bool)
    on_floor = (np.arange(HEIGHT) >= floor.horizon)[:, None]
    # Carrying on the nearby floor's own light leaves no seam.
    nearby = mean_nearby(sight.difference, sight.is_floor & ~foreign & on_floor, sigma=3)
    bare = to_rgb(floor.shades + sight.gain * [0, 1, 1] + nearby)
    cleared = np.where((foreign & on_floor)[..., None], bare, sight.levelled)
    return _bytes(np.asarray(cv2.resize(cleared, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)))


def measure_noise(drive: Image) -> float:
    """From the stillest pairs of successive frames, so that movement is not taken for noise."""
    drive = drive[:, -ROWS // 3 :]  # The nearest floor has the fewest edges to move.
    starts = np.arange(0, len(drive) - 1, len(drive) // MAX_NOISE_PAIRS + 1)
    changes = drive[starts + 1].astype(np.float32) - drive[starts]
    # A camera that repeats a frame is not free of noise.
    changes = changes[changes.any(axis=(1, 2, 3))]
    if not len(changes):
        return 0.0
    deviations = np.sqrt(changes.var(axis=(1, 2)).mean(axis=-1) / 2)
    return float(np.quantile(deviations, 0.1)) / 255


def measure_drift(sights: Sequence[Sight]) -> float:
    """The spread of the floor's brightness between frames, less the wildest few."""
    gains = np.array([sight.gain[0] for sight in sights])
    return min(1.0, float(gains.clip(*np.quantile(gains, [0.02, 0.98])).std()))


def _bytes(rgb: Floats) -> Image:
    return np.asarray(np.rint(rgb).clip(0, 255), np.uint8)
