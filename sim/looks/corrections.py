"""The user's boxes and points, and what they teach about the surface's other frames."""

from collections.abc import Sequence

import numpy as np

from robot.recordings.recording import Box
from sim.looks.floor import HEIGHT, MIN_TOLERANCE, WIDTH, Floats, Floor, Mask, Sight, blur
from sim.looks.picking import MARKS, Scenery, find_surface
from sim.looks.regions import best_region, core

# As a logarithm of brightness: how much an upright's light changes with the way that it faces.
FACING_CHANGE = 0.35
# Against the corrected pick. A smaller speck of its colour is to be found in anything.
LEAST_SIZE_RATIO = 0.25


def find_corrected(
    surface: str, sights: Sequence[Sight], boxes: Sequence[Box | None], scenery: Scenery
) -> list[Mask]:
    """Like `find_surface`, but a frame with a box follows it, and the rest look for the same."""
    masks = find_surface(surface, sights, scenery)
    given = {at: follow_pick(sights[at], box, scenery.floor) for at, box in enumerate(boxes) if box}
    if given:
        colours = [np.median(sights[at].difference[mask], axis=0) for at, mask in given.items()]
        wanted = [_resembling(colours, sight, upright=surface not in MARKS) for sight in sights]
        guided = find_surface(surface, sights, scenery, wanted)
        least = LEAST_SIZE_RATIO * min(mask.sum() for mask in given.values())
        others = [mask.sum() >= least for at, mask in enumerate(guided) if at not in given]
        # Otherwise the label covers assorted things, and one of them says nothing of the rest.
        if sum(others) >= len(others) / 2:
            masks = guided
    return [given.get(at, mask) for at, mask in enumerate(masks)]


def follow_pick(sight: Sight, box: Box, floor: Floor) -> Mask:
    """What the user pointed at: all but floor within a box, or the colour around a point."""
    left, top, right, bottom = (
        min(int(share * count), count - 1)
        for share, count in zip(box, (WIDTH, HEIGHT) * 2, strict=True)
    )
    inside = np.zeros((HEIGHT, WIDTH), bool)
    inside[top : bottom + 1, left : right + 1] = True
    if inside.sum() == 1:
        apart = (sight.difference - sight.difference[inside]) / floor.tolerance
        limit = max(0.5, 0.3 * float(sight.contrast[top, left]))
        return core(best_region(np.linalg.norm(apart, axis=-1) <= limit, inside.astype(float)))
    standing_out = inside & ~sight.is_floor
    return core(standing_out if standing_out.sum() >= inside.sum() / 10 else inside)


def _resembling(colours: Sequence[Floats], sight: Sight, *, upright: bool) -> Mask:
    smooth, like = blur(sight.difference, 1), np.zeros((HEIGHT, WIDTH), bool)
    for colour in colours:
        change = np.abs(smooth - colour)
        change[..., 0] = np.maximum(change[..., 0] - upright * FACING_CHANGE, 0)
        limit = max(1, 0.3 * float(np.linalg.norm(colour / MIN_TOLERANCE)))
        like |= np.linalg.norm(change / MIN_TOLERANCE, axis=-1) <= limit
    return like
