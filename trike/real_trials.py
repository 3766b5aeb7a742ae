"""Trials on the real robot. The user builds each arena, and is the judge."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import deploy.rig
from controller.documents import unused_folder
from deploy.rig import Rig
from evolve.problem import FINAL
from evolve.run import Result
from sim.looks.looks import Looks
from sim.stage import Scale, Stage
from sim.trial import TrialKey, draw_trial
from trike import directions
from trike.asking import ask
from trike.deploying import Deployment
from trike.exam import Exam
from trike.scoresheet import Scoresheet, Verdict
from trike.terminal import progress

_OWN_FAULTS = ("pushing", "reversing", "chatter")  # They fail a trial in the simulator too.
_NEEDS_A_PERSON = "trials on the robot need someone at the terminal"
_ANSWERS = {"p": True, "pass": True, "f": False, "fail": False, "r": None, "repeat": None}


class Due(NamedTuple):
    stage: Stage
    trial: int
    run: int


class RealTrials:
    def __init__(self, exam: Exam, count: int, folder: Path) -> None:
        self._exam, self._count, self._folder = exam, count, folder
        self._robot = exam.fitted_robot()
        self._deployment = Deployment(exam.netlist, exam.netlist_file)
        self._stages = exam.steps
        schedule, scale = exam.job.schedule.model_dump_json(), Scale.of(self._robot.body)
        identity = f"{self._deployment.pilot.netlist_hash} {schedule} {scale} {exam.job.seed}"
        self._sheet = Scoresheet.open(folder, hashlib.sha256(identity.encode()).hexdigest())

    @property
    def results(self) -> dict[str, Result]:
        """Of the trials that are decided."""
        results = {stage.name: self._sheet.result(stage, self._count) for stage in self._stages}
        return {name: result for name, result in results.items() if result}

    def run(self) -> str | None:
        """Returns what ended them early, if anything."""
        progress.print(f"Verdicts are saved in {self._folder}. {directions.BEARINGS}")
        try:
            while self._due():
                ask("Face the robot to open floor, for its exposure. Press Enter.", _NEEDS_A_PERSON)
                with deploy.rig.open_rig(self._robot) as rig:
                    self._deployment.ready_camera(rig)
                    while not rig.fault and (due := self._due()):
                        if stopped_by := self._attempt(rig, due):
                            return stopped_by
        except KeyboardInterrupt:
            progress.print()
            return "SIGINT"
        return None

    def _due(self) -> Due | None:
        for stage in self._stages:
            for trial in range(self._count):
                if (run := self._sheet.next_run(stage, trial)) is not None:
                    return Due(stage, trial, run)
        return None

    def _attempt(self, rig: Rig, due: Due) -> str | None:
        seconds = self._direct(due)
        question = "Press Enter to start the robot, or Q to stop here."
        while answer := ask(question, _NEEDS_A_PERSON).lower():
            if answer in ("q", "quit"):
                return "user"
        log = unused_folder(self._folder, f"run-{len(self._sheet.verdicts) + 1}")
        outcome, _ = self._deployment.run(rig, seconds, log)
        if outcome.fault:
            progress.print(f"fault: {outcome.fault.name}: {outcome.fault.detail}")
        if not outcome.relays_open or outcome.stopped_by not in ("time", "user", *_OWN_FAULTS):
            return outcome.stopped_by
        if (passed := False if outcome.fault else _ask_verdict()) is not None:
            verdict = Verdict(
                stage=due.stage.name,
                trial=due.trial,
                passed=passed,
                stopped_by=outcome.stopped_by,
                log=log.name,
            )
            self._sheet = self._sheet.saved(self._folder, verdict)
            progress.print("Noted as a pass." if passed else "Noted as a failure.")
        return None

    def _direct(self, due: Due) -> float:
        """Says what to build and what to watch for, and returns how long the run lasts."""
        stage, scale = due.stage, Scale.of(self._robot.body)
        key = TrialKey(self._exam.job.seed, FINAL, due.trial)
        layout, run = draw_trial(stage, self._robot, Looks(), key).layout, stage.runs[due.run]
        pair = f", run {due.run + 1} of {len(stage.runs)}" if len(stage.runs) > 1 else ""
        progress.print(
            f"\n{stage.name}: trial {due.trial + 1} of {self._count}{pair}", style="bold"
        )
        for line in (*directions.setting_up(layout, run), *directions.goals(run, layout, scale)):
            progress.print(line)
        return run.seconds * scale.time


def _ask_verdict() -> bool | None:
    question = "P if it passed, F if it failed or you had to help, R to repeat a spoilt run:"
    while (answer := ask(question, _NEEDS_A_PERSON).lower()) not in _ANSWERS:
        pass
    return _ANSWERS[answer]
