import numpy as np
import pytest

from controller.netlist import Connection, Module, Netlist, Neuron
from controller.neurons.catalogue import NEURON_TYPES
from robot.handover import Mind
from trike.replay.rerun import step


def tangle(kind):
    """Every neuron hears the input and every other, some of them late."""
    rng, ids = np.random.default_rng(1), [f"n{number}" for number in range(5)]

    def neuron(name):
        free = [p for p in NEURON_TYPES[kind].parameters if not p.choices]
        drawn = {p: rng.uniform(*(p.start or p.usual or (p.low, p.high))) for p in free}
        values = {p.name: round(value) if p.whole else value for p, value in drawn.items()}
        return Neuron(id=name, type=kind, parameters=values)

    links = [
        Connection(source=s, target=t, weight=rng.normal(0.5, 2), delay_ticks=int(rng.integers(3)))
        for s in ("in", *ids)
        for t in (*ids, "out")
    ]
    module = Module(name="old", neurons=tuple(map(neuron, ids)), connections=tuple(links))
    return Netlist(inputs=("in",), outputs=("out",), newest=module)


@pytest.mark.parametrize("kind", NEURON_TYPES)
def test_a_silent_module_comes_and_goes_without_changing_any_output(kind):
    old = tangle(kind)
    link = Connection(source="n1", target="new", weight=1, delay_ticks=5)
    listener = Module(name="listener", neurons=(Neuron(id="new"),), connections=(link,))
    new = old.with_module(listener).replace(inputs=("unread", "in"))
    inputs = np.random.default_rng(2).normal(0, 2, 60).astype(np.float32)

    def run(netlists, carry=True):
        outputs, before = [], None
        for netlist, values in zip(netlists, np.split(inputs, len(netlists)), strict=True):
            mind = Mind(netlist, lanes=1)
            if before and carry:
                mind.carry_on_from(before)
            outputs += [step(mind.network, value).item() for value in values]
            before = mind
        return outputs

    assert run([old, new, old]) == run([old]) != run([old, new, old], carry=False)
