"""Spiking neurons and gas nodes, against their equations written plainly."""

import math

import numpy as np
import pytest

from controller.candidates import Candidates
from controller.engine import run_network, start_network, think
from controller.kernel import LANES, f32
from controller.netlist import Connection, Module, Netlist, Neuron
from controller.neurons.catalogue import NEURON_TYPES
from controller.neurons.gas import Cloud, clouds, gas_links
from controller.plan import make_plan

GAINS = [-4, -2, -1, -0.5, -0.25, -0.125, 0, 0.125, 0.25, 0.5, 1, 2, 4]


def link(source, target, weight=1, port="input"):
    return Connection(source=source, target=target, weight=weight, port=port)


def module(neurons, *links, updates=1):
    taps = [link(neuron.id, f"{neuron.id}.out") for neuron in neurons]
    return Module(name="m", updates_per_tick=updates, neurons=neurons, connections=[*links, *taps])


def netlist_of(*modules):
    outputs = [f"{neuron.id}.out" for each in modules for neuron in each.neurons]
    return Netlist(inputs=["in"], outputs=outputs, fixed=modules[:-1], newest=modules[-1])


def answer(inputs, *modules, **options):
    """[tick, neuron, lane]"""
    plan = make_plan(netlist_of(*modules))
    return run_network(plan, np.reshape(inputs, (len(inputs), 1, -1)), **options)


def spiking(name, **parameters):
    return Neuron(id=name, type="spiking", parameters=parameters)


def random_parameters(type, shape, rng):
    columns = [
        rng.integers(p.low, p.high + 1, shape) if p.whole else rng.uniform(p.low, p.high, shape)
        for p in NEURON_TYPES[type].parameters
    ]
    return np.stack(columns, axis=-1).astype(f32)


def random_candidates(type, seed, count=LANES, prefix="n"):
    rng, names = np.random.default_rng(seed), [f"{prefix}{number}" for number in range(6)]
    ports = NEURON_TYPES[type].ports
    links = [link(s, t, port=port) for s in ["in", *names] for t in names for port in ports]
    template = module([Neuron(id=name, type=type) for name in names], *links, updates=3)
    weights = rng.normal(size=(count, len(template.connections))).astype(f32)
    weights *= rng.random(weights.shape) < 0.4
    weights[:, -len(names) :] = 1
    return Candidates(template, random_parameters(type, (count, len(names)), rng), weights)


def gasnet_step(nodes, links, outputs, levels, given):
    def density(emitter, node):
        if "cloud_x" in emitter:
            distance = math.dist((emitter["cloud_x"], emitter["cloud_y"]), (node["x"], node["y"]))
            return 0.5 * (distance < emitter["gas_radius"])
        share = math.dist((emitter["x"], emitter["y"]), (node["x"], node["y"]))
        share /= emitter["gas_radius"]
        return math.exp(-2 * share) * (share < 1)

    values, new_outputs, new_levels = outputs | {"in": given}, {}, {}
    for name, node in nodes.items():
        gas = {1: 0, 2: 0}
        for other in nodes.keys() - {name}:
            gas[nodes[other]["gas"]] += density(nodes[other], node) * levels[other]
        rest = node["gain_index"]
        gain = GAINS[int(np.clip(rest + gas[1] * (13 - rest) - gas[2] * rest, 0, 12))]
        total = sum(c.weight * values[c.source] for c in links if c.target == name)
        new_outputs[name] = output = math.tanh(gain * total + node["bias"])
        triggers = {"output": output > 0.5, "gas-1": gas[1] > 0.1, "gas-2": gas[2] > 0.1}
        change = (1 if triggers.get(node["trigger"]) else -1) / node["ramp_updates"]
        new_levels[name] = np.clip(levels[name] + change, 0, 1)
    return new_outputs, new_levels


@pytest.mark.parametrize("type", ["gasnet", "plexus"])
def test_gas_nodes_follow_their_equations(type):
    candidates, gas_mattered = random_candidates(type, 1, 12), 0
    for index in range(len(candidates)):
        net = candidates.module(index).replace(updates_per_tick=1)
        inputs = np.random.default_rng(index).normal(size=25)
        answers = answer(inputs, net)[..., 0]
        nodes = {neuron.id: neuron.parameters for neuron in net.neurons}
        outputs = levels = no_gas = dict.fromkeys(nodes, 0)
        for given, row in zip(inputs, answers, strict=True):
            without_gas, _ = gasnet_step(nodes, net.connections, outputs, no_gas, given)
            expected, levels = gasnet_step(nodes, net.connections, outputs, levels, given)
            assert row == pytest.approx(list(expected.values()), abs=3e-4)
            gas_mattered += expected != without_gas
            outputs = dict(zip(nodes, row.tolist(), strict=True))  # or roundings would grow
    assert gas_mattered > 50


