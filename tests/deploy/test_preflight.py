import pytest

from controller.documents import BadInputError
from deploy.preflight import fit_robot, prepare_camera, require_safe_to_arm
from drivers.catalogue import BOARDS, CAMERAS
from tests.deploy.robots import forward_netlist, make_robot, on_bench, random_netlist


@pytest.mark.parametrize(
    ("robot", "named"),
    [
        (make_robot(body={"speed_m_s": 0.3}), "body.speed_m_s: is 0.3, but .* 0.15"),
        (make_robot(body={"radius_m": 0.05}), "body.radius_m"),
        (make_robot(inputs={"bump_left": 1, "bump_right": 2}), "inputs.dark: is not wired"),
        (make_robot(camera="cmucam1"), "gives 1x1 pixels, but the Netlist reads 4x4"),
        (make_robot(switching={"rest_s": 0.3}), "switching.rest_s"),
    ],
)
def test_a_robot_that_the_netlist_did_not_evolve_for_is_refused(robot, named):
    with pytest.raises(BadInputError, match=named):
        fit_robot(robot, random_netlist(make_robot()))


def test_a_switch_that_nothing_reads_may_be_missing_and_the_netlist_sets_the_clock():
    netlist = forward_netlist(make_robot(switching={"tick_hz": 20}))
    fitted = fit_robot(make_robot("lcus", body={"speed_m_s": 0.17}), netlist)
    assert (fitted.board.driver, fitted.switching.tick_hz) == ("lcus", 20)


def test_a_netlist_that_strays_from_its_trace_is_refused():
    netlist = forward_netlist(make_robot())
    (link,) = netlist.connections
    edited = netlist.replace(newest=netlist.newest.replace(connections=(link.replace(weight=9),)))
    with pytest.raises(BadInputError, match="trace"):
        fit_robot(make_robot(), edited)


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("board", BOARDS)
def test_every_pair_of_devices_can_stop_in_time_at_the_default_rate_but_not_at_2_hz(board, camera):
    require_safe_to_arm(make_robot(board, camera))
    with pytest.raises(BadInputError, match="tick_hz"):
        require_safe_to_arm(make_robot(board, camera, switching={"tick_hz": 2}))


def test_a_camera_that_is_too_slow_is_refused():
    with on_bench() as (bench, rig):
        bench.camera.cable.delay_s = 0.19
        with pytest.raises(BadInputError, match=r"gives 5\.0 frames/s"):
            prepare_camera(rig, forward_netlist(rig.robot))


def test_the_recorded_exposure_is_restored():
    with on_bench() as (_, rig):
        rig.lock_camera()
    recorded = rig.camera_settings | {"exposure": 78.0}
    with on_bench() as (bench, rig):
        bench.plant.colour = 200
        assert prepare_camera(rig, forward_netlist(rig.robot, camera_settings=recorded)) == []
        assert rig.camera.latest().image.mean() == pytest.approx(100, abs=2)
