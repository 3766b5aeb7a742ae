"""The K8055 and the HID relays, through the real pyusb link with pyusb's devices mocked."""

import errno
from unittest.mock import PropertyMock, call

import pytest
import usb.core

from drivers.catalogue import open_board
from drivers.clock import SimulatedClock
from drivers.connection import Connection
from drivers.errors import DeviceError


@pytest.fixture
def plug_in(mocker):
    devices = []
    mocker.patch("usb.core.find", side_effect=lambda find_all: iter(devices))

    def plug(vendor=0x16C0, product_id=0x05DF, product="USBRelay4", report=b"HW554\0\x63\x05"):
        device = mocker.Mock(idVendor=vendor, idProduct=product_id, product=product)
        device.manufacturer = "www.dcttech.com"
        device.write.return_value = 8
        device.read.return_value = report
        device.ctrl_transfer.side_effect = lambda kind, *_: report if kind == 0xA0 else 8
        devices.append(device)
        return device

    return plug


def opened(driver, **connection):
    return open_board(driver, Connection(**connection), SimulatedClock(), 0)


def packet(text):
    return bytes.fromhex(text).ljust(8, b"\0")


def test_k8055_packets_are_the_published_ones(plug_in):
    other, device = plug_in(0x10CF, 0x5500), plug_in(0x10CF, 0x5502, report=packet("1F 03 80"))
    board = opened("k8055", device=2)
    board.write(5)
    assert board.read_inputs() == 0b00101
    assert device.write.call_args_list == [call(1, packet(text), 60) for text in ("05", "05 05")]
    assert device.read.call_args == call(0x81, 8, 60)
    assert other.method_calls == []


def test_hid_transfers_are_the_published_ones(plug_in):
    device = plug_in()
    board = opened("hidrelay")
    board.write(0b10)
    board.write(0b01)
    assert board.read_back() == 0b101
    sets = [call(0x20, 9, 0x300, 0, packet(text), 60) for text in ("FC", "FF02", "FD02", "FF01")]
    assert device.ctrl_transfer.call_args_list == [*sets, call(0xA0, 1, 0x300, 0, 8, 60)]


def test_the_kernel_driver_is_detached_before_configuring(plug_in):
    """github.com/woodenphone/lego_dimensions_protocol/pull/5"""
    device = plug_in()
    opened("hidrelay")
    names = [name for name, *_ in device.method_calls]
    assert names.index("detach_kernel_driver") < names.index("set_configuration")


def test_a_system_without_kernel_drivers_opens(plug_in):
    plug_in().is_kernel_driver_active.side_effect = NotImplementedError
    assert opened("hidrelay").read_back() == 0b101


def test_a_stranger_with_the_same_usb_id_is_left_alone(plug_in):
    """github.com/labbots/SainsmartUsbRelay/pull/1"""
    stranger = plug_in(product="USBasp")
    with pytest.raises(DeviceError, match="Found no dcttech"):
        opened("hidrelay")
    plug_in()
    opened("hidrelay")
    assert stranger.method_calls == []


def test_two_boards_are_refused_until_one_is_named(plug_in):
    first, _ = plug_in(), plug_in(report=b"OTHER\0\0\x02")
    with pytest.raises(DeviceError, match=r"more than one.*`device`"):
        opened("hidrelay")
    assert first.method_calls == []
    assert opened("hidrelay", device="OTHER").read_back() == 2
    assert all(each.args[0] == 0xA0 for each in first.ctrl_transfer.call_args_list)


def test_a_board_with_too_few_relays_is_refused(plug_in):
    plug_in(product="USBRelay2")
    with pytest.raises(DeviceError, match="has 2 relays, not 4"):
        opened("hidrelay")


@pytest.mark.parametrize("address", [4, -1, "one"])
def test_an_impossible_k8055_address_is_refused(address):
    with pytest.raises(DeviceError, match="0, 1, 2 or 3"):
        opened("k8055", device=address)


def test_an_unreadable_string_gives_the_udev_rule(plug_in):
    """github.com/pyusb/pyusb/issues/139"""
    type(plug_in()).manufacturer = PropertyMock(side_effect=ValueError("The device has no langid"))
    with pytest.raises(DeviceError, match=r'No permission.*idProduct}=="05df"'):
        opened("hidrelay")


@pytest.mark.parametrize(
    ("code", "words"), [(errno.EACCES, "udev"), (errno.EBUSY, "is busy"), (errno.ENODEV, "cable")]
)
def test_a_failed_claim_names_its_cure_and_lets_go(plug_in, mocker, code, words):
    dispose = mocker.patch("usb.util.dispose_resources")
    device = plug_in(0x10CF, 0x5500)
    device.set_configuration.side_effect = usb.core.USBError("no", errno=code)
    with pytest.raises(DeviceError, match=words):
        opened("k8055")
    dispose.assert_called_once_with(device)


def test_a_missing_libusb_is_named(mocker):
    mocker.patch("usb.core.find", side_effect=usb.core.NoBackendError)
    with pytest.raises(DeviceError, match="libusb is not installed"):
        opened("k8055")


def test_one_failed_transfer_is_retried(plug_in):
    device = plug_in(0x10CF, 0x5500)
    device.write.side_effect = [usb.core.USBTimeoutError("late"), 3, 8]
    opened("k8055")
    assert device.write.call_count == 3


@pytest.mark.parametrize("length", range(8))
def test_a_short_report_is_an_error_not_a_reading(plug_in, length):
    plug_in(0x10CF, 0x5500, report=bytes(length))
    plug_in(report=bytes(length))
    for read in (opened("k8055").read_inputs, opened("hidrelay").read_back):
        with pytest.raises(DeviceError, match="stopped answering"):
            read()
