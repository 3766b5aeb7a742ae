"""A replay as one HTML file: a timeline, and the frame behind each relay change."""

import io
import re
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from robot.description import SWITCHES
from robot.recordings.log import Image as Pixels
from robot.wiring import MOTOR_WORDS
from trike.replay.account import change_cells, nearest
from trike.replay.causes import SIDES, Change
from trike.replay.rerun import Rerun
from trike.report.parts import as_svg, page, picture, plain_plots, tag, write_new

CHANGES_SHOWN = 200
FRAME_PX = (160, 120)
MARK = "#ff00ff"
_PIXEL = re.compile(r"(\d+)x(\d+)\.r(\d+)c(\d+)")


def write_page(
    run: Rerun, changes: list[Change], findings: list[str], centre_s: float, path: Path
) -> None:
    log, parts = run.log, [tag("p", line) for line in findings]
    if log.ticks:
        with plain_plots():
            parts.append(picture(as_svg(_timeline(run)), "svg+xml", "Timeline"))
        shown, last = nearest(changes, centre_s, CHANGES_SHOWN), len(log.ticks) - 1
        *frames, last_frame = log.images([*(c.decided_tick for c in shown), last], FRAME_PX)
        grids = dict(zip(run.consulted, run.grids, strict=True))
        cards = [
            _card(frame, grids.get(change.decided_tick), change.senses, _caption(change))
            for frame, change in zip(frames, shown, strict=True)
        ]
        parts += [
            tag("h2", "The last frame"),
            _card(last_frame, grids.get(last), (), tag("b", f"Stopped by {log.ending.stopped_by}")),
            tag("h2", "Relay changes"),
            tag(
                "p",
                f"{len(shown)} of {len(changes)}, nearest to {centre_s:.1f} s. Each shows the "
                "frame and the retina when it was decided, with the pixels behind it outlined.",
            ),
            f'<div class="cards">{"".join(cards)}</div>',
        ]
    write_new(path, page(f"trike replay: {log.folder.resolve().name}", parts))


def _caption(change: Change) -> str:
    time, tick, what, who, because = change_cells(change)
    lines = [
        tag("b", f"{time}, {what}"),
        tag("span", f"Tick {tick}, by {who}"),
        tag("span", because),
    ]
    return "<br>".join(lines)


def _card(
    frame: Pixels | None, grid: Pixels | None, senses: tuple[tuple[str, float], ...], caption: str
) -> str:
    (width, height), gap = FRAME_PX, 4
    card = Image.new("RGB", (2 * width + gap, height), "white")
    pen = ImageDraw.Draw(card)
    for left, pixels, name in ((0, frame, "image"), (width + gap, grid, "retina")):
        if pixels is None:
            pen.text((left + width / 2, height / 2), f"no {name}", "grey", anchor="mm")
            continue
        card.paste(Image.fromarray(pixels).resize(FRAME_PX, Image.Resampling.NEAREST), (left, 0))
        for match in filter(None, (_PIXEL.fullmatch(sense) for sense, _ in senses)):
            columns, rows, row, column = map(int, match.groups())
            x, y = left + column * width / columns, row * height / rows
            pen.rectangle((x, y, x + width / columns - 1, y + height / rows - 1), None, MARK, 2)
    file = io.BytesIO()
    card.save(file, "JPEG", quality=90, subsampling=0)
    image = picture(file.getvalue(), "jpeg", "The frame and the retina")
    return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"


def _timeline(run: Rerun) -> Figure:
    ticks = run.log.ticks
    times_s = np.array([tick.time_s - ticks[0].time_s for tick in ticks])
    edges_s = np.append(times_s, times_s[-1] + 1 / run.log.header.robot.switching.tick_hz)
    figure = Figure((10.5, 5.5), layout="constrained")
    *motors, events, timing = figure.subplots(4, sharex=True, height_ratios=[2, 2, 3, 3])
    for side, axes in enumerate(motors):
        logged, replayed = (np.array(each)[:, side] for each in (run.logged_motors, run.motors))
        axes.stairs(logged, edges_s, baseline=None, color="0.8", linewidth=4, label="logged")
        axes.stairs(replayed, edges_s, baseline=None, color="tab:blue", label="replayed")
        axes.set_yticks(list(MOTOR_WORDS), MOTOR_WORDS.values())
        axes.set(ylabel=SIDES[side], ylim=(-1.3, 1.3))
    motors[0].legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2)

    rows: dict[str, list[bool]] = {s: [t.switches.get(s, False) for t in ticks] for s in SWITCHES}
    rows["paused"] = [tick.driver == "paused" for tick in ticks]
    rows["taken over"] = [tick.driver in ("person", "script") for tick in ticks]
    for row, active in enumerate(rows.values()):
        bounds = edges_s[np.flatnonzero(np.diff([False, *active, False]))].reshape(-1, 2)
        events.broken_barh([(a, b - a) for a, b in bounds], (row - 0.35, 0.7), color="0.35")
    events.set_yticks(range(len(rows)), rows)
    events.set(ylim=(len(rows) - 0.5, -0.5))

    captured_s = np.array([tick.frame_time_s for tick in ticks], float) - ticks[0].time_s
    timing.plot(
        times_s, 1000 * (times_s - captured_s), color="tab:orange", label="age of the frame"
    )
    timing.plot(times_s[1:], 1000 * np.diff(times_s), color="0.2", label="since the last tick")
    timing.set(ylabel="ms", xlabel="seconds", ylim=(0, 1.1 * timing.get_ylim()[1]))
    timing.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
    return figure
