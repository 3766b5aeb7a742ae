"""`trike evaluate --on robot`."""

import json
import math
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from deploy.pilots import NetlistPilot
from evolve.schedule import read_schedule
from robot.bench import serve_bench
from sim.block import Course
from sim.layout import Layout, Placed, Pose
from sim.looks.looks import Looks
from sim.stage import Scale, Thing
from sim.trial import TrialKey, draw_trial
from tests.deploy.processes import PATIENCE_S, guardians_in, wait_for, write_robot
from tests.deploy.robots import Stand, forward_netlist, make_robot, open_benches_instead
from trike import directions, stand_in
from trike.cli import app

SHADOW = read_schedule("default").stages[0]
BRIEF_SCHEDULE = """
[[stages]]
name = "nudge"
things = [{ name = "line", shape = "band", ahead_m = 0.02 }]
runs = [{ seconds = 0.8, goals = [{ rule = "reach", thing = "line" }] }]
"""
EPISODE_SCHEDULE = """
[[stages]]
name = "arms"
maze = { route = ["either"], last_m = 0.6, dead_end_m = 0.6 }
episode = { runs = 4, change_at = [2, 2] }
things = [{ name = "goal", shape = "patch", overhead = "bright", at_maze_end = true }]
runs = [{ seconds = 20, goals = [{ rule = "choose", thing = "goal" }] }]
"""


@pytest.fixture
def benches(tmp_path, monkeypatch):
    opened = open_benches_instead(monkeypatch)
    monkeypatch.chdir(tmp_path)
    forward_netlist(make_robot()).save(Path("netlist.json"))
    return opened


def evaluate(typed, options="--trials 2"):
    line = f"evaluate netlist.json --on robot --stage shadow --out trials --json {options}"
    result = CliRunner().invoke(app, line.split(), typed, catch_exceptions=False)
    return result.exit_code, result.stdout and json.loads(result.stdout), result.stderr


def test_a_pair_passes_only_if_both_runs_do_and_a_spoilt_run_is_repeated(benches):
    status, result, said = evaluate("\n" + "\nr\n" + "\nwhat\nP\n" + "\npass\n" + "\nf\n")
    assert (status, result["stopped_by"]) == (1, None)
    assert result["stages"] == {"shadow": {"success": 0.5, "trials": 2}}
    assert result["simulator"]["shadow"]["trials"] == 512
    assert said.count("Take away the shadow") == 1
    assert benches[0].plant.states == [(1, 1), (0, 0)] * 4


def test_it_goes_on_where_it_stopped_but_only_with_the_same_trials(benches):
    status, result, _ = evaluate("\n\np\nq\n", "--trials 1")
    assert (status, result["stopped_by"], result["stages"]) == (1, "user", {})
    assert "another Netlist" in evaluate("", "--seed 1")[2]
    status, result, said = evaluate("\n\np\n", "--trials 1")
    assert (status, result["stages"]) == (0, {"shadow": {"success": 1, "trials": 1}})
    assert "run 1 of 2" not in said


def test_nothing_moves_without_a_person(benches):
    assert evaluate("\n")[0] == 2
    assert benches[0].plant.drives == []


def test_pushing_fails_the_trial_unasked(benches, monkeypatch):
    monkeypatch.setattr(Stand, "switches", lambda _: {"bump_left": True})
    _, result, said = evaluate("\n" * 4)
    assert result["stages"] == {"shadow": {"success": 0, "trials": 2}}
    assert said.count("fault: pushing") == 2


def test_a_fault_of_the_devices_ends_the_trials_and_scores_nothing(benches, monkeypatch):
    monkeypatch.setattr(Stand, "drive", lambda *_: benches[0].camera.cable.cut())
    status, result, _ = evaluate("\n\n")
    assert (status, result["stopped_by"], result["stages"]) == (1, "camera-stalled", {})


def test_directions_are_in_centimetres_from_the_walls_and_scale_with_the_body():
    shadow = Placed(SHADOW.things[1], 1.0, 0.6, 0, 0.2, math.radians(45))
    layout = Layout(2, 0.2, Pose(0.7, 0.3, math.radians(45)), (shadow,))
    assert directions.setting_up(layout, SHADOW.runs[0])[1:] == [
        "Shadow: all that lies ahead of the robot beyond a line from the left wall 160 cm from "
        "the near wall, to the near wall 160 cm from the left wall.",
        "Robot: the middle of its axle 70 cm from the left wall and 30 cm from the near wall, "
        "aimed at the right wall 160 cm from the near wall.",
    ]
    assert directions.goals(SHADOW.runs[0], layout, Scale(2, 3)) == [
        "It passes if, in 90 s, measured at the middle of its axle:",
        "- it gets 50 cm into the start-line",
        "- it is never 30 cm into the shadow",
        "- it is never in the shadow for 9 s on end",
    ]


