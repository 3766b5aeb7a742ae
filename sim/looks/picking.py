"""Finding a labelled surface's pixels: the near, central thing that is neither floor nor usual."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from sim.looks.floor import HEIGHT, MIN_TOLERANCE, WIDTH, Floats, Floor, Mask, Sight, blur
from sim.looks.regions import best_region, between, core, joined_to, opened
from sim.stage import WALL

# Marks lie flat on the floor. The sign is that of their brightness against it, where known.
MARKS = {"shadow": -1, "light": +1, "trail": 0}
MIN_PIXELS = 10
MIN_NOVELTY = 0.7
FAINT_CONTRAST = 1.5
# As a logarithm of brightness: whatever is darker than this is black, not shaded.
DEEPEST_SHADOW = 1.1
# Below this share of frames with a find, the surface is taken to resemble the scenery.
MIN_FOUND_SHARE = 0.25
# A shadow is taken to go on this far behind its edge, as a share of the reach.
SHADOW_DEPTH = 0.5
COLOUR_BINS = 32
BIN_WIDTHS = np.array([0.14, 0.05, 0.05])


@dataclass(frozen=True)
class Scenery:
    """What is in view anyway: the floor with its markings, the walls, and the room beyond."""

    floor: Floor
    floor_share: Floats  # How much of each row is floor in the average frame.
    colours: Floats | None = None  # How much attention each colour gets, if that is known.

    @classmethod
    def of(cls, floor: Floor, sights: Sequence[Sight]) -> "Scenery":
        return cls(floor, np.mean([sight.is_floor for sight in sights], axis=(0, 2)))

    def including(self, sights: Sequence[Sight]) -> "Scenery":
        """Add the colours of frames that show nothing but scenery."""
        colours = _colour_counts(sights, self.attention)
        if self.colours is not None:
            colours = np.maximum(self.colours, colours)
        return replace(self, colours=colours)

    @cached_property
    def attention(self) -> Floats:
        """How likely each pixel is to show something that was set before the robot."""
        rows = (self.floor_share**2 + 0.02) / (
            1 + (self.floor.distance_m / (1.2 * self.floor.reach_m)) ** 6
        )
        return np.outer(rows, np.exp(-2 * np.linspace(-1, 1, WIDTH) ** 2))

    def novelties(self, sights: Sequence[Sight]) -> list[Floats]:
        """For each pixel, 1 if only these frames have its colour, 0.5 if scenery has as much."""
        if self.colours is None:
            return [np.ones((HEIGHT, WIDTH))] * len(sights)
        counts = _colour_counts(sights, self.attention)
        novelty = counts / (counts + self.colours + 1e-9)
        return [novelty[_colour_bins(sight)] for sight in sights]


def find_surface(
    surface: str, sights: Sequence[Sight], scenery: Scenery, within: Sequence[Mask] | None = None
) -> list[Mask]:
    """The surface's pixels in each frame; none in a frame where it is not to be seen."""
    novelties = scenery.novelties(sights)
    within = within or [np.ones((HEIGHT, WIDTH), bool)] * len(sights)

    def search(*, strict: bool) -> list[Mask]:
        masks = [
            _find(surface, sight, scenery, novelty, allowed, strict=strict)
            for sight, novelty, allowed in zip(sights, novelties, within, strict=True)
        ]
        return _of_one_colour(masks, sights, scenery) if surface in MARKS else masks

    masks = search(strict=True)
    if not _often_found(masks):
        masks = search(strict=False)
    elif surface in MARKS and (contrast := _usual_contrast(masks, sights)) < FAINT_CONTRAST:
        # The floor's own blotches are all that is left when a mark is passed over as a wall.
        others = search(strict=False)
        if _often_found(others) and _usual_contrast(others, sights) > 2 * contrast:
            masks = others
    if _often_found(masks):
        return masks
    # Even a wall that matches the floor must fill the rows just beyond reach.
    return [beyond_reach(scenery.floor) & mask for mask in within] if surface == WALL else masks


def _often_found(masks: Sequence[Mask]) -> bool:
    return bool(np.mean([mask.any() for mask in masks]) >= MIN_FOUND_SHARE)


def _usual_contrast(masks: Sequence[Mask], sights: Sequence[Sight]) -> float:
    pairs = zip(masks, sights, strict=True)
    return float(np.median([sight.contrast[mask].mean() for mask, sight in pairs if mask.any()]))


