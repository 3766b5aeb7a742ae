"""`trike virtual`: an emulated robot on serial ports, for the other commands to open."""

from pathlib import Path
from typing import Annotated

import typer

from trike.cockpit.options import CockpitAtOption, CockpitOption
from trike.commands.demo import StandIn, StandInOption
from trike.terminal import RoomOption, SeedOption, progress

LONGEST_WARM_UP_S = 30


def virtual(
    out: Annotated[Path, typer.Option(help="Where to describe it while it runs.")] = Path(
        "virtual.toml"
    ),
    stage: Annotated[str, typer.Option(help="The stage whose arena it stands in.")] = "obstacles",
    schedule: Annotated[
        str, typer.Option(metavar="NAME_OR_FILE", help="The schedule that has that stage.")
    ] = "default",
    on: StandInOption = StandIn.VIRTUAL,
    room: RoomOption = None,
    seconds: Annotated[float, typer.Option(min=0, help="Stop after this long.")] = 3600,
    seed: SeedOption = 0,
    with_cockpit: CockpitOption = False,
    cockpit_at: CockpitAtOption = None,
) -> None:
    """Serve a virtual robot on two serial ports, until Ctrl-C. Linux and macOS."""
    import threading

    import tomlkit

    from controller.documents import BadInputError, write_atomically
    from deploy.signals import on_stop_signals
    from evolve.schedule import read_schedule
    from robot.bench import serve_bench
    from sim.block import Course
    from sim.looks.looks import Looks
    from sim.trial import TrialKey, draw_trial
    from trike import running, stand_in
    from trike.cockpit.virtual import Filmed, attend, with_stop_button
    from trike.hand import Hand

    steps = {step.name: step for step in read_schedule(schedule).stages}
    if stage not in steps:
        raise BadInputError(f"--stage: {stage!r} is not among {', '.join(steps)}")
    if out.exists():
        raise BadInputError(f"{out}: exists already; remove it, or name another file with --out")
    robot, step = stand_in.serial_robot(), steps[stage]
    if with_cockpit or cockpit_at:
        robot = with_stop_button(robot)
    trial = draw_trial(step, robot, Looks(), TrialKey(seed, "virtual", 0))
    start = Course(step, step.runs_of(trial.case)[0], robot), trial
    body = stand_in.builder(on, room)(*start)
    filmed = Filmed(body)
    warmed, stopped = threading.Event(), threading.Event()

    def warm_up() -> None:
        """The twin's first picture on a thread is slow, and would hold up the board's replies."""
        filmed.view()
        warmed.set()

    with (
        running.open_cockpit(with_cockpit, cockpit_at, f"virtual {stage}") as cockpit,
        serve_bench(robot, filmed) as served,
        on_stop_signals(lambda reason: stopped.set()),
    ):
        with served.lock:
            served.bench.clock.call_at(served.bench.clock.now(), warm_up)
        warmed.wait(LONGEST_WARM_UP_S)
        hand = Hand(served, body, list(steps.values()), seed, start)
        devices = served.robot.model_dump(include={"camera", "board", "inputs"}, exclude_none=True)
        write_atomically(out, tomlkit.dumps(devices))
        try:
            progress.print(f"Serving. In another terminal, give commands: --robot {out}")
            progress.print(hand.usage)
            hand.listen()
            if cockpit:
                attend(cockpit, served, filmed, stopped, seconds)
            else:
                stopped.wait(seconds)
        finally:
            out.unlink(missing_ok=True)
