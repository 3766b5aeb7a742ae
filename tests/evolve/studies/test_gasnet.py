"""The triangle/square task, the GasNet genotype and the distributed GA."""

import numpy as np
import pytest

from controller.engine import run_network
from controller.kernel import f32
from controller.neurons.gas import GASNET, PLEXUS
from controller.plan import make_plan
from evolve.studies import gasnet
from evolve.studies import shapes_task as task
from evolve.studies.breeding import DistributedGA, RankGA
from evolve.studies.gasnet_genes import PRESENT, GasNetGenes
from evolve.studies.shapes_task import TRIALS
from evolve.studies.study import Run


def drive(pilot, seed):
    """The share of trials that end at the triangle. A pilot is given a way to read pixels."""
    starts, ends = (task.draw_worlds(1, np.random.default_rng(seed)) for _ in range(2))
    world, nodes = ends[0], task.new_bench().nodes

    def is_white(leftward, upward):
        total = 0
        for _ in range(4):
            task.look(world, f32(leftward), f32(upward), f32(0), nodes, 0)
            total += 15 * nodes["sensed"][0, :TRIALS] / 4
        return total > 13.75

    for _ in range(task.STEPS):
        left, right = pilot(is_white)
        nodes["sent"][0, : 4 * TRIALS] = np.concatenate([left, -left, right, -right])
        task.move(world, nodes)
    return (task.trial_scores(starts, ends) == 1).mean()


def seeker(fussy):
    """Spins until white is ahead that, if it is fussy, narrows toward the top. Then goes straight."""
    found, slopes = np.zeros(TRIALS, bool), np.linspace(-0.35, 0.35, 15)

    def pilot(is_white):
        if not found.all():
            low, high = (np.array([is_white(s, up) for s in slopes]) for up in (-0.04, 0.02))
            whole = low[7] & high[7] & ~low[0] & ~low[-1]
            found[:] |= whole & ((low.sum(axis=0) > high.sum(axis=0) + 1) | (not fussy))
        return np.where(found, 1, 0), np.ones(TRIALS)

    return pilot


def test_a_script_that_sees_only_pixels_does_the_task_and_simpler_ones_do_not():
    def success(make_pilot):
        return np.mean([drive(make_pilot(), seed) for seed in range(3)])

    ones = np.ones(TRIALS)
    assert success(lambda: seeker(fussy=True)) > 0.9
    assert success(lambda: seeker(fussy=False)) < 0.7
    assert success(lambda: lambda is_white: (ones, ones)) < 0.15


@pytest.mark.parametrize("node_type", [GASNET, PLEXUS], ids=["gasnet", "plexus"])
def test_the_fast_kernel_gives_the_bits_of_the_engine(node_type):
    genes, rng, bench = GasNetGenes(node_type), np.random.default_rng(0), task.new_bench()
    genomes = genes.create(6, rng)
    for _ in range(30):
        genomes = genes.mutate(genomes, rng)
    for index, genome in enumerate(genomes):
        netlist, counts = genes.netlist(genome), task.load(genes.decode(genomes), index, bench)
        inputs = rng.random((30, len(netlist.inputs), 1), f32)
        expected = run_network(make_plan(netlist), inputs)[..., 0]
        names = [f"{netlist.neurons[node].id}.pixel" for node in bench.slots[: counts[0]]]
        for row, outputs in zip(inputs, expected, strict=True):
            given = dict(zip(netlist.inputs, row[:, 0], strict=True))
            bench.rows[: len(names)] = [[given.get(name, 0)] for name in names]
            task.think(bench, *counts)
            assert bench.nodes["sent"][0, : 4 * TRIALS : TRIALS].tolist() == outputs.tolist()


def test_a_genotype_grows_and_shrinks_but_keeps_its_motor_nodes():
    genes, rng = GasNetGenes(GASNET), np.random.default_rng(0)
    genomes = genes.create(30, rng)
    for _ in range(1000):
        genomes = genes.mutate(genomes, rng)
    sizes = genomes[..., PRESENT].sum(axis=1)
    assert 4 <= sizes.min() < 10 < 18 < sizes.max()
    assert (np.diff(genomes[..., PRESENT]) <= 0).all()
    assert set(genomes.flat) == set(range(100))


class Points:
    def create(self, count, rng):
        return rng.normal(3, 1, (count, 5))

    def mutate(self, genomes, rng):
        return genomes + rng.normal(0, 0.1, genomes.shape)


@pytest.mark.parametrize(
    "make", [lambda rng: RankGA(Points(), 36, 3, rng), lambda rng: DistributedGA(Points(), 6, rng)]
)
def test_a_ga_climbs_a_hill(make):
    rng = np.random.default_rng(0)
    ga = make(rng)
    for _ in range(150):
        ga.tell(-np.linalg.norm(ga.ask(), axis=1), rng)
    assert np.linalg.norm(ga.ask(), axis=1).mean() < 0.6


def test_a_short_run_learns_and_is_measured():
    outcome, netlist = gasnet.perform(Run("plexus", 1, 40, 0))
    assert np.mean(outcome.best_fitness[-10:]) > np.mean(outcome.best_fitness[:3]) + 0.1
    assert (outcome.solved, outcome.generations) == (False, 40)
    assert outcome.measures["nodes"] == len(netlist.neurons)
