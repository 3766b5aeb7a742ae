"""What every command shares: common options, where text goes, and the exit status."""

import functools
import io
import json
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, ParamSpec

import typer
from rich.console import Console

GOAL_MISSED, BAD_INPUT = 1, 2

JsonOption = Annotated[
    bool, typer.Option("--json", help="Print the result as one JSON object on standard output.")
]
SeedOption = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
RobotOption = Annotated[Path | None, typer.Option("--robot", help="The robot's TOML file.")]
UntilOption = Annotated[str | None, typer.Option(metavar="STAGE", help="Stop after this stage.")]
RoomOption = Annotated[str | None, typer.Option(help="The simulated room, by name.")]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]

# Without markup, names that users typed stay text.
results = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
progress = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

Arguments = ParamSpec("Arguments")


def finish(
    summary: Mapping[str, object], *for_people: object, as_json: bool, succeeded: bool = True
) -> None:
    """Print a command's result, for a program or for a person, and set the exit status."""
    if as_json:
        print(json.dumps(summary))
    else:
        for part in for_people:
            results.print(part)
    if not succeeded:
        raise typer.Exit(GOAL_MISSED)


def explaining_errors(command: Callable[Arguments, None]) -> Callable[Arguments, None]:
    @functools.wraps(command)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        from controller.documents import BadInputError

        if isinstance(sys.stdout, io.TextIOWrapper):  # A name may be in any script.
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            command(*args, **kwargs)
        except BadInputError as error:
            progress.print(f"error: {error}")
            raise typer.Exit(BAD_INPUT) from None

    return run
