"""The frames of one of trike's own recordings."""

from pathlib import Path

from robot.recordings.lines import Damaged, read_lines
from robot.recordings.log import TICKS_FILE, Tick, read_ending, read_header
from robot.recordings.recording import Frame, Recording, Skipped


def read_own(folder: Path) -> Recording:
    """A frame that several ticks share is listed once, with the facts of the first."""
    header = read_header(folder)
    frames, skipped = [], []
    frame_number = None
    for tick in read_lines(folder / TICKS_FILE, Tick):
        if isinstance(tick, Damaged):
            skipped.append(Skipped(tick.name, tick.cause))
        elif tick.frame_number not in (None, frame_number):
            frame_number = tick.frame_number
            if tick.image:
                frames.append(_frame(folder / tick.image, tick))
            else:
                name = f"{folder / TICKS_FILE}, frame_number {frame_number}"
                skipped.append(Skipped(name, "its image was dropped by a slow or full disk"))
    return Recording(
        folder,
        "trike",
        tuple(frames),
        continuous=True,
        skipped=tuple(skipped),
        header=header,
        ending=read_ending(folder),
    )


def _frame(file: Path, tick: Tick) -> Frame:
    left, right = tick.wish
    driven = tick.driver != "paused"
    return Frame(
        file,
        label=tick.label,
        steering=(left - right) / 2 if driven else None,
        throttle=(left + right) / 2 if driven else None,
        wish=tick.wish,
        motors=tick.motors,
        driver=tick.driver,
        time_s=tick.frame_time_s,
    )
