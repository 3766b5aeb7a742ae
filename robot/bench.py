"""A robot's camera and board as emulators, in front of a simulated body."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from controller.documents import BadInputError
from drivers.catalogue import emulate_board, emulate_camera
from drivers.clock import SimulatedClock
from robot.description import Robot, Switch
from robot.wiring import STOPPED, Wiring


class Plant(Protocol):
    """A body in a world. Its time is 0 when the bench is built, and its motors are off."""

    def advance_to(self, time_s: float) -> None:
        """Times never fall, but come at uneven steps and may repeat."""

    def drive(self, left: int, right: int) -> None:
        """The motors' states from now on: 1 is forward, 0 off, -1 reverse."""

    def view(self) -> NDArray[np.uint8]:
        """The camera's whole field of view in RGB, at any size, as a new array."""

    def switches(self) -> dict[Switch, bool]: ...


class Bench:
    def __init__(self, robot: Robot, clock: SimulatedClock, plant: Plant) -> None:
        self.robot = robot
        self.clock = clock
        self.plant = plant
        self.wiring = Wiring(robot)
        self.motors = STOPPED
        self.stop_pressed = False
        self._start_s = clock.now()
        self.board = emulate_board(
            robot.board.driver,
            clock,
            self._inputs,
            off_mask=self.wiring.off_levels,
            connection=robot.board.connection,
        )
        self.board.before_change = lambda: clock.call_at(clock.now(), self.catch_up)
        self.camera = emulate_camera(robot.camera.driver, clock, self._scene)

    @property
    def time_s(self) -> float:
        """The plant's time."""
        return self.clock.now() - self._start_s

    def catch_up(self) -> None:
        """Bring the plant to the present."""
        self.plant.advance_to(self.time_s)
        motors = self.wiring.motors(self.wiring.closed_by(self.board.outputs))
        if motors != self.motors:
            self.motors = motors
            self.plant.drive(*motors)

    def _inputs(self) -> int:
        self.catch_up()
        return self.wiring.inputs(self.plant.switches(), stop_pressed=self.stop_pressed)

    def _scene(self) -> NDArray[np.uint8]:
        self.catch_up()
        return self.plant.view()


@dataclass(frozen=True)
class ServedBench:
    robot: Robot  # With the ports that lead to the bench.
    bench: Bench
    lock: AbstractContextManager[object]  # Hold it to touch the bench or its plant.


@contextmanager
def serve_bench(robot: Robot, plant: Plant) -> Iterator[ServedBench]:
    """A bench on real serial ports and in real time, for any process to open. POSIX only."""
    from drivers.emulators.pty_server import PtyServer

    for section, device in (("camera", robot.camera), ("board", robot.board)):
        if device.facts.link != "serial":
            raise BadInputError(f"{section}.driver: a {device.driver} has no serial port to serve")
    with PtyServer() as server:
        with server.lock:
            bench = Bench(robot, server.clock, plant)
        camera = robot.camera.replace(port=server.serve(bench.camera.cable))
        board = robot.board.replace(port=server.serve(bench.board.cable))
        yield ServedBench(robot.replace(camera=camera, board=board), bench, server.lock)
