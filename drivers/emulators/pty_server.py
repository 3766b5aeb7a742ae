"""Emulators on real serial ports, in real time, for other processes to open. POSIX only."""

import os
import select
import threading
import time
import tty
from contextlib import suppress
from typing import Self

from drivers.clock import SimulatedClock
from drivers.emulators.cable import Cable, SerialCable

_STEP_S = 0.001


class PtyServer:
    """Keeps `clock` level with the system clock in a thread, so histories hold real times.

        with PtyServer() as server:
            with server.lock:
                emulator = emulate_board("arduino", server.clock)
            port = server.serve(emulator.cable)

    Hold `lock` to schedule anything on `clock`. Unplugging a cable ends its port for good.
    """

    def __init__(self) -> None:
        self.clock = SimulatedClock(time.monotonic())
        self.lock = threading.RLock()
        # By the device's end: the cable, and the host's end, which is held open between users.
        self._ports: dict[int, tuple[SerialCable, int]] = {}
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def serve(self, cable: Cable) -> str:
        """The path of a new port that leads to the device on `cable`."""
        if not isinstance(cable, SerialCable):
            raise ValueError("only a serial device can be served on a port")
        device_end, host_end = os.openpty()
        tty.setraw(host_end)
        os.set_blocking(device_end, False)
        with self.lock:
            self._ports[device_end] = (cable, host_end)
        return os.ttyname(host_end)

    def close(self) -> None:
        self._stopped.set()
        self._thread.join()
        for device_end in list(self._ports):
            self._drop(device_end)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self) -> None:
        while not self._stopped.is_set():
            readable, _, _ = select.select(list(self._ports), [], [], _STEP_S)
            with self.lock:
                self.clock.sleep(time.monotonic() - self.clock.now())
                for device_end in list(self._ports):
                    self._exchange(device_end, device_end in readable)

    def _exchange(self, device_end: int, readable: bool) -> None:
        cable, _ = self._ports[device_end]
        if cable.is_unplugged:
            self._drop(device_end)
            return
        cable.host_baud = cable.baud  # A pty has no speed of its own.
        with suppress(BlockingIOError):  # As on a real port, what nobody reads is lost.
            if readable:
                cable.host_write(os.read(device_end, 4096))
            if data := cable.host_read():
                os.write(device_end, data)

    def _drop(self, device_end: int) -> None:
        _, host_end = self._ports.pop(device_end)
        os.close(host_end)
        os.close(device_end)
