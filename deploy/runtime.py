"""The clock loop: the only way to move a motor.

with open_rig(robot) as rig, rig.open_log(folder, "deploy") as log:
    outcome = Runtime(rig, NetlistPilot(netlist), log).run(seconds=60)
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from deploy.faults import Fault, FaultError, FaultName
from deploy.guardian.messages import Order, Report
from deploy.log import Log
from deploy.pilots import Decision, Pilot, Senses, Still
from deploy.preflight import require_safe_to_arm
from deploy.rig import Rig
from deploy.watch import Watch
from robot.recordings import Driver, Tick
from robot.switching import Switchgear, whole_ticks
from robot.wiring import STOPPED, MotorStates

DEFAULT_SECONDS = 600.0
_PAUSED = Still()
_LIMITS = {
    "pushing": "The robot drove against a bumper for longer than limits.push_s.",
    "reversing": "The robot reversed for longer than limits.reverse_s.",
    "chatter": "A relay switched more often than limits.cycles_per_minute.",
}


@dataclass(frozen=True)
class Snapshot:
    """One tick, as it was."""

    ticks: int
    senses: Senses
    driver: Driver
    decision: Decision
    motors: MotorStates
    label: str | None
    report: Report
    late_s: float
    compute_s: float  # Real time, on a simulated clock too.


@dataclass(frozen=True)
class Outcome:
    ticks: int
    stopped_by: str  # "time", "until", the reason given to `stop`, or a fault's name.
    fault: Fault | None
    relays_open: bool  # False if the board has not confirmed it.


class Runtime:
    """One run. Commands may come from any thread or a signal handler, and count from the next tick.

    In a dry run the pilot decides and is logged, but the robot is never armed.
    """

    def __init__(
        self,
        rig: Rig,
        pilot: Pilot,
        log: Log | None = None,
        *,
        label: str | None = None,
        dry_run: bool = False,
        renew: bool = True,
    ) -> None:
        self.snapshot: Snapshot | None = None  # The newest.
        self.paused = False
        self.label = label
        self._rig = rig
        self.log = log
        self._dry_run = dry_run
        self._renew = renew
        self._period_s = 1 / rig.robot.switching.tick_hz
        self._switchgear = Switchgear(rig.robot)
        self._watch = Watch(rig)
        self._stopped_by: str | None = None
        self._ticks = 0
        self._began_s = self._due_s = 0.0
        self.take_over(pilot)

    def pause(self) -> None:
        """Open the relays. The pilot is not consulted, so its neurons keep their state."""
        self.paused = True

    def resume(self) -> None:
        self.paused = False

    def take_over(self, pilot: Pilot) -> None:
        """Hand the robot to a person, or back."""
        if self._arms(pilot):
            require_safe_to_arm(self._rig.robot)
        self.pilot = pilot

    def set_label(self, label: str | None) -> None:
        self.label = label

    def stop(self, reason: str = "user") -> None:
        self._stopped_by = self._stopped_by or reason

    def run(
        self, seconds: float = DEFAULT_SECONDS, until: Callable[[Snapshot], object] | None = None
    ) -> Outcome:
        """Tick until time is up, `until` is true after a tick, `stop` is called, or a fault.

        `until` runs on the clock loop, so must not wait. The relays open on every way out.
        """
        rig = self._rig
        try:
            if rig.fault is None:
                self._watch.await_fresh_frame()
                self._began_s = self._due_s = rig.clock.now()
                ticks = whole_ticks(seconds, rig.robot.switching.tick_hz)
                rig.guard.keep_time(lambda: self._tick_or_end(ticks * self._period_s, until))
        except FaultError as error:
            rig.fault = error.fault
        except BaseException as error:
            rig.fault = Fault(name="exception", detail=repr(error))
            raise
        finally:
            relays_open = rig.disarm()
            fault = rig.fault = rig.fault or self._fault_after_last_tick()
            stopped_by = fault.name if fault else self._stopped_by or "time"
            if self.log:
                self.log.ending = (stopped_by, fault.detail if fault else "")
        return Outcome(self._ticks, stopped_by, fault, relays_open)

    def _fault_after_last_tick(self) -> Fault | None:
        """A service manager or a shutdown signals both processes at once, which is no fault."""
        fault = self._rig.guard.report.fault
        return None if fault and fault.name == "guardian-lost" and self._stopped_by else fault

    def _arms(self, pilot: Pilot) -> bool:
        return pilot.driver != "paused" and not self._dry_run

    def _tick_or_end(
        self, seconds: float, until: Callable[[Snapshot], object] | None
    ) -> float | None:
        """Returns when the next tick is due."""
        if self._stopped_by or self._due_s - self._began_s > seconds - self._period_s / 2:
            return None
        snapshot = self.snapshot = self._tick()
        if limit := self._switchgear.fault:
            raise FaultError(cast(FaultName, limit), _LIMITS[limit])
        if until and until(snapshot):
            self.stop("until")
            return None
        self._due_s += self._period_s
        now_s = self._rig.clock.now()
        self._watch.check_pace(behind=now_s > self._due_s)
        # Missed ticks are dropped: run in a burst, they would cut the relays' hold time short.
        self._due_s += max(now_s - self._due_s, 0) // self._period_s * self._period_s
        return self._due_s

    def _tick(self) -> Snapshot:
        rig, started_s = self._rig, time.perf_counter()
        pilot, label = _PAUSED if self.paused else self.pilot, self.label
        now_s, armed, report = rig.clock.now(), self._arms(pilot), rig.guard.report
        # The guardian calls any expired order an overrun; the watch knows whose fault it was.
        if report.fault and report.fault.name != "overrun":
            raise FaultError(report.fault.name, report.fault.detail)
        frame = self._watch.look(self._due_s, now_s, armed=armed)
        if report.fault:
            raise FaultError(report.fault.name, report.fault.detail)
        driving = self.snapshot is not None and self.snapshot.motors != STOPPED
        self._watch.check_picture(frame, driving=driving)
        senses = Senses(now_s - self._began_s, frame, rig.wiring.switches(report.inputs))
        decision = pilot.decide(senses)
        motors = self._switch(decision.wish, senses, armed=armed)
        rig.guard.send(Order(motors=motors, expires_s=self._watch.expires_s, renew=self._renew))
        self._ticks += 1
        if self.log:
            self.log.write(self._line(now_s, senses, pilot, decision, motors, label), frame.image)
        times = now_s - self._due_s, time.perf_counter() - started_s
        return Snapshot(self._ticks, senses, pilot.driver, decision, motors, label, report, *times)

    def _switch(self, wish: MotorStates, senses: Senses, *, armed: bool) -> MotorStates:
        if not armed:
            self._switchgear.release_hold()
        return self._switchgear.step(wish if armed else STOPPED, bumped=senses.is_bumped)

    def _line(
        self,
        now_s: float,
        senses: Senses,
        pilot: Pilot,
        decision: Decision,
        motors: MotorStates,
        label: str | None,
    ) -> Tick:
        return Tick(
            time_s=now_s,
            frame_number=senses.frame.number,
            frame_time_s=senses.frame.captured_s,
            switches=senses.switches,
            wish=decision.wish,
            motors=motors,
            relays=self._rig.wiring.closed(motors),
            driver=pilot.driver,
            label=label,
            retina=decision.retina,
            swapped_to=decision.swapped_to,
        )
