import threading

import numpy as np
import pytest

from controller.documents import BadInputError
from deploy import log as log_module
from deploy.log import MAX_WAITING_IMAGES, BackgroundLog
from deploy.runtime import Runtime
from robot.description import Robot
from robot.recordings import Header, RecordingWriter, Tick, open_recording, read_ticks
from tests.deploy.robots import FORWARD, on_bench

IMAGE = np.zeros((4, 4, 3), np.uint8)


@pytest.fixture
def disk_answers(monkeypatch):
    """The disk hangs until this is set."""
    answers, write = threading.Event(), RecordingWriter.write
    monkeypatch.setattr(RecordingWriter, "write", lambda *args: answers.wait() and write(*args))
    return answers


def write_ticks(log, count):
    for number in range(count):
        log.write(Tick(time_s=number / 10, frame_number=number, driver="script"), IMAGE)


def test_a_hung_disk_costs_images_but_no_lines_and_no_time(tmp_path, disk_answers):
    with BackgroundLog(tmp_path, Header(robot=Robot(), purpose="deploy")) as log:
        write_ticks(log, 100)
        disk_answers.set()
    assert [tick.frame_number for tick in read_ticks(tmp_path)] == list(range(100))
    assert 100 - log.images_dropped in (MAX_WAITING_IMAGES, MAX_WAITING_IMAGES + 1)


def test_a_disk_that_stays_hung_ends_the_log_without_a_hole(tmp_path, disk_answers, monkeypatch):
    monkeypatch.setattr(log_module, "MAX_WAITING_TICKS", 50)
    with BackgroundLog(tmp_path, Header(robot=Robot(), purpose="deploy")) as log:
        write_ticks(log, 100)
        disk_answers.set()
        write_ticks(log, 100)
    numbers = [tick.frame_number for tick in read_ticks(tmp_path)]
    assert numbers in (list(range(50)), list(range(51)))
    assert "too slow" in open_recording(tmp_path).ending.detail


def test_a_full_disk_does_not_stop_the_robot(tmp_path, mocker):
    mocker.patch.object(RecordingWriter, "write", side_effect=BadInputError("No space left"))
    with on_bench() as (_, rig), rig.open_log(tmp_path, "deploy") as log:
        assert Runtime(rig, FORWARD, log).run(2).ticks == 20
    assert log.failure == "No space left"
