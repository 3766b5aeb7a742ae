"""Writing the recording without ever keeping the clock loop waiting."""

import queue
import threading
from pathlib import Path
from typing import Self

from controller.documents import BadInputError
from drivers.cameras.camera import Image
from robot.recordings import Header, RecordingWriter, Tick

MAX_WAITING_IMAGES = 16
MAX_WAITING_TICKS = 10_000
_DRAIN_WITHIN_S = 30.0


class Log:
    """One recording, of one run or of several. It writes at once, which suits a simulated clock."""

    def __init__(self, folder: Path, header: Header) -> None:
        self.folder = folder
        self.failure = ""  # Why it ends early. It has no holes, so what it holds can be replayed.
        self.ending = ("exception", "")  # What stopped the last run, and the detail.
        self._writer = RecordingWriter(folder, header)

    @property
    def images_dropped(self) -> int:
        return self._writer.images_dropped

    def write(self, tick: Tick, image: Image | None) -> None:
        if not self.failure:
            self._store(tick, image)

    def close(self) -> None:
        stopped_by, detail = self.ending
        try:
            self._writer.close(stopped_by, f"{detail} {self.failure}".strip())
        except BadInputError as error:
            self.failure = self.failure or str(error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _store(self, tick: Tick, image: Image | None) -> bool:
        try:
            self._writer.write(tick, image)
        except BadInputError as error:
            self.failure = str(error)
            return False
        return True


class BackgroundLog(Log):
    """Writes in a thread. When the disk falls behind, images are dropped and lines wait."""

    def __init__(self, folder: Path, header: Header) -> None:
        super().__init__(folder, header)
        self._waiting: queue.SimpleQueue[tuple[Tick, Image | None] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._drain, daemon=True)
        self._thread.start()

    def write(self, tick: Tick, image: Image | None) -> None:
        backlog = self._waiting.qsize()
        if backlog >= MAX_WAITING_TICKS and not self.failure:
            self.failure = f"{self.folder}: the disk is too slow"
        if not self.failure:
            self._waiting.put((tick, image if backlog < MAX_WAITING_IMAGES else None))

    def close(self) -> None:
        self._waiting.put(None)
        self._thread.join(_DRAIN_WITHIN_S)
        if self._thread.is_alive():
            self.failure = f"{self.folder}: the disk has stopped answering"
        else:
            super().close()

    def _drain(self) -> None:
        while (entry := self._waiting.get()) and self._store(*entry):
            pass
