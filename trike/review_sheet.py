"""The review sheet: one picture of what was taken from the recordings for each surface."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from controller.documents import blaming
from robot.recordings import Frame
from robot.recordings.images import decode_frames
from robot.recordings.log import Image
from sim.looks.extraction import Pick, Survey, spread
from sim.looks.floor import Mask

FRAMES_PER_ROW = 8
TILE_SIZE = (192, 144)
OUTLINE = (0, 255, 0)


@dataclass(frozen=True)
class Tile:
    image: Image
    caption: str


@dataclass(frozen=True)
class Row:
    title: str
    tiles: Sequence[Tile]


def survey_rows(survey: Survey) -> list[Row]:
    """The backgrounds before and after clearing, then each surface's picks and strips."""
    rows = []
    if survey.looks.backgrounds is not None:
        pairs = list(zip(survey.backgrounds, survey.looks.backgrounds, strict=True))
        shown = spread(pairs, FRAMES_PER_ROW)
        rows += [
            Row("floor", [Tile(_image(frame), f"frame {frame.number}") for frame, _ in shown]),
            Row("background", [Tile(image, "cleared to the horizon") for _, image in shown]),
        ]
    for surface, picks in survey.picks.items():
        tiles = [_outlined(pick) for pick in spread(picks, FRAMES_PER_ROW)]
        if surface in survey.looks.surfaces:
            found = sum(pick.mask.any() for pick in picks)
            tiles.append(Tile(survey.looks.surfaces[surface], f"strips: {found} of {len(picks)}"))
        rows.append(Row(surface, tiles))
    return rows


def draw_sheet(rows: Sequence[Row], path: Path) -> None:
    columns = max(len(row.tiles) for row in rows)
    figure = Figure(figsize=(1.9 * columns + 0.4, 1.7 * len(rows)), layout="constrained")
    for row, panels in zip(rows, figure.subplots(len(rows), columns, squeeze=False), strict=True):
        panels[0].set_ylabel(row.title, fontweight="bold", parse_math=False)
        for tile, panel in zip(row.tiles, panels, strict=False):
            panel.imshow(tile.image, extent=(0, 4, 3, 0), interpolation="nearest")
            panel.set_title(tile.caption, fontsize=9, parse_math=False)
            # A mark at each quarter helps in reading off a box or a point.
            panel.set_xticks(range(5), [""] * 5)
            panel.set_yticks(np.linspace(0, 3, 5), [""] * 5)
        for panel in panels[len(row.tiles) :]:
            panel.set_axis_off()
    with blaming(path):
        figure.savefig(path, dpi=100, format="png")


def _image(frame: Frame) -> Image:
    return np.asarray(decode_frames([frame], TILE_SIZE).pixels[0])


def _outlined(pick: Pick) -> Tile:
    image = _image(pick.frame)
    image[_rim(pick.mask)] = OUTLINE
    remark = ", from notes" if pick.frame.pick else "" if pick.mask.any() else ", not found"
    return Tile(image, f"frame {pick.frame.number}{remark}")


def _rim(mask: Mask) -> Mask:
    large = cv2.resize(mask.astype(np.uint8), TILE_SIZE, interpolation=cv2.INTER_NEAREST)
    return np.asarray(cv2.morphologyEx(large, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)), bool)
