"""What pages may do to one run, and when their silence ends it."""

import math
from collections.abc import Sequence

from deploy.faults import FaultError, patience_s
from deploy.pilots import Person
from deploy.runtime import Runtime, Snapshot
from drivers.clock import Clock
from robot.description import Robot
from robot.switching import whole_ticks
from robot.wiring import STOPPED, MotorStates
from trike.cockpit.messages import Message

STANDING_SILENCE_S = 3.0  # Allowed while nothing can move.


class Helm:
    """Any page may stop, pause or label. The first to start, resume or drive the run owns it: no
    other can set it moving, and it lasts only while that page is heard."""

    def __init__(self, robot: Robot, clock: Clock, labels: Sequence[str] = ()) -> None:
        self.runtime: Runtime | None = None
        self.owner: int | None = None
        self.heard_s = -math.inf
        self.is_stopped = False
        self.can_drive = False
        self._clock = clock
        self._labels = [None, *labels] if labels else []
        self._person = Person(clock)
        self._wish: MotorStates = STOPPED
        self._owner_left = False
        tick_hz = robot.switching.tick_hz
        # Silence is noticed at a tick, so the tick that it may wait for is taken off.
        self._silence_s = patience_s(robot) - 1 / tick_hz
        hold_s = whole_ticks(robot.switching.hold_s, tick_hz) / tick_hz
        self._holds_too_long = hold_s > patience_s(robot)

    def take(self, runtime: Runtime) -> None:
        """What pages did between the start and now still counts."""
        self._own_pilot = runtime.pilot
        self.can_drive = runtime.pilot.driver != "paused"
        self.runtime = runtime
        if self.is_stopped:
            runtime.stop()
        if self._owner_left or (self.can_drive and self.is_lagging):
            runtime.pause()

    @property
    def is_lagging(self) -> bool:
        """Whether the owner's news is too old to move on."""
        return self.owner is not None and self._clock.now() - self.heard_s > self._silence_s

    def claim(self, message: Message) -> bool:
        """Whether this message may set the robot going. One that was held up may not."""
        age_s = self._clock.now() - message.seen_s
        limit_s = STANDING_SILENCE_S if message.action == "answer" else self._silence_s
        if self.owner not in (None, message.page) or not 0 <= age_s <= limit_s:
            return False
        self.heard_s = max(self.heard_s, message.seen_s)
        self.owner = message.page
        return True

    def obey(self, message: Message) -> None:
        is_owner = message.page == self.owner
        if is_owner and message.seen_s <= self._clock.now():
            self.heard_s = max(self.heard_s, message.seen_s)
        self.is_stopped |= message.action == "stop"
        self._owner_left |= is_owner and message.action == "leave"
        if (runtime := self.runtime) is None:
            return
        if self.is_stopped:
            runtime.stop()
        elif self._owner_left or (message.action == "pause" and self.can_drive):
            runtime.pause()
        elif message.action == "label" and 0 <= message.choice < len(self._labels):
            runtime.set_label(self._labels[message.choice])
        elif message.action == "go" and self.can_drive and self.claim(message):
            runtime.take_over(self._own_pilot)
            runtime.resume()
        if self.can_drive and not self._owner_left:
            self._steer(runtime, message)

    def require_contact(self, snapshot: Snapshot) -> None:
        """Runs on the clock loop after each tick, so it depends on no other thread or process."""
        if self.owner is None or self.is_stopped:
            return
        can_move = snapshot.driver == "netlist" or any((*snapshot.motors, *self._wish))
        silent_s = self._clock.now() - self.heard_s
        if self._owner_left:
            raise FaultError("cockpit-lost", "The page in charge was closed or disconnected.")
        if (can_move and self.is_lagging) or silent_s > STANDING_SILENCE_S:
            raise FaultError(
                "cockpit-lost",
                f"The page in charge was silent for {silent_s:.2f} s. Keep it on the screen, and "
                "stay near the Wi-Fi.",
            )

    def _steer(self, runtime: Runtime, message: Message) -> None:
        """Only a new press takes over, so a key that is still held cannot undo a pause."""
        is_moving = message.wish != STOPPED and self.claim(message)
        if message.page != self.owner:
            return
        was_held, self._wish = self._wish != STOPPED, message.wish
        self._person.press(message.wish if is_moving else STOPPED)
        if is_moving and not was_held and message.action == "steer":
            runtime.take_over(self._person)
            runtime.resume()
        elif was_held and not is_moving and self._holds_too_long and runtime.pilot is self._person:
            runtime.pause()  # Which waits for no hold time.
