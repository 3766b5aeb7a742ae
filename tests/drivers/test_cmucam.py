import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.cameras.cmucam import parse_means
from drivers.cameras.cmucam2 import parse_frame
from drivers.catalogue import CAMERAS
from drivers.errors import DeviceError
from tests.drivers.benches import CameraBench, answer_with, colour_error, seeded

MODELS = ["cmucam1", "cmucam2", "cmucam4"]
# Two rows of one pixel. 3A is the prompt's byte, and the sizes equal the markers 01 and 02.
MARK_BEFORE = b"ACK\r" + bytes.fromhex("01 01 02 02 10 3A F0 02 80 F0 10 03 3A")
MARK_AFTER = b"ACK\r" + bytes.fromhex("01 01 02 10 3A F0 02 80 F0 10 02 03 3A")


@pytest.mark.parametrize("reply", [MARK_BEFORE, MARK_AFTER])
def test_both_marker_layouts_give_the_same_picture(reply):
    assert parse_frame(reply).tolist() == [[[0, 48, 255]], [[128, 255, 0]]]


@pytest.mark.parametrize("reply", [MARK_BEFORE, MARK_AFTER])
def test_a_frame_that_is_cut_or_lacks_a_byte_is_dropped_or_right(reply):
    for at in range(len(reply) - 1):
        assert parse_frame(reply[:at]) is None
        image = parse_frame(reply[:at] + reply[at + 1 :])
        assert image is None or np.array_equal(image, parse_frame(reply))


@seeded
@given(st.lists(st.sampled_from([0, 1, 2, 3, 15, 16, 58, 255]), max_size=20))
def test_any_bytes_give_no_frame_or_one_of_the_size_announced(rest):
    image = parse_frame(bytes([1, *rest]))
    assert image is None or image.shape == (rest[1], rest[0], 3)


def test_the_published_mean_packets():
    assert parse_means(b"S 89 90 67 5 6 3", 6).tolist() == [[[89, 90, 67]]]
    packet = b"S 123 129 98 123 129 98 131 133 90 16 12 8"
    assert parse_means(packet, 12).tolist() == [[[123, 129, 98]]]


@pytest.mark.parametrize(
    "line", [b"", b"ACK", b"S 89 90 67 5 6", b"S 89 9067 5 6 3", b"S 889 90 67 5 6 3", b"S \xb2"]
)
def test_a_damaged_mean_packet_is_dropped(line):
    assert parse_means(line, 6) is None


def test_a_cmucam3_is_driven_as_a_cmucam2():
    bench = CameraBench("cmucam2")
    bench.emulator.is_cmucam3 = True
    assert colour_error(bench.open().latest(), 200, 100, 40) <= 1


def test_a_cmucam1_that_knows_gv_opens_too():
    bench = CameraBench("cmucam1")
    bench.emulator.knows_version = True
    assert colour_error(bench.open().latest(), 200, 100, 40) <= 1


@pytest.mark.parametrize(("actual", "named"), [*itertools.permutations(MODELS, 2)])
def test_the_wrong_model_is_named_and_sent_nothing_of_another_models(actual, named):
    bench = CameraBench(actual)
    bench.emulator.cable.baud = CAMERAS[named].baud
    with pytest.raises(DeviceError, match=f'Set driver = "{actual}"'):
        bench.open(named)
    assert set(bench.emulator.commands) <= {"GV", "RS"}


@pytest.mark.parametrize(
    "left_with",
    [b"GM\r", b"SF\r", b"DS 8", b"DS 2 2\r", b"RM 2\r", b"RM 4\r", b"RM 6\r", b"RM 4\rCR"],
)
def test_a_camera_opens_whatever_the_last_program_left_it_doing(left_with):
    bench = CameraBench("cmucam2")
    bench.emulator.cable.host_write(left_with)
    bench.clock.sleep(0.1)
    assert bench.open().latest().image.shape == (17, 17, 3)


@pytest.mark.parametrize("answer", [b"", b"$GPGGA,1\r\n" * 400], ids=["silent", "babbling"])
def test_a_port_without_a_camera_is_named_and_sent_only_returns(answer):
    bench, heard = CameraBench("cmucam2"), set()
    answer_with(bench, lambda data: heard.add(data) or answer)
    with pytest.raises(DeviceError, match=r"No CMUcam answers.*115200 baud"):
        bench.open()
    assert heard == {b"\r"}


@pytest.mark.parametrize(
    ("driver", "registers"),
    [("cmucam1", {18: 40, 19: 32}), ("cmucam2", {18: 40, 19: 32}), ("cmucam4", {"AG": 0, "AW": 0})],
)
def test_locking_switches_the_automatics_off(driver, registers):
    bench = CameraBench(driver)
    bench.open().lock()
    assert bench.emulator.registers == registers


@pytest.mark.parametrize("driver", MODELS)
def test_a_camera_that_restarts_is_a_fault(driver):
    bench = CameraBench(driver)
    camera = bench.open()
    bench.emulator.reboot()
    bench.clock.sleep(0.3)
    with pytest.raises(DeviceError, match="restarted"):
        camera.latest()


def test_a_cmucam4_reports_its_sensor_error():
    bench = CameraBench("cmucam4")
    camera = bench.open()
    bench.emulator.cable.send(b"ERR: Camera Timeout Error\r:")
    bench.clock.sleep(0.1)
    with pytest.raises(DeviceError, match="Camera Timeout Error"):
        camera.latest()
