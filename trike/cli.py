"""The `trike` command."""

from collections.abc import Callable

import typer

from trike.commands.arena import arena
from trike.commands.check import check
from trike.commands.demo import demo
from trike.commands.deploy import deploy
from trike.commands.evaluate import evaluate
from trike.commands.evolve import evolve
from trike.commands.files import files
from trike.commands.init import init
from trike.commands.off import off
from trike.commands.preview import preview
from trike.commands.record import record
from trike.commands.recordings import recordings
from trike.commands.replay import replay
from trike.commands.report import report
from trike.commands.show import show
from trike.commands.study import study
from trike.commands.virtual import virtual
from trike.terminal import explaining_errors

COMMANDS: list[Callable[..., None]] = [
    demo,
    arena,
    preview,
    record,
    recordings,
    evolve,
    evaluate,
    show,
    report,
    deploy,
    replay,
    virtual,
    init,
    check,
    off,
    study,
    files,
]

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def trike() -> None:
    """Record what a small robot sees, grow a neural controller from it, and drive the robot."""


for command in COMMANDS:
    app.command()(explaining_errors(command))
