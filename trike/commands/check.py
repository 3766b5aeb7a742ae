"""`trike check`: test the robot, and correct robot.toml to match it."""

import json
from typing import Annotated

import typer

from trike.terminal import JsonOption, RobotOption, finish


def check(
    robot_file: RobotOption = None,
    no_motors: Annotated[
        bool, typer.Option("--no-motors", help="Only open the devices and measure the frame rate.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Test the relays, switches, cut-offs and camera, with the wheels raised."""
    from deploy.checkup.checkup import CheckFailedError, Checkup
    from deploy.preflight import require_safe_to_arm
    from deploy.rig import open_rig
    from trike.asking import ask
    from trike.robot_file import naming, read_robot_file, update_robot_file
    from trike.running import warn_of_danger

    robot, path = read_robot_file(robot_file)
    if not no_motors:
        with naming(path):
            require_safe_to_arm(robot)
    checkup = Checkup(
        robot,
        open_rig,
        ask=lambda question: ask(question, "give --no-motors").lower(),
        save=lambda corrected: update_robot_file(path, corrected),
        on_ending=warn_of_danger,
    )
    failure = None
    try:
        checkup.run(with_motors=not no_motors)
    except CheckFailedError as error:
        failure = str(error)
    finish(
        {**checkup.findings, "failure": failure},
        *(f"{name}: {json.dumps(found)}" for name, found in checkup.findings.items()),
        f"Failed. {failure}" if failure else "Passed.",
        as_json=as_json,
        succeeded=failure is None,
    )
