"""Time, real or simulated. Every driver and emulator is handed a clock."""

import heapq
import itertools
import threading
import time
from collections.abc import Callable
from typing import Protocol

Action = Callable[[], None]


class Clock(Protocol):
    def now(self) -> float:
        """Seconds since an arbitrary moment. Never runs backwards."""

    def sleep(self, seconds: float) -> None:
        """Let time pass. A negative time is none."""

    def every(self, period_s: float, action: Action) -> Action:
        """Repeat `action` in the background, and return the function that stops it.

        `action` must not call `sleep`.
        """


class SystemClock:
    """The monotonic clock, which all processes of a machine share."""

    def now(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(max(seconds, 0.0))

    def every(self, period_s: float, action: Action) -> Action:
        stopped = threading.Event()

        def repeat() -> None:
            while not stopped.wait(period_s):
                action()

        def stop() -> None:
            stopped.set()
            thread.join(timeout=1.0)  # A read from a stalled webcam can hang for 10 s.

        thread = threading.Thread(target=repeat, daemon=True)
        thread.start()
        return stop


class SimulatedClock:
    """Time passes only in `sleep`, which runs what falls due, each at its own moment.

    A driver that waits for a reply sleeps, so a call to a board advances this clock.
    """

    def __init__(self, start_s: float = 0.0) -> None:
        self._now_s = start_s
        self._due: list[tuple[float, int, Action]] = []
        self._order = itertools.count()

    def now(self) -> float:
        return self._now_s

    def sleep(self, seconds: float) -> None:
        end_s = self._now_s + max(seconds, 0.0)
        while self._due and self._due[0][0] <= end_s:
            time_s, _, action = heapq.heappop(self._due)
            self._now_s = max(self._now_s, time_s)
            action()
        self._now_s = max(self._now_s, end_s)

    def call_at(self, time_s: float, action: Action) -> None:
        heapq.heappush(self._due, (time_s, next(self._order), action))

    def every(self, period_s: float, action: Action) -> Action:
        running = True

        def repeat() -> None:
            if running:
                action()
                self.call_at(self._now_s + period_s, repeat)

        def stop() -> None:
            nonlocal running
            running = False

        self.call_at(self._now_s + period_s, repeat)
        return stop
