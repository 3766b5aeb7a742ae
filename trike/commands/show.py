"""`trike show`: what a Netlist is made of."""

from pathlib import Path
from typing import Annotated

import typer

from trike.terminal import JsonOption, finish


def show(
    netlist_file: Annotated[Path, typer.Argument(metavar="NETLIST")],
    out: Annotated[Path | None, typer.Option(help="A new folder. Default: trike-show.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List a Netlist's modules and communities, draw it, and export it as DOT and GraphML."""
    from controller.documents import claim_folder, unused_folder
    from controller.netlist import Netlist

    netlist = Netlist.read_json(netlist_file)
    out = out or unused_folder(Path(), "trike-show")
    claim_folder(out)

    from trike.report.parts import as_svg, plain_plots, write_new
    from trike.show.exports import as_dot, as_graphml
    from trike.show.pictures import community_colours, pictures
    from trike.show.structure import Structure

    structure = Structure(netlist)
    with plain_plots():
        files = {f"{name}.svg": as_svg(figure) for name, figure in pictures(structure).items()}
    files["network.dot"] = as_dot(structure, community_colours(structure))
    files["network.graphml"] = as_graphml(structure)
    for name, content in files.items():
        write_new(out / name, content)
    finish(
        structure.as_json() | {"files": [str(out / name) for name in files]},
        *structure.for_people(),
        f"Saved in {out}: {', '.join(files)}",
        as_json=as_json,
    )
