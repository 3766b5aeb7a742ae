"""Real processes over ptys. How soon the motors stop is measured in benchmarks/, not here."""

import functools
import os
import signal
import subprocess
import sys
import time

import pytest

from deploy.guardian.port_identity import port_identity
from robot.recordings import open_recording, read_ticks
from tests.deploy.processes import running, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs ptys and /proc")

DEPLOY = ("deploy", "netlist.json", "--yes", "--out", "log")
FORWARD, STOPPED = (1, 1), (0, 0)


class StarvedError(Exception):
    """The machine was so busy that the robot rightly stopped by itself."""


def retried_if_starved(test):
    @functools.wraps(test)
    def run(tmp_path, **parameters):
        for attempt in range(4):
            try:
                return test(tmp_path / str(attempt), **parameters)
            except StarvedError as error:
                last = error
        raise last

    return run


def await_driving(run, motors=FORWARD):
    run.await_motors(motors)
    if run.process.poll() is not None:
        expect_ending(run, "a robot that drives")


def expect_ending(run, stopped_by, status=0):
    result = run.finish()
    if stopped_by != result["stopped_by"] in ("overrun", "camera-stalled", "guardian-lost"):
        raise StarvedError(result)
    assert (result["stopped_by"], run.process.returncode) == (stopped_by, status), run.errors
    assert "Traceback" not in run.errors
    return result


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
@retried_if_starved
def test_a_signal_ends_the_run_in_good_order(tmp_path, name):
    with running(tmp_path, *DEPLOY) as run:
        await_driving(run)
        run.signal_group(getattr(signal, name))
        result = expect_ending(run, name)
        assert result["relays_open"]
        assert run.bench.plant.states == [FORWARD, STOPPED]
    assert open_recording(tmp_path / "log").ending.stopped_by == name
    assert len(list(read_ticks(tmp_path / "log"))) == result["ticks"]


@retried_if_starved
def test_the_guardian_opens_the_relays_when_the_control_process_is_killed(tmp_path):
    with running(tmp_path, *DEPLOY) as run:
        await_driving(run)
        wait_for(lambda: (tmp_path / "log/ticks.jsonl").stat().st_size)
        run.signal_group(signal.SIGKILL)
        wait_for(lambda: run.bench.motors == STOPPED)
    assert next(read_ticks(tmp_path / "log")).motors == FORWARD


@retried_if_starved
def test_a_stopped_control_process_does_not_drive_on_when_it_wakes(tmp_path):
    with running(tmp_path, *DEPLOY) as run:
        await_driving(run)
        run.signal_group(signal.SIGSTOP)
        wait_for(lambda: run.bench.motors == STOPPED)
        run.signal_group(signal.SIGCONT)
        expect_ending(run, "overrun", status=1)
        assert run.bench.plant.states == [FORWARD, STOPPED]


@pytest.mark.parametrize("name", ["SIGKILL", "SIGSTOP", "SIGTERM"])
@retried_if_starved
def test_the_relays_open_when_the_guardian_dies_or_hangs(tmp_path, name):
    with running(tmp_path, *DEPLOY) as run:
        await_driving(run)
        os.kill(run.guardian_pid, getattr(signal, name))
        assert expect_ending(run, "guardian-lost", status=1)["relays_open"]
        assert run.bench.plant.states == [FORWARD, STOPPED]


@retried_if_starved
def test_a_guardian_that_hangs_while_the_motors_are_off_ends_the_run_too(tmp_path):
    with running(tmp_path, *DEPLOY, "--dry-run") as run:
        wait_for(lambda: (tmp_path / "log/ticks.jsonl").exists() or run.process.poll())
        os.kill(run.guardian_pid, signal.SIGSTOP)
        expect_ending(run, "guardian-lost", status=1)
        assert run.bench.plant.drives == []


@retried_if_starved
def test_a_service_manager_may_end_both_processes_at_once(tmp_path):
    with running(tmp_path, *DEPLOY) as run:
        await_driving(run)
        for pid in (run.process.pid, run.guardian_pid):
            os.kill(pid, signal.SIGTERM)
        assert expect_ending(run, "SIGTERM")["relays_open"]
        assert run.bench.plant.states == [FORWARD, STOPPED]


@retried_if_starved
def test_the_guardian_stays_behind_to_write_all_off_when_a_cut_link_returns(tmp_path):
    with running(tmp_path, *DEPLOY, board="lcus") as run:  # The slowest to notice.
        await_driving(run)
        run.bench.board.cable.cut()
        assert not expect_ending(run, "board-lost", status=1)["relays_open"]
        assert "MAY STILL BE RUNNING" in run.errors
        assert run.bench.motors == FORWARD
        run.bench.board.cable.reconnect()
        wait_for(lambda: run.bench.motors == STOPPED)


@retried_if_starved
def test_a_person_drives_from_a_terminal_until_the_keys_stop(tmp_path):
    keyboard, terminal = os.openpty()

    def hold(keys, until):
        def press():
            os.write(keyboard, keys)
            return until() or run.process.poll() is not None

        wait_for(press)

    with running(tmp_path, "record", "run", "--drive", board="arduino", stdin=terminal) as run:
        wait_for(lambda: (tmp_path / "run/ticks.jsonl").exists() or run.process.poll())
        hold(b"2\x1b[D", lambda: run.bench.motors == (-1, 1))
        run.await_motors(STOPPED)
        os.write(keyboard, b"q")
        expect_ending(run, "user")
    os.close(keyboard)
    os.close(terminal)
    frames = open_recording(tmp_path / "run").frames
    assert ("wall", -1.0, "person") in {(f.label, f.steering, f.driver) for f in frames}


def test_a_port_that_was_handed_out_again_is_not_the_same_port():
    ends = os.openpty()
    name = os.ttyname(ends[1])
    identity = port_identity(name)
    os.write(ends[1], b"used")
    assert port_identity(name) == identity
    for end in ends:
        os.close(end)
    time.sleep(0.02)  # A file's time has coarse steps.
    ends = os.openpty()
    assert port_identity(name) != identity
    for end in ends:
        os.close(end)


def test_the_guardian_imports_nothing_heavy():
    code = "import sys, deploy.guardian.__main__; print({'numba', 'cv2', 'numpy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-P", "-c", code], text=True) == "set()\n"
