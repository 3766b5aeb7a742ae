"""The stage `obstacles` in JAX: body, relays, camera and judge, tick for tick as in sim/kernels.

Robots are the last axis of every array, which is the one that XLA vectorises on a processor.
"""

import jax.numpy as jnp
import numpy as np
from jax import lax

from robot.eye import DARK_FLOOR, INPUT_LIMIT
from robot.steering import START_LEVEL, STOP_LEVEL
from sim.goals import CELLS_A_SIDE
from sim.kernels.appearance import DRIFT_KEPT, DRIFT_STEP, TO_UNIT_DEVIATION
from sim.kernels.motion import SWITCH_OVERLAP_SIN, SWITCH_TRAVEL_M, WEDGING_M

TINY = 1e-9
MULTIPLIER, INCREMENT = np.uint32(1664525), np.uint32(1013904223)


def next_random(state):
    return state * MULTIPLIER + INCREMENT


def _random_run(state, count):
    """The next `count` numbers at once, by jumping ahead."""
    powers = np.cumprod(np.full(count, MULTIPLIER), dtype=np.uint32)
    sums = np.cumsum(np.append(np.uint32(1), powers[:-1]), dtype=np.uint32)
    return powers[:, None] * state + (sums * INCREMENT)[:, None]


def _signed(bits, byte):
    return lax.bitcast_convert_type(bits << 8 * byte, jnp.int32).astype(jnp.float32)


def _locate(eye, x, y):
    eye_x, eye_y, cos, sin = eye
    return (x - eye_x) * cos + (y - eye_y) * sin, (x - eye_x) * sin - (y - eye_y) * cos


def _wall_nearness(walls, eye, slope):
    ahead, right = _locate(eye, walls["start_x"], walls["start_y"])
    end_ahead, end_right = _locate(eye, walls["end_x"], walls["end_y"])
    scale = 1 / (ahead * end_right - right * end_ahead + TINY)
    nearest = jnp.zeros_like(slope)
    for i in range(len(ahead)):
        start, end = ahead[i] * slope - right[i], end_ahead[i] * slope - end_right[i]
        nearest = jnp.maximum(nearest, jnp.where(start * end <= 0, (start - end) * scale[i], 0))
    return nearest


def _fullest_post(posts, eye, slope, edge, wall_nearness):
    (ahead, right), radius = _locate(eye, posts["x"], posts["y"]), posts["radius"]
    tangent = jnp.sqrt(jnp.maximum(ahead**2 + right**2 - radius**2, TINY))
    to_slope = 1 / jnp.maximum(ahead**2 - radius**2, TINY)
    low, high = ((ahead * right + side * radius * tangent) * to_slope for side in (-1, 1))
    near = tangent / (ahead * jnp.maximum(tangent - 0.7 * radius, TINY))
    near, half = jnp.where(ahead > radius, near, 0)[:, None], edge / len(slope)
    width = jnp.minimum(high[:, None], slope + half) - jnp.maximum(low[:, None], slope - half)
    shares = width * (0.5 / half)
    share = nearness = height = jnp.zeros_like(slope)
    for i in range(len(ahead)):
        fuller = (shares[i] * near[i] > share * nearness) & (near[i] > wall_nearness)
        share, nearness = jnp.where(fuller, shares[i], share), jnp.where(fuller, near[i], nearness)
        height = jnp.where(fuller, posts["height"][i], height)
    return share, nearness, height


def _cover(lens, nearness, height, rows):
    """[column, row, robot]: the share of each cell that an upright covers."""
    ratio = 1 - nearness * height * lens["apex_behind"] / lens["height"]
    top = (lens["height"] - height) * lens["row_scale"] * (nearness / jnp.maximum(ratio, 0.01))
    bottom = lens["height"] * lens["row_scale"] * nearness
    top, bottom = (((lens["horizon"] + edge) * rows)[:, None] for edge in (top, bottom))
    row = np.arange(rows, dtype=np.float32)[:, None]
    return jnp.maximum(jnp.minimum(bottom, row + 1) - jnp.maximum(top, row), 0)


