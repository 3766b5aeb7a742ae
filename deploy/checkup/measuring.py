"""How quickly the robot sees and answers."""

import numpy as np

from deploy.pilots import Script, Senses
from deploy.rig import Rig
from deploy.runtime import Outcome, Runtime, Snapshot
from drivers.cameras.camera import Frame
from robot.wiring import STOPPED, MotorStates

_STILL_S, _SPIN_S = 1.0, 1.5
_NOISE_FACTOR, _LEAST_CHANGE = 2.0, 1.0  # The second is in levels of 255.


def measure_delay_s(rig: Rig) -> tuple[Outcome, float | None]:
    """From the order to spin until the first tick whose picture shows it. None if none does."""
    snapshots: list[Snapshot] = []

    def spin(senses: Senses) -> MotorStates:
        return STOPPED if senses.time_s < _STILL_S else (1, -1)

    outcome = Runtime(rig, Script(spin)).run(_STILL_S + _SPIN_S, until=snapshots.append)
    still = [tick.senses.frame for tick in snapshots if tick.motors == STOPPED]
    moving = [tick.senses for tick in snapshots if tick.motors != STOPPED]
    if not moving:
        return outcome, None
    noise = max(_difference(frame, still[-1]) for frame in still)
    threshold = _NOISE_FACTOR * noise + _LEAST_CHANGE
    shown = (senses for senses in moving if _difference(senses.frame, still[-1]) > threshold)
    return outcome, next((senses.time_s - moving[0].time_s for senses in shown), None)


def _difference(frame: Frame, other: Frame) -> float:
    return float(np.abs(frame.image.astype(np.float32) - other.image).mean())
