"""The light sensor gives two bits and no level, so its thresholds are set by hand and proved."""

from statistics import fmean

from deploy.calibration.sitting import Sitting
from deploy.calibration.user import Topic
from robot.calibration import PoorFitError
from robot.description import LIGHT_SWITCHES

_WATCH_S = 4.0
_PLACES: dict[Topic, tuple[str, str | None]] = {
    "ordinary-light": ("in the arena's ordinary light", None),
    "shadow": ("well inside the shadow", "dark"),
    "lit-patch": ("in the middle of the lit patch", "bright"),
}


def prove_light_sensor(sitting: Sitting) -> None:
    """Passes only on a whole round, since turning a threshold can spoil an earlier place."""
    fitted = [switch for switch in LIGHT_SWITCHES if switch in sitting.robot.switches]
    shares: dict[str, dict[str, float]] = {}
    for place, (where, active) in _PLACES.items():
        if active not in (None, *fitted):
            continue
        request = f"Put the robot {where}, and do not shade it. It stays still for {_WATCH_S:g} s."
        sitting.user.do(place, request)
        seen = sitting.watch(_WATCH_S)
        shares[place] = {s: round(fmean(each.switches[s] for each in seen), 2) for s in fitted}
        sitting.findings["light_sensor_share_on"] = shares
        for switch, share in shares[place].items():
            if share != (switch == active):
                sitting.correct("light_sensor", proved=())
                raise PoorFitError(
                    f"`{switch}` was on {share:.0%} of the time {where}. Leave the robot there, "
                    f"and turn that output's trimmer until it just stays "
                    f"{'on' if switch == active else 'off'}, then a little further."
                )
    sitting.correct("light_sensor", proved=tuple(fitted))
