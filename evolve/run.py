"""A run's folder: the job, a checkpoint after each search, and a Netlist after each stage."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from controller.documents import BadInputError, blaming, write_atomically
from controller.netlist import Netlist
from evolve.checkpoint import Growth, Status
from evolve.growth import Grower
from evolve.job import Job
from evolve.problem import FINAL, Problem, Trials

JOB_FILE, CHECKPOINT_FILE, NETLIST_FILE = "job.json", "checkpoint.json", "netlist.json"
STAGES_FOLDER = "stages"
FINAL_TRIALS = 512


class Result(NamedTuple):
    success: float
    trials: int


class Finished(NamedTuple):
    netlist: Netlist
    results: dict[str, Result]
    steps: int
    out_of_neurons: bool


class Run:
    """Keeps each state of one job's growth in a folder, wherever the state was computed."""

    def __init__(self, job: Job, folder: Path, problem: Problem, until: str | None) -> None:
        self.job, self.folder, self._stages = job, folder, problem.stages
        self.stage_count = stage_count(job, problem, until)
        self.state = read_state(job, folder, problem)
        if not (folder / JOB_FILE).exists():
            write_atomically(folder / JOB_FILE, job.model_dump_json())

    @property
    def is_over(self) -> bool:
        return self.state.stages_done >= self.stage_count or self.state.out_of_neurons

    @property
    def reached(self) -> tuple[str, ...]:
        return tuple(self._stages[: self.state.stages_done + self.state.out_of_neurons])

    def keep(self, state: Growth) -> None:
        before, self.state = self.state, state
        if state.stages_done > before.stages_done or state.out_of_neurons:
            _save_stage(self.job.publish(state.netlist, self.reached), self.folder)
        write_atomically(self.folder / CHECKPOINT_FILE, state.model_dump_json())


def read_state(job: Job, folder: Path, problem: Problem) -> Growth:
    checkpoint = folder / CHECKPOINT_FILE
    state = Growth.read_json(checkpoint) if checkpoint.exists() else job.first_state()
    if field := Grower(problem, job.schedule.search_for, job.seed).misfit(state):
        raise BadInputError(f"{checkpoint}: {field}: does not belong to the run in {JOB_FILE}")
    return state


def run_job(
    job: Job,
    folder: Path,
    until: str | None = None,
    show: Callable[[Status], None] = lambda status: None,
    threads: int | None = None,
) -> Finished:
    """Grow from the folder's checkpoint, if it has one, to the end of the stage `until`."""
    problem = job.problem(threads)
    run = Run(job, folder, problem, until)
    grower = Grower(problem, job.schedule.search_for, job.seed, show)
    for state in grower.grow(run.state, run.stage_count):
        run.keep(state)
    netlist = job.publish(run.state.netlist, run.reached)
    netlist.save(folder / NETLIST_FILE)
    results = final_results(problem, netlist, run.reached, FINAL_TRIALS)
    return Finished(netlist, results, run.state.steps, run.state.out_of_neurons)


def stage_count(job: Job, problem: Problem, until: str | None) -> int:
    count = len(stages_until(problem.stages, until))
    if job.start and count <= job.start.stages_done:
        raise BadInputError(f"--until: the Netlist to start from has already been through {until}")
    return count


def stages_until(stages: Sequence[str], until: str | None) -> Sequence[str]:
    if until is not None and until not in stages:
        raise BadInputError(f"--until: {until!r} is not among the stages: {', '.join(stages)}")
    return stages if until is None else stages[: stages.index(until) + 1]


def final_results(
    problem: Problem, netlist: Netlist, stages: Sequence[str], trial_count: int
) -> dict[str, Result]:
    """Success on trials that neither evolution nor selection used."""
    scorer, trials = problem.scorer(netlist), Trials(FINAL, range(trial_count))
    scores = {stage: scorer(None, stage, trials) for stage in stages}
    return {name: Result(float(score.success[0]), score.trials) for name, score in scores.items()}


def _save_stage(netlist: Netlist, folder: Path) -> None:
    stages = netlist.origin["stages"]
    with blaming(folder):
        (folder / STAGES_FOLDER).mkdir(exist_ok=True)
    name = re.sub(r"\W+", "-", stages[-1])[:60]
    netlist.save(folder / STAGES_FOLDER / f"{len(stages):02}-{name}.json")
    netlist.save(folder / NETLIST_FILE)
