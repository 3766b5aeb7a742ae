"""`trike evolve`: grow a Netlist."""

import time
from pathlib import Path
from typing import Annotated

import typer

from trike.terminal import JsonOption, RobotOption, SchedulerOption, UntilOption, finish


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
    netlist_file: Annotated[
        Path | None,
        typer.Option("--from", metavar="NETLIST", help="Keep its modules, and grow on from them."),
    ] = None,
    after: Annotated[
        str | None, typer.Option(metavar="STAGE", help="With --from: keep it up to this stage.")
    ] = None,
    robot_file: RobotOption = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: 0.")] = None,
    seeds: Annotated[
        int | None, typer.Option(min=1, help="Grow this many, from --seed up, and keep the best.")
    ] = None,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Grow a Netlist from recordings, stage by stage."""
    began_s = time.perf_counter()
    from controller.documents import BadInputError, claim_folder, unused_folder

    if resume and out is None:
        raise BadInputError("--resume: needs --out, the folder of the run to carry on")
    if after is not None and netlist_file is None:
        raise BadInputError("--after: needs --from, the Netlist to grow on from")
    out = out or unused_folder(Path(), "trike-run")
    if resume and not out.is_dir():
        raise BadInputError(f"{out}: is no folder, so there is no run to resume")
    if not resume:
        claim_folder(out, "choose a new folder, or carry on its run with --resume")

    from evolve.run import NETLIST_FILE
    from evolve.seeds import Batch
    from robot.recordings import open_recording
    from trike import evolving
    from trike.order import Order

    recordings = [open_recording(path) for path in paths or ()]
    order = Order(recordings, schedule, retina, netlist_file, after, robot_file, seed, seeds, until)
    work = order.work_in(out)
    if isinstance(work, Batch):
        ranking = evolving.run_batch_with_progress(work, out, until, scheduler)
        job, finished = work.job.replace(seed=ranking[0].seed), ranking[0].finished
    else:
        job, finished, ranking = work, evolving.run_with_progress(work, out, until, scheduler), []
    summary = {
        "netlist": str(out / NETLIST_FILE),
        "stages": evolving.results_as_json(finished.results),
        "neurons": len(finished.netlist.neurons),
        "seconds": round(time.perf_counter() - began_s, 2),
        "robot_steps": sum(one.finished.steps for one in ranking) or finished.steps,
        "seed": job.seed,
        "seeds": evolving.seeds_as_json(ranking),
    }
    finish(
        summary,
        *([evolving.seeds_table(ranking), f"Kept seed {job.seed}."] if ranking else []),
        evolving.results_table({"success": finished.results}),
        f"Saved {summary['netlist']}; neurons: {summary['neurons']}; {summary['seconds']:.0f} s",
        as_json=as_json,
        succeeded=evolving.passes(finished.results, job) and not finished.out_of_neurons,
    )
