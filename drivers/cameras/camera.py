"""What every camera does."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from drivers.clock import Action, Clock
from drivers.errors import DeviceError

Image = NDArray[np.uint8]  # Rows from the top, columns from the left, RGB.
Settings = dict[str, bool | int | float | str]

_FIRST_FRAME_S = 5.0


@dataclass(frozen=True)
class Frame:
    image: Image  # The whole field of view. Its pixels need not be square.
    captured_s: float  # On the camera's clock. The age is `clock.now() - captured_s`.
    number: int  # Rises by one with each new frame.


class Camera(ABC):
    """Frames are fetched in the background of the clock: a thread only on the system clock."""

    def __init__(self, clock: Clock, poll_s: float) -> None:
        self._clock = clock
        self._poll_s = poll_s
        self._frame: Frame | None = None
        self._failure: DeviceError | None = None
        self._stop_polling: Action = lambda: None
        self._closed = False

    def latest(self) -> Frame:
        """The newest frame, at once. A stalled camera's frame grows old: check its age.

        Raises DeviceError, from then on, once the camera is known to be lost.
        """
        if self._failure:
            raise self._failure
        if self._frame is None:
            raise DeviceError("The camera has sent no picture", "Check its cable and its power")
        return self._frame

    def lock(self) -> Settings:
        """Let exposure and white balance settle, then hold them. Takes seconds.

        The result is plain JSON. `exposure_locked` and `white_balance_locked` say what held.
        """
        with self._paused():
            return self._lock()

    def restore(self, settings: Mapping[str, object]) -> Settings:
        """Hold what `lock` once returned, as far as this camera can. Returns what now holds."""
        with self._paused():
            return self._restore(settings)

    def close(self) -> None:
        """Never raises, and may be repeated."""
        if not self._closed:
            self._closed = True
            self._stop_polling()
            self._release()

    def start(self) -> Self:
        """Identify the camera, set it up and wait for its first good frame."""
        try:
            self._begin()
            self._resume()
        except BaseException:
            self.close()
            raise
        return self

    def _publish(self, image: Image, captured_s: float) -> None:
        self._frame = Frame(image, captured_s, self._frame.number + 1 if self._frame else 0)

    @contextmanager
    def _paused(self) -> Iterator[None]:
        self.latest()
        self._stop_polling()
        try:
            yield
            self._resume()
        except DeviceError as error:
            self._failure = error
            raise

    def _resume(self) -> None:
        stale = self._frame
        deadline_s = self._clock.now() + _FIRST_FRAME_S
        self._stop_polling = self._clock.every(self._poll_s, self._poll_unless_lost)
        while self._frame is stale and not self._failure:
            if self._clock.now() > deadline_s:
                raise DeviceError(
                    f"The camera sent no picture in {_FIRST_FRAME_S:g} s",
                    "Check its cable and its power, and close other programs that use it",
                )
            self._clock.sleep(0.01)
        self.latest()

    def _poll_unless_lost(self) -> None:
        if not self._failure:
            try:
                self._poll()
            except DeviceError as error:
                self._failure = error

    @abstractmethod
    def _begin(self) -> None: ...

    @abstractmethod
    def _poll(self) -> None:
        """Take what the device has sent and `_publish` any new frame. Must not sleep."""

    @abstractmethod
    def _lock(self) -> Settings: ...

    def _restore(self, settings: Mapping[str, object]) -> Settings:
        """A camera that cannot be told its exposure settles and locks anew."""
        return self._lock()

    @abstractmethod
    def _release(self) -> None: ...
