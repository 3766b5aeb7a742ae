"""What bare floor looks like at each pixel, so that everything else stands out from it.

Colours are compared as logarithms, where exposure, colour cast and vignetting simply add, and as
three shades: brightness, red against green, and blue against both.
"""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from robot.description import Camera, Robot
from robot.recordings.log import Image
from sim.stage import Scale

Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

WIDTH, HEIGHT = 64, 48
# Added before the logarithm, or noise in the darkest pixels would look like strong colour.
BLACK_LEVEL = 10.0
TO_SHADES = np.array([[1 / 3, 1 / 3, 1 / 3], [1 / 2, -1 / 2, 0], [-1 / 4, -1 / 4, 1 / 2]])
# However even a floor is, smaller differences than these do not count.
MIN_TOLERANCE = np.array([0.10, 0.04, 0.04])
# Distances are for the default robot, and grow with a larger one.
# Nothing that is being recorded stands nearer than this, so these rows show the floor's exposure.
CLEAR_M, MIN_CLEAR_ROWS = 0.15, 6
REACH_M = 0.6  # Nor farther than this.
NEAR_ROWS = HEIGHT // 3


def to_shades(rgb: NDArray[Any]) -> Floats:
    return np.asarray(np.log(rgb + BLACK_LEVEL) @ TO_SHADES.T, np.float32)


def to_rgb(shades: Floats) -> Floats:
    return np.asarray(np.exp(shades @ np.linalg.inv(TO_SHADES).T) - BLACK_LEVEL, np.float32)


def blur(values: NDArray[Any], sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(values.astype(np.float32), (0, 0), sigma), np.float32)


def mean_nearby(values: NDArray[Any], mask: Mask, sigma: float) -> Floats:
    """A blur of the masked pixels alone. It fades to zero far from any of them."""
    return blur(values * mask[..., None], sigma) / (blur(mask, sigma)[..., None] + 1e-4)


@dataclass(frozen=True)
class Sight:
    """One frame, compared with the floor."""

    image: Image
    gain: Floats  # How this frame's floor differs from the usual, in shades.
    difference: Floats  # How each pixel differs from this frame's floor, in shades.
    contrast: Floats  # The size of that difference; up to 1 passes for floor.

    @property
    def is_floor(self) -> Mask:
        return self.contrast <= 1

    @property
    def levelled(self) -> Floats:
        """The image at the usual exposure."""
        return to_rgb(to_shades(self.image) - self.gain * [1, 0, 0])


@dataclass(frozen=True)
class Floor:
    distance_m: Floats  # To the floor that each row faces; infinite above the horizon.
    shades: Floats  # At each pixel, as if the floor filled the frame.
    tolerance: Floats  # How far its texture and the camera's noise stray, in shades.
    clear_m: float
    reach_m: float

    @property
    def horizon(self) -> int:
        """The first row that faces the floor."""
        return int(np.isinf(self.distance_m).sum())

    def compare(self, image: Image, gain: Floats | None = None) -> Sight:
        difference = to_shades(blur(image, 0.7)) - self.shades
        gain = self._gain(difference) if gain is None else gain
        return Sight(image, gain, difference - gain, self._contrast(difference - gain))

    def hanging(self, sight: Sight) -> Mask:
        """Whatever reaches down from the horizon with no floor behind it: walls, and the like."""
        floor_seen = sight.is_floor & (self.distance_m[:, None] < np.inf)
        # A lone pixel may match by chance, such as where a pale wall meets a dark skirting board.
        floor_seen[:-1] &= floor_seen[1:].copy()
        return ~np.logical_or.accumulate(floor_seen, axis=0)

    def _gain(self, difference: Floats) -> Floats:
        clear_rows = max(MIN_CLEAR_ROWS, int((self.distance_m < self.clear_m).sum()))
        gain = np.median(difference[-clear_rows:], axis=(0, 1))
        near = difference[-NEAR_ROWS:]
        alike = self._contrast(near - gain) <= 1
        return np.asarray(near[alike].mean(axis=0) if alike.any() else gain)

    def _contrast(self, difference: Floats) -> Floats:
        return np.asarray(np.linalg.norm(difference / self.tolerance, axis=-1))


def fit_floor(images: Image, robot: Robot, *, empty: bool) -> Floor:
    """Learn the floor from frames whose nearest rows mostly show it, or only it if `empty`."""
    shades = np.stack([to_shades(blur(image, 0.7)) for image in images])
    levels = np.median(shades[:, -NEAR_ROWS:], axis=(1, 2), keepdims=True)
    typical = np.median(shades - levels, axis=0) + np.median(levels, axis=0)
    distance_m, size = _row_distances_m(robot.camera), Scale.of(robot.body).length
    # A camera on a mast sees nothing near, so things are set farther off for it too.
    stretch = max(size, robot.camera.height_m / Camera().height_m)
    shading = _fit_shading(typical, robot.camera, far_rows=int((distance_m > stretch).sum()))
    strays = (shades - shading)[:, -NEAR_ROWS:]
    strays = np.abs(strays - np.median(strays, axis=(1, 2), keepdims=True))
    # Either is about four standard deviations of an even texture. The first also spans a floor
    # of two colours; the second is not misled by whatever lies on the floor.
    share, factor = (0.75, 3.5) if empty else (0.4, 7.5)
    spread = factor * np.quantile(strays, share, axis=(0, 1, 2))
    tolerance = np.maximum(spread, MIN_TOLERANCE)
    return Floor(distance_m, shading, tolerance, CLEAR_M * size, REACH_M * stretch)


def _tangents(camera: Camera) -> tuple[Floats, Floats]:
    """How far right of and below the camera's axis each column and row looks."""
    right, down = ((np.arange(count) + 0.5) * 2 / count - 1 for count in (WIDTH, HEIGHT))
    half_views = np.tan(np.radians([camera.horizontal_view_deg, camera.vertical_view_deg]) / 2)
    return right * half_views[0], down * half_views[1]


def _row_distances_m(camera: Camera) -> Floats:
    dip = np.radians(camera.tilt_deg) + np.arctan(_tangents(camera)[1])
    return np.where(dip > 0, camera.height_m / np.tan(np.maximum(dip, 1e-9)), np.inf)


def _fit_shading(typical: Floats, camera: Camera, far_rows: int) -> Floats:
    """Fit a slope and a vignette to the nearest rows, then to farther ones while they agree."""
    x, y = np.meshgrid(*_tangents(camera))
    x, y = (axis / np.hypot(x, y).max() for axis in (x, y))
    radius2 = x**2 + y**2
    terms = np.stack([np.ones_like(x), radius2, radius2**2, x, y], axis=-1)
    # A slope that the near rows barely hint at must not be carried up to the horizon.
    stiffness = np.diag([0, 0.02, 0.5, 0.5, 1.0])
    fitted = np.broadcast_to(np.median(typical[-NEAR_ROWS:], axis=(0, 1)), typical.shape)
    last_top = min(far_rows, HEIGHT - NEAR_ROWS)
    for top in [HEIGHT - NEAR_ROWS] * 5 + list(range(HEIGHT - NEAR_ROWS, last_top - 1, -2)):
        error = np.linalg.norm((typical - fitted) / MIN_TOLERANCE, axis=-1)
        limit = max(0.6, 3 * float(np.median(error[-NEAR_ROWS:])))
        agrees = (error <= limit) & (np.arange(HEIGHT)[:, None] >= top)
        known = terms[agrees]
        fitted = terms @ np.linalg.solve(known.T @ known + stiffness, known.T @ typical[agrees])
    return fitted
