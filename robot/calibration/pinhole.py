"""Where each pixel looks."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


class View(NamedTuple):
    """Named as in robot.toml."""

    tilt_deg: float
    horizontal_view_deg: float
    vertical_view_deg: float

    def ray(self, across: Array, below: Array) -> tuple[Array, Array, Array]:
        """Ahead, left and down, for places from -1 to 1 across and down the picture."""
        tilt, width, height = (math.radians(angle) for angle in self)
        lowered = below * math.tan(height / 2)
        ahead = math.cos(tilt) - lowered * math.sin(tilt)
        return ahead, -across * math.tan(width / 2), math.sin(tilt) + lowered * math.cos(tilt)


def pixel_centres(rows: int, columns: int) -> tuple[Array, Array]:
    """Across and down the picture, from -1 to 1."""
    across, below = np.meshgrid(*((2 * np.arange(n) + 1) / n - 1 for n in (columns, rows)))
    return across, below


def shrunk(image: NDArray[np.uint8], columns: int, rows: int) -> Array:
    """Averaged down to this size, where it is larger."""
    size = min(columns, image.shape[1]), min(rows, image.shape[0])
    return np.asarray(cv2.resize(image.astype(float), size, interpolation=cv2.INTER_AREA), float)
