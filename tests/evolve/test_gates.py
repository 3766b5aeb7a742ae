import numpy as np
import pytest

from controller.engine import run_network
from controller.netlist import Connection, Module, Netlist, Neuron
from controller.plan import make_plan
from evolve.encodings.direct import DirectEncoding
from evolve.encodings.gated import Gated, gate_module
from evolve.encodings.thawed import Thawed
from evolve.problem import Cue, Unlocked
from evolve.settings import Search
from evolve.tints import fit_cue, fit_tint
from robot.retina import Level, Retina

STEADY = Module(
    name="old",
    neurons=[Neuron(id="on", parameters={"bias": 5})],
    connections=[Connection(source="on", target="out", weight=0.7)],
)
OLD = Netlist(inputs=("sign", "other"), outputs=("out",), newest=STEADY)
SETTINGS = Search(parameters={"time_constant": (1, 200)})


def gated(netlist=OLD, name="new", silencing=True, sign="sign"):
    bare = Unlocked(netlist.replace(fixed=(), newest=None))
    inner = DirectEncoding(bare, name, name, 3, SETTINGS)
    gate = gate_module(netlist, inner.template, Cue({sign: 20}, -10), silencing=silencing)
    return Gated(inner, gate, netlist.outputs, (4, 4))


def answers(encoding, inputs, netlist=OLD, genomes=None):
    if genomes is None:
        genomes = encoding.create(64, np.random.default_rng(0), None)
    plan = make_plan(netlist.with_module(encoding.template))
    return run_network(plan, np.array(inputs, "f4")[..., None], encoding.decode(genomes))[:, 0]


def test_a_gated_module_changes_nothing_until_its_cue_is_seen():
    inputs = np.random.default_rng(1).random((100, 2)) * [0.4, 5]
    assert np.all(answers(gated(), inputs) == np.float32(0.7))


def test_in_a_hierarchy_the_gate_silences_older_modules_for_about_its_hold_time():
    inputs = [[0, 0]] * 5 + [[1, 0]] * 20 + [[0, 0]] * 80
    silenced, added = (answers(gated(silencing=s), inputs) for s in (True, False))
    quiet_ticks = np.flatnonzero(np.isclose(added - silenced, 0.7, atol=1e-5).all(axis=1))
    assert quiet_ticks[0] == 6
    assert quiet_ticks[-1] - 25 == pytest.approx(40, abs=3)
    assert np.all(silenced[-1] == np.float32(0.7))


def test_a_gated_module_times_its_moves_from_the_cue_and_not_from_switching_on():
    early, late = (answers(gated(), [[0, 0]] * wait + [[1, 0]] * 60)[-60:] for wait in (10, 310))
    assert early.std(axis=0).max() > 0.1
    # Cycles that were running before the gate opened may be at another point.
    assert np.median(np.abs(early.mean(axis=0) - late.mean(axis=0))) < 0.01


def test_a_later_gate_overrides_an_earlier_one():
    first = gated()
    genomes, both_seen = first.create(64, np.random.default_rng(2), None), [[1, 1]] * 20
    loudest = np.abs(answers(first, both_seen, genomes=genomes))[3:].min(axis=0).argmax()
    netlist = OLD.with_module(first.decode(genomes).module(loudest))
    on_top = answers(gated(netlist, "top", sign="other"), both_seen, netlist)
    alone = answers(gated(OLD, "top", sign="other"), both_seen)
    np.testing.assert_array_equal(on_top[3:], alone[3:])


def test_a_thaw_changes_numbers_but_no_wiring_no_cue_and_no_older_module():
    rng, encoding = np.random.default_rng(0), gated()
    netlist = OLD.with_module(encoding.decode(encoding.create(64, rng, None)).module(63))
    thawed = Thawed(netlist, 1)
    genomes = thawed.create(64, rng, None)
    inputs = rng.random((50, 2, 1)).astype("f4")
    lanes = run_network(make_plan(netlist), inputs, thawed.decode(genomes))
    np.testing.assert_array_equal(lanes[..., 0], run_network(make_plan(netlist), inputs)[..., 0])
    after = thawed.refrozen(genomes[9])
    np.testing.assert_array_equal(lanes[..., 9], run_network(make_plan(after), inputs)[..., 0])
    assert after.fixed == netlist.fixed
    assert after.newest != netlist.newest
    assert after.newest.neurons[0] == netlist.newest.neurons[0]
    wiring = [[(c.source, c.target, c.port) for c in n.connections] for n in (netlist, after)]
    assert wiring[0] == wiring[1]


def test_a_tint_measures_how_much_of_a_pixel_has_its_colour_and_ignores_both_neighbours():
    rng, plain = np.random.default_rng(0), Level.unscaled(1, 1)
    floor, red, blue, magenta = (115, 115, 115), (180, 40, 30), (60, 90, 150), (180, 40, 180)

    def pixels(colour, shares):
        mixed = np.outer(shares, colour) + np.outer(1 - shares, floor)
        lit = mixed * rng.uniform(0.8, 1.2, (len(shares), 1)) + rng.normal(0, 2, mixed.shape)
        return lit.clip(0, 255).astype(np.uint8)[:, None, None]

    shares = rng.random(500)
    seen = np.concatenate([pixels(colour, shares) for colour in (magenta, red, blue)])
    channels = Retina(levels=[plain]).read(seen, tuple(plain.channel_names))
    tint = fit_tint("danger", channels, np.pad(shares, (0, 1000)), rng)
    retina, fresh = Retina(levels=[plain.replace(tints=(tint,))]), rng.random(200)

    def read(colour):
        return retina.read(pixels(colour, fresh), ("1x1.r0c0.danger-tint",))[:, 0]

    assert np.abs(read(magenta) - fresh).mean() < 0.08
    assert max(read(red).max(), read(blue).max()) < 0.05


def test_a_cue_weights_pixels_alike_unless_only_their_shape_tells():
    rng = np.random.default_rng(0)
    middle = np.tile([0, 1, 1, 0.0], (200, 1)) + rng.uniform(0, 0.1, (200, 4))
    weights, bias = fit_cue(middle, np.zeros((200, 4)), 4)
    assert np.dot(weights, [1, 0, 0, 1]) + bias > 0 > bias
    weights, bias = fit_cue(middle, rng.uniform(0.8, 1, (200, 4)), 4)
    assert np.dot(weights, [0, 1, 1, 0]) + bias > 0 > np.dot(weights, [1, 1, 1, 1]) + bias


def test_a_cue_fits_in_a_neuron_however_faint_its_sign():
    (weight,), bias = fit_cue(np.full((200, 1), 0.505), np.full((200, 1), 0.5), 1)
    gate = gate_module(OLD, STEADY, Cue({"sign": weight}, bias, True), silencing=False)
    assert 0.505 * weight + bias > 0 > 0.5 * weight + bias
    assert gate.neurons[0].parameters["bias"] < 0
