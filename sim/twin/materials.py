"""What surfaces are made of, as pictures of the share of light that they reflect."""

from typing import Literal, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

GAMMA = 2.2
BOARDS, TILES, SHEETS = 16, 7, 5  # across one surface

Texels = NDArray[np.float32]
Pattern = Literal["plain", "boards", "pile", "tiles", "sheets", "label"]


class Material(NamedTuple):
    colour: tuple[int, int, int]  # as a paint chart gives it, in sRGB
    pattern: Pattern = "plain"

    def paint(self, rows: int, columns: int, rng: np.random.Generator) -> Texels:
        shade = _PATTERNS[self.pattern](rows, columns, rng)
        wear = _blotches((rows, columns), (5, 7), 0.04, rng)
        reflectance = (np.array(self.colour) / 255) ** GAMMA
        return np.asarray(np.clip((shade * wear)[..., None] * reflectance, 0, 1), np.float32)


def _blotches(
    shape: tuple[int, int], counts: tuple[int, int], spread: float, rng: np.random.Generator
) -> Texels:
    coarse = rng.normal(1, spread, counts).astype(np.float32)
    return np.asarray(cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC), np.float32)


def _pieces(
    length: int, count: int, spread: float, joint: float, rng: np.random.Generator
) -> Texels:
    """Pieces laid side by side, each of its own shade, with a darker joint between them."""
    piece = np.arange(length) * count // length
    joints = np.where(np.diff(piece, prepend=0), joint, 1)
    return np.asarray(rng.normal(1, spread, count)[piece] * joints, np.float32)


def _plain(rows: int, columns: int, rng: np.random.Generator) -> Texels:
    return _blotches((rows, columns), (rows, columns), 0.02, rng)


def _boards(rows: int, columns: int, rng: np.random.Generator) -> Texels:
    grain = _blotches((rows, columns), (rows, 12), 0.10, rng)
    return grain * _pieces(rows, BOARDS, 0.12, 0.6, rng)[:, None]


def _pile(rows: int, columns: int, rng: np.random.Generator) -> Texels:
    tufts = _blotches((rows, columns), (rows, columns), 0.18, rng)
    return tufts * _blotches((rows, columns), (24, 24), 0.07, rng)


def _tiles(rows: int, columns: int, rng: np.random.Generator) -> Texels:
    row, column = (np.arange(length) * TILES // length for length in (rows, columns))
    chequer = np.where((row[:, None] + column) % 2, 0.86, 1.06).astype(np.float32)
    return chequer * _blotches((rows, columns), (64, 64), 0.05, rng)


def _sheets(rows: int, columns: int, rng: np.random.Generator) -> Texels:
    return _plain(rows, columns, rng) * _pieces(columns, SHEETS, 0.05, 0.7, rng)


def _label(rows: int, columns: int, rng: np.random.Generator) -> Texels:
    """A tin or a carton: print around its middle."""
    shade = _plain(rows, columns, rng)
    middle = slice(rows // 3, 2 * rows // 3)
    shade[middle] *= _blotches((rows, columns), (4, 10), 0.2, rng)[middle]
    return shade


_PATTERNS = {
    "plain": _plain,
    "boards": _boards,
    "pile": _pile,
    "tiles": _tiles,
    "sheets": _sheets,
    "label": _label,
}
