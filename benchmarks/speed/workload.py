"""What both simulators run: a population for the newest module, on top of frozen ones."""

from typing import NamedTuple

import numpy as np

from controller.candidates import Candidates
from controller.kernel import f32
from controller.netlist import Connection, Module, Netlist, Neuron
from evolve.driving import embody
from evolve.schedule import SENSORS, read_schedule
from robot.description import Robot
from robot.embodiment import Embodiment
from robot.retina import Retina
from robot.steering import OUTPUTS
from sim.looks.looks import Looks
from sim.looks.scaling import scaled_level
from sim.simulator import Entrant, Simulator
from sim.trial import TrialKey

STAGE = "obstacles"
MODULE_SIZE, UPDATES, CANDIDATES = 5, 4, 64
SEED = 51  # The engine was tuned on another.
# Into each neuron, besides one from every neuron of its module: about what evolution makes.
INPUT_LINKS, NEURON_LINKS = 16, 4
LINKS = INPUT_LINKS + NEURON_LINKS


class Genes(NamedTuple):
    """The first axis is the frozen module, or the candidate."""

    outer: np.ndarray  # [.., neuron, link]
    inner: np.ndarray  # [.., neuron, neuron]
    outputs: np.ndarray  # [.., neuron, output]
    parameters: np.ndarray  # [.., neuron, parameter]

    @classmethod
    def draw(cls, count, output_spread, rng):
        shape = count, MODULE_SIZE
        bias, time_constant = rng.uniform(-1, 1, shape), rng.uniform(4, 15, shape)
        timing = [rng.integers(low, high, shape) for low, high in ((0, 2), (4, 9), (1, 3))]
        parameters = np.stack([bias, time_constant, rng.uniform(-3, 0, shape), *timing], -1)
        weights = (
            rng.normal(0, spread, (*shape, links))
            for spread, links in ((0.2, LINKS), (0.5, MODULE_SIZE), (output_spread, len(OUTPUTS)))
        )
        return cls(*(genes.astype(f32) for genes in (*weights, parameters)))

    def weights(self):
        return np.concatenate(self[:3], axis=-1).reshape(len(self.outer), -1)


class Workload:
    """Each module reads those before it, as growth makes them. If those links are `late`, by a
    tick, JAX can run all frozen modules at once, which is its best case."""

    def __init__(self, retina_size, neurons, trials, threads, late=False):
        self.late = late
        rng, modules = np.random.default_rng(SEED), neurons // MODULE_SIZE
        (stage,) = [stage for stage in read_schedule("default").stages if stage.name == STAGE]
        self.simulator = Simulator(Robot(), Looks(), [stage], threads)
        self.keys = [TrialKey(SEED, "speed", number) for number in range(trials)]
        self.level = scaled_level(*retina_size, Looks(), stage.surfaces)
        body = Embodiment(description=Robot(), retina=Retina(levels=(self.level,)))
        empty = embody(Netlist(inputs=(), outputs=OUTPUTS), body, SENSORS["bumpers"], OUTPUTS)
        self.inputs = empty.netlist.inputs

        # [module, neuron, link]: an input's number, or a neuron's after those.
        shape, first = (modules, MODULE_SIZE), len(self.inputs)
        from_inputs = rng.integers(first, size=(*shape, INPUT_LINKS))
        earlier = MODULE_SIZE * np.arange(modules)[:, None, None]
        from_neurons = first - 1 + rng.integers(earlier > 0, earlier + 1, (*shape, NEURON_LINKS))
        self.sources = np.concatenate([from_inputs, from_neurons], axis=-1)
        self.frozen = Genes.draw(modules - 1, 0.1 / np.sqrt(neurons), rng)
        self.population = Genes.draw(CANDIDATES, 0.15, rng)
        # Some crash, some wander, and some stand until time is up.
        self.population.outputs[..., 0] += rng.uniform(0, 0.4, (CANDIDATES, 1))

        self._names = [*self.inputs, *(f"n{number}" for number in range(neurons))]
        fixed = [self._as_candidates(m, self.frozen).module(m) for m in range(modules - 1)]
        self.candidates = self._as_candidates(modules - 1, self.population)
        self.netlist = empty.netlist.replace(fixed=tuple(fixed), newest=self.candidates.template)

    def runner(self):
        entrant = Entrant(self.netlist)
        return lambda: self.simulator.run(entrant, STAGE, self.keys, self.candidates)

    def _as_candidates(self, module, genes):
        return Candidates(self._template(module), genes.parameters, genes.weights())

    def _template(self, module):
        own = self._names[len(self.inputs) + module * MODULE_SIZE :][:MODULE_SIZE]
        links = []
        for name, sources in zip(own, self.sources[module], strict=True):
            links += [
                (self._names[s], name, int(self.late and s >= len(self.inputs))) for s in sources
            ]
            links += [(other, name, 0) for other in own] + [(name, out, 0) for out in OUTPUTS]
        return Module(
            name=f"m{module}",
            updates_per_tick=UPDATES,
            neurons=tuple(Neuron(id=name) for name in own),
            connections=tuple(
                Connection(source=source, target=target, weight=1, delay_ticks=delay)
                for source, target, delay in links
            ),
        )
