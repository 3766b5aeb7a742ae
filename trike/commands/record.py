"""`trike record`: capture the images that a controller is evolved from."""

from pathlib import Path
from typing import Annotated

import typer

from trike.cockpit.options import CockpitAtOption, CockpitOption
from trike.terminal import JsonOption, RobotOption, finish


def record(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")],
    robot_file: RobotOption = None,
    surfaces: Annotated[
        str,
        typer.Option(help="The surfaces to be guided through or to label while driving, or all."),
    ] = "floor,wall,shadow,obstacle,light",
    drive: Annotated[
        bool, typer.Option("--drive", help="Drive with the keys instead of being guided.")
    ] = False,
    label: Annotated[
        str | None, typer.Option(help="Record only this surface, with no questions.")
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(help="The length of each take, or of the drive.")
    ] = None,
    like: Annotated[
        Path | None, typer.Option(help="Use the exposure and white balance of this recording.")
    ] = None,
    with_cockpit: CockpitOption = False,
    cockpit_at: CockpitAtOption = None,
    as_json: JsonOption = False,
) -> None:
    """Record what the robot sees: guided surface by surface, or while you drive it."""
    from controller.documents import BadInputError, claim_folder
    from deploy.keyboard import has_keyboard
    from deploy.preflight import require_safe_to_arm
    from deploy.rig import open_rig
    from robot.recordings import open_recording
    from robot.recordings.labels import SURFACES
    from trike import running, takes
    from trike.robot_file import naming, read_robot_file

    running.require_duration(seconds)
    named = SURFACES if surfaces.strip().lower() == "all" else surfaces.split(",")
    labels = takes.read_labels("--surfaces", named)
    label = None if label is None else takes.read_labels("--label", [label])[0]
    robot, source = read_robot_file(robot_file)
    if drive:
        if not (with_cockpit or cockpit_at or has_keyboard()):
            raise BadInputError("--drive: needs a terminal or --cockpit; over SSH, use `ssh -t`")
        with naming(source):
            require_safe_to_arm(robot)
    settings = open_recording(like).camera_settings if like else {}
    if like and not settings:
        raise BadInputError(f"{like}: camera_settings: this recording has none")
    claim_folder(folder)
    choices = list(dict.fromkeys([*labels, *([label] if label else [])])) if drive else []
    with (
        running.open_cockpit(
            with_cockpit, cockpit_at, f"record {folder}", None, choices
        ) as cockpit,
        open_rig(robot) as rig,
    ):
        session = takes.Takes(rig, folder, cockpit)
        try:
            session.hold_exposure(settings, guided=not (drive or label))
            if drive:
                outcome = session.drive(labels, label, seconds)
            elif label:
                outcome = session.show_one(label, seconds)
            else:
                outcome = session.guide(labels, seconds)
        except takes.DeclinedError:
            summary = {"ticks": 0, "stopped_by": "declined"}
            finish(summary, "Nothing was recorded.", as_json=as_json, succeeded=False)
    running.finish_run(outcome, session.logs, folder, as_json=as_json, needs_log=True)
