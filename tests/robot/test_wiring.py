import itertools

import pytest

from controller.documents import BadInputError
from robot.description import SWITCHES, Robot
from robot.wiring import Wiring


def wiring(**sections):
    return Wiring(Robot.model_validate(sections))


@pytest.mark.parametrize(
    ("motors", "expected"),
    [
        ({}, [0b0101, 0b0110, 0b1000]),
        ({"wiring": "enable-direction"}, [0b0101, 0b0111, 0b1100]),
        ({"left": [8, 1], "inverted": ["right"]}, [0b1000_1000, 0b1001, 0b0100]),
        ({"wiring": "enable-direction", "inverted": ["left"]}, [0b0111, 0b0101, 0b1100]),
    ],
)
def test_motor_states_close_the_relays_that_the_file_names(motors, expected):
    relays = wiring(motors=motors)
    assert [relays.closed(move) for move in [(1, 1), (-1, 1), (0, -1)]] == expected
    for move in itertools.product((-1, 0, 1), repeat=2):
        assert relays.motors(relays.closed(move)) == move


def test_an_active_low_module_has_every_output_high_when_off():
    relays = wiring(board={"active_low": True})
    assert [relays.levels(relays.closed(move)) for move in [(0, 0), (1, 1)]] == [0xFF, 0xFA]


def test_inputs_become_switches_and_a_switch_that_is_not_fitted_is_never_active():
    relays = wiring(inputs={"bump_left": 6, "dark": 1, "stop": 2, "inverted": ["dark", "bright"]})
    active = {"bump_left": True, "bump_right": False, "dark": True, "bright": False}
    assert relays.switches(0b111110) == active
    assert relays.inputs(active) == 0b100010
    assert (relays.stop_pressed(0b10), relays.stop_pressed(0b01)) == (False, True)
    assert not wiring().stop_pressed(0)


def test_the_shortest_file_is_complete(tmp_path):
    path = tmp_path / "robot.toml"
    path.write_text('[camera]\ndriver="webcam"\ndevice=0\n[board]\ndriver="arduino"\nport="COM3"')
    robot = Robot.read_toml(path)
    assert robot.switches == Robot().switches == SWITCHES
    assert (robot.camera.connection.device, robot.board.connection.port) == (0, "COM3")
    assert Robot.model_validate_json(robot.model_dump_json()) == robot


def test_rates_and_switches_default_from_the_drivers():
    robot = Robot.model_validate({"camera": {"driver": "cmucam1"}, "board": {"driver": "lcus"}})
    assert (robot.switches, robot.finest_retina) == ((), (1, 1))
    assert (robot.frame_rate_hz, robot.write_time_s) == (16, 0.2)


@pytest.mark.parametrize(
    ("sections", "named"),
    [
        ({"board": {"driver": "firmata"}}, "board: driver: 'firmata' is not one of arduino"),
        ({"camera": {"port": "COM3"}}, "camera: port: the webcam driver takes only device"),
        ({"board": {"timed_relay": True}}, "board: timed_relay"),
        ({"board": {"driver": "lcus", "active_low": True}}, "board: active_low"),
        ({"board": {"driver": "k8055", "active_low": True}}, "board: active_low"),
        ({"board": {"driver": "gpio", "input_pins": [17]}}, "board: pin 17 is used twice"),
        ({"motors": {"left": [1, 3]}}, "motors: relay 3 is used twice"),
        ({"motors": {"left": [0, 1]}}, "motors.left.0"),
        ({"board": {"driver": "lcus"}, "motors": {"left": [1, 5]}}, "relay 5, but the board has 4"),
        ({"board": {"driver": "lcus"}, "inputs": {"stop": 1}}, "inputs.stop: is 1, but"),
        ({"inputs": {"stop": 1, "dark": 1}}, "inputs: input 1 is used twice"),
        ({"inputs": {"stop": True}}, "inputs.stop"),
        ({"inputs": {"stop": 1, "inverted": ["stop"]}}, "inputs.inverted"),
    ],
)
def test_a_file_that_cannot_be_right_is_refused_by_field(sections, named):
    with pytest.raises(BadInputError, match=f"robot.toml: .*{named}"):
        Robot.parse(sections, "robot.toml")
