"""Who decides what the motors should do."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

from controller.netlist import Netlist
from drivers.cameras.camera import Frame, Image
from drivers.clock import Clock
from robot.description import Switch
from robot.embodiment import Brain
from robot.recordings import Driver
from robot.wiring import STOPPED, MotorStates

# A terminal reports no release, only repeats, and the first repeat comes late.
FIRST_PRESS_S, REPEAT_S = 0.5, 0.2


@dataclass(frozen=True)
class Senses:
    time_s: float  # Since the run's first tick.
    frame: Frame
    switches: dict[Switch, bool]

    @property
    def is_bumped(self) -> bool:
        return self.switches["bump_left"] or self.switches["bump_right"]


class Decision(NamedTuple):
    wish: MotorStates
    retina: Image | None = None  # The grid that a Netlist saw.
    swapped_to: int | None = None  # The number of the Version that took over for this tick.


class Pilot(Protocol):
    @property
    def driver(self) -> Driver:
        """Its name in the log. The robot is not armed for one that is "paused"."""

    def decide(self, senses: Senses) -> Decision:
        """Called once a tick. Must not wait."""


class Still:
    """Leaves the robot disarmed, so that it can be held and carried."""

    driver: Driver = "paused"

    def decide(self, senses: Senses) -> Decision:
        return Decision(STOPPED)


class Script:
    driver: Driver = "script"

    def __init__(self, wish: Callable[[Senses], MotorStates]) -> None:
        self._wish = wish

    def decide(self, senses: Senses) -> Decision:
        return Decision(self._wish(senses))


class Person:
    """Drives only for as long as `press` keeps being called, from any thread."""

    driver: Driver = "person"

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._held = (STOPPED, -math.inf)  # The wish, and when it lapses.

    def press(self, wish: MotorStates) -> None:
        lasts_s = REPEAT_S if wish == self._wish else FIRST_PRESS_S
        self._held = (wish, self._clock.now() + lasts_s)

    def decide(self, senses: Senses) -> Decision:
        return Decision(self._wish)

    @property
    def _wish(self) -> MotorStates:
        wish, lapses_s = self._held
        return wish if self._clock.now() < lapses_s else STOPPED


@dataclass(frozen=True)
class Version:
    """One of a run's Netlists, ready to drive. The log knows it by its number."""

    netlist: Netlist
    number: int
    brain: Brain

    @classmethod
    def of(cls, netlist: Netlist, number: int) -> Self:
        return cls(netlist, number, Brain(netlist))


class NetlistPilot:
    """Compiles when it is made. The neurons keep their state from run to run until `reset`."""

    driver: Driver = "netlist"

    def __init__(self, netlist: Netlist) -> None:
        self.version = self._wanted = self._first = Version.of(netlist, 0)
        self.netlist_hash = hashlib.sha256(netlist.model_dump_json().encode()).hexdigest()

    @property
    def brain(self) -> Brain:
        return self.version.brain

    def reset(self) -> None:
        self.version = self._wanted = self._first
        self.brain.reset()

    def swap(self, version: Version) -> None:
        """From any thread, for a Netlist that `fit_robot` has passed. It takes over just before
        the next decision, with the state of the neurons that it shares."""
        self._wanted = version

    def decide(self, senses: Senses) -> Decision:
        wanted, swapped_to = self._wanted, None
        if wanted is not self.version:
            wanted.brain.carry_on_from(self.brain)
            self.version, swapped_to = wanted, wanted.number
        grid = self.brain.retina.shrink(senses.frame.image)
        return Decision(self.brain.step(grid, senses.switches), grid, swapped_to)
