"""Speeds and motor mismatch, from where a drive ends. Unequal motors make it an arc."""

import math


def curvature_of(chord_m: float, leftward_m: float) -> float:
    """In radians a metre, positive to the left."""
    return 2 * leftward_m / chord_m**2


def arc_length_m(chord_m: float, curvature: float) -> float:
    """Of the arc, of up to half a turn, whose ends are `chord_m` apart."""
    sine = min(abs(curvature) * chord_m / 2, 1)
    return chord_m * math.asin(sine) / sine if sine else chord_m


def right_to_left_ratio(curvature: float, wheel_base_m: float) -> float:
    return (2 + curvature * wheel_base_m) / (2 - curvature * wheel_base_m)
