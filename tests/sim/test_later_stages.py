"""From food to the changing maze: their layouts, their judging, and that they can be done."""

import dataclasses
import math
from pathlib import Path

import numpy as np
import pytest

from controller.kernel import LANES
from evolve.schedule import read_schedule
from sim.block import Block
from sim.kernels.loop import act
from sim.layout import Pose, way_to_wall_m
from sim.looks.looks import Looks
from sim.scoring import Outcome
from sim.scripted import CONTROLS, WALL_FOLLOWERS, scripted_driver
from sim.simulator import Entrant, Simulator
from sim.umpire import Umpire
from sim.virtual import VirtualRobot
from tests.deploy.robots import forward_netlist
from tests.sim.test_stages import assert_spans, keys, layouts
from tests.sim.worlds import ROBOT, STAGES

(MIXED,) = read_schedule(str(Path(__file__).parents[2] / "examples" / "mixed.toml")).stages
SIMULATOR = Simulator(ROBOT, Looks(), [*STAGES.values(), MIXED], threads=1)
T_MAZE = "changing-maze"


def first(stage, number=0, run=0):
    return SIMULATOR.courses[stage][run], SIMULATOR.trial(stage, keys(number + 1)[-1])


def watch(umpire, point):
    return umpire.watch(Pose(*point, 0), (1, 1), False, set())


@pytest.mark.parametrize("stage", ["food", "danger", "trail", "door", "maze", T_MAZE, "mixed"])
def test_the_scripted_driver_passes_and_every_control_fails(stage):
    def success(pilot):
        return SIMULATOR.success(SIMULATOR.run_pilot(pilot, stage, keys(128)), stage, keys(128))[0]

    assert success(scripted_driver()) >= 0.95
    assert max(map(success, CONTROLS.values())) < 0.3
    if "maze" in stage:
        low, high = (0.3, 0.6) if stage == T_MAZE else (0, 0.3)
        assert all(low <= success(pilot) < high for pilot in WALL_FOLLOWERS.values())


def test_the_cards_are_of_one_area_on_one_wall_far_from_the_start():
    on_the_left = []
    for layout in layouts(STAGES["food"]):
        triangle, square = layout.things
        assert triangle.radius_m * triangle.height_m == pytest.approx(0.04)
        assert math.dist(*triangle.corners[1:]) == pytest.approx(2 * triangle.radius_m)
        assert 2 * square.radius_m == square.height_m == pytest.approx(0.2)
        assert min(math.dist(square.aside(m), triangle[1:3]) for m in (0.8, -0.8)) < 1e-9
        on_the_left.append(math.dist(square.aside(0.8), triangle[1:3]) < 1e-9)
        for card in layout.things:
            assert 0 < way_to_wall_m(Pose(card.x_m, card.y_m, card.facing_rad), 2) < 0.01
            assert math.dist(card[1:3], layout.start[:2]) >= 0.8
    assert 0.4 < np.mean(on_the_left) < 0.6


def test_the_danger_moves_through_the_start_at_half_speed_up_to_the_wall():
    course, trial = first("danger", number=1, run=1)
    block, (danger,) = Block(course, [trial] * LANES), trial.layout.things
    passing_s = math.dist(danger[1:3], trial.layout.start[:2]) / 0.075
    assert trial.layout.after(danger, 0.075, passing_s)[1:3] == pytest.approx(
        trial.layout.start[:2]
    )
    for tick in range(1, 401):
        act(block.world)
        where = [block.world.arena.things[0][axis][0] for axis in "xy"]
        assert where == pytest.approx(trial.layout.after(danger, 0.075, tick / 10)[1:3], abs=1e-4)
    assert min(*where, *(2 - at for at in where)) == pytest.approx(danger.radius_m, abs=1e-4)


def test_the_trail_bends_both_ways_and_never_sharply():
    drawn = layouts(STAGES["trail"])
    assert_spans([layout.things[0].width_m for layout in drawn], 0.03, 0.05)
    for layout in drawn:
        points = layout.things[0].points
        steps = np.diff(points @ [1, 1j], append=points[0] @ [1, 1j])
        curvature = 2 * np.angle(steps / np.roll(steps, 1)) / (abs(steps) + abs(np.roll(steps, 1)))
        assert -1 / 0.2 <= curvature.min() < -1 and 1 < curvature.max() <= 1 / 0.2
        assert points.min() > 0.249 and points.max() < 1.751
        assert np.hypot(*(points - layout.start[:2]).T).min() < 1e-9


@pytest.mark.parametrize(
    ("aside_m", "share", "won"),
    [(0.14, 1.02, True), (0.16, 1.02, False), (-0.14, 1.02, True), (0, 0.98, False)],
)
def test_a_lap_must_be_whole_and_near_the_trail(aside_m, share, won):
    course, trial = first("trail")
    umpire, points = Umpire(course, trial), trial.layout.things[0].points @ [1, 1j]
    along = np.roll(points, -1) - np.roll(points, 1)
    path = points + aside_m * 1j * along / abs(along)
    start = abs(points - complex(*trial.layout.start[:2])).argmin()
    for point in path[(start + np.arange(int(share * len(path)) + 9 * bool(aside_m))) % len(path)]:
        watch(umpire, (point.real, point.imag))
    assert umpire.succeeded == won


