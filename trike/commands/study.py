"""`trike study`: repeat an experiment from the papers."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from trike.terminal import JsonOption, SchedulerOption, finish, progress

if TYPE_CHECKING:
    from evolve.studies.study import Settings


def study(
    name: Annotated[str, typer.Argument(help="memory, gasnet or encodings.")],
    runs: Annotated[
        int | None, typer.Option(min=1, max=10_000, help="Of each condition. Default: 24, 40 or 8.")
    ] = None,
    generations: Annotated[
        int | None, typer.Option(min=1, help="The most that a run may take.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A new folder. Default: study-NAME.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on the study in --out.")] = False,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: 0.")] = None,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Repeat an experiment on spatial networks and modularity, and compare it with the paper."""
    began_s = time.perf_counter()
    from controller.documents import BadInputError, unused_folder
    from evolve.studies.catalogue import STUDIES
    from evolve.studies.study import Settings, conduct
    from evolve.studies.summary import significance, summarise
    from trike import study_report

    if name not in STUDIES:
        raise BadInputError(f"NAME: {name!r} is not one of {', '.join(STUDIES)}")
    if resume and out is None:
        raise BadInputError("--resume: needs --out, the folder of the study to carry on")
    chosen, out = STUDIES[name], out or unused_folder(Path(), f"study-{name}")
    usual = Settings(name=name, runs=chosen.runs, generations=chosen.generations, seed=0)
    given = {"name": name, "runs": runs, "generations": generations, "seed": seed}
    settings = _settle(usual, {k: v for k, v in given.items() if v is not None}, out, resume)

    done = {}
    for run, outcome in conduct(chosen, settings, out, scheduler):
        done[run.condition, run.number] = outcome
        verdict = "solved" if outcome.solved else "not solved"
        count = f"{len(done)}/{settings.runs * len(chosen.conditions)}"
        progress.print(f"{count} {run.condition} {run.number}: {verdict}, {outcome.score:.3f}")
    outcomes = {c: [done[c, n + 1] for n in range(settings.runs)] for c in chosen.conditions}

    conditions = {condition: summarise(each) for condition, each in outcomes.items()}
    tables = {
        "circuits": chosen.circuits(settings.seed),
        "comparison": study_report.comparison_rows(chosen, conditions),
        "tests": significance(chosen, outcomes),
    }
    for table, rows in (tables | {"runs": study_report.run_rows(outcomes)}).items():
        if rows:
            study_report.save_csv(rows, out / f"{table}.csv")
    study_report.save_plots(outcomes, out)
    summary = settings.model_dump(exclude={"version"}) | {
        "folder": str(out),
        "conditions": conditions,
        "tests": tables["tests"],
        "circuits": tables["circuits"],
        "seconds": round(time.perf_counter() - began_s, 2),
    }
    shown = [study_report.as_table(rows) for rows in tables.values() if rows]
    finish(summary, *shown, f"Saved in {out}; {summary['seconds']:.0f} s", as_json=as_json)


def _settle(usual: "Settings", given: dict[str, object], out: Path, resume: bool) -> "Settings":
    """A study that is carried on keeps its settings, but may be given more runs."""
    from controller.documents import BadInputError, claim_folder
    from evolve.studies.study import SETTINGS_FILE, Settings

    if not resume:
        claim_folder(out, "choose a new folder, or carry on its study with --resume")
        return usual.replace(**given)
    if not (out / SETTINGS_FILE).exists():
        raise BadInputError(f"{out}: has no {SETTINGS_FILE}, so there is no study to resume")
    stored = Settings.read_json(out / SETTINGS_FILE)
    for field, value in given.items():
        if field != "runs" and value != getattr(stored, field):
            raise BadInputError(f"{out / SETTINGS_FILE}: {field}: is not the same as you gave now")
    return stored.replace(**given)
