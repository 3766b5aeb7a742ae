"""The twin, as a body for the device emulators to stand on."""

import math

import numpy as np
from numpy.typing import NDArray

from robot.description import Switch
from sim.block import Course
from sim.layout import Pose
from sim.trial import Trial
from sim.twin.camera import TwinCamera
from sim.twin.chassis import STEP_S, Chassis
from sim.twin.rooms import ROOMS
from sim.twin.scenery import build_scenery

MOTOR_SPREAD, AIM_SPREAD_DEG = 0.10, 2.0
LIGHT_SPREAD, TINT_SPREAD = 0.20, 0.04
DARK_BELOW, BRIGHT_ABOVE = 0.36, 1.8  # against the usual light at the arena's middle


class Twin:
    def __init__(self, room: str, course: Course, trial: Trial) -> None:
        self._room, self._steps, self._motors = room, 0, (0, 0)
        self.place(course, trial)

    def place(self, course: Course, trial: Trial) -> None:
        robot, run, layout = course.robot, course.run, trial.layout.during(course.run)
        shares = {place: run.change_of(place.thing.name).speed for place in layout.things}
        speeds_m_s = {p: share * robot.body.speed_m_s for p, share in shares.items() if share}
        self._names = [thing.name for thing in course.stage.things]

        rng = np.random.default_rng([trial.noise_seed, *b"twin"])
        # A recording or a calibration is one sitting, with everything as it usually is.
        varies = any(trial.lighting[colour] != 1 for colour in ("red", "green", "blue"))
        left, right = (1 + varies * rng.uniform(-MOTOR_SPREAD, MOTOR_SPREAD, 2)).tolist()
        self.motor_strengths = (left, right)
        yaw_deg, tilt_deg = varies * rng.uniform(-AIM_SPREAD_DEG, AIM_SPREAD_DEG, 2)
        self._level = 1 + varies * rng.uniform(-LIGHT_SPREAD, LIGHT_SPREAD)
        light = self._level * (1 + varies * rng.uniform(-TINT_SPREAD, TINT_SPREAD, 3))

        self._chassis = Chassis(robot.body, layout, self.motor_strengths, speeds_m_s)
        self._chassis.drive(*self._motors)
        self._scenery = build_scenery(self._room, layout, robot.camera.height_m, speeds_m_s)
        self._camera = TwinCamera(
            robot.camera, ROOMS[self._room], self._scenery, (yaw_deg, tilt_deg), light, rng
        )

    def advance_to(self, time_s: float) -> None:
        if (due := math.floor(time_s / STEP_S + 0.5) - self._steps) > 0:
            self._chassis.step(due)
            self._steps += due

    def drive(self, left: int, right: int) -> None:
        self._motors = (left, right)
        self._chassis.drive(left, right)

    def view(self) -> NDArray[np.uint8]:
        return self._camera.photograph(self.pose, self._chassis.pitch_rad, self._chassis.moved)

    def switches(self) -> dict[Switch, bool]:
        light = self._level * self._scenery.light_at(self.pose.x_m, self.pose.y_m)
        return {
            "bump_left": self._chassis.bump_left,
            "bump_right": self._chassis.bump_right,
            "dark": light < DARK_BELOW,
            "bright": light > BRIGHT_ABOVE,
        }

    @property
    def pose(self) -> Pose:
        return self._chassis.pose

    def take_contacts(self) -> tuple[bool, set[int]]:
        touched, self._chassis.touched = self._chassis.touched, []
        things = {self._names.index(place.thing.name) for place in touched if place}
        return None in touched, things
