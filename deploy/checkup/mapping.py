"""Which wiring explains what a person saw."""

import itertools
from collections.abc import Mapping

from robot.description import Motors, Robot
from robot.wiring import MotorStates, Wiring


def explain_motors(robot: Robot, seen: Mapping[int, MotorStates]) -> Motors | None:
    """An arrangement of the same four relays in which each mask of closed relays does as seen."""
    motors = robot.motors
    inversions = [(), ("left",), ("right",), ("left", "right")]
    candidates = (
        motors.replace(left=order[:2], right=order[2:], inverted=inverted)
        for inverted in inversions
        for order in itertools.permutations((*motors.left, *motors.right))
    )
    for candidate in itertools.chain([motors], candidates):
        wiring = Wiring(robot.replace(motors=candidate))
        if all(wiring.motors(closed) == states for closed, states in seen.items()):
            return candidate
    return None
