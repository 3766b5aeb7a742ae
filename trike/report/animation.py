"""A filmed run as a GIF: the arena from above, beside what the robot sees and does."""

import functools
import io
import math
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib import font_manager
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from sim.layout import Layout, Pose
from trike.paths_picture import colour_of, draw_arena, is_paired
from trike.report.filming import Film
from trike.report.parts import label

ARENA_PX, MARGIN_PX, TITLE_PX = 264, 8, 28
VIEW_PX, GRID_PX = (192, 144), (96, 72)
SIDE_X = ARENA_PX + 2 * MARGIN_PX
FRAME_PX = (SIDE_X + VIEW_PX[0] + MARGIN_PX, TITLE_PX + ARENA_PX + MARGIN_PX)
FINER = 2  # The arena is drawn this much larger and then shrunk, for smooth lines.
MOST_FRAMES, FRAME_MS, LAST_FRAME_MS = 100, 80, 1200
SHADES = 56
INK, PATH, PASSED, FAILED = "#222222", "#1f77b4", "#1c7c1c", "#c42020"
ARROWS = {1: "▲", 0: "·", -1: "▼"}


def frames_of(film: Film, stage: str, body_radius_m: float) -> list[Image.Image]:
    """In one palette, so that the GIF need hold only what changes."""
    journey, count, floor = film.journey, len(film.times_s), functools.cache(_floor)
    numbers = range(count - 1, -1, -math.ceil(count / MOST_FRAMES))[::-1]
    backdrop = Image.new("RGB", FRAME_PX, "white")
    note = "paired run" if is_paired(journey.run) else journey.trial.case
    _write(backdrop, MARGIN_PX, 6, label(f"{label(stage, 18)} ({note})" if note else stage, 30))
    _write(backdrop, SIDE_X, 6, "camera")
    below_y = TITLE_PX + ARENA_PX - GRID_PX[1]
    _write(backdrop, SIDE_X, below_y - 20, "retina")
    _write(backdrop, SIDE_X + GRID_PX[0] + 24, below_y - 20, "motors")
    frames = []
    for number in numbers:
        frame = backdrop.copy()
        frame.paste(_from_above(floor, film, number, body_radius_m), (MARGIN_PX, TITLE_PX))
        frame.paste(_enlarged(film.views[number], VIEW_PX), (SIDE_X, TITLE_PX))
        frame.paste(_enlarged(film.grids[number], GRID_PX), (SIDE_X, below_y))
        _write(frame, SIDE_X - 48, 6, f"{film.times_s[number]:3.0f} s")
        for side, state in enumerate(film.motors[number].tolist()):
            _write(frame, SIDE_X + GRID_PX[0] + 28 + 26 * side, below_y + 8, ARROWS[round(state)])
        frames.append(frame)
    verdict = ("passed", PASSED) if journey.succeeded else ("failed", FAILED)
    if journey.trial.stage.episode:
        verdict = f"{journey.passed} of {journey.trial.counted}", verdict[1]
    _write(frames[-1], SIDE_X + GRID_PX[0] + 24, below_y + GRID_PX[1] - 18, *verdict)
    samples = Image.fromarray(np.concatenate(np.array(frames[:: -math.ceil(len(frames) / 8)])))
    palette = samples.quantize(SHADES, Image.Quantize.MAXCOVERAGE, kmeans=500)
    return [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]


def as_gif(scenes: Sequence[Sequence[Image.Image]]) -> bytes:
    first, *rest = (frame for scene in scenes for frame in scene)
    times_ms = [ms for scene in scenes for ms in [FRAME_MS] * (len(scene) - 1) + [LAST_FRAME_MS]]
    file = io.BytesIO()
    first.save(file, "GIF", save_all=True, append_images=rest, duration=times_ms, loop=0)
    return file.getvalue()


def _floor(layout: Layout) -> Image.Image:
    figure = Figure((1, 1), dpi=FINER * ARENA_PX)
    draw_arena(figure.add_axes((0, 0, 1, 1)), layout)
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return Image.open(file).convert("RGB")


def _from_above(
    floor: Callable[[Layout], Image.Image], film: Film, number: int, body_radius_m: float
) -> Image.Image:
    run, layout = film.journey.run, film.layouts[number].during(film.journey.run)
    moving = [place for place in layout.things if run.change_of(place.thing.name).speed]
    still = tuple(place for place in layout.things if place not in moving)
    picture = floor(layout._replace(start=Pose(0, 0, 0), things=still)).copy()
    px_a_metre, pen = picture.width / layout.arena_m, ImageDraw.Draw(picture)
    for post in moving:
        middle = post.x_m * px_a_metre, picture.height - post.y_m * px_a_metre
        pen.circle(middle, post.radius_m * px_a_metre, to_hex(colour_of(post)))
    path = _leg_so_far(film.journey.legs, number)
    points = [(x * px_a_metre, picture.height - y * px_a_metre) for x, y, _ in path]
    (x, y), radius, heading = points[-1], body_radius_m * px_a_metre, path[-1].heading_rad
    pen.line(points, PATH, 2 * FINER, joint="curve")
    pen.ellipse((x - radius, y - radius, x + radius, y + radius), "white", INK, 2 * FINER)
    pen.line((x, y, x + radius * math.cos(heading), y - radius * math.sin(heading)), INK, 2 * FINER)
    return picture.reduce(FINER)


def _leg_so_far(legs: Sequence[list[Pose]], number: int) -> list[Pose]:
    """Each leg has its start, and then a pose for each of the film's moments."""
    for leg in legs:
        if number < len(leg) - 1:
            break
        number -= len(leg) - 1
    return leg[: number + 2]


def _enlarged(pixels: NDArray[np.uint8], size: tuple[int, int]) -> Image.Image:
    return Image.fromarray(pixels).resize(size, Image.Resampling.NEAREST)


def _write(frame: Image.Image, x: int, y: int, text: str, colour: str = INK) -> None:
    ImageDraw.Draw(frame).text((x, y), text, colour, _font())


@functools.cache
def _font() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(str(font_manager.findfont("DejaVu Sans")), 14)
