"""What users stored in a released format must open for ever. Never rewrite these files."""

import shutil
from pathlib import Path

from controller.trace import follows_trace
from evolve.job import Job
from evolve.run import run_job
from evolve.schedule import read_schedule
from robot.description import Robot
from robot.embodiment import read_netlist
from robot.recordings import load_frames, open_recording, read_ticks
from trike.exam import Exam

V1 = Path(__file__).with_name("v1")
EXAMPLE = Path(__file__).parents[2] / "examples" / "four-stages.json"


def test_a_version_1_run_resumes_with_its_frozen_modules(tmp_path):
    run = shutil.copytree(V1 / "run", tmp_path / "run")
    before, _ = read_netlist(run / "netlist.json")
    job = Job.read_json(run / "job.json")
    assert job.robot == Robot.read_toml(V1 / "robot.toml")
    assert job.schedule.stages == read_schedule(str(V1 / "schedule.toml")).stages
    finished = run_job(job, run)
    assert list(finished.results) == ["go", "find"]
    assert finished.netlist.modules[0] == before.modules[0]


def test_a_version_1_recording_opens_whole():
    recording = open_recording(V1 / "recording")
    shrunk = load_frames(recording, (4, 4))
    assert not shrunk.skipped
    assert [frame.label for frame in shrunk.frames] == ["floor"] * len(list(V1.rglob("*.png")))
    assert [tick.retina.shape for tick in read_ticks(V1 / "recording")] == [(4, 4, 3)] * 6


def test_the_example_netlist_answers_as_it_did_and_passes_its_stages():
    exam = Exam.prepare(EXAMPLE, None, [], [], None, seed=1)
    assert exam.netlist.trace
    assert follows_trace(exam.netlist)
    results = exam.in_simulator(512)
    assert list(results) == ["shadow", "walls", "obstacles", "light"]
    assert min(result.success for result in results.values()) >= 0.9


def test_one_netlist_of_abn_modules_does_all_ten_stages():
    exam = Exam.prepare(EXAMPLE.with_name("ten-stages.json"), None, [], [], None, seed=1)
    assert follows_trace(exam.netlist)
    assert {neuron.type for neuron in exam.netlist.neurons} == {"abn"}
    results = exam.in_simulator(512)
    assert list(results) == [stage.name for stage in read_schedule("default").stages]
    assert min(result.success for result in results.values()) >= 0.9
