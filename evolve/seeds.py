"""Several seeds of one job, here or on a cluster, and the choice of the best.

A worker is sent a job and a state, and answers with a later state. Only this process has files.
"""

import functools
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent import futures
from pathlib import Path
from statistics import fmean
from typing import Annotated, NamedTuple

from pydantic import Field

from controller.documents import Versioned, blaming, write_atomically
from evolve.checkpoint import Growth, Status
from evolve.cluster import Submit, workers
from evolve.growth import Grower
from evolve.job import Job
from evolve.problem import SELECTION, Trials
from evolve.run import (
    CHECKPOINT_FILE,
    JOB_FILE,
    NETLIST_FILE,
    STAGES_FOLDER,
    Finished,
    Run,
    run_job,
    stage_count,
)

BATCH_FILE = "seeds.json"
MAX_SEEDS = 1000
# A worker reports back after about this long. A killed one loses that much, but each stint has to
# build its simulator and fit its patterns afresh.
STINT_S = 45.0
# Numbered far beyond those on which growth selects, so that no seed has met them.
CONTEST_TRIALS = Trials(SELECTION, range(10**6, 10**6 + 512))

Show = Callable[[int, Status], None]  # takes the seed


class Batch(Versioned):
    """The seeds count up from the job's own."""

    count: Annotated[int, Field(ge=1, le=MAX_SEEDS)]
    job: Job


class Contender(NamedTuple):
    seed: int
    finished: Finished
    selection: dict[str, float]  # success on the trials that choose between seeds


def run_batch(
    batch: Batch, folder: Path, until: str | None, scheduler: str | None, show: Show
) -> list[Contender]:
    """Each seed runs in a folder of its own. The best comes first, and is copied to `folder`."""
    problem, seeds = batch.job.problem(), range(batch.job.seed, batch.job.seed + batch.count)
    stages = problem.stages[: stage_count(batch.job, problem, until)]
    jobs = {_seed_folder(folder, seed): batch.job.replace(seed=seed) for seed in seeds}
    begin = functools.partial(write_atomically, folder / BATCH_FILE, batch.model_dump_json())
    ranking = []
    for seed, finished in zip(seeds, run_jobs(jobs, until, scheduler, show, begin), strict=True):
        scorer = problem.scorer(finished.netlist)
        shares = {stage: float(scorer(None, stage, CONTEST_TRIALS).success[0]) for stage in stages}
        ranking.append(Contender(seed, finished, shares))
    ranking.sort(key=lambda one: merit(one.selection, batch.job), reverse=True)
    _copy_run(_seed_folder(folder, ranking[0].seed), folder)
    return ranking


def merit(success: Mapping[str, float], job: Job) -> tuple[int, float]:
    """Stages passed, and then mean success."""
    passed = (job.schedule.passes(stage, share) for stage, share in success.items())
    return sum(passed), fmean(success.values())


def run_jobs(
    jobs: Mapping[Path, Job],
    until: str | None,
    scheduler: str | None,
    show: Show,
    begin: Callable[[], None] = lambda: None,
) -> list[Finished]:
    """Here they take turns, each on every core. Nothing is written, and `begin` is not called,
    until a cluster has proved usable."""

    def make_folders() -> None:
        begin()
        for folder in jobs:
            with blaming(folder):
                folder.mkdir(exist_ok=True)

    if scheduler is None:
        make_folders()
    else:
        with workers(scheduler) as submit:
            make_folders()
            runs = [Run(job, folder, job.problem(), until) for folder, job in jobs.items()]
            _grow_on_workers(runs, submit, show)
    return [
        run_job(job, folder, until, functools.partial(show, job.seed))
        for folder, job in jobs.items()
    ]


def _grow_on_workers(runs: Sequence[Run], submit: Submit, show: Show) -> None:
    def send(run: Run) -> futures.Future[Growth]:
        return submit(_work_a_stint, run.job, run.state, run.stage_count, STINT_S)

    away = {send(run): run for run in runs if not run.is_over}
    while away:
        for future in futures.wait(away, return_when=futures.FIRST_COMPLETED).done:
            run, state = away.pop(future), future.result()
            for status in state.history[len(run.state.history) :]:
                show(run.job.seed, status)
            run.keep(state)
            if not run.is_over:
                away[send(run)] = run


def _work_a_stint(job: Job, state: Growth, stages: int, seconds: float) -> Growth:
    """The end of a stage ends a stint too, so that its Netlist is saved."""
    deadline_s, latest = time.monotonic() + seconds, state
    for latest in Grower(job.problem(), job.schedule.search_for, job.seed).grow(state, stages):
        if latest.stages_done != state.stages_done or time.monotonic() >= deadline_s:
            break
    return latest


def _seed_folder(folder: Path, seed: int) -> Path:
    return folder / f"seed-{seed}"


def _copy_run(source: Path, target: Path) -> None:
    stages = [f"{STAGES_FOLDER}/{path.name}" for path in (source / STAGES_FOLDER).glob("*.json")]
    with blaming(target):
        (target / STAGES_FOLDER).mkdir(exist_ok=True)
        for name in (*stages, JOB_FILE, CHECKPOINT_FILE, NETLIST_FILE):
            write_atomically(target / name, (source / name).read_text(encoding="utf-8"))
