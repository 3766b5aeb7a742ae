import json
import math
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tomlkit
from PIL import Image
from typer.testing import CliRunner

from evolve.schedule import read_schedule
from trike.cli import app

needs_poppler = pytest.mark.usefixtures("poppler")
PX_A_MM = 4
SCHEDULE = """
[[stages]]
name = "$é^$"
arena_m = 1.5
start = { x_m = 0.2, y_m = 0.2 }
runs = [{ seconds = 10, goals = [{ rule = "reach", thing = "mat" }] }]
things = [
    { name = "mat", shape = "patch", surface = "food", radius_m = 0.08 },
    { name = "tin", shape = "post", surface = "obstacle", radius_m = 0.02, height_m = 0.05 },
    { name = "lamp", shape = "patch", surface = "=glow", overhead = "bright", radius_m = 0.3 },
    { name = "unseen", shape = "patch" },
]
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    """With a robot twice the usual size."""
    monkeypatch.chdir(tmp_path)
    Path("own.toml").write_text(SCHEDULE, "utf-8-sig")
    Path("robot.toml").write_text("[body]\nradius_m = 0.18\nwheel_base_m = 0.3")


def arena(line="", status=0):
    result = CliRunner().invoke(app, ["arena", *line.split(), "--json"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if result.stdout else result.stderr


def test_materials_come_from_the_schedule_and_fit_the_robot():
    found = arena("--schedule own.toml")
    assert [(m["quantity"], m["item"], m["size"]) for m in found["materials"]] == [
        (1, "floor", "300 cm square"),
        (4, "wall", "300 cm long, 40 cm tall"),
        (1, "food", "32 cm across"),
        (1, "obstacle", "8 cm across, 10 cm tall"),
        (1, "=glow", "120 cm across"),
    ]
    assert "\n'=glow," in Path("arena/materials.csv").read_text("utf-8-sig")
    assert found["notes"] == [
        "Not printed, since it would take over 24 pages: $é^$ 3: lamp, 120 cm across."
    ]


@needs_poppler
@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_printed_props_and_the_ruler_are_true_to_scale(paper):
    arena(f"--schedule own.toml --paper {paper}")
    subprocess.run(["pdftoppm", "-r", str(25.4 * PX_A_MM), "arena/props.pdf", "p"], check=True)
    pages = np.array([Image.open(file) for file in sorted(Path().glob("p-*.ppm"))], np.int16)
    greenness = (pages[..., 1] - pages[..., 0] > 60).sum(axis=(1, 2)) / PX_A_MM**2
    redness = (pages[..., 0] - pages[..., 1] > 60).sum(axis=(1, 2)) / PX_A_MM**2
    assert np.count_nonzero(greenness) == 4
    assert greenness.sum() == pytest.approx(math.pi * 160**2, rel=0.01)
    assert redness.sum() == pytest.approx(math.pi * 80 * 100, rel=0.02)
    for page in pages:
        ink = page[-14 * PX_A_MM : -10 * PX_A_MM, : 114 * PX_A_MM].min(axis=(0, 2)) < 200
        assert np.ptp(np.flatnonzero(ink)) / PX_A_MM == pytest.approx(100, abs=0.5)


@needs_poppler
def test_the_plan_gives_scaled_places_and_times_and_runs_on_to_more_pages():
    crowd = '{ name = "peg", shape = "post", radius_m = 0.01, count = 30 },\n]'
    Path("own.toml").write_text(SCHEDULE.replace("\n]", crowd), "utf-8")
    arena("--schedule own.toml")
    text = subprocess.check_output(["pdftotext", "-raw", "arena/plans.pdf", "-"], encoding="utf-8")
    for words in ("Floor plan: $é^$", "axle 40 cm from the left wall", "in 20 s", "(continued)"):
        assert words in text


def test_it_says_what_it_leaves_out_and_replaces_nothing():
    Path("robot.toml").write_text("[inputs]\nbump_left = 1\nbump_right = 2")
    found = arena("--until light")
    assert "light" not in found["stages"] and "light-sensor" in found["notes"][0]
    assert arena("--until shadow")["files"][0] == str(Path("arena-2/materials.csv"))
    assert "is not empty" in arena("--until shadow --out arena", status=2)
    assert "stages: has none" in arena("--schedule imitate", status=2)


@needs_poppler
def test_the_triangle_and_the_square_print_with_one_area():
    Path("robot.toml").unlink()
    food = read_schedule("default").stages[4].model_dump(exclude_defaults=True, mode="json")
    Path("own.toml").write_text(tomlkit.dumps({"stages": [food]}))
    arena("--schedule own.toml")
    subprocess.run(["pdftoppm", "-r", "50.8", "arena/props.pdf", "p"], check=True)
    pages = np.array([Image.open(file) for file in sorted(Path().glob("p-*.ppm"))], np.int16)
    green_mm2 = (pages[..., 1] - pages[..., 0] > 60).sum(axis=(1, 2)) / 2**2
    assert green_mm2.sum() == pytest.approx(2 * 40_000, rel=0.02)


@pytest.mark.parametrize("stage", ["danger", "changing-maze"])
def test_a_stage_can_be_previewed(stage):
    result = CliRunner().invoke(app, ["preview", stage, "--json"], catch_exceptions=False)
    found = json.loads(result.stdout)
    red, green, blue = np.moveaxis(np.array(Image.open(found["picture"]), np.int16), -1, 0)[:3]
    in_the_camera = ((red > green + 60) & (blue > green + 60))[len(red) // 3 :].any()
    assert in_the_camera == ("danger" in found["built_in"]) == (stage == "danger")
    assert "has no 'dnager'" in CliRunner().invoke(app, ["preview", "dnager"]).stderr
