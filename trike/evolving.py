"""Evolution as the terminal shows it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

from rich.live import Live
from rich.table import Table
from rich.text import Text

from evolve.checkpoint import Status
from evolve.job import Job
from evolve.run import Finished, Result
from evolve.seeds import Batch, Contender, Show, run_batch, run_jobs
from trike.terminal import progress


def run_with_progress(
    job: Job, folder: Path, until: str | None, scheduler: str | None = None
) -> Finished:
    with _showing_progress(name_seeds=False) as show:
        (finished,) = run_jobs({folder: job}, until, scheduler, show)
    _say_if_out_of_neurons(finished, job)
    return finished


def run_batch_with_progress(
    batch: Batch, folder: Path, until: str | None, scheduler: str | None
) -> list[Contender]:
    with _showing_progress(name_seeds=True) as show:
        ranking = run_batch(batch, folder, until, scheduler, show)
    _say_if_out_of_neurons(ranking[0].finished, batch.job)
    return ranking


@contextmanager
def _showing_progress(*, name_seeds: bool) -> Iterator[Show]:
    """A live line on a terminal; in a log, a line for each size of each module."""
    logged: dict[int, tuple[object, ...]] = {}
    with Live(Text("Compiling..."), console=progress, transient=True) as live:

        def show(seed: int, status: Status) -> None:
            line = f"seed {seed}, " * name_seeds + _describe(status)
            live.update(Text(line))
            milestone = (status.stage, status.frozen_neurons, status.module_size)
            if milestone != logged.get(seed) and not progress.is_terminal:
                progress.print(line)
            logged[seed] = milestone

        yield show


def _say_if_out_of_neurons(finished: Finished, job: Job) -> None:
    if finished.out_of_neurons:
        progress.print(
            f"Growth stopped at search.max_neurons = {job.schedule.search.max_neurons}; "
            "the best Netlist so far is saved."
        )


def passes(results: Mapping[str, Result], job: Job) -> bool:
    return all(job.schedule.passes(stage, result.success) for stage, result in results.items())


def results_as_json(results: Mapping[str, Result]) -> dict[str, dict[str, float]]:
    return {stage: result._asdict() for stage, result in results.items()}


def results_table(columns: Mapping[str, Mapping[str, Result]]) -> Table:
    table = Table("stage", *columns, box=None)
    for stage in next(iter(columns.values())):
        cells = [f"{r[stage].success:.2f} of {r[stage].trials}" for r in columns.values()]
        table.add_row(Text(stage), *cells)
    return table


def seeds_as_json(ranking: Sequence[Contender]) -> dict[int, object]:
    return {
        one.seed: {"selection": one.selection, "stages": results_as_json(one.finished.results)}
        for one in ranking
    }


def seeds_table(ranking: Sequence[Contender]) -> Table:
    table = Table("seed", "neurons", "selection: mean", "lowest", "on", box=None)
    for seed, finished, selection in ranking:
        weakest = min(selection, key=selection.__getitem__)
        shares = (f"{share:.2f}" for share in (fmean(selection.values()), selection[weakest]))
        table.add_row(str(seed), str(len(finished.netlist.neurons)), *shares, Text(weakest))
    return table


def _describe(status: Status) -> str:
    scores = ", ".join(f"{stage} {success:.2f}" for stage, success in status.success.items())
    neurons = f"{status.frozen_neurons} frozen + {status.module_size} new neurons"
    return f"{status.stage}: generation {status.generation}, {neurons}: {scores}"
