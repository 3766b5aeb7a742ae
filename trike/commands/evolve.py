"""`trike evolve`: grow a Netlist."""

import time
from pathlib import Path
from typing import Annotated

import typer

from trike.terminal import JsonOption, RobotOption, UntilOption, finish


def evolve(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[RECORDING...]", help="Without any, built-in looks are used."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A new folder. Default: trike-run.")] = None,
    schedule: Annotated[
        str | None, typer.Option(metavar="NAME_OR_FILE", help="default, imitate, or a TOML file.")
    ] = None,
    retina: Annotated[str | None, typer.Option(help="For imitation, such as 8x8.")] = None,
    until: UntilOption = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on the run in --out.")] = False,
    robot_file: RobotOption = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: 0.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Grow a Netlist from recordings, stage by stage."""
    began_s = time.perf_counter()
    from controller.documents import BadInputError, claim_folder, unused_folder

    if resume and out is None:
        raise BadInputError("--resume: needs --out, the folder of the run to carry on")
    out = out or unused_folder(Path(), "trike-run")
    if resume and not out.is_dir():
        raise BadInputError(f"{out}: is no folder, so there is no run to resume")
    if not resume:
        claim_folder(out, "choose a new folder, or carry on its run with --resume")

    from evolve.job import Job
    from evolve.run import JOB_FILE, NETLIST_FILE
    from robot.recordings import open_recording
    from trike import evolving, jobs

    recordings = [open_recording(path) for path in paths or ()]
    if (out / JOB_FILE).exists():
        job = Job.read_json(out / JOB_FILE)
        asked = {
            "seed": seed,
            "recordings": tuple(recording.content_hash for recording in recordings) or None,
            "schedule": jobs.choose_schedule(schedule, retina) if schedule else None,
            "robot": robot_file and jobs.choose_robot(robot_file, ()),
        }
        for name, value in asked.items():
            if value is not None and value != getattr(job, name):
                raise BadInputError(f"{out / JOB_FILE}: {name}: is not the same as you gave now")
    else:
        claim_folder(out, f"it has no {JOB_FILE}, so there is no run to resume")
        chosen = jobs.choose_schedule(schedule or "default", retina)
        job = jobs.make_job(
            chosen, jobs.choose_robot(robot_file, recordings), recordings, seed or 0
        )
    finished = evolving.run_with_progress(job, out, until)
    summary = {
        "netlist": str(out / NETLIST_FILE),
        "stages": evolving.results_as_json(finished.results),
        "neurons": len(finished.netlist.neurons),
        "seconds": round(time.perf_counter() - began_s, 2),
        "robot_steps": finished.steps,
    }
    finish(
        summary,
        evolving.results_table({"success": finished.results}),
        f"Saved {summary['netlist']}; neurons: {summary['neurons']}; {summary['seconds']:.0f} s",
        as_json=as_json,
        succeeded=evolving.passes(finished.results, job) and not finished.out_of_neurons,
    )
