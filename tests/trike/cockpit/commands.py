"""A command with a cockpit, in a thread. Its simulated clock waits for the pages, so that a busy
machine changes no result, and times are those of a quick one."""

import json
import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path

from typer.testing import CliRunner

from deploy.rig import simulated_rig
from drivers.clock import SimulatedClock
from robot.bench import Bench
from tests.deploy.processes import PATIENCE_S, wait_for, write_robot
from tests.deploy.robots import Stand, make_robot
from trike.cli import app
from trike.cockpit.cockpit import Cockpit

LEAD_S, STEP_S = 0.1, 0.01


class Command:
    def __init__(self, monkeypatch):
        self.cockpit = self.bench = self.result = None
        self.waits_for_pages = True
        self.seen_s = {}  # By page.
        self.is_abandoned = False
        self._running = threading.Event()
        self._running.set()
        command = self

        class Overheard(Cockpit):
            def __init__(self, *arguments):
                super().__init__(*arguments)
                command.cockpit = self

            def _obey(self, message):
                super()._obey(message)
                has_left = message.action == "leave"
                command.seen_s[message.page] = math.inf if has_left else message.seen_s

        monkeypatch.setattr("trike.running.Cockpit", Overheard)
        monkeypatch.setattr("trike.running.on_stop_signals", lambda stop: nullcontext())

    def open_rig(self, robot):
        self.bench = Bench(robot, SimulatedClock(), Stand())
        self.bench.clock.every(STEP_S, self._keep_pace)
        return simulated_rig(self.bench)

    @property
    def url(self):
        wait_for(lambda: self.cockpit or self.result.done())
        assert self.cockpit, self.result.result().output
        return self.cockpit.link.address.url

    def await_motors(self, motors):
        wait_for(lambda: self.bench.motors == motors or self.result.done())
        assert self.bench.motors == motors

    def let_pass(self, seconds):
        end_s = self.bench.clock.now() + seconds
        wait_for(lambda: self.bench.clock.now() > end_s or self.result.done())

    def seconds_to_stop(self, act):
        """From `act` to the emulated relays opening."""
        self._running.clear()
        began_s = self.bench.time_s
        act()
        self._running.set()
        self.await_motors((0, 0))
        wait_for(lambda: self.bench.plant.states[-1] == (0, 0))
        return self.bench.plant.drives[-1][0] - began_s

    def finish(self, status):
        result = self.result.result(PATIENCE_S)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout)

    def abandon(self):
        self.is_abandoned = True
        self._running.set()

    def _keep_pace(self):
        def is_followed():
            oldest_s = min(list(self.seen_s.values()), default=math.inf)
            return not self.waits_for_pages or self.bench.clock.now() - oldest_s < LEAD_S

        if self.cockpit.helm is None:  # The robot is still being opened.
            return
        if self.is_abandoned:
            self.cockpit.helm.is_stopped = True
            if runtime := self.cockpit.helm.runtime:
                runtime.stop()
            return
        time.sleep(STEP_S / 10)
        wait_for(lambda: is_followed() or self.is_abandoned)
        self._running.wait()


@contextmanager
def started(monkeypatch, folder, *arguments, simulated=True):
    monkeypatch.chdir(folder)
    write_robot(make_robot(), Path("robot.toml"))
    command = Command(monkeypatch)
    if simulated:
        monkeypatch.setattr("deploy.rig.open_rig", command.open_rig)
    line = [*arguments, "--cockpit", *["--json"] * simulated]
    with ThreadPoolExecutor(1) as pool:
        command.result = pool.submit(CliRunner().invoke, app, line, catch_exceptions=False)
        try:
            yield command
        finally:
            command.abandon()
