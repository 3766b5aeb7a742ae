"""`trike report`: one page about a run of evolution."""

from pathlib import Path
from typing import Annotated

import typer

from trike.limits import MAX_TRIALS
from trike.terminal import JsonOption, finish


def report(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="From `trike evolve` or `trike demo`.")
    ],
    out: Annotated[Path | None, typer.Option(help="A new folder. Default: DIR/report.")] = None,
    trials: Annotated[
        int | None,
        typer.Option(min=1, max=MAX_TRIALS, help="For each stage. Default: as `trike evolve`."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show how a run grew and how well it drives: one HTML file, with CSV, SVG and GIF files."""
    from controller.documents import claim_folder, unused_folder
    from evolve.run import FINAL_TRIALS
    from trike.report.parts import write_new
    from trike.report.report import REPORT_FILE, Report
    from trike.report.run_folder import RunFolder

    run = RunFolder.read(folder)
    out = out or unused_folder(folder, "report")
    claim_folder(out)
    made = Report(run, trials or FINAL_TRIALS)
    for name, content in made.files.items():
        write_new(out / name, content)
    summary = {
        "report": str(out / REPORT_FILE),
        "files": [str(out / name) for name in made.files],
        "finished": run.is_finished,
        "stages": {stage: estimate._asdict() for stage, estimate in made.estimates.items()},
    }
    finish(summary, *run.describe(), f"Open {summary['report']}", as_json=as_json)
