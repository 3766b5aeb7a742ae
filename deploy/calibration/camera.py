"""The camera's height, tilt and field of view."""

from deploy.calibration.sitting import Sitting
from robot.calibration import PoorFitError
from robot.calibration.aiming import (
    Sighting,
    Spot,
    find_disc,
    fit_view,
    mean_picture,
    spot_seen_at,
)
from robot.calibration.lengths import in_cm
from robot.calibration.pinhole import Array

_LOOK_S = 1.0
_FIRST_TRIES = (2.2, 4.0, 1.0)  # Ahead, in heights of the lens: one is in any camera's view.
_PLACES_IN_PICTURE = ((-0.6, 0.5), (0.6, 0.5), (0.6, -0.5), (-0.6, -0.5), (0.0, 0.8))
_LEAST_SIGHTINGS = 4


def measure_camera(sitting: Sitting) -> None:
    user = sitting.user
    question = "How high is the middle of the lens above the floor?"
    height_m = user.measure_m("lens-height", question, (0.01, 2), (0.03, 0.6))
    sitting.correct("camera", height_m=height_m)
    if not sitting.has_pictures:
        return
    question = (
        f"Find or cut a flat, matt disc about {in_cm(round(height_m, 2))} across, in a colour "
        "unlike the floor. How wide is it?"
    )
    radius_m = user.measure_m("disc-width", question, (0.01, 2), (height_m / 2, 2 * height_m)) / 2
    user.do(
        "bare-floor",
        "Face the robot to open floor, with the disc out of its sight. Lay the tape straight "
        "ahead from the point under the lens. Leave both there, and stand behind the robot.",
    )
    sitting.rig.lock_camera()
    bare_floor, least_m = _look(sitting), sitting.robot.body.radius_m + radius_m

    def sight(spot: Spot) -> list[Sighting]:
        side = f"{in_cm(abs(spot.left_m))} to the robot's {'left' if spot.left_m > 0 else 'right'}"
        where = f"{in_cm(spot.ahead_m)} ahead, {side if spot.left_m else 'on the line'}"
        user.do("lay-disc", f"Lay the disc with its middle {where}, and stand back.", spot)
        cover = find_disc(_look(sitting), bare_floor)
        return [] if cover is None else [Sighting(spot, cover)]

    tries = (Spot(round(max(heights * height_m, least_m), 2), 0) for heights in _FIRST_TRIES)
    sightings = next(filter(None, map(sight, tries)), list[Sighting]())
    for place in _PLACES_IN_PICTURE if sightings else ():
        view = fit_view(sightings, height_m, radius_m)
        sightings += sight(spot_seen_at(view, height_m, *place, least_m))
    if len(sightings) < _LEAST_SIGHTINGS:
        raise PoorFitError(
            "The camera did not see the disc. Use one that stands out more, and check that the "
            "camera looks down at the floor."
        )
    angles = fit_view(sightings, height_m, radius_m)._asdict()
    sitting.correct("camera", **{name: round(angle, 1) for name, angle in angles.items()})


def _look(sitting: Sitting) -> Array:
    """The first half is let pass, as a delayed picture may still show the user's hand."""
    seen = sitting.watch(2 * _LOOK_S)
    return mean_picture([senses.frame.image for senses in seen if senses.time_s >= _LOOK_S])
