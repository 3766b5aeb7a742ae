"""Each stage's scripted driver and controls, and the simulator's speed in it.

python benchmarks/stages.py drivers|speed SCHEDULE...
"""

import sys
import time

import numpy as np

from controller.netlist import Connection, Module, Netlist, Neuron
from evolve.schedule import read_schedule
from robot.description import Robot
from robot.embodiment import Embodiment
from robot.retina import Level, Retina
from sim.looks.looks import Looks
from sim.scripted import CONTROLS, WALL_FOLLOWERS, scripted_driver
from sim.simulator import Entrant, Simulator
from sim.trial import TrialKey

KEYS = [TrialKey(1, "benchmark", number) for number in range(512)]
NEURONS = 5


def drivers(simulator, stage):
    pilots = {"scripted": scripted_driver(steering=stage.name != "shadow"), **CONTROLS}
    outcomes = {
        name: simulator.run_pilot(pilot, stage.name, KEYS)
        for name, pilot in (pilots | (WALL_FOLLOWERS if stage.maze else {})).items()
    }
    scores = [f"{n} {simulator.success(o, stage.name, KEYS)[0]:.3f}" for n, o in outcomes.items()]
    wear = outcomes["scripted"].cycles_per_minute.mean()
    return f"{', '.join(scores)}; scripted {wear:.0f} cycles/min"


def still_netlist():
    """It reads each input of an 8x12 retina once and never moves, so that no lane ends early."""
    retina, ids = Retina(levels=(Level.unscaled(8, 12),)), [f"n{n}" for n in range(NEURONS)]
    links = [
        Connection(source=name, target=ids[number % NEURONS], weight=0.1)
        for number, name in enumerate(retina.input_names)
    ]
    return Netlist(
        inputs=tuple(retina.input_names),
        outputs=("drive", "turn"),
        newest=Module(name="only", neurons=[Neuron(id=name) for name in ids], connections=links),
        robot=Embodiment(description=Robot(), retina=retina).model_dump(mode="json"),
    )


def speed(simulator, stage):
    entrant, rates = Entrant(still_netlist()), []
    for _ in range(4):
        began_s = time.process_time()
        ticks = simulator.run(entrant, stage.name, KEYS[:256]).ticks.sum()
        rates.append(ticks / (time.process_time() - began_s))
    return f"{np.median(rates[1:]) / 1e6:.1f} M robot steps a CPU-second"


if __name__ == "__main__":
    stages = [stage for name in sys.argv[2:] for stage in read_schedule(name).stages]
    measure = {"drivers": drivers, "speed": speed}[sys.argv[1]]
    for stage in stages:
        print(
            f"{stage.name}: {measure(Simulator(Robot(), Looks(), [stage], 1), stage)}", flush=True
        )
