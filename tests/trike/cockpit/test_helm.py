"""Pages' messages against the real runtime, on a simulated clock."""

import pytest

from deploy.faults import STOP_WITHIN_S
from deploy.pilots import NetlistPilot, Still
from deploy.runtime import Runtime
from drivers.catalogue import BOARDS
from tests.deploy.robots import forward_netlist, make_robot, on_bench
from trike.cockpit.helm import STANDING_SILENCE_S, Helm
from trike.cockpit.link import STATE_PERIOD_S
from trike.cockpit.messages import Message

FORWARD, SPIN = (1, 1), (1, -1)


def fly(
    script, *, robot=None, pilot=None, started=True, beats_s=(0, 9), lag=lambda _: 0, seconds=2
):
    """`script` maps a time to a message's fields. Returns the outcome, and the motors' changes."""
    robot = robot or make_robot()
    with on_bench(robot) as (bench, rig):
        clock, held = rig.clock, {"wish": (0, 0)}
        helm, began_s, offset_s = Helm(robot, clock, ["wall"]), clock.now(), bench.time_s

        def send(fields):
            if fields.get("page", 1) == 1:
                held["wish"] = fields.get("wish", held["wish"])
            seen_s = clock.now() - lag(clock.now() - began_s)
            helm.obey(Message(**{"page": 1, "seen_s": seen_s, **held, **fields}))

        def beat():
            if beats_s[0] <= clock.now() - began_s < beats_s[1]:
                send({})

        if started:
            assert helm.claim(Message(action="answer", page=1, seen_s=began_s - lag(0)))
        for time_s, fields in script.items():
            if time_s < 0:
                send(fields)
            else:
                clock.call_at(began_s + time_s, lambda fields=fields: send(fields))
        clock.every(STATE_PERIOD_S, beat)
        runtime = Runtime(rig, pilot or NetlistPilot(forward_netlist(robot)))
        helm.take(runtime)
        outcome = runtime.run(seconds, helm.require_contact)
        bench.catch_up()
    return outcome, [(time_s - offset_s, motors) for time_s, motors in bench.plant.drives]


def states(drives):
    return [motors for _, motors in drives]


@pytest.mark.parametrize(("board", "tick_hz"), [*((b, 10) for b in BOARDS), ("arduino", 4)])
def test_silence_opens_the_relays_in_time_whenever_it_begins(board, tick_hz):
    robot = make_robot(board, switching={"tick_hz": tick_hz})
    pilot = NetlistPilot(forward_netlist(robot))
    for silent_s in (1.0, 1.05, 1.09, 1.13, 1.17):
        outcome, drives = fly({}, robot=robot, pilot=pilot, beats_s=(0, silent_s))
        assert (outcome.stopped_by, drives[-1][1]) == ("cockpit-lost", (0, 0))
        assert 0 < drives[-1][0] - silent_s < STOP_WITHIN_S


def test_heartbeats_that_were_held_up_count_as_silence():
    outcome, drives = fly({}, lag=lambda time_s: max(time_s - 1, 0))
    assert outcome.stopped_by == "cockpit-lost"
    assert 1 < drives[-1][0] < 1 + STOP_WITHIN_S


def test_a_slow_connection_starts_nothing_moving():
    script = {0.5: {"action": "go"}, 1: {"action": "steer", "wish": FORWARD}}
    outcome, drives = fly(script, lag=lambda _: 0.6)
    assert (outcome.stopped_by, drives) == ("cockpit-lost", [])


def test_a_robot_that_stands_bears_a_longer_silence():
    outcome, _ = fly({0.5: {"action": "pause"}}, beats_s=(0, 1), seconds=9)
    assert outcome.stopped_by == "cockpit-lost"
    assert outcome.ticks == pytest.approx(10 * (1 + STANDING_SILENCE_S), abs=2)


@pytest.mark.parametrize(("action", "ending"), [("stop", "user"), ("leave", "cockpit-lost")])
def test_what_happens_just_after_start_closes_no_relay(action, ending):
    outcome, drives = fly({-1: {"action": action}})
    assert (outcome.stopped_by, drives) == (ending, [])


def test_a_run_from_the_terminal_outlives_a_page_until_that_page_drives():
    assert fly({1: {"action": "leave"}}, started=False, beats_s=(0, 1))[0].stopped_by == "time"
    steer = {0.5: {"action": "steer", "wish": SPIN}}
    outcome, drives = fly(steer, started=False, beats_s=(0, 1.2))
    assert outcome.stopped_by == "cockpit-lost" and SPIN in states(drives)


def test_another_page_can_pause_and_stop_but_not_move_the_robot():
    other = [{"action": "pause"}, {"action": "go"}, {"action": "steer", "wish": SPIN}]
    script = {0.4 * n: {"page": 2, **m} for n, m in enumerate([*other, {"action": "stop"}], 1)}
    outcome, drives = fly(script)
    assert (outcome.stopped_by, states(drives)) == ("user", [FORWARD, (0, 0)])


def test_a_key_that_is_still_held_does_not_undo_a_pause():
    script = {0.3: {"action": "steer", "wish": FORWARD}, 1: {"action": "pause", "page": 2}}
    _, drives = fly(script | {1.4: {"action": "steer", "wish": SPIN}})
    assert states(drives) == [FORWARD, (0, 0)] and drives[-1][0] < 1.2


@pytest.mark.parametrize("hold_s", [0.2, 0.4, 2])
def test_a_release_stops_in_time_whatever_the_hold_time(hold_s):
    steer = {0.6: {"action": "steer", "wish": SPIN}, 0.75: {"action": "steer", "wish": (0, 0)}}
    robot = make_robot(switching={"hold_s": hold_s})
    _, drives = fly({-1: {}, 0: {"action": "pause"}} | steer, robot=robot)
    assert states(drives)[-2:] == [SPIN, (0, 0)]
    assert drives[-1][0] < 0.75 + STOP_WITHIN_S


def test_a_take_by_hand_cannot_be_armed():
    script = {0.5: {"action": "steer", "wish": FORWARD}, 1: {"action": "go"}}
    assert fly(script, pilot=Still())[1] == []
