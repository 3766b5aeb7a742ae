"""`trike demo`: the whole loop, with no hardware."""

import functools
import shlex
import time
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from trike.limits import MAX_TRIALS
from trike.terminal import (
    JsonOption,
    RobotOption,
    RoomOption,
    SeedOption,
    finish,
    progress,
)

if TYPE_CHECKING:
    from robot.description import Robot
    from trike.stand_in import Builder

TRIALS_DRAWN = 3
STAGES_BY_DEFAULT = 4  # The rest take many minutes.
DEFAULT_TRIALS = {"virtual": TRIALS_DRAWN, "twin": 20}  # The twin's decide the exit status.


class StandIn(StrEnum):
    VIRTUAL = "virtual"
    TWIN = "twin"


StandInOption = Annotated[
    StandIn, typer.Option(help="The simulator's own robot, or the independent one in MuJoCo.")
]


def demo(
    out: Annotated[Path | None, typer.Option(help="A new folder. Default: trike-demo.")] = None,
    until: Annotated[
        str | None, typer.Option(metavar="STAGE", help="Stop after this stage. Default: light.")
    ] = None,
    on: StandInOption = StandIn.VIRTUAL,
    room: RoomOption = None,
    robot_file: RobotOption = None,
    trials: Annotated[
        int | None, typer.Option(min=1, max=MAX_TRIALS, help="Deployments for each stage.")
    ] = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Record from a virtual robot, evolve from its images, deploy, and draw its paths."""
    began_s = time.perf_counter()
    from controller.documents import claim_folder, unused_folder
    from deploy.preflight import require_safe_to_arm
    from evolve.run import NETLIST_FILE
    from evolve.schedule import read_schedule, with_drills
    from robot.recordings import open_recording
    from trike import evolving, jobs, stand_in
    from trike.paths_picture import draw_paths
    from trike.robot_file import naming, read_robot_file

    schedule, true = read_schedule("default"), stand_in.serial_robot()
    if robot_file:
        true, _ = read_robot_file(robot_file)
        with naming(robot_file):
            require_safe_to_arm(true)
    early = [step.name for step in schedule.stages[:STAGES_BY_DEFAULT] if not step.lacking(true)]
    until = until or (early[-1] if early else None)
    steps = jobs.steps_until(schedule.within_reach(true), until)
    build = stand_in.builder(on, room)
    out = out or unused_folder(Path(), "trike-demo")
    claim_folder(out)

    robot = _calibrated(build, true, seed, out / "robot.toml") if on == StandIn.TWIN else true

    progress.print(f"Recording from the {on} robot into {out / 'recording'}")
    # A surface is shown where it first appears, and a stage has more usual views than a drill.
    stand_in.record_tour(build, true, [*steps, *with_drills(steps)], out / "recording", seed, robot)

    progress.print("Evolving from those images")
    job = jobs.make_job(schedule, robot, [open_recording(out / "recording")], seed, until)
    finished = evolving.run_with_progress(job, out, until)

    progress.print("Deploying through the drivers")
    drive = functools.partial(stand_in.drive_trials, build, true, finished.netlist)
    journeys = {s.name: drive(s, seed, trials or DEFAULT_TRIALS[on]) for s in steps}
    deployed = {name: stand_in.result_of(driven) for name, driven in journeys.items()}
    draw_paths(
        {name: driven[:TRIALS_DRAWN] for name, driven in journeys.items()}, out / "paths.png"
    )

    verdict = deployed if on == StandIn.TWIN else finished.results
    summary = {
        "on": on,
        "netlist": str(out / NETLIST_FILE),
        "stages": evolving.results_as_json(verdict),
        "simulator": evolving.results_as_json(finished.results),
        "deployed": evolving.results_as_json(deployed),
        "picture": str(out / "paths.png"),
        "seconds": round(time.perf_counter() - began_s, 2),
    }
    finish(
        summary,
        evolving.results_table({"simulator": finished.results, "deployed": deployed}),
        f"Saved {summary['netlist']} and {summary['picture']} in {summary['seconds']:.0f} s. "
        f"For plots and animations, run: trike report {shlex.quote(str(out))}",
        as_json=as_json,
        succeeded=evolving.passes(verdict, job)
        and (on == StandIn.TWIN or not finished.out_of_neurons),
    )


def _calibrated(build: "Builder", true: "Robot", seed: int, path: Path) -> "Robot":
    """It comes before recording, because a recording carries the robot's description."""
    from controller.documents import write_atomically
    from trike.robot_file import read_robot_file, update_robot_file
    from trike.robot_template import commented_toml
    from trike.stand_in_user import calibrate_stand_in

    progress.print(f"Calibrating the twin with a simulated tape measure into {path}")
    sitting = calibrate_stand_in(build, true, seed)
    write_atomically(path, commented_toml(sitting.rig.robot))
    update_robot_file(path, sitting.robot)
    for step, reason in sitting.left_out.items():
        progress.print(f"Not measured: {step}: {reason}")
    return read_robot_file(path)[0]
