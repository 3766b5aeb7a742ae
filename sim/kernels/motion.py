"""Two lagging motors, a round body that slides along what it hits, and its bump switches."""

import numpy as np

from controller.kernel import (
    HALF,
    LANES,
    ONE,
    TINY,
    ZERO,
    Record,
    clamp,
    f32,
    kernel,
    part,
    per_lane,
)
from sim.kernels.arena import CARD, Arena, group_bit

CHASSIS = np.dtype(
    per_lane("left_top_speed", "right_top_speed", "reverse_ratio", "lag_s")
    + per_lane("wheel_base", "radius", "friction", "dark_inset", "bright_inset")
    + per_lane("switch_end_cos", "switch_lateness")
    + per_lane("left_speed", "right_speed", "bump_left", "bump_right")
    + per_lane("from_x", "from_y", "step_x", "step_y", "pushes")
)
SWITCH_TRAVEL_M, WEDGING_M = f32(0.002), f32(1e-5)
SWITCH_OVERLAP_SIN = f32(0.174)  # The switches share the middle 20 degrees of the front.


@part
def _roll(facts: Record, chassis: Record, seconds: f32) -> None:
    for lane in range(LANES):
        left_motor, right_motor = facts.motor[0, lane], facts.motor[1, lane]
        reverse = chassis.reverse_ratio[lane]
        left_goal = chassis.left_top_speed[lane] * (-reverse if left_motor < ZERO else left_motor)
        right_goal = chassis.right_top_speed[lane] * (
            -reverse if right_motor < ZERO else right_motor
        )
        # `kept` is close to exp(-lags), the share of the old speed that is left after the step.
        lags = seconds / chassis.lag_s[lane]
        series = ONE + lags * (HALF + lags * f32(1 / 6))
        kept = ONE / (ONE + lags * series)
        left_gap = chassis.left_speed[lane] - left_goal
        right_gap = chassis.right_speed[lane] - right_goal
        chassis.left_speed[lane] = _flush(left_goal + kept * left_gap)
        chassis.right_speed[lane] = _flush(right_goal + kept * right_gap)
        left = seconds * (left_goal + kept * series * left_gap)
        right = seconds * (right_goal + kept * series * right_gap)

        quarter_turn = f32(0.25) * (right - left) / chassis.wheel_base[lane]
        norm = ONE / (ONE + quarter_turn * quarter_turn)
        half_cos, half_sin = norm + norm - ONE, (norm + norm) * quarter_turn
        cos = facts.cos[lane] * half_cos - facts.sin[lane] * half_sin
        sin = facts.sin[lane] * half_cos + facts.cos[lane] * half_sin
        step_x, step_y = HALF * (left + right) * cos, HALF * (left + right) * sin
        cos, sin = cos * half_cos - sin * half_sin, sin * half_cos + cos * half_sin
        to_unit = f32(1.5) - HALF * (cos * cos + sin * sin)
        facts.cos[lane], facts.sin[lane] = cos * to_unit, sin * to_unit
        chassis.from_x[lane], chassis.from_y[lane] = facts.x[lane], facts.y[lane]
        facts.x[lane] += step_x
        facts.y[lane] += step_y
        chassis.step_x[lane], chassis.step_y[lane] = step_x, step_y
        chassis.bump_left[lane] = chassis.bump_right[lane] = chassis.pushes[lane] = ZERO


@part
def _flush(speed: f32) -> f32:
    """A stopped wheel would decay into subnormal numbers, on which processors crawl."""
    return speed if abs(speed) > f32(1e-6) else ZERO


