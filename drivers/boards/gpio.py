"""A Raspberry Pi's own pins, through gpiozero."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Protocol

from drivers.boards.board import OneByOneDriver
from drivers.connection import Connection
from drivers.errors import DeviceError


class PinLink(Protocol):
    def set(self, channel: int, level: bool) -> None: ...

    def output_levels(self) -> int: ...

    def closed_inputs(self) -> int: ...

    def close(self) -> None: ...


class Pins:
    def __init__(self, connection: Connection) -> None:
        try:
            import gpiozero
        except ImportError as error:
            command = shlex.join([sys.executable, "-m", "pip", "install", "gpiozero", "lgpio"])
            raise DeviceError("gpiozero is not installed", f"Add it with: {command}") from error
        self._gpiozero = gpiozero
        self._connection = connection
        self._outputs: dict[int, Any] = {}
        self._inputs: dict[int, Any] = {}

    def set(self, channel: int, level: bool) -> None:
        with _explaining():
            if channel in self._outputs:
                self._outputs[channel].value = level
            else:
                # Claimed at its first level: a pin that began low would close an active-low relay.
                pin = self._connection.output_pins[channel]
                self._outputs[channel] = self._gpiozero.OutputDevice(pin, initial_value=level)

    def output_levels(self) -> int:
        with _explaining():
            return _mask(self._outputs)

    def closed_inputs(self) -> int:
        with _explaining():
            for channel, pin in enumerate(self._connection.input_pins):
                if channel not in self._inputs:
                    self._inputs[channel] = self._gpiozero.InputDevice(pin, pull_up=True)
            return _mask(self._inputs)

    def close(self) -> None:
        for device in (*self._outputs.values(), *self._inputs.values()):
            with suppress(DeviceError), _explaining():
                device.close()


class Gpio(OneByOneDriver[PinLink]):
    connect = Pins

    def read_inputs(self) -> int:
        return self._link.closed_inputs()

    def read_back(self) -> int:
        return self._link.output_levels()

    def _set(self, channel: int, level: bool) -> None:
        self._link.set(channel, level)


def _mask(devices: dict[int, Any]) -> int:
    return sum(int(device.value) << channel for channel, device in devices.items())


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each of gpiozero's pin libraries has exceptions of its own.
        raise DeviceError(
            f"Cannot use the Raspberry Pi's pins: {error}",
            "Install lgpio, join the group gpio, and check that the pins are BCM numbers that "
            "nothing else uses",
        ) from error
