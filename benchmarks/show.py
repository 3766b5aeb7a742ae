"""CPU time of `trike show`, start-up included, on random Netlists of several sizes.

python -m benchmarks.show
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from controller.netlist import Connection, Module, Netlist, Neuron

LINKS_A_NEURON = 10
CASES = [
    ("abn", 10, 10),
    ("abn", 100, 10),
    ("abn", 1, 1000),
    ("gasnet", 20, 50),
    ("plexus", 1, 1000),
]


def random_netlist(kind: str, module_count: int, size: int) -> Netlist:
    """A fifth of the links come from inputs and earlier modules. A quarter of gas nodes emit."""
    rng, inputs = random.Random(0), [f"4x4.r{n // 4}c{n % 4}.redness" for n in range(16)]
    earlier, modules = list(inputs), []
    for number in range(module_count):
        names = [f"m{number}.{n}" for n in range(size)]
        neurons = [Neuron(id=name, type=kind, parameters=parameters(kind, rng)) for name in names]
        links = [
            Connection(
                source=rng.choice(earlier if rng.random() < 0.2 else names),
                target=target,
                weight=rng.gauss(0, 1),
            )
            for target in (*names, "drive")
            for _ in range(LINKS_A_NEURON)
        ]
        modules.append(Module(name=f"m{number}", neurons=neurons, connections=links))
        earlier += names
    return Netlist(inputs=inputs, outputs=["drive"], fixed=modules)


def parameters(kind: str, rng: random.Random) -> dict[str, float | str]:
    places = {"abn": [], "gasnet": ["x", "y"], "plexus": ["x", "y", "cloud_x", "cloud_y"]}[kind]
    values: dict[str, float | str] = {name: rng.random() for name in places}
    if places and rng.random() < 0.25:
        values |= {"trigger": "output", "gas": rng.randint(1, 2)}
    return values


def main() -> None:
    for kind, module_count, size in CASES:
        with tempfile.TemporaryDirectory() as folder:
            random_netlist(kind, module_count, size).save(Path(folder, "netlist.json"))
            command = [sys.executable, "-m", "trike", "show", "netlist.json", "--json"]
            before_s = sum(os.times()[2:4])
            output = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
            seconds = sum(os.times()[2:4]) - before_s
        graph = json.loads(output)["graphs"]["combined"]
        case = f"{module_count} x {size} {kind}, {graph['links']} links"
        print(f"{case}: {seconds:.1f} s, {graph['method']}", flush=True)


if __name__ == "__main__":
    main()
