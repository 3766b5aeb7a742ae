import collections
import dataclasses
import itertools
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from evolve.schedule import read_schedule
from robot.description import Body, Camera, Robot
from sim.block import Course
from sim.layout import Placed, Pose
from sim.looks.looks import Looks
from sim.stage import MAX_THINGS, Scale, Thing
from sim.trial import TrialKey, draw_trial
from sim.twin.rooms import ROOMS
from sim.twin.twin import Twin
from sim.umpire import Umpire

pytestmark = pytest.mark.usefixtures("opengl")

STAGES = {stage.name: stage for stage in read_schedule("default").stages}
SMALL = Robot()
BIG = Robot(
    body=Body(radius_m=0.2, wheel_base_m=0.33, speed_m_s=0.10, motor_lag_s=0.5),
    camera=Camera(height_m=0.2),
)
LOPSIDED = Robot(body=Body(right_to_left_ratio=1.2, reverse_speed_ratio=0.7))
both_bodies = pytest.mark.parametrize("robot", [SMALL, BIG], ids=["small", "big"])
every_room = pytest.mark.parametrize("room", ROOMS)


def draw(stage, robot=SMALL, number=0, run=0):
    stage = STAGES[stage]
    trial = draw_trial(stage, robot, Looks(), TrialKey(0, "test", number))
    return Course(stage, stage.runs[run], robot), trial


def rearranged(trial, **changes):
    return dataclasses.replace(trial, layout=trial.layout._replace(**changes))


def in_the_middle(robot, things=()):
    course, trial = draw("obstacles", robot)
    middle_m = trial.layout.arena_m / 2
    start = Pose(middle_m, middle_m, 0)
    return Twin("study", course, rearranged(trial, start=start, things=tuple(things)))


def near_a_wall(robot, heading_deg):
    """With the x at which it would touch. It is too near for unequal motors to turn it much."""
    course, trial = draw("walls", robot)
    touching_m = trial.layout.arena_m - robot.body.radius_m
    start = Pose(touching_m - 0.02, 1, math.radians(heading_deg))
    return Twin("study", course, rearranged(trial, start=start)), touching_m


def post(x_m, y_m, radius_m=0.05, height_m=0.2):
    return Placed(STAGES["obstacles"].things[0], x_m, y_m, radius_m, height_m, 0)


def switches_on(twin):
    return {name for name, on in twin.switches().items() if on}


@pytest.mark.parametrize("robot", [SMALL, BIG, LOPSIDED], ids=["small", "big", "lopsided"])
@pytest.mark.parametrize("motors", [(1, 1), (-1, -1), (-1, 1), (1, 0)])
def test_it_moves_and_stops_as_the_body_is_described(robot, motors):
    body, twin = robot.body, in_the_middle(robot)
    shares = np.array([1, body.right_to_left_ratio]) * 2 / (1 + body.right_to_left_ratio)
    states = [-body.reverse_speed_ratio if state < 0 else state for state in motors]
    left, right = body.speed_m_s * shares * twin.motor_strengths * states
    rates = np.array([abs(left + right) / 2, (right - left) / body.wheel_base_m])

    def moved(until_s):
        before = twin.pose
        twin.advance_to(until_s)
        turned = math.remainder(twin.pose.heading_rad - before.heading_rad, math.tau)
        return np.array([math.dist(before[:2], twin.pose[:2]), turned])

    twin.drive(*motors)
    moved(3)
    assert moved(3.2) / 0.2 == pytest.approx(rates, rel=0.02, abs=0.004)
    twin.drive(0, 0)
    assert moved(8) == pytest.approx(rates * body.motor_lag_s, rel=0.12, abs=0.002)
    assert moved(30) == pytest.approx([0, 0], abs=1e-3)


@both_bodies
@pytest.mark.parametrize(
    ("heading_deg", "motor", "expected"),
    [
        (0, 1, {"bump_left", "bump_right"}),
        (-30, 1, {"bump_left"}),
        (30, 1, {"bump_right"}),
        (180, -1, set()),
    ],
)
def test_a_wall_presses_the_switch_on_its_side(robot, heading_deg, motor, expected):
    twin, touching_m = near_a_wall(robot, heading_deg)
    twin.drive(motor, motor)
    for tick in range(3000):
        twin.advance_to(tick / 100)
        if twin.take_contacts() == (True, set()):
            break
        assert not switches_on(twin)
    assert twin.pose.x_m == pytest.approx(touching_m, abs=0.003)
    assert switches_on(twin) == expected


