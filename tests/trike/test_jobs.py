import pytest

from controller.documents import BadInputError
from evolve.schedule import read_schedule
from robot.description import Camera, Robot
from robot.recordings import open_recording
from sim.looks.extraction import survey_recordings
from sim.virtual import ROOMS
from trike import jobs, stand_in


def test_only_surfaces_of_stages_within_reach_can_refuse_a_run(tmp_path):
    schedule = read_schedule("default")
    schedule = schedule.replace(stages=schedule.stages[:4])
    robot = Robot(camera=Camera(driver="cmucam1"))
    stand_in.record_tour(stand_in.builder("virtual", None), robot, schedule.stages, tmp_path, 0)
    recordings = [open_recording(tmp_path)]
    assert survey_recordings(recordings, robot).faults
    assert "shadow" in jobs.make_job(schedule, robot, recordings, 0).looks.surfaces

    demanding = schedule.replace(stages=[step.replace(needs=()) for step in schedule.stages])
    with pytest.raises(BadInputError, match="cannot be told from the floor"):
        jobs.make_job(demanding, robot, recordings, 0)


def test_a_stage_after_until_only_warns_and_built_in_looks_are_named(tmp_path, monkeypatch, capsys):
    schedule, robot = read_schedule("default"), stand_in.serial_robot()
    room = ROOMS["workshop"]
    monkeypatch.setitem(ROOMS, "workshop", room | {"danger": room["obstacle"]})
    steps = [step for step in schedule.stages if step.name == "danger"]
    stand_in.record_tour(stand_in.builder("virtual", None), robot, steps, tmp_path, 0)
    recordings = [open_recording(tmp_path)]
    jobs.make_job(schedule, robot, recordings, 0, until="food")
    said = " ".join(capsys.readouterr().err.split())
    assert "built-in look: shadow, light, food So in shadow, light, food the" in said
    assert "before you go on past food: recordings: obstacle and danger" in said
    with pytest.raises(BadInputError, match="obstacle and danger need opposite"):
        jobs.make_job(schedule, robot, recordings, 0)
