import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deploy.controls import Controls
from deploy.keyboard import HUNG_UP, KeyParser
from deploy.pilots import Person
from deploy.runtime import Runtime
from tests.deploy.robots import FORWARD, on_bench

TYPED = {"\x1b[A": "up", "\x1bOD": "left", "\x1b[1;5C": "right", "W": "w", " ": " ", "\x1b[15~": ""}


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(list(TYPED))), st.integers(1, 5))
def test_keys_are_the_same_however_the_line_splits_them(typed, size):
    text, parser = "".join(typed), KeyParser()
    keys = [key for at in range(0, len(text), size) for key in parser.feed(text[at : at + size])]
    assert keys == [TYPED[key] for key in typed if TYPED[key]]


def test_escape_does_not_swallow_a_key_that_stops():
    parser = KeyParser()
    assert [parser.feed(key) for key in "\x1b \x1bq"] == [[], [" "], [], ["q"]]


def drive(pilot_for, presses, seconds):
    """The outcome, and the motors' changes in seconds since the first tick."""
    with on_bench() as (bench, rig):
        runtime = Runtime(rig, pilot_for(rig))
        controls = Controls(runtime, rig.clock)
        start = []

        def schedule(tick):
            if tick.ticks == 1:
                start.append(bench.time_s)
                for time_s, key in presses:
                    rig.clock.call_at(rig.clock.now() + time_s, lambda key=key: controls.press(key))

        outcome = runtime.run(seconds, schedule)
    return outcome, [(round(time_s - start[0], 1), state) for time_s, state in bench.plant.drives]


def test_a_held_key_drives_without_a_stutter_and_stops_soon_after_release():
    held = [(0.05, "up")] + [(0.55 + repeat / 30, "up") for repeat in range(31)]
    _, drives = drive(lambda rig: Person(rig.clock), held, 4)
    assert drives == [(0.1, (1, 1)), (1.8, (0, 0))]


def test_space_pauses_however_often_it_repeats_and_a_person_can_take_over():
    presses = [(0.55, " "), (0.65, " "), (1.05, "z"), (2.05, "g")]
    _, drives = drive(lambda _: FORWARD, presses, 2.5)
    states = [(1, 1), (0, 0), (0, 1), (0, 0), (1, 1), (0, 0)]
    assert drives == list(zip([0, 0.6, 1.1, 1.6, 2.1, 2.5], states, strict=True))


@pytest.mark.parametrize(("key", "stopped_by"), [("q", "user"), (HUNG_UP, "hung-up")])
def test_the_run_ends_on_q_or_when_the_terminal_goes(key, stopped_by):
    outcome, drives = drive(lambda _: FORWARD, [(0.55, key)], 5)
    assert (outcome.stopped_by, drives[-1]) == (stopped_by, (0.6, (0, 0)))
