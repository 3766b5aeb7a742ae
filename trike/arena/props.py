"""Props at true scale, cut into tiles where they are larger than a page."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from matplotlib.axes import Axes
from matplotlib.patches import Circle, Polygon, Rectangle

from robot.description import Body
from sim.layout import Placed
from sim.looks.builtin import fill_in
from sim.looks.looks import Looks
from sim.trial import Trial
from trike.arena.materials import is_physical
from trike.arena.paper import HEADING_MM, MARGIN_MM, Page, Paper, cm
from trike.report.parts import label

RULER_MM, RULER_ROOM_MM, GLUE_MM = 100, 9, 10
MOST_TILES = 24
SAMPLE_MM = 180
Kind = Literal["sleeve", "disc", "outline", "footprint", "square", "triangle", "tape"]
USES: dict[Kind, str] = {
    "sleeve": "Roll it into a tube around something heavy, and glue over the hatched strip.",
    "disc": "Tape it flat to the floor.",
    "outline": "Lay it down to aim the lamp or the shade, then take it away.",
    "square": "Glue it to card, cut it out, and stand it upright on the floor.",
    "triangle": "Glue it to card, cut it out, and stand it on the floor with its point up.",
    "tape": "A sample of the line. Match your tape to it, or cut the line from paper like it.",
    "footprint": "The cross is the middle of the axle. Mark the start with it, then take it away.",
}


class Prop(NamedTuple):
    name: str
    kind: Kind
    width_mm: float
    height_mm: float
    surface: str | None = None


def list_props(trials: Sequence[Trial], body: Body) -> list[Prop]:
    """One for each thing on the plans, but for a band, which reaches from wall to wall."""
    across_mm = 2000 * body.radius_m
    footprint = Prop(
        f"The robot, {cm(2 * body.radius_m)} across", "footprint", across_mm, across_mm
    )
    return [footprint] + [
        _prop(f"{label(trial.stage.name, 18)} {number}: {label(place.thing.name, 18)}", place)
        for trial in trials
        for number, place in enumerate(trial.layout.things, start=1)
        if place.thing.shape != "band" and is_physical(place.thing)
        if place.thing.surface or not place.thing.is_solid
    ]


def is_printable(prop: Prop, paper: Paper) -> bool:
    return math.prod(_tiling(prop, paper)) <= MOST_TILES


def prop_pages(props: Sequence[Prop], paper: Paper) -> Iterator[Page]:
    for prop in props:
        columns, rows = _tiling(prop, paper)
        # Equal tiles, so that none is a sliver.
        width_mm, height_mm = prop.width_mm / columns, prop.height_mm / rows
        for row, column in itertools.product(range(rows), range(columns)):
            page = Page(paper, prop.name)
            where = f"Column {column + 1} of {columns}, row {row + 1} of {rows}. "
            joining = where + "Cut along the dashes, and tape the tiles edge to edge."
            page.sheet.text(MARGIN_MM, page.top_mm + 4.8, USES[prop.kind], size=8)
            page.sheet.text(MARGIN_MM, page.top_mm + 1.3, joining * (columns * rows > 1), size=8)
            tile = page.window(MARGIN_MM, page.top_mm - height_mm, width_mm, height_mm)
            tile.set(xlim=(column * width_mm, (column + 1) * width_mm), xticks=[])
            tile.set(ylim=((row + 1) * height_mm, row * height_mm), yticks=[])
            tile.spines[:].set(linestyle="--", linewidth=0.4, visible=columns * rows > 1)
            _draw_prop(tile, prop)
            _draw_ruler(page.sheet)
            yield page


def _prop(name: str, place: Placed) -> Prop:
    thing, across_mm = place.thing, 2000 * place.radius_m
    if thing.shape == "line":
        name += f", {cm(place.width_m)} wide"
        return Prop(name, "tape", SAMPLE_MM, 1000 * place.width_m, thing.surface)
    name += f", {cm(2 * place.radius_m)} across"
    if thing.shape == "card":
        return Prop(name, thing.outline, across_mm, 1000 * place.height_m, thing.surface)
    if thing.shape == "post":
        around_mm = math.pi * across_mm + GLUE_MM
        return Prop(name, "sleeve", around_mm, 1000 * place.height_m, thing.surface)
    if thing.overhead:
        return Prop(name, "outline", across_mm, across_mm)
    return Prop(name, "disc", across_mm, across_mm, thing.surface)


def _tiling(prop: Prop, paper: Paper) -> tuple[int, int]:
    width_mm = paper.width_mm - 2 * MARGIN_MM
    height_mm = paper.height_mm - 2 * MARGIN_MM - HEADING_MM - RULER_ROOM_MM
    return math.ceil(prop.width_mm / width_mm), math.ceil(prop.height_mm / height_mm)


def _draw_prop(tile: Axes, prop: Prop) -> None:
    style = {"facecolor": _colour(prop.surface), "edgecolor": "black", "linewidth": 0.5}
    if prop.kind == "sleeve":
        around_mm = prop.width_mm - GLUE_MM
        tile.add_patch(Rectangle((0, 0), around_mm, prop.height_mm)).set(**style)
        tile.add_patch(Rectangle((around_mm, 0), GLUE_MM, prop.height_mm, fill=False, hatch="//"))
        return
    middle_mm = prop.width_mm / 2
    if prop.kind in ("square", "triangle", "tape"):
        top = [(middle_mm, 0)] if prop.kind == "triangle" else [(prop.width_mm, 0), (0, 0)]
        tile.add_patch(Polygon([(0, prop.height_mm), (prop.width_mm, prop.height_mm), *top])).set(
            **style
        )
        return
    tile.add_patch(Circle((middle_mm, middle_mm), middle_mm)).set(**style)
    if prop.kind != "disc":
        tile.plot(middle_mm, middle_mm, "+", color="black", markersize=24)
    if prop.kind == "footprint":
        tile.arrow(
            middle_mm, 0.8 * middle_mm, 0, -0.6 * middle_mm, width=middle_mm / 40, color="black"
        )


def _colour(surface: str | None) -> tuple[float, ...] | str:
    """The built-in look, so that a printed prop suits a Netlist evolved without recordings."""
    if surface is None:
        return "none"
    return tuple(fill_in(Looks(), [surface], spread=0).surfaces[surface].mean(axis=(0, 1)) / 255)


def _draw_ruler(sheet: Axes) -> None:
    marks_mm = range(MARGIN_MM, MARGIN_MM + RULER_MM + 1)
    tops_mm = [
        MARGIN_MM + (4 if n % 10 == 0 else 2.5 if n % 5 == 0 else 1.5) for n in range(len(marks_mm))
    ]
    sheet.vlines(marks_mm, MARGIN_MM, tops_mm, "black", linewidth=0.4)
    sheet.hlines(MARGIN_MM, marks_mm[0], marks_mm[-1], "black", linewidth=0.4)
    advice = f"This must measure {RULER_MM} mm.\nIf not, print at 100%, without “fit to page”."
    sheet.text(marks_mm[-1] + 4, MARGIN_MM, advice, size=8)
