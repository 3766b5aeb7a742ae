"""The state of growth, which is also what a run stores."""

from typing import Self

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from controller.documents import Document, Versioned
from controller.kernel import Floats, f32
from controller.netlist import Netlist
from evolve.search import Champion, Standing

Genome = tuple[tuple[float, ...], ...]


class Status(Document):
    """The best module of a search at one check, on the stages that it can affect."""

    stage: str
    generation: int  # within the stage
    frozen_neurons: int
    module_size: int  # 0 while frozen modules are thawed
    success: dict[str, float]
    fitness: dict[str, float]
    attempt: PositiveInt = 1


class Attempt(Document):
    """A Netlist, and how it stands on every stage so far."""

    netlist: Netlist
    standing: Standing
    genome: Genome | None = None


class Growth(Versioned):
    """All that growth needs to carry on. The next state is a function of this one alone."""

    netlist: Netlist = Netlist(inputs=(), outputs=())
    stages_done: NonNegativeInt = 0
    steps: NonNegativeInt = 0
    out_of_neurons: bool = False
    history: tuple[Status, ...] = ()
    genome: Genome | None = None  # of the newest module, if it is gated: a later stage may thaw it
    # The rest is about the current stage.
    before: Attempt | None = None  # where a rollback returns to
    best: Attempt | None = None  # of the attempts that were rolled back
    attempt: PositiveInt = 1
    unaffected: tuple[str, ...] = ()  # earlier stages in which the new module's gate stays shut
    searches: NonNegativeInt = 0
    # And this, about the current attempt.
    generations: NonNegativeInt = 0
    module_size: PositiveInt = 1
    draft: Genome | None = None  # of the best unfrozen module
    standing: Standing | None = None  # with the draft, on the stages that it can affect

    @property
    def stages_begun(self) -> int:
        return self.stages_done + bool(self.standing or self.searches or self.out_of_neurons)

    @property
    def draft_genes(self) -> Floats | None:
        return np.array(self.draft, f32) if self.draft else None

    def with_draft(self, champion: Champion) -> Self:
        draft = tuple(map(tuple, champion.genome.tolist()))
        return self.replace(draft=draft, standing=champion.standing)
