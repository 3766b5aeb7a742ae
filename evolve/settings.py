"""A schedule's `[search]` table."""

from typing import Annotated

from pydantic import AfterValidator, Field

from controller.documents import Document
from controller.netlist import MAX_NEURONS
from controller.neurons.catalogue import NEURON_TYPES


def _known_neuron(name: str) -> str:
    if name not in NEURON_TYPES:
        raise ValueError(f"must be one of {', '.join(NEURON_TYPES)}")
    return name


Share = Annotated[float, Field(ge=0, le=1)]


class Search(Document):
    neuron: Annotated[str, AfterValidator(_known_neuron)] = "abn"
    encoding: str = "direct"
    population: Annotated[int, Field(ge=8, le=4096)] = 128
    # Growth aims above the pass mark, because the figure on which it selects flatters.
    target: Share = 0.95
    pass_mark: Share = 0.90
    patience_generations: Annotated[int, Field(ge=1)] = 12
    least_gain: Share = 0.01
    # For each stage. The first module to meet the target usually does so with nothing to spare.
    generations_on_target: Annotated[int, Field(ge=0)] = 16
    generations_if_passing: Annotated[int, Field(ge=0)] = 100
    max_generations: Annotated[int, Field(ge=1)] = 300
    neurons_a_module: Annotated[int, Field(ge=1, le=64)] = 5
    max_neurons: Annotated[int, Field(ge=1, le=MAX_NEURONS)] = 100

    def is_finished(self, generations: int, lowest_success: float, *, last: bool) -> bool:
        """The better a stage stands, the less it is worth waiting for. Later modules often lift
        earlier stages, so only the `last` stage has to clear the pass mark with room to spare."""
        limits = [self.max_generations]
        if lowest_success >= ((self.pass_mark + self.target) / 2 if last else self.pass_mark):
            limits.append(self.generations_if_passing)
        if lowest_success >= self.target:
            limits.append(self.generations_on_target)
        return generations >= min(limits)
