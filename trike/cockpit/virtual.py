"""The cockpit of `trike virtual`: it watches the served robot, and drives it through its ports."""

import threading
import time

from controller.documents import BadInputError
from deploy.pilots import Person
from deploy.rig import open_rig
from deploy.runtime import Runtime
from drivers.cameras.camera import Image
from drivers.clock import SystemClock
from robot.bench import Plant, ServedBench
from robot.description import Robot, Switch
from trike.cockpit.cockpit import Cockpit
from trike.cockpit.scene import Glance, Scene
from trike.running import run_attended

_PICTURE_PERIOD_S = 0.2
_BUTTON_HELD_S = 1.0
_INVITATION = "Drive the virtual robot, or watch while another command uses it."


def with_stop_button(robot: Robot) -> Robot:
    """The page's STOP presses it, which stops a run of any other command."""
    inputs = robot.wired_inputs
    return robot.replace(inputs=inputs.replace(stop=max(inputs.channels.values()) + 1))


class Filmed:
    """A plant that keeps its last view and switches, for other threads to show."""

    def __init__(self, plant: Plant) -> None:
        self.image: Image | None = None
        self.active: dict[Switch, bool] = {}
        self._plant = plant
        self._is_fresh = False

    def advance_to(self, time_s: float) -> None:
        self._plant.advance_to(time_s)

    def drive(self, left: int, right: int) -> None:
        self._plant.drive(left, right)

    def switches(self) -> dict[Switch, bool]:
        self.active = self._plant.switches()
        return self.active

    def view(self) -> Image:
        self.image, self._is_fresh = self._plant.view(), True
        return self.image.copy()

    def refresh(self) -> None:
        """Renders only if the camera has not."""
        self.switches()
        if not self._is_fresh:
            self.view()
        self._is_fresh = False


def attend(
    cockpit: Cockpit, served: ServedBench, plant: Filmed, stopped: threading.Event, seconds: float
) -> None:
    """Offer drives until time is up or a signal comes. Between them the ports are free."""
    end_s = time.monotonic() + seconds
    bench, wiring = served.bench, served.bench.wiring

    def is_over() -> bool:
        return stopped.is_set() or time.monotonic() >= end_s

    def glance() -> Glance:
        closed = wiring.closed_by(bench.board.outputs)
        return Glance(plant.image, closed, wiring.inputs(plant.active))

    with served.lock:
        bench.clock.every(_PICTURE_PERIOD_S, bench.catch_up)
        bench.clock.every(_PICTURE_PERIOD_S, plant.refresh)  # On the thread that renders.
    cockpit.watch(Scene(served.robot, SystemClock(), time.sleep, glance))
    question = _INVITATION
    while not is_over():
        if cockpit.ask(question, "Drive", give_up=is_over):
            try:
                _drive(served.robot, stopped, end_s)
                question = _INVITATION
                continue
            except BadInputError as error:
                question = f"Another command may be using the robot ({error})"
        if cockpit.helm and cockpit.helm.is_stopped:
            bench.stop_pressed = True
            stopped.wait(_BUTTON_HELD_S)
            bench.stop_pressed = False


def _drive(robot: Robot, stopped: threading.Event, end_s: float) -> None:
    with open_rig(robot) as rig:
        if not stopped.is_set():
            outcome = run_attended(Runtime(rig, Person(rig.clock)), end_s - time.monotonic())
            if outcome.stopped_by.startswith("SIG"):
                stopped.set()
