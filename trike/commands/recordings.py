"""`trike recordings`: what a recording holds, and what is wrong with it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from trike.terminal import JsonOption, RobotOption, finish

if TYPE_CHECKING:
    from robot.recordings import Recording


def recordings(
    path: Annotated[Path, typer.Argument(help="A recording's folder, a video or a notes file.")],
    sheet: Annotated[
        Path | None,
        typer.Option(
            help="Show what was taken for each surface: in a .png file, or in an .html file "
            "where a click corrects it."
        ),
    ] = None,
    robot_file: RobotOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what a recording holds, and what is wrong with it."""
    from robot.description import Robot
    from robot.recordings import open_recording
    from sim.looks.extraction import survey_recordings
    from trike.inventory import describe_inventory, take_inventory
    from trike.robot_file import find_robot_file

    recording = open_recording(path)
    if sheet:
        _check_sheet_path(sheet, recording)
    if robot_file or not recording.robot:
        robot_file = find_robot_file(robot_file)
    robot = Robot.read_toml(robot_file) if robot_file else recording.robot or Robot()
    survey = survey_recordings([recording], robot)
    facts = take_inventory(recording, survey)
    lines = describe_inventory(facts)
    if sheet:
        from trike.review_page import write_page
        from trike.review_sheet import draw_sheet, survey_rows

        if sheet.suffix.lower() == ".png":
            draw_sheet(survey_rows(survey, robot), sheet)
        else:
            write_page(survey_rows(survey, robot, len(survey.usable)), path, sheet)
        facts["sheet"] = str(sheet)
        lines.append(f"sheet: {sheet}")
    finish(facts, *lines, as_json=as_json)


def _check_sheet_path(sheet: Path, recording: "Recording") -> None:
    from controller.documents import BadInputError

    if sheet.suffix.lower() not in (".png", ".html"):
        raise BadInputError(f"{sheet}: --sheet: must end in .png or .html")
    if sheet.resolve().is_relative_to(recording.path.resolve()):
        raise BadInputError(
            f"{sheet}: --sheet: must be outside the recording, where it could pass for a frame"
        )
