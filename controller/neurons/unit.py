"""What all neuron types have in common."""

from dataclasses import dataclass

import numpy as np

from controller.kernel import HALF, ONE, Record, clamp, f32, part
from controller.rows import Row

MAX_PARAMETERS, MAX_STATE = 8, 4


def unit_dtype(lanes: int) -> np.dtype[np.void]:
    """A type's kernel names the rows of `parameters` and `state`. State starts at zero.

    A type's parameters past MAX_PARAMETERS only lay out a module, and no kernel reads them.
    """
    shapes = {"parameters": (MAX_PARAMETERS, lanes), "state": (MAX_STATE, lanes)}
    return np.dtype([*((n, f32, shape) for n, shape in shapes.items()), ("noise", "u4", (lanes,))])


@part
def lanes_of(unit: Record) -> int:
    """It is part of the unit's type, so the compiler knows it."""
    count: int = unit.state.shape[1]
    return count


# The first rows of a type that has a leaky integrator.
BIAS, TIME_CONSTANT, ACTIVATION = 0, 1, 0


@dataclass(frozen=True)
class Parameter:
    name: str
    low: float
    high: float
    default: float
    usual: tuple[float, float] | None = None  # where evolution looks, if not everywhere
    start: tuple[float, float] | None = None  # where it looks first
    whole: bool = False
    logarithmic: bool = False  # ratios matter, not differences
    choices: tuple[str, ...] = ()  # the words that stand for 0, 1, ... in a Netlist

    def to_number(self, value: float | str) -> float:
        if self.choices:
            if value not in self.choices:
                raise ValueError(f"{self.name} must be one of {', '.join(self.choices)}")
            return self.choices.index(value)
        if isinstance(value, str) or not self.low <= value <= self.high:
            raise ValueError(f"{self.name} must be a number from {self.low} to {self.high}")
        if self.whole and value != round(value):
            raise ValueError(f"{self.name} must be a whole number")
        return value

    def from_number(self, number: float) -> float | str:
        return self.choices[round(number)] if self.choices else number


@dataclass(frozen=True)
class NeuronType:
    name: str
    parameters: tuple[Parameter, ...]
    updates_per_tick: int  # the clock rate that suits it
    ports: tuple[str, ...] = ("input",)
    synchronous: bool = False  # its ports are summed before any unit of the module is updated
    gases: int = 0  # how many it senses and may emit


PLACE = Parameter("x", 0, 1, 0.5), Parameter("y", 0, 1, 0.5)


@part
def integrate(activation: Row, bias: Row, port: Row, time_constant: Row) -> Row:
    return activation + (bias - activation + port) * (ONE / time_constant)


@part
def logistic(activation: Row | f32) -> Row | f32:
    """1 / (1 + exp(-x)) to within 1e-4, by a Pade form: libraries' `exp` differ in the last bit."""
    x = clamp(activation * HALF, f32(-4.97), f32(4.97))
    square = x * x
    above = x * (f32(135135) + square * (f32(17325) + square * (f32(378) + square)))
    below = f32(135135) + square * (f32(62370) + square * (f32(3150) + square * f32(28)))
    return HALF + HALF * (above / below)
