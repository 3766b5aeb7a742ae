"""A schedule that evolves in a moment, and the command that runs it."""

import json

import tomlkit
from typer.testing import CliRunner

from evolve.schedule import BUILT_IN
from trike.cli import app

SEARCH = """
version = 1
[search]
population = 8
max_generations = 8
patience_generations = 4
least_gain = 0
pass_mark = 0
"""
GO = """
[[stages]]
name = "go"
unlocks = ["1x1", "bumpers", "steering"]
runs = [{ seconds = 3, goals = [{ rule = "cover", cells = 2 }] }]
"""
FIND = """
[[stages]]
name = "find"
unlocks = ["2x2"]
things = [{ name = "mat", shape = "patch", surface = "food", ahead_m = [0.4, 0.8] }]
runs = [{ seconds = 4, goals = [{ rule = "reach", thing = "mat" }] }]
"""
ROAM = """
[[stages]]
name = "roam"
unlocks = ["3x2"]
things = [{ name = "post", shape = "patch", surface = "shadow" }]
runs = [{ seconds = 5, goals = [{ rule = "cover", cells = 4 }] }]
"""


def write_schedule(path, *stages):
    path.write_text("".join([SEARCH, *stages]))
    return path


def invoke(*arguments):
    return CliRunner().invoke(app, ["evolve", *map(str, arguments)], catch_exceptions=False)


def evolve(*arguments):
    result = invoke(*arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def refusal(*arguments):
    result = invoke(*arguments)
    assert result.exit_code == 2
    return result.stderr


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.json")}


def write_default_schedule(path, **search):
    schedule = tomlkit.parse((BUILT_IN / "default.toml").read_text())
    schedule["search"].update({"attempts": 1} | search)
    path.write_text(tomlkit.dumps(schedule))
