import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from controller.netlist import Netlist
from evolve.schedule import read_schedule
from trike import stand_in
from trike.cli import app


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


def test_journeys_do_not_depend_on_the_number_of_processes(demo):
    netlist, stage = Netlist.read_json(demo[0] / "netlist.json"), read_schedule("default").stages[0]
    job = (stand_in.builder("twin", "kitchen"), stand_in.serial_robot(), netlist, stage, 0, 3)
    alone = stand_in.drive_trials(*job, processes=1)
    assert len({trial[0].path[-1] for trial in alone}) == 3
    assert stand_in.drive_trials(*job, processes=2) == alone


@pytest.mark.parametrize(
    ("lack", "room", "cure"),
    [
        ("import sys; sys.modules['mujoco'] = None", "study", "pip install 'trike[twin]'"),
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
