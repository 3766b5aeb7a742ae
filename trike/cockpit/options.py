"""The command-line options that open the cockpit."""

from typing import Annotated

import typer

CockpitOption = Annotated[
    bool, typer.Option("--cockpit", help="Watch, start, drive and stop from a web page.")
]
CockpitAtOption = Annotated[
    str | None,
    typer.Option(
        metavar="HOST[:PORT]",
        help="Serve the cockpit at this address of this computer, for a phone or a tunnel. "
        "Default: 127.0.0.1 and a free port.",
    ),
]
