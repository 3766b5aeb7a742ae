"""The calibration, against bodies whose true values are known."""

import json
from collections import deque
from pathlib import Path

import pytest
from typer.testing import CliRunner

from benchmarks.calibration import BODIES, errors
from deploy.calibration.sitting import Sitting
from deploy.calibration.steps import calibrate
from deploy.calibration.user import User
from deploy.rig import simulated_rig
from robot.description import Body, Camera, Robot
from sim.twin.twin import Twin
from trike import stand_in
from trike.cli import app
from trike.stand_in_user import SimulatedUser, calibrate_stand_in, uncalibrated

pytestmark = pytest.mark.usefixtures("opengl")

LIMITS = {
    "radius_m": 0.006,
    "wheel_base_m": 0.012,
    "speed_m_s": 0.005,
    "reverse_speed_ratio": 0.04,
    "right_to_left_ratio": 0.04,
    "motor_lag_s": 0.07,
    "delay_s": 0.05,
    "height_m": 0.006,
    "tilt_deg": 2,
    "horizontal_view_deg": 5,
    "vertical_view_deg": 5,
}


def too_far_off(found, true):
    return {name: error for name, error in errors(found, true).items() if error > LIMITS[name]}


def sit(true, meddle, only=None):
    """`meddle(prompt)` may give an answer in the simulated user's place."""
    user, prompts = SimulatedUser(stand_in.builder("twin", "study"), true, 0), []

    def answer(prompt):
        prompts.append(prompt)
        if only and prompt.topic not in only:
            return "s"
        return meddle(prompt, user) or user.answer(prompt)

    with simulated_rig(user.bench, uncalibrated(true)) as rig:
        sitting = Sitting(rig, User(answer), save=lambda robot: None)
        return sitting, calibrate(sitting), prompts


@pytest.mark.parametrize(
    ("body", "room"), [("default", "kitchen"), ("wide", "bedroom"), ("uneven", "study")]
)
def test_it_recovers_the_true_body_and_camera(body, room):
    sitting = calibrate_stand_in(stand_in.builder("twin", room), BODIES[body], seed=7)
    assert not too_far_off(sitting.robot, BODIES[body])
    assert not sitting.left_out
    assert sitting.robot.light_sensor.proved == ("dark", "bright")


def test_a_late_camera_is_told_from_a_lagging_motor(monkeypatch):
    prompt_view, pictures = Twin.view, deque(maxlen=6)  # Five frames late, at 15 a second.

    def late_view(twin):
        pictures.append(prompt_view(twin))
        return pictures[0].copy()

    monkeypatch.setattr(Twin, "view", late_view)
    true = Robot(body=Body(motor_lag_s=0.2))
    found = calibrate_stand_in(stand_in.builder("twin", "study"), true, seed=0).robot
    # On average a frame then waits a third of its period for a tick. One tick is allowed for.
    assert found.camera.delay_s == pytest.approx(5 / 15 + 0.02 - 0.1, abs=0.04)
    assert found.body.motor_lag_s == pytest.approx(0.2, abs=0.04)


def test_slipping_wheels_widen_the_wheel_base():
    true = BODIES["default"]
    sitting, *_ = sit(true, lambda prompt, user: "11" if prompt.topic == "wheel-base" else None)
    assert sitting.robot.body.wheel_base_m == pytest.approx(true.body.wheel_base_m, abs=0.01)


def test_slips_are_asked_again_and_an_unlikely_length_is_believed_the_second_time():
    typed = iter(["nine", "9 m", "90", "", "55", "54.5 cm"])
    sitting, failure, prompts = sit(BODIES["default"], lambda *_: next(typed) or " ", ["radius"])
    assert (sitting.robot.body.radius_m, failure) == (0.545, None)
    advice = ["such as", "from 2 cm to 100 cm", "90 cm is unexpected", "such as", "unexpected"]
    assert all(words in prompt.text for words, prompt in zip(advice, prompts[1:6], strict=True))


@pytest.mark.parametrize(
    ("ignored", "step", "cure"),
    [("lay-disc", "camera", "did not see the disc"), ("shadow", "light sensor", "trimmer")],
)
def test_a_step_that_goes_wrong_says_why_and_saves_no_guess(ignored, step, cure):
    sitting, failure, _ = sit(BODIES["uneven"], lambda prompt, _: " " * (prompt.topic == ignored))
    assert cure in sitting.left_out[step]
    assert cure in failure
    assert (sitting.robot.camera.tilt_deg == Camera().tilt_deg) == (step == "camera")
    assert (sitting.robot.light_sensor.proved == ()) == (step == "light sensor")


def test_a_robot_that_does_not_spin_keeps_its_lag(monkeypatch):
    def hold_it(prompt, user):
        if prompt.topic == "spin":
            monkeypatch.setattr(Twin, "drive", lambda *_: None)

    sitting, failure, _ = sit(BODIES["uneven"], hold_it)
    assert "did not come round" in failure
    assert sitting.robot.body.motor_lag_s == Body().motor_lag_s


def test_a_one_pixel_camera_leaves_out_what_needs_pictures():
    true = BODIES["wide"].replace(camera=Camera(driver="cmucam1", height_m=0.2))
    sitting = calibrate_stand_in(stand_in.builder("twin", "study"), true, seed=0)
    assert set(sitting.left_out) == {"tilt and view", "turning"}
    assert set(too_far_off(sitting.robot, true)) == {"motor_lag_s"}


def test_the_command_saves_to_robot_toml_and_keeps_its_comments(tmp_path, monkeypatch):
    true, path = BODIES["uneven"], Path(tmp_path, "my robot.toml")
    path.write_text("# Mine\n[body]\nspeed_m_s = 0.5 # a guess\n")
    user = SimulatedUser(stand_in.builder("twin", "study"), true, 0)
    monkeypatch.setattr("deploy.rig.open_rig", lambda robot: simulated_rig(user.bench, robot))
    monkeypatch.setattr("trike.checking.User", lambda _: User(user.answer))
    line = ["check", "--calibrate", "--json", "--robot", str(path)]
    result = CliRunner().invoke(app, line, "y\n", catch_exceptions=False)
    assert result.exit_code == 0
    assert json.loads(result.stdout)["stopping_distance_m"] == pytest.approx(0.05, abs=0.01)
    assert not too_far_off(Robot.read_toml(path), true)
    assert "# Mine" in path.read_text()
    assert "# a guess" in path.read_text()
