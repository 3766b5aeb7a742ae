"""A dcttech HID relay board."""

from drivers.boards.hidrelay import ALL_OFF, ONE_OFF, ONE_ON
from drivers.emulators.cable import UsbCable
from drivers.emulators.emulator import BoardEmulator

_TRANSFER_S = 0.005


class HidRelayEmulator(BoardEmulator):
    def _power_up(self) -> None:
        self.cable = UsbCable(self.clock, _TRANSFER_S, self._receive, self._report)

    def _receive(self, packet: bytes) -> None:
        command, relay = packet[:2]
        if command == ALL_OFF:
            self.set_outputs(0)
        elif command in (ONE_ON, ONE_OFF) and 1 <= relay <= 8:
            self.set_output(relay - 1, command == ONE_ON)

    def _report(self) -> bytes:
        return b"TRIKE\0\0" + bytes([self.outputs])
