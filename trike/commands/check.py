"""`trike check`: test or calibrate the robot, and correct robot.toml to match it."""

import json
from typing import Annotated

import typer

from trike.terminal import JsonOption, RobotOption, finish


def check(
    robot_file: RobotOption = None,
    no_motors: Annotated[
        bool, typer.Option("--no-motors", help="Only open the devices and measure the frame rate.")
    ] = False,
    calibrate: Annotated[
        bool, typer.Option("--calibrate", help="Measure the body and camera, with a tape measure.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Test the relays, switches, cut-offs and camera with the wheels raised, or calibrate."""
    from controller.documents import BadInputError
    from deploy.checkup.checkup import CheckFailedError
    from deploy.preflight import require_safe_to_arm
    from trike import checking
    from trike.robot_file import naming, read_robot_file

    if calibrate and no_motors:
        raise BadInputError("--calibrate: drives the robot, so cannot go with --no-motors")
    robot, path = read_robot_file(robot_file)
    if not no_motors:
        with naming(path):
            require_safe_to_arm(robot)
    findings, failure = dict[str, object](), None
    try:
        if not (calibrate and checking.was_checked()):
            robot = checking.check_robot(robot, path, findings, with_motors=not no_motors)
        if calibrate:
            failure = checking.calibrate_robot(robot, path, findings)
    except CheckFailedError as error:
        failure = str(error)
    finish(
        {**findings, "failure": failure},
        *(f"{name}: {json.dumps(found)}" for name, found in findings.items()),
        f"Failed. {failure}" if failure else "Passed.",
        as_json=as_json,
        succeeded=failure is None,
    )
