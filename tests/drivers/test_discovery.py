import subprocess
import sys
from types import SimpleNamespace

import pytest
import usb.core

from drivers.connection import Connection
from drivers.discovery import discover


@pytest.fixture
def machine(mocker, tmp_path):
    machine = SimpleNamespace(ports=[], usb=[], root=tmp_path)
    mocker.patch("serial.tools.list_ports.comports", return_value=machine.ports)
    mocker.patch("usb.core.find", return_value=machine.usb)
    mocker.patch("drivers.discovery.sys", platform="linux")
    for opener in ("serial.Serial.open", "cv2.VideoCapture"):
        mocker.patch(opener, side_effect=AssertionError("discovery must open nothing"))
    return machine


def port(device, vid=None, pid=None):
    return SimpleNamespace(device=device, vid=vid, pid=pid, description="a port")


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)
    return str(path)


def test_ports_get_lasting_names_and_likely_drivers(machine):
    machine.ports += [port("/dev/ttyS0"), port("/dev/ttyUSB0", 0x1A86, 0x7523)]
    machine.ports += [port("/dev/ttyACM0", 0x2341, 0x0043)]
    lasting = link(machine.root / "dev/serial/by-id/usb-Arduino-if00", "../../ttyACM0")
    uno, ch340, plain = discover(machine.root).candidates
    assert (uno.connection.port, uno.boards, uno.cameras) == (lasting, ("arduino",), ())
    assert (ch340.connection.port, ch340.boards) == ("/dev/ttyUSB0", ("arduino", "modbus", "lcus"))
    assert plain.cameras == ("cmucam1", "cmucam2", "cmucam4")


def test_usb_boards_are_listed_untouched(machine, mocker):
    for vendor, product in [(0x10CF, 0x5502), (0x16C0, 0x05DF), (0x046D, 0xC077)]:
        machine.usb.append(mocker.Mock(idVendor=vendor, idProduct=product))
    found = [(each.boards, each.connection) for each in discover(machine.root).candidates]
    assert found == [(("k8055",), Connection(device=2)), (("hidrelay",), Connection())]
    assert not any(device.method_calls for device in machine.usb)


def test_only_a_webcams_video_node_is_offered_even_past_a_gap(machine):
    """github.com/opentoonz/opentoonz/issues/5271"""
    for name, index, bus in [("video2", 0, "usb1"), ("video3", 1, "usb1"), ("video10", 0, "soc")]:
        node = machine.root / "sys/class/video4linux" / name
        link(node / "device", machine.root / "sys/devices" / bus)
        (node / "index").write_text(f"{index}\n")
        (node / "name").write_text("Camera\n")
    lasting = link(machine.root / "dev/v4l/by-id/usb-cam-video-index0", "../../video2")
    assert [each.connection.device for each in discover(machine.root).candidates] == [lasting]


def test_a_raspberry_pi_offers_its_pins(machine):
    model = machine.root / "proc/device-tree/model"
    model.parent.mkdir(parents=True)
    model.write_bytes(b"Raspberry Pi 4 Model B\0")
    assert [each.boards for each in discover(machine.root).candidates] == [("gpio",)]


def test_what_hides_devices_is_named(machine):
    usb.core.find.side_effect = usb.core.NoBackendError
    no_ports, no_usb = discover(machine.root).notes
    assert "brltty" in no_ports
    assert "libusb" in no_usb


def test_the_board_side_needs_no_heavy_library():
    script = """
import sys
from drivers import catalogue, clock, connection, discovery
for name in catalogue.BOARDS:
    time = clock.SimulatedClock()
    emulator = catalogue.emulate_board(name, time)
    catalogue.open_board(name, connection.Connection(), time, 0, emulator=emulator)
print({"cv2", "numpy", "numba", "pydantic", "gpiozero"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
