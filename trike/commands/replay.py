"""`trike replay`: why did it do that?"""

from pathlib import Path
from typing import Annotated

import typer

from trike.terminal import JsonOption, finish

CHANGES_LISTED = 20


def replay(
    folder: Annotated[Path, typer.Argument(metavar="LOG", help="A log from `trike deploy`.")],
    netlist_file: Annotated[
        Path | None, typer.Option("--netlist", help="Run this Netlist on the log's inputs.")
    ] = None,
    mute: Annotated[
        list[str] | None, typer.Option(metavar="MODULE", help="Silence a module. May be repeated.")
    ] = None,
    at: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=0, help="List the changes near this time."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A new .html file, with frames and a timeline.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Explain a deployment from its log, or try another Netlist on its inputs."""
    from rich.table import Table
    from rich.text import Text

    from controller.documents import BadInputError
    from robot.embodiment import read_netlist
    from trike.replay import account
    from trike.replay.causes import explain_changes
    from trike.replay.logbook import Logbook
    from trike.replay.rerun import muted, rerun

    if out and out.suffix.lower() != ".html":
        raise BadInputError(f"{out}: --out: must end in .html")
    log = Logbook.read(folder)
    if not netlist_file and not (folder / "netlist.json").exists():
        raise BadInputError(f"{folder}: holds no netlist.json; name a Netlist with --netlist")
    files = {0: netlist_file} if netlist_file else {0: folder / "netlist.json", **log.swaps}
    netlists = {tick: read_netlist(path)[0] for tick, path in files.items()}
    run = rerun(log, muted(netlists, mute or ()))
    changes = explain_changes(run)
    experiment = [f"with {netlist_file}"] if netlist_file else []
    experiment += [f"with {', '.join(mute)} muted"] if mute else []
    lines = account.findings(run, ", ".join(experiment))

    centre_s = log.timing()["seconds"] if at is None else at
    if out:
        from trike.replay.page import write_page

        write_page(run, changes, lines, centre_s, out)
        lines.append(f"Saved {out}")
    listed = account.nearest(changes, centre_s, CHANGES_LISTED)
    table = Table(*account.CHANGE_COLUMNS, box=None)
    for change in listed:
        table.add_row(*map(Text, account.change_cells(change)))
    heading = f"{len(listed)} of {len(changes)} relay changes, nearest to {centre_s:.1f} s:"
    finish(
        account.summary(run, changes) | {"page": out and str(out)},
        *([heading, table] if changes else ["No relay changed."]),
        *lines,
        as_json=as_json,
        succeeded=bool(experiment) or not run.mismatches,
    )
