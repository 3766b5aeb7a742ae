"""What stops the robot against its pilot's wish, and how soon."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from controller.documents import BadInputError, Document
from drivers.errors import DeviceError
from robot.description import Robot

STOP_WITHIN_S = 0.5
_MARGIN_S = 0.03  # For the relay to release and for the system to wake a process.
_MAX_PATIENCE_S = 0.4

FaultName = Literal[
    "board-lost",
    "camera-lost",
    "camera-stalled",
    "chatter",
    "cockpit-lost",
    "exception",
    "frozen-picture",
    "guardian-lost",
    "overrun",
    "pushing",
    "read-back",
    "reversing",
    "stop-button",
]


class Fault(Document):
    name: FaultName
    detail: str  # The cause and the cure, for a person.


class FaultError(Exception):
    def __init__(self, name: FaultName, detail: str) -> None:
        super().__init__(detail)
        self.fault = Fault(name=name, detail=detail)


@contextmanager
def blaming_device(section: str) -> Iterator[None]:
    """Before a run, a device that fails is something for the user to mend."""
    try:
        yield
    except DeviceError as error:
        raise BadInputError(f"{section}: {error}") from None


def patience_s(robot: Robot) -> float:
    """How long a silence may last, if the board must then finish one call and open the relays."""
    facts = robot.board.facts
    write_s = facts.write_time_s / (1 if facts.simultaneous else 2)  # Two relays, not four.
    stopping_s = max(write_s, facts.read_time_s) + write_s
    return min(STOP_WITHIN_S - _MARGIN_S - stopping_s, _MAX_PATIENCE_S)
