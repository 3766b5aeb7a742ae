"""Growth for a problem of the user's own."""

import json
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from controller.documents import BadInputError, claim_folder, write_atomically
from controller.netlist import Netlist
from controller.trace import with_trace
from evolve.checkpoint import Growth, Status
from evolve.custom.at_once import evolve_at_once
from evolve.custom.outline import Outline
from evolve.custom.problem import CustomProblem
from evolve.custom.stage import FitnessError, Stage
from evolve.custom.targets import Targets
from evolve.encodings.parts import Ranges, empty_design, part_values
from evolve.growth import Grower
from evolve.problem import FINAL, Trials
from evolve.run import CHECKPOINT_FILE, FINAL_TRIALS, NETLIST_FILE
from trike.api.arguments import PathLike, require_count
from trike.limits import MAX_TRIALS

OUTLINE_FILE, PARTS_FILE = "problem.json", "parts.json"
USUAL_SEARCH = {"neuron": "sigmoid"}  # pulses suit relays, and smooth outputs most other things


class Score(NamedTuple):
    """Means over trials that neither evolution nor selection used."""

    fitness: float
    success: float
    trials: int


class Solution(NamedTuple):
    netlist: Netlist | None  # for a network
    parts: list[dict[str, float]]  # for parts, the oldest first
    scores: dict[str, Score]  # on every stage
    size: int  # in neurons or parts, besides the backbone
    evaluations: int  # how many fitness values it took


@dataclass(frozen=True)
class Problem:
    """Stages to grow through, the easiest first. Units are neurons, unless `part` gives the range
    of each number that describes another kind. `search` is as in a schedule's `[search]` table."""

    stages: Sequence[Stage]
    part: Ranges | None = None
    backbone: Netlist | None = None
    search: Mapping[str, object] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._outline(seed=0)

    def grow(
        self,
        out: PathLike | None = None,
        *,
        seed: int = 0,
        resume: bool = False,
        show: Callable[[Status], None] = lambda status: None,
    ) -> Solution:
        """Grow through every stage, keeping a checkpoint and the solution in the folder `out`."""
        outline, folder = self._outline(seed), None if out is None else Path(out)
        grower = Grower(self._posed(seed), outline.search_for, seed, show)
        state = Growth(netlist=self._start)
        if resume:
            state = _resumed(folder, outline, grower)
        elif folder:
            claim_folder(folder, "choose a new folder, or carry on its run with resume=True")
        _keep(folder, outline, state)
        try:
            for state in grower.grow(state, len(self.stages)):  # noqa: B020
                _keep(folder, outline, state)
            solution = self._solution(state.netlist, state.steps, seed)
        except FitnessError as error:
            if not (folder or state.history):
                raise
            folder = folder or Path(tempfile.mkdtemp(prefix="trike-"))
            _keep(folder, outline, state)
            cure = f"mend it, and carry on with grow({str(folder)!r}, seed={seed}, resume=True)"
            raise FitnessError(f"{error}; {cure}") from error.__cause__
        if folder and solution.netlist:
            solution.netlist.save(folder / NETLIST_FILE)
        elif folder:
            write_atomically(folder / PARTS_FILE, json.dumps(solution.parts, indent=2) + "\n")
        return solution

    def evolve_at_once(self, size: int, evaluations: int, *, seed: int = 0) -> Solution:
        """What growth is to be compared with: `size` units evolved together for the last stage."""
        settings, posed = self._outline(seed).stages[-1].search, self._posed(seed)
        require_count("size", size, most=settings.max_neurons)
        require_count("evaluations", evaluations)
        netlist = evolve_at_once(posed, self._start, settings, size, evaluations, seed)
        return self._solution(netlist, posed.steps, seed)

    def evaluate(
        self, netlist: Netlist, *, trials: int = FINAL_TRIALS, seed: int = 0
    ) -> dict[str, Score]:
        """Score a network on every stage. Outputs that it lacks stay at zero."""
        require_count("trials", trials, most=MAX_TRIALS)
        if self.part and netlist.inputs != tuple(self.part):
            raise BadInputError("evaluate: takes a network, and this problem is one of parts")
        posed = self._posed(seed)
        scorer = posed.scorer(posed.unlock(netlist, posed.stages[-1]).netlist)
        scores = {name: scorer(None, name, Trials(FINAL, range(trials))) for name in posed.stages}
        return {
            name: Score(float(score.fitness[0]), float(score.success[0]), score.trials)
            for name, score in scores.items()
        }

    @property
    def _start(self) -> Netlist:
        if self.part:
            return empty_design(self.part)
        return self.backbone.replace(origin={}) if self.backbone else Netlist(inputs=(), outputs=())

    def _posed(self, seed: int) -> CustomProblem:
        require_count("seed", seed, least=0)
        return CustomProblem(self.stages, self.part, seed)

    def _solution(self, netlist: Netlist, evaluations: int, seed: int) -> Solution:
        scores = self.evaluate(netlist, seed=seed)
        size = len(netlist.neurons) - len(self._start.neurons)
        if not self.part:
            whole = self._posed(seed).unlock(netlist, self.stages[-1].name).netlist
            return Solution(with_trace(whole), [], scores, size, evaluations)
        values = part_values(self.part, netlist)
        parts = [{name: float(row[0, n]) for name, row in values.items()} for n in range(size)]
        return Solution(None, parts, scores, size, evaluations)

    def _outline(self, seed: int) -> Outline:
        stages = [
            {
                "name": stage.name,
                "inputs": stage.inputs,
                "outputs": stage.outputs,
                "goal": stage.goal,
                "search": {**USUAL_SEARCH, **self.search, **stage.search},
                "target_columns": (targets.inputs.shape[-1], targets.outputs.shape[-1])
                if isinstance(targets := stage.fitness, Targets)
                else None,
            }
            for stage in self.stages
        ]
        fields = {"seed": seed, "part": self.part, "backbone": self.backbone, "stages": stages}
        return Outline.parse(fields, "Problem")


def _resumed(folder: Path | None, outline: Outline, grower: Grower) -> Growth:
    if folder is None:
        raise BadInputError("resume: needs `out`, the folder of the run to carry on")
    if name := outline.differs_from(Outline.read_json(folder / OUTLINE_FILE)):
        raise BadInputError(f"{folder / OUTLINE_FILE}: {name}: is not the same as you gave now")
    state = Growth.read_json(folder / CHECKPOINT_FILE)
    if name := grower.misfit(state):
        raise BadInputError(f"{folder / CHECKPOINT_FILE}: {name}: does not belong to this problem")
    return state


def _keep(folder: Path | None, outline: Outline, state: Growth) -> None:
    if folder:
        write_atomically(folder / OUTLINE_FILE, outline.model_dump_json())
        write_atomically(folder / CHECKPOINT_FILE, state.model_dump_json())
