import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from controller.netlist import Netlist
from deploy.rig import simulated_rig
from drivers.clock import SimulatedClock
from evolve.schedule import read_schedule
from robot.bench import Bench
from robot.description import Robot
from robot.embodiment import read_netlist
from sim.block import Course
from sim.looks.looks import Looks
from sim.trial import TrialKey, draw_trial
from trike import stand_in
from trike.cli import app

pytestmark = pytest.mark.usefixtures("opengl")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    out = tmp_path_factory.mktemp("twin") / "demo"
    options = ["--on", "twin", "--until", "shadow", "--trials", "6", "--json", "--out", str(out)]
    result = CliRunner().invoke(app, ["demo", *options], catch_exceptions=False)
    return out, json.loads(result.stdout)


def test_what_evolves_from_the_twins_pictures_drives_the_twin(demo):
    deployed = demo[1]["deployed"]["shadow"]
    assert deployed["trials"] == 6
    assert deployed["success"] >= 0.5


def test_the_netlist_carries_the_very_robot_that_was_saved_beside_it(demo):
    _, body = read_netlist(demo[0] / "netlist.json")
    assert body.description == Robot.read_toml(demo[0] / "robot.toml")


def test_journeys_do_not_depend_on_the_number_of_processes(demo):
    netlist, stage = Netlist.read_json(demo[0] / "netlist.json"), read_schedule("default").stages[0]
    job = (stand_in.builder("twin", "kitchen"), stand_in.serial_robot(), netlist, stage, 0, 3)
    alone = stand_in.drive_trials(*job, processes=1)
    assert len({trial[0].legs[0][-1] for trial in alone}) == 3
    assert stand_in.drive_trials(*job, processes=2) == alone


@pytest.mark.parametrize(
    ("lack", "room", "cure"),
    [
        ("import sys; sys.modules['mujoco'] = None", "study", "-m pip install 'mujoco>="),
        pytest.param(
            "import ctypes.util, os; ctypes.util.find_library = lambda name: None;"
            "os.environ.pop('MUJOCO_GL', None)",
            "study",
            "apt install libegl1",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux may lack OpenGL"),
        ),
        ("pass", "attic", "study, bedroom, kitchen"),
    ],
    ids=["mujoco", "opengl", "room"],
)
def test_what_is_missing_is_named_before_anything_is_written(tmp_path, lack, room, cure):
    program = f"{lack}; from trike.cli import app; app()"
    command = [sys.executable, "-c", program, "demo", "--on", "twin", "--room", room]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 2
    [line] = result.stderr.splitlines()
    assert cure in line
    assert not list(tmp_path.iterdir())


def test_the_demo_evolves_for_the_calibrated_robot_and_reports_the_twin(demo):
    calibrated = Robot.read_toml(demo[0] / "robot.toml")
    evolved_for = read_netlist(demo[0] / "netlist.json")[1].description
    assert (evolved_for.body, evolved_for.camera) == (calibrated.body, calibrated.camera)
    assert calibrated.body != stand_in.serial_robot().body
    assert demo[1]["stages"] == demo[1]["deployed"] != demo[1]["simulator"]


def test_a_twin_that_the_netlist_does_not_fit_is_refused(demo):
    wide = Path(__file__).parents[3] / "examples" / "wide-robot.toml"
    line = ["evaluate", str(demo[0] / "netlist.json"), "--on", "twin", "--robot", str(wide)]
    result = CliRunner().invoke(app, line, catch_exceptions=False)
    assert result.exit_code == 2
    assert "wide-robot.toml: does not fit" in result.stderr


@pytest.mark.parametrize("room", ["study", "bedroom"])
def test_deploy_says_when_the_room_is_not_the_one_recorded(demo, room, tmp_path, monkeypatch):
    robot, stage = stand_in.serial_robot(), read_schedule("default").stages[0]
    trial = draw_trial(stage, robot, Looks(), TrialKey(0, "test", 0))
    body = stand_in.builder("twin", room)(Course(stage, stage.runs[0], robot), trial)
    bench = Bench(robot, SimulatedClock(), body)
    monkeypatch.setattr("deploy.rig.open_rig", lambda robot: simulated_rig(bench, robot))
    monkeypatch.chdir(tmp_path)
    line = ["deploy", str(demo[0] / "netlist.json"), "--seconds", "15", "--json"]
    result = CliRunner().invoke(app, line, "y\n", catch_exceptions=False)
    before, _, during = result.stderr.partition("Arm it?")
    warned = json.loads(result.stdout)["unfamiliar_pictures"]
    assert [warned, before.count("unlike"), during.count("unlike")] == [room != "study"] * 3
