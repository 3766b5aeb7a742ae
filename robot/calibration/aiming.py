"""The camera's tilt and field of view, from a disc laid at measured places on the floor.

The disc's whole outline is fitted, so it may be a few pixels across, or partly out of view.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot.calibration import PoorFitError
from robot.calibration.pinhole import Array, View, pixel_centres, shrunk
from robot.calibration.search import minimise

_SIZE = (32, 24)
_LEAST_CONTRAST = 25.0  # in levels of 255
_RANGES, _STEPS = ((-10, 60), (15, 150), (12, 130)), (24, 8, 12)
_MOST_MISFIT = 0.4  # of the disc's area in the pictures
_FARTHEST_HEIGHTS = 4.0  # Beyond this a flat disc is thinner than a CMUcam's pixel.


class Spot(NamedTuple):
    """From the point of the floor under the lens."""

    ahead_m: float
    left_m: float


class Sighting(NamedTuple):
    spot: Spot
    cover: Array  # How much of each pixel the disc fills.


def mean_picture(images: Sequence[NDArray[np.uint8]]) -> Array:
    return np.asarray(np.mean([shrunk(image, *_SIZE) for image in images], axis=0))


def find_disc(picture: Array, bare_floor: Array) -> Array | None:
    change = np.linalg.norm(picture - bare_floor, axis=2)
    if change.max() < _LEAST_CONTRAST:
        return None
    full = np.median(change[change > change.max() / 2])
    return np.asarray(np.clip((change / full - 0.1) / 0.8, 0, 1))


def spot_seen_at(view: View, height_m: float, across: float, below: float, least_m: float) -> Spot:
    """The floor at this place in the picture, brought within reach, to a whole centimetre."""
    ahead, left, down = (float(part) for part in view.ray(np.array(across), np.array(below)))
    ahead_m = max(height_m * ahead / max(down, ahead / _FARTHEST_HEIGHTS, 1e-6), least_m)
    tilt = math.radians(view.tilt_deg)
    depth_m = ahead_m * math.cos(tilt) + height_m * math.sin(tilt)
    return Spot(round(ahead_m, 2), round(left * depth_m, 2))


def fit_view(sightings: Sequence[Sighting], height_m: float, disc_radius_m: float) -> View:
    spots = np.array([sighting.spot for sighting in sightings])[..., None, None]
    covers = np.array([sighting.cover for sighting in sightings])
    centres = pixel_centres(*covers.shape[1:])

    def misfit(*angles_deg: float) -> float:
        ahead, left, down = View(*angles_deg).ray(*centres)
        off = np.hypot(height_m * ahead - spots[:, 0] * down, height_m * left - spots[:, 1] * down)
        outside = off - disc_radius_m * down
        pixels_outside = outside / (np.hypot(*np.gradient(outside, axis=(1, 2))) + 1e-9)
        return float(np.square(np.clip(0.5 - pixels_outside, 0, 1) - covers).sum())

    view = View(*minimise(misfit, _RANGES, _STEPS))
    if misfit(*view) > _MOST_MISFIT * np.square(covers).sum():
        raise PoorFitError(
            "What changed in the picture is not a disc at that place. Check the measurements, "
            "keep the robot still, and keep yourself and your shadow out of its view."
        )
    return view