def photograph(trial, worn, pose):
    """[RGB, column, row, robot], before the light and the sensor."""
    lens, (x, y, cos, sin), (wall, post, background) = trial["lens"], pose, worn
    cos, sin = (
        cos * lens["yaw_cos"] - sin * lens["yaw_sin"],
        sin * lens["yaw_cos"] + cos * lens["yaw_sin"],
    )
    eye = x - lens["apex_behind"] * cos, y - lens["apex_behind"] * sin, cos, sin
    rays, (_, columns, rows, _) = wall.shape[1], background.shape
    slope = ((2 * np.arange(rays, dtype=np.float32)[:, None] + 1) / rays - 1) * lens["edge_slope"]
    wall_nearness = _wall_nearness(trial["walls"], eye, slope)
    share, *upright = _fullest_post(trial["posts"], eye, slope, lens["edge_slope"], wall_nearness)
    by_wall = _cover(lens, wall_nearness, trial["walls"]["height"][0], rows)
    by_post = share[:, None] * _cover(lens, *upright, rows)
    step, total = rays // columns, 0
    for ray in range(step):
        canvas = background + by_wall[ray::step] * (wall[:, ray::step, None] - background)
        total += canvas + by_post[ray::step] * (post[:, ray::step, None] - canvas)
    return total * (1 / step)


def expose(lighting, picture, exposure, random):
    """The picture as [RGB, cell, robot], and the next exposure and random state."""
    picture, random = picture.reshape(3, -1, len(random)), next_random(random)
    jitter = TO_UNIT_DEVIATION * _signed(random, 0)
    exposure = DRIFT_KEPT * exposure + DRIFT_STEP * lighting["drift"] * jitter
    gain = jnp.stack([lighting[name] for name in ("red", "green", "blue")]) * (1 + exposure)
    bits = _random_run(random, picture.shape[1])
    noise = _signed(bits, np.arange(3, dtype=np.uint32)[:, None, None])
    picture = picture * gain[:, None] + TO_UNIT_DEVIATION * lighting["noise"] * noise
    return jnp.clip(picture, 0, 1), exposure, bits[-1]


