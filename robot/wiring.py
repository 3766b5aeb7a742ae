"""From motor states to relays, and from the board's inputs to switches.

A `closed` mask has a 1 for each energised relay, and `levels` are what the board's outputs carry:
the two differ on an active-low module. Bit 0 is channel 1.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from robot.description import SWITCHES, Robot, Switch

MotorStates = tuple[int, int]  # Left and right.
MOTOR_WORDS = {1: "forward", 0: "off", -1: "reverse"}
STOPPED: MotorStates = (0, 0)


@dataclass(frozen=True)
class MotorRelays:
    """One motor's two relays, as masks."""

    first: int  # Forward, or enable.
    second: int  # Reverse, or direction.
    has_enable: bool
    sign: int

    @property
    def both(self) -> int:
        return self.first | self.second

    def closed(self, state: int) -> int:
        reverse = self.both if self.has_enable else self.second
        return {0: 0, 1: self.first, -1: reverse}[state * self.sign]

    def state(self, closed: int) -> int:
        first, second = bool(closed & self.first), bool(closed & self.second)
        return self.sign * (first * (1 - 2 * second) if self.has_enable else first - second)

    def step_towards(self, closed: int, state: int) -> int:
        """This motor's relays after changing at most one. A running motor is stopped first, and
        a direction relay moves only while its enable is open."""
        closed, goal = closed & self.both, self.closed(state)
        if closed == goal:
            return goal
        if self.state(closed):
            return closed & self.second if self.has_enable else 0
        if self.has_enable and (closed ^ goal) & self.second:
            return goal & self.second
        return goal


class Wiring:
    def __init__(self, robot: Robot) -> None:
        motors, inputs = robot.motors, robot.wired_inputs
        has_enable = motors.wiring == "enable-direction"
        self.sides = tuple(
            MotorRelays(_bit(first), _bit(second), has_enable, -1 if side in motors.inverted else 1)
            for side, (first, second) in (("left", motors.left), ("right", motors.right))
        )
        self.off_levels = (1 << robot.board.facts.outputs) - 1 if robot.board.active_low else 0
        self.enable_mask = sum(side.first for side in self.sides if has_enable)
        bits = {name: _bit(channel) for name, channel in inputs.channels.items()}
        self._stop_bit = bits.get("stop", 0)
        self._switch_bits = {switch: bits.get(switch, 0) for switch in SWITCHES}
        self._inverted_bits = sum(self._switch_bits[switch] for switch in set(inputs.inverted))

    def closed(self, motors: MotorStates) -> int:
        return self.sides[0].closed(motors[0]) | self.sides[1].closed(motors[1])

    def motors(self, closed: int) -> MotorStates:
        return self.sides[0].state(closed), self.sides[1].state(closed)

    def levels(self, closed: int) -> int:
        return closed ^ self.off_levels

    def closed_by(self, levels: int) -> int:
        return levels ^ self.off_levels

    def switches(self, inputs: int) -> dict[Switch, bool]:
        """Every switch. One that is not fitted is never active."""
        active = inputs ^ self._inverted_bits
        return {switch: bool(active & bit) for switch, bit in self._switch_bits.items()}

    def stop_pressed(self, inputs: int) -> bool:
        return bool(self._stop_bit & ~inputs)

    def inputs(self, switches: Mapping[Switch, bool], *, stop_pressed: bool = False) -> int:
        """What the board reads from these switches."""
        active = sum(self._switch_bits[switch] for switch, is_on in switches.items() if is_on)
        return active ^ self._inverted_bits | (0 if stop_pressed else self._stop_bit)


def _bit(channel: int) -> int:
    return 1 << channel - 1
