"""Receptive fields: one gene block that weights a whole rectangle of a picture by a colour."""

import numpy as np
from numpy.typing import NDArray

from controller.kernel import Floats, f32

# Edges are shares of the picture's size. MIRROR adds (1) or subtracts (-1) the mirror image.
PICTURE, TOP, BOTTOM, LEFT, RIGHT, MIRROR = range(6)
EDGES, WEIGHTS = slice(TOP, RIGHT + 1), slice(6, 9)
FIELD_GENES = 9
QUIETEST_SPREAD = 0.2  # a field that sees next to nothing is not made loud


def random_fields(
    shape: tuple[int, ...], picture_count: int, rng: np.random.Generator, channel_count: int = 3
) -> Floats:
    fields = np.empty((*shape, FIELD_GENES), f32)
    fields[..., PICTURE] = rng.integers(max(picture_count, 1), size=shape)
    fields[..., EDGES] = rng.random((*shape, 4))
    fields[..., MIRROR] = rng.integers(-1, 2, shape)
    one_channel = np.arange(3) == rng.integers(channel_count, size=(*shape, 1))
    channels = one_channel | (rng.random((*shape, 1)) < 0.3)
    fields[..., WEIGHTS] = channels * rng.standard_normal((*shape, 3))
    fields[..., WEIGHTS][..., channel_count:] = 0
    return fields


def mirrored(fields: Floats) -> Floats:
    flipped = fields.copy()
    flipped[..., [LEFT, RIGHT]] = 1 - fields[..., [LEFT, RIGHT]]
    return flipped


def field_weights(
    fields: Floats, picture: int, shape: tuple[int, ...], spread: Floats | None = None
) -> Floats:
    """[..., row * column * channel] for `fields` [..., field, gene].

    A large field is no louder than a small one: it has weights of the same norm or, given a
    square root [pixel, component] of the pixels' covariance, an answer that varies as much.
    """
    rows, columns, channel_count = shape
    down = _covered(fields[..., TOP], fields[..., BOTTOM], rows)
    across = _covered(fields[..., LEFT], fields[..., RIGHT], columns)
    across += fields[..., MIRROR, None] * across[..., ::-1]
    areas = (down[..., :, None] * across[..., None, :]).reshape(*fields.shape[:-1], -1)
    answers = areas if spread is None else np.tensordot(areas, spread, 1) / QUIETEST_SPREAD
    norms = np.sqrt(np.maximum(np.square(answers).sum(axis=-1, keepdims=True), 1))
    norms *= 1 if spread is None else QUIETEST_SPREAD
    colours = fields[..., WEIGHTS][..., :channel_count] / norms
    colours *= fields[..., PICTURE, None] == picture
    weights: Floats = areas.swapaxes(-1, -2) @ colours
    return weights.reshape(*fields.shape[:-2], -1)


def _covered(edge: Floats, other_edge: Floats, count: int) -> NDArray[np.float32]:
    first = np.minimum(np.minimum(edge, other_edge) * count, count - 1).astype(int)
    last = (np.maximum(edge, other_edge) * count).astype(int)
    pixels = np.arange(count)
    return np.asarray((first[..., None] <= pixels) & (pixels <= last[..., None]), f32)
