"""`trike evaluate`: score a Netlist on worlds that it has not seen."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from trike.terminal import JsonOption, RobotOption, RoomOption, SeedOption, finish


class Venue(StrEnum):
    SIM = "sim"
    VIRTUAL = "virtual"
    TWIN = "twin"


DEFAULT_TRIALS = {Venue.SIM: 512, Venue.VIRTUAL: 20, Venue.TWIN: 20}


def evaluate(
    netlist_file: Annotated[Path, typer.Argument(metavar="NETLIST")],
    stages: Annotated[
        list[str] | None, typer.Option("--stage", help="Default: those it was evolved for.")
    ] = None,
    trials: Annotated[int | None, typer.Option(min=1, max=100_000, help="For each stage.")] = None,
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
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Score a Netlist on unseen worlds."""
    from trike import evolving
    from trike.exam import Exam

    exam = Exam.prepare(netlist_file, schedule, stages or [], paths or [], robot_file, seed)
    if on != Venue.SIM:
        exam.fitted_robot()  # Refuses before any work is done.
    count = trials or DEFAULT_TRIALS[on]
    columns = {"sim": exam.in_simulator(count if on == Venue.SIM else DEFAULT_TRIALS[Venue.SIM])}
    if on != Venue.SIM:
        columns[on] = exam.on_stand_in(on, room, count)
    summary = {
        "on": on,
        "stages": evolving.results_as_json(columns[on]),
        "simulator": evolving.results_as_json(columns["sim"]),
    }
    finish(
        summary,
        evolving.results_table(columns),
        as_json=as_json,
        succeeded=evolving.passes(columns[on], exam.job),
    )
