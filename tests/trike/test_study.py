"""`trike study`, as a user runs it."""

import csv
import dataclasses
import json

import pytest
from typer.testing import CliRunner

from controller.netlist import Netlist
from evolve.studies import catalogue, study
from evolve.studies.summary import significance, summarise
from trike.cli import app


@pytest.fixture
def performed(monkeypatch):
    """The runs that were done. They stay in this process, whose kernels are compiled."""
    runs = []

    def spread(function, arguments, scheduler):
        for index, argument in enumerate(arguments):
            runs.append(argument)
            yield index, function(argument)

    monkeypatch.setattr(study, "spread", spread)
    quick = dataclasses.replace(catalogue.STUDIES["memory"], circuits=lambda seed: [])
    monkeypatch.setitem(catalogue.STUDIES, "memory", quick)
    return runs


def trike_study(*arguments):
    return CliRunner().invoke(app, ["study", *map(str, arguments)])


def test_a_study_that_lost_a_run_does_only_that_again_and_ends_the_same(tmp_path, performed):
    whole = trike_study("memory", "--runs", 2, "--generations", 3, "--out", tmp_path, "--json")
    conditions, table = json.loads(whole.stdout)["conditions"], (tmp_path / "runs.csv").read_text()
    rows = list(csv.DictReader(table.splitlines()))
    assert [row["condition"] for row in rows] == ["spatial"] * 2 + ["non-spatial"] * 2
    assert conditions["spatial"]["solved"] == 0
    mean = sum(float(row["modularity"]) for row in rows[:2]) / 2
    assert conditions["spatial"]["modularity"] == pytest.approx(mean)
    assert len(Netlist.read_json(tmp_path / "netlists/spatial-01.json").neurons) == 15
    assert {path.name for path in tmp_path.glob("*.png")} == {"fitness.png", "modularity.png"}

    (tmp_path / "runs/spatial-02.json").unlink()
    resumed = trike_study("memory", "--resume", "--out", tmp_path)
    assert [run[:2] for run in performed[4:]] == [("spatial", 2)]
    assert (tmp_path / "runs.csv").read_text() == table
    assert "24 of 24" in resumed.stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["memmory"], "is not one of memory, gasnet, encodings"),
        (["memory"], "is not empty"),
        (["gasnet", "--resume"], "name: is not the same"),
        (["memory", "--resume", "--seed", 4], "seed: is not the same"),
        (["memory", "--resume"], "delete it to have that run done again"),
    ],
)
def test_results_are_never_mixed_or_overwritten(tmp_path, arguments, complaint):
    (tmp_path / "study.json").write_text('{"name":"memory","runs":1,"generations":1,"seed":0}')
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs/spatial-01.json").write_text("{")
    result = trike_study(*arguments, "--out", tmp_path)
    assert result.exit_code == 2
    assert complaint in result.stderr


def outcome(solved, modularity):
    measures = {"measures": {"modularity": modularity}, "unevolved": {"modularity": 0.2}}
    return study.Outcome(solved=solved, generations=9, score=0.5, best_fitness=[0], **measures)


def test_tests_that_lack_data_are_left_out_and_the_rest_are_right():
    outcomes = {
        "spatial": [outcome(True, q) for q in (0.4, 0.5, 0.6)],
        "non-spatial": [outcome(False, q) for q in (0.0, 0.1, 0.2)],
    }
    p = {row["figure"]: row["p"] for row in significance(catalogue.STUDIES["memory"], outcomes)}
    assert p.keys() == {"solved", "generations", "modularity"}
    assert p["solved"] == pytest.approx(2 / 20)
    assert p["modularity"] == pytest.approx(0.00805, rel=0.01)  # t = 4.9 on 4 degrees of freedom
    assert summarise(outcomes["non-spatial"])["among_solved"] is None
