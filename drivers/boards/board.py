"""What every board does."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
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


class Closable(Protocol):
    def close(self) -> None: ...


Link = TypeVar("Link", bound=Closable)


@dataclass(frozen=True)
class Outputs:
    count: int
    off_mask: int  # The levels at which every relay is open: 1 for an active-low module.
    enable_mask: int = 0  # Relays that power a motor whose direction another relay sets.

    def one_by_one(self, before: int | None, after: int) -> Iterator[tuple[int, bool]]:
        """Each channel to change and its level, in an order that is safe at every step.

        Relays open before others close; enables open first and close last.
        """

        def turn(channel: int) -> int:
            is_enable = self.enable_mask >> channel & 1
            closes = (after ^ self.off_mask) >> channel & 1
            return 2 + is_enable if closes else 1 - is_enable

        for channel in sorted(range(self.count), key=turn):
            if before is None or (before ^ after) >> channel & 1:
                yield channel, bool(after >> channel & 1)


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
        self._written: int | None = None  # None when the board's state is unknown.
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
        before, self._written = self._written, None
        self._write(before, mask)
        self._written = mask

    def all_off(self) -> None:
        self._written = None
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
    def _write(self, before: int | None, mask: int) -> None: ...
