import numpy as np
import pytest

from controller.documents import BadInputError
from controller.engine import run_network
from controller.plan import make_plan
from deploy.pilots import NetlistPilot, Script, Still
from deploy.runtime import Runtime
from drivers.catalogue import BOARDS, CAMERAS
from robot.description import SWITCHES
from robot.embodiment import Embodiment
from robot.recordings import load_frames, open_recording, read_ticks
from robot.steering import steer_through
from robot.switching import Switchgear
from tests.deploy.robots import FORWARD, make_robot, on_bench, random_netlist

TOUR = [(1, 1), (-1, 1), (0, -1), (1, 0)]
PATIENT = {"burst_cycles": 1e4, "reverse_s": 1e4, "push_s": 1e4}


@pytest.mark.parametrize("wiring", ["two-spdt", "enable-direction"])
@pytest.mark.parametrize("board", BOARDS)
def test_every_board_drives_the_motors_as_the_pilot_wishes(board, wiring):
    motors = {"wiring": wiring, "left": [4, 1], "right": [2, 3], "inverted": ["right"]}
    active_low = board in ("arduino", "gpio")
    robot = make_robot({"driver": board, "active_low": active_low}, motors=motors)
    seen = {}
    with on_bench(robot) as (bench, rig):
        tour = Script(lambda senses: TOUR[int(senses.time_s + 1e-6)])
        outcome = Runtime(rig, tour).run(4, lambda tick: seen.update({tick.ticks: bench.motors}))
        assert bench.board.outputs == rig.wiring.off_levels
    assert (outcome.ticks, outcome.stopped_by, outcome.relays_open) == (40, "time", True)
    assert [seen[tick] for tick in (10, 20, 30, 40)] == TOUR


@pytest.mark.parametrize("camera", CAMERAS)
def test_takes_share_one_recording_and_none_shows_the_place_before(camera, tmp_path):
    colours = {"floor": (200, 40, 40), "wall": (40, 40, 200)}
    with on_bench(make_robot(camera=camera)) as (bench, rig):
        rig.lock_camera()
        with rig.open_log(tmp_path, "record") as log:
            for label, bench.plant.colour in colours.items():
                assert Runtime(rig, Still(), log, label=label).run(2).stopped_by == "time"
    recording = open_recording(tmp_path)
    shrunk = load_frames(recording, (1, 1))
    reddish = [int(red) > blue for red, _, blue in shrunk.pixels[:, 0, 0]]
    assert reddish == [frame.label == "floor" for frame in shrunk.frames]
    assert 10 < sum(reddish) < len(reddish) - 10
    assert recording.camera_settings == rig.camera_settings != {}
    assert bench.plant.drives == []


def replay(netlist, ticks):
    """The batch engine's motor states for the ticks of a log."""
    embodiment = Embodiment.of(netlist)
    thought = [tick for tick in ticks if tick.driver == "netlist"]
    inputs = embodiment.retina.read(np.array([tick.retina for tick in thought]), netlist.inputs)
    inputs[:, : len(SWITCHES)] = [[tick.switches[name] for name in SWITCHES] for tick in thought]
    wishes = iter(steer_through(run_network(make_plan(netlist), inputs[:, :, None]))[:, :, 0])
    gear = Switchgear(embodiment.description)
    for tick in ticks:
        if tick.driver == "paused":
            gear.release_hold()
        wish = tuple(next(wishes)) if tick.driver == "netlist" else (0, 0)
        yield gear.step(wish, bumped=tick.switches["bump_left"] or tick.switches["bump_right"])


