"""The virtual robot: one lane of the simulator, as a body for the device emulators to stand on."""

import math
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from controller.kernel import LANES, f32, new_record, new_records
from robot.bench import Plant
from robot.description import SWITCHES, Switch
from robot.eye import COLOUR, as_bytes, colours_in
from robot.recordings.labels import FLOOR
from sim.block import Block, Course
from sim.kernels.camera import photograph
from sim.kernels.motion import move
from sim.kernels.senses import MOMENT, feel
from sim.layout import Pose
from sim.looks.builtin import COLOURS, Colour, fill_in
from sim.looks.looks import Looks
from sim.looks.palette import mix_palette
from sim.trial import Trial

PICTURE_SIZE = (48, 36)
LONGEST_STEP_S = 0.025
ROOM_SPREAD = 0.4  # a room's surfaces vary less than the built-in guesses at any room's

ROOMS: dict[str, dict[str, Colour]] = {
    "workshop": {
        FLOOR: (0.46, 0.40, 0.32),
        "wall": (0.30, 0.42, 0.52),
        "obstacle": (0.72, 0.20, 0.14),
    },
    "playroom": {
        FLOOR: (0.30, 0.42, 0.30),
        "wall": (0.62, 0.30, 0.24),
        "obstacle": (0.15, 0.25, 0.70),
    },
}


class StandIn(Plant, Protocol):
    """A body that can be put into a trial, and that tells the judge what happened."""

    def place(self, course: Course, trial: Trial) -> None:
        """Rebuild the arena, and put the robot at the start, at rest."""

    @property
    def pose(self) -> Pose: ...

    def take_contacts(self) -> tuple[bool, set[int]]:
        """Since the last call: whether it touched a wall, and which of the stage's things."""


def room_looks(room: str, surfaces: list[str]) -> Looks:
    return fill_in(Looks(), surfaces, COLOURS | ROOMS[room], ROOM_SPREAD)


class VirtualRobot:
    def __init__(self, room: str, course: Course, trial: Trial) -> None:
        self._room, self._time_s = room, 0.0
        self._grid = new_records(COLOUR, math.prod(PICTURE_SIZE))
        self._moment = new_record(MOMENT)
        self._course: Course | None = None
        self.place(course, trial)
        # Compile now: a robot that is served in real time cannot wait for it.
        self.view()
        move(self._world.facts, self._world.chassis, self._world.arena, f32(0))

    def place(self, course: Course, trial: Trial) -> None:
        if course is not self._course:
            surfaces = course.stage.surfaces
            self._palette = mix_palette(room_looks(self._room, surfaces), surfaces, PICTURE_SIZE)
        block = Block(course, [trial] * LANES)
        self._course, self._world, self._camera = course, block.world, block.camera(self._palette)
        self._frame = 0
        self._feel()

    def advance_to(self, time_s: float) -> None:
        if steps := math.ceil((time_s - self._time_s) / LONGEST_STEP_S):
            world, step_s = self._world, f32((time_s - self._time_s) / steps)
            for _ in range(steps):
                move(world.facts, world.chassis, world.arena, step_s)
            self._time_s = time_s
            self._feel()

    def drive(self, left: int, right: int) -> None:
        self._world.facts["motor"] = [[left], [right]]

    def view(self) -> NDArray[np.uint8]:
        photograph(self._grid, self._camera, self._world.arena, self._moment["pose"], self._frame)
        self._frame += 1
        return as_bytes(colours_in(self._grid, PICTURE_SIZE)[0])

    def switches(self) -> dict[Switch, bool]:
        return dict(zip(SWITCHES, (self._moment["switches"][:, 0] > 0).tolist(), strict=True))

    @property
    def pose(self) -> Pose:
        x_m, y_m, cos, sin = self._moment["pose"][:, 0].tolist()
        return Pose(x_m, y_m, math.atan2(sin, cos))

    def take_contacts(self) -> tuple[bool, set[int]]:
        facts = self._world.facts
        on_wall, on_post = bool(facts["on_wall"][0]), int(facts["on_post"][0])
        facts["on_wall"] = facts["on_post"] = 0
        return on_wall, {group for group in range(on_post.bit_length()) if on_post >> group & 1}

    def _feel(self) -> None:
        feel(self._moment, self._world.facts, self._world.chassis, self._world.arena)
