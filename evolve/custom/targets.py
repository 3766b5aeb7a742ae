"""Saved targets in place of a fitness function (MacLeod 2010, figure 7)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from controller.documents import BadInputError
from controller.kernel import Integers
from evolve.custom.networks import Networks, require_moderate

SETTLING_TICKS = 4


class Targets:
    """The outputs that are right for some inputs. Fitness is one less the mean squared error.

    Both are [example, column], or [example, tick, column] for sequences. The last `held_out` of
    the examples give the final score and nothing else; with 0, it is on those that were learned.
    """

    def __init__(self, inputs: ArrayLike, outputs: ArrayLike, held_out: float = 0.3) -> None:
        self.inputs, self.outputs = _sequences(inputs, "inputs"), _sequences(outputs, "outputs")
        if self.inputs.shape[:2] != self.outputs.shape[:2]:
            raise BadInputError(
                f"Targets: inputs {np.shape(inputs)} and outputs {np.shape(outputs)} "
                "must have as many examples, and as many ticks"
            )
        count = len(self.inputs)
        self._learned = int(count * (1 - held_out)) if 0 <= held_out < 1 else 0
        if not self._learned:
            raise BadInputError("Targets: held_out: must be from 0 up, and leave some to learn")
        self.final_examples = np.arange(self._learned if held_out else 0, count)

    def draw_examples(self, seeds: Integers) -> Integers:
        count = min(len(seeds), self._learned)
        return np.random.default_rng(seeds).choice(self._learned, count, replace=False)

    def __call__(self, networks: Networks, examples: Integers) -> NDArray[np.float64]:
        inputs, outputs = self.inputs[examples], self.outputs[examples]
        ticks = inputs.shape[1]
        for _ in range(SETTLING_TICKS if ticks == 1 else 0):
            networks.step(inputs[:, 0])
        errors = (networks.step(inputs[:, tick]) - outputs[:, tick] for tick in range(ticks))
        return np.asarray(1 - sum(np.square(error).mean(axis=-1) for error in errors) / ticks)


def _sequences(table: ArrayLike, name: str) -> NDArray[np.float64]:
    try:
        values = np.array(table, float)
    except (TypeError, ValueError) as error:
        raise BadInputError(f"Targets: {name}: must be a table of numbers: {error}") from None
    require_moderate(values, f"Targets: {name}")
    if values.ndim not in (2, 3) or not values.size:
        raise BadInputError(
            f"Targets: {name}: has shape {values.shape}, "
            "not [example, column] or [example, tick, column]"
        )
    return values if values.ndim == 3 else values[:, None]
