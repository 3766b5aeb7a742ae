"""`trike arena`: what to build for a schedule."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from trike.terminal import JsonOption, RobotOption, SeedOption, UntilOption, finish


class PaperName(StrEnum):
    A4 = "a4"
    LETTER = "letter"


def arena(
    schedule: Annotated[
        str, typer.Option(metavar="NAME_OR_FILE", help="A built-in schedule or a TOML file.")
    ] = "default",
    until: UntilOption = None,
    robot_file: RobotOption = None,
    paper: Annotated[PaperName, typer.Option(case_sensitive=False)] = PaperName.A4,
    out: Annotated[Path | None, typer.Option(help="A new folder. Default: arena.")] = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Say what to build: materials, floor plans, and props to print at true scale."""
    from controller.documents import BadInputError, claim_folder, unused_folder
    from evolve.problem import FINAL
    from evolve.schedule import read_schedule
    from sim.looks.looks import Looks
    from sim.stage import Scale
    from sim.trial import TrialKey, draw_trial
    from trike.arena.materials import Material, list_materials
    from trike.arena.paper import PAPERS, as_pdf
    from trike.arena.plans import plan_pages
    from trike.arena.props import MOST_TILES, is_printable, list_props, prop_pages
    from trike.jobs import choose_robot, steps_until
    from trike.report.parts import Table, write_new

    chosen, robot, sheet = read_schedule(schedule), choose_robot(robot_file, ()), PAPERS[paper]
    wanted = steps_until(chosen.stages, until)
    steps = [step for step in wanted if not step.lacking(robot)]
    if not steps:
        raise BadInputError(f"{schedule}: stages: has none that this robot could do in an arena")
    # The first of the trials that `trike evaluate --on robot` asks for.
    key = TrialKey(seed, FINAL, 0)
    trials = [draw_trial(step, robot, Looks(), key) for step in steps]
    materials, props = list_materials(steps, Scale.of(robot.body)), list_props(trials, robot.body)
    notes = [
        f"Left out: {step.name}, which needs {' and '.join(step.lacking(robot))}."
        for step in wanted
        if step.lacking(robot)
    ] + [
        f"Not printed, since it would take over {MOST_TILES} pages: {prop.name}."
        for prop in props
        if not is_printable(prop, sheet)
    ]
    files = {
        "materials.csv": Table(Material._fields, materials).as_csv(),
        "plans.pdf": as_pdf(plan_pages(trials, robot.body, materials, notes, sheet)),
    }
    if printable := [prop for prop in props if is_printable(prop, sheet)]:
        files["props.pdf"] = as_pdf(prop_pages(printable, sheet))
    out = out or unused_folder(Path(), "arena")
    claim_folder(out)
    for name, content in files.items():
        write_new(out / name, content)
    summary = {
        "files": [str(out / name) for name in files],
        "stages": {t.stage.name: {"arena_m": t.layout.arena_m} for t in trials},
        "materials": [material._asdict() for material in materials],
        "notes": notes,
    }
    lines = [f"{m.quantity} x {m.item}, {m.size}: {m.make}" for m in materials]
    finish(summary, *lines, *notes, f"Saved {', '.join(files)} in {out}", as_json=as_json)
