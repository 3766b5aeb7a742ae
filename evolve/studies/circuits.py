"""The memory study's circuits that are built, and not evolved. All run on the engine."""

import itertools
from typing import Any

import numpy as np

from controller.candidates import Candidates
from controller.engine import run_network
from controller.kernel import LANES, Floats, f32
from controller.netlist import Connection, Module, Netlist, Neuron
from controller.plan import make_plan
from evolve.studies.memory_task import CUE_MS, NEURON_COUNT, TRIAL_MS, network, score_netlist

# The paper gives no values for its hand-built circuit.
HAND_VALUES = np.array([10, -55, 4, 4, 50, 100, 50, 100], f32)
MID_RANGE_VALUES = np.array([25, -55, 3, 3, 50, 100, 50, 100], f32)
# Each has a sensor, the opposite motor and two interneurons.
SWITCHES = (0, 3, 4, 5), (1, 2, 6, 7)
TRIALS, RELIABLE_FROM, LAST_MS = 20, 19, 100
THRESHOLDS_MV = (-55, -60)  # the hand-built circuit's, and the lowest that the paper allows


def switch_links(*switches: tuple[int, ...]) -> Floats:
    links = np.zeros((NEURON_COUNT, NEURON_COUNT), f32)
    for switch in switches:
        links[np.ix_(switch, switch)] = 1 - np.eye(len(switch))
    return links


def circuits(seed: int) -> list[dict[str, Any]]:
    rng = np.random.default_rng(seed)

    def fitness(links: Floats, values: Floats = HAND_VALUES) -> float:
        return float(score_netlist(network(links, values), rng.integers(2**32, size=LANES)).mean())

    both, joined = switch_links(*SWITCHES), []
    for one, other in itertools.product(*SWITCHES):
        for link in (one, other), (other, one):
            links = both.copy()
            links[link] = 1
            joined.append(fitness(links))
    rows = [
        ("two switches: fitness", fitness(both), "0.825"),
        ("one switch: fitness", fitness(switch_links(SWITCHES[0])), "0.67"),
        (f"two switches with a link between: best fitness of {len(joined)}", max(joined), "fails"),
        ("two switches of mid-range neurons: fitness", fitness(both, MID_RANGE_VALUES), ""),
    ]
    for size, threshold_mv in itertools.product((2, 3), THRESHOLDS_MV):
        holds = trials_held(every_circuit(size), threshold_mv, rng)
        name = f"{size} neurons at {threshold_mv} mV: reliable circuits of {len(holds)}"
        rows.append((name, int((holds >= RELIABLE_FROM).sum()), "0"))
    return [{"circuit": name, "ours": round(ours, 3), "paper": paper} for name, ours, paper in rows]


def every_circuit(size: int) -> Floats:
    """[circuit, source, target], with weights of -1, 0 and 1 and no link to oneself."""
    choices = np.array(list(itertools.product((-1, 0, 1), repeat=size * (size - 1))), f32)
    weights = np.zeros((len(choices), size, size), f32)
    weights[:, ~np.eye(size, dtype=bool)] = choices
    return weights


def trials_held(weights: Floats, threshold_mv: float, rng: np.random.Generator) -> Any:
    """For each circuit, in how many trials it still spikes 8 s after its first neuron's cue."""
    names = [f"neuron-{number}" for number in range(weights.shape[1])]
    routes = [(s, t, port) for port in ("input", "inhibition") for s in names for t in names]
    routes += [("cue", names[0], "sensor"), *((name, "spikes", "input") for name in names)]
    parameters = {"threshold_mv": threshold_mv}
    template = Module(
        name="circuit",
        updates_per_tick=LAST_MS,
        neurons=[Neuron(id=name, type="spiking", parameters=parameters) for name in names],
        connections=[Connection(source=s, target=t, weight=1, port=port) for s, t, port in routes],
    )
    plan = make_plan(Netlist(inputs=["cue"], outputs=["spikes"], newest=template))
    flat = weights.reshape(len(weights), -1).repeat(TRIALS, axis=0)
    table = np.hstack([flat > 0, flat < 0, np.ones((len(flat), 1 + len(names)))]).astype(f32)
    candidates = Candidates(template, np.zeros((len(table), len(names), 0), f32), table)
    cue = (np.arange(0, TRIAL_MS, LAST_MS) < CUE_MS).astype(f32)[:, None, None]
    held = []
    for first in range(0, len(table), LANES):
        block = candidates.take(np.arange(first, first + LANES) % len(table))
        held.append(run_network(plan, cue, block, rng.integers(2**32, size=LANES))[-1, 0] > 0)
    return np.concatenate(held)[: len(table)].reshape(-1, TRIALS).sum(axis=1)
