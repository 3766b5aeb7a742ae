"""The guardian and the clock loop side by side on a simulated clock, with no threads."""

from collections.abc import Callable

from deploy.guardian.guardian import Guardian
from deploy.guardian.messages import Order, Report
from robot.bench import Bench
from robot.description import Robot


class SimulatedGuard:
    """A Guard. The guardian waits for its board, so it runs in the foreground; a tick never waits,
    so the clock calls it, even in the middle of a call to the board."""

    def __init__(self, bench: Bench, robot: Robot) -> None:
        self._bench = bench
        self._clock = bench.clock
        self._guardian = Guardian(robot, bench.clock, bench.board)
        self._tick_due_s: float | None = None

    @property
    def report(self) -> Report:
        return self._guardian.report

    def send(self, order: Order) -> None:
        self._guardian.order = order

    def wait(self, seconds: float) -> None:
        end_s = self._clock.now() + seconds
        while self._clock.now() < end_s:
            self._serve(end_s)
        self._bench.catch_up()

    def keep_time(self, tick: Callable[[], float | None]) -> None:
        errors: list[BaseException] = []

        def run_tick() -> None:
            if self._tick_due_s is None:
                return
            self._tick_due_s = None
            try:
                self._bench.catch_up()
                self._tick_due_s = tick()
            except BaseException as error:  # Must not unwind the guardian's call to the board.
                errors.append(error)
            if self._tick_due_s is not None:
                self._clock.call_at(self._tick_due_s, run_tick)

        self._tick_due_s = self._clock.now()
        try:
            run_tick()
            while self._tick_due_s is not None:
                self._serve(self._tick_due_s)
        finally:
            self._tick_due_s = None
        if errors:
            raise errors[0]

    def close(self) -> None:
        self._guardian.close()
        self._bench.catch_up()

    def _serve(self, until_s: float) -> None:
        wake_s = min(self._guardian.step(), until_s)
        # A nanosecond more, or rounding could leave the clock just short for ever.
        self._clock.sleep(wake_s - self._clock.now() + 1e-9)
