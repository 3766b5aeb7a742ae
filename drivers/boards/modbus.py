"""A Modbus RTU relay board with Waveshare's map: relays are coils, inputs are discrete inputs."""

import struct
from contextlib import suppress

from drivers.boards.board import BoardDriver, outputs_expired
from drivers.crc import find_sealed, sealed
from drivers.errors import DeviceError
from drivers.serial_link import BITS_PER_BYTE, SerialLink, ask

READ_COILS, READ_INPUTS, READ_REGISTERS, WRITE_COIL, WRITE_COILS = 0x01, 0x02, 0x03, 0x05, 0x0F
REFUSED = 0x80
FLASH_ON_ADDRESS, MODES_ADDRESS = 0x0200, 0x1000
FLASH_STEP_S = 0.1
GAP_BYTES = 3.5  # The silence that ends a frame.

_FLASH_STEPS = 3
_SHORTEST_GAP_S = 0.002
_LATENCY_S = 0.04  # Allowed to the board and the USB adapter, beyond the time on the wire.
_TRIES = 3


class Modbus(BoardDriver[SerialLink]):
    _supplied_until_s: float | None = None  # With `timed_relay`, while a motor is on.

    def read_inputs(self) -> int:
        return self._read_bits(READ_INPUTS, self._relays)

    def read_back(self) -> int:
        return self._read_bits(READ_COILS, self.outputs)

    @property
    def _relays(self) -> int:
        return self.outputs + self._connection.timed_relay

    def _begin(self) -> None:
        self.all_off()
        modes = b""
        with suppress(DeviceError):  # Other makers' boards have no modes.
            request = struct.pack(">BHH", READ_REGISTERS, MODES_ADDRESS, self._relays)
            modes = self._exchange(request, bytes([2 * self._relays]), 2 * self._relays)
        if any(modes):
            raise DeviceError(
                "The Modbus board is set to let its inputs switch its relays",
                "Set every relay to normal mode: write 0 to registers 0x1000 to 0x1007",
            )
        if self._connection.timed_relay:
            self._prove_timed_relay()

    def _prove_timed_relay(self) -> None:
        self._flash(steps=1)
        self._clock.sleep(2 * FLASH_STEP_S)
        if self._read_bits(READ_COILS, self._relays) >> self.outputs:
            self.all_off()
            raise DeviceError(
                f"The Modbus board did not open relay {self._relays} by itself",
                "Remove `timed_relay`: this board cannot time a relay",
            )

    def _write(self, mask: int, afresh: bool) -> None:
        if mask == self._wiring.off_mask:
            # The timed relay too, in case another program left it on for good.
            self._write_coils(mask, self._relays if afresh else self.outputs)
            self._supplied_until_s = None
            return
        self._write_coils(mask, self.outputs)
        if self._connection.timed_relay:
            self._renew_supply()

    def _renew_supply(self) -> None:
        now_s = self._clock.now()
        if self._supplied_until_s is not None and now_s > self._supplied_until_s:
            raise outputs_expired()
        self._supplied_until_s = now_s + _FLASH_STEPS * FLASH_STEP_S
        self._flash(_FLASH_STEPS)

    def _flash(self, steps: int) -> None:
        request = struct.pack(">BHH", WRITE_COIL, FLASH_ON_ADDRESS + self.outputs, steps)
        self._exchange(request, request[1:], 0)

    def _write_coils(self, mask: int, count: int) -> None:
        request = struct.pack(">BHHBB", WRITE_COILS, 0, count, 1, mask)
        self._exchange(request, request[1:5], 0)

    def _read_bits(self, function: int, count: int) -> int:
        bits = self._exchange(struct.pack(">BHH", function, 0, count), b"\x01", 1)[0]
        return bits & (1 << count) - 1

    def _exchange(self, request: bytes, reply_start: bytes, data_bytes: int) -> bytes:
        """Send a function and its fields. Returns the data that follows `reply_start`."""
        unit, function = self._connection.unit, request[0]
        start = bytes([unit, function]) + reply_start
        refusal = bytes([unit, function | REFUSED])
        frame = sealed(bytes([unit]) + request)
        byte_s = BITS_PER_BYTE / self._link.baud
        wire_s = (len(frame) + GAP_BYTES + len(start) + data_bytes + 2) * byte_s

        def parse(received: bytes) -> bytes | None:
            answer = find_sealed(received, start, len(start) + data_bytes)
            return answer or find_sealed(received, refusal, 3)

        self._clock.sleep(max(GAP_BYTES * byte_s, _SHORTEST_GAP_S))
        reply = ask(self._link, self._clock, frame, parse, wire_s + _LATENCY_S, _TRIES)
        if reply is None:
            raise DeviceError(
                f"Modbus unit {unit} does not answer on {self._link.name}",
                "Check the board's power, its A and B wires, `unit` and `baud`",
            )
        if reply.startswith(refusal):
            raise DeviceError(
                f"Modbus unit {unit} refused function {function:02X} with error {reply[2]}",
                "Check `relays`, that the board has inputs, and that it can do `timed_relay`",
            )
        return reply[len(start) :]
