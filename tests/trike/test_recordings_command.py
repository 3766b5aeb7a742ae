import json
import subprocess
import sys
from html.parser import HTMLParser

import cv2
import numpy as np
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
    floor, background, retinas, picks, more_retinas = np.array_split(outlined, 5)
    assert picks.sum() > 500
    assert not any(row.any() for row in (floor, background, retinas, more_retinas))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.words = [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.words.append(data)


def test_the_page_stands_alone_offers_each_frame_and_keeps_text_as_text(folder, tmp_path):
    label = '</h2><script>"$rows" & é'
    notes = tmp_path / "a & $b.toml"
    notes.write_text(f"recording = 'arena'\n[[frames]]\nfirst = 4\nlabel = '{label}'", "utf-8")
    assert run(notes, "--sheet", tmp_path / "sheet.HTML").exit_code == 0
    page = Page(tmp_path / "sheet.HTML")
    assert label in page.words and any(f"end of {notes}" in words for words in page.words)
    assert [tag for tag, _ in page.tags].count("script") == 1
    assert all(a["src"].startswith("data:image/") for _, a in page.tags if "src" in a)
    frames = {int(a["data-frame"]): a.get("class") for _, a in page.tags if "data-frame" in a}
    assert frames == dict.fromkeys(range(4)) | dict.fromkeys(range(4, 8), "pickable")


def test_without_a_sheet_the_simulator_is_not_loaded(folder):
    command = [sys.executable, "-X", "importtime", "-c", "from trike.cli import app; app()"]
    done = subprocess.run([*command, "recordings", folder], capture_output=True, check=True)
    assert b"sim.looks.extraction" in done.stderr
    assert b"sim.kernels.camera" not in done.stderr and b"matplotlib" not in done.stderr


def test_the_sheet_never_replaces_a_frame(folder):
    frame = folder / "images" / "0000" / "0000000.png"
    before = frame.read_bytes()
    assert run(folder, "--sheet", frame).exit_code == 2
    assert frame.read_bytes() == before


def test_a_missing_recording_is_bad_input(tmp_path):
    result = run(tmp_path / "absent")
    assert result.exit_code == 2 and "absent: No such file" in result.stderr
