"""The user's verdicts on real trials. Each is saved as it is given."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from controller.documents import BadInputError, Document, Versioned, claim_folder, write_atomically
from evolve.run import Result
from robot.switching import OWN_FAULTS
from sim.trial import Trial

SCORESHEET_FILE = "scoresheet.json"


def lowest_case(trials: Iterable[tuple[str | None, int, int]]) -> Result:
    """From each trial's case, how many of its counted runs passed, and how many it has."""
    passes, counts = Counter[str | None](), Counter[str | None]()
    for case, passed, counted in trials:
        passes[case] += passed
        counts[case] += counted
    return Result(min(passes[case] / count for case, count in counts.items()), counts.total())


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

    def next_run(self, trial: Trial, number: int) -> int | None:
        """None once the trial is decided: by one failure, or by passing every run of its case.
        An episode goes on to its last run, or to a fault."""
        stage, verdicts = trial.stage, self._of(trial, number)
        if stage.episode:
            goes_on = all(verdict.stopped_by not in OWN_FAULTS for verdict in verdicts)
        else:
            goes_on = all(verdict.passed for verdict in verdicts)
        count = stage.episode.runs if stage.episode else len(stage.runs_of(trial.case))
        return len(verdicts) if goes_on and len(verdicts) < count else None

    def result(self, trials: Sequence[Trial]) -> Result | None:
        """Of those of a stage's first trials that are decided."""
        decided = [
            (trial.case, self._passed(trial, number), trial.counted)
            for number, trial in enumerate(trials)
            if self.next_run(trial, number) is None
        ]
        return lowest_case(decided) if decided else None

    def _passed(self, trial: Trial, number: int) -> int:
        passes = [verdict.passed for verdict in self._of(trial, number)]
        if not trial.stage.episode:
            return all(passes)
        return sum(passed and trial.counts(run) for run, passed in enumerate(passes))

    def _of(self, trial: Trial, number: int) -> list[Verdict]:
        return [v for v in self.verdicts if (v.stage, v.trial) == (trial.stage.name, number)]
