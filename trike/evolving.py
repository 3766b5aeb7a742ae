"""Evolution as the terminal shows it."""

from collections.abc import Mapping
from pathlib import Path

from rich.live import Live
from rich.table import Table
from rich.text import Text

from evolve.checkpoint import Status
from evolve.job import Job
from evolve.run import Finished, Result, run_job
from trike.terminal import progress


def run_with_progress(job: Job, folder: Path, until: str | None) -> Finished:
    """A live line on a terminal; in a log, a line for each size of each module."""
    logged: tuple[object, ...] = ()
    with Live(Text("Compiling..."), console=progress, transient=True) as live:

        def show(status: Status) -> None:
            nonlocal logged
            live.update(Text(_describe(status)))
            milestone = (status.stage, status.frozen_neurons, status.module_size)
            if milestone != logged and not progress.is_terminal:
                progress.print(_describe(status))
            logged = milestone

        finished = run_job(job, folder, until, show)
    if finished.out_of_neurons:
        progress.print(
            f"Growth stopped at search.max_neurons = {job.schedule.search.max_neurons}; "
            "the best Netlist so far is saved."
        )
    return finished


def passes(results: Mapping[str, Result], job: Job) -> bool:
    return all(result.success >= job.schedule.search.pass_mark for result in results.values())


def results_as_json(results: Mapping[str, Result]) -> dict[str, dict[str, float]]:
    return {stage: result._asdict() for stage, result in results.items()}


def results_table(columns: Mapping[str, Mapping[str, Result]]) -> Table:
    table = Table("stage", *columns, box=None)
    for stage in next(iter(columns.values())):
        cells = [f"{r[stage].success:.2f} of {r[stage].trials}" for r in columns.values()]
        table.add_row(Text(stage), *cells)
    return table


def _describe(status: Status) -> str:
    scores = ", ".join(f"{stage} {success:.2f}" for stage, success in status.success.items())
    neurons = f"{status.frozen_neurons} frozen + {status.module_size} new neurons"
    return f"{status.stage}: generation {status.generation}, {neurons}: {scores}"