def see(picture, rows, read):
    """Only the inputs that are read. `read` has cells, offsets and gains for each channel."""
    floor = picture.reshape(3, -1, rows, picture.shape[-1])[:, :, -rows // 4 :]
    # A matrix product sums much faster than XLA's reduction does.
    floor = floor.reshape(-1, floor.shape[-1])
    floor = np.full(len(floor), 3 / len(floor), np.float32) @ floor
    inputs = []
    for channel, (cells, offsets, gains) in enumerate(read):
        red, green, blue = (plane[cells] for plane in picture)
        light = red + green + blue
        above = (light, red - green, blue - 0.5 * (red + green))[channel]
        value = above / ((light if channel else floor) + DARK_FLOOR)
        inputs.append(jnp.clip((value - offsets) * gains, -INPUT_LIMIT, INPUT_LIMIT))
    return inputs


def steer(outputs, wish):
    level = jnp.stack([outputs[0] + outputs[1], outputs[0] - outputs[1]])
    forward = level > jnp.where(wish > 0, STOP_LEVEL, START_LEVEL)
    reverse = -level > jnp.where(wish < 0, STOP_LEVEL, START_LEVEL)
    return forward.astype(jnp.float32) - reverse


def switch(rules, gear, wish, bumps):
    motor, age, last = gear["motor"], gear["ticks_in_state"], gear["last_direction"]
    held = (motor != 0) & (age < rules["hold_ticks"])
    resting = (wish * last < 0) & (jnp.where(motor == 0, age, 0) < rules["rest_ticks"])
    new = jnp.where(held, motor, jnp.where(resting, 0, wish))
    started, speed = (new != motor) & (new != 0), new[0] + new[1]
    recent = jnp.maximum(gear["recent_starts"] - rules["starts_per_tick"], 0) + started
    pushing = (gear["pushing_ticks"] + 1) * ((bumps[0] + bumps[1] > 0) & (speed > 0))
    reversing = (gear["reversing_ticks"] + 1) * (speed < 0)
    fault = (pushing > rules["push_limit"]) | (reversing > rules["reverse_limit"])
    fault |= (gear["fault"] > 0) | (jnp.maximum(recent[0], recent[1]) > rules["burst_starts"])
    return {
        "motor": jnp.where(fault, 0, new),
        "ticks_in_state": jnp.where(new == motor, age + 1, 1),
        "last_direction": jnp.where(new == 0, last, new),
        "forward_starts": gear["forward_starts"] + (started & (new > 0)),
        "reverse_starts": gear["reverse_starts"] + (started & (new < 0)),
        "recent_starts": recent,
        "pushing_ticks": pushing,
        "reversing_ticks": reversing,
        "fault": fault.astype(jnp.float32),
    }


def _roll(chassis, pose, speeds, motor, seconds):
    top = jnp.stack([chassis["left_top_speed"], chassis["right_top_speed"]])
    goal = top * jnp.where(motor < 0, -chassis["reverse_ratio"], motor)
    lags = seconds / chassis["lag_s"]
    series = 1 + lags * (0.5 + lags * (1 / 6))
    kept, gap = 1 / (1 + lags * series), speeds - goal
    (left, right), speeds = seconds * (goal + kept * series * gap), goal + kept * gap
    quarter_turn = 0.25 * (right - left) / chassis["wheel_base"]
    norm = 2 / (1 + quarter_turn**2)
    half_cos, half_sin = norm - 1, norm * quarter_turn
    cos, sin = pose[2] * half_cos - pose[3] * half_sin, pose[3] * half_cos + pose[2] * half_sin
    step = 0.5 * (left + right) * cos, 0.5 * (left + right) * sin
    cos, sin = cos * half_cos - sin * half_sin, sin * half_cos + cos * half_sin
    to_unit = 1.5 - 0.5 * (cos**2 + sin**2)
    return step, cos * to_unit, sin * to_unit, jnp.where(abs(speeds) > 1e-6, speeds, 0)


def move(trial, pose, speeds, motor, seconds):
    """The pose, wheel speeds and bump switches, and whether it touched a post."""
    chassis, posts, walls = trial["chassis"], trial["posts"], trial["walls"]
    (step_x, step_y), cos, sin, speeds = _roll(chassis, pose, speeds, motor, seconds)

    def keep_off(body, to_x, to_y, reach):
        x, y, pushes, left, right = body
        distance = jnp.sqrt((to_x - x) ** 2 + (to_y - y) ** 2)
        dx, dy = (to_x - x) / (distance + TINY), (to_y - y) / (distance + TINY)
        overlap = reach + chassis["radius"] - distance
        pressed, touching = jnp.maximum(overlap, 0), overlap > -SWITCH_TRAVEL_M
        grip = chassis["friction"] * pressed
        rub = jnp.clip(step_y * dx - step_x * dy, -grip, grip)
        bumped = touching & (dx * cos + dy * sin > chassis["switch_end_cos"])
        side = dy * cos - dx * sin
        x, y = x - (pressed * dx - rub * dy), y - (pressed * dy + rub * dx)
        left |= bumped & (side > -SWITCH_OVERLAP_SIN)
        right |= bumped & (side < SWITCH_OVERLAP_SIN)
        return (x, y, pushes + (overlap > WEDGING_M), left, right), touching

    def meet_post(body, post):
        return keep_off(body, post["x"], post["y"], post["radius"])

    def meet_wall(body, wall):
        x, y = wall["start_x"], wall["start_y"]
        dx, dy = wall["end_x"] - x, wall["end_y"] - y
        along = jnp.clip(((body[0] - x) * dx + (body[1] - y) * dy) / (dx**2 + dy**2 + TINY), 0, 1)
        return keep_off(body, x + along * dx, y + along * dy, 0)[0], None

    no = jnp.zeros(cos.shape, bool)
    body = pose[0] + step_x, pose[1] + step_y, jnp.zeros_like(cos), no, no
    body, touching = lax.scan(meet_post, body, posts)
    (x, y, pushes, *bumps), _ = lax.scan(meet_wall, body, walls)
    x, y = jnp.where(pushes > 1, pose[0], x), jnp.where(pushes > 1, pose[1], y)
    return jnp.stack([x, y, cos, sin]), speeds, jnp.stack(bumps).astype(x.dtype), touching.any(0)


def judge(trial, verdict, pose, gear, touched, cells_a_metre):
    live, posts = ~verdict["broken"], trial["posts"]
    column, row = jnp.clip(jnp.floor(pose[:2] * cells_a_metre), 0, CELLS_A_SIDE - 1)
    cell = (row * CELLS_A_SIDE + column).astype(jnp.uint32)
    words = np.arange(2, dtype=np.uint32)[:, None]
    bit = jnp.where(live & (cell >> 5 == words), np.uint32(1) << (cell & 31), 0)
    depth = posts["radius"] - jnp.sqrt((pose[0] - posts["x"]) ** 2 + (pose[1] - posts["y"]) ** 2)
    starts = jnp.maximum(gear["forward_starts"], gear["reverse_starts"])
    return {
        "broken": verdict["broken"] | touched | (gear["fault"] > 0),
        "ticks": verdict["ticks"] + live,
        "visited": verdict["visited"] | bit,
        "depth": jnp.where(live, jnp.maximum(verdict["depth"], depth), verdict["depth"]),
        "starts": jnp.where(live, starts, verdict["starts"]),
    }
