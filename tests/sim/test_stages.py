"""The built-in stages: their layouts, that they can be done, and that they are not trivial."""

import itertools
import math

import numpy as np
import pytest

from controller.candidates import Candidates
from controller.documents import BadInputError
from controller.kernel import f32
from robot.description import Body, Robot
from sim.looks.looks import Looks
from sim.placing import draw_layout
from sim.scripted import CONTROLS, scripted_driver
from sim.simulator import Entrant, Simulator
from sim.tour import tour
from sim.trial import TrialKey, draw_trial
from tests.deploy.robots import random_netlist
from tests.sim.worlds import STAGES, make_stage

FIRST_FOUR = ["shadow", "walls", "obstacles", "light"]
BODIES = {
    "default": Body(),
    "wide, slow, coasting": Body(radius_m=0.2, wheel_base_m=0.34, speed_m_s=0.12, motor_lag_s=0.8),
}


def keys(count, seed=0):
    return [TrialKey(seed, "test", number) for number in range(count)]


def layouts(stage, count=300):
    rng = np.random.default_rng(0)
    return [draw_layout(stage, rng) for _ in range(count)]


def assert_spans(values, low, high):
    slack = 0.05 * (high - low)
    assert low - 1e-9 <= min(values) < low + slack
    assert high - slack < max(values) <= high + 1e-9


def test_the_shadow_lies_across_the_way_with_room_beyond():
    distances = []
    for layout in layouts(STAGES["shadow"]):
        (shadow,) = (place for place in layout.things if place.thing.name == "shadow")
        x_m, y_m, heading = layout.start
        ahead_m = math.dist((x_m, y_m), (shadow.x_m, shadow.y_m))
        assert shadow.facing_rad == heading
        assert shadow.y_m == pytest.approx(y_m + ahead_m * math.sin(heading))
        assert layout.arena_m - shadow.x_m >= 0.5
        distances.append(ahead_m)
    assert_spans(distances, 0.4, 0.8)


def test_obstacles_stand_apart_inside_the_arena_and_clear_of_the_robot():
    drawn = layouts(STAGES["obstacles"])
    assert {len(layout.things) for layout in drawn} == {4, 5, 6}
    assert_spans([post.radius_m for layout in drawn for post in layout.things], 0.05, 0.10)
    assert_spans([layout.start.heading_rad for layout in drawn], 0, math.tau)
    for layout in drawn:
        for _, x_m, y_m, radius_m, *_ in layout.things:
            assert min(x_m, y_m, 2 - x_m, 2 - y_m) >= radius_m
            assert math.dist((x_m, y_m), layout.start[:2]) > radius_m + 0.1
        for one, other in itertools.combinations(layout.things, 2):
            assert math.dist(one[1:3], other[1:3]) >= one.radius_m + other.radius_m


def test_the_light_is_far_from_the_start():
    for layout in layouts(STAGES["light"]):
        (light,) = layout.things
        assert (layout.arena_m, light.radius_m) == (2, 0.15)
        assert math.dist(light[1:3], layout.start[:2]) >= 0.8


@pytest.mark.parametrize("placing", [{"ahead_m": [0, 0.4]}, {"clear_m": 0, "count": 20}])
def test_the_robot_never_starts_inside_a_post(placing):
    for layout in layouts(make_stage([{"name": "post", "shape": "post", **placing}]), 60):
        assert min(math.dist(post[1:3], layout.start[:2]) for post in layout.things) > 0.19


def test_each_trial_draws_its_own_motors_aim_and_delay():
    trials = [draw_trial(STAGES["walls"], Robot(), Looks(), key) for key in keys(300)]
    for side in ("left", "right"):
        assert_spans([trial.chassis[f"{side}_top_speed"] for trial in trials], 0.135, 0.165)
    assert_spans([math.degrees(math.asin(trial.lens["yaw_sin"])) for trial in trials], -2, 2)
    assert_spans([math.degrees(math.acos(t.chassis["switch_end_cos"])) for t in trials], 70, 85)
    delays = {(trial.lateness, trial.chassis["switch_lateness"]) for trial in trials}
    assert delays == {(frames, ticks) for frames in range(3) for ticks in range(3)}
    others = [TrialKey(0, "test", 0), TrialKey(1, "test", 0), TrialKey(0, "other", 0)]
    again = [draw_trial(STAGES["walls"], Robot(), Looks(), key) for key in others]
    assert [trial == trials[0] for trial in again] == [True, False, False]


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("stage", FIRST_FOUR)
def test_the_scripted_driver_passes_and_every_control_fails(stage, body):
    simulator = Simulator(Robot(body=BODIES[body]), Looks(), [STAGES[stage]], threads=1)

    def success(pilot):
        return simulator.run_pilot(pilot, stage, keys(256)).success.mean()

    assert success(scripted_driver(steering=stage != "shadow")) >= 0.95
    controls = {name: success(pilot) for name, pilot in CONTROLS.items()}
    assert max(controls.values()) < 0.3, controls


@pytest.mark.parametrize("stage", STAGES)
def test_a_result_depends_on_neither_threads_nor_lane_nor_neighbours(stage):
    netlist, rng = random_netlist(Robot(), 4, 4, seed=1), np.random.default_rng(0)
    weights = rng.normal(0, 1, (5, len(netlist.connections))).astype(f32)
    parameters = np.tile(np.array([0, 2, -10, 0, 4, 1], f32), (5, 4, 1))
    candidates = Candidates(netlist.newest, parameters, weights)

    def run(threads, netlist, trials, candidates=None):
        simulator = Simulator(Robot(), Looks(), [STAGES[stage]], threads)
        return np.array(simulator.run(Entrant(netlist), stage, trials, candidates, give_up=True))

    together = run(1, netlist, keys(30), candidates)
    assert len(np.unique(together[1:3])) > 5
    assert np.array_equal(run(3, netlist, keys(30), candidates), together)
    for index in range(5):
        alone = run(1, netlist.replace(newest=candidates.module(index)), keys(30)[::-1])
        assert np.array_equal(alone[:, 0, ::-1], together[:, index])


@pytest.mark.parametrize("body", BODIES.values())
def test_a_tour_faces_each_surface_from_inside_the_arena(body):
    stops = list(tour([STAGES[name] for name in FIRST_FOUR], Robot(body=body), 0, 8))
    surfaces = ["floor", "wall", "shadow", "obstacle", "light"]
    assert sorted(stop.surface for stop in stops) == sorted(surfaces * 8)
    for surface, _, trial in stops:
        (x_m, y_m, heading), side_m = trial.layout.start, trial.layout.arena_m
        assert min(x_m, y_m, side_m - x_m, side_m - y_m) > body.radius_m
        assert [place.thing.surface for place in trial.layout.things] == [surface] * (
            surface not in ("floor", "wall")
        )
        for place in trial.layout.things:
            assert math.cos(math.atan2(place.y_m - y_m, place.x_m - x_m) - heading) > 0.95


def test_a_tour_ends_in_a_small_arena_too():
    small = {"arena_m": 0.6, "start": {"x_m": 0.3, "y_m": 0.3}}
    assert len(list(tour([make_stage(**small)], Robot(), 0, 2))) == 4
    band = {"name": "it", "shape": "band", "surface": "it", "ahead_m": -0.25}
    with pytest.raises(BadInputError, match="no room to stand and face 'it'"):
        list(tour([make_stage([band], **small)], Robot(), 0, 2))
