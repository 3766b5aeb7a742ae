"""Warns when a robot's pictures are not those that its Netlist knows."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from statistics import fmean

from deploy.faults import blaming_device
from deploy.rig import Rig
from deploy.runtime import Runtime
from robot.wiring import STOPPED
from trike.familiarity import Recogniser
from trike.terminal import progress

GLANCE_S, GLANCES_BEFORE_ARMING, GLANCES_KEPT = 0.5, 3, 20
ALARM_SHARE, ALL_CLEAR_SHARE = 0.8, 0.2


class Lookout:
    """Only warns: strange pictures are a likely cause of trouble, but no fault."""

    def __init__(self, is_familiar: Recogniser | None) -> None:
        self.has_warned = False
        self._is_familiar = is_familiar or (lambda image, may_be_blocked: True)
        self._strange = deque[bool](maxlen=GLANCES_KEPT)
        self._is_alarmed = False

    def look_before_arming(self, rig: Rig) -> None:
        strange = []
        for _ in range(GLANCES_BEFORE_ARMING):
            rig.guard.wait(1 / rig.robot.frame_rate_hz)
            with blaming_device("camera"):
                strange.append(not self._is_familiar(rig.camera.latest().image, False))
        if all(strange):
            self._warn("the camera's picture is")

    @contextmanager
    def watching(self, runtime: Runtime, rig: Rig) -> Iterator[None]:
        """Off the clock loop. A paused robot may be in somebody's hands, so is let be."""

        def glance() -> None:
            if (snapshot := runtime.snapshot) and snapshot.driver != "paused":
                senses = snapshot.senses
                may_be_blocked = snapshot.motors == STOPPED or senses.is_bumped
                self._note(not self._is_familiar(senses.frame.image, may_be_blocked))

        self._strange.clear()
        self._is_alarmed = False
        stop = rig.clock.every(GLANCE_S, glance)
        try:
            yield
        finally:
            stop()

    def _note(self, is_strange: bool) -> None:
        self._strange.append(is_strange)
        if len(self._strange) == GLANCES_KEPT:
            share = fmean(self._strange)
            if share >= ALARM_SHARE and not self._is_alarmed:
                self._warn(f"for {GLANCE_S * GLANCES_KEPT:g} s the pictures have been")
            self._is_alarmed = share >= (ALL_CLEAR_SHARE if self._is_alarmed else ALARM_SHARE)

    def _warn(self, subject: str) -> None:
        self.has_warned = True
        with suppress(OSError):  # The terminal may have gone.
            progress.print(
                f"warning: {subject} unlike those that the Netlist was evolved from. Check the "
                "light, the camera's aim and that it faces open floor, or record here and evolve "
                "again."
            )
