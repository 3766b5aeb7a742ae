"""Owns the board. Relays stay closed only while an order that has not expired asks for them."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from deploy.faults import Fault, FaultName
from deploy.guardian.messages import Order, Report
from deploy.guardian.port_identity import port_identity
from deploy.guardian.sequencer import Sequencer
from drivers.boards.board import Board
from drivers.catalogue import open_board
from drivers.clock import Clock
from drivers.errors import DeviceError
from robot.description import Robot
from robot.wiring import STOPPED, Wiring

if TYPE_CHECKING:
    from drivers.emulators.emulator import BoardEmulator

POLL_S = 0.05
RENEW_S = 0.1
READ_BACK_S = 0.2
RETRY_S = 0.1

Job = tuple[float, Callable[[], None]]  # When it is due, and what to do.


def open_robots_board(robot: Robot, clock: Clock, emulator: "BoardEmulator | None" = None) -> Board:
    """Opening writes all-off."""
    wiring = Wiring(robot)
    return open_board(
        robot.board.driver,
        robot.board.connection,
        clock,
        wiring.off_levels,
        enable_mask=wiring.enable_mask,
        emulator=emulator,
    )


class Guardian:
    """Set `order` from any thread, and call `step` again and again."""

    def __init__(self, robot: Robot, clock: Clock, emulator: "BoardEmulator | None" = None) -> None:
        self.order = Order()
        self._clock = clock
        self._facts = robot.board.facts
        self._wiring = Wiring(robot)
        self._sequencer = Sequencer(self._wiring, robot.switching.rest_s)
        self._open = partial(open_robots_board, robot, clock, emulator)
        self._board = self._open()
        self._identify = partial(port_identity, None if emulator else robot.board.port)
        self._identity = self._identify()
        self._heeded = self.order
        self._fault: Fault | None = None
        self._lost = False
        self._contradicted = False  # The board does not hold what it was told.
        self._secured = False
        self._inputs = 0
        self._read_back: int | None = None
        self._written_s = self._polled_s = self._compared_s = self._retry_s = -math.inf
        try:
            self._poll()
        except DeviceError:
            self.close()
            raise

    @property
    def report(self) -> Report:
        return Report(
            order_number=self._heeded.number,
            inputs=self._inputs,
            closed=self._sequencer.closed,
            read_back=self._read_back,
            secured=self._secured,
            fault=self._fault,
        )

    @property
    def awaits_reconnection(self) -> bool:
        """The link is lost to a board that holds its relays for ever."""
        return self._lost and self._facts.expires_s is None

    def step(self) -> float:
        """Do the most urgent job, if one is due. Returns when to come back at the latest."""
        self._heed(self.order)
        now_s = self._clock.now()
        due_s, job = min(self._jobs(now_s), key=lambda job: job[0])
        if due_s > now_s:
            return min(due_s, self._expires_s)
        try:
            job()
        except DeviceError as error:
            self.latch("board-lost", str(error))
            self._lost, self._secured = True, False
        return now_s

    def latch(self, name: FaultName, detail: str) -> None:
        if self._fault is None:
            self._fault = Fault(name=name, detail=detail)

    def close(self) -> None:
        self._board.close()

    @property
    def _expires_s(self) -> float:
        """Infinity while disarmed."""
        expires_s = self._heeded.expires_s
        return math.inf if expires_s is None or self._fault else expires_s

    @property
    def _armed(self) -> bool:
        return self._expires_s < math.inf

    def _heed(self, order: Order) -> None:
        self._heeded = order
        if self._armed and self._wiring.stop_pressed(self._inputs):
            self.latch("stop-button", "The stop button is pressed, or its wire is broken.")
        if self._clock.now() >= self._expires_s:
            self.latch("overrun", "The clock loop fell silent, so the guardian opened the relays.")

    def _jobs(self, now_s: float) -> list[Job]:
        idle: Job = (now_s + POLL_S, lambda: None)
        if self._lost:
            return [idle, (self._retry_s, self._reconnect)]
        if self._contradicted:
            return [idle, (self._retry_s, self._secure)]
        goal = self._heeded.motors if self._armed else STOPPED
        change_s, closed = self._sequencer.next_step(goal, now_s)
        jobs: list[Job] = [idle, (change_s, partial(self._write, closed))]
        if self._sequencer.closed:
            if self._heeded.renew:
                renew = partial(self._write, self._sequencer.closed)
                jobs.append((self._written_s + RENEW_S, renew))
        elif not (self._armed or self._secured):
            jobs.append((self._retry_s, self._secure))
        if self._facts.inputs:
            jobs.append((self._polled_s + POLL_S, self._poll))
        compare_s = self._compared_s + READ_BACK_S if self._sequencer.confirmed else self._written_s
        jobs.append((compare_s, self._compare))
        return jobs

    def _write(self, closed: int) -> None:
        self._secured = False
        self._written_s = self._clock.now()
        self._board.write(self._wiring.levels(closed))
        self._sequencer.note_written(closed, self._clock.now())

    def _poll(self) -> None:
        self._polled_s = self._clock.now()
        self._inputs = self._board.read_inputs()

    def _compare(self) -> None:
        self._compared_s = self._clock.now()
        levels = self._board.read_back()
        if levels is None and self._read_back is not None:
            # Reopened over a dead link, an LCUS board passes for the kind that never answers.
            raise DeviceError("The board has stopped answering", "Check its cable")
        self._read_back = None if levels is None else self._wiring.closed_by(levels)
        self._sequencer.confirmed = True
        differs = self._read_back not in (None, self._sequencer.closed)
        self._contradicted = differs and self._heeded.renew
        if self._contradicted:
            self._secured = False
            self.latch(
                "read-back",
                f"The board reports {_relays(self._read_back or 0)} closed, but was told "
                f"{_relays(self._sequencer.closed)}. Check its power and its cable.",
            )

    def _secure(self) -> None:
        """Open every relay, whatever the board is believed to hold, and see that it did."""
        self._board.all_off()
        self._sequencer.note_written(0, self._clock.now())
        self._compare()
        self._secured = not self._read_back
        self._retry_s = self._clock.now() + (0 if self._secured else RETRY_S)

    def _reconnect(self) -> None:
        self._board.close()  # Tries all-off on the old link first.
        self._retry_s = self._clock.now() + RETRY_S if self.awaits_reconnection else math.inf
        if self.awaits_reconnection and self._identify() == self._identity:
            self._board = self._open()
            self._lost = False
            self._secure()


def _relays(closed: int) -> str:
    channels = [str(bit + 1) for bit in range(closed.bit_length()) if closed >> bit & 1]
    return f"relay {' and '.join(channels)}" if channels else "no relay"
