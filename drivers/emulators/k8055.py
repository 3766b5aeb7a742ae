"""A Velleman K8055 at address 0."""

from drivers.boards.k8055 import INPUT_BITS, SET_OUTPUTS
from drivers.emulators.cable import UsbCable
from drivers.emulators.emulator import BoardEmulator

_TRANSFER_S = 0.02
_STATUS = 1


class K8055Emulator(BoardEmulator):
    def _power_up(self) -> None:
        self.cable = UsbCable(self.clock, _TRANSFER_S, self._receive, self._report)
        self._waiting = 0

    def _receive(self, packet: bytes) -> None:
        if packet[0] == SET_OUTPUTS:
            self.set_outputs(packet[1])

    def _report(self) -> bytes:
        """The inputs as they were at the read before."""
        stale, inputs = self._waiting, self.inputs()
        self._waiting = sum(bit for channel, bit in enumerate(INPUT_BITS) if inputs >> channel & 1)
        return bytes([stale, _STATUS, 0, 0, 0, 0, 0, 0])
