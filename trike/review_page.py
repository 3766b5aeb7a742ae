"""The review sheet as one HTML file, on which a click or a drag writes the correcting notes."""

from collections.abc import Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

import tomlkit

from controller.documents import write_atomically
from robot.recordings.notes import NOTES_FILE
from trike.data_urls import image_url
from trike.review_sheet import Row, Tile


def write_page(rows: Sequence[Row], source: Path, path: Path) -> None:
    """`source` is the recording or notes file as the user named it."""
    source = source.absolute()
    if source.is_dir():
        advice, start = f"Add these lines to the end of {source / NOTES_FILE}, or create it.", ""
    elif source.suffix.lower() == ".toml":
        advice, start = f"Add these lines to the end of {source}.", ""
    else:
        advice = "Save these lines as a .toml file, and name that in place of the video."
        start = tomlkit.dumps({"recording": str(source)})
    template = Template(files("trike").joinpath("review_page.html").read_text("utf-8"))
    page = template.substitute(
        source=escape(str(source)),
        advice=escape(advice),
        start=escape(start),
        rows="\n".join(map(_section, rows)),
    )
    # A file's name need not be valid Unicode.
    write_atomically(path, page.encode(errors="replace").decode())


def _section(row: Row) -> str:
    return f"<h2>{escape(row.title)}</h2><section>{''.join(map(_figure, row.tiles))}</section>"


def _figure(tile: Tile) -> str:
    address = image_url(tile.image, "png" if tile.frame_number is None else "jpeg")
    caption, marks, tick = escape(tile.caption), "", ""
    if tile.frame_number is not None:
        marks = f' data-frame="{tile.frame_number}"' + ' class="pickable"' * tile.pickable
        tick = '<label><input type="checkbox" autocomplete="off">exclude</label>'
    return (
        f'<figure{marks}><div><img src="{address}" alt="{caption}" draggable="false"><i></i></div>'
        f"<figcaption>{caption}{tick}</figcaption></figure>"
    )
