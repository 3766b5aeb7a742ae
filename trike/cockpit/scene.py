"""The robot that the cockpit shows, whether or not a run is going on."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Self

from deploy.faults import Fault
from deploy.rig import Rig
from drivers.cameras.camera import Image
from drivers.clock import Clock
from drivers.errors import DeviceError
from robot.description import Robot


class Glance(NamedTuple):
    image: Image | None
    closed: int  # The relays, and the board's inputs, as masks.
    inputs: int
    fault: Fault | None = None


@dataclass(frozen=True)
class Scene:
    robot: Robot
    clock: Clock
    wait: Callable[[float], None]
    glance: Callable[[], Glance]  # Called from any thread.

    @classmethod
    def of(cls, rig: Rig) -> Self:
        def glance() -> Glance:
            image, report = None, rig.guard.report
            with suppress(DeviceError):
                image = rig.camera.latest().image
            return Glance(image, report.closed, report.inputs, rig.fault or report.fault)

        return cls(rig.robot, rig.clock, rig.guard.wait, glance)
