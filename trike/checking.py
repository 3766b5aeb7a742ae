"""The check and the calibration, joined to the terminal and to robot.toml."""

import functools
from pathlib import Path

import deploy.rig
from deploy.calibration.sitting import Sitting
from deploy.calibration.steps import calibrate
from deploy.calibration.user import User
from deploy.checkup.checkup import Checkup
from robot.description import Robot
from trike.asking import answers, ask
from trike.robot_file import update_robot_file
from trike.running import warn_of_danger
from trike.terminal import progress

_NEEDS_A_PERSON = "calibration needs someone at the terminal"


def check_robot(
    robot: Robot, path: Path, findings: dict[str, object], *, with_motors: bool
) -> Robot:
    checkup = Checkup(
        robot,
        deploy.rig.open_rig,
        ask=lambda question: ask(question, "give --no-motors").lower(),
        save=functools.partial(update_robot_file, path),
        on_ending=warn_of_danger,
        findings=findings,
    )
    checkup.run(with_motors=with_motors)
    return checkup.robot


def was_checked() -> bool:
    """Wrong wiring must be found with the wheels raised, not on the floor."""
    question = "Has `trike check` passed with this wiring? If not, it comes first. [y/N]"
    return answers("y", question, _NEEDS_A_PERSON)


def calibrate_robot(robot: Robot, path: Path, findings: dict[str, object]) -> str | None:
    progress.print(
        "Put the robot on the arena's floor with motor power on, and keep the cut-off in reach.\n"
        "Type lengths in cm, or with a unit (mm, m, in, ft). S skips a step. Ctrl-C ends, and "
        "keeps what was measured."
    )
    user = User(lambda prompt: ask(prompt.text, _NEEDS_A_PERSON))
    with deploy.rig.open_rig(robot) as rig:
        save = functools.partial(update_robot_file, path)
        sitting = Sitting(rig, user, save, warn_of_danger, findings)
        findings["not_measured"] = sitting.left_out
        return calibrate(sitting)
