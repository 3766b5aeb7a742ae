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
FINAL_TRIALS = 512


class Result(NamedTuple):
    success: float
    trials: int


class Finished(NamedTuple):
    netlist: Netlist
    results: dict[str, Result]
    steps: int
    out_of_neurons: bool


def run_job(
    job: Job,
    folder: Path,
    until: str | None = None,
    show: Callable[[Status], None] = lambda status: None,
    threads: int | None = None,
) -> Finished:
    """Grow from the folder's checkpoint, if it has one, to the end of the stage `until`."""
    problem = job.problem(threads)
    stage_count = len(stages_until(problem.stages, until))
    if not (folder / JOB_FILE).exists():
        write_atomically(folder / JOB_FILE, job.model_dump_json())
    checkpoint = folder / CHECKPOINT_FILE
    state = Growth.read_json(checkpoint) if checkpoint.exists() else Growth()
    grower = Grower(problem, job.schedule.search_for, job.seed, show)
    if field := grower.misfit(state):
        raise BadInputError(f"{checkpoint}: {field}: does not belong to the run in {JOB_FILE}")
    for after in grower.grow(state, stage_count):
        if after.stages_done > state.stages_done or after.out_of_neurons:
            _save_stage(job.publish(after.netlist, _reached(problem, after)), folder)
        write_atomically(checkpoint, after.model_dump_json())
        state = after
    stages = _reached(problem, state)
    netlist = job.publish(state.netlist, stages)
    netlist.save(folder / NETLIST_FILE)
    results = final_results(problem, netlist, stages, FINAL_TRIALS)
    return Finished(netlist, results, state.steps, state.out_of_neurons)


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


def _reached(problem: Problem, state: Growth) -> tuple[str, ...]:
    return tuple(problem.stages[: state.stages_done + state.out_of_neurons])


def _save_stage(netlist: Netlist, folder: Path) -> None:
    stages = netlist.origin["stages"]
    with blaming(folder):
        (folder / "stages").mkdir(exist_ok=True)
    name = re.sub(r"\W+", "-", stages[-1])[:60]
    netlist.save(folder / "stages" / f"{len(stages):02}-{name}.json")
    netlist.save(folder / NETLIST_FILE)
