"""The walls in frames of other things: far off, facing other ways, and darkened by a canopy."""

from collections.abc import Sequence

import numpy as np

from sim.looks.floor import WIDTH, Floor, Mask, Sight, blur
from sim.looks.regions import opened

ROWS_ABOVE_HORIZON, ROWS_BELOW_HORIZON = 2, 1
# In shades. Other light changes a wall's brightness much, and its tint a little.
MAX_TINT_CHANGE = 0.1


def walls_beyond(
    sights: Sequence[Sight], known: Sequence[tuple[Sight, Mask]], floor: Floor
) -> list[Mask]:
    """A wall that is taller than the camera covers the horizon, however far away it is.

    The `known` picks of it say whether it is that tall. If it is not, the masks are empty.
    """
    band = np.zeros(floor.shades.shape[:2], bool)
    band[max(0, floor.horizon - ROWS_ABOVE_HORIZON) : floor.horizon + ROWS_BELOW_HORIZON] = True
    if not floor.horizon or not known or np.mean([mask[band] for _, mask in known]) < 0.5:
        return [np.zeros_like(band)] * len(sights)
    tint = np.median([np.median(sight.difference[mask], axis=0) for sight, mask in known], axis=0)
    masks = []
    for sight in sights:
        change = np.linalg.norm((blur(sight.difference, 1.5) - tint)[..., 1:], axis=-1)
        mask = band & opened(floor.hanging(sight) & (change <= MAX_TINT_CHANGE))
        masks.append(mask & (mask.any(axis=0).sum() >= WIDTH / 2))
    return masks
