"""The rules between what a pilot wishes and what the motors do, and the limits that are faults.

A motor's state is 1 (forward), 0 (off) or -1 (reverse); pairs are (left, right).
"""

import math

import numpy as np

from controller.kernel import LANES, ONE, ZERO, Record, f32, kernel, new_record, part, per_lane
from robot.description import Robot

OWN_FAULTS = ("pushing", "reversing", "chatter")  # those that a controller can cause
FAULTS = ("", *OWN_FAULTS)
PUSHING, REVERSING, CHATTER = f32(1), f32(2), f32(3)
LONG_AGO_TICKS = 1e6
NEVER_TICKS = 1e12

SWITCHGEAR = np.dtype(
    per_lane("wish", "motor", "last_direction", "ticks_in_state", shape=(2,))
    + per_lane("forward_starts", "reverse_starts", "recent_starts", shape=(2,))
    + per_lane("bumped", "pushing_ticks", "reversing_ticks", "fault")
    + [(name, f32) for name in ("hold_ticks", "rest_ticks", "push_limit", "reverse_limit")]
    + [(name, f32) for name in ("starts_per_tick", "burst_starts")]
)


def whole_ticks(seconds: float, tick_hz: float) -> int:
    return math.ceil(round(min(seconds * tick_hz, NEVER_TICKS), 6))


def new_switchgear(robot: Robot) -> Record:
    tick_hz, limits = robot.switching.tick_hz, robot.limits
    return new_record(
        SWITCHGEAR,
        ticks_in_state=LONG_AGO_TICKS,
        hold_ticks=whole_ticks(robot.switching.hold_s, tick_hz),
        rest_ticks=whole_ticks(robot.switching.rest_s, tick_hz),
        push_limit=whole_ticks(limits.push_s, tick_hz),
        reverse_limit=whole_ticks(limits.reverse_s, tick_hz),
        starts_per_tick=limits.cycles_per_minute / 60 / tick_hz,
        burst_starts=limits.burst_cycles,
    )


@part
def _switch_motor(gear: Record, side: int) -> None:
    hold_ticks, rest_ticks, starts_per_tick = gear.hold_ticks, gear.rest_ticks, gear.starts_per_tick
    for lane in range(LANES):
        wish, motor = gear.wish[side, lane], gear.motor[side, lane]
        age, last = gear.ticks_in_state[side, lane], gear.last_direction[side, lane]
        held = (motor != ZERO) & (age < hold_ticks)
        rested_ticks = age if motor == ZERO else ZERO
        resting = (wish * last < ZERO) & (rested_ticks < rest_ticks)
        new = motor if held else ZERO if resting else wish
        started = ONE if (new != motor) & (new != ZERO) else ZERO
        gear.motor[side, lane] = new
        gear.ticks_in_state[side, lane] = age + ONE if new == motor else ONE
        gear.last_direction[side, lane] = last if new == ZERO else new
        gear.forward_starts[side, lane] += started if new > ZERO else ZERO
        gear.reverse_starts[side, lane] += started if new < ZERO else ZERO
        recent = max(gear.recent_starts[side, lane] - starts_per_tick, ZERO)
        gear.recent_starts[side, lane] = recent + started


@part
def _enforce_limits(gear: Record) -> None:
    push_limit, reverse_limit, burst = gear.push_limit, gear.reverse_limit, gear.burst_starts
    for lane in range(LANES):
        left, right = gear.motor[0, lane], gear.motor[1, lane]
        pushing = (gear.bumped[lane] > ZERO) & (left + right > ZERO)
        pushing_ticks = (gear.pushing_ticks[lane] + ONE) * f32(pushing)
        reversing_ticks = (gear.reversing_ticks[lane] + ONE) * f32(left + right < ZERO)
        chatter = max(gear.recent_starts[0, lane], gear.recent_starts[1, lane]) > burst
        fault = CHATTER if chatter else ZERO
        fault = REVERSING if reversing_ticks > reverse_limit else fault
        fault = PUSHING if pushing_ticks > push_limit else fault
        latched = gear.fault[lane]
        fault = latched if latched > ZERO else fault
        gear.pushing_ticks[lane], gear.reversing_ticks[lane] = pushing_ticks, reversing_ticks
        gear.fault[lane] = fault
        gear.motor[0, lane] = ZERO if fault > ZERO else left
        gear.motor[1, lane] = ZERO if fault > ZERO else right


@kernel
def switch(gear: Record) -> None:
    """One tick: from `wish` and `bumped` to `motor`. A fault latches and stops both at once."""
    for side in range(2):
        _switch_motor(gear, side)
    _enforce_limits(gear)


class Switchgear:
    """The switching rules for one robot."""

    def __init__(self, robot: Robot) -> None:
        switch(new_switchgear(robot))  # compiles now, and not on the clock loop
        self._gear = new_switchgear(robot)

    def step(self, wish: tuple[int, int], *, bumped: bool) -> tuple[int, int]:
        self._gear["wish"][:, 0] = wish
        self._gear["bumped"][0] = bumped
        switch(self._gear)
        left, right = self._gear["motor"][:, 0]
        return int(left), int(right)

    def release_hold(self) -> None:
        """Let the next step stop at once: a safety stop or a pause never waits for hold time."""
        running = self._gear["motor"] != 0
        self._gear["ticks_in_state"][running] = LONG_AGO_TICKS

    @property
    def fault(self) -> str:
        """One of FAULTS; empty while all is well."""
        return FAULTS[int(self._gear["fault"][0])]
