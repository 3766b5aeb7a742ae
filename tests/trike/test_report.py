import base64
import csv
import json
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from evolve.checkpoint import Growth
from evolve.growth import Grower
from evolve.problem import FINAL
from evolve.run import Result
from sim.simulator import Entrant, Simulator
from sim.trial import TrialKey
from trike.cli import app
from trike.report.filming import film
from trike.report.run_folder import RunFolder
from trike.report.scores import wilson

NAME = "=<b>$x^$ 光/&"
SCHEDULE = f"""
[search]
population = 16
max_generations = 6
target = 1.0
pass_mark = 0

[[stages]]
name = "_go"
needs = [["1x1"]]
start = {{ x_m = 0.3, y_m = 1, heading_deg = 0 }}
things = [{{ name = "line", shape = "band", ahead_m = [0.2, 0.7] }}]
runs = [{{ seconds = 3, goals = [{{ rule = "reach", thing = "line" }}] }}]

[[stages]]
name = "{NAME}"
needs = [["2x2"]]
unlocks = ["steering"]
things = [{{ name = "tin", shape = "post", surface = "obstacle", ahead_m = [0.3, 0.6] }}]
runs = [{{ seconds = 21, goals = [{{ rule = "avoid", thing = "tin" }}] }}]
"""


def trike(*words, status=0):
    result = CliRunner().invoke(app, [*map(str, words), "--json"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if result.stdout else result.stderr


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "tiny.toml").write_text(SCHEDULE, "utf-8")
    words = "evolve", "--schedule", folder / "tiny.toml", "--out", folder / "run"
    trike(*words, "--until", "_go")
    shutil.copytree(folder / "run", folder / "unfinished")
    evolved = trike(*words, "--resume")
    return folder / "run", evolved, trike("report", folder / "run")


def test_its_figures_are_those_of_evolve(run):
    folder, evolved, reported = run
    successes = [stage["success"] for stage in evolved["stages"].values()]
    assert [stage["success"] for stage in reported["stages"].values()] == successes
    assert 0 < successes[0] < 1 and reported["finished"]
    first, *_, last = (list(row.values()) for row in rows_of(folder / "report/kept.csv"))
    assert first == ["(no module)", "0.0", "1.0"]
    assert list(map(float, last[1:])) == pytest.approx(successes, abs=1e-6)
    generations = [int(row["generation"]) for row in rows_of(folder / "report/history.csv")]
    assert generations == sorted(generations) and generations[-1] > 6


def test_the_page_stands_alone_and_names_stay_text(run):
    out = run[0] / "report"
    page = (out / "report.html").read_text("utf-8")
    assert "<b>" not in page and "=&lt;b&gt;$x^$ 光/&amp;" in page
    assert all(source.startswith("data:") for source in re.findall(r'(?:src|href)="(.*?)"', page))
    for name in ("success", "history", "kept", "paths", "wear", "network"):
        assert base64.b64encode((out / f"{name}.svg").read_bytes()).decode() in page
        words = "".join(ElementTree.parse(out / f"{name}.svg").getroot().itertext())
        assert "_go" in words and (NAME in words or name == "network")
    assert [row["stage"] for row in rows_of(out / "success.csv")] == ["_go", f"'{NAME}"]
    assert f"'{NAME}" in rows_of(out / "kept.csv")[0]
    lengths = [Image.open(gif).n_frames for gif in sorted(out.glob("*.gif"))]
    assert len(lengths) == 3 and min(lengths) > 1 and lengths[2] == lengths[0] + lengths[1]


def test_a_film_is_the_trial_that_was_scored(run):
    folder = RunFolder.read(run[0])
    simulator = Simulator(folder.job.robot, folder.job.looks, folder.job.schedule.stages)
    entrant, keys = Entrant(folder.netlist), [TrialKey(0, FINAL, n) for n in range(12)]
    for stage in folder.stages:
        films = [runs[0] for runs in film(simulator, entrant, stage, keys)]
        scored = simulator.run(entrant, stage, keys)
        assert [each.journey.succeeded for each in films] == scored.success[0].tolist()
        assert [round(10 * each.times_s[-1]) for each in films] == scored.ticks[0].tolist()
        assert all(len(each.journey.legs[0]) == len(each.views) + 1 for each in films)


def test_an_unfinished_run_is_reported_and_no_report_is_replaced(run):
    folder = run[0].with_name("unfinished")
    found = trike("report", folder, "--trials", 8)
    assert (found["finished"], list(found["stages"])) == (False, ["_go"])
    assert "is not empty" in trike("report", folder, "--out", folder / "report", status=2)
    (folder / "checkpoint.json").unlink()
    found = trike("report", folder)
    assert (found["files"], found["stages"]) == ([str(folder / "report-2/report.html")], {})
    assert "job.json" in trike("report", folder / "report", status=2)


def test_a_run_killed_before_its_first_module_is_reported(run, tmp_path):
    job = RunFolder.read(run[0]).job
    shutil.copy(run[0] / "job.json", tmp_path)
    begun = next(Grower(job.problem(), job.schedule.search_for, job.seed).grow(Growth(), 1))
    (tmp_path / "checkpoint.json").write_text(begun.model_dump_json(), "utf-8")
    found = trike("report", tmp_path, "--trials", 1)
    assert (found["finished"], found["stages"]["_go"]["success"]) == (False, 0)


def test_imitation_is_reported_action_by_action(tmp_path):
    random = np.random.default_rng(0)
    for label, count, red in (("free", 40, 0), ("blocked", 20, 25)):
        (tmp_path / "stills" / label).mkdir(parents=True)
        for number in range(count):
            pixels = random.integers(60, 160, (2, 2, 3), np.uint8) + np.uint8([red, 0, 0])
            Image.fromarray(pixels).save(tmp_path / "stills" / label / f"{number}.png")
    schedule = tmp_path / "quick.toml"
    schedule.write_text('imitate.retina = "2x2"\n[search]\nmax_generations = 4\npass_mark = 0')
    out = tmp_path / "run"
    evolved = trike("evolve", tmp_path / "stills", "--schedule", schedule, "--out", out)
    (estimate,) = trike("report", out)["stages"].values()
    assert estimate["success"] == pytest.approx(evolved["stages"]["imitate"]["success"])
    counts = {row["action"]: row["frames"] for row in rows_of(out / "report/success.csv")}
    assert counts == {"forward": "12", "blocked": "6", "balanced accuracy": "18"}


@pytest.mark.parametrize(("successes", "trials"), [(0, 20), (1, 29), (81, 263), (512, 512)])
def test_an_intervals_limits_lie_two_standard_errors_from_the_share(successes, trials):
    estimate = wilson(Result(successes / trials, trials))
    assert estimate.low <= estimate.success <= estimate.high and estimate.low < estimate.high
    for limit in (estimate.low, estimate.high):
        variance = limit * (1 - limit) / trials
        assert (limit - estimate.success) ** 2 == pytest.approx(1.96**2 * variance, 1e-3, 1e-12)