def test_a_log_replays_to_the_same_relays_across_a_pause(tmp_path):
    robot = make_robot(camera="cmucam2", limits=PATIENT)
    netlist = random_netlist(robot)
    with on_bench(robot) as (bench, rig), rig.open_log(tmp_path, "deploy") as log:
        runtime = Runtime(rig, NetlistPilot(netlist), log)

        def meddle(tick):
            bench.plant.active = {SWITCHES[tick.ticks // 7 % 4]}
            {100: runtime.pause, 120: runtime.resume}.get(tick.ticks, lambda: None)()

        runtime.run(30, meddle)
    ticks = list(read_ticks(tmp_path))
    assert len(ticks) == 300
    assert len({tick.relays for tick in ticks}) > 3
    assert [rig.wiring.closed(motors) for motors in replay(netlist, ticks)] == [
        tick.relays for tick in ticks
    ]
    assert {(tick.driver, tick.relays) for tick in ticks[100:120]} == {("paused", 0)}


def test_a_simulated_run_is_the_same_every_time():
    def drives():
        robot = make_robot(camera="cmucam2", limits=PATIENT)
        with on_bench(robot) as (bench, rig):
            Runtime(rig, NetlistPilot(random_netlist(robot))).run(10)
        return bench.plant.drives

    assert drives() == drives() != []


def test_ticks_keep_their_rate_behind_a_slow_board():
    times = []
    with on_bench(make_robot("lcus")) as (_, rig):
        Runtime(rig, FORWARD).run(2, lambda tick: times.append(tick.senses.time_s))
    assert times == pytest.approx(np.arange(20) / 10)


def test_a_run_ends_when_its_predicate_says_so():
    with on_bench() as (bench, rig):
        outcome = Runtime(rig, FORWARD).run(until=lambda tick: tick.ticks == 7)
        assert (outcome.ticks, outcome.stopped_by, bench.motors) == (7, "until", (0, 0))


def test_a_run_ends_after_ten_minutes():
    with on_bench(make_robot("gpio")) as (_, rig):
        assert Runtime(rig, FORWARD).run().ticks == 6000


def test_a_pause_does_not_wait_for_the_hold_time():
    with on_bench(make_robot(switching={"hold_s": 2})) as (bench, rig):
        runtime = Runtime(rig, FORWARD)
        runtime.run(1, lambda _: runtime.pause())
    (on_s, _), (off_s, _) = bench.plant.drives
    assert off_s - on_s == pytest.approx(0.1, abs=0.01)


def test_another_pilot_takes_over_and_labels_change(tmp_path):
    with on_bench() as (bench, rig), rig.open_log(tmp_path, "record") as log:
        runtime = Runtime(rig, FORWARD, log)

        def meddle(tick):
            if tick.ticks == 5:
                runtime.take_over(Script(lambda _: (1, 0)))
                runtime.set_label("wall")
            if tick.ticks == 8:
                runtime.stop()

        assert runtime.run(until=meddle).stopped_by == "user"
    assert bench.plant.states == [(1, 1), (1, 0), (0, 0)]
    assert [tick.label for tick in read_ticks(tmp_path)] == [None] * 5 + ["wall"] * 3
    assert open_recording(tmp_path).ending.stopped_by == "user"


def test_a_dry_run_logs_the_wish_and_closes_no_relay(tmp_path):
    robot = make_robot({"driver": "lcus", "accept_no_watchdog": False})
    with on_bench(robot) as (bench, rig), rig.open_log(tmp_path, "deploy") as log:
        Runtime(rig, FORWARD, log, dry_run=True).run(1)
    assert {(tick.wish, tick.relays) for tick in read_ticks(tmp_path)} == {((1, 1), 0)}
    assert [levels for _, levels in bench.board.history] == [0]


def test_a_board_without_a_watchdog_arms_only_once_that_is_accepted():
    with on_bench(make_robot({"driver": "k8055", "accept_no_watchdog": False})) as (_, rig):
        with pytest.raises(BadInputError, match="accept_no_watchdog"):
            Runtime(rig, FORWARD)
        with pytest.raises(BadInputError, match="accept_no_watchdog"):
            Runtime(rig, Still()).take_over(FORWARD)
