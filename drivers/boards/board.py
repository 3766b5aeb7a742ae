"""What every board does."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, Protocol, Self, TypeVar

from drivers.clock import Clock
from drivers.connection import Connection
from drivers.errors import DeviceError


class Board(Protocol):
    """Bit 0 of a mask is the first channel. Calls wait for the device, for a bounded time.

    A call that fails raises DeviceError. To reconnect, close the board and open it again.
    """

    outputs: int

    def write(self, mask: int) -> None:
        """Set the outputs' levels. On a board whose outputs expire, only this renews them."""

    def all_off(self) -> None:
        """Write the off mask to every output, whatever the board is believed to hold."""

    def read_inputs(self) -> int:
        """A bit is 1 while its switch is closed. 0 on a board without inputs."""

    def read_back(self) -> int | None:
        """The outputs as the board reports them, or None. It is no proof that a contact moved."""

    def close(self) -> None:
        """Try all-off, and let go of the device. Never raises, and may be repeated."""


def outputs_expired() -> DeviceError:
    """Such a board refuses all but the off mask, so that a late command restarts nothing."""
    return DeviceError(
        "The board opened its relays because a command came too late",
        "Check its cable and the load on this computer, then start again",
    )


class Closable(Protocol):
    def close(self) -> None: ...


Link = TypeVar("Link", bound=Closable)


@dataclass(frozen=True)
class Outputs:
    count: int
    off_mask: int  # The levels at which every relay is open: 1 for an active-low module.
    enable_mask: int = 0  # Relays that power a motor whose direction another relay sets.


class BoardDriver(ABC, Generic[Link]):
    """The part of a Board that is the same for all.

    A driver whose link is not serial also has a static `connect(connection)`, which makes it.
    """

    def __init__(self, link: Link, connection: Connection, clock: Clock, outputs: Outputs) -> None:
        self.outputs = outputs.count
        self._link = link
        self._connection = connection
        self._clock = clock
        self._wiring = outputs
        self._certain = False  # Whether the board is known to hold the last mask written.
        self._closed = False

    def start(self) -> Self:
        try:
            self._begin()
        except BaseException:
            self._closed = True
            self._link.close()
            raise
        return self

    def write(self, mask: int) -> None:
        if not 0 <= mask < 1 << self.outputs:
            raise ValueError(f"mask {mask:#b} does not fit {self.outputs} outputs")
        was_certain, self._certain = self._certain, False
        self._write(mask, afresh=not was_certain)
        self._certain = True

    def all_off(self) -> None:
        self._certain = False
        self.write(self._wiring.off_mask)

    def read_inputs(self) -> int:
        return 0

    def read_back(self) -> int | None:
        return None

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            with suppress(DeviceError):
                self.all_off()
            self._link.close()

    def _begin(self) -> None:
        """A relay may have been left on, so all-off comes before anything else."""
        self.all_off()

    @abstractmethod
    def _write(self, mask: int, afresh: bool) -> None:
        """With `afresh`, assume nothing about what the board holds."""


class OneByOneDriver(BoardDriver[Link]):
    """A board that takes one relay a command, in an order that is safe at every step."""

    _levels = 0
    _refreshed = -1

    def _write(self, mask: int, afresh: bool) -> None:
        changed = self._levels ^ mask

        def turn(channel: int) -> tuple[int, bool]:
            # Relays open before others close; enables open first and close last.
            is_enable = self._wiring.enable_mask >> channel & 1
            closes = (mask ^ self._wiring.off_mask) >> channel & 1
            return 2 + is_enable if closes else 1 - is_enable, not changed >> channel & 1

        channels = [each for each in range(self.outputs) if afresh or changed >> each & 1]
        if not channels:
            # Repeating one relay in turn mends a lost command and notices a lost board.
            self._refreshed = (self._refreshed + 1) % self.outputs
            channels = [self._refreshed]
        for channel in sorted(channels, key=turn):
            self._set(channel, bool(mask >> channel & 1))
        self._levels = mask

    @abstractmethod
    def _set(self, channel: int, level: bool) -> None: ...
