"""The clock loop in real time: python -m benchmarks.clock_loop [SECONDS]

500 neurons with 8 links each, logging on, the guardian in its own process, and an emulated CMUcam2
and Arduino on ptys in a third. Linux only.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from deploy.pilots import NetlistPilot
from deploy.rig import open_rig
from deploy.runtime import Runtime
from robot.bench import serve_bench
from robot.description import Robot
from tests.deploy.robots import Stand, make_robot, random_netlist

NEURONS = 500
MAX_COMPUTE_MS, MAX_LATE_MS, MAX_GROWTH_MB = 1.0, 2.0, 2.0
# Random neurons would soon trip these limits.
ROBOT = make_robot("arduino", "cmucam2", limits={"burst_cycles": 1e6, "reverse_s": 1e6})


def serve(pipe):
    with serve_bench(ROBOT, Stand()) as served:
        pipe.send_bytes(served.robot.model_dump_json().encode())
        pipe.recv_bytes()


def resident_mb(pid):
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def measure(robot, seconds):
    """The outcome, ms of lateness, compute and CPU at each tick, and MB of memory each second."""
    pilot = NetlistPilot(random_netlist(robot, NEURONS))
    times_s = np.full((round(seconds * robot.switching.tick_hz) + 1, 3), np.nan)
    memory_mb = []

    def note(tick):
        times_s[tick.ticks - 1] = tick.late_s, tick.compute_s, time.thread_time()

    def note_memory():
        memory_mb.append((resident_mb(os.getpid()), resident_mb(rig.guard.pid)))

    with (
        tempfile.TemporaryDirectory() as folder,
        open_rig(robot) as rig,
        rig.open_log(Path(folder), "deploy", pilot.netlist_hash) as log,
    ):
        stop_noting = rig.clock.every(1.0, note_memory)
        outcome = Runtime(rig, pilot, log).run(seconds, note)
        stop_noting()
    print(f"{outcome.ticks} ticks, stopped by {outcome.stopped_by}", end=", ")
    print(f"{log.images_dropped} images dropped")
    return outcome, 1000 * times_s[: outcome.ticks].T, np.array(memory_mb)


def main(seconds):
    context = multiprocessing.get_context("spawn")
    pipe, far_end = context.Pipe()
    server = context.Process(target=serve, args=(far_end,), daemon=True)
    server.start()
    robot = Robot.model_validate_json(pipe.recv_bytes())
    outcome, (late_ms, compute_ms, cpu_so_far_ms), memory_mb = measure(robot, seconds)
    pipe.send_bytes(b"")
    server.join()
    # Compute is time by the wall, so it includes any that the system gave to other processes.
    times = {"compute": compute_ms, "CPU": np.diff(cpu_so_far_ms), "lateness": late_ms}
    for name, values in times.items():
        median, most, worst = np.percentile(values, [50, 99, 100])
        print(f"{name}: median {median:.3f} ms, 99% {most:.3f} ms, worst {worst:.3f} ms")
    settled_mb, last_mb = memory_mb[len(memory_mb) // 10], memory_mb[-1]
    for name, settled, last in zip(("control", "guardian"), settled_mb, last_mb, strict=True):
        print(f"{name} memory: {settled:.1f} MB a tenth of the way in, {last:.1f} MB at the end")
    goals = {
        "ran to the end": outcome.stopped_by == "time",
        f"99% of ticks compute in {MAX_COMPUTE_MS:g} ms": np.percentile(compute_ms, 99)
        < MAX_COMPUTE_MS,
        f"99% of ticks are within {MAX_LATE_MS:g} ms": np.percentile(late_ms, 99) <= MAX_LATE_MS,
        f"memory grows under {MAX_GROWTH_MB:g} MB": max(last_mb - settled_mb) < MAX_GROWTH_MB,
    }
    for goal, met in goals.items():
        print("met:   " if met else "MISSED:", goal)
    return all(goals.values())


if __name__ == "__main__":
    sys.exit(not main(float(sys.argv[1]) if sys.argv[1:] else 600.0))
