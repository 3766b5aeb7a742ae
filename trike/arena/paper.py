"""PDF pages on which a millimetre is a millimetre."""

import io
import textwrap
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from trike.report.parts import label, plain_plots

MM_AN_INCH = 25.4
MARGIN_MM, HEADING_MM, LINE_MM = 12, 14, 4.6
LETTERS_A_LINE = 102


class Paper(NamedTuple):
    width_mm: float
    height_mm: float


PAPERS = {"a4": Paper(210, 297), "letter": Paper(215.9, 279.4)}


class Page:
    """Places are in millimetres from the bottom left corner."""

    def __init__(self, paper: Paper, heading: str) -> None:
        self.paper = paper
        self.figure = Figure((paper.width_mm / MM_AN_INCH, paper.height_mm / MM_AN_INCH))
        self.sheet = self.window(0, 0, *paper)
        self.sheet.set_axis_off()
        self.top_mm = paper.height_mm - MARGIN_MM - HEADING_MM  # of the room under the heading
        self.sheet.text(MARGIN_MM, self.top_mm + 9, label(heading, 64), size=12, weight="bold")

    def window(self, left_mm: float, bottom_mm: float, width_mm: float, height_mm: float) -> Axes:
        across, up = self.paper
        place = (left_mm / across, bottom_mm / up, width_mm / across, height_mm / up)
        return self.figure.add_axes(place, xlim=(0, width_mm), ylim=(0, height_mm))


def with_text(page: Page, top_mm: float, paragraphs: Iterable[str]) -> Iterator[Page]:
    """`page` with the text from `top_mm` down, and as many more pages as the text needs."""
    for paragraph in paragraphs:
        text = label(paragraph, len(paragraph))
        for line in textwrap.wrap(text, LETTERS_A_LINE, subsequent_indent="    ") or [""]:
            if top_mm < MARGIN_MM:
                yield page
                page = Page(page.paper, "(continued)")
                top_mm = page.top_mm
            page.sheet.text(MARGIN_MM, top_mm, line)
            top_mm -= LINE_MM
    yield page


def as_pdf(pages: Iterator[Page]) -> bytes:
    file = io.BytesIO()
    with plain_plots(), PdfPages(file, metadata={"CreationDate": None}) as pdf:
        for page in pages:
            pdf.savefig(page.figure)
    return file.getvalue()


def cm(*lengths_m: float) -> str:
    """One length, or a range."""
    return " to ".join(dict.fromkeys(f"{round(100 * m, 1):g}" for m in lengths_m)) + " cm"
