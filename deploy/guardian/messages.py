"""What the clock loop and the guardian tell each other."""

from collections.abc import Callable
from typing import Protocol

from controller.documents import Document
from deploy.faults import Fault
from robot.wiring import STOPPED, MotorStates


class Order(Document):
    """Only the newest counts. One without a time of expiry disarms: every relay opens."""

    motors: MotorStates = STOPPED
    expires_s: float | None = None
    # False lets the board's own cut-off fire, to prove that it does.
    renew: bool = True
    number: int = 0


class Report(Document):
    order_number: int = 0
    inputs: int = 0
    closed: int = 0  # The relays as last written,
    read_back: int | None = None  # and as the board last reported them.
    secured: bool = False  # All-off was the last write, and the board does not contradict it.
    fault: Fault | None = None  # The first. It never clears.


class Guard(Protocol):
    """The clock loop's end of the line to the guardian."""

    @property
    def report(self) -> Report:
        """The newest, at once."""

    def send(self, order: Order) -> None:
        """Never waits."""

    def wait(self, seconds: float) -> None:
        """Let time pass while the guardian works."""

    def keep_time(self, tick: Callable[[], float | None]) -> None:
        """Call `tick` now, and again at each time that it returns, until it returns None."""

    def close(self) -> None:
        """Open the relays and let go of the board. Never raises, and may be repeated."""
