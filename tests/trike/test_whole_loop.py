"""The tutorial's own commands, as real processes, against `trike virtual`."""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from PIL import Image

from tests.manual import ROOT, commands_in

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs ptys")

TRIKE = [sys.executable, "-P", "-m", "trike"]
TUTORIAL = commands_in(ROOT / "docs" / "tutorial.md")
SURFACES = ["floor", "wall", "shadow", "obstacle", "light"]
NEED_A_PERSON = [["init"], ["check"], ["check", "--calibrate"]]
PATIENCE_S = 240
ATTEMPTS = 4  # A loaded machine misses ticks, and the runtime rightly stops with a fault.


@contextmanager
def started(folder, *arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*TRIKE, *arguments], cwd=folder, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


def read_until(process, words):
    """False if the process ends first. Prompts end with no newline."""
    heard = ""
    while not heard.endswith(words):
        if not (letter := process.stderr.read(1)):
            print(heard)
            return False
        heard += letter
    return True


def type_line(process, line=""):
    print(line, file=process.stdin, flush=True)


def summary_of(process, typed=None):
    output, errors = process.communicate(typed, timeout=PATIENCE_S)
    print(errors)
    assert "Traceback" not in errors
    return json.loads(output or "{}") | {"status": process.returncode}


class Reader:
    """Runs a command of the tutorial, given its first words and the options that shorten it."""

    def __init__(self):
        self.followed = []

    def command(self, start):
        (arguments,) = (a for a in TUTORIAL if " ".join(a).startswith(start))
        self.followed.append(arguments)
        return arguments

    def run(self, folder, start, *shortened, typed=""):
        with started(folder, *self.command(start), *shortened, "--json") as process:
            return summary_of(process, typed)


def move_by_hand(virtual, line, answer):
    type_line(virtual, line)
    assert read_until(virtual, answer)


def record_guided(reader, virtual, folder):
    shutil.rmtree(folder / "recording", ignore_errors=True)
    move_by_hand(virtual, "show floor", "many places.")
    with started(folder, *reader.command("record "), "--seconds", "3", "--json") as record:
        if read_until(record, "Press Enter."):
            type_line(record)
        for surface in SURFACES:
            if read_until(record, "S skips this surface."):
                move_by_hand(virtual, f"show {surface}", "many places.")
                type_line(record)
            if read_until(record, "R redoes it."):
                type_line(record)
        return summary_of(record)


def drive(reader, virtual, folder):
    shutil.rmtree(folder / "drive", ignore_errors=True)
    move_by_hand(virtual, "stage shadow", "for shadow.")
    return reader.run(folder, "deploy netlist.json --seconds", "--seconds", "4", typed="y\n")


def patiently(attempt):
    for _ in range(ATTEMPTS):
        if (summary := attempt())["status"] == 0:
            break
    return summary


@pytest.fixture(scope="module")
def loop(tmp_path_factory):
    """Three folders, with only the recording and the Netlist carried between them."""
    ports, recorder, workstation, driver = (tmp_path_factory.mktemp("computer") for _ in range(4))
    reader, did = Reader(), {}
    with started(ports, *reader.command("virtual")) as virtual:
        assert read_until(virtual, "To move it by hand")
        for folder in (recorder, driver):  # Where the ports are, as `trike init` would say.
            shutil.copy(ports / "robot.toml", folder)
        did["files"] = reader.run(recorder, "files")
        did["check"] = patiently(lambda: reader.run(recorder, "check --no-motors"))
        did["arena"] = reader.run(recorder, "arena", "--until", "shadow")
        did["record"] = patiently(lambda: record_guided(reader, virtual, recorder))
        did["recordings"] = reader.run(recorder, "recordings")

        shutil.move(recorder / "recording", workstation)
        did["evolve"] = reader.run(workstation, "evolve", "--until", "shadow")
        did["evaluate"] = reader.run(workstation, "evaluate", "--trials", "50")
        did["report"] = reader.run(workstation, "report", "--trials", "20")

        shutil.move(workstation / "run" / "netlist.json", driver)
        shutil.rmtree(workstation)
        dry_run = "deploy netlist.json --dry-run"
        did["dry run"] = patiently(lambda: reader.run(driver, dry_run, "--seconds", "1"))
        did["deploy"] = patiently(lambda: drive(reader, virtual, driver))
    did["replay"] = reader.run(driver, "replay")
    return SimpleNamespace(did=did, followed=reader.followed, ports=ports)


def test_every_step_of_the_tutorial_succeeds(loop):
    assert {step: done for step, done in loop.did.items() if done["status"]} == {}
    assert [command for command in TUTORIAL if command not in loop.followed] == NEED_A_PERSON
    assert not list(loop.ports.iterdir())


def test_guided_recording_sees_each_surface_that_the_hand_shows(loop):
    recording = loop.did["recordings"]
    assert list(recording["labels"]) == SURFACES
    assert recording["repeated"] == 0
    assert set(recording["surfaces"]) == set(SURFACES[1:])
    for surface, frames in recording["surfaces"].items():
        assert frames["found"] > frames["examined"] / 2, surface


def test_replay_gives_the_same_relay_states_at_every_tick(loop):
    replay = loop.did["replay"]
    assert replay["ticks"] == loop.did["deploy"]["ticks"] > 0
    assert replay["changes"] and replay["exact_inputs"] and not replay["dry_run"]
    assert replay["mismatches"] == 0


def test_the_reference_names_every_json_key(loop):
    reference = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    for step, summary in loop.did.items():
        name = "deploy" if step == "dry run" else step
        section = reference.split(f"## trike {name}\n")[1].split("\n## ")[0]
        assert [key for key in summary if f"`{key}`" not in section] == ["status"], step


def test_the_demo_saves_a_netlist_and_a_picture_of_its_paths(tmp_path):
    with started(tmp_path, "demo", "--until", "shadow", "--json") as process:
        demo = summary_of(process)
    assert demo["status"] == 0
    assert list(demo["stages"]) == list(demo["deployed"]) == ["shadow"]
    assert demo["stages"]["shadow"]["success"] >= 0.9
    assert demo["stages"]["shadow"]["trials"] >= 200
    assert json.loads((tmp_path / demo["netlist"]).read_text(encoding="utf-8"))["version"]
    with Image.open(tmp_path / demo["picture"]) as picture:
        assert min(picture.size) > 200
        assert len(picture.convert("RGB").getcolors(2**24)) > 10
