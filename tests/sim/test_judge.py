"""Each rule of the judge, on both sides of its threshold."""

import pytest

from robot.description import Body, Robot
from sim.kernels.loop import act
from sim.layout import Pose
from sim.umpire import Umpire
from tests.sim.worlds import ROBOT, exact_trial, make_block, make_course, make_stage

THINGS = [
    {"name": "band", "shape": "band", "ahead_m": 0.1},
    {"name": "patch", "shape": "patch"},
    {"name": "post", "shape": "post"},
    {"name": "other", "shape": "post"},
]
PLACES = [(1, 1, 0), (0.5, 0.5, 0.15), (1.5, 1.5, 0.1), (1.5, 0.5, 0.1)]


def at(x_m, y_m=1.0, motors=(1, 1), on_wall=False, thing=None):
    return Pose(x_m, y_m, 0), motors, on_wall, set() if thing is None else {thing}


def goal(rule, thing=None, **fields):
    return {"rule": rule, "thing": thing, **fields}


def judged(goals, ticks, robot=ROBOT, **run):
    """Whether it succeeded, and whether the run is over."""
    stage = make_stage(THINGS, goals, **run)
    umpire = Umpire(make_course(stage, robot), exact_trial(stage, (0.2, 1, 0), PLACES, robot))
    over = [umpire.watch(*tick) for tick in ticks]
    assert over == sorted(over)
    return umpire.succeeded, over[-1]


WON, LOST, SO_FAR, NOT_YET = (True, True), (False, True), (True, False), (False, False)
OUT, IN, PUSH = [at(0.99)], [at(1.01)], [at(1, on_wall=True)]
ON_PATCH = [at(0.5, 0.649)]
DANCE = goal("sequence", phases=["reverse", "left"], for_s=0.5)
BACK, LEFT, REST = ([at(1, motors=motors)] for motors in ((-1, -1), (0, 1), (0, 0)))


@pytest.mark.parametrize(
    ("goals", "ticks", "verdict"),
    [
        ([goal("reach", "band", depth_m=0.25)], [at(1.249)], NOT_YET),
        ([goal("reach", "band", depth_m=0.25)], [at(1.251), at(0)], WON),
        ([goal("reach", "patch")], [at(0.5, 0.651), at(1.5, 1.5)], NOT_YET),
        ([goal("reach", "patch")], ON_PATCH, WON),
        ([goal("reach", "post", depth_m=-0.2)], [at(1.199, 1.5)], NOT_YET),
        ([goal("reach", "post", depth_m=-0.2)], [at(1.201, 1.5)], WON),
        ([goal("dwell", "patch", for_s=10)], ON_PATCH * 99 + OUT + ON_PATCH * 99, NOT_YET),
        ([goal("dwell", "patch", for_s=10)], ON_PATCH * 100 + OUT, WON),
        ([goal("avoid", "band", depth_m=0.15)], [at(1.149)] * 50, SO_FAR),
        ([goal("avoid", "band", depth_m=0.15)], [at(1.151), at(0)], LOST),
        ([goal("avoid", "band", for_s=3)], IN * 29 + OUT + IN * 29, SO_FAR),
        ([goal("avoid", "band", for_s=3)], IN * 30 + OUT, LOST),
        ([goal("avoid", "wall", for_s=3)], PUSH * 29 + OUT + PUSH * 29, SO_FAR),
        ([goal("avoid", "wall", for_s=3)], PUSH * 30, LOST),
        ([goal("avoid", "wall")], [at(1, motors=(-1, 0), on_wall=True)], LOST),
        ([goal("avoid", "wall")], [at(1, motors=(0, 0), on_wall=True)], SO_FAR),
        ([goal("avoid", "wall")], [at(1, motors=(1, -1), on_wall=True)], SO_FAR),
        ([goal("avoid", "post")], [at(1, thing=3), *PUSH], SO_FAR),
        ([goal("avoid", "post")], [at(1, motors=(0, 0), thing=2), *OUT], LOST),
        ([goal("cover", cells=3)], [at(0.01), at(0.249), at(0.251), at(0.499), at(0)], NOT_YET),
        ([goal("cover", cells=3)], [at(0.249), at(0.251), at(0.251, 0.999)], WON),
        ([goal("cover", cells=2)], [at(1.9, 1.9), at(2.1, 2.1)], NOT_YET),
        ([goal("reach", "band"), goal("reach", "patch")], IN, NOT_YET),
        ([goal("reach", "band"), goal("reach", "patch")], IN + ON_PATCH, WON),
        ([goal("reach", "patch"), goal("avoid", "band")], ON_PATCH + OUT, SO_FAR),
        ([goal("reach", "patch"), goal("avoid", "band")], ON_PATCH + IN, LOST),
        ([goal("avoid", "band", nearer_m=0.1)], [at(0.25), at(0.299)], SO_FAR),
        ([goal("avoid", "band", nearer_m=0.1)], [at(0.25), at(0.301)], LOST),
        ([goal("reach", "band", further_m=0.1, within_s=1)], [at(0.101)] * 9 + [at(0.099)], WON),
        ([goal("reach", "band", further_m=0.1, within_s=1)], [at(0.101)] * 10 + [at(0)], LOST),
        ([DANCE], BACK * 5 + REST * 3 + LEFT * 5, WON),
        ([DANCE], BACK * 5 + REST * 4 + LEFT * 9, NOT_YET),
        ([DANCE], BACK * 4 + LEFT * 9, NOT_YET),
        ([DANCE], BACK * 9 + LEFT * 4 + REST + LEFT * 4, NOT_YET),
        ([DANCE], BACK * 5 + LEFT * 2 + BACK * 5 + LEFT * 5, WON),
        ([DANCE], LEFT * 5 + BACK * 5 + [at(1, motors=(1, 0))] * 5, NOT_YET),
        ([DANCE | {"forbidden": True}], BACK * 5 + LEFT * 4, SO_FAR),
        ([DANCE | {"forbidden": True}], BACK * 5 + LEFT * 5, LOST),
    ],
)
def test_the_verdict(goals, ticks, verdict):
    assert judged(goals, ticks) == verdict


