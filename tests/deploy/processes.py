"""`trike` as a real process, in front of a bench on ptys. Linux only."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import tomlkit

from robot.bench import serve_bench
from tests.deploy.robots import Stand, forward_netlist, make_robot

PATIENCE_S = 90


def wait_for(condition):
    deadline_s = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline_s:
            raise TimeoutError("the condition never came true")
        time.sleep(0.005)


def guardians_in(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_guardian = b"deploy.guardian" in (process / "cmdline").read_bytes()
            if is_guardian and (process / "cwd").resolve() == folder.resolve():
                found.append(int(process.name))
    return found


def write_robot(robot, path):
    path.write_text(tomlkit.dumps(robot.model_dump(mode="json", exclude_none=True)))


class Run:
    def __init__(self, served, folder, arguments, stdin):
        self.served, self.bench, self.folder = served, served.bench, folder
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "trike", *arguments, "--json"],
            cwd=folder,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def await_motors(self, motors):
        """Or the end of the command, which a busy machine can bring about by itself."""
        wait_for(lambda: self.bench.motors == motors or self.process.poll() is not None)

    @property
    def guardian_pid(self):
        (pid,) = guardians_in(self.folder)
        return pid

    def signal_group(self, number):
        """As a terminal does."""
        os.killpg(self.process.pid, number)

    def finish(self):
        output, self.errors = self.process.communicate(timeout=PATIENCE_S)
        return json.loads(output)


@contextmanager
def running(folder, *arguments, board="modbus", stdin=subprocess.DEVNULL):
    """The default board holds its relays for ever, so only trike can open them."""
    folder.mkdir(exist_ok=True)
    with serve_bench(make_robot(board, "cmucam2"), Stand()) as served:
        write_robot(served.robot, folder / "robot.toml")
        forward_netlist(served.robot).save(folder / "netlist.json")
        run = Run(served, folder, arguments, stdin)
        with run.process:
            try:
                yield run
            finally:
                run.process.kill()
                # A guardian whose board vanished under it would stay for ten minutes.
                run.bench.board.cable.reconnect()
                wait_for(lambda: not guardians_in(folder))
