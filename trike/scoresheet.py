"""The user's verdicts on real trials. Each is saved as it is given."""

from pathlib import Path
from typing import Self

from controller.documents import BadInputError, Document, Versioned, claim_folder, write_atomically
from evolve.run import Result
from sim.stage import Stage

SCORESHEET_FILE = "scoresheet.json"


class Verdict(Document):
    stage: str
    trial: int
    passed: bool
    stopped_by: str
    log: str  # The name of its folder, beside the scoresheet.


class Scoresheet(Versioned):
    exam: str  # A hash of the Netlist, and of all that decides the trials.
    verdicts: tuple[Verdict, ...] = ()  # One for each run, in order.

    @classmethod
    def open(cls, folder: Path, exam: str) -> Self:
        """The one in `folder`, to go on with, or else a new one."""
        if not (path := folder / SCORESHEET_FILE).exists():
            claim_folder(folder)
            return cls(exam=exam).saved(folder)
        if (sheet := cls.read_json(path)).exam != exam:
            raise BadInputError(
                f"{path}: exam: is of another Netlist, body, schedule or seed; choose a new folder"
            )
        return sheet

    def saved(self, folder: Path, *added: Verdict) -> Self:
        sheet = self.replace(verdicts=(*self.verdicts, *added))
        write_atomically(folder / SCORESHEET_FILE, sheet.model_dump_json(indent=1))
        return sheet

    def next_run(self, stage: Stage, trial: int) -> int | None:
        """None once the trial is decided: by one failure, or by passing every run."""
        passes = self._passes(stage, trial)
        return len(passes) if all(passes) and len(passes) < len(stage.runs) else None

    def result(self, stage: Stage, count: int) -> Result | None:
        decided = [trial for trial in range(count) if self.next_run(stage, trial) is None]
        successes = sum(all(self._passes(stage, trial)) for trial in decided)
        return Result(successes / len(decided), len(decided)) if decided else None

    def _passes(self, stage: Stage, trial: int) -> list[bool]:
        return [v.passed for v in self.verdicts if (v.stage, v.trial) == (stage.name, trial)]
