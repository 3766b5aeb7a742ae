"""Asking the person with the tape measure, until the answer makes sense."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from robot.calibration.aiming import Spot
from robot.calibration.lengths import in_cm, parse_leftward_m, parse_length_m

Topic = Literal[
    "radius",
    "wheel-base",
    "lens-height",
    "disc-width",
    "bare-floor",
    "lay-disc",
    "line-up",
    "distance",
    "sideways",
    "spin",
    "ordinary-light",
    "shadow",
    "lit-patch",
    "try-again",
]
Span = tuple[float, float]

_SAME_WITHIN = 0.1


class Prompt(NamedTuple):
    """A person reads the text. The rest says the same to a simulated one."""

    topic: Topic
    text: str
    spot: Spot | None = None


class SkippedError(Exception):
    """The user leaves this step's values as they are."""


@dataclass(frozen=True)
class User:
    """Any answer may be S, which raises SkippedError."""

    answer: Callable[[Prompt], str]

    def do(self, topic: Topic, request: str, spot: Spot | None = None) -> None:
        while self._ask(Prompt(topic, f"{request} Press Enter.", spot)):
            request = "Type nothing to go on, or S to skip this step."

    def measure_m(self, topic: Topic, question: str, possible: Span, likely: Span) -> float:
        """An unlikely length is believed when it is given twice."""
        parse = parse_leftward_m if topic == "sideways" else parse_length_m
        problem, doubted_m = "", math.nan
        while True:
            try:
                length_m = parse(self._ask(Prompt(topic, f"{problem}{question}")))
            except ValueError as error:
                problem = f"{error} "
                continue
            if not possible[0] <= length_m <= possible[1]:
                limits = f"from {in_cm(max(possible[0], 0))} to {in_cm(possible[1])}"
                problem = f"That is {in_cm(abs(length_m))}, but it must be {limits}. "
            elif likely[0] <= length_m <= likely[1] or math.isclose(
                length_m, doubted_m, rel_tol=_SAME_WITHIN
            ):
                return length_m
            else:
                problem = (
                    f"{in_cm(abs(length_m))} is unexpected. Measure again, and mind the unit. "
                )
                doubted_m = length_m

    def _ask(self, prompt: Prompt) -> str:
        if (answer := self.answer(prompt).strip()).lower() in ("s", "skip"):
            raise SkippedError
        return answer