def test_a_post_with_no_surface_must_still_be_put_there():
    post = Placed(Thing(name="pole", shape="post"), 1.0, 0.6, 0.05, 0.2, 0)
    layout = Layout(2, 0.2, Pose(0.7, 0.3, 0), (post,))
    assert directions.setting_up(layout, SHADOW.runs[0])[1] == (
        "Pole, solid but unseen, as of clear plastic: 10 cm across and 20 cm tall, "
        "its middle 100 cm from the left wall and 60 cm from the near wall."
    )


def converse(folder):
    """Passes one run, and presses Ctrl-C at the next prompt."""
    line = "evaluate netlist.json --on robot --schedule brief.toml --trials 3 --out trials --json"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-P", "-m", "trike", *line.split()]
    with subprocess.Popen(command, cwd=folder, text=True, **pipes) as process:
        process.stdin.write("\n\np\n")
        process.stdin.flush()
        for said in process.stderr:
            if "trial 2 of 3" in said:
                process.send_signal(signal.SIGINT)
                process.stdin.close()  # A signal just before a read does not interrupt it.
        process.wait(PATIENCE_S)
        wait_for(lambda: not guardians_in(folder))
        return json.loads(process.stdout.read() or "{}")


@pytest.mark.skipif(sys.platform != "linux", reason="needs ptys and /proc")
def test_ctrl_c_loses_no_verdict_on_the_virtual_robot_over_ptys(tmp_path):
    robot = stand_in.serial_robot()
    trial = draw_trial(SHADOW, robot, Looks(), TrialKey(0, "test", 0))
    body = stand_in.builder("virtual", None)(Course(SHADOW, SHADOW.runs[0], robot), trial)
    (tmp_path / "brief.toml").write_text(BRIEF_SCHEDULE)
    forward_netlist(robot).save(tmp_path / "netlist.json")
    with serve_bench(robot, body) as served:
        write_robot(served.robot, tmp_path / "robot.toml")
        # A busy machine can end a run with a fault, which scores nothing.
        result = next(r for _ in range(5) if (r := converse(tmp_path)).get("stages"))
        assert served.bench.motors == (0, 0)
    assert result["stopped_by"] == "SIGINT"
    assert result["stages"] == {"nudge": {"success": 1, "trials": 1}}
    assert body.pose.x_m > trial.layout.start.x_m + 0.05
    [verdict] = json.loads((tmp_path / "trials" / "scoresheet.json").read_text())["verdicts"]
    assert verdict["passed"]


def test_an_episode_keeps_the_neurons_state_and_counts_only_runs_that_can_be_known(
    benches, monkeypatch
):
    resets = []
    monkeypatch.setattr(NetlistPilot, "reset", lambda pilot: resets.append(pilot))
    Path("own.toml").write_text(EPISODE_SCHEDULE)
    typed = "\n" + "\np\n\nr\n" + "\np\n\np\n\nf\n\np\n"
    line = "evaluate netlist.json --on robot --schedule own.toml --trials 1 --json"
    result = CliRunner().invoke(app, line.split(), typed, catch_exceptions=False)
    assert json.loads(result.stdout)["stages"] == {"arms": {"success": 0.5, "trials": 2}}
    assert len(resets) == result.stderr.count("Move the goal") == 2


def test_a_trial_has_only_the_runs_of_its_case(benches):
    line = "evaluate netlist.json --on robot --stage danger --trials 2 --json"
    typed = "\n" + "\np\n\np\n" + "\nf\n"
    result = CliRunner().invoke(app, line.split(), typed, catch_exceptions=False)
    assert json.loads(result.stdout)["stages"] == {"danger": {"success": 0, "trials": 2}}
    said = " ".join(result.stderr.split())
    assert said.count("with a stick") == said.count("the obstacle's look") == 1
    assert "gets 30 cm further from the danger than at the start, within the first 15 s" in said
