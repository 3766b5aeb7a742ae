"""All that growth knows of a task."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.kernel import Floats
from controller.netlist import Netlist
from evolve.encoding import Encoding

# SCREENING only has to tell the hopeful from the hopeless, so a Problem may use a cheap stand-in.
SCREENING, TRAINING, SELECTION, FINAL = "screening", "training", "selection", "final"


class Trials(NamedTuple):
    """Trials of different purposes never coincide, and growth never asks for FINAL ones."""

    purpose: str
    numbers: Sequence[int]


class Scores(NamedTuple):
    """Means over trials, one for each candidate."""

    fitness: NDArray[np.float64]  # about 0 to 1; shaped to guide the search
    success: NDArray[np.float64]
    trials: int


# Scores candidates for a Netlist's last module, or with None the Netlist itself, on one stage.
Scorer = Callable[[Candidates | None, str, Trials], Scores]


class Cue(NamedTuple):
    """A sign of the stage: a weighted sum of inputs that earlier stages keep below zero."""

    weights: dict[str, float]
    bias: float
    is_sure: bool = True  # or else earlier stages now and then lift it above zero for a moment


@dataclass(frozen=True)
class Unlocked:
    netlist: Netlist  # with every input and output that the stage offers
    pictures: tuple[NDArray[np.str_], ...] = ()  # input names as [row, column, channel]
    # [pattern, pixel input]: weightings known to matter; a neuron links to one as to an input
    patterns: Floats | None = None
    slowness: float = 1  # how much longer than usual things take; slows a new module's clock
    # [view, pixel input]: with typical views, fields are scaled and centred on what they see there
    views: Floats | None = None
    cue: Cue | None = None
    # `netlist` with more unlocked, cheapest first. Growth takes the first that solves the stage.
    palette: tuple[Netlist, ...] = ()
    # What becomes of the lone inputs, and which outputs change sign, in a mirror.
    mirror_inputs: Mapping[str, str] = field(default_factory=dict)
    reversed_outputs: tuple[str, ...] = ()
    hidden: frozenset[str] = frozenset()  # inputs that only frozen modules read
    # For units that are not neurons; takes the module's name, its stage and its size.
    encoding: Callable[[str, str, int], Encoding] | None = None


class Problem(Protocol):
    @property
    def stages(self) -> Sequence[str]: ...

    @property
    def steps(self) -> int:
        """How many ticks it has scored so far, over all candidates."""

    def unlock(self, netlist: Netlist, stage: str) -> Unlocked:
        """Deconstrain the body for `stage`. What the Netlist's modules read must not change."""

    def scorer(self, netlist: Netlist) -> Scorer: ...
