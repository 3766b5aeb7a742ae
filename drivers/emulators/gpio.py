"""A Raspberry Pi's pins."""

from collections.abc import Callable

from drivers.emulators.cable import Cable
from drivers.emulators.emulator import BoardEmulator
from drivers.errors import DeviceError


class GpioEmulator(BoardEmulator):
    """Pins have no cable: while this one is cut, the pin library fails. It has no delay."""

    def _power_up(self) -> None:
        self.cable = _PinCable(self)


class _PinCable(Cable):
    def __init__(self, board: GpioEmulator) -> None:
        super().__init__(board.clock)
        self._board = board

    def _host_end(self, baud: int, is_plugged: Callable[[], bool]) -> "SimulatedPins":
        return SimulatedPins(self._board, is_plugged)


class SimulatedPins:
    """A PinLink."""

    def __init__(self, board: GpioEmulator, is_plugged: Callable[[], bool]) -> None:
        self._board = board
        self._is_plugged = is_plugged

    def set(self, channel: int, level: bool) -> None:
        self._live_board().set_output(channel, level)

    def output_levels(self) -> int:
        return self._live_board().outputs

    def closed_inputs(self) -> int:
        return self._live_board().inputs() & (1 << len(self._board.connection.input_pins)) - 1

    def close(self) -> None:
        self._is_plugged = lambda: False

    def _live_board(self) -> GpioEmulator:
        if self._board.cable.is_cut or not self._is_plugged():
            raise DeviceError("Cannot use the emulated pins", "Reconnect them")
        return self._board
