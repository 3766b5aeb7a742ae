"""Recording and driving with a simulated body in the robot's place, through the real drivers."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from controller.documents import BadInputError
from controller.netlist import Netlist
from deploy.pilots import NetlistPilot, Still
from deploy.preflight import prepare_camera
from deploy.rig import simulated_rig
from deploy.runtime import Runtime, Snapshot
from drivers.clock import SimulatedClock
from evolve.problem import FINAL
from evolve.run import Result
from robot.bench import Bench
from robot.description import Board, Camera, Robot
from sim.block import Course
from sim.layout import Layout, Pose
from sim.looks.looks import Looks
from sim.stage import Run, Stage
from sim.tour import tour
from sim.trial import Trial, TrialKey, draw_trial
from sim.umpire import Umpire
from sim.virtual import ROOMS, StandIn, VirtualRobot

STOPS_A_SURFACE = 16
SECONDS_A_STOP = 0.5
SETTLING_S = 0.5  # so that no frame from the last stop is taken for this one

Builder = Callable[[Course, Trial], StandIn]


class Journey(NamedTuple):
    layout: Layout
    run: Run
    path: list[Pose]
    succeeded: bool


def serial_robot() -> Robot:
    """The default body, with devices that speak over serial ports."""
    return Robot(camera=Camera(driver="cmucam2"), board=Board(driver="arduino"))


def builder(venue: str, room: str | None) -> Builder:
    room = room or next(iter(ROOMS))
    if room not in ROOMS:
        raise BadInputError(f"--room: {room!r} is not one of {', '.join(ROOMS)}")
    return functools.partial(VirtualRobot, room)


def record_tour(
    build: Builder, robot: Robot, stages: Sequence[Stage], folder: Path, seed: int
) -> None:
    """What `trike record` asks of a user: show the robot each surface from several places."""
    stops = list(tour(stages, robot, seed, STOPS_A_SURFACE))
    body = build(stops[0].course, stops[0].trial)
    with simulated_rig(Bench(robot, SimulatedClock(), body)) as rig:
        rig.lock_camera()
        with rig.open_log(folder, "record") as log:
            for stop in stops:
                body.place(stop.course, stop.trial)
                rig.guard.wait(SETTLING_S)
                Runtime(rig, Still(), log, label=stop.surface).run(SECONDS_A_STOP)


def drive_trials(
    build: Builder, robot: Robot, netlist: Netlist, stage: Stage, seed: int, count: int
) -> list[list[Journey]]:
    """The journeys of each trial, one for each of the stage's runs."""
    pilot, courses = NetlistPilot(netlist), [Course(stage, run, robot) for run in stage.runs]
    trials = [draw_trial(stage, robot, Looks(), TrialKey(seed, FINAL, n)) for n in range(count)]
    return [
        [_drive(build(course, trial), pilot, netlist, course, trial) for course in courses]
        for trial in trials
    ]


def result_of(trials: Sequence[Sequence[Journey]]) -> Result:
    successes = sum(all(journey.succeeded for journey in trial) for trial in trials)
    return Result(successes / len(trials), len(trials))


def _drive(
    body: StandIn, pilot: NetlistPilot, netlist: Netlist, course: Course, trial: Trial
) -> Journey:
    bench, umpire = Bench(course.robot, SimulatedClock(), body), Umpire(course, trial)

    def is_over(snapshot: Snapshot) -> bool:
        bench.catch_up()
        return umpire.watch(body.pose, bench.motors, *body.take_contacts())

    pilot.reset()
    with simulated_rig(bench) as rig:
        prepare_camera(rig, netlist)
        seconds = course.ticks / course.robot.switching.tick_hz
        outcome = Runtime(rig, pilot).run(seconds, is_over)
    return Journey(trial.layout, course.run, umpire.path, umpire.succeeded and not outcome.fault)
