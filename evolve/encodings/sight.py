"""The pixels that a new module may read, and the weights that its genes give them."""

import numpy as np

from controller.kernel import Floats, f32
from evolve.encodings.fields import field_weights, random_fields
from evolve.problem import Unlocked


class Sight:
    def __init__(self, unlocked: Unlocked) -> None:
        self._pictures, views = unlocked.pictures, unlocked.views
        self.pixels = [str(pixel) for picture in self._pictures for pixel in picture.flat]
        no_patterns = np.zeros((0, len(self.pixels)), f32)
        self.patterns = no_patterns if unlocked.patterns is None else unlocked.patterns
        self.usual_view = np.zeros(len(self.pixels), f32) if views is None else views.mean(axis=0)
        self._spreads = [
            None
            if views is None
            else _spread(views[:, np.isin(self.pixels, picture)], picture.shape)
            for picture in self._pictures
        ]

    def random_fields(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        return random_fields(shape, len(self._pictures), rng, self._pictures[0].shape[-1])

    def weights(self, fields: Floats, pattern_links: Floats) -> Floats:
        """[..., pixel] for `fields` [..., field, gene] and `pattern_links` [..., pattern]."""
        weights: Floats = np.tensordot(pattern_links, self.patterns, 1)
        if not fields.any():
            return weights
        start = 0
        for index, (picture, spread) in enumerate(zip(self._pictures, self._spreads, strict=True)):
            own = weights[..., start : start + picture.size]
            own += field_weights(fields, index, picture.shape, spread)
            start += picture.size
        return weights


def _spread(views: Floats, shape: tuple[int, ...]) -> Floats:
    """A square root of the covariance of a picture's pixels, with its channels averaged."""
    pixels = views.reshape(len(views), -1, shape[-1]).mean(axis=-1)
    variances, directions = np.linalg.eigh(np.cov(pixels.T))
    return np.asarray(directions * np.sqrt(variances.clip(0)), f32)
