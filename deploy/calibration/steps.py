"""The steps of a calibration. Each uses what those before it have found."""

from collections.abc import Callable

from deploy.calibration.camera import measure_camera
from deploy.calibration.light import prove_light_sensor
from deploy.calibration.motion import measure_speeds, measure_turning
from deploy.calibration.sitting import Sitting
from deploy.calibration.user import SkippedError
from deploy.preflight import measure_frame_rate_hz
from robot.calibration import PoorFitError
from robot.description import LIGHT_SWITCHES

_SKIPPED = "skipped"


def calibrate(sitting: Sitting) -> str | None:
    """Returns what failed and was given up, if anything. A fault raises CheckFailedError."""
    left_out, failures = sitting.left_out, []
    steps = {
        "footprint": _measure_footprint,
        "camera": measure_camera,
        "frame rate": _measure_frame_rate,
        "speeds": measure_speeds,
        "turning": measure_turning,
        "light sensor": prove_light_sensor,
    }
    if not sitting.has_pictures:
        left_out["tilt and view"] = left_out["turning"] = "the camera gives one pixel"
    if not set(LIGHT_SWITCHES) & set(sitting.robot.switches):
        left_out["light sensor"] = "none is fitted"
    for name, step in steps.items():
        if name not in left_out and (reason := _attempt(step, sitting)):
            left_out[name] = reason
            failures += [] if reason == _SKIPPED else [f"{name}: {reason}"]
    return " ".join(failures) or None


def _attempt(step: Callable[[Sitting], None], sitting: Sitting) -> str | None:
    """Until it works, or else returns why the user gave up."""
    problem = ""
    while True:
        try:
            if problem:
                sitting.user.do("try-again", f"{problem} This step starts again, or S skips it.")
            step(sitting)
            return None
        except PoorFitError as error:
            problem = str(error)
        except SkippedError:
            return problem or _SKIPPED


def _measure_footprint(sitting: Sitting) -> None:
    question = "How far is it from the middle of the axle to the robot's farthest edge or bumper?"
    radius_m = sitting.user.measure_m("radius", question, (0.02, 1), (0.04, 0.4))
    sitting.correct("body", radius_m=radius_m)


def _measure_frame_rate(sitting: Sitting) -> None:
    sitting.correct("camera", frame_rate_hz=round(measure_frame_rate_hz(sitting.rig, 3), 1))