@both_bodies
def test_a_switch_stays_pressed_until_the_robot_backs_off(robot):
    twin, touching_m = near_a_wall(robot, 0)
    twin.drive(1, 1)
    for tick in range(10, 50):
        twin.advance_to(tick / 10)
        assert switches_on(twin)
        assert twin.pose.x_m == pytest.approx(touching_m, abs=0.003)
    twin.drive(-1, -1)
    twin.advance_to(6)
    assert not switches_on(twin)


def test_a_touch_between_two_looks_is_still_reported():
    twin = in_the_middle(SMALL, things=[post(1.3, 1.0)])
    for motor, until_s in ((1, 2), (-1, 3)):
        twin.drive(motor, motor)
        twin.advance_to(until_s)
    assert not switches_on(twin)
    assert twin.take_contacts() == (False, {0})
    assert twin.take_contacts() == (False, set())


def light_switches(room, course, trial, x_m, y_m):
    return switches_on(Twin(room, course, rearranged(trial, start=Pose(x_m, y_m, 0))))


@both_bodies
@every_room
def test_the_light_sensor_changes_at_the_edge_of_the_shadow_and_the_spot(robot, room):
    length = Scale.of(robot.body).length
    for number in range(3):
        course, trial = draw("shadow", robot, number)
        edge = trial.layout.things[-1]
        outside, inside = ((edge.x_m + depth_m * length, edge.y_m) for depth_m in (-0.05, 0.09))
        assert light_switches(room, course, trial, *outside) == set()
        assert light_switches(room, course, trial, *inside) == {"dark"}
        assert light_switches(room, *draw("shadow", robot, number, run=1), *inside) == set()
        course, trial = draw("light", robot, number)
        spot = trial.layout.things[0]
        for radii, expected in ((0.8, {"bright"}), (1.1, set())):
            x_m = spot.x_m + math.copysign(radii * spot.radius_m, length - spot.x_m)
            assert light_switches(room, course, trial, x_m, spot.y_m) == expected


@every_room
def test_an_empty_corner_is_not_dark(room):
    for number, corner in itertools.product(range(3), itertools.product((0.09, 1.91), repeat=2)):
        assert light_switches(room, *draw("walls", number=number), *corner) == set()


def test_the_camera_sees_a_post_where_geometry_puts_it():
    picture = in_the_middle(SMALL, things=[post(1.5, 1.15)]).view().astype(int)
    rows, columns = np.nonzero(picture[..., 0] > 2.2 * picture[..., 1])
    height, width, _ = picture.shape
    right = 2 * (columns.mean() + 0.5) / width - 1
    left_deg = -math.degrees(math.atan(right * math.tan(math.radians(30))))
    down = 2 * (rows.max() + 1) / height - 1
    down_deg = 20 + math.degrees(math.atan(down * math.tan(math.radians(23.5))))
    assert left_deg == pytest.approx(math.degrees(math.atan2(0.15, 0.5)), abs=3)
    assert down_deg == pytest.approx(math.degrees(math.atan2(0.1, 0.45)), abs=3)


@every_room
def test_the_shadow_darkens_the_picture_unless_it_is_taken_away(room):
    shaded, clear = (Twin(room, *draw("shadow", run=run)).view() for run in (0, 1))
    assert shaded[:12].mean() < 0.7 * clear[:12].mean()
    assert shaded[-12:].mean() == pytest.approx(clear[-12:].mean(), rel=0.1)


def test_a_surface_that_no_room_lists_is_painted_in_a_colour_of_its_own():
    def floor_colour(surface):
        patch = Placed(Thing(name="mat", shape="patch", surface=surface), 1.2, 1, 0.3, 0, 0)
        return in_the_middle(SMALL, things=[patch]).view()[-12:].mean(axis=(0, 1))

    for one, other in itertools.combinations(map(floor_colour, (None, "food", "trail")), 2):
        assert np.abs(one - other).max() > 20


