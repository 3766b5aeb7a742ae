"""Whatever is wrong with a file, the command says so once, exits with 2 and changes nothing."""

import json
import shutil
from contextlib import chdir
from pathlib import Path

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from deploy.rig import simulated_rig
from drivers.clock import SimulatedClock
from robot.bench import Bench
from robot.recordings.log import HEADER_FILE, TICKS_FILE
from tests.deploy.robots import Stand
from trike.cli import app

SEARCH = "version = 1\n[search]\npopulation = 8\nmax_generations = 2\npass_mark = 0\n"
FILES = {
    "tiny.toml": SEARCH
    + """
[[stages]]
name = "go"
unlocks = ["1x1"]
runs = [{ seconds = 3, goals = [{ rule = "cover", cells = 2 }] }]
""",
    "copy.toml": SEARCH + '[imitate]\nretina = "2x2"\n',
    "robot.toml": 'version = 1\n[camera]\ndriver = "webcam"\n[board]\ndriver = "arduino"\n',
}
EVOLVE, RESUME = "evolve --out new --schedule tiny.toml", "evolve --out run --resume"
IMITATE = "evolve --out new --schedule copy.toml"
EVALUATE = "evaluate run/netlist.json --trials 4"
DEPLOY = "deploy run/netlist.json --yes --seconds 1"
NETLIST, JOB, CHECKPOINT = "run/netlist.json", "run/job.json", "run/checkpoint.json"
READERS = [
    (NETLIST, EVALUATE),
    (NETLIST, DEPLOY),
    ("tiny.toml", EVOLVE),
    ("tiny.toml", f"{EVALUATE} --schedule tiny.toml"),
    *(("robot.toml", f"{line} --robot robot.toml") for line in (EVOLVE, EVALUATE, DEPLOY)),
    (f"log/{HEADER_FILE}", f"{EVOLVE} log"),
    (f"log/{HEADER_FILE}", f"{EVALUATE} --recording log"),
    (JOB, RESUME),
    (CHECKPOINT, RESUME),
]


def trike(line):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("deploy.rig.open_rig", open_bench)
        return CliRunner().invoke(app, [*line.split(), "--json"], catch_exceptions=False)


def open_bench(robot):
    return simulated_rig(Bench(robot, SimulatedClock(), Stand()))


@pytest.fixture(scope="module")
def sound_files(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("sound")):
        for name, text in FILES.items():
            Path(name).write_text(text)
        for label, level in (("free", 200), ("blocked", 40)):
            Path("frames", label).mkdir(parents=True)
            for number in range(8):
                cv2.imwrite(
                    f"frames/{label}/{number}.png", np.full((8, 8, 3), level + number, np.uint8)
                )
        for line in ("evolve --out run --schedule tiny.toml", f"{DEPLOY} --out log"):
            assert (result := trike(line)).exit_code == 0, result.output
        return Path.cwd()


@pytest.fixture(autouse=True)
def in_a_copy(sound_files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(sound_files, tmp_path / "copy"))


def all_files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refusal(line):
    before, result = all_files(), trike(line)
    assert (result.exit_code, result.stdout) == (2, ""), result.output
    *notes, message = result.stderr.replace("\\", "/").splitlines()
    assert message.startswith("error: ")
    assert not any(note.startswith(("error", "Traceback")) for note in notes)
    assert all_files() == before
    return message


def edit(file, field, value):
    data = holder = json.loads(Path(file).read_text())
    *parents, last = field.split(".")
    for name in parents:
        holder = holder[name]
    holder[last] = value
    Path(file).write_text(json.dumps(data))


def newer(content):
    if content.startswith(b"{"):
        return json.dumps(json.loads(content) | {"version": 99, "novelty": 1}).encode()
    return content.replace(b"version = 1", b"version = 99\nnovelty = 1")


DAMAGE = {
    "empty": (lambda content: b"", "is empty"),
    "cut short": (lambda content: content[:17], "is not valid"),
    "binary": (lambda content: bytes(range(256)), "is not valid"),
    "newer": (newer, "version: is 99"),
}


@pytest.mark.parametrize("line", [EVOLVE, RESUME, EVALUATE, DEPLOY, f"{IMITATE} frames"])
def test_the_sound_files_are_accepted(line):
    result = trike(line)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(("file", "line"), READERS)
def test_a_damaged_file_is_named_with_its_cause(file, line, damage):
    spoil, cause = DAMAGE[damage]
    Path(file).write_bytes(spoil(Path(file).read_bytes()))
    assert f"{file}: {cause}" in refusal(line)


@pytest.mark.parametrize(("file", "line"), READERS[:7])
def test_a_missing_file_is_named(file, line):
    Path(file).unlink()
    assert f"{file}: No such file" in refusal(line)


def test_a_missing_job_or_run_is_named():
    Path(JOB).unlink()
    assert "has no job.json" in refusal(RESUME)
    assert "gone: is no folder" in refusal("evolve --out gone --resume")


