"""What a stage can ask of growth, through `trike evolve`."""

import json

import pytest

from evolve.checkpoint import Growth
from evolve.growth import Grower
from evolve.job import Job
from evolve.schedule import read_schedule
from robot.description import Robot
from robot.embodiment import read_netlist
from tests.evolve.tiny import FIND, GO, evolve, refusal, write_schedule
from tests.manual import ROOT

CUED = """
[[stages]]
name = "{name}"
cue = "danger"
unlocks = ["4x4"]
start = {{ x_m = [0.8, 1.2], y_m = [0.8, 1.2] }}
things = [{{ name = "post", shape = "post", surface = "danger", ahead_m = 0.4 }}]
runs = [{{ seconds = 4, goals = [{{ rule = "reach", thing = "post", further_m = {metres} }}] }}]
"""


def test_a_palette_gives_each_stage_the_cheapest_senses_that_solve_it(tmp_path):
    run = evolve("--schedule", ROOT / "examples/palette.toml", "--seed", 2, "--out", tmp_path)
    after_shadow = json.loads((tmp_path / "stages/01-shadow.json").read_text())
    assert (after_shadow["inputs"], after_shadow["robot"]["retina"]["levels"]) == (["dark"], [])
    _, body = read_netlist(tmp_path / "netlist.json")
    assert body.retina.grid_size == (4, 4)
    assert min(stage["success"] for stage in run["stages"].values()) >= 0.9


def test_a_stage_with_the_same_cue_grows_the_same_module_on(tmp_path):
    search = "search = { population = 64, max_generations = 12, first_neurons = %d }\n"
    first = CUED.format(name="near", metres=0.1) + search % 1
    second = CUED.format(name="far", metres=0.3) + search % 3
    schedule = write_schedule(tmp_path / "s.toml", GO, first, second)
    run = evolve("--schedule", schedule, "--out", tmp_path / "run")
    state = Growth.read_json(tmp_path / "run/checkpoint.json")
    before, last = (next(s for s in state.history if s.stage == name) for name in ("near", "far"))
    assert last.frozen_neurons == before.frozen_neurons and last.module_size >= 3
    assert sum(neuron.id.endswith(".gate") for neuron in state.netlist.neurons) == 1
    assert min(run["stages"][name]["success"] for name in ("near", "far")) > 0.8


def test_a_thaw_may_span_several_modules(tmp_path):
    out_of_reach = GO.replace('"go"', '"far"').replace("cells = 2", "cells = 30")
    search = "search = { thaw_modules = 3, thaw_generations = 4, max_generations = 24, "
    search += "neurons_a_module = 1, population = 32 }"
    schedule = write_schedule(tmp_path / "s.toml", GO, FIND, out_of_reach + search)
    evolve("--schedule", schedule, "--out", tmp_path / "run")
    state = Growth.read_json(tmp_path / "run/checkpoint.json")
    assert state.history[-1].module_size == 0 and len(state.netlist.modules) > 1


def test_every_second_attempt_takes_the_other_path_and_can_be_resumed(tmp_path):
    search = "search = { attempts = 3, pass_mark = 0.5, neurons_a_module = 3, max_generations = 4, "
    search += "retry = { encoding = 'mirrored', optimiser = 'cma', first_neurons = 3 } }"
    path = write_schedule(tmp_path / "s.toml", GO.replace("cells = 2", "cells = 30") + search)
    job = Job(schedule=read_schedule(str(path)), robot=Robot(), seed=0)
    grower = Grower(job.problem(), job.schedule.search_for, job.seed)
    states = list(grower.grow(job.first_state(), 1))
    assert {(s.attempt, s.module_size) for s in states[-1].history} == {(1, 1), (2, 3), (3, 1)}
    assert any(state.draft and state.attempt == 2 for state in states)
    assert not any(map(grower.misfit, states))


def test_a_cue_heeds_the_surfaces_that_speak_against_it_and_its_level_may_be_defocused(tmp_path):
    stage = CUED.format(name="flee", metres=0.2) + 'unless = ["food"]\ndefocus = 0.3\n'
    schedule = write_schedule(tmp_path / "s.toml", GO, FIND, stage + "search = {population = 64}")
    evolve("--schedule", schedule, "--out", tmp_path / "run")
    netlist, body = read_netlist(tmp_path / "run/netlist.json")
    assert [level.defocus for level in body.retina.levels] == [0, 0, 0.3]
    assert [tint.name for tint in body.retina.levels[-1].tints] == ["danger", "food"]
    vetoes = [link for link in netlist.connections if link.source.endswith("food-tint")]
    assert all(link.target == "flee-1.cue" and link.weight < 0 for link in vetoes)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('unless = ["food"]', "'food' must be a surface of an earlier stage"),
        ('sees = ["food"]', "'food' is not among its surfaces"),
        ("search = { encoding = 'oscillating' }", "oscillating needs"),
        ("defocus = 2", "defocus"),
        ("search.retry.populaton = 9", "retry: populaton"),
        ("search.retry.pass_mark = 0", "retry: pass_mark is the same in all attempts"),
        ("search.retry.encoding = 'dense'", "encoding: must be one of"),
    ],
)
def test_what_cannot_be_is_refused(tmp_path, line, cause):
    schedule = write_schedule(tmp_path / "s.toml", GO, CUED.format(name="x", metres=0.1) + line)
    assert cause in refusal("--schedule", schedule, "--out", tmp_path / "run")