@part
def _keep_off(facts: Record, chassis: Record, lane: int, x: f32, y: f32, reach: f32) -> bool:
    """Push the body out of the circle of radius `reach` about (x, y). True if they touch."""
    dx, dy = x - facts.x[lane], y - facts.y[lane]
    distance = np.sqrt(dx * dx + dy * dy)
    to_unit = ONE / (distance + TINY)
    towards_x, towards_y = dx * to_unit, dy * to_unit
    overlap = reach + chassis.radius[lane] - distance
    pressed = max(overlap, ZERO)
    chassis.pushes[lane] += f32(overlap > WEDGING_M)
    grip = chassis.friction[lane] * pressed
    rub = clamp(chassis.step_y[lane] * towards_x - chassis.step_x[lane] * towards_y, -grip, grip)
    facts.x[lane] -= pressed * towards_x - rub * towards_y
    facts.y[lane] -= pressed * towards_y + rub * towards_x

    touching: bool = overlap > -SWITCH_TRAVEL_M
    ahead = towards_x * facts.cos[lane] + towards_y * facts.sin[lane]
    to_left = towards_y * facts.cos[lane] - towards_x * facts.sin[lane]
    bumped = touching & (ahead > chassis.switch_end_cos[lane])
    left, right = chassis.bump_left[lane], chassis.bump_right[lane]
    chassis.bump_left[lane] = ONE if bumped & (to_left > -SWITCH_OVERLAP_SIN) else left
    chassis.bump_right[lane] = ONE if bumped & (to_left < SWITCH_OVERLAP_SIN) else right
    return touching


@part
def _keep_off_edge(
    facts: Record, chassis: Record, lane: int, start: tuple[f32, f32], way: tuple[f32, f32]
) -> bool:
    (x, y), (dx, dy) = start, way
    along = ((facts.x[lane] - x) * dx + (facts.y[lane] - y) * dy) / (dx * dx + dy * dy + TINY)
    along = clamp(along, ZERO, ONE)
    return _keep_off(facts, chassis, lane, x + along * dx, y + along * dy, ZERO)


@part
def _meet_wall(facts: Record, chassis: Record, wall: Record) -> None:
    for lane in range(LANES):
        x, y = wall.start_x[lane], wall.start_y[lane]
        way = wall.end_x[lane] - x, wall.end_y[lane] - y
        touching = _keep_off_edge(facts, chassis, lane, (x, y), way)
        facts.on_wall[lane] = max(facts.on_wall[lane], f32(touching))


@part
def _meet_card(facts: Record, chassis: Record, card: Record, mark: np.uint64) -> None:
    for lane in range(LANES):
        dx, dy = -card.radius[lane] * card.normal_y[lane], card.radius[lane] * card.normal_x[lane]
        start = card.x[lane] - dx, card.y[lane] - dy
        touching = _keep_off_edge(facts, chassis, lane, start, (dx + dx, dy + dy))
        facts.on_post[lane] |= mark * np.uint64(touching)


@part
def _meet_post(facts: Record, chassis: Record, post: Record, mark: np.uint64) -> None:
    for lane in range(LANES):
        touching = _keep_off(facts, chassis, lane, post.x[lane], post.y[lane], post.radius[lane])
        facts.on_post[lane] |= mark * np.uint64(touching)


@part
def _stick_if_wedged(facts: Record, chassis: Record) -> None:
    """Pushed from two sides, the body would otherwise creep through a gap that is too narrow."""
    for lane in range(LANES):
        wedged = f32(chassis.pushes[lane] > ONE)
        facts.x[lane] += wedged * (chassis.from_x[lane] - facts.x[lane])
        facts.y[lane] += wedged * (chassis.from_y[lane] - facts.y[lane])


@kernel
def move_things(arena: Arena, seconds: f32) -> None:
    for index in range(len(arena.things)):
        thing, stride = arena.things[index], arena.kinds[index].speed * seconds
        if stride > ZERO:
            for lane in range(LANES):
                step = min(stride, thing.travel[lane])
                thing.x[lane] -= step * thing.normal_x[lane]
                thing.y[lane] -= step * thing.normal_y[lane]
                thing.travel[lane] -= step


@kernel
def move(facts: Record, chassis: Record, arena: Arena, seconds: f32) -> None:
    """Contacts add up in `facts` until the caller clears them."""
    _roll(facts, chassis, seconds)
    move_things(arena, seconds)
    for index in range(len(arena.things)):
        kind = arena.kinds[index]
        if kind.solid and kind.shape == CARD:
            _meet_card(facts, chassis, arena.things[index], group_bit(kind.group))
        elif kind.solid:
            _meet_post(facts, chassis, arena.things[index], group_bit(kind.group))
    for index in range(len(arena.walls)):
        _meet_wall(facts, chassis, arena.walls[index])
    _stick_if_wedged(facts, chassis)
