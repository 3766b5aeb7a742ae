"""`trike preview`: a stage as a picture."""

from pathlib import Path
from typing import Annotated

import typer

from trike.terminal import JsonOption, RobotOption, SeedOption, finish


def preview(
    stage: Annotated[str, typer.Argument(metavar="STAGE", help="A stage, or one of its drills.")],
    schedule: Annotated[
        str, typer.Option(metavar="NAME_OR_FILE", help="A built-in schedule or a TOML file.")
    ] = "default",
    paths: Annotated[
        list[Path] | None, typer.Option("--recording", help="Take the looks from here.")
    ] = None,
    robot_file: RobotOption = None,
    out: Annotated[Path, typer.Option(help="A PNG file. One that exists is replaced.")] = Path(
        "preview.png"
    ),
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Draw a stage's trials from above, with what the robot's camera sees in them."""
    import math

    from controller.documents import BadInputError, blaming
    from evolve.schedule import SENSORS, STEERING, read_schedule
    from robot.recordings import open_recording
    from robot.retina import parse_size
    from sim.looks.builtin import unrecorded
    from sim.looks.extraction import survey_recordings
    from sim.looks.looks import Looks
    from trike import jobs
    from trike.report.parts import plain_plots
    from trike.stage_picture import stage_figure

    if out.suffix.lower() != ".png":
        raise BadInputError(f"--out: {out} must end in .png")
    steps = read_schedule(schedule).stages
    known = {own.name: (step, own) for step in steps for own in (step, *step.drills)}
    if stage not in known:
        raise BadInputError(f"{schedule}: stages: has no {stage!r} among: {', '.join(known)}")
    (step, chosen), recordings = known[stage], [open_recording(path) for path in paths or []]
    robot = jobs.choose_robot(robot_file, recordings)
    looks = survey_recordings(recordings, robot).looks if recordings else Looks()
    abilities = {a for s in jobs.steps_until(steps, step.name) for a in s.abilities(robot)}
    levels = [parse_size(level) for level in sorted(abilities - {*SENSORS, STEERING})]
    retina = max(levels, key=math.prod, default=(1, 1))
    with plain_plots(), blaming(out):
        stage_figure(chosen, robot, looks, retina, seed).savefig(out, dpi=100)
    built_in = unrecorded(looks, chosen.surfaces)
    finish(
        {"picture": str(out), "built_in": built_in},
        *[f"In a built-in look: {', '.join(built_in)}"] * bool(built_in),
        f"Saved {out}",
        as_json=as_json,
    )
