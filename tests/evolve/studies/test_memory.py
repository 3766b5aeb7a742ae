"""The memory task, its circuits and its GA."""

import numpy as np
import pytest

from controller.kernel import LANES
from evolve.studies import circuits, memory
from evolve.studies.memory_task import network, score_netlist, score_population
from evolve.studies.study import Run

SEEDS = np.arange(LANES)


@pytest.mark.parametrize("spatial", [True, False])
def test_the_fast_kernel_scores_exactly_as_the_engine_does(spatial):
    genes = memory.SwitchGenes(spatial)
    genomes = genes.create(LANES // 2, np.random.default_rng(0))
    fast = score_population(*genes.decode(genomes)[:2], SEEDS.reshape(2, -1))
    movers = np.argsort(-abs(fast - 0.5).sum(axis=0))[:4]
    assert abs(fast - 0.5)[:, movers].max(axis=0).min() > 0.001
    for index in movers:
        slow = score_netlist(genes.netlist(genomes[index]), SEEDS)
        assert slow[:, index].tolist() == fast[:, index].tolist()


def test_two_switches_remember_both_cues_until_one_link_joins_them():
    links = circuits.switch_links(*circuits.SWITCHES)
    apart = score_netlist(network(links, circuits.HAND_VALUES), SEEDS).mean(axis=1)
    links[4, 6] = 1
    joined = score_netlist(network(links, circuits.HAND_VALUES), SEEDS).mean(axis=1)
    assert apart == pytest.approx([0.825, 0.825], abs=0.002)
    assert joined == pytest.approx([0.5, 0.825], abs=0.002)


def test_four_neurons_hold_a_cue_and_no_two_can():
    rng = np.random.default_rng(0)
    assert circuits.trials_held(1 - np.eye(4)[None], -55, rng).tolist() == [circuits.TRIALS]
    assert circuits.trials_held(circuits.every_circuit(2), -55, rng).tolist() == [0] * 9


@pytest.mark.parametrize(("spatial", "length"), [(True, 47), (False, 177)])
def test_a_mutation_has_the_papers_length_and_stays_in_range(spatial, length):
    genes, rng = memory.SwitchGenes(spatial), np.random.default_rng(0)
    middle, edge = np.full((2, 9, length), [[[0.5]], [[1]]], np.float32)
    assert abs(genes.mutate(middle, rng) - middle).sum(axis=1) == pytest.approx(2.5, abs=1e-3)
    assert (genes.mutate(edge, rng) <= 1).all()


def test_a_spatial_run_evolves_two_switches():
    outcome, netlist = memory.perform(Run("spatial", 1, 60, 0))
    assert outcome.solved
    assert outcome.best_fitness[0] < 0.8 < outcome.best_fitness[outcome.generations - 1]
    assert score_netlist(netlist, SEEDS).mean() > 0.8