def test_the_fullest_stage_can_be_drawn():
    posts = [post(1.3 + n // 8 * 0.08, 0.7 + n % 8 * 0.08, 0.02) for n in range(MAX_THINGS)]
    picture = in_the_middle(SMALL, things=posts).view().astype(int)
    assert (picture[:8, :, 0] > 2 * picture[:8, :, 1]).mean() > 0.5


def test_a_seed_gives_the_same_run_whatever_else_is_drawn_and_on_any_thread():
    def journey(number):
        twin = Twin("study", *draw("obstacles", number=number))
        twin.drive(1, 0)
        twin.advance_to(2)
        return twin.pose, twin.view().tobytes()

    first, other = journey(0), journey(1)
    with ThreadPoolExecutor(1) as thread:
        assert first == journey(0) == thread.submit(journey, 0).result() != other


def test_light_varies_between_trials_but_not_on_a_tour():
    def brightness(number, **gains):
        course, trial = draw("walls", number=number)
        trial = dataclasses.replace(trial, lighting=trial.lighting | gains)
        return Twin("study", course, rearranged(trial, start=Pose(1, 1, 0))).view().mean()

    assert np.ptp([brightness(number) for number in range(6)]) > 8
    assert np.ptp([brightness(number, red=1, green=1, blue=1) for number in range(6)]) < 4


def passes(stage, robot, number, pilot):
    for run in range(len(STAGES[stage].runs)):
        course, trial = draw(stage, robot, number, run)
        twin, umpire = Twin("study", course, trial), Umpire(course, trial)
        for tick in range(1, course.ticks + 1):
            twin.drive(*(motors := pilot(twin.switches())))
            twin.advance_to(tick / 10)
            if umpire.watch(twin.pose, motors, *twin.take_contacts()):
                break
        if not umpire.succeeded:
            return False
    return True


@pytest.mark.parametrize("stage", ["shadow", "walls", "obstacles", "light"])
@pytest.mark.parametrize("motors", [(0, 0), (1, 1), (-1, -1), (1, -1)])
def test_a_blind_robot_fails(stage, motors):
    assert not passes(stage, SMALL, 0, lambda switches: motors)


@both_bodies
def test_backing_out_of_the_dark_passes_the_shadow(robot):
    dark_lately = collections.deque(maxlen=round(10 * Scale.of(robot.body).time))

    def pilot(switches):
        dark_lately.append(switches["dark"])
        return (-1, -1) if any(dark_lately) else (1, 1)

    assert passes("shadow", robot, 0, pilot)


def facing(trial, place, distance_m):
    x_m = place.x_m - distance_m * math.cos(place.facing_rad)
    y_m = place.y_m - distance_m * math.sin(place.facing_rad)
    return rearranged(trial, start=Pose(x_m, y_m, place.facing_rad))


@pytest.mark.parametrize(("stage", "thing"), [("food", 0), ("food", 1), ("door", 0)])
def test_a_card_shows_its_outline_and_stops_the_robot(stage, thing):
    course, trial = draw(stage)
    [card] = [place for place in trial.layout.things if place.thing == course.stage.things[thing]]
    twin = Twin("study", course, facing(trial, card, 0.4))
    view = twin.view().astype(int)
    widths = (view[..., 1] > view[..., 0] + 25).sum(axis=1)
    top, foot = widths[widths > 0][[1, -3]]
    assert (top < 0.8 * foot) == (card.thing.outline == "triangle")
    twin = Twin("study", course, facing(trial, card, 0.12))
    twin.drive(1, 1)
    twin.advance_to(1)
    assert twin.take_contacts()[1] == {thing}
    assert math.dist(twin.pose[:2], card[1:3]) == pytest.approx(0.09, abs=0.01)


def test_a_post_is_seen_to_move_and_takes_the_surface_of_its_run():
    def purple(twin):
        view = twin.view().astype(int)
        return (view[..., 2] > view[..., 1] + 25).sum()

    still, moving, changed = (Twin("study", *draw("danger", run=run)) for run in range(3))
    at_first = purple(moving)
    for twin in (still, moving):
        twin.advance_to(3)
    assert purple(still) == pytest.approx(at_first, rel=0.2)
    assert purple(moving) > 1.5 * at_first > 10 * purple(changed)


def test_a_mazes_walls_stop_the_robot_only_where_they_stand():
    course, trial = draw("maze")
    for corridor in trial.layout.maze.route:
        heading_rad = math.atan2(corridor.along_y, corridor.along_x)
        start = Pose(*corridor.point(corridor.length_m - 0.1), heading_rad)
        twin = Twin("study", course, rearranged(trial, start=start))
        twin.drive(1, 1)
        twin.advance_to(1)
        assert twin.take_contacts() == (False, set())
        twin.advance_to(2.2)
        assert twin.take_contacts() == (True, set())
        assert math.dist(twin.pose[:2], corridor.end) == pytest.approx(0.11, abs=0.02)


def test_a_goal_with_no_surface_shows_to_the_light_sensor_alone():
    course, trial = draw("changing-maze")
    arm = trial.layout.maze.route[1]
    start = Pose(*arm.point(arm.length_m - 0.15), math.atan2(arm.along_y, arm.along_x))
    lit = Twin("study", course, rearranged(trial, start=start))
    unlit = Twin("study", course, rearranged(trial, start=start, things=()))
    assert (switches_on(lit), switches_on(unlit)) == ({"bright"}, set())
    assert (lit.view() == unlit.view()).all()
