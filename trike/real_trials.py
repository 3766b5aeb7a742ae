"""Trials on the real robot. The user builds each arena, and is the judge."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import deploy.rig
from controller.documents import unused_folder
from deploy.rig import Rig
from evolve.problem import FINAL
from evolve.run import Result
from robot.switching import OWN_FAULTS
from sim.looks.looks import Looks
from sim.stage import Scale
from sim.trial import Trial, TrialKey, draw_trial
from trike import directions
from trike.asking import ask
from trike.deploying import Deployment
from trike.exam import Exam
from trike.scoresheet import Scoresheet, Verdict
from trike.terminal import progress

_NEEDS_A_PERSON = "trials on the robot need someone at the terminal"
_ANSWERS = {"p": True, "pass": True, "f": False, "fail": False, "r": None, "repeat": None}


class Due(NamedTuple):
    trial: Trial
    number: int
    run: int


class RealTrials:
    def __init__(self, exam: Exam, count: int, folder: Path) -> None:
        self._exam, self._count, self._folder = exam, count, folder
        self._robot = exam.fitted_robot()
        self._deployment = Deployment(exam.netlist, exam.netlist_file)
        keys = [TrialKey(exam.job.seed, FINAL, number) for number in range(count)]
        self._trials = {
            step.name: [draw_trial(step, self._robot, Looks(), key) for key in keys]
            for step in exam.steps
        }
        schedule, scale = exam.job.schedule.model_dump_json(), Scale.of(self._robot.body)
        identity = f"{self._deployment.pilot.netlist_hash} {schedule} {scale} {exam.job.seed}"
        self._sheet = Scoresheet.open(folder, hashlib.sha256(identity.encode()).hexdigest())

    @property
    def results(self) -> dict[str, Result]:
        """Of the trials that are decided."""
        results = {name: self._sheet.result(trials) for name, trials in self._trials.items()}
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
        for trials in self._trials.values():
            for number, trial in enumerate(trials):
                if (run := self._sheet.next_run(trial, number)) is not None:
                    return Due(trial, number, run)
        return None

    def _attempt(self, rig: Rig, due: Due) -> str | None:
        """One run, or a whole episode: its runs share the neurons' state, and are saved as one."""
        episode, verdicts = due.trial.stage.episode, list[Verdict]()
        for run in range(episode.runs) if episode else [due.run]:
            seconds = self._direct(due._replace(run=run))
            if not _agrees_to_start():
                return "user"
            done = len(self._sheet.verdicts) + len(verdicts)
            log = unused_folder(self._folder, f"run-{done + 1}")
            outcome, _ = self._deployment.run(rig, seconds, log, afresh=not verdicts)
            if outcome.fault:
                progress.print(f"fault: {outcome.fault.name}: {outcome.fault.detail}")
            if not outcome.relays_open or outcome.stopped_by not in ("time", "user", *OWN_FAULTS):
                return outcome.stopped_by
            if (passed := False if outcome.fault else _ask_verdict()) is None:
                return None
            verdicts.append(
                Verdict(
                    stage=due.trial.stage.name,
                    trial=due.number,
                    passed=passed,
                    stopped_by=outcome.stopped_by,
                    log=log.name,
                )
            )
            progress.print("Noted as a pass." if passed else "Noted as a failure.")
            if outcome.fault:
                break
        self._sheet = self._sheet.saved(self._folder, *verdicts)
        return None

    def _direct(self, due: Due) -> float:
        """Says what to build and what to watch for, and returns how long the run lasts."""
        trial, stage, scale = due.trial, due.trial.stage, Scale.of(self._robot.body)
        runs, episode = stage.runs_of(trial.case), stage.episode
        run, count = (runs[0], episode.runs) if episode else (runs[due.run], len(runs))
        heading = f"\n{stage.name}: trial {due.number + 1} of {self._count}"
        heading += f" ({trial.case})" if trial.case else ""
        progress.print(heading + f", run {due.run + 1} of {count}" * (count > 1), style="bold")
        lines = [] if episode and due.run else directions.setting_up(trial.layout, run)
        if episode:
            lines += directions.run_of_episode(trial, due.run, scale)
        for line in (*lines, *directions.goals(run, trial.layout, scale)):
            progress.print(line)
        return (run.seconds + (episode.linger_s if episode else 0)) * scale.time


def _agrees_to_start() -> bool:
    while answer := ask("Press Enter to start the robot, or Q to stop here.", _NEEDS_A_PERSON):
        if answer.lower() in ("q", "quit"):
            return False
    return True


def _ask_verdict() -> bool | None:
    question = "P if it passed, F if it failed or you had to help, R to repeat a spoilt run:"
    while (answer := ask(question, _NEEDS_A_PERSON).lower()) not in _ANSWERS:
        pass
    return _ANSWERS[answer]
