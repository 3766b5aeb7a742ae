"""The figures of docs/results.md: python -m benchmarks.evolution WHAT [ARGUMENT...]

demo SEED...           `trike demo`, each time with nothing compiled
schedule FOLDER SEED... `trike evolve` with default settings, keeping the runs in FOLDER
imitate FOLDER SEED... imitation of the three public recordings in FOLDER
controls NETLIST       the scripted driver, the controls, and the Netlist with its senses held
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TRIALS = 512
RECORDINGS = ("donkey-tub-v2", "donkey-tub-legacy", "jetbot-free-blocked")


def trike(*arguments, **environment):
    command = [sys.executable, "-P", "-m", "trike", *map(str, arguments), "--json"]
    began_s = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if not done.stdout:
        sys.exit(done.stderr)
    return json.loads(done.stdout) | {"wall_s": time.perf_counter() - began_s}


def row(title, stages, *notes):
    scores = [f"{name} {result['success']:.3f}" for name, result in stages.items()]
    print(title, *scores, *notes, sep=" | ", flush=True)


def demo(scratch, *seeds):
    for seed in seeds:
        cache = str(scratch / f"cache-{seed}")
        run = trike("demo", "--seed", seed, "--out", scratch / seed, NUMBA_CACHE_DIR=cache)
        peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        row(f"seed {seed}", run["stages"], f"{run['wall_s']:.0f} s", f"{peak_mb:.0f} MB so far")


def imitate(scratch, folder, *seeds):
    for name in RECORDINGS:
        for seed in seeds:
            options = "--schedule", "imitate", "--retina", "8x8", "--seed", seed
            run = trike("evolve", Path(folder, name), *options, "--out", scratch / name / seed)
            row(f"{name}, seed {seed}", run["stages"], f"{run['wall_s']:.0f} s")


def schedule(_, folder, *seeds):
    for seed in seeds:
        run = trike("evolve", "--seed", seed, "--out", Path(folder, seed))
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        notes = f"{run['wall_s']:.0f} s", f"{usage.ru_maxrss / 1024:.0f} MB so far"
        row(f"seed {seed}", run["stages"], f"{run['neurons']} neurons", *notes)


def controls(_, netlist_file):
    from sim.scripted import CONTROLS, WALL_FOLLOWERS, scripted_driver
    from sim.simulator import Entrant
    from sim.trial import TrialKey
    from trike.exam import Exam

    exam = Exam.prepare(Path(netlist_file), None, [], [], None, 0)
    simulator, netlist = exam.job.problem().simulator, exam.netlist
    keys = [TrialKey(0, "controls", number) for number in range(TRIALS)]
    pixels = [name for name in netlist.inputs if "." in name]
    holds = {"Netlist": [], "camera held": pixels, "and light sensor": [*pixels, "dark", "bright"]}
    for stage in exam.stages:
        pilots = {"scripted": scripted_driver(steering=stage != "shadow"), **CONTROLS}
        pilots |= WALL_FOLLOWERS if simulator.stages[stage].maze else {}
        outcomes = {name: simulator.run_pilot(pilot, stage, keys) for name, pilot in pilots.items()}
        for name, held in (holds | {"and bumpers": netlist.inputs}).items():
            outcomes[name] = simulator.run(Entrant(netlist, held), stage, keys)
        wear = f"{outcomes['Netlist'].cycles_per_minute.mean():.0f} cycles/min"
        shares = {name: simulator.success(o, stage, keys)[0] for name, o in outcomes.items()}
        row(stage, {name: {"success": share} for name, share in shares.items()}, wear)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure = {job.__name__: job for job in (demo, schedule, imitate, controls)}
        measure[sys.argv[1]](Path(folder), *sys.argv[2:])
