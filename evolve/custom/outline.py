"""All of a user's problem but its functions: what can be checked, stored and compared."""

from collections import Counter
from typing import Annotated, Any, Self

from pydantic import Field, NonNegativeInt, model_validator

from controller.documents import Document, Versioned
from controller.netlist import Netlist
from evolve.encodings.catalogue import ENCODINGS
from evolve.settings import Search

Name = Annotated[str, Field(min_length=1)]


class StageOutline(Document):
    name: Name
    inputs: tuple[Name, ...]
    outputs: tuple[Name, ...]
    goal: float
    search: Search
    target_columns: tuple[int, int] | None  # of saved inputs and outputs

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not self.search.encodings <= ENCODINGS.keys():
            raise ValueError(f"search.encoding: must be one of {', '.join(ENCODINGS)}")
        _require_distinct([*self.inputs, *self.outputs])
        if self.target_columns not in (None, named := (len(self.inputs), len(self.outputs))):
            raise ValueError(
                f"its Targets have {self.target_columns} columns of inputs and outputs, "
                f"but it names {named}"
            )
        return self


class Outline(Versioned):
    seed: NonNegativeInt
    part: Annotated[dict[Name, tuple[float, float]], Field(min_length=1)] | None
    backbone: Netlist | None
    stages: Annotated[tuple[StageOutline, ...], Field(min_length=1)]

    def search_for(self, stage: str) -> Search:
        return next(one.search for one in self.stages if one.name == stage)

    def differs_from(self, earlier: Self) -> str | None:
        """The first field that keeps an earlier run from going on. Stages may have been added."""
        mine: dict[str, Any] = dict(self.replace(stages=self.stages[: len(earlier.stages)]))
        return next((name for name, value in earlier if mine[name] != value), None)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        _require_distinct([stage.name for stage in self.stages])
        for name, (low, high) in (self.part or {}).items():
            if low > high:
                raise ValueError(f"part.{name}: must be its lowest value, and then its highest")
        if self.part and self.backbone:
            raise ValueError("backbone: is made of neurons, so it does not go with a part")
        for stage in self.stages:
            if self.part and (stage.inputs or stage.outputs):
                raise ValueError(f"stage {stage.name!r}: parts have no inputs or outputs")
            if not (self.part or stage.outputs):
                raise ValueError(f"stage {stage.name!r}: outputs: a network needs one or more")
        owners: list[StageOutline | Netlist] = [
            *self.stages,
            *([self.backbone] if self.backbone else []),
        ]
        inputs = {name for owner in owners for name in owner.inputs}
        outputs = {name for owner in owners for name in owner.outputs}
        neurons = [neuron.id for neuron in self.backbone.neurons] if self.backbone else []
        _require_distinct([*sorted(inputs), *sorted(outputs), *neurons])
        return self


def _require_distinct(names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"the name {repeated[0]!r} is used twice")
