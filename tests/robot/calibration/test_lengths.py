import math
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robot.calibration.lengths import parse_leftward_m, parse_length_m
from robot.calibration.rolling import arc_length_m, curvature_of, right_to_left_ratio


@pytest.mark.parametrize(
    ("typed", "metres"),
    [
        ("12.5", 0.125),
        (" 12,5 CM\r", 0.125),
        ("125mm", 0.125),
        (".125 m", 0.125),
        ("12 centimeters", 0.12),
        ("1 metre 20 cm", 1.2),
        ('4 1/2"', 0.1143),
        ("4-1/2 in.", 0.1143),
        ("3/4 inch", 0.01905),
        ("1 ft 3 in", 0.381),
        ("1'3\"", 0.381),
    ],
)
def test_lengths_are_read_as_people_type_them(typed, metres):
    assert parse_length_m(typed) == pytest.approx(metres)


@pytest.mark.parametrize(
    "typed", ["", "cm", "12 kg", "1 2", "1.2.3", "-4", "nan", "1e3", "1/0", "1m20", "1O cm"]
)
def test_a_slip_is_never_taken_for_a_length(typed):
    with pytest.raises(ValueError, match="such as"):
        parse_length_m(typed)


@given(st.text("0123456789 .,/-'\"cmlrinft", max_size=12))
@settings(derandomize=True, max_examples=300, deadline=None)
def test_any_text_gives_a_length_or_advice(typed):
    with suppress(ValueError):
        assert math.isfinite(parse_leftward_m(typed))


def test_a_sideways_length_needs_its_side():
    typed = ["4 cm left", "R 40mm", "4cm to the right", "4l", "0"]
    assert [parse_leftward_m(text) for text in typed] == [0.04, -0.04, -0.04, 0.04, 0]
    with pytest.raises(ValueError, match="which side"):
        parse_leftward_m("4 cm")


def test_a_quarter_circle_gives_its_length_and_the_wheels_ratio():
    curvature = curvature_of(math.sqrt(2), 1)
    assert arc_length_m(math.sqrt(2), curvature) == pytest.approx(math.pi / 2)
    assert right_to_left_ratio(curvature, 0.2) == pytest.approx(1.1 / 0.9)
