"""Teaching on line: a scripted teacher shows examples/four-stages.json a new kind of post.

    python -m benchmarks.teaching [FIRST_SEED] [LESSONS] [TRIALS]

Everything runs on the virtual robot, through the real runtime and drivers on a simulated clock.
The teacher presses the terminal's keys, and the module grows in its own process.
"""

import itertools
import math
import os
import random
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from controller.netlist import Netlist
from deploy.controls import Controls
from deploy.pilots import NetlistPilot
from deploy.preflight import prepare_camera
from deploy.rig import simulated_rig
from deploy.runtime import Runtime
from drivers.clock import SimulatedClock
from evolve.job import Job, Origin
from evolve.run import final_results
from robot.bench import Bench
from robot.embodiment import Embodiment
from sim.block import Course
from sim.looks.looks import Looks
from sim.stage import Stage
from sim.trial import TrialKey, draw_trial
from sim.virtual import VirtualRobot
from trike import stand_in
from trike.teaching.classroom import Classroom

NETLIST = Netlist.read_json(Path(__file__).parents[1] / "examples" / "four-stages.json")
ROBOT, ORIGIN = Embodiment.of(NETLIST).description, Origin.parse(NETLIST.origin, "origin")
COLOURS = {"green": "food", "yellow": "trail", "cyan": "door"}  # The surfaces that have them.
ORDINARY_S, TEACHING_S, TICK_S = 30, 29.5, 0.1
LONGEST_APPROACH_S, PATIENCE_S = 4, 300


def posts(colour, seconds, cells, **where):
    post = {"name": "post", "shape": "post", "surface": COLOURS[colour]}
    goals = [{"rule": "avoid", "thing": "post"}, {"rule": "cover", "cells": cells}]
    return Stage(
        name="posts",
        start={"x_m": [0.5, 1.5], "y_m": [0.5, 1.5]},
        things=[post | {"radius_m": [0.06, 0.10], "height_m": [0.12, 0.25]} | where],
        runs=[{"seconds": seconds, "goals": goals}],
    )


def one_ahead(colour):
    return posts(colour, 20, 4, ahead_m=[0.5, 0.8], bearing_deg=[-12, 12])


def several(colour):
    return posts(colour, 60, 10, count=[3, 4], clear_m=0.4)


class Teacher:
    """Each script yields once a tick. It sees where the post is, and is a little erratic."""

    def __init__(self, colour, seed):
        self._stage, self._seed, self._rng = one_ahead(colour), seed, random.Random(seed)
        self._numbers = itertools.count()
        self._ordinary = next(
            stage for stage in ORIGIN.schedule.stages if stage.name == "obstacles"
        )
        self.body = VirtualRobot("workshop", *self._arena(self._ordinary))

    def teach(self, press):
        yield from wait(ORDINARY_S)
        approaches = itertools.chain.from_iterable(self._approach(press) for _ in itertools.count())
        yield from itertools.islice(approaches, round(TEACHING_S / TICK_S))
        press(" ")
        press("l")

    def set_down(self, press):
        press(" ")
        self.body.place(*self._arena(self._stage))
        yield from wait(0.3)
        press("g")

    def _approach(self, press):
        yield from self.set_down(press)
        gap_m = self._rng.uniform(0.25, 0.35)
        for _ in wait(LONGEST_APPROACH_S):
            if self._post()[0] < gap_m and abs(self._post()[1]) < math.radians(35):
                break
            yield
        else:
            return
        key, clear_deg = "d" if self._post()[1] > 0 else "a", self._rng.uniform(50, 70)
        while abs(self._post()[1]) < math.radians(clear_deg):
            press(key)
            yield
        press("g")
        yield from wait(1)

    def _arena(self, stage):
        key = TrialKey(self._seed, "teaching", next(self._numbers))
        self._trial = draw_trial(stage, ROBOT, Looks(), key)
        return Course(stage, stage.runs[0], ROBOT), self._trial

    def _post(self):
        """The distance to its edge, and its bearing to the left."""
        pose, post = self.body.pose, self._trial.layout.things[0]
        east_m, north_m = post.x_m - pose.x_m, post.y_m - pose.y_m
        bearing = math.remainder(math.atan2(north_m, east_m) - pose.heading_rad, math.tau)
        return math.hypot(east_m, north_m) - post.radius_m, bearing


class Lesson(NamedTuple):
    netlist: Netlist
    news: str
    growing_s: float
    growing_cpu_s: float


def wait(seconds):
    return (None for _ in range(round(seconds / TICK_S)))


def give_lesson(colour, seed, folder):
    """One deployment, which is logged in `folder`. A lesson that fails leaves the Netlist as is."""
    teacher, pilot, found = Teacher(colour, seed), NetlistPilot(NETLIST), []

    def script():
        yield from teacher.teach(press)
        began_s, began_cpu_s = time.monotonic(), sum(os.times()[2:4])
        while classroom.offers == ("discard",) and time.monotonic() < began_s + PATIENCE_S:
            time.sleep(TICK_S)  # The clock loop goes on, in real time.
            yield
        found.extend(
            [classroom.news, time.monotonic() - began_s, sum(os.times()[2:4]) - began_cpu_s]
        )
        press("y")
        yield from teacher.set_down(press)
        yield from wait(10)

    with simulated_rig(Bench(ROBOT, SimulatedClock(), teacher.body)) as rig:
        prepare_camera(rig, NETLIST)
        with (
            rig.open_log(folder, "deploy", pilot.netlist_hash) as log,
            closing(Classroom(pilot, ROBOT, folder)) as classroom,
        ):
            NETLIST.save(folder / "netlist.json")
            runtime, ticks = Runtime(rig, pilot, log), script()
            press = Controls(runtime, rig.clock, lessons=classroom).press
            outcome = runtime.run(1000, lambda now: classroom.note(now) or next(ticks, True))
    assert outcome.stopped_by == "until", outcome
    taught = classroom.taught_file
    return Lesson(Netlist.read_json(taught) if taught else NETLIST, *found)


def avoids(netlist, stage, seed, trials):
    build = stand_in.builder("virtual", "workshop")
    journeys = stand_in.drive_trials(build, ROBOT, netlist, stage, seed, trials, processes=1)
    return stand_in.result_of(journeys).success


def earlier_stages(netlist, seed, trials=1000):
    problem = Job(schedule=ORIGIN.schedule, robot=ROBOT, seed=seed, looks=ORIGIN.looks).problem(1)
    results = final_results(problem, netlist, ORIGIN.stages, trials)
    return [result.success for result in results.values()]


def main(first_seed=220, lessons=3, trials=20):
    print("seed colour  growing (CPU)   one ahead     several       worst loss")
    for seed, colour in zip(range(first_seed, first_seed + lessons), itertools.cycle(COLOURS)):
        with tempfile.TemporaryDirectory() as folder:
            lesson = give_lesson(colour, seed, Path(folder))
        both = NETLIST, lesson.netlist
        scores = [
            "{:4.0%} to {:4.0%}".format(*(avoids(netlist, stage, seed, trials) for netlist in both))
            for stage in (one_ahead(colour), several(colour))
        ]
        before, after = (earlier_stages(netlist, seed) for netlist in both)
        loss = max(old - new for old, new in zip(before, after, strict=True))
        growing = f"{lesson.growing_s:3.0f} s ({lesson.growing_cpu_s:4.1f} s)"
        print(f"{seed:<4} {colour:7} {growing}  {scores[0]}  {scores[1]}  {loss:.3f}", flush=True)
        print(f"     {lesson.news}", file=sys.stderr)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
