"""Tables, plots and pages in which whatever a user typed stays text."""

import csv
import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import NamedTuple

from matplotlib import style
from matplotlib.figure import Figure

from controller.documents import blaming
from trike.data_urls import file_url

Cell = str | int | float | None
_FORMULA_STARTS = ("=", "+", "-", "@")
_PLOT_STYLE = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "trike",
    "pdf.fonttype": 42,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "legend.frameon": False,
}


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def as_csv(self) -> bytes:
        text = io.StringIO()
        csv.writer(text).writerows(map(_for_spreadsheet, row) for row in (self.columns, *self.rows))
        return text.getvalue().encode("utf-8-sig", "replace")  # Excel needs the mark.

    def as_html(self) -> str:
        head = "".join(tag("th", column) for column in self.columns)
        body = "".join(f"<tr>{''.join(map(_html_cell, row))}</tr>" for row in self.rows)
        return f'<div class="wide"><table><tr>{head}</tr>{body}</table></div>'


@contextmanager
def plain_plots() -> Iterator[None]:
    """Make and save figures within this: a $ is then no formula, and matplotlibrc has no say."""
    with style.context(["default", _PLOT_STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A browser has its own fonts.
        yield


def label(name: str, most: int = 28) -> str:
    """A name as a plot can hold it."""
    text = "".join(letter if letter.isprintable() else " " for letter in name)
    return text if len(text) <= most else text[: most - 1] + "…"


def as_svg(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()


def tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def picture(content: bytes, kind: str, description: str) -> str:
    return f'<img src="{file_url(content, kind)}" alt="{escape(description)}">'


def page(title: str, parts: Iterable[str]) -> bytes:
    template = Template(files("trike.report").joinpath("page.html").read_text("utf-8"))
    # A file's name need not be valid Unicode.
    return template.substitute(title=escape(title), body="\n".join(parts)).encode(errors="replace")


def write_new(path: Path, content: bytes) -> None:
    with blaming(path), path.open("xb") as file:
        file.write(content)


def _for_spreadsheet(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return f"'{cell}" if cell.lstrip().startswith(_FORMULA_STARTS) else cell
    return round(cell, 6) if isinstance(cell, float) else cell


def _html_cell(cell: Cell) -> str:
    return tag(
        "td", f"{cell:.2f}" if isinstance(cell, float) else "" if cell is None else str(cell)
    )
