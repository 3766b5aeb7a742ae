"""The switches, and the delay with which they and the camera report."""

import numpy as np

from controller.kernel import (
    LANES,
    ONE,
    ZERO,
    Floats,
    Integers,
    Record,
    Records,
    kernel,
    part,
    per_lane,
)
from robot.description import SWITCHES
from sim.kernels.arena import BRIGHT, COS, SIN, UNLIT, Arena, X, Y, depth_in

MOMENT = np.dtype(per_lane("pose", shape=(4,)) + per_lane("switches", shape=(len(SWITCHES),)))
BUMP_LEFT_ROW, BUMP_RIGHT_ROW, DARK_ROW, BRIGHT_ROW = range(len(SWITCHES))
MOST_FRAMES_LATE = MOST_TICKS_LATE = 2  # of the camera, and of the switches


@kernel
def feel(moment: Record, facts: Record, chassis: Record, arena: Arena) -> None:
    """Note where the robot is now, and what its switches read."""
    pose, switches = moment.pose, moment.switches
    for lane in range(LANES):
        pose[X, lane], pose[Y, lane] = facts.x[lane], facts.y[lane]
        pose[COS, lane], pose[SIN, lane] = facts.cos[lane], facts.sin[lane]
        switches[BUMP_LEFT_ROW, lane] = chassis.bump_left[lane]
        switches[BUMP_RIGHT_ROW, lane] = chassis.bump_right[lane]
        switches[DARK_ROW, lane] = switches[BRIGHT_ROW, lane] = ZERO
    for index in range(len(arena.things)):
        thing, kind = arena.things[index], arena.kinds[index]
        if kind.overhead != UNLIT:
            shape, row = kind.shape, BRIGHT_ROW if kind.overhead == BRIGHT else DARK_ROW
            inset = chassis.bright_inset if kind.overhead == BRIGHT else chassis.dark_inset
            for lane in range(LANES):
                under = depth_in(thing, shape, lane, facts.x[lane], facts.y[lane]) > inset[lane]
                switches[row, lane] = max(switches[row, lane], ONE if under else ZERO)


@part
def moment_at(past: Records, tick: int) -> Record:
    return past[max(tick, 0) % len(past)]


@part
def forget_before(past: Records, tick: int, carried: Floats) -> None:
    """A robot that has been carried has stood for a while where it is now."""
    now = moment_at(past, tick)
    for lane in range(LANES):
        if carried[lane] > ZERO:
            for moment in past:
                for row in range(len(now.pose)):
                    moment.pose[row, lane] = now.pose[row, lane]
                for row in range(len(now.switches)):
                    moment.switches[row, lane] = now.switches[row, lane]


@part
def _pick(target: Floats, lateness: Floats, now: Floats, late: Floats, later: Floats) -> None:
    for lane in range(LANES):
        first, second, third = now[lane], late[lane], later[lane]
        steps = lateness[lane]
        target[lane] = first if steps == ZERO else second if steps == ONE else third


@part
def recall_pose(pose: Floats, past: Records, tick: int, frame_ticks: int, lateness: Floats) -> None:
    """Where each lane was when the picture that arrives now was taken."""
    now, late = moment_at(past, tick), moment_at(past, tick - frame_ticks)
    later = moment_at(past, tick - MOST_FRAMES_LATE * frame_ticks)
    for row in range(len(pose)):
        _pick(pose[row], lateness, now.pose[row], late.pose[row], later.pose[row])


@part
def recall_switches(
    inputs: Floats, input_rows: Integers, past: Records, tick: int, lateness: Floats
) -> None:
    now, late, later = moment_at(past, tick), moment_at(past, tick - 1), moment_at(past, tick - 2)
    for row in range(len(input_rows)):
        if input_rows[row] >= 0:
            target = inputs[input_rows[row]]
            _pick(target, lateness, now.switches[row], late.switches[row], later.switches[row])
