"""What all emulated boards, and all emulated cameras, have in common. They know no world."""

from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from drivers.clock import SimulatedClock
from drivers.connection import Connection
from drivers.emulators.cable import Cable

if TYPE_CHECKING:
    from drivers.cameras.camera import Image

Scene = Callable[[], "Image"]
Inputs = Callable[[], int]

_CHANGES_KEPT = 100_000


class BoardEmulator:
    """`outputs` are levels, as in `Board.write`. An undriven output rests at `off_mask`."""

    cable: Cable

    def __init__(
        self, clock: SimulatedClock, connection: Connection, inputs: Inputs, off_mask: int
    ) -> None:
        self.clock = clock
        self.connection = connection
        self.inputs = inputs
        self.off_mask = off_mask
        self.outputs = off_mask
        self.history = deque([(clock.now(), off_mask)], _CHANGES_KEPT)  # Time, outputs.
        self.before_change: Callable[[], None] = lambda: None  # Lets a world catch up.
        self._stuck_mask = self._stuck_levels = 0
        self._power_up()

    def set_outputs(self, mask: int) -> None:
        mask = mask & ~self._stuck_mask | self._stuck_levels
        if mask != self.outputs:
            self.before_change()
            self.outputs = mask
            self.history.append((self.clock.now(), mask))

    def set_output(self, channel: int, level: bool) -> None:
        self.set_outputs(self.outputs & ~(1 << channel) | level << channel)

    def stick(self, channels_mask: int, levels: int) -> None:
        """Make some outputs ignore commands, so that read-back differs. (0, 0) frees them."""
        self._stuck_mask, self._stuck_levels = channels_mask, levels & channels_mask
        self.set_outputs(self.outputs)

    def _power_up(self) -> None:
        """Make the cable and the device's own state."""
        raise NotImplementedError


class CameraEmulator:
    """`scene` is called at the simulated moment of each capture, for an RGB image of any size."""

    cable: Cable

    def __init__(self, clock: SimulatedClock, scene: Scene) -> None:
        self.clock = clock
        self.frozen = False  # While set, the last picture is sent again and again.
        self._scene = scene
        self._picture: Image | None = None
        self._power_up()

    def capture(self) -> "Image":
        if self._picture is None or not self.frozen:
            self._picture = self._scene()
        return self._picture

    def _power_up(self) -> None:
        """Make the cable and the device's own state."""
        raise NotImplementedError
