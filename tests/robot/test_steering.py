import numpy as np
import pytest

from controller.kernel import LANES, f32
from robot.steering import steer_through


def wishes(*ticks):
    outputs = np.array(ticks, f32).reshape(len(ticks), -1, 1).repeat(LANES, axis=2)
    return steer_through(outputs)[:, :, -1].tolist()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_wish_starts_past_a_half_and_lasts_down_to_a_quarter(sign):
    levels = sign * np.array([0.5, 0.501, 0.251, 0.25, 0.5, 1, -0.5, 1, -0.501])
    assert wishes(*levels) == [[sign * wish] * 2 for wish in (0, 1, 1, 0, 0, 1, 0, 1, -1)]


@pytest.mark.parametrize(
    ("drive", "turn", "expected"),
    [(0, 1, [1, -1]), (0, -1, [-1, 1]), (1, 1, [1, 0]), (-1, 1, [0, -1]), (1, 0.4, [1, 1])],
)
def test_a_positive_turn_is_to_the_right(drive, turn, expected):
    assert wishes((drive, turn)) == [expected]


def test_each_motor_remembers_its_own_wish():
    assert wishes((0.4, 0.2), (0.4, 0)) == [[1, 0], [1, 0]]