def test_a_cloud_lies_round_its_node_or_where_a_plexus_puts_it():
    emitting = {"trigger": "output", "gas": 2, "gas_radius": 0.2, "x": 0.1, "y": 0.1}
    nodes = [
        Neuron(id="point", type="gasnet", parameters=emitting),
        Neuron(id="plexus", type="plexus", parameters=emitting | {"cloud_x": 0.9}),
        Neuron(id="quiet", type="gasnet", parameters={"x": 0.9}),
        Neuron(id="abn"),
    ]
    expected = [Cloud("point", 2, 0.1, 0.1, 0.2), Cloud("plexus", 2, 0.9, 0.5, 0.2)]
    assert clouds(module(nodes)) == expected
    assert gas_links(module(nodes)) == [("point", "plexus"), ("plexus", "quiet")]
    assert gas_links(module(nodes[-1:])) == []


@pytest.mark.parametrize("type", ["gasnet", "plexus", "spiking"])
def test_a_candidate_gives_the_bits_of_its_saved_module_on_the_robots_one_lane(type, tmp_path):
    frozen = random_candidates("plexus", 2, 1, "frozen").module(0)
    candidates = random_candidates(type, 3)
    inputs = np.random.default_rng(0).normal(size=(60, LANES)).astype(f32)
    together = answer(inputs, frozen, candidates.template, candidates=candidates)
    assert together[:, 6:].std(axis=0).any()
    for lane in range(0, LANES, 9):
        netlist_of(frozen, candidates.module(lane)).save(tmp_path / "netlist.json")
        network = start_network(make_plan(Netlist.read_json(tmp_path / "netlist.json")), lanes=1)
        for given, expected in zip(inputs[:, lane], together[..., lane], strict=True):
            network.inputs[:] = given
            think(network)
            assert network.outputs[:, 0].tolist() == expected.tolist()


@pytest.mark.parametrize("hz", [20, 200])
def test_a_sensor_fires_at_its_poisson_rate_less_the_refractory_time(hz):
    net = module([spiking("n", sensor_hz=2 * hz)], link("in", "n", port="sensor"))
    spikes = answer([0.5] * 4000, net, seeds=np.arange(LANES))[:, 0]
    assert spikes.mean() == pytest.approx(1 / (1000 / hz + 3), rel=0.04)
    assert len({lane.tobytes() for lane in spikes.T}) == LANES
    assert not answer([0] * 4000, net).any()


def test_a_neuron_rests_two_to_four_steps_after_a_spike():
    net = module([spiking("n", bias=1, sensor_hz=1000)])
    rests = np.diff(np.flatnonzero(answer([0] * 20_000, net)[:, 0, 0])) - 1
    assert np.bincount(rests) / len(rests) == pytest.approx([0, 0, 0.25, 0.5, 0.25], abs=0.02)


@pytest.mark.parametrize(("excitation", "inhibition"), [(0.95, 0), (1.1, 0.5)])
def test_the_threshold_is_met_as_often_as_a_noise_of_one_millivolt_gives(excitation, inhibition):
    """One pulse, after which the potential peaks near the threshold."""
    potential, conductances, silence = -70, np.array([excitation, inhibition]), 1
    for _ in range(30):
        potential += (-70 - potential + conductances @ (np.array([0, -80]) - potential)) / 10
        conductances *= [1 - 1 / 4, 1 - 1 / 3]
        silence *= (1 - math.erf((potential + 55) / math.sqrt(2))) / 2
    links = link("in", "n", excitation), link("in", "n", inhibition, "inhibition")
    net = module([spiking("n", inhibition_ms=3)], *links)
    trials = [answer([1] + [0] * 29, net, seeds=np.arange(LANES) + LANES * n) for n in range(30)]
    assert 0.05 < silence < 0.95
    assert np.mean([t.any(axis=0) for t in trials]) == pytest.approx(1 - silence, abs=0.04)


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_spike_arrives_in_the_next_update_whatever_the_order(order):
    neurons = [spiking(name, sensor_hz=1000) for name in order]
    spikes = answer([1, 0, 0], module(neurons, link("in", "a", port="sensor"), link("a", "b", 9)))
    assert spikes[:, order.index("b"), 0].tolist() == [0, 1, 0]


def test_noise_belongs_to_a_neuron_and_not_to_its_place_in_the_netlist():
    first, second = (module([spiking(name, bias=0.5)]) for name in "ab")
    both = answer([0] * 300, first, second)
    assert np.array_equal(both[:, 1], answer([0] * 300, second)[:, 0])
    assert not np.array_equal(both[:, 0], both[:, 1])


def test_a_motor_integrates_spikes_up_to_one():
    motor = Neuron(id="m", type="motor", parameters={"gain": 20, "decay_ms": 50})
    levels = answer([1, 0, 0, 1, 1, 0], module([motor], link("in", "m")))[:, 0, 0]
    assert levels == pytest.approx([0.4, 0.392, 0.38416, 0.776477, 1, 0.98], abs=1e-5)
