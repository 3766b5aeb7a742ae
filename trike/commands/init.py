"""`trike init`: find the devices and write robot.toml."""

from pathlib import Path
from typing import Annotated

import typer

from trike.terminal import JsonOption, finish


def init(
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("robot.toml"),
    camera: Annotated[
        str | None, typer.Option(help="webcam, cmucam1, cmucam2 or cmucam4. Default: ask.")
    ] = None,
    camera_port: Annotated[
        str | None,
        typer.Option("--camera-port", "--camera-device", help="Its port, index or path."),
    ] = None,
    board: Annotated[
        str | None,
        typer.Option(help="arduino, modbus, k8055, lcus, hidrelay or gpio. Default: ask."),
    ] = None,
    board_port: Annotated[
        str | None, typer.Option("--board-port", "--board-device", help="Its port, address or id.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Find the camera and the board, and write a commented robot.toml. Sends nothing to either."""
    from controller.documents import BadInputError, write_atomically
    from robot.description import Robot
    from trike.choosing import DeviceChooser
    from trike.robot_template import commented_toml

    if out.exists():
        raise BadInputError(f"{out}: exists; edit it, or name a new file with --out")
    chooser = DeviceChooser()
    sections = {
        "camera": chooser.choose("camera", camera, camera_port),
        "board": chooser.choose("board", board, board_port),
    }
    robot = Robot.parse(sections, out)
    write_atomically(out, commented_toml(robot))
    advice = [f"Wrote {out}. Enter the robot's measurements there, then run `trike check`."]
    if robot.board.facts.expires_s is None:
        advice.append("This board has no watchdog: read about accept_no_watchdog in the file.")
    finish({"robot": str(out), **sections}, *advice, as_json=as_json)
