"""The least of a cost that is too bumpy to descend."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

_ZOOMS, _ZOOMED_STEPS, _STEPS_KEPT = 3, 7, 1.5


def minimise(
    cost: Callable[..., float], ranges: Sequence[tuple[float, float]], steps: Sequence[int]
) -> tuple[float, ...]:
    """Tries a grid of `steps` values in each range, then finer grids about the best."""
    axes = [np.linspace(*span, count) for span, count in zip(ranges, steps, strict=True)]
    for _ in range(1 + _ZOOMS):
        best = min(itertools.product(*axes), key=lambda values: cost(*values))
        around = np.linspace(-_STEPS_KEPT, _STEPS_KEPT, _ZOOMED_STEPS)
        axes = [
            np.clip(value + around * np.diff(axis).max(), *span)
            for value, axis, span in zip(best, axes, ranges, strict=True)
        ]
    return tuple(float(value) for value in best)
