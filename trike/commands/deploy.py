"""`trike deploy`: run a Netlist on the robot."""

import itertools
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from trike.terminal import JsonOption, RobotOption, finish, progress


def deploy(
    netlist_file: Annotated[Path, typer.Argument(metavar="NETLIST", help="From `trike evolve`.")],
    robot_file: RobotOption = None,
    seconds: Annotated[float, typer.Option(help="End the run after this long.")] = 600.0,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Sense, decide and log, but close no relay.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Skip the prompt before arming.")] = False,
    out: Annotated[
        Path | None, typer.Option(help="A new folder for the log. Default: logs/DATE-TIME.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run a Netlist on the robot, and log every tick."""
    from controller.documents import claim_folder
    from deploy.pilots import NetlistPilot
    from deploy.preflight import fit_robot, prepare_camera, require_safe_to_arm
    from deploy.rig import open_rig
    from deploy.runtime import Runtime
    from robot.embodiment import read_netlist
    from trike import running
    from trike.asking import answers
    from trike.robot_file import find_robot_file, naming, read_robot_file

    running.require_duration(seconds)
    netlist, embodiment = read_netlist(netlist_file)
    if find_robot_file(robot_file):
        robot, source = read_robot_file(robot_file)
    else:
        robot, source = embodiment.description, netlist_file
        progress.print(f"Robot: the one in {netlist_file}")
    with naming(source):
        robot = fit_robot(robot, netlist, netlist_file)
        if not dry_run:
            require_safe_to_arm(robot)
    if out:
        claim_folder(out)
    pilot = NetlistPilot(netlist)
    with open_rig(robot) as rig:
        if unrestored := prepare_camera(rig, netlist):
            progress.print(f"warning: not as in the recordings: camera {', '.join(unrestored)}")
        runtime = Runtime(rig, pilot, dry_run=dry_run)
        question = f"The robot will drive for up to {seconds:g} s. Arm it? [y/N]"
        if not (yes or dry_run or answers("y", question, "give --yes")):
            summary = {"ticks": 0, "stopped_by": "declined"}
            finish(summary, "Not armed.", as_json=as_json, succeeded=False)
        with rig.open_log(out or _new_log_folder(), "deploy", pilot.netlist_hash) as log:
            netlist.save(log.folder / "netlist.json")
            runtime.log = log
            with running.obeying_keys(runtime, rig):
                outcome = running.run_attended(runtime, seconds)
            running.warn_of_danger(rig, outcome)
    running.finish_run(outcome, [log], log.folder, as_json=as_json)


def _new_log_folder() -> Path:
    name = f"{datetime.now():%Y-%m-%d-%H%M%S}"
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return next(folder for name in names if not (folder := Path("logs", name)).exists())
