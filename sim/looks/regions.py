"""Tidying, choosing and growing regions of a frame."""

import cv2
import numpy as np

from sim.looks.floor import Floats, Mask


def opened(mask: Mask) -> Mask:
    """Without specks and hairlines, such as the blend of two colours along an edge."""
    kernel = np.ones((3, 3), np.uint8)
    return np.asarray(cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, kernel), bool)


def best_region(mask: Mask, worth: Floats) -> Mask:
    _, regions = cv2.connectedComponents(mask.astype(np.uint8), connectivity=4)
    totals = np.bincount(regions.ravel(), (worth * mask).ravel())
    return np.asarray(mask & (regions == totals.argmax()))


def joined_to(seed: Mask, mask: Mask) -> Mask:
    """The regions of `mask` that overlap `seed`."""
    _, regions = cv2.connectedComponents(mask.astype(np.uint8), connectivity=4)
    return np.asarray(mask & np.isin(regions, regions[seed & mask]))


def core(region: Mask) -> Mask:
    """Without the rim, where blur mixes in the surroundings, unless the rim is all there is."""
    depth = cv2.distanceTransform(region.astype(np.uint8), cv2.DIST_L1, 3)
    return np.asarray(region & (depth >= min(2, depth.max())))


def between(mask: Mask) -> Mask:
    """The pixels that have some of `mask` both before and after them in their row."""
    mask = opened(mask)
    before = np.logical_or.accumulate(mask, axis=1)
    return np.asarray(before & np.logical_or.accumulate(mask[:, ::-1], axis=1)[:, ::-1])
