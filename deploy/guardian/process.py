"""The control process's hold on the guardian's: it starts it, watches it, and stands in for it."""

import gc
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, cast

from controller.documents import BadInputError
from deploy.faults import Fault, patience_s
from deploy.guardian.guardian import open_robots_board
from deploy.guardian.messages import Order, Report
from drivers.clock import SystemClock
from drivers.errors import DeviceError
from robot.description import Robot
from robot.wiring import STOPPED, Wiring

_START_WITHIN_S = 60.0
_END_WITHIN_S = 3.0
_RESCUE_TRIES = 3
_MAX_SILENCE_S, _MAX_IDLE_SILENCE_S, _GRACE_S = 0.3, 3.0, 0.01
_NEW_PROCESS_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
_DIED = Fault(name="guardian-lost", detail="The guardian's process died or hung.")


def switch_off(robot: Robot) -> int | None:
    """Open the board just to write all-off. Returns the relays that it then reports closed."""
    board = open_robots_board(robot, SystemClock())
    try:
        levels = board.read_back()
        return None if levels is None else Wiring(robot).closed_by(levels)
    finally:
        board.close()


class ProcessGuard:
    """A Guard. The guardian has a session of its own, out of reach of the terminal's signals."""

    def __init__(self, robot: Robot) -> None:
        self.report = Report()
        self._robot = robot
        self._order = Order()
        self._started = False
        self._closing = False
        self._heard, self._reported = threading.Event(), threading.Event()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "deploy.guardian"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # It may outlive this process, and must not hold its pipes.
            start_new_session=True,
            creationflags=_NEW_PROCESS_GROUP,
        )
        self._pipe = cast(IO[bytes], self._process.stdin)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        try:
            self._await_start()
        except BaseException:
            self.close()
            raise
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def pid(self) -> int:
        return self._process.pid

    def send(self, order: Order) -> None:
        self._order = order
        self._write(order.model_dump_json())

    def wait(self, seconds: float) -> None:
        time.sleep(seconds)

    def keep_time(self, tick: Callable[[], float | None]) -> None:
        gc.freeze()  # Sweeping all that numba leaves behind would hold up a tick.
        try:
            while (due_s := tick()) is not None:
                time.sleep(max(due_s - time.monotonic(), 0))
        finally:
            gc.unfreeze()

    def close(self) -> None:
        if not self._closing:
            self._closing = True
            with suppress(OSError):
                self._pipe.close()
            self._listener.join(_END_WITHIN_S)

    def _await_start(self) -> None:
        self._write(self._robot.model_dump_json())
        if not self._reported.wait(_START_WITHIN_S):
            self._process.kill()
            raise BadInputError(f"board: did not open within {_START_WITHIN_S:g} s")
        if self.report.fault:
            raise BadInputError(f"board: {self.report.fault.detail}")

    def _write(self, line: str) -> None:
        with suppress(OSError):  # The listener deals with a dead guardian.
            self._pipe.write(line.encode() + b"\n")
            self._pipe.flush()

    def _listen(self) -> None:
        with cast(IO[bytes], self._process.stdout) as lines:
            for line in lines:
                self._heard.set()
                if line.strip():
                    self.report = Report.model_validate_json(line)
                    self._started |= self.report.fault is None
                    self._reported.set()
        in_good_order = self._process.wait() == 0
        if in_good_order and self._closing:
            return
        # Otherwise an order may have been carried out after the last report.
        secured = in_good_order and self.report.secured
        self.report = self.report.replace(fault=self.report.fault or _DIED, secured=secured)
        self._reported.set()
        if self._started and not secured:
            self._rescue()

    def _watch(self) -> None:
        """Kill a guardian that hangs, which frees the board: soon, if a motor may be running."""
        limit_s = min(patience_s(self._robot), _MAX_SILENCE_S)
        silent_s = 0.0
        while self._listener.is_alive():
            self._heard.clear()
            # The second wait lets the listener catch up, if it was this process that stood still.
            silent = not (self._heard.wait(limit_s) or self._heard.wait(_GRACE_S))
            silent_s = silent_s + limit_s if silent else 0.0
            if (silent and self._may_be_driving) or silent_s > _MAX_IDLE_SILENCE_S:
                self._process.kill()
                return

    @property
    def _may_be_driving(self) -> bool:
        report = self.report
        if report.fault and report.fault.name == "board-lost":
            return False  # Reconnecting takes long, and this process could do no better.
        return bool(report.closed) or (self._order.motors != STOPPED and not report.fault)

    def _rescue(self) -> None:
        for _ in range(_RESCUE_TRIES):
            with suppress(DeviceError):
                if switch_off(self._robot) == (None if self.report.read_back is None else 0):
                    self.report = self.report.replace(closed=0, secured=True)
                    return
