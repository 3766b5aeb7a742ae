"""Recording and driving with a simulated body in the robot's place, through the real drivers.

A robot has two descriptions here. The `true` one builds the body, the arena and the emulators. The
`described` one is its robot.toml: all that the runtime, the recording and so evolution may know.
"""

import functools
import multiprocessing
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numba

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
from robot.embodiment import Embodiment
from sim.block import CARRY_S, Course
from sim.layout import Pose
from sim.looks.looks import Looks
from sim.stage import Run, Stage
from sim.tour import tour
from sim.trial import Trial, TrialKey, draw_trial
from sim.twin import graphics, rooms
from sim.umpire import Umpire
from sim.virtual import ROOMS, StandIn, VirtualRobot
from trike.scoresheet import lowest_case

STOPS_A_SURFACE = 16
SECONDS_A_STOP = 0.5
SETTLING_S = 0.5  # so that no frame from the last stop is taken for this one
TRIALS_WORTH_A_PROCESS = 20  # starting one takes seconds

Builder = Callable[[Course, Trial], StandIn]


class Journey(NamedTuple):
    trial: Trial
    run: Run
    legs: list[list[Pose]]  # One, or one for each run of an episode.
    passed: int  # Of the trial's counted ones.

    @property
    def succeeded(self) -> bool:
        return self.passed == self.trial.counted


def serial_robot() -> Robot:
    """The default body, with devices that speak over serial ports."""
    return Robot(camera=Camera(driver="cmucam2"), board=Board(driver="arduino"))


def builder(venue: str, room: str | None) -> Builder:
    """`venue` is "virtual" or "twin". Each has rooms of its own."""
    known = list(rooms.ROOMS if venue == "twin" else ROOMS)
    room = room or known[0]
    if room not in known:
        raise BadInputError(f"--room: {room!r} is not one of {', '.join(known)}")
    if venue != "twin":
        return functools.partial(VirtualRobot, room)
    graphics.require_mujoco()
    from sim.twin.renderer import renderer
    from sim.twin.twin import Twin

    renderer()  # Without OpenGL, refuse before any work is done.
    return functools.partial(Twin, room)


def record_tour(
    build: Builder,
    true: Robot,
    stages: Sequence[Stage],
    folder: Path,
    seed: int,
    described: Robot | None = None,
) -> None:
    """What `trike record` asks of a user: show the robot each surface from several places."""
    stops = list(tour(stages, true, seed, STOPS_A_SURFACE))
    body = build(stops[0].course, stops[0].trial)
    with simulated_rig(Bench(true, SimulatedClock(), body), described) as rig:
        rig.lock_camera()
        with rig.open_log(folder, "record") as log:
            for stop in stops:
                body.place(stop.course, stop.trial)
                rig.guard.wait(SETTLING_S)
                Runtime(rig, Still(), log, label=stop.surface).run(SECONDS_A_STOP)


def drive_trials(
    build: Builder,
    true: Robot,
    netlist: Netlist,
    stage: Stage,
    seed: int,
    count: int,
    processes: int | None = None,
) -> list[list[Journey]]:
    """The journeys of each trial, one for each run of its case.

    Many trials are shared among new processes, by default one for each core, and these import
    the main script: it needs an `if __name__ == "__main__"` guard.
    """
    true = true.replace(switching=Embodiment.of(netlist).description.switching)
    drive = functools.partial(_drive_trial, build, true, netlist, stage, seed)
    processes = processes or min(numba.config.NUMBA_NUM_THREADS, count // TRIALS_WORTH_A_PROCESS)
    if processes <= 1:
        return [drive(number) for number in range(count)]
    # A forked process would inherit an OpenGL context that it cannot use.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(processes, context, _leave_ctrl_c_to_the_parent) as pool:
        return list(pool.map(drive, range(count)))


def result_of(trials: Sequence[Sequence[Journey]]) -> Result:
    return lowest_case(
        (first.trial.case, min(run.passed for run in (first, *rest)), first.trial.counted)
        for first, *rest in trials
    )


def _leave_ctrl_c_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _drive_trial(
    build: Builder, true: Robot, netlist: Netlist, stage: Stage, seed: int, number: int
) -> list[Journey]:
    pilot, trial = (
        NetlistPilot(netlist),
        draw_trial(stage, true, Looks(), TrialKey(seed, FINAL, number)),
    )
    courses = [Course(stage, run, true) for run in stage.runs_of(trial.case)]
    return [_drive(build, pilot, netlist, course, trial) for course in courses]


def _drive(
    build: Builder, pilot: NetlistPilot, netlist: Netlist, course: Course, trial: Trial
) -> Journey:
    # What moves waits while the camera is got ready.
    held = tuple(change.replace(speed=0) for change in course.run.changes)
    body = build(Course(course.stage, course.run.replace(changes=held), course.robot), trial)
    bench, episode = Bench(course.robot, SimulatedClock(), body), course.stage.episode
    pilot.reset()
    with simulated_rig(bench) as rig:
        prepare_camera(rig, netlist)
        if held != course.run.changes:
            bench.catch_up()
            body.place(course, trial)
        attendant = _Attendant(Runtime(rig, pilot), bench, body, course, trial)
        carrying_s = episode.runs * CARRY_S if episode else 0
        seconds = course.ticks / course.robot.switching.tick_hz + carrying_s
        outcome = attendant.runtime.run(seconds, attendant.after_tick)
    # A fault ends an episode, but the runs before it count.
    passed = 0 if outcome.fault and not episode else attendant.umpire.passed
    return Journey(trial, course.run, attendant.legs, passed)


class _Attendant:
    """Shows the umpire each tick, and carries the paused robot back between an episode's runs."""

    def __init__(
        self, runtime: Runtime, bench: Bench, body: StandIn, course: Course, trial: Trial
    ) -> None:
        self.runtime, self.umpire = runtime, Umpire(course, trial)
        self.legs = [[trial.layout.start]]
        self._bench, self._body, self._course = bench, body, course
        self._carry_ticks, self._ticks_left = round(CARRY_S * course.robot.switching.tick_hz), 0

    def after_tick(self, snapshot: Snapshot) -> bool:
        """True when the run, or the whole episode, is over."""
        bench, body = self._bench, self._body
        bench.catch_up()
        if self.runtime.paused:
            self._carry()
            return False
        self.legs[-1].append(body.pose)
        is_over = self.umpire.watch(body.pose, bench.motors, *body.take_contacts())
        if self.umpire.next_run:
            self.runtime.pause()
            self._ticks_left = self._carry_ticks
        return is_over

    def _carry(self) -> None:
        """It is put down half way: the relays have opened, and the camera has time to catch up."""
        self._ticks_left -= 1
        if self._ticks_left == self._carry_ticks // 2 and (trial := self.umpire.next_run):
            self._body.place(self._course, trial)
            self.legs.append([trial.layout.start])
        if not self._ticks_left:
            self.runtime.resume()
