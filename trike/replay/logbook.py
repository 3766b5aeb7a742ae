"""A log in memory, and what it says without any Netlist: its timing and its end."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from controller.documents import BadInputError
from robot.recordings import Ending, Frame, Header, Tick, read_header, read_ticks
from robot.recordings.images import Size, decode_frames
from robot.recordings.log import HEADER_FILE, Image, netlist_file, read_ending

LATE_PERIODS = 1.5
_PLAIN_ENDINGS = {
    "time": "Its time was up.",
    "until": "The trial was over.",
    "user": "The user ended the run.",
    "unknown": "The log has no ending: the program was killed, lost power or is still running.",
}


@dataclass(frozen=True)
class Logbook:
    folder: Path
    header: Header
    ticks: list[Tick]
    ending: Ending

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not (folder / HEADER_FILE).is_file():
            raise BadInputError(f"{folder}: has no {HEADER_FILE}; name the folder of one log")
        ticks = list(read_ticks(folder))
        ending = read_ending(folder) or Ending(stopped_by="unknown", ticks=len(ticks))
        detail = ending.detail or _PLAIN_ENDINGS.get(ending.stopped_by, "")
        return cls(folder, read_header(folder), ticks, ending.replace(detail=detail))

    @property
    def is_dry_run(self) -> bool:
        """Where the log does not say: an armed robot at rest obeys its first wish at once."""
        if self.header.dry_run is not None:
            return self.header.dry_run
        wished = any(any(tick.wish) for tick in self.ticks)
        return wished and not any(tick.relays or any(tick.motors) for tick in self.ticks)

    @property
    def swaps(self) -> dict[int, Path]:
        """The ticks at which another Netlist took over, and its file."""
        return {
            number: netlist_file(self.folder, tick.swapped_to)
            for number, tick in enumerate(self.ticks)
            if tick.swapped_to is not None
        }

    def time_s(self, number: int) -> float:
        return self.ticks[number].time_s - self.ticks[0].time_s

    def timing(self) -> dict[str, float]:
        period_s = 1 / self.header.robot.switching.tick_hz
        gaps_s = np.diff([tick.time_s for tick in self.ticks])
        ages_s = [t.time_s - t.frame_time_s for t in self.ticks if t.frame_time_s is not None]
        return {
            "seconds": round(float(gaps_s.sum()) + period_s * bool(self.ticks), 3),
            "tick_s": period_s,
            "longest_tick_s": round(float(gaps_s.max(initial=0)), 4),
            "late_ticks": int((gaps_s > LATE_PERIODS * period_s).sum()),
            "frames": len({tick.frame_number for tick in self.ticks} - {None}),
            "median_frame_age_s": round(float(np.median(ages_s or [0])), 4),
            "oldest_frame_s": round(max(ages_s, default=0), 4),
        }

    def images(self, numbers: list[int], size: Size) -> list[Image | None]:
        """The stored frame of each of these ticks, or None where it is missing."""
        names = [self.ticks[number].image for number in numbers]
        shrunk = decode_frames([Frame(self.folder / n) for n in dict.fromkeys(names) if n], size)
        found = dict(zip((frame.file for frame in shrunk.frames), shrunk.pixels, strict=True))
        return [found.get(self.folder / name) if name else None for name in names]
