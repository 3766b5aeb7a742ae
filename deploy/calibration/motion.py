"""Speeds and mismatch from drives that the user measures; the rest from spins that it watches."""

import math
from statistics import fmean

import numpy as np

from deploy.calibration.sitting import Moment, Sitting, bursts_s
from deploy.calibration.user import Span
from robot.calibration.lengths import in_cm
from robot.calibration.pinhole import View
from robot.calibration.rolling import arc_length_m, curvature_of, right_to_left_ratio
from robot.calibration.spinning import Spin, fit_spin
from robot.wiring import STOPPED, MotorStates

_TRIAL_S = 1.0
_DRIVE_RADII, _LONGEST_DRIVE_M, _DRIVE_S = 8, 1.0, (1.0, 6.0)
_TURNS, _SPIN_S = 3, (6.0, 60.0)
_SHORT_BURSTS, _BURST_S, _REST_S = 3, 1.3, 2.0
_DISTANCE = (
    "When it has stopped: how far is the middle of its axle from the mark, as the crow flies?"
)


def measure_speeds(sitting: Sitting) -> None:
    body, user = sitting.robot.body, sitting.user
    question = "How far apart are the driven wheels, from the middle of one tyre to the other's?"
    widest_m = 2 * body.radius_m
    base_m = user.measure_m("wheel-base", question, (0.02, 2), (widest_m / 3, 1.1 * widest_m))

    # A short drive first, to learn how long a drive fits in the room.
    rough_m_s = _roll(sitting, 1, _TRIAL_S, "", (0.04, 0.6))[0] / _TRIAL_S
    seconds = min(_DRIVE_RADII * body.radius_m, _LONGEST_DRIVE_M) / rough_m_s
    seconds = float(np.clip(round(seconds, 1), *_DRIVE_S))
    about_m = rough_m_s * seconds
    about = f", about {in_cm(round(about_m, 1))}"
    chord_m, driven_s = _roll(sitting, 1, seconds, about, (0.7 * about_m, 1.5 * about_m))
    question = "How far is it from the line, and on which side as the robot faced (4 cm left)?"
    left_m = user.measure_m("sideways", question, (-chord_m, chord_m), (-chord_m / 2, chord_m / 2))
    curvature = curvature_of(chord_m, left_m)
    speed_m_s = arc_length_m(chord_m, curvature) / driven_s

    seconds = min(seconds, sitting.robot.limits.reverse_s / 2)
    about_m = speed_m_s * seconds
    chord_m, driven_s = _roll(sitting, -1, seconds, "", (0.5 * about_m, 1.3 * about_m))
    sitting.correct(
        "body",
        wheel_base_m=base_m,
        speed_m_s=speed_m_s,
        reverse_speed_ratio=arc_length_m(chord_m, curvature) / driven_s / speed_m_s,
        right_to_left_ratio=right_to_left_ratio(curvature, base_m),
    )


def measure_turning(sitting: Sitting) -> None:
    """The wheel base becomes the one that gives the real turn rate, slip included."""
    robot, body, camera = sitting.robot, sitting.robot.body, sitting.robot.camera
    rims_m_s = body.speed_m_s * (1 + body.reverse_speed_ratio)
    expected_rad_s = rims_m_s / body.wheel_base_m
    seconds = float(np.clip(_TURNS * math.tau / expected_rad_s, *_SPIN_S))
    in_all_s = 2 * (seconds + _REST_S + _SHORT_BURSTS * (_BURST_S + _REST_S))
    sitting.user.do(
        "spin",
        "Put the robot on open floor, with a few unlike things standing around it out of reach. "
        f"It will spin each way, with stops, for {in_all_s:.0f} s in all. Mind its cables.",
    )
    sitting.rig.lock_camera()
    view = View(camera.tilt_deg, camera.horizontal_view_deg, camera.vertical_view_deg)
    spins = {way: sitting.drive(_bursts((-way, way), seconds)) for way in (1, -1)}
    fits = [fit_spin(_as_spin(spins[way]), view, way * expected_rad_s) for way in spins]

    rate_rad_s = fmean(abs(fit.rate_rad_s) for fit in fits)
    base_m, lag_s = rims_m_s / rate_rad_s, fmean(fit.lag_s for fit in fits)
    ratio = body.right_to_left_ratio
    curvature = 2 * (ratio - 1) / (ratio + 1) / body.wheel_base_m
    ratio = right_to_left_ratio(curvature, base_m)
    sitting.correct("body", wheel_base_m=base_m, motor_lag_s=lag_s, right_to_left_ratio=ratio)

    stamped_age_s = fmean(m.clock_s - m.senses.frame.captured_s for m in _new_frames(spins[1]))
    age_s = stamped_age_s + fmean(fit.delay_s for fit in fits) - robot.write_time_s
    period_s = 1 / min(robot.frame_rate_hz, robot.switching.tick_hz)
    sitting.correct("camera", delay_s=round(max(age_s - period_s, 0.0), 2))
    sitting.findings |= {
        "turn_rate_deg_s": round(math.degrees(rate_rad_s), 1),
        "stopping_distance_m": round(body.speed_m_s * lag_s, 3),
        "frame_age_s": round(age_s, 2),
    }


def _roll(
    sitting: Sitting, way: int, seconds: float, about: str, likely: Span
) -> tuple[float, float]:
    """How far from its start the robot ends, and for how long it drove."""
    sitting.user.do(
        "line-up",
        "Put the middle of the robot's axle over a mark, facing along a straight line. It will "
        f"drive {'FORWARD' if way > 0 else 'BACKWARD'} for {seconds:g} s{about}.",
    )
    [(on_s, off_s)] = bursts_s(sitting.drive([((way, way), seconds)]))
    possible = (0.01 * seconds, 2 * seconds)
    return sitting.user.measure_m("distance", _DISTANCE, possible, likely), off_s - on_s


def _bursts(move: MotorStates, first_s: float) -> list[tuple[MotorStates, float]]:
    lengths_s = [first_s, *[_BURST_S] * _SHORT_BURSTS]
    return [part for seconds in lengths_s for part in ((move, seconds), (STOPPED, _REST_S))]


def _new_frames(moments: list[Moment]) -> list[Moment]:
    """The first tick to use each frame."""
    return list({moment.senses.frame.number: moment for moment in moments[::-1]}.values())[::-1]


def _as_spin(moments: list[Moment]) -> Spin:
    frames = [moment.senses.frame for moment in _new_frames(moments)]
    times_s = np.array([frame.captured_s for frame in frames])
    return Spin([frame.image for frame in frames], times_s, bursts_s(moments))
