"""neat-python and CMA-ES, each evolving one recurrent network on all stages at once.

They get our simulator, sensors and shaped fitness, drills included, and fresh training trials in
each generation. Each yields its best network and that one's training success, generation by
generation.
"""

import functools
import tempfile
from pathlib import Path

import cma
import neat
import numpy as np

from controller.candidates import Candidates
from controller.kernel import f32
from controller.netlist import Connection, Module, Netlist, Neuron
from evolve.problem import TRAINING, Trials
from evolve.search import TRAINING_POOL
from robot.description import SWITCHES
from robot.embodiment import Embodiment
from robot.steering import OUTPUTS

OUTPUT_GAIN = 4  # An output neuron's 0 to 1 becomes -2 to 2; a motor starts at 0.5.
LONGEST_TIME_CONSTANT = 50


class Task:
    """Networks of sigmoid neurons in which any link may exist. The first two are the outputs."""

    def __init__(self, problem, stages, seed):
        netlist, switches = Netlist(inputs=(), outputs=OUTPUTS), set()
        for stage in stages:
            netlist = problem.unlock(netlist, stage).netlist
            switches.update(netlist.inputs)
        pixels = Embodiment.of(netlist).retina.input_names
        self.inputs = (*(name for name in SWITCHES if name in switches), *pixels)
        self._netlist = netlist.replace(inputs=self.inputs)
        self._problem, self._stages, self._rng = problem, stages, np.random.default_rng(seed)
        self._prepared = functools.cache(self._prepare)

    def networks(self, genes):
        """`genes` is [network, neuron, gene]: a weight from each input and from each neuron, the
        bias, and the logarithm of the time constant."""
        count, size, _ = genes.shape
        parameters = np.tile([0.0, 1.0], (count, size + 1, 1))
        parameters[:, 1:, 0] = genes[..., -2]
        parameters[:, 1:, 1] = np.exp(
            np.minimum(abs(genes[..., -1]), np.log(LONGEST_TIME_CONSTANT))
        )
        to_outputs = np.tile([OUTPUT_GAIN, -OUTPUT_GAIN], (count, len(OUTPUTS)))
        weights = np.hstack([genes[..., :-2].reshape(count, -1), to_outputs])
        return Candidates(self._prepared(size)[0], parameters.astype(f32), weights.astype(f32))

    def score(self, networks, trials):
        """The mean fitness over the stages and the lowest success, for each network."""
        scorer = self._prepared(len(networks.template.neurons) - 1)[1]
        scores = [scorer(networks, stage, trials) for stage in self._stages]
        return np.mean([s.fitness for s in scores], 0), np.min([s.success for s in scores], 0)

    def training_trials(self, count):
        first = self._rng.integers(TRAINING_POOL - count)
        return Trials(TRAINING, range(first, first + count))

    def _prepare(self, size):
        names = [f"n{number}" for number in range(size)]
        links = [(source, name) for name in names for source in (*self.inputs, *names)]
        links += [(s, out) for n, out in zip(names, OUTPUTS, strict=False) for s in (n, "half")]
        template = Module(
            name="peer",
            updates_per_tick=1,
            neurons=tuple(Neuron(id=name, type="sigmoid") for name in ("half", *names)),
            connections=tuple(Connection(source=s, target=t, weight=1) for s, t in links),
        )
        return template, self._problem.scorer(self._netlist.with_module(template))


def cma_es(task, seed, neurons, step, trials):
    """Past a few hundred genes, a full covariance matrix learns too slowly: keep its diagonal."""
    shape = neurons, len(task.inputs) + neurons + 2
    # Most genes are weights from pixels, whose sum would otherwise saturate every neuron.
    scales = np.ones(shape)
    scales[:, [n for n, name in enumerate(task.inputs) if name not in SWITCHES]] = (
        len(task.inputs) ** -0.5
    )
    options = {"popsize": 64, "seed": seed + 1, "verbose": -9, "CMA_diagonal": scales.size > 300}
    strategy = cma.CMAEvolutionStrategy(np.zeros(scales.size), step, options)
    while True:
        asked = strategy.ask()
        networks = task.networks(np.reshape(asked, (-1, *shape)) * scales)
        fitness, success = task.score(networks, task.training_trials(trials))
        strategy.tell(asked, (-fitness).tolist())
        mean = task.networks(np.reshape(strategy.mean, (1, *shape)) * scales)
        yield mean, success[fitness.argmax()]


def neat_python(task, seed, links, step, trials):
    """Its own networks are not used: its genomes run in our engine, which is far quicker."""
    text = Path(__file__).with_name("neat.ini").read_text()
    inputs, best = len(task.inputs), []
    kinds = neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "neat.ini")
        file.write_text(text.format(inputs=inputs, connected=min(links / inputs, 1), step=step))
        population = neat.Population(neat.Config(neat.DefaultGenome, *kinds, file), seed=seed)

    def evaluate(numbered, _):
        genomes = [genome for _, genome in numbered]
        networks = task.networks(_genes_of(genomes, inputs))
        fitness, success = task.score(networks, task.training_trials(trials))
        for genome, value in zip(genomes, fitness.tolist(), strict=True):
            genome.fitness = value
        best[:] = networks.take([fitness.argmax()]), success[fitness.argmax()]

    while True:
        population.run(evaluate, 1)
        yield tuple(best)


def _genes_of(genomes, inputs):
    """neat-python numbers inputs from -1 down, and outputs from 0 up."""
    size = max(len(genome.nodes) for genome in genomes)
    genes = np.zeros((len(genomes), size, inputs + size + 2))
    for own, genome in zip(genes, genomes, strict=True):
        places = {key: place for place, key in enumerate(sorted(genome.nodes))}
        for key, node in genome.nodes.items():
            own[places[key], -2:] = node.bias, node.response
        for (source, target), link in genome.connections.items():
            column = -1 - source if source < 0 else inputs + places[source]
            own[places[target], column] = link.weight * link.enabled
    return genes
