import itertools
import threading

import pytest

from controller.documents import BadInputError
from deploy.guardian import __main__ as guardian_process
from deploy.guardian import sequencer
from deploy.guardian.guardian import Guardian
from deploy.guardian.messages import Order
from deploy.pilots import Script, Still
from deploy.rig import simulated_rig
from deploy.runtime import Runtime
from drivers.clock import SimulatedClock
from robot.bench import Bench
from robot.recordings import open_recording
from tests.deploy.injection import BOARD_SETUPS, forbidden_states, inject
from tests.deploy.robots import FORWARD, Stand, make_robot, on_bench

WITH_STOP_BUTTON = make_robot(inputs={"stop": 5})


def test_a_thousand_faults_all_end_with_the_motors_off_in_time():
    results = [inject(seed) for seed in range(1000)]
    assert [result for result in results if result.failures] == []
    assert len({result.kind for result in results}) == 16
    assert {result.board for result in results} == set(BOARD_SETUPS)


@pytest.mark.parametrize("seed", [1620, 1676])
def test_a_relay_command_that_was_lost_is_found_before_the_next(seed):
    assert inject(seed).failures == []


def test_the_injections_notice_a_guardian_that_waits_too_long(monkeypatch):
    monkeypatch.setattr("deploy.watch.patience_s", lambda robot: 0.8)
    assert any("stopped late" in inject(seed).failures for seed in range(100))


@pytest.mark.parametrize(
    ("wiring", "levels", "verdict"),
    [
        ("two-spdt", [0b01, 0b11], "closed both relays of a motor"),
        ("two-spdt", [0b01, 0b00, 0b10], "reversed without rest"),
        ("two-spdt", [0b10000], "closed a relay of no motor"),
        ("enable-direction", [0b11], "moved a direction relay under load"),
    ],
)
def test_the_injections_notice_forbidden_states(wiring, levels, verdict):
    history = [(at / 100, mask) for at, mask in enumerate([0, *levels])]
    assert verdict in forbidden_states(make_robot(motors={"wiring": wiring}), history)


@pytest.mark.parametrize("wiring", ["two-spdt", "enable-direction"])
def test_the_guardian_rests_a_motor_however_fast_the_orders_come(wiring):
    robot = make_robot(motors={"wiring": wiring})
    with on_bench(robot) as (bench, rig):
        for state, wait_s in zip([1, -1] * 9, itertools.cycle([0.01, 0.2, 0.04]), strict=False):
            rig.guard.send(Order(motors=(state, -state), expires_s=rig.clock.now() + 0.3))
            rig.guard.wait(wait_s)
    assert {(1, -1), (-1, 1)} <= set(bench.plant.states)
    assert list(forbidden_states(robot, bench.board.history)) == []


def test_a_direction_relay_settles_before_and_after_its_enable():
    with on_bench(make_robot(motors={"wiring": "enable-direction"})) as (bench, rig):
        Runtime(rig, Script(lambda _: (-1, 0))).run(1)
    times, levels = zip(*bench.board.history, strict=True)
    assert levels == (0b00, 0b10, 0b11, 0b10, 0b00)
    assert min(times[2] - times[1], times[4] - times[3]) >= sequencer.SETTLE_S


def test_an_order_that_arrives_after_its_expiry_moves_nothing():
    with on_bench() as (bench, rig):
        rig.guard.send(Order(motors=(1, 1), expires_s=rig.clock.now()))
        rig.guard.wait(0.1)
        rig.guard.send(Order(motors=(1, 1), expires_s=rig.clock.now() + 1))
        rig.guard.wait(0.1)
        assert (bench.plant.drives, rig.guard.report.fault.name) == ([], "overrun")


def test_a_relay_that_was_left_closed_opens_before_the_camera_is_tried():
    bench = Bench(make_robot("modbus"), SimulatedClock(), Stand())
    bench.board.set_outputs(0b0101)
    bench.camera.cable.unplug()
    with pytest.raises(BadInputError, match="camera: "), simulated_rig(bench):
        pass
    assert bench.plant.states == [(1, 1), (0, 0)]


