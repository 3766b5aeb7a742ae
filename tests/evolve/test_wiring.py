"""The spatial encodings and their controls."""

import numpy as np
import pytest

from controller.kernel import f32
from controller.netlist import Netlist
from evolve.encodings import wiring
from evolve.encodings.catalogue import ENCODINGS
from evolve.encodings.wired import RULES
from evolve.growth import Grower, Growth
from evolve.problem import Unlocked
from evolve.run import final_results
from evolve.settings import Search
from tests.evolve.logic import Logic

IN_A_ROW = np.array([[0, 0.5], [0.1, 0.5], [0.3, 0.5], [0.9, 0.5]], f32)


def encoding(name, neuron, size=4):
    unlocked = Unlocked(Netlist(inputs=("a", "b"), outputs=("out",)))
    return ENCODINGS[name](unlocked, "m", "stage", size, Search(encoding=name, neuron=neuron))


def test_a_neuron_links_to_its_nearest_neighbours_and_never_to_itself():
    links = wiring.nearest(IN_A_ROW, np.array([0.1, 0.2, 0.4, 1], f32))
    assert links.tolist() == [[0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]]


def test_a_neuron_makes_at_most_five_links_to_those_it_prefers():
    links = wiring.preferred(np.tile(np.arange(8, dtype=f32), (8, 1)), np.ones(8, f32))
    assert np.flatnonzero(links[0]).tolist() == [3, 4, 5, 6, 7]
    assert np.flatnonzero(links[7]).tolist() == [2, 3, 4, 5, 6]


def test_cones_reach_by_length_and_direction_and_cancel_where_they_overlap():
    east, west, short_all_round, none = [1, 0.1, 0], [1, 0.1, 0.5], [0.3, 1, 0], [0, 0, 0]
    positive = np.array([east, west, east, west], f32)
    negative = np.array([short_all_round, east, west, none], f32)
    weights = wiring.cones(IN_A_ROW, positive, negative, np.array([0, 0, 1, -1]))
    assert weights.tolist() == [[0, 0, 1, 0], [1, 0, -1, 0], [-1, -1, 1, 0], [0, 0, 0, -1]]


@pytest.mark.parametrize("neuron", ["abn", "spiking", "gasnet", "plexus"])
@pytest.mark.parametrize("name", RULES)
def test_any_rule_gives_sound_modules_of_any_neuron(name, neuron):
    rng, wired = np.random.default_rng(0), encoding(name, neuron)
    genomes = wired.create(20, rng, encoding(name, neuron, 3).create(1, rng, None)[0])
    for _ in range(10):
        genomes = wired.vary(wired.cross(genomes, genomes[::-1], rng), np.full(20, 0.8, f32), rng)
    pruned = np.where(wired.parts(genomes[0]).any(axis=0), 0, genomes[0])
    candidates = wired.decode(np.concatenate([genomes, pruned[None]]))
    modules = [candidates.module(index) for index in range(len(candidates))]
    for module in modules:
        Netlist.model_validate(
            {"inputs": ["a", "b"], "outputs": ["out"], "newest": module.model_dump()}
        )
    assert any(
        c.source != c.target and c.source[0] == c.target[0] for m in modules for c in m.connections
    )
    assert name == "full" or not modules[-1].connections
    placed = neuron in ("gasnet", "plexus") or (neuron == "spiking" and RULES[name].spatial)
    assert ("x" in modules[0].neurons[0].parameters) == placed


def test_mutation_deletes_and_adds_the_nodes_of_a_cone_genotype():
    rng, wired = np.random.default_rng(0), encoding("cones", "gasnet")
    genomes, changes = wired.create(100, rng, None), set()
    for _ in range(10):
        children = wired.vary(genomes, np.full(100, 0.3, f32), rng)
        changes |= set((children - genomes)[..., 0].sum(axis=1))
        genomes = children
    assert {-1, 1} <= changes
    child, gone = np.argwhere(genomes[..., 0] == 0)[0]
    module = wired.decode(genomes).module(child)
    assert module.neurons[gone].parameters["trigger"] == "never"
    assert not any(module.neurons[gone].id in (c.source, c.target) for c in module.connections)


@pytest.mark.parametrize(("name", "neuron"), [("cones", "gasnet"), ("nearest", "spiking")])
def test_growth_solves_a_stage_with_a_spatial_module(name, neuron):
    problem = Logic("or", "and")
    settings = Search(encoding=name, neuron=neuron, population=32, generations_on_target=0)
    *_, state = Grower(problem, lambda stage: settings, 0).grow(Growth(), 2)
    results = final_results(problem, state.netlist, problem.stages, 4)
    assert [result.success for result in results.values()] == [1, 1]
    assert {each.type for each in state.netlist.neurons} == {neuron}
