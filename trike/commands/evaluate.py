"""`trike evaluate`: score a Netlist on worlds that it has not seen."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from trike.limits import MAX_TRIALS
from trike.terminal import JsonOption, RobotOption, RoomOption, SeedOption, finish, progress


class Venue(StrEnum):
    SIM = "sim"
    VIRTUAL = "virtual"
    TWIN = "twin"
    ROBOT = "robot"


DEFAULT_TRIALS = {Venue.SIM: 512, Venue.VIRTUAL: 20, Venue.TWIN: 20, Venue.ROBOT: 5}


def evaluate(
    netlist_file: Annotated[Path, typer.Argument(metavar="NETLIST")],
    stages: Annotated[
        list[str] | None, typer.Option("--stage", help="Default: those it was evolved for.")
    ] = None,
    trials: Annotated[
        int | None, typer.Option(min=1, max=MAX_TRIALS, help="For each stage.")
    ] = None,
    on: Annotated[Venue, typer.Option(help="Where to run the trials.")] = Venue.SIM,
    paths: Annotated[
        list[Path] | None,
        typer.Option("--recording", help="Take the looks, or the frames to imitate, from here."),
    ] = None,
    schedule: Annotated[
        str | None, typer.Option(metavar="NAME_OR_FILE", help="Default: the Netlist's own.")
    ] = None,
    room: RoomOption = None,
    robot_file: RobotOption = None,
    out: Annotated[
        Path | None,
        typer.Option(help="With --on robot: a folder for verdicts and logs, or one to go on with."),
    ] = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Score a Netlist on unseen worlds."""
    from controller.documents import BadInputError
    from trike import evolving
    from trike.deploying import new_log_folder
    from trike.exam import Exam
    from trike.real_trials import RealTrials
    from trike.robot_file import find_robot_file

    if on == Venue.ROBOT:
        robot_file = find_robot_file(robot_file)
    elif out:
        raise BadInputError("--out: goes with --on robot; the other trials write nothing")
    exam = Exam.prepare(netlist_file, schedule, stages or [], paths or [], robot_file, seed)
    if on != Venue.SIM:
        exam.fitted_robot()  # Refuses before any work is done.
    count, summary, stopped_by = trials or DEFAULT_TRIALS[on], dict[str, object](on=on), None
    columns = {"sim": exam.in_simulator(count if on == Venue.SIM else DEFAULT_TRIALS[Venue.SIM])}
    if on == Venue.ROBOT:
        out = out or new_log_folder()
        real_trials = RealTrials(exam, count, out)
        if stopped_by := real_trials.run():
            progress.print(f"Stopped by {stopped_by}. To go on, run it again with --out {out}")
        columns[on] = real_trials.results
        summary |= {"stopped_by": stopped_by, "folder": str(out)}
    elif on != Venue.SIM:
        columns[on] = exam.on_stand_in(on, room, count)
    summary["stages"] = evolving.results_as_json(columns[on])
    summary["simulator"] = evolving.results_as_json(columns["sim"])
    columns["sim"] = {stage: columns["sim"][stage] for stage in columns[on]}
    finish(
        summary,
        evolving.results_table(columns),
        as_json=as_json,
        succeeded=not stopped_by and evolving.passes(columns[on], exam.job),
    )
