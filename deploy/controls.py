"""What the keys do to a run."""

from collections.abc import Sequence
from typing import Literal, Protocol

from deploy.keyboard import HUNG_UP
from deploy.pilots import Person
from deploy.runtime import Runtime
from drivers.clock import Clock
from robot.wiring import STOPPED, MotorStates

DRIVING_KEYS: dict[str, MotorStates] = {
    **dict.fromkeys(("w", "up"), (1, 1)),
    **dict.fromkeys(("s", "down"), (-1, -1)),
    **dict.fromkeys(("a", "left"), (-1, 1)),
    **dict.fromkeys(("d", "right"), (1, -1)),
    "z": (0, 1),
    "c": (1, 0),
}

LessonAction = Literal["learn", "accept", "discard", "undo"]
LESSON_KEYS: dict[str, LessonAction] = {"l": "learn", "y": "accept", "n": "discard", "u": "undo"}


class Lessons(Protocol):
    """The teaching of a running Netlist."""

    @property
    def news(self) -> str: ...

    @property
    def offers(self) -> tuple[LessonAction, ...]: ...

    def do(self, action: LessonAction) -> None:
        """Ignores what is not on offer."""


class Controls:
    """Pausing and going on are different keys, so that a key that repeats cannot undo a pause."""

    def __init__(
        self,
        runtime: Runtime,
        clock: Clock,
        labels: Sequence[str] = (),
        lessons: Lessons | None = None,
    ) -> None:
        self._lessons = lessons
        self._runtime = runtime
        self._own_pilot = runtime.pilot
        self._person = runtime.pilot if isinstance(runtime.pilot, Person) else Person(clock)
        self._labels = dict(zip("0123456789", [None, *labels], strict=False)) if labels else {}

    @property
    def help(self) -> str:
        lines = [
            "Hold the arrows or W A S D to drive, Z or C to curve. Space pauses, G goes on, Q ends."
        ]
        if self._labels:
            choices = (f"{key} {label or 'none'}" for key, label in self._labels.items())
            lines.append(f"Label the pictures with: {', '.join(choices)}.")
        if self._lessons:
            lines.append("L learns the moves that you show; Y accepts, N discards, U undoes.")
        return "\n".join(lines)

    def press(self, key: str) -> None:
        runtime = self._runtime
        if key in DRIVING_KEYS:
            self._person.press(DRIVING_KEYS[key])
            runtime.take_over(self._person)
            runtime.resume()
        elif key == " ":
            runtime.pause()
            self._person.press(STOPPED)
        elif key == "g":
            runtime.take_over(self._own_pilot)
            runtime.resume()
        elif key in self._labels:
            runtime.set_label(self._labels[key])
        elif key in LESSON_KEYS and self._lessons:
            self._lessons.do(LESSON_KEYS[key])
        elif key in ("q", HUNG_UP):
            runtime.stop("user" if key == "q" else key)
