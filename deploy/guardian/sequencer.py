"""Relay changes in a safe order and at a safe pace, however the orders come."""

import math
from dataclasses import dataclass

from robot.wiring import MotorRelays, MotorStates, Wiring

SETTLE_S = 0.03  # One contact has come to rest before the next of the same motor moves.


@dataclass
class _Motor:
    relays: MotorRelays
    changed_s: float = -math.inf
    stopped_s: float = -math.inf
    last_direction: int = 0


class Sequencer:
    """The switching rules count ticks. A late tick or a slow board can bring two orders close
    together, so the rest before reversing is enforced here again, in seconds."""

    def __init__(self, wiring: Wiring, rest_s: float) -> None:
        self.closed = 0
        # Until a change has been read back, it may have been lost, so only a stop may follow it.
        self.confirmed = True
        self._motors = [_Motor(relays) for relays in wiring.sides]
        self._rest_s = rest_s

    def next_step(self, goal: MotorStates, now_s: float) -> tuple[float, int]:
        """When the relays may next change, which may be never, and to what."""
        steps = [self._step(motor, state) for motor, state in zip(self._motors, goal, strict=True)]
        due_s = min(time_s for time_s, _ in steps)
        changes = sum(change for time_s, change in steps if time_s <= max(due_s, now_s))
        return due_s, self.closed ^ changes

    def note_written(self, closed: int, now_s: float) -> None:
        for motor in self._motors:
            if (closed ^ self.closed) & motor.relays.both:
                motor.changed_s, self.confirmed = now_s, False
                if direction := motor.relays.state(self.closed):
                    motor.last_direction, motor.stopped_s = direction, now_s
        self.closed = closed

    def _step(self, motor: _Motor, state: int) -> tuple[float, int]:
        """When this motor's next relay may change, and which that is."""
        after = motor.relays.step_towards(self.closed, state)
        change = after ^ self.closed & motor.relays.both
        if not change:
            return math.inf, 0
        if motor.relays.state(self.closed):
            return -math.inf, change  # A stop is never delayed.
        if not self.confirmed:
            return math.inf, 0
        reverses = motor.relays.state(after) * motor.last_direction < 0
        rested_s = motor.stopped_s + self._rest_s if reverses else -math.inf
        return max(motor.changed_s + SETTLE_S, rested_s), change
