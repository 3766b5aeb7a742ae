"""A robot with its devices open: the real ones, or their emulators on a bench."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from deploy.faults import Fault, blaming_device
from deploy.guardian.messages import Guard, Order
from deploy.guardian.process import ProcessGuard
from deploy.guardian.simulated import SimulatedGuard
from deploy.log import BackgroundLog, Log
from drivers.cameras.camera import Camera, Settings
from drivers.catalogue import open_camera
from drivers.clock import Clock, SimulatedClock, SystemClock
from robot.bench import Bench
from robot.description import Robot
from robot.recordings import Header
from robot.wiring import Wiring

_SECURE_WITHIN_S = 1.5
_GLANCE_S = 0.01


class Rig:
    def __init__(self, robot: Robot, clock: Clock, camera: Camera, guard: Guard) -> None:
        self.robot = robot
        self.clock = clock
        self.camera = camera
        self.guard = guard
        self.wiring = Wiring(robot)
        self.camera_settings: Settings = {}
        self.fault: Fault | None = None  # Once set, nothing runs on this rig again.
        self._order_numbers = itertools.count(1)

    def lock_camera(self) -> None:
        """Let exposure and white balance settle on what the camera sees now, and hold them."""
        with blaming_device("camera"):
            self.camera_settings = self.camera.lock()

    def restore_camera(self, settings: Mapping[str, object]) -> None:
        with blaming_device("camera"):
            self.camera_settings = self.camera.restore(settings)

    def open_log(
        self, folder: Path, purpose: str, netlist_hash: str | None = None, *, dry_run: bool = False
    ) -> Log:
        """A new recording, with the camera's settings as they are now."""
        header = Header(
            robot=self.robot,
            purpose=purpose,
            camera_settings=self.camera_settings,
            netlist_hash=netlist_hash,
            dry_run=dry_run,
        )
        return (Log if isinstance(self.clock, SimulatedClock) else BackgroundLog)(folder, header)

    def disarm(self) -> bool:
        """Open every relay. False if the board has not confirmed it."""
        number = next(self._order_numbers)
        self.guard.send(Order(number=number))
        deadline_s = self.clock.now() + _SECURE_WITHIN_S
        while self.clock.now() < deadline_s:
            report = self.guard.report
            if report.secured and (report.order_number == number or report.fault):
                return True
            self.guard.wait(_GLANCE_S)
        return False


@contextmanager
def open_rig(robot: Robot) -> Iterator[Rig]:
    """The real devices. The board comes first, because a relay may have been left closed."""
    clock = SystemClock()
    with ExitStack() as stack:
        guard = ProcessGuard(robot)
        stack.callback(guard.close)
        with blaming_device("camera"):
            camera = open_camera(robot.camera.driver, robot.camera.connection, clock)
        stack.callback(camera.close)
        stack.callback(guard.close)  # Before the camera, which can take a second.
        yield Rig(robot, clock, camera, guard)


@contextmanager
def simulated_rig(bench: Bench, described_as: Robot | None = None) -> Iterator[Rig]:
    """The same drivers and guardian, on the bench's emulators and its simulated clock.

    `described_as` is what robot.toml says, where that is not how the bench is wired.
    """
    robot, clock = described_as or bench.robot, bench.clock
    with ExitStack() as stack:
        with blaming_device("board"):
            guard = SimulatedGuard(bench, robot)
        stack.callback(guard.close)
        with blaming_device("camera"):
            connection = robot.camera.connection
            camera = open_camera(robot.camera.driver, connection, clock, emulator=bench.camera)
        stack.callback(camera.close)
        yield Rig(robot, clock, camera, guard)
