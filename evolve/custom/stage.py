"""One step of a user's own schedule."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from controller.documents import BadInputError
from controller.kernel import Integers

# Takes `Networks`, or each number of a part as [candidate, part]; and a seed for each trial.
Fitness = Callable[[Any, Integers], ArrayLike]


class FitnessError(BadInputError):
    """A fitness function raised, which is then the `__cause__`, or gave an unusable answer."""


@dataclass(frozen=True)
class Stage:
    """`fitness` returns [candidate, trial], or [candidate] where nothing is random. Higher is
    better, and about 0 to 1 suits the search's settings. A trial succeeds if it reaches `goal`."""

    name: str
    fitness: Fitness
    inputs: Sequence[str] = ()
    outputs: Sequence[str] = ()
    goal: float = 0.9
    search: Mapping[str, object] = field(default_factory=dict)  # in place of the problem's

    def checked_fitness(self, batch: object, count: int, seeds: Integers) -> NDArray[np.float64]:
        """[candidate, trial], for a batch of `count` candidates."""
        blame = f"stage {self.name!r}: fitness"
        try:
            answer = self.fitness(batch, seeds)
        except Exception as error:
            raise FitnessError(f"{blame}: raised {type(error).__name__}: {error}") from error
        try:
            values = np.asarray(answer).astype(float, casting="same_kind")
        except (TypeError, ValueError):
            raise FitnessError(f"{blame}: returned {answer!r:.60}, not real numbers") from None
        if values.shape not in ((count, len(seeds)), (count,)):
            raise FitnessError(
                f"{blame}: returned shape {values.shape}, not {(count, len(seeds))} "
                f"for [candidate, trial] or {(count,)} for [candidate]"
            )
        if len(faults := np.argwhere(~np.isfinite(values))):
            candidate, *trial = faults[0]
            raise FitnessError(
                f"{blame}: returned {values[tuple(faults[0])]} for candidate {candidate} of {count}"
                + "".join(f" on the trial with seed {seeds[index]}" for index in trial)
            )
        return values.reshape(count, -1)
