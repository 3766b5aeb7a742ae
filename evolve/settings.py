"""A schedule's `[search]` table."""

import dataclasses
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator

from controller.documents import Document, describe_faults
from controller.netlist import MAX_DELAY_TICKS, MAX_NEURONS
from controller.neurons.catalogue import NEURON_TYPES
from controller.neurons.unit import Parameter
from sim.ranges import Size


def _known_neuron(name: str) -> str:
    if name not in NEURON_TYPES:
        raise ValueError(f"must be one of {', '.join(NEURON_TYPES)}")
    return name


def _within(parameter: Parameter, asked: float | str | tuple[float, float] | None) -> Parameter:
    if asked is None:
        usual = parameter.usual or (parameter.low, parameter.high)
        return dataclasses.replace(parameter, usual=usual)
    ends = [parameter.to_number(end) for end in (asked if isinstance(asked, tuple) else [asked])]
    return dataclasses.replace(parameter, usual=(min(ends), max(ends)), start=None)


Share = Annotated[float, Field(ge=0, le=1)]
POLISHING_TRIAL_SHARE = 3
SAME_IN_ALL_ATTEMPTS = ("attempts", "retry", "target", "pass_mark", "neuron", "conflicts")


class Search(Document):
    neuron: Annotated[str, AfterValidator(_known_neuron)] = "abn"
    encoding: str = "direct"
    optimiser: Literal["ga", "cma"] = "ga"
    # A neuron parameter's one value, or its lowest and highest, in place of the usual range.
    parameters: dict[str, float | str | tuple[float, float]] = Field(default_factory=dict)
    tune_oscillator: bool = True  # or else only its effects evolve
    height_links: bool = False  # whether links may set the height of a neuron's pulses
    delay_ticks: Annotated[int, Field(ge=0, le=MAX_DELAY_TICKS)] = 0  # links may be this late
    reads: Literal["all", "recent"] = "all"  # of the frozen modules
    # How a module with a cue keeps out of earlier stages: by being trained to; behind a gate that
    # the cue opens; or behind a gate that also silences the earlier modules.
    conflicts: Literal["ignore", "gate", "hierarchy"] = "hierarchy"
    hold_s: Size = (5, 60)  # how long a gate may stay open after its cue
    # Before a module is frozen short of the target, CMA-ES tunes it for so long.
    polish_generations: Annotated[int, Field(ge=0)] = 0
    thaw_modules: Annotated[int, Field(ge=0)] = 0  # so many are tuned where a stage falls short
    thaw_optimiser: Literal["ga", "cma"] = "cma"
    thaw_generations: Annotated[int, Field(ge=0)] = 60
    attempts: Annotated[int, Field(ge=1)] = 1  # a stage that fails is rolled back and grown anew
    retry: dict[str, Any] = Field(default_factory=dict)  # what differs in every second attempt
    first_neurons: Annotated[int, Field(ge=1, le=64)] = 1
    population: Annotated[int, Field(ge=8, le=4096)] = 128
    # Of the usual number of training trials: few will do where each is long, or holds many runs.
    trial_share: Annotated[float, Field(gt=0, le=16)] = 1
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

    @property
    def neuron_parameters(self) -> list[Parameter]:
        """The neuron type's, with `usual` as the range to search."""
        return [
            _within(p, self.parameters.get(p.name)) for p in NEURON_TYPES[self.neuron].parameters
        ]

    @model_validator(mode="after")
    def _fits_its_neuron(self) -> Self:
        if unknown := set(self.parameters) - {p.name for p in self.neuron_parameters}:
            raise ValueError(f"parameters: type {self.neuron!r} has no {min(unknown)!r}")
        if self.height_links and "height" not in NEURON_TYPES[self.neuron].ports:
            raise ValueError(f"height_links: type {self.neuron!r} has no height port")
        if self.first_neurons > self.neurons_a_module:
            raise ValueError("first_neurons: is more than neurons_a_module")
        if shared := set(self.retry) & set(SAME_IN_ALL_ATTEMPTS):
            raise ValueError(f"retry: {min(shared)} is the same in all attempts")
        if self.encoding == "oscillating" and not self._holds_an_oscillator:
            raise ValueError(
                "encoding: oscillating needs abn neurons, no height_links or delay_ticks, and one "
                "even number, 6 or more, as first_neurons and neurons_a_module"
            )
        try:
            self.for_attempt(2)
        except ValidationError as error:
            raise ValueError(f"retry: {describe_faults(error)}") from None
        return self

    @property
    def _holds_an_oscillator(self) -> bool:
        plain = self.neuron == "abn" and not (self.height_links or self.delay_ticks)
        size = self.first_neurons
        return plain and size == self.neurons_a_module and size >= 6 and size % 2 == 0

    @property
    def safe_mark(self) -> float:
        """The pass mark with room to spare, since the final trials are others."""
        return (self.pass_mark + self.target) / 2

    def for_attempt(self, attempt: int) -> Self:
        """They are counted from 1."""
        if attempt % 2 or not self.retry:
            return self
        return self.model_validate(self.model_dump(exclude={"retry"}) | self.retry)

    @property
    def encodings(self) -> set[str]:
        return {self.encoding, self.for_attempt(2).encoding}

    @property
    def for_polishing(self) -> Self:
        """Few failures are left, so it takes more trials to tell candidates apart."""
        return self._of_length(self.polish_generations).replace(
            optimiser="cma",
            population=max(self.population // 2, 8),
            trial_share=max(self.trial_share, POLISHING_TRIAL_SHARE),
        )

    @property
    def for_thawing(self) -> Self:
        return self._of_length(self.thaw_generations).replace(optimiser=self.thaw_optimiser)

    def _of_length(self, generations: int) -> Self:
        limits = "patience_generations", "generations_on_target", "generations_if_passing"
        return self.replace(**dict.fromkeys((*limits, "max_generations"), max(generations, 1)))

    def is_finished(self, generations: int, lowest_success: float) -> bool:
        """The better a stage stands, the less it is worth waiting for."""
        limits = [self.max_generations]
        if lowest_success >= self.safe_mark:
            limits.append(self.generations_if_passing)
        if lowest_success >= self.target:
            limits.append(self.generations_on_target)
        return generations >= min(limits)
