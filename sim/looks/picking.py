"""Finding a labelled surface's pixels: the near, central thing that is neither floor nor usual."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from robot.recordings.recording import Box
from sim.looks.floor import HEIGHT, WIDTH, Floats, Floor, Mask, Sight

WALL = "wall"
# Marks lie flat on the floor. The sign is that of their brightness against it, where known.
MARKS = {"shadow": -1, "light": +1, "trail": 0}
REACH_M = 0.6
MIN_PIXELS = 10
# Below this share of frames with a find, the surface is taken to resemble the scenery.
MIN_FOUND_SHARE = 0.25
COLOUR_BINS = 32
BIN_WIDTHS = np.array([0.14, 0.05, 0.05])


@dataclass(frozen=True)
class Scenery:
    """What is in view anyway: the floor with its markings, the walls, and the room beyond."""

    floor: Floor
    attention: Floats  # How likely each pixel is to show something set before the robot.
    colours: Floats  # How much of that attention each colour gets.

    @classmethod
    def of(cls, floor: Floor, sights: Sequence[Sight], *, empty: bool) -> "Scenery":
        floor_share = np.mean([sight.is_floor for sight in sights], axis=(0, 2))
        rows = (floor_share**2 + 0.02) / (1 + (floor.distance_m / (1.2 * REACH_M)) ** 6)
        columns = np.exp(-2 * np.linspace(-1, 1, WIDTH) ** 2)
        attention = np.outer(rows, columns)
        return cls(floor, attention, _colour_counts(sights if empty else [], attention))

    def including(self, sights: Sequence[Sight]) -> "Scenery":
        colours = np.maximum(self.colours, _colour_counts(sights, self.attention))
        return Scenery(self.floor, self.attention, colours)


def find_surface(surface: str, sights: Sequence[Sight], scenery: Scenery) -> list[Mask]:
    """The surface's pixels in each frame; none in a frame where it is not to be seen."""
    counts = _colour_counts(sights, scenery.attention)
    novelty = counts / (counts + scenery.colours + 1e-9)
    novelties = [novelty[_colour_bins(sight)] for sight in sights]
    for min_novelty in (0.7, 0.0):
        masks = [
            _find(surface, sight, scenery, novel, novel >= min_novelty)
            for sight, novel in zip(sights, novelties, strict=True)
        ]
        if np.mean([mask.any() for mask in masks]) >= MIN_FOUND_SHARE:
            return masks
    # Even a wall that matches the floor must fill the rows just beyond reach.
    return [_beyond_reach(scenery.floor)] * len(sights) if surface == WALL else masks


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
        return _core(_best_region(np.linalg.norm(apart, axis=-1) <= limit, inside.astype(float)))
    standing_out = inside & ~sight.is_floor
    return _core(standing_out if standing_out.sum() >= inside.sum() / 10 else inside)


def _find(surface: str, sight: Sight, scenery: Scenery, novelty: Floats, is_novel: Mask) -> Mask:
    floor = scenery.floor
    candidates = ~sight.is_floor
    if surface in MARKS:
        # A mark may match the walls' colour, but only a mark has floor behind it.
        candidates &= is_novel | ~floor.hanging(sight)
        candidates &= MARKS[surface] * sight.difference[..., 0] >= 0
    else:
        candidates &= is_novel
    # Farther up, a low wall or object gives way to the room behind it.
    candidates &= scenery.attention.max(axis=1, keepdims=True) >= 0.02 * scenery.attention.max()
    worth = scenery.attention * novelty**2
    region = _best_region(_opened(candidates), worth * np.minimum(sight.contrast, 4))
    if region.sum() < MIN_PIXELS:
        return np.zeros_like(region)
    if surface in MARKS or surface == WALL:
        # Leave out penumbra, glare and uneven light, which fade into the floor.
        region &= sight.contrast >= 0.6 * np.quantile(sight.contrast[region], 0.8)
    return _core(region)


def _beyond_reach(floor: Floor) -> Mask:
    bottom = max(2, int((floor.distance_m > REACH_M).sum()))
    band = np.zeros((HEIGHT, WIDTH), bool)
    band[max(0, bottom - HEIGHT // 12) : bottom, WIDTH // 4 : -WIDTH // 4] = True
    return band


def _opened(mask: Mask) -> Mask:
    """Without specks and hairlines, such as the blend of two colours along an edge."""
    kernel = np.ones((3, 3), np.uint8)
    return np.asarray(cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, kernel), bool)


def _best_region(mask: Mask, worth: Floats) -> Mask:
    _, regions = cv2.connectedComponents(mask.astype(np.uint8), connectivity=4)
    totals = np.bincount(regions.ravel(), (worth * mask).ravel())
    return np.asarray(mask & (regions == totals.argmax()))


def _core(region: Mask) -> Mask:
    """Without the rim, where blur mixes in the surroundings, unless the rim is all there is."""
    depth = cv2.distanceTransform(region.astype(np.uint8), cv2.DIST_L1, 3)
    return np.asarray(region & (depth >= min(2, depth.max())))


def _colour_bins(sight: Sight) -> tuple[NDArray[np.intp], ...]:
    bins = np.rint(sight.difference / BIN_WIDTHS + COLOUR_BINS / 2).astype(np.intp)
    return tuple(np.moveaxis(bins.clip(0, COLOUR_BINS - 1), -1, 0))


def _colour_counts(sights: Sequence[Sight], attention: Floats) -> Floats:
    """A smoothed histogram of what is not floor, for the average frame."""
    counts = np.zeros((COLOUR_BINS,) * 3)
    for sight in sights:
        np.add.at(counts, _colour_bins(sight), attention * ~sight.is_floor / len(sights))
    for axis in range(3):
        counts = (np.roll(counts, 1, axis) + 2 * counts + np.roll(counts, -1, axis)) / 4
    return counts
