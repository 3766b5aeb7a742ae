"""What holds for every camera."""

import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.catalogue import CAMERAS
from drivers.errors import DeviceError
from tests.drivers.benches import CameraBench, colour_error, flat, seeded

COLOUR_STEP = 8  # A CMUcam4's.


@pytest.fixture(params=CAMERAS)
def bench(request):
    return CameraBench(request.param)


def test_the_first_frame_is_the_scene_in_rgb(bench):
    frame = bench.open().latest()
    assert frame.image.dtype == np.uint8
    assert colour_error(frame, 200, 100, 40) <= COLOUR_STEP


def test_the_catalogue_gives_the_size_and_no_more_than_the_rate(bench):
    bench.scene = np.zeros((480, 640, 3), np.uint8)
    camera, facts = bench.open(), CAMERAS[bench.driver]
    first = camera.latest()
    bench.clock.sleep(3)
    assert first.image.shape == (*facts.finest_image[::-1], 3)
    assert camera.latest().number - first.number >= 3 * facts.frame_rate_hz - 1


@pytest.mark.parametrize("driver", ["webcam", "cmucam2"])
def test_every_cell_of_a_16x12_retina_is_seen_in_its_place(driver):
    bench = CameraBench(driver)
    bench.scene[..., 0] = np.arange(16) * 16
    bench.scene[..., 1] = np.arange(12)[:, None] * 16
    cells = np.round(bench.open().latest().image / 16).astype(int)
    assert list(dict.fromkeys(cells[0, :, 0])) == list(range(16))
    assert list(dict.fromkeys(cells[:, 0, 1])) == list(range(12))


def test_a_slow_reader_gets_the_newest_frame_at_once(bench):
    """github.com/opencv/opencv/issues/13145"""
    camera = bench.open()
    bench.clock.sleep(5)
    bench.scene = flat(0, 255, 128)
    bench.clock.sleep(0.3)
    before_s = bench.clock.now()
    frame = camera.latest()
    assert bench.clock.now() == before_s
    assert colour_error(frame, 0, 255, 128) <= COLOUR_STEP
    assert 0 <= bench.age_s(frame) < 0.25


def test_a_frame_is_stamped_with_the_time_of_its_capture(bench, mocker):
    captures_s = []
    mocker.patch.object(
        bench.emulator, "capture", lambda: captures_s.append(bench.clock.now()) or bench.scene
    )
    camera = bench.open()
    for _ in range(20):
        bench.clock.sleep(0.07)
        assert min(abs(camera.latest().captured_s - time_s) for time_s in captures_s) < 0.01


def test_locked_settings_survive_json_and_frames_go_on(bench):
    camera = bench.open()
    settings = camera.lock()
    assert settings["white_balance_locked"] is True
    assert settings["exposure_locked"] is (bench.driver != "cmucam4")
    camera.close()
    camera = bench.open()
    assert camera.restore(json.loads(json.dumps(settings))) == settings
    assert bench.age_s(camera.latest()) < 0.15
    assert colour_error(camera.latest(), 200, 100, 40) <= COLOUR_STEP


@pytest.mark.parametrize(
    "settings", [{}, {"backend": "V4L2", "exposure_locked": True, "exposure": "bright"}]
)
def test_unusable_settings_leave_a_working_camera(bench, settings):
    camera = bench.open()
    camera.restore(settings)
    assert colour_error(camera.latest(), 200, 100, 40) <= COLOUR_STEP


def test_a_stalled_camera_grows_old_and_then_is_lost(bench):
    """github.com/opencv/opencv/issues/5221"""
    camera = bench.open()
    bench.emulator.cable.cut()
    bench.clock.sleep(0.4)
    assert bench.age_s(camera.latest()) >= 0.4
    bench.clock.sleep(2)
    with pytest.raises(DeviceError):
        camera.latest()


def test_an_unplugged_camera_stays_lost_until_it_is_opened_again(bench):
    """github.com/opencv/opencv/issues/14044"""
    camera = bench.open()
    bench.emulator.cable.unplug()
    bench.clock.sleep(0.1)
    bench.emulator.cable.reconnect()
    bench.clock.sleep(1)
    for use in (camera.latest, camera.lock):
        with pytest.raises(DeviceError):
            use()
    camera.close()
    camera.close()
    assert colour_error(bench.open().latest(), 200, 100, 40) <= COLOUR_STEP


def test_a_closed_camera_takes_no_more_pictures(bench, mocker):
    bench.open().close()
    bench.clock.sleep(0.2)
    capture = mocker.spy(bench.emulator, "capture")
    bench.clock.sleep(1)
    capture.assert_not_called()


@pytest.mark.parametrize("driver", [name for name in CAMERAS if CAMERAS[name].link == "serial"])
@seeded
@given(seed=st.integers(0, 2**32), noise=st.floats(0, 0.3), delay_s=st.floats(0, 0.2))
def test_a_serial_camera_finds_its_feet_after_a_bad_second(driver, seed, noise, delay_s):
    bench, chance = CameraBench(driver), random.Random(seed)
    camera, cable = bench.open(), bench.emulator.cable
    shape = camera.latest().image.shape
    cable.corrupt(noise, seed)
    for _ in range(20):
        cable.delay_s = chance.choice([0, delay_s])
        chance.choice([cable.cut, cable.reconnect, cable.reconnect])()
        bench.clock.sleep(0.05)
        assert camera.latest().image.shape == shape

    cable.corrupt(0)
    cable.reconnect()
    cable.delay_s = 0
    bench.scene = flat(0, 255, 128)
    bench.clock.sleep(0.8)
    assert colour_error(camera.latest(), 0, 255, 128) <= COLOUR_STEP


@pytest.mark.parametrize("driver", CAMERAS)
@seeded
@given(seed=st.integers(0, 2**32), noise=st.floats(0, 0.05))
def test_opening_on_a_noisy_line_gives_a_working_camera_or_a_device_error(driver, seed, noise):
    bench = CameraBench(driver)
    bench.emulator.cable.corrupt(noise, seed)
    try:
        camera = bench.open()
    except DeviceError:
        assert bench.clock.now() < 30
    else:
        assert camera.latest().image.shape[:2] in [(12, 16), (17, 17), (1, 1)]
