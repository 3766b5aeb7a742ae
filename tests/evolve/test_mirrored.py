"""The encodings and the optimiser of the mazes."""

import numpy as np
import pytest

from controller.engine import run_network
from controller.netlist import Netlist
from controller.plan import make_plan
from evolve.encodings.catalogue import ENCODINGS
from evolve.problem import Unlocked
from evolve.schedule import read_schedule
from evolve.settings import Search
from evolve.strategy import EvolutionStrategy

MAZE = read_schedule("default").search_for("changing-maze")
PICTURE = np.array([[["left"], ["middle"], ["right"]]])
UNLOCKED = Unlocked(
    Netlist(inputs=("left", "middle", "right", "bump_l", "bump_r"), outputs=("drive", "turn")),
    pictures=(PICTURE,),
    patterns=np.eye(3, dtype="f4"),
    mirror_inputs={"bump_l": "bump_r", "bump_r": "bump_l"},
    reversed_outputs=("turn",),
)


def encoding_of(name, size, settings=MAZE):
    return ENCODINGS[name](UNLOCKED, "m", "maze", size, settings)


def test_twins_are_wired_as_mirror_images():
    encoding = encoding_of("mirrored", 4)
    module = encoding.decode(encoding.create(2, np.random.default_rng(0), None)).module(1)
    swaps = {"left": "right", "bump_l": "bump_r", "m.1": "m.2", "m.3": "m.4"}
    swaps |= {other: one for one, other in swaps.items()}
    weights = {(link.source, link.target): link.weight for link in module.connections}
    assert len(weights) == 4 * (5 + 4 + 2)
    for (source, target), weight in weights.items():
        twin = weights[swaps.get(source, source), swaps.get(target, target)]
        assert twin == (-weight if target == "turn" else weight)
    assert module.neurons[0].parameters == module.neurons[1].parameters


def test_the_oscillator_starts_deaf_and_first_holds_each_side_for_about_25_seconds():
    encoding = encoding_of("oscillating", 12)
    start = encoding.decode(encoding.create(1, np.random.default_rng(0), None)).module(0)
    plan = make_plan(UNLOCKED.netlist.with_module(start))
    noise = np.random.default_rng(1).random((600, 5, 1), "f4")
    turn = run_network(plan, noise)[:, 1, 0]
    np.testing.assert_array_equal(turn, run_network(plan, 0 * noise)[:, 1, 0])
    ticks = np.flatnonzero(np.abs(turn) > 0.25)
    swaps_s = ticks[1:][np.diff(np.sign(turn[ticks])) != 0] / 10
    assert np.diff(swaps_s, prepend=0) == pytest.approx([25] * 2, abs=5)


@pytest.mark.parametrize("tuned", [False, True])
def test_the_oscillators_own_wiring_evolves_only_where_that_is_asked(tuned):
    encoding = encoding_of("oscillating", 12, MAZE.replace(tune_oscillator=tuned))
    candidates = encoding.decode(encoding.create(8, np.random.default_rng(0), None))
    inward = [c.target in ("m.9", "m.10", "m.11", "m.12") for c in encoding.template.connections]
    assert np.ptp(candidates.weights[:, inward], axis=0).any() == tuned
    assert np.ptp(candidates.weights[:, ~np.array(inward)], axis=0).any()


def test_an_oscillator_needs_whole_pairs_and_a_fixed_size():
    with pytest.raises(ValueError, match="oscillating needs"):
        Search(encoding="oscillating")


def test_cma_finds_the_top_of_a_hill_and_leaves_the_shared_generator_alone():
    encoding, rng = encoding_of("mirrored", 2), np.random.default_rng(0)
    top, shared = encoding.create(2, rng, None)[1], np.random.get_state()[1].copy()
    strategy = EvolutionStrategy(encoding, 16, rng)
    for _ in range(100):
        strategy.tell(np.argsort(np.square(strategy.ask() - top).sum(axis=(1, 2))), rng)
    np.testing.assert_allclose(strategy.best, top, atol=0.02)
    np.testing.assert_array_equal(np.random.get_state()[1], shared)