def test_a_run_until_met_is_won_before_a_later_slip():
    goals = [goal("reach", "patch"), goal("avoid", "band")]
    assert judged(goals, ON_PATCH + IN, until_met=True) == WON
    assert judged(goals, IN + ON_PATCH, until_met=True) == LOST


def test_every_cell_counts_once():
    cells = [at((n % 8 + 0.5) / 4, (n // 8 + 0.5) / 4) for n in range(64)]
    assert judged([goal("cover", cells=64)], cells[1:] * 2) == NOT_YET
    assert judged([goal("cover", cells=64)], cells) == WON


def test_the_judge_remembers_what_was_taken_away():
    assert judged([goal("reach", "band")], IN, without=["band"]) == WON


def test_depths_and_times_scale_with_the_body_but_pushing_does_not():
    robot = Robot(body=Body(radius_m=0.18))
    deep = [goal("dwell", "band", depth_m=0.1, for_s=1)]
    assert judged(deep, [at(1.199)] * 20 + [at(1.201)] * 19, robot) == NOT_YET
    assert judged(deep, [at(1.201)] * 20, robot) == WON
    assert judged([goal("avoid", "wall", for_s=3)], PUSH * 30, robot) == LOST


def success_after(block, wish, ticks):
    block.world.gear["wish"] = wish
    for _ in range(ticks):
        act(block.world)
    return block.outcome().success[0]


def test_a_safety_fault_fails_a_run_unless_it_was_already_won():
    block = make_block(make_stage(), (1.8, 1, 0))
    assert (success_after(block, -1, 80), success_after(block, -1, 1)) == (1, 0)
    block = make_block(make_stage(goals=[goal("cover", cells=2)]), (1.8, 1, 0))
    assert success_after(block, -1, 99) == 1


def test_touching_one_post_does_not_hide_touching_another():
    places = [*PLACES[:2], (1, 1.19, 0.1), (1, 0.81, 0.1)]
    block = make_block(make_stage(THINGS, [goal("avoid", "post")]), (1, 1, 0), places)
    assert success_after(block, 0, 1) == 0
