"""An Uno running the trike sketch. Tests hold it to the compiled sketch's behaviour."""

from drivers.boards import arduino
from drivers.crc import sealed
from drivers.emulators.cable import SerialCable
from drivers.emulators.emulator import BoardEmulator

_EXPIRY_S = 0.24
_BOOT_S = 1.5
_REQUEST_BYTES = 7
_INPUTS_MASK = 0x3F


class ArduinoEmulator(BoardEmulator):
    cable: SerialCable

    def reboot(self) -> None:
        """As when the port is opened or the supply dips."""
        self.set_outputs(self.off_mask)
        self._state = arduino.BOOTED
        self._deaf_until_s = self.clock.now() + _BOOT_S

    def _power_up(self) -> None:
        self.cable = SerialCable(self.clock, 115200, self._receive)
        self.cable.on_open = self.reboot
        self._window = b""
        self._state = arduino.BOOTED
        self._deaf_until_s = self.clock.now()
        self._writes = 0

    def _receive(self, data: bytes) -> None:
        if self.clock.now() < self._deaf_until_s:
            return
        for byte in data:
            frame = self._window = (self._window + bytes([byte]))[-_REQUEST_BYTES:]
            if frame[0] == arduino.REQUEST_START and frame == sealed(frame[:5]):
                self._window = b""
                self._obey(*frame[1:5])

    def _obey(self, sequence: int, command: int, mask: int, off_mask: int) -> None:
        if command == arduino.WRITE:
            self._write(mask, off_mask)
        inputs = self.inputs() & _INPUTS_MASK
        reply = [arduino.REPLY_START, sequence, arduino.VERSION, self.outputs, inputs, self._state]
        self.cable.send(sealed(bytes(reply)))

    def _write(self, mask: int, off_mask: int) -> None:
        if mask == off_mask:
            self._state = arduino.ARMED
        if self._state != arduino.ARMED:
            return
        self.set_outputs(mask)
        self._writes = this_write = self._writes + 1

        def expire() -> None:
            if self._writes == this_write and self._state == arduino.ARMED:
                self._state = arduino.EXPIRED
                self.set_outputs(off_mask)

        if mask != off_mask:
            self.clock.call_at(self.clock.now() + _EXPIRY_S, expire)
