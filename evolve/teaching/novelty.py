"""Finds the colour of the thing that a person took over for."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from controller.kernel import Floats, f32
from evolve.teaching.episode import CannotLearnError, Episode
from evolve.tints import fit_tint
from robot.retina import Level, Retina, Tint

# Distances between colours. Brightness counts for little, since it depends on what else is in view.
CHANNEL_WEIGHTS = np.array([0.1, 1, 1], f32)
SAME_COLOUR, NEW_COLOUR = 0.04, 0.03
TIMES_AS_COMMON = 2.0  # in the takeovers as in ordinary driving, which may pass the thing too
LEAST_SHARE = 0.01  # of the takeovers' pixels
MOST_PIXELS = 8000
GLIMPSE_S = 1.0


def new_tint(
    name: str, level: Level, episode: Episode, known: NDArray[np.uint8], rng: np.random.Generator
) -> Tint:
    """`known` are grids that show all that the Netlist's stages have, if it has any."""
    pixels, staged = _channels(level, episode.grids), _channels(level, known).reshape(-1, 3)
    shown, ordinary = pixels[episode.shown].reshape(-1, 3), pixels[episode.ordinary].reshape(-1, 3)
    colour = _new_colour(_some(shown, rng), _some(ordinary, rng), staged)

    usual = np.median(_distances(ordinary, colour))
    reach = min(usual / 2, _distances(staged, colour).min(initial=np.inf))
    glimpsed = episode.near(_distances(pixels, colour).min(axis=1) < reach, GLIMPSE_S)
    others = np.concatenate([staged, pixels[episode.ordinary & ~glimpsed].reshape(-1, 3)])
    if not len(others):
        raise CannotLearnError("Let the robot also drive for a while with the thing out of sight.")

    # A pixel at the thing's edge is a blend of its colour and another.
    strangeness = _gaps(shown, others)
    shares = strangeness / (strangeness + np.maximum(_distances(shown, colour), 1e-6))
    own = strangeness > NEW_COLOUR
    shares = np.concatenate([shares[own], np.zeros(len(others))]).astype(f32)
    return fit_tint(name, np.concatenate([shown[own], others]), shares, rng)


def _new_colour(shown: Floats, ordinary: Floats, staged: Floats) -> Floats:
    excess = _commonness(shown, shown) - TIMES_AS_COMMON * _commonness(shown, ordinary)
    excess[_gaps(shown, staged) < NEW_COLOUR] = 0
    if excess.max() < LEAST_SHARE:
        raise CannotLearnError(
            "No new colour was in view. Take over with the thing near and in the picture."
        )
    return np.asarray(shown[excess.argmax()])


def _channels(level: Level, grids: NDArray[np.uint8]) -> Floats:
    """[picture, pixel, channel]"""
    plain = Level.unscaled(level.columns, level.rows)
    inputs = Retina(levels=(plain,)).read(grids, tuple(plain.channel_names))
    return inputs.reshape(len(grids), level.columns * level.rows, 3)


def _some(colours: Floats, rng: np.random.Generator) -> Floats:
    return colours[rng.permutation(len(colours))[:MOST_PIXELS]]


def _distances(colours: Floats, colour: Floats) -> Floats:
    return np.asarray(np.linalg.norm(CHANNEL_WEIGHTS * (colours - colour), axis=-1))


def _gaps(colours: Floats, others: Floats) -> Floats:
    """From each colour to the nearest of the others."""
    return np.asarray(KDTree(CHANNEL_WEIGHTS * others).query(CHANNEL_WEIGHTS * colours)[0], f32)


def _commonness(colours: Floats, among: Floats) -> Floats:
    tree = KDTree(CHANNEL_WEIGHTS * among)
    counts = tree.query_ball_point(CHANNEL_WEIGHTS * colours, SAME_COLOUR, return_length=True)
    return np.asarray(counts, f32) / f32(len(among))
