"""`trike evolve --until light` on one core and on two, and where its time goes."""

import contextlib
import io
import json
import tempfile
import time
from collections import Counter

from benchmarks.speed.measuring import on_cores, print_header, print_row

SEED = 51


def _timed(owner, name, seconds):
    original = getattr(owner, name)

    def timed(*arguments, **options):
        began_s = time.perf_counter()
        try:
            return original(*arguments, **options)
        finally:
            seconds[name] += time.perf_counter() - began_s

    setattr(owner, name, timed)


def evolve(until):
    from sim import simulator, squad
    from trike.cli import app

    seconds, printed = Counter(), io.StringIO()
    _timed(simulator.Simulator, "run", seconds)
    _timed(squad, "drive", seconds)
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        app(["evolve", "--until", until, "--seed", str(SEED), "--json"], standalone_mode=False)
    return json.loads(printed.getvalue()), seconds


def main(_):
    on_cores(2, evolve, "shadow")  # Compiles.
    shares = "Breeding and bookkeeping", "Drawing, setting up and scoring trials"
    print_header("Cores", "Seconds", "M robot steps a second", *shares, "Gain")
    runs = {cores: on_cores(cores, evolve, "light") for cores in (1, 2)}
    assert runs[1][0]["stages"] == runs[2][0]["stages"]
    for cores, (summary, spent) in runs.items():
        total_s = summary["seconds"]
        print_row(
            cores,
            f"{total_s:.1f}",
            f"{summary['robot_steps'] / total_s / 1e6:.1f}",
            f"{1 - spent['run'] / total_s:.1%}",
            f"{(spent['run'] - spent['drive']) / total_s:.1%}" if cores == 1 else "",
            f"{runs[1][0]['seconds'] / total_s:.2f}x",
        )
