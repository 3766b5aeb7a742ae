"""A module behind a gate, which is how it keeps out of the stages before its own.

The `cue` neuron fires at the stage's sign. The `gate` neuron then stays on for a time that
evolves. The module's other pulses have no height until the gate gives them one, and in a
hierarchy the gate also takes the height from whatever else could move the robot.

Their biases too come through the gate. They would otherwise drift from the moment the robot is
switched on, and evolution would time its moves from then, and not from the cue.
"""

import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.kernel import Floats, f32
from controller.netlist import Connection, Module, Netlist, Neuron
from controller.neurons.abn import HEIGHT, TYPE
from controller.neurons.unit import BIAS, TIME_CONSTANT
from evolve.encoding import Encoding, Genomes
from evolve.encodings.genes import nudge
from evolve.problem import Cue

# Past this activation a pulse lasts its whole period, so both neurons are either on or off.
FULLY_ON, SATURATING_WEIGHT = 4.0, 1000.0
# The gate's time constant, in updates, for each second that it takes to fall back to FULLY_ON.
TIME_CONSTANT_A_SECOND, PROBE_HOLD_S = 40 / 5.5, 30
SURE_TIME_CONSTANT, UNSURE_TIME_CONSTANT = 2, 30  # of the cue: an unsure one must last
HOLD_STEP, NEW_OUTPUT = 0.4, 1.0


def gate_module(netlist: Netlist, like: Module, cue: Cue, *, silencing: bool) -> Module:
    """The cue and the gate alone, as a module that could follow `netlist`."""
    sign, gate = f"{like.name}.cue", f"{like.name}.gate"
    cue_parameters = {
        "bias": FULLY_ON + cue.bias,
        "time_constant": SURE_TIME_CONSTANT if cue.is_sure else UNSURE_TIME_CONSTANT,
        "threshold": FULLY_ON,
    }
    gate_parameters = {
        "time_constant": PROBE_HOLD_S * TIME_CONSTANT_A_SECOND,
        "threshold": FULLY_ON,
    }
    links = [Connection(source=name, target=sign, weight=w) for name, w in cue.weights.items()]
    links.append(Connection(source=sign, target=gate, weight=SATURATING_WEIGHT))
    silenced = _in_command(netlist) if silencing else []
    links += [Connection(source=gate, target=name, weight=-1, port="height") for name in silenced]
    neurons = (
        Neuron(id=sign, parameters=dict(cue_parameters)),
        Neuron(id=gate, parameters=dict(gate_parameters)),
    )
    return like.replace(neurons=neurons, connections=tuple(links))


def is_cue(neuron: str) -> bool:
    return neuron.endswith(".cue")


def is_gated(module: Module) -> bool:
    return any(is_cue(neuron.id) for neuron in module.neurons[:1])


def asleep(module: Module) -> Module:
    """What a gated module comes to while its cue is not seen: a gate that stays shut."""
    return module.replace(neurons=module.neurons[1:2], connections=())


def _in_command(netlist: Netlist) -> list[str]:
    """The gates, and the neurons outside any gate that reach an output."""
    gated = {
        link.target for link in netlist.connections if link.port == "height" and link.weight > 0
    }
    acting = {
        link.source
        for link in netlist.connections
        if link.target in netlist.outputs or (link.port == "height" and link.weight > 0)
    }
    able = [neuron.id for neuron in netlist.neurons if neuron.type == "abn"]
    return [name for name in able if name in acting - gated]


class Gated:
    """Another encoding's module, with a gate. The gate's genes (how long it holds, and its own
    link to each output) stand before the genes of the first unit."""

    def __init__(
        self, inner: Encoding, gate: Module, outputs: tuple[str, ...], hold_s: tuple[float, float]
    ) -> None:
        limits = TYPE.parameters[TIME_CONSTANT]
        self._holds = np.clip(TIME_CONSTANT_A_SECOND * np.array(hold_s), limits.low, limits.high)
        self._inner, self._own = inner, 1 + len(outputs)
        module, source = inner.template, gate.neurons[-1].id
        opening = [
            Connection(source=source, target=neuron.id, weight=1, port="height")
            for neuron in module.neurons
        ]
        biases = [Connection(source=source, target=n.id, weight=0) for n in module.neurons]
        driving = [Connection(source=source, target=output, weight=0) for output in outputs]
        self._weights = np.array([link.weight for link in (*gate.connections, *opening)], f32)
        self._parameters = np.array([neuron.numbers() for neuron in gate.neurons], f32)
        self.template = module.replace(
            neurons=(*gate.neurons, *module.neurons),
            connections=(*gate.connections, *opening, *biases, *driving, *module.connections),
        )

    def create(self, count: int, rng: np.random.Generator, smaller: Floats | None) -> Genomes:
        rest = self._inner.create(count, rng, None if smaller is None else smaller[:, self._own :])
        genes = np.empty((count, self._own), f32)
        genes[:, 0] = rng.random(count)
        genes[:, 1:] = NEW_OUTPUT * rng.integers(-1, 2, genes[:, 1:].shape)
        return self._join(genes if smaller is None else smaller[0, : self._own], rest)

    def cross(self, mothers: Genomes, fathers: Genomes, rng: np.random.Generator) -> Genomes:
        rest = self._inner.cross(mothers[..., self._own :], fathers[..., self._own :], rng)
        return self._join(mothers[:, 0, : self._own], rest)

    def vary(self, genomes: Genomes, step_sizes: Floats, rng: np.random.Generator) -> Genomes:
        genes = genomes[:, 0, : self._own].copy()
        nudge(genes[:, :1], HOLD_STEP * step_sizes[:, None], rng)
        nudge(genes[:, 1:], step_sizes[:, None], rng)
        genes[:, 0] = genes[:, 0].clip(0, 1)
        return self._join(genes, self._inner.vary(genomes[..., self._own :], step_sizes, rng))

    def parts(self, genome: Floats) -> NDArray[np.bool_]:
        return np.pad(self._inner.parts(genome[:, self._own :]), ((0, 0), (0, 0), (self._own, 0)))

    def decode(self, genomes: Genomes) -> Candidates:
        inner, count = self._inner.decode(genomes[..., self._own :]), len(genomes)
        hold, outputs = genomes[:, 0, 0].clip(0, 1), genomes[:, 0, 1 : self._own]
        shortest, longest = self._holds
        parameters = np.concatenate([np.tile(self._parameters, (count, 1, 1)), inner.parameters], 1)
        parameters[:, 1, TIME_CONSTANT] = np.round(shortest * (longest / shortest) ** hold)
        parameters[:, 2:, [HEIGHT, BIAS]] = 0
        biases = inner.parameters[..., BIAS]
        weights = [np.tile(self._weights, (count, 1)), biases, outputs.round(3), inner.weights]
        return Candidates(self.template, parameters, np.concatenate(weights, axis=1))

    def _join(self, genes: Floats, rest: Genomes) -> Genomes:
        genomes = np.pad(rest, ((0, 0), (0, 0), (self._own, 0)))
        genomes[:, 0, : self._own] = genes
        return genomes
