"""A simulated user, who calibrates a stand-in with a tape measure and knows nothing else of it."""

import dataclasses
import math

import numpy as np

from deploy.calibration.sitting import Sitting
from deploy.calibration.steps import calibrate
from deploy.calibration.user import Prompt, User
from deploy.rig import simulated_rig
from drivers.clock import SimulatedClock
from robot.bench import Bench
from robot.description import Body, Camera, Device, Robot
from sim.block import Course
from sim.layout import Layout, Placed, Pose
from sim.looks.looks import Looks
from sim.stage import Goal, Run, Scale, Stage, Thing
from sim.trial import Trial, TrialKey, draw_trial
from trike.stand_in import Builder

TAPE_ERROR_M, AIM_ERROR_DEG = 0.005, 1.0  # at most
COMING_TO_REST_LAGS = 6

_DISC = Thing(name="disc", shape="patch", surface="disc")
_POST = Thing(name="post", shape="post", surface="obstacle", count=(1, 3))
_SHADOW = Thing(name="shadow", shape="band", surface="shadow", overhead="dark", ahead_m=(0, 0))
_LIGHT = Thing(name="light", shape="patch", surface="light", overhead="bright")
_RUN = Run(seconds=1, goals=(Goal(rule="cover", cells=1),))
_STAGE = Stage(name="calibration", things=(_DISC, _POST, _SHADOW, _LIGHT), runs=(_RUN,))
# In the default body's arena.
_MARK = Pose(0.9, 1.05, 0.0)
_PROPS = {
    "spin": (
        Placed(_POST, 1.3, 1.1, 0.06, 0.2, 0),
        Placed(_POST, 0.7, 1.5, 0.09, 0.15, 0),
        Placed(_POST, 0.6, 0.7, 0.05, 0.25, 0),
    ),
    "shadow": (Placed(_SHADOW, _MARK.x_m - 0.3, _MARK.y_m, 0, 0.2, 0),),
    "lit-patch": (Placed(_LIGHT, _MARK.x_m, _MARK.y_m, 0.15, 0.2, 0),),
}


def uncalibrated(true: Robot) -> Robot:
    """What `trike init` and `trike check` would know: the devices and their wiring."""
    camera = Camera(**true.camera.model_dump(include=set(Device.model_fields)))
    return true.replace(body=Body(), camera=camera)


def calibrate_stand_in(build: Builder, true: Robot, seed: int) -> Sitting:
    """Its findings say what could not be measured, and so kept its default."""
    user = SimulatedUser(build, true, seed)
    with simulated_rig(user.bench, described_as=uncalibrated(true)) as rig:
        sitting = Sitting(rig, User(user.answer), save=lambda robot: None)
        calibrate(sitting)
    return sitting


class SimulatedUser:
    def __init__(self, build: Builder, true: Robot, seed: int) -> None:
        self._true, self._course = true, Course(_STAGE, _RUN, true)
        self._rng = np.random.default_rng([seed, *b"tape"])
        self._scale = Scale.of(true.body).length
        self._key = TrialKey(seed, "calibration", 0)
        self._disc_m = round(true.camera.height_m, 2)
        self._body = build(self._course, self._trial((), 0))
        self.bench = Bench(true, SimulatedClock(), self._body)

    def answer(self, prompt: Prompt) -> str:
        match prompt.topic:
            case "radius":
                return self._tape(self._true.body.radius_m)
            case "wheel-base":
                return self._tape(self._true.body.wheel_base_m)
            case "lens-height":
                return self._tape(self._true.camera.height_m)
            case "disc-width":
                return self._tape(self._disc_m)
            case "distance":
                return self._tape(math.hypot(*self._from_the_mark_m()))
            case "sideways":
                left_m = self._from_the_mark_m()[1]
                return f"{self._tape(abs(left_m))} {'left' if left_m > 0 else 'right'}"
            case "try-again":
                return "skip"  # It has no trimmer to turn, and would do no better a second time.
        self._arrange(prompt)
        return ""

    def _arrange(self, prompt: Prompt) -> None:
        things = tuple(prop.scaled(self._scale) for prop in _PROPS.get(prompt.topic, ()))
        if prompt.spot:
            errors_m = self._rng.uniform(-TAPE_ERROR_M, TAPE_ERROR_M, 2)
            x_m, y_m = self._scale * np.array(_MARK[:2]) + prompt.spot + errors_m
            things = (Placed(_DISC, x_m, y_m, self._disc_m / 2, 0, 0),)
        askew_deg = self._rng.uniform(-AIM_ERROR_DEG, AIM_ERROR_DEG) * (prompt.topic == "line-up")
        self.bench.catch_up()
        self._body.place(self._course, self._trial(things, math.radians(askew_deg)))

    def _trial(self, things: tuple[Placed, ...], heading_rad: float) -> Trial:
        mark = _MARK._replace(heading_rad=heading_rad)
        empty = Layout(_STAGE.arena_m, _STAGE.wall_height_m, mark, ()).scaled(self._scale)
        drawn = draw_trial(_STAGE.replace(things=()), self._true, Looks(), self._key)
        # One sitting has one light.
        lighting = drawn.lighting | dict.fromkeys(("red", "green", "blue"), 1.0)
        layout = empty._replace(things=things)
        return dataclasses.replace(drawn, stage=_STAGE, layout=layout, lighting=lighting)

    def _from_the_mark_m(self) -> tuple[float, float]:
        self.bench.clock.sleep(COMING_TO_REST_LAGS * self._true.body.motor_lag_s)
        self.bench.catch_up()
        x_m, y_m, _ = self._body.pose
        return x_m - self._scale * _MARK.x_m, y_m - self._scale * _MARK.y_m

    def _tape(self, length_m: float) -> str:
        return f"{abs(100 * (length_m + self._rng.uniform(-TAPE_ERROR_M, TAPE_ERROR_M))):.1f} cm"
