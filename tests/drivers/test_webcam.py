import threading
from itertools import count

import cv2
import numpy as np
import pytest

from drivers.cameras import exposure
from drivers.cameras.video_link import VideoDevice
from drivers.catalogue import open_camera
from drivers.clock import SimulatedClock, SystemClock
from drivers.connection import Connection
from drivers.errors import DeviceError
from tests.drivers.benches import CameraBench, colour_error, flat

AUTO_EXPOSURE, EXPOSURE = cv2.CAP_PROP_AUTO_EXPOSURE, cv2.CAP_PROP_EXPOSURE


@pytest.fixture
def capture(mocker):
    """cv2.VideoCapture, giving frames that all differ."""
    capture = mocker.patch("cv2.VideoCapture").return_value
    numbers = count()
    capture.read.side_effect = lambda: (True, flat(next(numbers) % 256, 0, 9))
    capture.getBackendName.return_value = "V4L2"
    return capture


def test_empty_and_black_first_frames_are_not_handed_out():
    """github.com/opencv/opencv/issues/23202"""
    frame = CameraBench("webcam").open().latest()
    assert frame.number == 0
    assert colour_error(frame, 200, 100, 40) <= 1


@pytest.mark.parametrize("level", [0, 255])
def test_an_all_black_or_all_white_scene_is_no_frozen_camera(capture, level):
    capture.read.side_effect = lambda: (True, flat(level, level, level))
    clock = SimulatedClock()
    camera = open_camera("webcam", Connection(), clock)
    clock.sleep(3)
    assert clock.now() - camera.latest().captured_s < 0.1


@pytest.mark.parametrize("failure", [(False, None), (True, np.empty(0)), cv2.error("torn")])
def test_one_failed_read_is_final_and_asks_for_a_restart(capture, failure):
    """github.com/opencv/opencv/issues/14044 and 27294"""
    clock = SimulatedClock()
    camera = open_camera("webcam", Connection(), clock)
    capture.read.side_effect = [failure, (True, flat(1, 2, 3))]
    clock.sleep(1)
    with pytest.raises(DeviceError, match="restart trike"):
        camera.latest()


def test_frames_that_queued_while_we_were_stopped_are_thrown_away(capture):
    clock = SimulatedClock()
    camera = open_camera("webcam", Connection(), clock)
    before = camera.latest()
    clock._now_s += 3  # Time passes and nothing runs, as under SIGSTOP.
    clock.sleep(0.005)
    assert camera.latest() is before
    clock.sleep(0.2)
    assert clock.now() - camera.latest().captured_s < 0.01


def test_a_hung_read_blocks_neither_the_caller_nor_closing(capture):
    class FastClock(SystemClock):
        def now(self):
            return next(ticks) / 100

        def sleep(self, seconds):
            read.wait(10)
            read.clear()

    def hang():
        hung.set()
        freed.wait(60)
        return False, None

    ticks, read, hung, freed = count(), threading.Event(), threading.Event(), threading.Event()
    frames = capture.read.side_effect
    capture.read.side_effect = lambda: read.set() or frames()
    camera = open_camera("webcam", Connection(), FastClock())
    capture.read.side_effect = hang
    assert hung.wait(10)
    assert camera.latest().image.shape == (12, 16, 3)
    camera.close()
    capture.release.assert_not_called()
    freed.set()


def test_saved_exposure_is_restored_and_closing_returns_to_automatic():
    bench = CameraBench("webcam")
    camera = bench.open()
    held = camera.restore(camera.lock() | {"exposure": 78})
    assert (held["exposure"], bench.emulator.settings[AUTO_EXPOSURE]) == (78, 1)
    assert colour_error(camera.latest(), 100, 50, 20) <= 1
    camera.close()
    assert bench.emulator.settings[AUTO_EXPOSURE] == 3


def test_another_backends_units_are_not_applied():
    camera = CameraBench("webcam").open()
    held = camera.restore({"backend": "DSHOW", "exposure_locked": True, "exposure": -7})
    assert (held["backend"], held["exposure"]) == ("V4L2", 156)


@pytest.mark.parametrize("reported", [10, 600])
def test_locking_keeps_the_brightness_when_the_camera_misreports_its_exposure(reported):
    bench = CameraBench("webcam")
    bench.emulator.settings[EXPOSURE] = reported
    camera = bench.open()
    camera.lock()
    assert colour_error(camera.latest(), 200, 100, 40) <= 12


@pytest.mark.parametrize(("backend", "manual", "automatic"), [("V4L2", 1, 3), ("DSHOW", 0, 1)])
def test_each_backend_gets_its_own_values(mocker, backend, manual, automatic):
    """github.com/opencv/opencv/issues/14494"""
    link = mocker.Mock(backend=backend)
    link.get.side_effect = lambda setting: manual if setting == AUTO_EXPOSURE else 0
    assert exposure.hold(link, {"exposure": 0})["exposure_locked"]
    assert link.set.call_args_list[0].args == (AUTO_EXPOSURE, manual)
    exposure.release(link)
    link.set.assert_any_call(AUTO_EXPOSURE, automatic)


@pytest.mark.parametrize(
    ("backend", "accepts"), [("V4L2", False), ("V4L2", True), ("AVFOUNDATION", True)]
)
def test_a_lock_that_is_refused_or_ignored_is_reported(capture, backend, accepts):
    """github.com/opencv/opencv/issues/14494 and 17019"""
    capture.getBackendName.return_value = backend
    capture.set.return_value, capture.get.return_value = accepts, 3.0
    camera = open_camera("webcam", Connection(), SimulatedClock())
    settings = camera.lock()
    assert (settings["exposure_locked"], settings["white_balance_locked"]) == (False, False)
    camera.close()
    capture.release.assert_called_once()


@pytest.mark.parametrize(
    ("platform", "backend"),
    [("linux", cv2.CAP_V4L2), ("win32", cv2.CAP_DSHOW), ("darwin", cv2.CAP_AVFOUNDATION)],
)
def test_the_backend_is_named(capture, mocker, platform, backend):
    """github.com/opencv/opencv/issues/17687"""
    mocker.patch("drivers.cameras.video_link.sys", platform=platform)
    VideoDevice("2")
    cv2.VideoCapture.assert_called_once_with(2, backend)


def test_a_lasting_path_is_followed(capture, tmp_path):
    """github.com/opencv/opencv/issues/22901"""
    link = tmp_path / "usb-cam-video-index0"
    link.symlink_to(tmp_path / "video4")
    VideoDevice(str(link))
    assert cv2.VideoCapture.call_args.args[0] == str(tmp_path / "video4")


def test_a_missing_webcam_gets_one_message(tmp_path, capfd):
    with pytest.raises(DeviceError, match=r"Cannot open the webcam.*plugged in"):
        open_camera("webcam", Connection(device=str(tmp_path / "none")), SimulatedClock())
    assert capfd.readouterr().err == ""
