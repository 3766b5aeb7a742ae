"""A Waveshare Modbus RTU Relay (D)."""

import struct

from drivers.boards import modbus
from drivers.catalogue import board_facts
from drivers.crc import sealed
from drivers.emulators.cable import SerialCable
from drivers.emulators.emulator import BoardEmulator
from drivers.serial_link import BITS_PER_BYTE

_BAD_FUNCTION, _BAD_ADDRESS = 1, 2


class ModbusEmulator(BoardEmulator):
    """With `timed_relay`, `outputs` is what reaches the motors: off while that relay is open."""

    cable: SerialCable

    def _power_up(self) -> None:
        self.cable = SerialCable(self.clock, self.connection.baud or 9600, self._receive)
        self._motor_relays = board_facts("modbus", self.connection).outputs
        self._relays = self._motor_relays + self.connection.timed_relay
        self.modes = [0] * self._relays
        self._motor_coils = self.off_mask
        self._flash_ends_s: float | None = None
        self._quiet_from_s = self.clock.now() - 1

    def _receive(self, frame: bytes) -> None:
        byte_s = BITS_PER_BYTE / self.cable.baud
        gap_s = self.clock.now() - len(frame) * byte_s - self._quiet_from_s
        self._quiet_from_s = self.clock.now()
        # The CRC alone would pass a frame with a stray 00 after it.
        length = 10 if frame[1:2] == bytes([modbus.WRITE_COILS]) else 8
        is_whole = len(frame) == length and frame == sealed(frame[:-2])
        if is_whole and frame[0] == self.connection.unit and gap_s >= modbus.GAP_BYTES * byte_s:
            reply = sealed(frame[:1] + self._obey(frame[1:-2]))
            self.clock.call_at(
                self.clock.now() + modbus.GAP_BYTES * byte_s, lambda: self._reply(reply)
            )

    def _reply(self, reply: bytes) -> None:
        self._quiet_from_s = self.cable.send(reply)

    def _obey(self, request: bytes) -> bytes:
        function, address, value = struct.unpack(">BHH", request[:5])
        in_range = 0 < value <= self._relays
        match function, address:
            case modbus.WRITE_COILS, 0 if in_range:
                self._write_coils(request[-1], value)
                return request[:5]
            case modbus.READ_COILS, 0 if in_range:
                coils = self._motor_coils if self.connection.timed_relay else self.outputs
                coils |= (self._flash_ends_s is not None) << self._motor_relays
                return bytes([function, 1, coils & (1 << value) - 1])
            case modbus.READ_INPUTS, 0 if in_range:
                return bytes([function, 1, self.inputs() & (1 << value) - 1])
            case modbus.READ_REGISTERS, modbus.MODES_ADDRESS if in_range:
                return struct.pack(f">BB{value}H", function, 2 * value, *self.modes[:value])
            case modbus.WRITE_COIL, _ if address == modbus.FLASH_ON_ADDRESS + self._motor_relays:
                self._flash(value * modbus.FLASH_STEP_S)
                return request
        error = _BAD_ADDRESS if function in (1, 2, 3, 5, 15) else _BAD_FUNCTION
        return bytes([function | modbus.REFUSED, error])

    def _write_coils(self, mask: int, count: int) -> None:
        written = (1 << min(count, self._motor_relays)) - 1
        self._motor_coils = self._motor_coils & ~written | mask & written
        self._update()  # The timed relay is left alone: a plain off may not end a flash.

    def _flash(self, seconds: float) -> None:
        ends_s = self._flash_ends_s = self.clock.now() + seconds

        def end() -> None:
            if self._flash_ends_s == ends_s:
                self._flash_ends_s = None
                self._update()

        self.clock.call_at(ends_s, end)
        self._update()

    def _update(self) -> None:
        is_supplied = self._flash_ends_s is not None or not self.connection.timed_relay
        self.set_outputs(self._motor_coils if is_supplied else self.off_mask)
