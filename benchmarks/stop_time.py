"""From a signal to stopped motors, with real processes: python -m benchmarks.stop_time [RUNS]

`trike deploy` drives emulated boards on ptys. Neither has a watchdog, and the LCUS is the slowest.
"""

import os
import random
import signal
import sys
import tempfile
import time
from pathlib import Path

from deploy.faults import STOP_WITHIN_S
from tests.deploy.processes import running, wait_for

SIGNALS = {
    "control": ("SIGINT", "SIGTERM", "SIGHUP", "SIGKILL", "SIGSTOP"),
    "guardian": ("SIGTERM", "SIGKILL", "SIGSTOP"),
}


def stop_time_s(board, process, name):
    with (
        tempfile.TemporaryDirectory() as folder,
        running(Path(folder), "deploy", "netlist.json", "--yes", board=board) as run,
    ):
        run.await_motors((1, 1))
        pid = run.guardian_pid if process == "guardian" else run.process.pid
        time.sleep(random.uniform(0.3, 0.8))
        if run.bench.motors != (1, 1):
            sys.exit(f"The robot stopped by itself: {run.finish()}")
        sent_s = time.monotonic()
        os.kill(pid, getattr(signal, name))
        wait_for(lambda: run.bench.motors == (0, 0))
        stopped_s, _ = run.bench.board.history[-1]
        time.sleep(1)  # For the guardian to confirm it, before its ports vanish.
    return stopped_s - sent_s


if __name__ == "__main__":
    runs, slowest_s = int(sys.argv[1]) if sys.argv[1:] else 3, 0.0
    for board in ("modbus", "lcus"):
        for process, names in SIGNALS.items():
            for name in names:
                stop_s = max(stop_time_s(board, process, name) for _ in range(runs))
                print(f"{board:7} {name} to the {process}: slowest {stop_s:.2f} s", flush=True)
                slowest_s = max(slowest_s, stop_s)
    sys.exit(slowest_s > STOP_WITHIN_S)
