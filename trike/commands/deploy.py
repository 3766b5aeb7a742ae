"""`trike deploy`: run a Netlist on the robot."""

from pathlib import Path
from typing import Annotated

import typer

from trike.cockpit.options import CockpitAtOption, CockpitOption
from trike.terminal import JsonOption, RobotOption, finish, progress

_UNFAMILIAR = "The pictures are, or have been, unlike those that the Netlist was evolved from."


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
    with_cockpit: CockpitOption = False,
    cockpit_at: CockpitAtOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a Netlist on the robot, and log every tick."""
    from controller.documents import claim_folder
    from deploy.preflight import fit_robot, require_safe_to_arm
    from deploy.rig import open_rig
    from robot.embodiment import read_netlist
    from trike import running
    from trike.asking import answers
    from trike.cockpit.scene import Scene
    from trike.deploying import Deployment, new_log_folder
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
    deployment = Deployment(netlist, netlist_file)
    title = f"{'dry run of' if dry_run else 'deploy'} {netlist_file.name}"
    with (
        running.open_cockpit(with_cockpit, cockpit_at, title, netlist) as cockpit,
        open_rig(robot) as rig,
    ):
        if cockpit:
            cockpit.watch(Scene.of(rig))
            cockpit.warning = lambda: _UNFAMILIAR if deployment.lookout.has_warned else ""
        deployment.ready_camera(rig)
        plan = f"The robot will drive for up to {seconds:g} s."
        if cockpit:
            agreed = yes or bool(cockpit.ask("No relay will close." if dry_run else plan, "Start"))
        else:
            agreed = yes or dry_run or answers("y", f"{plan} Arm it? [y/N]", "give --yes")
        if not agreed:
            summary = {"ticks": 0, "stopped_by": "declined"}
            finish(summary, "Not armed.", as_json=as_json, succeeded=False)
        folder = out or new_log_folder()
        outcome, log = deployment.run(rig, seconds, folder, dry_run=dry_run, teach=True)
    if taught := deployment.taught_file:
        progress.print(f"To keep what it was taught, deploy {taught}")
    more = {"unfamiliar_pictures": deployment.lookout.has_warned, "taught": taught and str(taught)}
    running.finish_run(outcome, [log], log.folder, as_json=as_json, more=more)