def test_a_run_that_lost_its_checkpoint_comes_to_the_same_netlist():
    before = all_files()
    Path(CHECKPOINT).unlink()
    assert trike(RESUME).exit_code == 0
    assert all_files() == before


@pytest.mark.parametrize("line", [EVALUATE, DEPLOY])
@pytest.mark.parametrize(
    ("content", "cause"),
    [("[]", "must be a table"), ('{"inputs": [], "outputs": []}', "robot: description: ")],
)
def test_json_that_is_no_netlist_for_a_robot_is_refused(content, cause, line):
    Path(NETLIST).write_text(content)
    assert f"{NETLIST}: {cause}" in refusal(line)


@pytest.mark.parametrize(
    ("file", "field", "value", "line"),
    [
        (NETLIST, "outputs", "drive", EVALUATE),
        (NETLIST, "robot.description.body.radius_m", -1, DEPLOY),
        (NETLIST, "robot.description.version", 2, DEPLOY),
        (NETLIST, "trace.outputs", [[9]] * 24, DEPLOY),
        (NETLIST, "origin.schedule.version", 2, EVALUATE),
        (NETLIST, "origin.looks.backgrounds", "AAAA", EVALUATE),
        (NETLIST, "origin.stages", ["other"], EVALUATE),
        (JOB, "robot.body.speed_m_s", "fast", RESUME),
        (JOB, "seed", -1, RESUME),
        (CHECKPOINT, "netlist.inputs", 3, RESUME),
        (CHECKPOINT, "netlist.robot", {}, RESUME),
        (CHECKPOINT, "stages_done", -5, RESUME),
        (CHECKPOINT, "stages_done", 7, RESUME),
    ],
)
def test_a_bad_value_is_named_with_its_file_and_field(file, field, value, line):
    edit(file, field, value)
    message = refusal(line)
    assert file in message
    assert any(word in message for word in field.split(".")[-2:])


@pytest.mark.parametrize("line", [EVOLVE, f"{EVALUATE} --robot robot.toml", DEPLOY])
def test_a_misspelt_field_of_the_robot_is_named(line):
    Path("robot.toml").write_text(FILES["robot.toml"] + "[body]\nradius = 0.1\n")
    assert "robot.toml: body.radius: unknown field" in refusal(line)


def test_a_checkpoint_with_a_damaged_draft_is_refused():
    edit(CHECKPOINT, "stages_done", 0)
    edit(CHECKPOINT, "standing", {"fitness": [1], "success": [1]})
    edit(CHECKPOINT, "draft", [[0.5]])
    assert f"{CHECKPOINT}: draft" in refusal(RESUME)


def test_a_stage_that_cannot_be_laid_out_is_named_before_a_run_is_begun():
    huge = 'things = [{ name = "rock", shape = "post", radius_m = 3 }]\n'
    Path("tiny.toml").write_text(FILES["tiny.toml"] + huge)
    assert "tiny.toml: " in refusal(EVOLVE)


@pytest.mark.parametrize("line", [EVOLVE, IMITATE, f"{EVALUATE} --recording"])
def test_a_recording_that_is_missing_or_holds_nothing_is_named(line):
    Path("hollow").mkdir()
    Path("log", TICKS_FILE).write_bytes(b"")
    Path("film.mp4").touch()
    for path in Path("frames").rglob("*.png"):
        path.write_bytes(b"no picture")
    for name in ("gone", "hollow", "log", "film.mp4", "frames"):
        assert f"error: {name}" in refusal(f"{line} {name}")


def test_unreadable_frames_are_named_and_skipped():
    spoilt = [Path("frames/free/1.png"), Path("frames/blocked/2.png")]
    spoilt[0].write_bytes(b"")
    spoilt[1].write_bytes(spoilt[1].read_bytes()[:40])
    result = trike(f"{IMITATE} frames")
    assert result.exit_code == 0, result.output
    assert all(f"skipped {path}: " in result.stderr for path in spoilt)
    assert result.stderr.count("skipped") == 2


@pytest.mark.parametrize("out", ["run", "log", "robot.toml", "."])
@pytest.mark.parametrize("line", ["evolve --schedule tiny.toml", DEPLOY])
def test_nothing_is_overwritten(line, out):
    assert f"error: {out}: " in refusal(f"{line} --out {out}")


@pytest.mark.parametrize("option", ["--seed 5", "--schedule copy.toml", "frames"])
def test_a_run_is_not_resumed_as_something_else(option):
    assert "is not the same as you gave now" in refusal(f"{RESUME} {option}")


def test_without_a_folder_named_each_run_gets_a_new_one():
    for folder in ("trike-run", "trike-run-2"):
        summary = json.loads(trike("evolve --schedule tiny.toml").stdout)
        assert Path(summary["netlist"]) == Path(folder, "netlist.json")
    assert "--resume: needs --out" in refusal("evolve --resume")
