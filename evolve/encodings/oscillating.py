"""The oscillating encoding: a mirrored module whose last four neurons start as a slow oscillator.

Two rivals inhibit each other, and whichever is on tires until the other takes over. That is a
memory of one bit, which selection alone seldom finds, as no part of it helps without the rest.
The oscillator starts deaf to every sense. What holds or flips it is left to evolution.
"""

import numpy as np

from controller.candidates import Candidates
from controller.kernel import Floats, f32
from controller.neurons.unit import BIAS
from evolve.encoding import Genomes
from evolve.encodings.direct import slowness_gain
from evolve.encodings.genes import parameter_gene
from evolve.encodings.mirrored import LINK_UNIT, OUTPUT_UNIT, PARAMETER_UNIT, MirroredEncoding
from evolve.problem import Unlocked
from evolve.settings import Search

RIVAL, FATIGUE = -4, -2  # the first of each pair
TIME_CONSTANTS = {RIVAL: 10, FATIGUE: 400}  # the first swap then comes after about 25 s
LINKS = {RIVAL: (5, -5, -4, 4), FATIGUE: (2.2, -2.2, 0, 0)}  # from the four, in order
FIRST_OUTPUT = 0.3  # from the rivals, where an output has a left and a right
HEAD_START = 0.6  # of bias; exact twins would stay balanced for ever
# Mutation steps, beside those of the other neurons. Large ones on its own wiring would wreck it.
OWN_STEP, SWITCH_STEP, TELLING_STEP, OUTPUT_STEP = 0.3, 5.0, 2.0, 0.5
HEARING_STEPS = {RIVAL: 0.8, FATIGUE: 0.4}


def oscillating(
    unlocked: Unlocked, name: str, stage: str, size: int, settings: Search
) -> MirroredEncoding:
    """A module that is cut short, as by `max_neurons`, has no room for an oscillator."""
    kind = OscillatingEncoding if size == settings.first_neurons else MirroredEncoding
    return kind(unlocked, name, stage, size, settings)


class OscillatingEncoding(MirroredEncoding):
    _switch_step = 1.0  # The oscillator has the larger one, so that the light acts on memory.

    def __init__(
        self, unlocked: Unlocked, name: str, stage: str, size: int, settings: Search
    ) -> None:
        super().__init__(unlocked, name, stage, size, settings)
        self._sided = np.isin(unlocked.netlist.outputs, unlocked.reversed_outputs)
        steps = self._direct.split(self._steps)
        steps.links[:, :RIVAL:2, RIVAL:FATIGUE], steps.links[:, :, FATIGUE:] = TELLING_STEP, 0
        for neuron, step in HEARING_STEPS.items():
            steps.links[:, neuron] = step
        steps.links[:, RIVAL::2, self._direct.lone_links] = SWITCH_STEP
        steps.links[:, RIVAL::2, RIVAL:], steps.parameters[:, RIVAL::2] = OWN_STEP, 2 * OWN_STEP
        steps.outputs[:, RIVAL], steps.outputs[:, FATIGUE] = OUTPUT_STEP * self._sided, 0
        if not settings.tune_oscillator:
            steps.links[:, RIVAL:] = steps.parameters[:, RIVAL:] = 0

    def decode(self, genomes: Genomes) -> Candidates:
        candidates = super().decode(genomes)
        candidates.parameters[:, RIVAL:FATIGUE, BIAS] += np.array([HEAD_START, -HEAD_START], f32)
        return candidates

    def _start(self, smaller: Floats | None) -> Genomes:
        genome = super()._start(smaller)
        if smaller is None or len(smaller) <= self._size + RIVAL:
            genes = self._direct.split(genome)
            genes.outputs[0, RIVAL] = self._sided * FIRST_OUTPUT / OUTPUT_UNIT
            for neuron, time_constant in TIME_CONSTANTS.items():
                gain = LINK_UNIT * slowness_gain(time_constant)
                genes.links[0, neuron, RIVAL:] = np.divide(LINKS[neuron], gain)
                wanted = {"bias": 0, "time_constant": time_constant}
                for column, parameter in enumerate(self._direct.evolved):
                    if parameter.name in wanted:
                        gene = parameter_gene(parameter, wanted[parameter.name])
                        middle = self._middle[0, neuron, column]
                        genes.parameters[0, neuron, column] = (gene - middle) / PARAMETER_UNIT
        return genome
