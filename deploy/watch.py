"""The faults that only the clock loop can see: those of the camera and of its own timing."""

import math

import numpy as np

from deploy.faults import FaultError, patience_s
from deploy.rig import Rig
from drivers.cameras.camera import Frame
from drivers.errors import DeviceError

DISARMED_STALL_S = 3.0
MAX_TICKS_BEHIND = 5
_GLANCE_S = 0.01


class Watch:
    """An order expires a fixed time after the arrival of the frame that it was decided on. So the
    guardian stops the motors in time whether the camera stalls or the loop does."""

    def __init__(self, rig: Rig) -> None:
        self.expires_s: float | None = None  # Of the order for this tick. None while disarmed.
        self._rig = rig
        self._patience_s = patience_s(rig.robot)
        self._latency_s = rig.robot.camera.facts.latency_s
        self._frame: Frame | None = None
        self._frozen_s = 0.0
        self._ticks_behind = 0
        self._looked_s = self._watching_since_s = -math.inf

    def await_fresh_frame(self) -> None:
        """The newest frame may show where the robot was before it was carried here."""
        began_s = self._rig.clock.now()
        while self._latest().captured_s < began_s:
            if self._rig.clock.now() > began_s + DISARMED_STALL_S:
                raise _stalled(DISARMED_STALL_S)
            self._rig.guard.wait(_GLANCE_S)

    def look(self, due_s: float, now_s: float, *, armed: bool) -> Frame:
        """This tick's frame, if the last order still stands and the next can be given."""
        frame = self._latest()
        if self.expires_s is not None and now_s >= self.expires_s:
            if due_s >= self.expires_s:
                raise _stalled(self._patience_s)
            raise FaultError(
                "overrun", f"A tick came {now_s - due_s:.2f} s late. Close other programs."
            )
        if now_s - self._looked_s > DISARMED_STALL_S / 2:
            self._watching_since_s = now_s  # This process stood still, and the camera with it.
        self._looked_s = now_s
        arrived_s = min(frame.captured_s + self._latency_s, now_s)
        self.expires_s = arrived_s + self._patience_s if armed else None
        if self.expires_s is not None and now_s >= self.expires_s:
            raise _stalled(self._patience_s)
        if now_s - max(arrived_s, self._watching_since_s) > DISARMED_STALL_S:
            raise _stalled(DISARMED_STALL_S)
        return frame

    def check_picture(self, frame: Frame, *, driving: bool) -> None:
        """A real sensor's noise changes every frame, except in the mean that is a lone pixel."""
        before, self._frame = self._frame, frame
        if before is None or frame.image.size == 3:
            return
        if frame is not before and not np.array_equal(frame.image, before.image):
            self._frozen_s = 0.0
        elif driving:
            self._frozen_s += 1 / self._rig.robot.switching.tick_hz
        if self._frozen_s > (limit_s := self._rig.robot.limits.frozen_picture_s):
            raise FaultError(
                "frozen-picture",
                f"The picture did not change in {limit_s:g} s of driving. Check the lens cap and "
                "the light, and plug the camera in again.",
            )

    def check_pace(self, *, behind: bool) -> None:
        self._ticks_behind = self._ticks_behind + 1 if behind and self.expires_s else 0
        if self._ticks_behind >= MAX_TICKS_BEHIND:
            raise FaultError("overrun", "This computer cannot keep up with the clock.")

    def _latest(self) -> Frame:
        try:
            return self._rig.camera.latest()
        except DeviceError as error:
            raise FaultError("camera-lost", str(error)) from None


def _stalled(seconds: float) -> FaultError:
    return FaultError(
        "camera-stalled",
        f"The camera sent no new picture for {seconds:.2f} s. Check its cable; in dim light a "
        "webcam slows down.",
    )