def _find(
    surface: str, sight: Sight, scenery: Scenery, novelty: Floats, allowed: Mask, *, strict: bool
) -> Mask:
    """Unless `strict`, whatever looks like scenery may be taken too."""
    candidates = _candidates(surface, sight) & allowed
    is_novel = novelty >= MIN_NOVELTY
    if strict and surface in MARKS:
        # A mark may match the walls' colour, but only a mark has floor behind it.
        candidates &= ~scenery.floor.hanging(sight) | (is_novel & (scenery.colours is not None))
    elif strict and surface == WALL:
        candidates &= scenery.floor.hanging(sight) | is_novel
    elif strict:
        candidates &= is_novel
    # Farther up, a low wall or object gives way to the room behind it.
    candidates &= scenery.attention.max(axis=1, keepdims=True) >= 0.02 * scenery.attention.max()
    worth = scenery.attention * novelty**2
    region = best_region(opened(candidates), worth * np.minimum(sight.contrast, 4))
    if region.sum() < MIN_PIXELS:
        return np.zeros_like(region)
    if surface not in MARKS:
        region = _without_cast_shadow(region, sight, scenery.floor, worth)
    # Leave out penumbra, glare and uneven light, which fade into the floor. Objects may be gaudy.
    faintest = 0.6 if surface in MARKS or surface == WALL else 0.2
    region &= sight.contrast >= faintest * _weighted_quantile(sight.contrast, worth * region, 0.8)
    region = _without_fringe(core(region), sight)
    if not region.any() or surface in ("light", "trail"):
        return region
    like = _like(region, sight)
    if surface == "shadow":
        like &= _just_behind_edge(joined_to(region, like), scenery.floor)
    elif surface != WALL:
        # An object rises from its foot. If it matches the wall, nothing shows where it ends.
        like &= region.any(axis=0) & is_novel
    return region | core(joined_to(region, like))


def _like(region: Mask, sight: Sight) -> Mask:
    """Whatever has the region's colour. It mends holes, and reaches above where a search ends."""
    smooth = blur(sight.difference, 1)
    colour = np.median(smooth[region], axis=0) / MIN_TOLERANCE
    apart = np.linalg.norm(smooth / MIN_TOLERANCE - colour, axis=-1)
    return opened(~sight.is_floor & (apart <= 0.3 * np.linalg.norm(colour)))


def _just_behind_edge(shadow: Mask, floor: Floor) -> Mask:
    """Farther off stands a wall, which the same canopy darkens."""
    distance_m = floor.distance_m[:, None]
    edge_m = np.where(shadow, distance_m, np.inf).min(axis=0)
    return np.asarray((distance_m < edge_m + SHADOW_DEPTH * floor.reach_m) & np.isfinite(edge_m))


def _candidates(surface: str, sight: Sight) -> Mask:
    if sign := MARKS.get(surface):
        # Knowing which way the brightness goes, a fainter difference will do.
        return (sign * sight.difference[..., 0] > 0) & (sight.contrast > 0.7)
    if surface in MARKS:
        return ~sight.is_floor & (between(sight.is_floor) | between(sight.is_floor.T).T)
    return ~sight.is_floor


def _of_one_colour(masks: Sequence[Mask], sights: Sequence[Sight], scenery: Scenery) -> list[Mask]:
    """A mark differs from the floor in much the same way in every frame; drop what does not."""
    pairs = list(zip(masks, sights, strict=True))
    found = [np.median(sight.difference[mask], axis=0) for mask, sight in pairs if mask.any()]
    if not found:
        return list(masks)
    usual = np.median(found, axis=0) / scenery.floor.tolerance
    kept = []
    for mask, sight in pairs:
        apart = np.linalg.norm(sight.difference / scenery.floor.tolerance - usual, axis=-1)
        alike = mask & (apart <= max(0.5, 0.55 * float(np.linalg.norm(usual))))
        kept.append(alike if alike.sum() >= mask.sum() / 2 else np.zeros_like(mask))
    return kept


def _weighted_quantile(values: Floats, weights: Floats, share: float) -> float:
    return float(np.quantile(values, share, weights=weights + 1e-12, method="inverted_cdf"))


def _without_cast_shadow(region: Mask, sight: Sight, floor: Floor, worth: Floats) -> Mask:
    """Drop what looks like shaded floor at the foot of an object, unless little else is left."""
    brightness = sight.difference[..., 0]
    tint = np.linalg.norm(sight.difference[..., 1:] / floor.tolerance[1:], axis=-1)
    shaded = (brightness < 0) & (brightness > -DEEPEST_SHADOW) & (tint <= 1.5)
    rest = opened(region & ~shaded)
    return rest if worth[rest].sum() > 0.15 * worth[region].sum() else region


def _without_fringe(region: Mask, sight: Sight) -> Mask:
    """A coarse camera blends an edge with the floor over several pixels."""
    square = np.ones((7, 7), np.uint8)
    peak = cv2.dilate((sight.contrast * region).astype(np.float32), square[:5, :5])
    beside_floor = cv2.dilate(sight.is_floor.astype(np.uint8), square).astype(bool)
    return np.asarray(region & ~(beside_floor & (sight.contrast < 0.75 * peak)))


def beyond_reach(floor: Floor) -> Mask:
    bottom = max(2, int((floor.distance_m > floor.reach_m).sum()))
    band = np.zeros((HEIGHT, WIDTH), bool)
    band[max(0, bottom - HEIGHT // 12) : bottom, WIDTH // 4 : -WIDTH // 4] = True
    return band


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