def test_a_pressed_stop_button_prevents_arming_but_not_recording():
    with on_bench(WITH_STOP_BUTTON) as (bench, rig):
        bench.stop_pressed = True
        assert Runtime(rig, Still()).run(1).stopped_by == "time"
        assert Runtime(rig, FORWARD).run(1).stopped_by == "stop-button"
    assert bench.plant.drives == []


def test_a_fault_is_not_cleared_by_resuming_or_by_another_run():
    with on_bench(WITH_STOP_BUTTON) as (bench, rig):
        Runtime(rig, FORWARD).run(1, lambda _: setattr(bench, "stop_pressed", True))
        bench.stop_pressed = False
        again = Runtime(rig, FORWARD)
        again.resume()
        assert (again.run(1).stopped_by, again.snapshot) == ("stop-button", None)
    assert bench.plant.states == [(1, 1), (0, 0)]


@pytest.mark.parametrize(
    ("wish", "active", "seconds", "stopped_by"),
    [
        ((1, 1), {"bump_left"}, 3.0, "time"),
        ((1, 1), {"bump_left"}, 3.1, "pushing"),
        ((-1, -1), {"bump_left"}, 8.0, "time"),
        ((-1, -1), set(), 8.1, "reversing"),
    ],
)
def test_limits_trip_just_past_their_value(wish, active, seconds, stopped_by):
    with on_bench() as (bench, rig):
        bench.plant.active = active
        assert Runtime(rig, Script(lambda _: wish)).run(seconds).stopped_by == stopped_by


@pytest.mark.parametrize(
    ("camera", "wish", "stopped_by"),
    [
        ("cmucam2", (1, 1), "frozen-picture"),
        ("cmucam2", (0, 0), "time"),
        ("cmucam1", (1, 1), "time"),
    ],
)
def test_a_repeating_picture_is_a_fault_only_where_it_must_change(camera, wish, stopped_by):
    with on_bench(make_robot(camera=camera)) as (bench, rig):
        bench.camera.frozen = True
        assert Runtime(rig, Script(lambda _: wish)).run(5).stopped_by == stopped_by


def test_a_pilot_that_is_always_slower_than_the_clock_is_an_overrun():
    with on_bench(make_robot("gpio")) as (bench, rig):
        slow = Script(lambda _: rig.clock.sleep(0.11) or (1, 1))
        assert Runtime(rig, slow).run(5).stopped_by == "overrun"
        assert bench.motors == (0, 0)


def test_ticks_that_were_missed_are_not_run_in_a_burst():
    times = []

    def stumble(senses):
        times.append(senses.time_s)
        rig.clock.sleep(0.25 if len(times) == 3 else 0)
        return (1, 1)

    with on_bench(make_robot("gpio", "cmucam4")) as (_, rig):
        assert Runtime(rig, Script(stumble)).run(0.7).stopped_by == "time"
    assert times == pytest.approx([0, 0.1, 0.2, 0.45, 0.5, 0.6])


@pytest.mark.parametrize(("asleep_s", "fault"), [(0.001, None), (60, "overrun")])
def test_waking_from_suspension_is_a_gap_in_the_clock(mocker, asleep_s, fault):
    bench = Bench(make_robot(), SimulatedClock(), Stand())
    guardian = Guardian(bench.robot, bench.clock, bench.board)
    mocker.patch.object(guardian_process, "_time_asleep_s", side_effect=[5, 5 + asleep_s])
    guardian_process._serve(guardian, threading.Event())
    assert getattr(guardian.report.fault, "name", None) == fault


def test_a_relay_that_will_not_open_is_reported():
    with on_bench() as (bench, rig):
        outcome = Runtime(rig, FORWARD).run(2, lambda _: bench.board.stick(0b10, 0b10))
    assert (outcome.stopped_by, outcome.relays_open) == ("read-back", False)


def test_an_exception_opens_the_relays_and_is_named_in_the_log(tmp_path):
    with on_bench() as (bench, rig):
        with pytest.raises(ZeroDivisionError), rig.open_log(tmp_path, "deploy") as log:
            Runtime(rig, FORWARD, log).run(2, lambda tick: 1 / (5 - tick.ticks) < 0)
        assert bench.plant.states == [(1, 1), (0, 0)]
    ending = open_recording(tmp_path).ending
    assert (ending.stopped_by, ending.ticks) == ("exception", 5)
