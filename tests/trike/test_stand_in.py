"""The later stages toured, filmed, and driven on the virtual robot and the twin."""

import math

import numpy as np
import pytest

from deploy.pilots import Decision
from sim.looks.builtin import COLOURS
from sim.looks.looks import Looks
from sim.simulator import Entrant, Simulator
from sim.tour import tour
from sim.trial import TrialKey
from sim.virtual import ROOMS
from tests.deploy.robots import forward_netlist
from tests.sim.worlds import STAGES
from trike import stand_in
from trike.report.filming import film

ROBOT = stand_in.serial_robot()


class Pilot:
    """Steers by the body's true pose, in a Netlist's place."""

    driver = "netlist"

    def __init__(self, venue, monkeypatch):
        self._build = stand_in.builder(venue, None)
        monkeypatch.setattr(stand_in, "NetlistPilot", lambda netlist: self)

    def drive(self, stage, count):
        netlist = forward_netlist(ROBOT)
        return stand_in.drive_trials(self.build, ROBOT, netlist, stage, 0, count, processes=1)

    def build(self, course, trial):
        self.body, self.layout = self._build(course, trial), trial.layout
        return self.body

    def reset(self):
        self.side, self.has_arrived, self.was_lit, self.ticks = 1, False, False, 0

    def decide(self, senses):
        self.ticks += 1
        return Decision(self.wish(senses))

    def wish(self, senses):
        return 0, 0


class Learner(Pilot):
    """Goes left at first, and changes sides when an arm's end was not bright."""

    def wish(self, senses):
        stem, (x_m, y_m, heading_rad) = self.layout.maze.route[0], self.body.pose
        if x_m < stem.end[0] - 0.3 and self.has_arrived:
            self.side *= 1 if self.was_lit else -1
            self.has_arrived = self.was_lit = False
        self.was_lit |= senses.switches["bright"]
        end = stem.point(stem.length_m, 0.6 * self.side)
        self.has_arrived |= math.dist(end, (x_m, y_m)) < 0.13
        aim = stem.end if x_m < stem.end[0] - 0.07 and abs(y_m - stem.y_m) < 0.15 else end
        error = math.remainder(math.atan2(aim[1] - y_m, aim[0] - x_m) - heading_rad, math.tau)
        if self.has_arrived:
            return 0, 0
        return (1, 1) if abs(error) < 0.35 else (0, 1) if error > 0 else (1, 0)


@pytest.fixture(params=["virtual", "twin"])
def venue(request):
    if request.param == "twin":
        request.getfixturevalue("opengl")
    return request.param


def test_the_robot_is_carried_back_paused_and_senses_the_goal_in_its_new_arm(venue, monkeypatch):
    stage, pilot = STAGES["changing-maze"], Learner(venue, monkeypatch)
    episode = stage.episode.replace(runs=3, change_at=(2, 2), change_case=None)
    stage = stage.replace(episode=episode, cases=(), maze=stage.maze.replace(first_m=(0.6, 0.6)))
    [[journey]] = trials = pilot.drive(stage, 1)
    start, lit = journey.trial.layout.start, journey.trial.layout.maze.turns[0]
    assert [math.copysign(1, leg[-1].y_m - start.y_m) for leg in journey.legs] == [1, lit, -lit]
    assert all(math.dist(leg[1][:2], start[:2]) < 0.01 for leg in journey.legs)
    assert pilot.ticks == sum(len(leg) - 1 for leg in journey.legs)
    assert stand_in.result_of(trials) == (1, 1)


def test_a_post_sets_off_with_the_run_and_the_lowest_case_is_the_score(venue, monkeypatch):
    stage = STAGES["danger"]
    untouched = stage.runs[1].replace(case="still", changes=(), seconds=1)
    trials = Pilot(venue, monkeypatch).drive(stage.replace(runs=(untouched, stage.runs[1])), 2)
    [still], [moving] = trials
    [post], start = moving.trial.layout.things, moving.trial.layout.start
    gap_m = math.dist(post[1:3], start[:2]) - post.radius_m - ROBOT.body.radius_m
    assert len(moving.legs[0]) / 10 == pytest.approx(gap_m / 0.075, abs=0.6)
    assert (still.succeeded, moving.succeeded) == (True, False)
    assert stand_in.result_of(trials) == (0, 2)


@pytest.mark.parametrize("name", ["danger", "trail", "maze", "changing-maze"])
def test_a_later_stage_can_be_toured_by_itself(name):
    stage, build = STAGES[name], stand_in.builder("virtual", None)
    stops = list(tour([stage], ROBOT, 0, 1))
    assert [stop.surface for stop in stops] == ["floor", *stage.surfaces]
    views = {stop.surface: build(stop.course, stop.trial).view() / 255 for stop in stops}
    for surface in stage.surfaces[1:]:
        if colour := (COLOURS | ROOMS["workshop"]).get(surface):
            nearest = {s: np.abs(view - colour).max(axis=-1).min() for s, view in views.items()}
            assert nearest[surface] < 0.1 < nearest["floor"]


@pytest.mark.parametrize("name", ["danger", "changing-maze"])
def test_a_film_has_the_runs_and_the_score_of_its_case(name):
    simulator = Simulator(ROBOT, Looks(), [STAGES[name]], threads=1)
    entrant, keys = Entrant(forward_netlist(ROBOT)), [TrialKey(0, "test", n) for n in range(2)]
    outcome, trials = simulator.run(entrant, name, keys), film(simulator, entrant, name, keys)
    for case, ticks, runs in zip(STAGES[name].cases, outcome.ticks[0], trials, strict=True):
        assert [run.journey.run for run in runs] == STAGES[name].runs_of(case)
        assert sum(run.times_s[-1] for run in runs) == pytest.approx(ticks / 10)
        for run in runs:
            has_moved = run.layouts[0].things != run.layouts[-1].things
            assert has_moved == (run.journey.run.case == "moving")
