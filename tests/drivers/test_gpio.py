"""The real pin link, on gpiozero's own mock pins."""

import sys

import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from drivers.catalogue import open_board
from drivers.clock import SimulatedClock
from drivers.connection import Connection
from drivers.errors import DeviceError


@pytest.fixture
def pins(monkeypatch):
    factory = MockFactory()
    monkeypatch.setattr(Device, "pin_factory", factory)
    yield factory
    factory.reset()


def opened(off_mask=0, **connection):
    return open_board("gpio", Connection(**connection), SimulatedClock(), off_mask)


def test_channels_map_to_the_named_pins(pins):
    board = opened(output_pins=(20, 21), input_pins=(23, 24))
    board.write(0b10)
    assert (pins.pin(20).state, pins.pin(21).state, board.read_back()) == (False, True, 0b10)
    assert board.read_inputs() == 0
    pins.pin(24).drive_low()
    assert board.read_inputs() == 0b10
    board.close()
    assert pins.pin(21).function == "input"


def test_an_active_low_pin_is_claimed_high(pins, mocker):
    claim = mocker.spy(pins.pin(17), "output_with_state")
    opened(off_mask=0b1111)
    claim.assert_called_once_with(True)


@pytest.mark.parametrize("output_pins", [(17, 17), (99,)])
def test_an_unusable_pin_is_named(pins, output_pins):
    with pytest.raises(DeviceError, match="BCM numbers"):
        opened(output_pins=output_pins)


def test_a_missing_gpiozero_names_the_command_that_adds_it(mocker):
    mocker.patch.dict(sys.modules, gpiozero=None)
    with pytest.raises(DeviceError, match="-m pip install gpiozero lgpio"):
        opened()
