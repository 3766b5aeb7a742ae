"""Where one stage's modules are shaped: their encoding, their gate, and how they are scored."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from controller.kernel import Floats
from controller.netlist import Connection, Module, Netlist
from controller.neurons.catalogue import NEURON_TYPES
from evolve.checkpoint import Genome
from evolve.encoding import Encoding
from evolve.encodings.catalogue import ENCODINGS
from evolve.encodings.direct import empty_module
from evolve.encodings.gated import Gated, gate_module
from evolve.encodings.grafted import Grafted, backbone_ports
from evolve.problem import Problem, Scorer, Trials, Unlocked
from evolve.pruning import prune, without_idle_neurons
from evolve.search import CHECK_TRIALS, Standing, assess
from evolve.settings import Search

SLIGHT_EFFECT = 0.03  # on fitness: less is not worth scoring a stage in every generation


class Workbench:
    def __init__(self, problem: Problem, netlist: Netlist, stage: str, settings: Search) -> None:
        self._problem, self._stage, self._settings = problem, stage, settings
        self.unlocked: Unlocked = problem.unlock(netlist, stage)
        self._name = f"{stage}-{1 + sum(module.stage == stage for module in netlist.modules)}"
        can_be_gated = "height" in NEURON_TYPES[settings.neuron].ports
        self._cue = self.unlocked.cue if can_be_gated and settings.conflicts != "ignore" else None

    @property
    def gate_size(self) -> int:
        """In neurons; none where the module has no gate."""
        return 2 if self._cue else 0

    def encoding(self, size: int) -> Encoding:
        unlocked, settings = self.unlocked, self._settings
        if unlocked.encoding:
            return unlocked.encoding(self._name, self._stage, size)
        netlist, silencing = unlocked.netlist, settings.conflicts == "hierarchy"
        if self._cue and silencing:  # there is nothing to be learned from silenced modules
            unlocked = dataclasses.replace(unlocked, netlist=netlist.replace(fixed=(), newest=None))
        inner = ENCODINGS[settings.encoding](unlocked, self._name, self._stage, size, settings)
        if ports := backbone_ports(unlocked.netlist):
            inner = Grafted(inner, ports)
        if not self._cue:
            return inner
        gate = gate_module(netlist, inner.template, self._cue, silencing=silencing)
        return Gated(inner, gate, netlist.outputs, settings.hold_s)

    def fits(self, genome: Genome) -> bool:
        usual = self.encoding(len(genome)).create(1, np.random.default_rng(0), None)
        return {len(genes) for genes in genome} == {usual.shape[-1]}

    def scorer(self, module: Module) -> Scorer:
        return self._problem.scorer(self.unlocked.netlist.with_module(module))

    def assess(self, genome: Floats, stages: Sequence[str], trials: Trials) -> Standing:
        encoding = self.encoding(len(genome))
        return assess(self.scorer(encoding.template), stages, trials, encoding.decode(genome[None]))

    def unaffected(self, earlier: Sequence[str]) -> tuple[str, ...]:
        """The stages that would not suffer if the open gate drove the robot blindly on."""
        if not self._cue:
            return ()
        netlist = self.unlocked.netlist
        like = empty_module(self.unlocked, self._name, self._stage, self._settings)
        probe = gate_module(netlist, like, self._cue, silencing=True)
        onward = Connection(source=probe.neurons[-1].id, target=netlist.outputs[0], weight=1)
        probe = probe.replace(connections=(*probe.connections, onward))
        plain = assess(self._problem.scorer(netlist), earlier, CHECK_TRIALS).fitness
        probed = assess(self.scorer(probe), earlier, CHECK_TRIALS).fitness
        changes = zip(earlier, plain, probed, strict=True)
        return tuple(s for s, old, new in changes if abs(old - new) < SLIGHT_EFFECT)

    def freeze(self, genome: Floats, stages: Sequence[str]) -> Netlist:
        encoding = self.encoding(len(genome))
        pruned = prune(genome, encoding, self.scorer(encoding.template), stages)
        module = without_idle_neurons(encoding.decode(pruned[None]).module(0))
        netlist = self.unlocked.netlist
        return netlist.with_module(module) if module.neurons else netlist
