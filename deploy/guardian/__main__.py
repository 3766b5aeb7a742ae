"""The guardian's process. In come a Robot and then Orders, out go Reports, as JSON lines."""

import os
import sys
import threading
import time
from contextlib import suppress

from deploy.faults import Fault
from deploy.guardian.guardian import Guardian
from deploy.guardian.messages import Order, Report
from deploy.signals import on_stop_signals
from drivers.clock import SystemClock
from drivers.errors import DeviceError
from robot.description import Robot

SECURE_WITHIN_S = 1.0
RECONNECT_WITHIN_S = 600.0
_SHORTEST_SLEEP_S = 1.0


def main() -> None:
    robot = Robot.model_validate_json(sys.stdin.buffer.readline())
    try:
        guardian = Guardian(robot, SystemClock())
    except DeviceError as error:
        _tell(Report(fault=Fault(name="board-lost", detail=str(error))))
        return

    def on_signal(name: str) -> None:
        guardian.latch("guardian-lost", f"The guardian was sent {name}.")
        signalled.append(name)

    signalled: list[str] = []
    news, orphaned = threading.Event(), threading.Event()
    threading.Thread(target=_listen, args=(guardian, news, orphaned), daemon=True).start()
    try:
        with on_stop_signals(on_signal):
            while not (orphaned.is_set() or signalled):
                _serve(guardian, news)
            _wind_down(guardian, news, signalled)
    finally:
        guardian.close()


def _listen(guardian: Guardian, news: threading.Event, orphaned: threading.Event) -> None:
    """The pipe closes however the control process ends."""
    try:
        for line in sys.stdin.buffer:
            guardian.order = Order.model_validate_json(line)
            news.set()
    finally:
        guardian.order = Order(number=guardian.order.number)
        orphaned.set()
        news.set()


def _serve(guardian: Guardian, news: threading.Event) -> None:
    news.clear()
    slept_s = _time_asleep_s()
    wake_s = guardian.step()
    _tell(guardian.report)
    news.wait(wake_s - time.monotonic())
    if _time_asleep_s() - slept_s > _SHORTEST_SLEEP_S:
        guardian.latch("overrun", "The computer was suspended.")


def _wind_down(guardian: Guardian, news: threading.Event, signalled: list[str]) -> None:
    """Stay until the relays are open. A board that holds them may be plugged in again."""
    began_s = time.monotonic()
    while not guardian.report.secured:
        lingers = guardian.awaits_reconnection and not signalled
        if time.monotonic() - began_s > (RECONNECT_WITHIN_S if lingers else SECURE_WITHIN_S):
            return
        _serve(guardian, news)


def _time_asleep_s() -> float:
    """Jumps when the computer wakes, since the monotonic clock stands still in its sleep."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME) - time.monotonic()
    return time.time() - time.monotonic()


def _tell(report: Report) -> None:
    with suppress(OSError):  # Nobody may be listening any more.
        os.write(sys.stdout.fileno(), report.model_dump_json().encode() + b"\n")


if __name__ == "__main__":
    main()
    os._exit(0)  # The listener still holds standard input, which a normal exit would wait for.
