"""The switching rules and the limits, on both sides of each."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robot.description import Robot
from robot.switching import Switchgear, whole_ticks

OFF, FORWARD, REVERSE = (0, 0), (1, 1), (-1, -1)


def gear_for(**sections):
    return Switchgear(Robot.model_validate(sections))


def run(gear, wishes, bumped=False):
    return [gear.step(wish, bumped=bumped) for wish in wishes]


def left_motor(wishes, **switching):
    return [left for left, _ in run(gear_for(switching=switching), [(w, 0) for w in wishes])]


@pytest.mark.parametrize(("seconds", "ticks"), [(0, 0), (0.01, 1), (0.07, 7), (0.071, 8)])
def test_times_round_up_to_whole_ticks(seconds, ticks):
    assert whole_ticks(seconds, 100) == ticks


def test_a_motor_is_held_for_its_hold_time_and_no_longer():
    assert left_motor([1, 0, 0, 0]) == [1, 1, 0, 0]
    assert left_motor([-1, 0, 0, 0], hold_s=0.21) == [-1, -1, -1, 0]
    assert left_motor([1, 0, 1, 0], hold_s=0) == [1, 0, 1, 0]


def test_a_motor_rests_before_it_reverses_and_only_then():
    assert left_motor([1, -1, -1, -1]) == [1, 1, 0, -1]
    assert left_motor([1, 1, 0, -1, -1, -1], rest_s=0.3) == [1, 1, 0, 0, 0, -1]
    assert left_motor([1, 1, 0, 1], rest_s=0.3) == [1, 1, 0, 1]


def test_a_safety_stop_skips_the_hold_but_not_the_rest():
    gear = gear_for(switching={"hold_s": 1, "rest_s": 0.2})
    gear.step(FORWARD, bumped=False)
    for expected in (OFF, OFF, REVERSE):
        gear.release_hold()
        assert gear.step(REVERSE, bumped=False) == expected


@pytest.mark.parametrize(
    ("fault", "wish", "bumped", "ticks"),
    [
        ("pushing", FORWARD, True, 30),
        ("pushing", (0, 1), True, 30),
        ("reversing", REVERSE, False, 80),
        ("reversing", (-1, 0), True, 80),
    ],
)
def test_a_limit_allows_its_time_afresh_after_a_break_then_latches(fault, wish, bumped, ticks):
    gear, wishes = gear_for(), [wish] * ticks + [OFF] + [wish] * ticks
    assert (run(gear, wishes, bumped), gear.fault) == (wishes, "")
    assert (gear.step(wish, bumped=bumped), gear.fault) == (OFF, fault)
    assert (run(gear, [(1, -1), OFF] * 60), gear.fault) == ([OFF] * 120, fault)


@pytest.mark.parametrize(("wish", "bumped"), [(FORWARD, False), ((1, -1), True), (OFF, True)])
def test_driving_freely_and_turning_on_the_spot_have_no_limit(wish, bumped):
    assert run(gear_for(), [wish] * 200, bumped) == [wish] * 200


@pytest.mark.parametrize("wish", [(1, 0), (0, -1)])
def test_chatter_is_the_first_start_past_the_burst(wish):
    gear, cycle = gear_for(limits={"cycles_per_minute": 1e-3}), [wish, wish, OFF]
    assert run(gear, cycle * 20) == cycle * 20
    assert (gear.step(wish, bumped=False), gear.fault) == (OFF, "chatter")


@pytest.mark.parametrize(("period_ticks", "fault"), [(10, ""), (9, "chatter")])
def test_sixty_cycles_a_minute_can_go_on_for_ever(period_ticks, fault):
    gear = gear_for()
    run(gear, ([FORWARD] * 2 + [OFF] * (period_ticks - 2)) * 300)
    assert gear.fault == fault


def test_a_limit_may_be_too_long_ever_to_come():
    assert run(gear_for(limits={"reverse_s": 1e308}), [REVERSE] * 99) == [REVERSE] * 99


STATES = st.integers(-1, 1)
SPELLS = st.tuples(st.tuples(STATES, STATES), st.integers(1, 4), st.booleans(), st.integers(0, 9))


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.lists(SPELLS, min_size=8, max_size=30), st.integers(0, 5), st.integers(1, 4))
def test_no_wishes_cut_a_rest_and_only_safety_cuts_a_hold(spells, hold, rest):
    switching = {"hold_s": hold / 10, "rest_s": rest / 10}
    gear = gear_for(switching=switching, limits={"push_s": 0.6, "burst_cycles": 6})
    motors, for_safety = [], []
    for wish, ticks, bumped, die in spells:
        for _ in range(ticks):
            if die == 9:
                gear.release_hold()
            motors.append(gear.step(OFF if die == 9 else wish, bumped=bumped))
            for_safety.append(die == 9 or bool(gear.fault))
            assert motors[-1] == OFF or not for_safety[-1]
    for states in zip(*motors, strict=True):
        for tick, state in enumerate(states):
            assert not state or -state not in states[max(tick - rest, 0) : tick]
        end = 0
        for state, spell in itertools.groupby(states):
            end += (length := len(list(spell)))
            assert not state or length >= hold or end == len(states) or for_safety[end]