def test_a_mazes_walls_enclose_its_corridors_and_no_more():
    drawn = layouts(STAGES["maze"])
    assert_spans([layout.maze.route[0].length_m for layout in drawn], 0.9, 1.5)
    assert_spans([c.length_m for layout in drawn for c in layout.maze.route[1:]], 0.7, 1.5)
    for layout in drawn:
        assert [c[2:4] for c in layout.maze.route] == [(1, 0), (0, 1), (-1, 0), (0, 1)]
        enclosed = sum(x0 * y1 - x1 * y0 for x0, y0, x1, y1 in layout.walls) / 2
        way_m = sum(corridor.length_m for corridor in layout.maze.route) + 3 * 0.3
        assert enclosed == pytest.approx(0.4 * (way_m + 0.4))
        assert -1e-9 < np.min(layout.walls) < np.max(layout.walls) < layout.arena_m + 1e-9


@pytest.mark.parametrize("junction", range(3))
def test_a_dead_end_is_entered_five_centimetres_past_its_junction(junction):
    course, trial = first("maze")
    umpire, dead_end = Umpire(course, trial), trial.layout.maze.dead_ends[junction]
    assert not watch(umpire, dead_end.point(0.249))
    assert watch(umpire, dead_end.point(0.251)) and not umpire.succeeded


def test_progress_in_a_maze_grows_along_its_route():
    course, trial = first("maze")
    progress = []

    def stop_at(point):
        def pilot(block):
            act(block.world)
            block.world.facts["x"], block.world.facts["y"] = point
            act(block.world)

        return SIMULATOR.run_pilot(pilot, course.stage.name, keys(1)).progress.item()

    for corridor in trial.layout.maze.route:
        progress += [stop_at(corridor.point(share * corridor.length_m)) for share in (0.5, 1)]
    assert np.diff(progress).min() > 0.02


def test_an_umpire_has_a_virtual_robot_carried_back_and_the_goal_moved():
    course, trial = first(T_MAZE, number=1)
    trial = dataclasses.replace(trial, changed_run=3)
    umpire, robot = Umpire(course, trial), VirtualRobot("workshop", course, trial)
    old_end, lit, bright = trial.layout.maze.route[-1].end, [], []
    for run in range(6):
        lit.append(umpire.lit_arm)
        for tick in range(11):
            assert watch(umpire, old_end) == ((run, tick) == (5, 10))
            assert bool(umpire.next_run) == (tick == 10 and run < 5)
        if later := umpire.next_run:
            robot.place(
                course,
                dataclasses.replace(later, layout=later.layout._replace(start=Pose(*old_end, 0))),
            )
            bright.append(robot.switches()["bright"])
    assert lit[0] == lit[2] != lit[3] == lit[5]
    assert bright == [True, True, False, False, False]
    assert (umpire.passed, trial.counted, umpire.succeeded) == (2, 4, False)


def test_a_carried_robot_is_at_rest_and_senses_only_the_start():
    course, trial = first(T_MAZE)
    block, entrant = Block(course, [trial] * LANES), Entrant(forward_netlist(ROBOT))
    squad = SIMULATOR.squad(entrant, block)
    (past,), world = squad.senses.past, block.world
    world.facts["x"][0], world.facts["y"][0] = trial.layout.maze.route[-1].end
    squad.drive_to(11)
    assert world.gear["motor"][0, :2].tolist() == [0, 1]
    assert world.chassis["left_speed"][0] == 0
    assert past["switches"][:, 3, 0].any()
    squad.drive_to(12)
    assert not past["switches"][:, :, 0].any()
    assert (past["pose"][:, :, 0] == world.facts["start"][:, 0]).all()


def test_success_is_the_lower_cases_share_of_counted_runs():
    trials = keys(4)
    assert SIMULATOR.cases(T_MAZE, trials) == ["steady", "changing"] * 2
    assert SIMULATOR.counted(T_MAZE, trials).tolist() == [5, 4, 5, 4]
    outcome = Outcome(*[np.array([[1, 0.5, 0.8, 1], [0.2, 1, 0, 1]])] * 4)
    assert SIMULATOR.success(outcome, T_MAZE, trials).tolist() == [0.75, 0.1]
    changes = {SIMULATOR.trial(T_MAZE, key).changed_run for key in keys(128)}
    assert changes == {1, 2, 3, 4, 5, math.inf}


@pytest.mark.parametrize("stage", ["trail", "maze", T_MAZE])
def test_giving_up_stops_the_idle_and_spares_the_driver(stage):
    def run(pilot, give_up):
        return SIMULATOR.run_pilot(pilot, stage, keys(8), give_up=give_up)

    patient, hasty = (run(CONTROLS["standing still"], give_up) for give_up in (False, True))
    assert (hasty.ticks < patient.ticks / 3).all() and not hasty.success.any()
    assert np.array_equal(hasty.progress, patient.progress)
    assert np.array_equal(run(scripted_driver(), True), run(scripted_driver(), False))
