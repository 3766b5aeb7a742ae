"""What must be true before the robot is armed."""

from collections.abc import Callable
from operator import attrgetter
from pathlib import Path

from controller.documents import BadInputError
from controller.netlist import Netlist
from controller.trace import follows_trace
from deploy.faults import STOP_WITHIN_S, blaming_device, patience_s
from deploy.rig import Rig
from robot.description import SWITCHES, Robot
from robot.embodiment import Embodiment

MAX_SIZE_RATIO = 1.25
MAX_TILT_DIFFERENCE_DEG = 10.0
MIN_FRAME_RATE_SHARE = 0.6
_SIZES = {
    "body": ("radius_m", "wheel_base_m", "speed_m_s"),
    "camera": ("height_m", "horizontal_view_deg", "vertical_view_deg"),
}
_CURE = "evolve a Netlist for this robot"
Look = Callable[[Rig], None]


def require_safe_to_arm(robot: Robot) -> None:
    facts = robot.board.facts
    if facts.expires_s is None and not robot.board.accept_no_watchdog:
        raise BadInputError(
            f"board.accept_no_watchdog: the {facts.title} keeps the motors running if its cable "
            "is pulled or the computer dies. Fit a hand cut-off, then set accept_no_watchdog = "
            "true under [board]"
        )
    _require_quick_enough(robot, robot.frame_rate_hz)


def fit_robot(robot: Robot, netlist: Netlist, name: Path | str = "the Netlist") -> Robot:
    """The robot with the Netlist's clock and switching rules, if it is the kind it evolved for."""
    embodiment = Embodiment.of(netlist)
    faults = [
        *_body_faults(robot, embodiment.description),
        *_sense_faults(robot, netlist, embodiment),
    ]
    if faults:
        raise BadInputError(f"does not fit {name}: {'; '.join(faults)}; {_CURE}")
    if not follows_trace(netlist):
        raise BadInputError(
            f"trace: {name} does not answer as it did when it was made. If you edited it on "
            "purpose, set its trace to null"
        )
    return robot.replace(switching=embodiment.description.switching)


def prepare_camera(rig: Rig, netlist: Netlist, meanwhile: Look = lambda rig: None) -> list[str]:
    """Make the camera see as it did in the recordings. Returns what could not be restored.
    `meanwhile` may look at its pictures while their rate is measured."""
    embodiment = Embodiment.of(netlist)
    wanted, evolved_for = embodiment.camera_settings, embodiment.description
    if wanted and rig.robot.camera.driver == evolved_for.camera.driver:
        rig.restore_camera(wanted)
    elif wanted:
        rig.lock_camera()
    rate_hz = measure_frame_rate_hz(rig, 1, meanwhile)
    needed_hz = min(evolved_for.frame_rate_hz, evolved_for.switching.tick_hz)
    if rate_hz < MIN_FRAME_RATE_SHARE * needed_hz:
        raise BadInputError(
            f"camera: gives {rate_hz:.1f} frames/s, but the Netlist evolved with {needed_hz:g}; "
            f"add light, or run `trike check` and {_CURE}"
        )
    _require_quick_enough(rig.robot, rate_hz)
    return [name for name, value in wanted.items() if rig.camera_settings.get(name) != value]


def measure_frame_rate_hz(rig: Rig, seconds: float, meanwhile: Look = lambda rig: None) -> float:
    with blaming_device("camera"):
        first, end_s = rig.camera.latest(), rig.clock.now() + seconds
        meanwhile(rig)
        rig.guard.wait(max(end_s - rig.clock.now(), 0))
        last = rig.camera.latest()
    if last is first:
        raise BadInputError(f"camera: sent no picture in {seconds:g} s; check its cable")
    return (last.number - first.number) / (last.captured_s - first.captured_s)


def _require_quick_enough(robot: Robot, frame_rate_hz: float) -> None:
    tick_hz = robot.switching.tick_hz
    if 1 / tick_hz + 1 / frame_rate_hz >= patience_s(robot):
        raise BadInputError(
            f"switching.tick_hz: at {tick_hz:g} ticks/s and {frame_rate_hz:.1f} frames/s this "
            f"board cannot stop the motors within {STOP_WITHIN_S:g} s of a stall; a tick and a "
            f"frame together must take under {patience_s(robot):.2f} s"
        )


def _body_faults(robot: Robot, evolved_for: Robot) -> list[str]:
    def values(section: str, field: str) -> tuple[float, float]:
        value_in = attrgetter(f"{section}.{field}")
        return value_in(robot), value_in(evolved_for)

    misfits = [
        (section, field)
        for section, fields in _SIZES.items()
        for field in fields
        if max(values(section, field)) > MAX_SIZE_RATIO * min(values(section, field))
    ]
    if abs(robot.camera.tilt_deg - evolved_for.camera.tilt_deg) > MAX_TILT_DIFFERENCE_DEG:
        misfits.append(("camera", "tilt_deg"))
    for field in ("hold_s", "rest_s"):  # They protect the relays, so a Netlist cannot cut them.
        ours, theirs = values("switching", field)
        if ours > theirs:
            misfits.append(("switching", field))
    return [
        "{}.{}: is {:g}, but the Netlist evolved with {:g}".format(*misfit, *values(*misfit))
        for misfit in misfits
    ]


def _sense_faults(robot: Robot, netlist: Netlist, embodiment: Embodiment) -> list[str]:
    used = {connection.source for connection in netlist.connections}
    faults = [
        f"inputs.{switch}: is not wired, but the Netlist reads it"
        for switch in SWITCHES
        if switch in used and switch not in robot.switches
    ]
    columns, rows = robot.finest_retina
    return faults + [
        f"camera.driver: gives {columns}x{rows} pixels, but the Netlist reads "
        f"{level.columns}x{level.rows}"
        for level in embodiment.retina.levels
        if (level.columns > columns or level.rows > rows) and used & set(level.input_names)
    ]
