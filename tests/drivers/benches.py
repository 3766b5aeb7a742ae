"""A real driver, its emulator and a simulated clock."""

import time

import numpy as np
from hypothesis import settings

from drivers.catalogue import board_facts, emulate_board, emulate_camera, open_board, open_camera
from drivers.clock import SimulatedClock, SystemClock
from drivers.connection import Connection
from drivers.emulators.cable import SerialCable

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)


class BoardBench:
    def __init__(self, driver, active_low=False, enable_mask=0, **connection):
        self.driver, self.enable_mask = driver, enable_mask
        self.connection = Connection(**connection)
        self.facts = board_facts(driver, self.connection)
        self.all = (1 << self.facts.outputs) - 1
        self.off_mask = self.all if active_low else 0
        self.clock = SimulatedClock()
        self.switches = 0
        self.emulator = emulate_board(
            driver,
            self.clock,
            lambda: self.switches,
            off_mask=self.off_mask,
            connection=self.connection,
        )

    def open(self):
        return open_board(
            self.driver,
            self.connection,
            self.clock,
            self.off_mask,
            enable_mask=self.enable_mask,
            emulator=self.emulator,
        )

    @property
    def closed_relays(self):
        return self.emulator.outputs ^ self.off_mask

    @property
    def relay_history(self):
        return [outputs ^ self.off_mask for _, outputs in self.emulator.history]

    def overhear(self, mocker):
        """A function that gives all that the driver has sent down a serial line."""
        spy = mocker.spy(self.emulator.cable, "host_write")
        return lambda: [call.args[0].hex(" ").upper() for call in spy.call_args_list]


class CameraBench:
    def __init__(self, driver):
        self.driver = driver
        self.clock = SimulatedClock()
        self.scene = flat(200, 100, 40)
        self.emulator = emulate_camera(driver, self.clock, lambda: self.scene)

    def open(self, driver=None):
        return open_camera(driver or self.driver, Connection(), self.clock, emulator=self.emulator)

    def age_s(self, frame):
        return self.clock.now() - frame.captured_s


def answer_with(bench, answer):
    """Replace the device with a function from what it hears to what it says."""
    old = bench.emulator.cable
    cable = SerialCable(bench.clock, old.baud, lambda heard: cable.send(answer(heard)))
    bench.emulator.cable = cable


def flat(*rgb):
    return np.full((12, 16, 3), rgb, np.uint8)


def colour_error(frame, *rgb):
    return np.abs(frame.image.astype(int) - rgb).max()


class PatientClock(SystemClock):
    """Runs slow, so that a driver's timeouts outlast any stall of a loaded machine."""

    def now(self):
        return time.monotonic() / 50
