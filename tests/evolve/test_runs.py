"""Whole runs on the robot's own stages, with a small search."""

import json
import subprocess
import sys
import time

import pytest

from controller.netlist import Netlist
from controller.trace import follows_trace
from evolve.job import Job
from evolve.problem import FINAL, TRAINING, Trials
from evolve.run import final_results, run_job
from evolve.schedule import opposed_surfaces, read_schedule
from evolve.settings import Search
from robot.description import Board, Camera, Inputs, Robot
from robot.embodiment import read_netlist
from robot.recordings import open_recording
from sim.simulator import Entrant
from sim.trial import TrialKey
from tests.evolve.tiny import GO, invoke, write_default_schedule, write_schedule
from trike import jobs, stand_in

TEN_STAGES = read_schedule("default")
DEFAULT = TEN_STAGES.replace(stages=TEN_STAGES.stages[:4])
QUICK = Search(population=64, generations_on_target=0, generations_if_passing=0, max_generations=60)


def test_any_number_of_threads_gives_the_same_netlist(tmp_path):
    job = Job(schedule=DEFAULT.replace(search=QUICK.replace(max_generations=6)), robot=Robot())
    for threads in (1, 3):
        (folder := tmp_path / str(threads)).mkdir()
        run_job(job, folder, "obstacles", threads=threads)
    assert (tmp_path / "1/netlist.json").read_bytes() == (tmp_path / "3/netlist.json").read_bytes()


def test_a_killed_run_resumes_to_the_same_netlist(tmp_path):
    schedule = tmp_path / "small.toml"
    search = {"population": 32, "max_generations": 16, "patience_generations": 4, "pass_mark": 0}
    write_default_schedule(schedule, **search)
    evolve = [sys.executable, "-m", "trike", "evolve", "--until", "light", "--json", "--out"]
    first = ["--schedule", schedule, "--seed", "3"]
    whole = subprocess.run([*evolve, tmp_path / "whole", *first], capture_output=True, check=True)

    with subprocess.Popen(
        [*evolve, tmp_path / "cut", *first], stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None and not (tmp_path / "cut/stages/02-walls.json").exists():
            time.sleep(0.005)
        process.kill()
    assert json.loads((tmp_path / "cut/checkpoint.json").read_text())["stages_done"] < 4
    assert follows_trace(read_netlist(tmp_path / "cut/netlist.json")[0])

    resumed = subprocess.run(
        [*evolve, tmp_path / "cut", "--resume"], capture_output=True, check=True
    )
    for name in ("netlist.json", "stages/03-obstacles.json", "checkpoint.json"):
        assert (tmp_path / "cut" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
    for key in ("stages", "robot_steps"):
        assert json.loads(resumed.stdout)[key] == json.loads(whole.stdout)[key]


@pytest.fixture(scope="module")
def evolved_in(tmp_path_factory):
    """For each of two differently coloured rooms, the job and what grew from its recording."""
    robot, runs = stand_in.serial_robot(), {}
    for room in ("workshop", "playroom"):
        folder = tmp_path_factory.mktemp(room)
        build = stand_in.builder("virtual", room)
        stand_in.record_tour(build, robot, DEFAULT.stages, folder / "recording", 0, robot)
        recordings = [open_recording(folder / "recording")]
        job = jobs.make_job(DEFAULT.replace(search=QUICK), robot, recordings, 0)
        runs[room] = job, run_job(job, folder, "obstacles").netlist
    return runs


@pytest.mark.parametrize(("here", "there"), [("workshop", "playroom"), ("playroom", "workshop")])
def test_a_netlist_does_best_in_the_arena_whose_images_it_grew_from(evolved_in, here, there):
    job, native = evolved_in[here]
    own, foreign = (
        final_results(job.problem(), netlist, ["obstacles"], 256)["obstacles"].success
        for netlist in (native, evolved_in[there][1])
    )
    assert own > 0.8
    assert own > foreign + 0.4


def test_what_the_simulator_promises_holds_through_the_drivers(evolved_in):
    job, netlist = evolved_in["playroom"]
    build = stand_in.builder("virtual", "playroom")
    journeys = stand_in.drive_trials(build, job.robot, netlist, DEFAULT.stages[2], 5, 10)
    assert stand_in.result_of(journeys).success >= 0.7


@pytest.mark.parametrize("stage", ["shadow", "walls", "obstacles"])
def test_a_netlist_fails_with_its_senses_held(evolved_in, stage):
    job, netlist = evolved_in["workshop"]
    held = [name for name in netlist.inputs if stage == "walls" or "bump" not in name]
    keys = [TrialKey(0, FINAL, number) for number in range(128)]
    assert job.problem().simulator.run(Entrant(netlist, held), stage, keys).success.mean() < 0.3


def test_blind_trials_and_drills_shape_fitness_and_leave_the_final_figure_alone(evolved_in):
    job, netlist = evolved_in["workshop"]
    plain = [step.replace(blind_share=0, drills=()) for step in DEFAULT.stages]
    blind = [step.replace(blind_share=1, unlocks=("bumpers",)) for step in DEFAULT.stages]

    def score(stages, purpose):
        problem = job.replace(schedule=DEFAULT.replace(stages=stages)).problem()
        scores = problem.scorer(netlist)(None, "obstacles", Trials(purpose, range(64)))
        return scores.success[0], scores.fitness[0]

    assert score(plain, FINAL) == score(blind, FINAL)
    assert score(blind, TRAINING)[0] < 0.3 < score(plain, TRAINING)[0]


@pytest.mark.parametrize(
    ("robot", "stages", "inputs_for_walls"),
    [
        (Robot(), ["shadow", "walls", "obstacles", "light"], 7),
        (Robot(board=Board(driver="lcus")), ["shadow", "walls", "obstacles"], 3 + 48),
        (Robot(inputs=Inputs(dark=1, bright=2)), ["shadow", "walls", "obstacles", "light"], 53),
        (Robot(camera=Camera(driver="cmucam1")), ["shadow", "walls"], 7),
    ],
    ids=["all", "no switches", "no bumpers", "one pixel"],
)
def test_a_robot_evolves_with_the_senses_it_has(tmp_path, capsys, robot, stages, inputs_for_walls):
    schedule = DEFAULT.replace(search=QUICK.replace(population=8, max_generations=1))
    job = jobs.make_job(schedule, robot, [], 0)
    said = capsys.readouterr().err
    assert [s.name for s in DEFAULT.stages if f"cannot do {s.name}" not in said] == stages
    finished = run_job(job, tmp_path)
    assert list(finished.results) == stages
    assert (
        len(job.problem().unlock(Netlist(inputs=(), outputs=()), "walls").netlist.inputs)
        == inputs_for_walls
    )


def test_what_is_avoided_must_differ_from_the_floor_and_from_what_is_sought():
    floor = [("floor", surface) for surface in ("shadow", "obstacle", "light")]
    assert opposed_surfaces(DEFAULT.stages) == [*floor, ("shadow", "light"), ("obstacle", "light")]


def test_a_stage_is_judged_by_its_own_pass_mark(tmp_path):
    impossible = GO.replace("cells = 2", "cells = 30")
    for mark, status in ((0, 0), (0.5, 1)):
        own = f"search = {{ pass_mark = {mark} }}\n"
        schedule = write_schedule(tmp_path / "s.toml", impossible, own)
        assert invoke("--schedule", schedule, "--out", tmp_path / str(mark)).exit_code == status
