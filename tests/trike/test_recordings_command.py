import json

import cv2
import pytest
from typer.testing import CliRunner

from tests.sim.looks.scenes import Room
from trike.cli import app


def run(*arguments):
    return CliRunner().invoke(app, ["recordings", *map(str, arguments)])


@pytest.fixture
def folder(tmp_path):
    Room().record(tmp_path / "arena", ["obstacle"], count=4, floors=4)
    return tmp_path / "arena"


def test_it_counts_frames_and_names_what_is_wrong(folder):
    broken = folder / "images" / "0000" / "0000001.png"
    broken.write_bytes(broken.read_bytes()[:500])
    (folder / "ending.json").unlink()
    facts = json.loads(run(folder, "--json").stdout)
    assert (facts["frames"], facts["skipped"]) == (7, 1)
    assert facts["labels"] == {"floor": 3, "obstacle": 4}
    assert facts["surfaces"] == {"obstacle": {"found": 4, "examined": 4}}
    words = run(folder).stdout
    assert f"skipped: {broken}" in words and "killed" in words


def test_the_sheet_outlines_the_picks(folder, tmp_path):
    (folder / "notes.toml").write_text("[[frames]]\nfirst = 4\nlabel = '$\\frac$ é'", "utf-8")
    assert run(folder, "--sheet", tmp_path / "sheet.png").exit_code == 0
    outlined = (cv2.imread(str(tmp_path / "sheet.png")) == (0, 255, 0)).all(axis=-1)
    third = len(outlined) // 3
    assert outlined[2 * third :].sum() > 500 and not outlined[: 2 * third].any()


def test_the_sheet_never_replaces_a_frame(folder):
    frame = folder / "images" / "0000" / "0000000.png"
    before = frame.read_bytes()
    assert run(folder, "--sheet", frame).exit_code == 2
    assert frame.read_bytes() == before


def test_a_missing_recording_is_bad_input(tmp_path):
    result = run(tmp_path / "absent")
    assert result.exit_code == 2 and "absent: No such file" in result.stderr
