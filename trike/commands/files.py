"""`trike files`: write out the Arduino's sketch and the system's files."""

from pathlib import Path
from typing import Annotated

import typer

from trike.terminal import JsonOption, finish


def files(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")],
    as_json: JsonOption = False,
) -> None:
    """Write out the Arduino sketch, the udev rules and a systemd unit."""
    from deploy.files import write_files

    written = [str(path) for path in write_files(folder)]
    finish({"files": written}, *written, as_json=as_json)
