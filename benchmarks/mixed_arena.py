"""What a Netlist does among the things of several stages: python -m benchmarks.mixed_arena NETLIST

Each trial runs its full time, whatever the judge says, and the gate that is in command is noted.
"""

import sys
from pathlib import Path

import numpy as np

from controller.kernel import LANES
from evolve.schedule import read_schedule
from robot.embodiment import read_netlist
from sim.block import Block
from sim.looks.looks import Looks
from sim.simulator import Entrant, Simulator
from sim.trial import TrialKey

BLOCKS = 8
MIXED = Path(__file__).parents[1] / "examples" / "mixed.toml"


def watch(simulator, entrant, gate_rows, keys):
    """[tick, lane] the newest open gate, counted from 1; and [lane] any touch, and any fault."""
    (course,) = simulator.courses["mixed"]
    block = Block(course, [simulator.trial("mixed", key) for key in keys])
    squad = simulator.squad(entrant, block)
    (signals,) = squad.networks.signals
    commanders, touched, facts = [], np.zeros(LANES, bool), block.world.facts
    for tick in range(course.ticks):
        squad.drive_to(tick + 1)
        ranks = np.arange(1, len(gate_rows) + 1)[:, None]
        commanders.append((ranks * (signals[gate_rows] > 0)).max(axis=0))
        touched |= facts["on_post"] != 0
    return commanders, touched, facts["fault"] > 0, block.outcome().success


if __name__ == "__main__":
    netlist, body = read_netlist(Path(sys.argv[1]))
    simulator = Simulator(body.description, Looks(), read_schedule(str(MIXED)).stages)
    entrant, ids = Entrant(netlist), [neuron.id for neuron in netlist.neurons]
    gates = [name for name in ids if name.endswith(".gate")]
    rows = entrant.plan.neurons["mean_row"][[ids.index(name) for name in gates]]
    keys = [
        [TrialKey(0, "mixed", LANES * b + lane) for lane in range(LANES)] for b in range(BLOCKS)
    ]
    watched = [watch(simulator, entrant, rows, own) for own in keys]
    commanders, touched, faulted, passed = (np.hstack(part) for part in zip(*watched, strict=True))
    for rank, name in enumerate(["ungated modules", *gates]):
        own = commanders == rank
        print(f"{name}: {own.mean():.0%} of the time, in {own.any(axis=0).mean():.0%} of trials")
    for name, happened in {"lap": passed, "contact": touched, "safety stop": faulted}.items():
        print(f"{name}: {happened.mean():.0%} of trials")
