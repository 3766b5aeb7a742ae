"""What joins a driver to an emulator, and all that can go wrong with it."""

import random
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import Any

from drivers.clock import SimulatedClock
from drivers.errors import DeviceError
from drivers.serial_link import BITS_PER_BYTE, port_lost
from drivers.usb_link import TIMEOUT_S, usb_lost

NAME = "(emulated)"


class Cable(ABC):
    """A device keeps its power and its state through every fault: the worse case."""

    def __init__(self, clock: SimulatedClock) -> None:
        self.clock = clock
        self.delay_s = 0.0  # Added to everything sent, in each direction.
        self.is_cut = False
        self.is_unplugged = False
        self._unpluggings = 0
        self._error_rate = 0.0
        self._random = random.Random(0)

    def cut(self) -> None:
        """Lose everything in silence, like a broken wire or a hung device."""
        self.is_cut = True

    def unplug(self) -> None:
        """Make the device vanish. What was open stays dead, even after `reconnect`."""
        self.is_cut = self.is_unplugged = True
        self._unpluggings += 1

    def reconnect(self) -> None:
        self.is_cut = self.is_unplugged = False

    def corrupt(self, rate: float, seed: int = 0) -> None:
        """From now on damage this share of bytes. USB checks its own, so transfers fail instead."""
        self._error_rate = rate
        self._random = random.Random(seed)

    def open(self, baud: int = 0) -> Any:
        """The host's end: the link that this device's driver takes."""
        if self.is_unplugged:
            raise DeviceError(f"The device {NAME} is unplugged", "Plug it in")
        unpluggings = self._unpluggings
        return self._host_end(baud, lambda: unpluggings == self._unpluggings)

    def strikes(self) -> bool:
        """Whether noise hits the next byte or transfer."""
        return self._error_rate > 0 and self._random.random() < self._error_rate

    @abstractmethod
    def _host_end(self, baud: int, is_plugged: Callable[[], bool]) -> Any: ...


class SerialCable(Cable):
    """Bytes take their time on the wire. The device hears them through `receive`."""

    def __init__(self, clock: SimulatedClock, baud: int, receive: Callable[[bytes], None]) -> None:
        super().__init__(clock)
        self.baud = self.host_baud = baud
        self.on_open: Callable[[], None] = lambda: None
        self._receive = receive
        self._to_host: deque[tuple[float, float, bytes]] = deque()  # Start, byte time, bytes.
        self._to_host_free_s = self._to_device_free_s = 0.0

    def send(self, data: bytes) -> float:
        """From the device. Returns when its last byte will have left."""
        byte_s = BITS_PER_BYTE / self.baud
        start_s = max(self.clock.now(), self._to_host_free_s)
        self._to_host_free_s = start_s + len(data) * byte_s
        self._to_host.append((start_s + self.delay_s, byte_s, self._carry(data)))
        return self._to_host_free_s

    def host_write(self, data: bytes) -> None:
        start_s = max(self.clock.now() + self.delay_s, self._to_device_free_s)
        self._to_device_free_s = start_s + len(data) * BITS_PER_BYTE / self.host_baud
        if carried := self._carry(data):
            self.clock.call_at(self._to_device_free_s, lambda: self._receive(carried))

    def host_read(self) -> bytes:
        arrived = b""
        while self._to_host:
            start_s, byte_s, data = self._to_host[0]
            count = max(int((self.clock.now() - start_s) / byte_s), 0)
            arrived += data[:count]
            if count < len(data):
                self._to_host[0] = (start_s + count * byte_s, byte_s, data[count:])
                break
            self._to_host.popleft()
        return b"" if self.is_cut else arrived

    def _carry(self, data: bytes) -> bytes:
        if self.is_cut or self.baud != self.host_baud:
            return b""
        if not self._error_rate:
            return data
        return b"".join(self._damage(byte) if self.strikes() else bytes([byte]) for byte in data)

    def _damage(self, byte: int) -> bytes:
        flipped = byte ^ 1 << self._random.randrange(8)
        return bytes(self._random.choice([[], [flipped], [byte, self._random.randrange(256)]]))

    def _host_end(self, baud: int, is_plugged: Callable[[], bool]) -> "SimulatedSerial":
        self.host_baud = baud or self.baud
        self.host_read()  # Opening a port empties it.
        self.on_open()
        return SimulatedSerial(self, is_plugged)


class SimulatedSerial:
    """A SerialLink."""

    name = NAME

    def __init__(self, cable: SerialCable, is_plugged: Callable[[], bool]) -> None:
        self.baud = cable.host_baud
        self._cable = cable
        self._is_plugged = is_plugged

    def write(self, data: bytes) -> None:
        self._live_cable().host_write(data)

    def read(self) -> bytes:
        return self._live_cable().host_read()

    def close(self) -> None:
        self._is_plugged = lambda: False

    def _live_cable(self) -> SerialCable:
        if not self._is_plugged():
            raise port_lost(self.name)
        return self._cable


class UsbCable(Cable):
    """The device takes packets through `receive`, and gives one through `report`."""

    def __init__(
        self,
        clock: SimulatedClock,
        transfer_s: float,
        receive: Callable[[bytes], None],
        report: Callable[[], bytes],
    ) -> None:
        super().__init__(clock)
        self.transfer_s = transfer_s
        self.receive = receive
        self.report = report

    def _host_end(self, baud: int, is_plugged: Callable[[], bool]) -> "SimulatedUsb":
        return SimulatedUsb(self, is_plugged)


class SimulatedUsb:
    """A UsbLink."""

    name = NAME

    def __init__(self, cable: UsbCable, is_plugged: Callable[[], bool]) -> None:
        self._cable = cable
        self._is_plugged = is_plugged

    def write(self, packet: bytes) -> None:
        self._transfer()
        self._cable.receive(packet)

    def read(self) -> bytes:
        self._transfer()
        return self._cable.report()

    set_feature = write
    get_feature = read

    def close(self) -> None:
        self._is_plugged = lambda: False

    def _transfer(self) -> None:
        cable = self._cable
        if not self._is_plugged():
            raise usb_lost(self.name)
        takes_s = cable.transfer_s + cable.delay_s
        if cable.is_cut or takes_s > TIMEOUT_S:
            cable.clock.sleep(TIMEOUT_S)
            raise usb_lost(self.name)
        cable.clock.sleep(takes_s)
        if cable.strikes():
            raise usb_lost(self.name)
