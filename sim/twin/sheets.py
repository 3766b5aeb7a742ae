"""Every visible surface is a sheet: a picture stretched between two lines of points."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.twin.materials import Texels

Points = NDArray[np.float64]

ROUND_SIDES = 16


class Sheet(NamedTuple):
    """Seen from the front, its first edge is the lower one, and both run from left to right."""

    edges: Points  # [2, point, xyz]
    texels: Texels  # [row, column, rgb], from the first edge to the second

    def samples(self, rows: int, columns: int) -> tuple[Points, Points]:
        """The middles of a grid of cells over it, and the way that each faces."""
        along = (np.arange(columns) + 0.5) / columns * (self.edges.shape[1] - 1)
        side = along.astype(int)
        runs = self.edges[:, side + 1] - self.edges[:, side]
        lower, upper = self.edges[:, side] + runs * (along - side)[:, None]
        up = (np.arange(rows)[:, None, None] + 0.5) / rows
        normals = np.cross(runs[0], upper - lower)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        return (lower + up * (upper - lower)).reshape(-1, 3), np.tile(normals, (rows, 1))


def level_square(low_m: float, high_m: float, height_m: float) -> Points:
    """Faces up. Its rows run along y and its columns along x."""
    return np.array([[(x, y, height_m) for x in (low_m, high_m)] for y in (low_m, high_m)])


def upright(outline: ArrayLike, height_m: float) -> Points:
    """Stands on a line on the floor, and faces to the right of it."""
    line = np.asarray(outline, float)
    return np.stack([np.column_stack([line, np.full(len(line), z)]) for z in (0, height_m)])


def lid(outline: Points, height_m: float) -> Points:
    """Faces up, and fills a closed, convex, anticlockwise outline."""
    edges = upright(outline, height_m)[[1, 1]]
    edges[1] = edges[0, :-1].mean(axis=0)
    return edges


def ribbon(middle: Points, width_m: float, height_m: float) -> Points:
    """Faces up, along a closed line."""
    ahead = np.roll(middle, -1, axis=0) - np.roll(middle, 1, axis=0)
    left = ahead[:, ::-1] * (-1, 1) * width_m / 2 / np.linalg.norm(ahead, axis=1, keepdims=True)
    sides = (middle - left, middle + left)
    return np.stack([upright([*side, side[0]], height_m)[1] for side in sides])


def ring(x_m: float, y_m: float, radius_m: float, sides: int = ROUND_SIDES) -> Points:
    angles = (np.arange(sides + 1) + 0.5) * 2 * np.pi / sides
    return np.column_stack([x_m + radius_m * np.cos(angles), y_m + radius_m * np.sin(angles)])
