"""The other commands as processes, with kernels compiled, on the usual input and ten times that."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from pathlib import Path

from benchmarks.speed.measuring import on_cores, print_header, print_row

EXAMPLE = Path(__file__).parents[2] / "examples" / "four-stages.json"
FRAMES, NEURONS, TRIALS, TIMES = 1000, 30, 512, (1, 10)
PATIENCE_S = 180
# `{times}` names an input that `prepare` makes.
SCALED = {
    f"`recordings`, {FRAMES} frames": "recordings log-{times}",
    f"`replay`, {FRAMES} ticks": "replay log-{times} --netlist netlist-1.json",
    f"`evaluate`, {TRIALS} trials a stage": "evaluate example.json --trials {trials}",
    f"`report` of one stage, {TRIALS} trials": "report run --trials {trials}",
    f"`show`, {NEURONS} neurons": "show netlist-{times}.json",
}


def prepare():
    from benchmarks.recordings import write
    from robot.description import Robot
    from tests.deploy.robots import random_netlist

    Path("example.json").write_bytes(EXAMPLE.read_bytes())
    write(Path("log-0"), 10)
    for times in TIMES:
        write(Path(f"log-{times}"), times * FRAMES)
        random_netlist(Robot(), times * NEURONS).save(Path(f"netlist-{times}.json"))


def decoding_s(folder):
    import cv2

    began_s = time.perf_counter()
    for path in Path(folder).rglob("*.jpg"):
        cv2.imread(str(path))
    return time.perf_counter() - began_s


@contextmanager
def started(arguments):
    command = [sys.executable, "-P", "-m", "trike", *arguments.split()]
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    with Path("errors.txt").open("a") as errors:
        process = subprocess.Popen(command, stderr=errors, **quiet)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def fail():
    raise SystemExit(Path("errors.txt").read_text()[-2000:])


def trike(arguments):
    """Seconds, and the peak memory in MB."""
    began_s = time.perf_counter()
    with started(arguments) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if (
        os.waitstatus_to_exitcode(status) not in (0, 1)
        or "Traceback" in Path("errors.txt").read_text()
    ):
        fail()
    return time.perf_counter() - began_s, usage.ru_maxrss / 1024


def await_truth(condition, process):
    deadline_s = time.monotonic() + PATIENCE_S
    while not condition():
        if process.poll() is not None or time.monotonic() > deadline_s:
            fail()
        time.sleep(0.005)
    return time.perf_counter()


def ready_s(log):
    """Until it starts the guardian, which opens the first device; and until it copies the Netlist
    into the log, just before the first tick."""
    began_s = time.perf_counter()
    with started(
        f"deploy example.json --robot virtual.toml --yes --seconds 0.2 --out {log}"
    ) as run:
        children = Path(f"/proc/{run.pid}/task/{run.pid}/children")
        opening_s = await_truth(children.read_text, run)
        ticking_s = await_truth(Path(log, "netlist.json").exists, run)
        run.wait(PATIENCE_S)
    return opening_s - began_s, ticking_s - began_s


def cell(seconds, megabytes):
    return f"{seconds:.2f} s, {megabytes:.0f} MB"


def main(_):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        on_cores(1, prepare)
        trike("evolve --until shadow --out run")
        print_header("Command", "Usual input", "Ten times that")
        print_row("`--help`", cell(*min(trike("--help") for _ in range(3))), "")
        with started("virtual") as robot:
            await_truth(Path("virtual.toml").exists, robot)
            opening_s, ticking_s = min(ready_s(f"deployed-{number}") for number in range(2))
        print_row("`deploy`, until it opens the devices", f"{opening_s:.2f} s", "")
        print_row("and until its first tick, with an emulated CMUcam2", f"{ticking_s:.2f} s", "")
        print_row("`arena`", cell(*trike("arena")), "")
        trike("replay log-0 --netlist netlist-1.json")  # Compiles.
        for title, command in SCALED.items():
            runs = [trike(command.format(times=times, trials=times * TRIALS)) for times in TIMES]
            print_row(title, *(cell(*run) for run in runs))
        decoding = [on_cores(1, decoding_s, f"log-{times}") for times in TIMES]
        print_row("Only decoding those frames, on one core", *(f"{s:.2f} s" for s in decoding))
