import pytest

from controller.documents import BadInputError
from evolve.schedule import read_schedule
from robot.description import Camera, Robot
from robot.recordings import open_recording
from sim.looks.extraction import survey_recordings
from trike import jobs, stand_in


def test_only_surfaces_of_stages_within_reach_can_refuse_a_run(tmp_path):
    schedule = read_schedule("default")
    robot = Robot(camera=Camera(driver="cmucam1"))
    stand_in.record_tour(stand_in.builder("virtual", None), robot, schedule.stages, tmp_path, 0)
    recordings = [open_recording(tmp_path)]
    assert survey_recordings(recordings, robot).faults
    assert "shadow" in jobs.make_job(schedule, robot, recordings, 0).looks.surfaces

    demanding = schedule.replace(stages=[step.replace(needs=()) for step in schedule.stages])
    with pytest.raises(BadInputError, match="cannot be told from the floor"):
        jobs.make_job(demanding, robot, recordings, 0)
