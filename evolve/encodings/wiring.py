"""The rules of Fine et al. (2006) by which genes from 0 to 1 wire neurons to each other.

Genes are [..., neuron, gene], and each rule gives weights [..., source, target].
"""

import numpy as np

from controller.kernel import Floats, f32

MOST_LINKS = 5
CONE_GENES, LONGEST_CONE = 3, 0.5


def nearest(places: Floats, link_genes: Floats) -> Floats:
    """Each neuron links to its nearest neighbours in the plane."""
    across, along = _offsets(places)
    return preferred(-(across * across + along * along), link_genes)


def preferred(preferences: Floats, link_genes: Floats) -> Floats:
    """Each neuron links to the 0 to 5 others for which its preference is highest."""
    itself = np.eye(preferences.shape[-1], dtype=bool)
    order = np.argsort(np.where(itself, np.inf, -preferences), axis=-1, kind="stable")
    counts = np.minimum(np.floor((MOST_LINKS + 1) * link_genes), MOST_LINKS)
    return np.asarray((order.argsort(axis=-1) < counts[..., None]) & ~itself, f32)


def cones(places: Floats, positive: Floats, negative: Floats, self_weights: Floats) -> Floats:
    """+1 to the nodes in one cone and -1 to those in the other. A cone's genes are its length,
    width and direction."""
    across, along = _offsets(places)
    distance = np.sqrt(across * across + along * along)

    def inside(cone: Floats) -> Floats:
        length, width, direction = (cone[..., gene, None] for gene in range(CONE_GENES))
        ahead = across * np.cos(2 * np.pi * direction) + along * np.sin(2 * np.pi * direction)
        within_angle = ahead >= distance * np.cos(np.pi * width)
        return np.asarray(within_angle & (distance < LONGEST_CONE * length), f32)

    weights, nodes = inside(positive) - inside(negative), np.arange(places.shape[-2])
    weights[..., nodes, nodes] = self_weights
    return weights


def _offsets(places: Floats) -> tuple[Floats, Floats]:
    x, y = places[..., 0], places[..., 1]
    return x[..., None, :] - x[..., None], y[..., None, :] - y[..., None]
