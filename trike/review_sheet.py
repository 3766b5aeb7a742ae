"""The review sheet: one picture of what was taken from the recordings for each surface."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from controller.documents import blaming
from robot.description import Robot
from robot.recordings import Frame
from robot.recordings.images import decode_frames
from robot.recordings.labels import FLOOR
from robot.recordings.log import Image
from sim.looks.extraction import Pick, Survey, spread
from sim.looks.floor import Mask
from sim.looks.looks import COLUMNS, ROWS, Looks
from sim.looks.preview import simulate_retinas

FRAMES_PER_ROW = 8
TILE_SIZE = (192, 144)
OUTLINE = (0, 255, 0)


@dataclass(frozen=True)
class Tile:
    image: Image
    caption: str
    frame_number: int | None = None  # If notes can name it,
    pickable: bool = False  # and give it a box or a point.


@dataclass(frozen=True)
class Row:
    title: str
    tiles: Sequence[Tile]


def survey_rows(survey: Survey, robot: Robot, frames_per_row: int = FRAMES_PER_ROW) -> list[Row]:
    """For the floor and each surface: what was taken, then what the simulator makes of it."""
    rows, looks = [], survey.looks
    if looks.backgrounds is not None:
        pairs = list(zip(survey.backgrounds, looks.backgrounds, strict=True))
        frames = [frame for frame, _ in spread(pairs, frames_per_row)]
        images = _images(frames)
        cleared = [
            Tile(image, "cleared to the horizon") for _, image in spread(pairs, FRAMES_PER_ROW)
        ]
        rows += [
            Row(FLOOR, [Tile(images[f], f"frame {f.number}", f.number) for f in frames]),
            Row("background", cleared),
            _retinas(FLOOR, survey.backgrounds, looks, robot),
        ]
    for surface, picks in survey.picks.items():
        shown = spread(picks, frames_per_row)
        images = _images([pick.frame for pick in shown])
        tiles = [_outlined(pick, images[pick.frame]) for pick in shown]
        if surface not in looks.surfaces:
            rows.append(Row(surface, tiles))
            continue
        found = [pick.frame for pick in picks if pick.mask.any()]
        strips = Tile(looks.surfaces[surface], f"strips: found in {len(found)} of {len(picks)}")
        rows += [Row(surface, [*tiles, strips]), _retinas(surface, found, looks, robot)]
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


def _retinas(surface: str, frames: Sequence[Frame], looks: Looks, robot: Robot) -> Row:
    """A frame's pose is unknown, so beside it stands the simulated view that is most like it."""
    simulated, tiles = simulate_retinas(looks, robot, surface), []
    for frame, real in _images(spread(frames, FRAMES_PER_ROW // 2), (COLUMNS, ROWS)).items():
        nearest = np.abs(simulated - real.astype(float)).sum(axis=(1, 2, 3)).argmin()
        tiles += [Tile(real, f"real, frame {frame.number}"), Tile(simulated[nearest], "simulated")]
    return Row(f"{surface} retinas", tiles)


def _images(frames: Sequence[Frame], size: tuple[int, int] = TILE_SIZE) -> dict[Frame, Image]:
    """All at once and in order, so that a video is read through only once."""
    decoded = decode_frames(sorted(frames, key=lambda frame: frame.number), size)
    return dict(zip(decoded.frames, decoded.pixels, strict=True))


def _outlined(pick: Pick, image: Image) -> Tile:
    image[_rim(pick.mask)] = OUTLINE
    remark = ", from notes" if pick.frame.pick else "" if pick.mask.any() else ", not found"
    return Tile(image, f"frame {pick.frame.number}{remark}", pick.frame.number, pickable=True)


def _rim(mask: Mask) -> Mask:
    large = cv2.resize(mask.astype(np.uint8), TILE_SIZE, interpolation=cv2.INTER_NEAREST)
    return np.asarray(cv2.morphologyEx(large, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)), bool)
