"""The triangle/square task, the GasNet genotype and the distributed GA."""

import itertools

import numpy as np
import pytest

from controller.engine import run_network
from controller.kernel import ZERO, f32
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
    world, bench = ends[0], task.new_bench()
    nodes = bench.nodes

    def is_white(leftward, upward):
        for slot in range(3):
            task.look(world, f32(leftward), f32(upward), ZERO, nodes, slot)
        return bench.rows[:3].sum(axis=0) > 3 * 13.65 / 15

    for _ in range(task.STEPS):
        left, right = pilot(is_white)
        nodes["sent"][0, : 4 * TRIALS] = np.concatenate([left, -left, right, -right])
        task.move(world, nodes)
        if not world["moving"].any():
            break
    return (task.trial_scores(starts, ends) == 1).mean()


def seeker(fussy):
    """Spins until it sees a shape (if it is fussy, one wider lower down), and steers for it."""
    found, slopes, steps = np.zeros(TRIALS, bool), np.linspace(-0.24, 0.24, 41), itertools.count()

    def row(is_white, upward):
        white = np.array([is_white(slope, upward) for slope in slopes])
        return white[1:] & white[:-1]  # lone pixels are noise

    def pilot(is_white):
        if next(steps) % 4 and found.all():
            return np.ones((2, TRIALS))
        level = row(is_white, 0)
        if not found.all():
            low = row(is_white, -0.06)
            whole = (level.sum(axis=0) > 1) & ~low[[0, 1, -2, -1]].any(axis=0)
            found[:] |= whole & ((low.sum(axis=0) > 1.3 * level.sum(axis=0) + 0.5) | (not fussy))
        bearing = slopes[1:] @ level / np.maximum(level.sum(axis=0), 1)
        return np.where(found, bearing < 0.06, -1), np.where(found, bearing > -0.06, 1)

    return pilot


def test_a_script_that_sees_only_pixels_does_the_task_and_simpler_ones_do_not():
    def success(make_pilot):
        return np.mean([drive(make_pilot(), seed) for seed in range(2)])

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
    (world,) = task.draw_worlds(1, rng)
    for index, genome in enumerate(genomes):
        netlist, counts = genes.netlist(genome), task.load(genes.decode(genomes), index, bench)
        inputs = rng.random((30, len(netlist.inputs), 1), f32)
        expected = run_network(make_plan(netlist), inputs)[..., 0]
        names = [f"{netlist.neurons[node].id}.pixel" for node in bench.slots[: counts[0]]]
        for row, outputs in zip(inputs, expected, strict=True):
            given = dict(zip(netlist.inputs, row[:, 0], strict=True))
            bench.rows[: len(names)] = [[given.get(name, 0)] for name in names]
            task.think(world, bench, *counts)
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
