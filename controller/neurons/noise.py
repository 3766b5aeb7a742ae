"""A unit's own stream of random words (xorshift32), which is the same on every machine."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from controller.kernel import f32, part

u32 = np.uint32
_BYTES_MEAN, _BYTES_SD = 510, 147.8


def first_words(keys: ArrayLike, seeds: ArrayLike = 0) -> NDArray[np.uint32]:
    """Unrelated starting points, however alike the keys or seeds (SplitMix64's finaliser)."""
    mixed = np.asarray(keys, np.uint64) + (np.asarray(seeds, np.uint64) << np.uint64(32))
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return np.maximum((mixed >> np.uint64(32)).astype(u32), u32(1))  # zero would stay zero


@part
def next_word(word: u32) -> u32:
    word = u32(word ^ u32(word << u32(13)))
    word = u32(word ^ u32(word >> u32(17)))
    return u32(word ^ u32(word << u32(5)))


@part
def bell(word: u32) -> f32:
    """Nearly a standard normal, within 3.45 of zero: the sum of the word's four bytes."""
    pairs = u32(u32(word & u32(0x00FF00FF)) + u32(u32(word >> u32(8)) & u32(0x00FF00FF)))
    total = u32(u32(pairs & u32(0xFFFF)) + u32(pairs >> u32(16)))
    return (f32(np.int32(total)) - f32(_BYTES_MEAN)) * f32(1 / _BYTES_SD)


@part
def scrambled(word: u32) -> u32:
    """A second word from the same draw. Its high bits are the good ones."""
    return u32(word * u32(0x9E3779B1))


@part
def uniform(word: u32) -> f32:
    """From 0 up to 1, by the word's high half."""
    return f32(np.int32(word >> u32(16))) * f32(2**-16)
