"""The engine and its neuron types, against the slow reference and against their definitions."""

import numpy as np
import pytest

from controller.candidates import Candidates
from controller.engine import run_network
from controller.kernel import LANES, f32
from controller.netlist import MAX_DELAY_TICKS, Connection, Module, Netlist, Neuron
from controller.plan import make_plan
from tests.controller.reference import exact_logistic, random_netlist, run_slowly


def noise(seed, ticks=40):
    return np.random.default_rng(seed).normal(size=(ticks, 3, LANES)).astype(f32)


def link(source, target, weight=1, **options):
    return Connection(source=source, target=target, weight=weight, **options)


def module(neurons, *connections, updates=1):
    return Module(name="m", updates_per_tick=updates, neurons=neurons, connections=connections)


def answer(inputs, *modules):
    """[tick, lane] at the output "out", for [tick] or [tick, lane] at the input "in"."""
    netlist = Netlist(inputs=["in"], outputs=["out"], fixed=modules)
    return run_network(make_plan(netlist), np.reshape(inputs, (len(inputs), 1, -1)))[:, 0]


def lone_unit(inputs, type="abn", **parameters):
    neuron = Neuron(id="n", type=type, parameters=parameters)
    return answer(inputs, module([neuron], link("in", "n"), link("n", "out")))


def follower(name):
    """Says 1 in the very update in which it is driven by a weight of 20, and otherwise 0."""
    return Neuron(id=name, type="sigmoid", parameters={"bias": -5})


@pytest.mark.parametrize("seed", range(40))
def test_a_random_netlist_gives_the_bits_of_the_reference(seed):
    netlist, inputs = random_netlist(seed), noise(seed)
    outputs = run_network(make_plan(netlist), inputs)
    assert outputs[:, :, seed].tobytes() == run_slowly(netlist, inputs[:, :, seed]).tobytes()
    assert outputs.std(axis=0).any()


def test_shared_inputs_reach_every_lane():
    plan, inputs = make_plan(random_netlist(1)), noise(1)[:, :, :1]
    assert np.array_equal(run_network(plan, inputs), run_network(plan, inputs.repeat(LANES, 2)))


def test_a_sigmoid_unit_is_the_logistic_and_stays_inside_0_and_1():
    drives = np.concatenate([np.linspace(-15, 15, 3001), [-1e6, 1e6, 0]])
    levels = lone_unit(drives, "sigmoid")[:, 0]
    assert levels == pytest.approx([exact_logistic(max(d, -50)) for d in drives], abs=1e-4)
    assert 0 < levels.min() < levels.max() <= 1


def test_activation_closes_on_its_drive_by_one_part_in_the_time_constant():
    expected = [exact_logistic(3 * (1 - 0.9**tick)) for tick in range(1, 31)]
    levels = lone_unit([2] * 30, "sigmoid", bias=1, time_constant=10)[:, 0]
    assert levels == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("coding", ["width", "frequency"])
def test_both_codings_average_to_the_logistic_but_for_whole_updates(coding):
    drives = np.linspace(-2.2, 4, LANES)
    levels = np.array([exact_logistic(drive) for drive in drives])
    pulses = lone_unit(np.tile(drives, (10_000, 1)), coding=coding, period=50, pulse_width=5)
    half_an_update = 0.5 / 50 if coding == "width" else levels * 0.5 / (5 / levels - 0.5)
    assert set(pulses.flat) == {0, 1}
    assert (abs(pulses.mean(axis=0) - levels) <= half_an_update + 0.001).all()


def test_the_gap_between_pulses_is_at_most_50_updates():
    pulses = lone_unit([-9] * 110, coding="frequency")[:, 0]
    assert np.flatnonzero(pulses).tolist() == [0, 51, 102]


@pytest.mark.parametrize(
    ("parameters", "cycle"),
    [
        ({"coding": "width", "period": 8}, [1, 1, 1, 1, 0, 0, 0, 0]),
        ({"coding": "frequency", "pulse_width": 3}, [1, 1, 1, 0, 0, 0]),
    ],
)
@pytest.mark.parametrize("meanwhile", [-9, 9])
def test_a_triggered_cycle_runs_to_its_end_whatever_comes(parameters, cycle, meanwhile):
    drives = [-9, -1, 0] + [meanwhile] * (len(cycle) - 1) + [-9, -9, 9]
    pulses = lone_unit(drives, threshold=-1, **parameters)[:, 0]
    assert pulses.tolist() == [0, 0, *cycle, 0, 0, 1]


@pytest.mark.parametrize("apart", [False, True], ids=["one module", "two modules"])
@pytest.mark.parametrize(("order", "expected"), [("ab", [0, 1, 0, 0]), ("ba", [0, 0, 1, 0])])
def test_a_signal_waits_a_turn_when_it_runs_against_the_order(apart, order, expected):
    links = link("in", "a", 20), link("a", "b", 20), link("b", "out")
    groups = [[follower(name)] for name in order] if apart else [list(map(follower, order))]
    outputs = answer([0, 1, 0, 0], *map(module, groups), module([], *links))
    assert outputs[:, 0].round().tolist() == expected


@pytest.mark.parametrize("delay", [0, 1, 7, MAX_DELAY_TICKS])
def test_a_delay_counts_ticks_and_not_updates(delay):
    links = link("in", "a", 20), link("a", "b", 20, delay_ticks=delay), link("b", "out")
    outputs = answer([1] + [0] * 110, module([follower("a"), follower("b")], *links, updates=5))
    assert np.flatnonzero(outputs[:, 0].round()).tolist() == [delay]


def test_an_output_gets_the_mean_of_a_ticks_pulses():
    neuron = Neuron(id="n", parameters={"period": 12})
    outputs = answer([0] * 4, module([neuron], link("n", "out", 2), updates=4))
    assert outputs[:, 0].tolist() == [2, 1, 0, 2]


@pytest.mark.parametrize("seed", range(6))
def test_a_candidate_in_any_lane_equals_its_decoded_module(seed, tmp_path):
    netlist, rng, inputs = random_netlist(seed), np.random.default_rng(seed), noise(seed)
    template = netlist.newest
    shape = (LANES, len(template.neurons), 6)
    parameters = rng.uniform([-3, 1, -4, 0, 4, 1], [3, 6, 1, 1, 12, 5], shape).astype(f32)
    parameters[..., 3:] = parameters[..., 3:].round()
    weights = rng.normal(0, 2, (LANES, len(template.connections))).astype(f32)
    weights *= rng.random(weights.shape) < 0.7
    weights[:, 1::4] = 0  # links that no lane has are left out by another route
    candidates = Candidates(template, parameters, weights)
    together = run_network(make_plan(netlist), inputs, candidates)
    for lane in range(LANES):
        decoded = netlist.replace(newest=candidates.module(lane))
        if lane % 16 == 0:
            decoded.save(tmp_path / "netlist.json")
            decoded = Netlist.read_json(tmp_path / "netlist.json")
        alone = run_network(make_plan(decoded), inputs[:, :, lane, None])
        assert alone[:, :, 0].tobytes() == together[:, :, lane].tobytes()
