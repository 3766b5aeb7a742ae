"""Motion against closed forms and a slow integrator; contacts, switches and their delays."""

import math

import numpy as np
import pytest

from controller.kernel import LANES, f32, new_record, new_rows
from robot.description import SWITCHES, Body, Camera, Limits, Robot
from robot.retina import Level, Retina
from sim.block import Block
from sim.kernels.loop import act, sense
from sim.kernels.motion import move
from sim.kernels.senses import MOMENT, feel
from sim.looks.looks import Looks
from sim.looks.palette import mix_palette
from sim.trial import TrialKey, draw_trial
from tests.sim.worlds import make_block, make_course, make_stage

POST = {"name": "post", "shape": "post"}
SHADOW = {"name": "shadow", "shape": "band", "ahead_m": 0.1, "overhead": "dark"}
LIGHT = {"name": "light", "shape": "patch", "overhead": "bright"}
NO_LIMITS = Limits(push_s=1e6, reverse_s=1e6, burst_cycles=1e6)


def roll(block, motors, ticks):
    """x, y, cos and sin at the end."""
    world = block.world
    world.facts["motor"] = [[state] for state in motors]
    for _ in range(ticks):
        move(world.facts, world.chassis, world.arena, f32(0.1))
    return [float(world.facts[name][0]) for name in ("x", "y", "cos", "sin")]


def switches_on(block):
    moment, world = new_record(MOMENT), block.world
    feel(moment, world.facts, world.chassis, world.arena)
    return {name for name, on in zip(SWITCHES, moment["switches"][:, 0], strict=True) if on}


@pytest.mark.parametrize("lag_s", [0.01, 0.1, 1])
@pytest.mark.parametrize("motors", [(1, 1), (-1, -1), (1, 0), (0, -1), (1, -1)])
def test_steady_motors_drive_an_arc_and_coast_as_far_as_they_lagged(motors, lag_s):
    options = {"lag_s": lag_s, "right_top_speed": 0.14, "reverse_ratio": 0.8}
    block = make_block(make_stage(), (1, 1, 0), **options)
    left, right = np.array([{1: 1, 0: 0, -1: -0.8}[state] for state in motors]) * (0.15, 0.14)
    radius_m = 0.075 * (left + right) / (right - left)

    def after(seconds_at_full_speed):
        angle = (right - left) / 0.15 * seconds_at_full_speed
        cos, sin = math.cos(angle), math.sin(angle)
        return [1 + radius_m * sin, 1 + radius_m * (1 - cos), cos, sin]

    lost_s = lag_s * (1 - math.exp(-3 / lag_s))
    assert roll(block, motors, 30) == pytest.approx(after(3 - lost_s), abs=0.004)
    assert roll(block, (0, 0), 150) == pytest.approx(after(3), abs=0.004)
    assert not block.world.chassis["left_speed"].any()


@pytest.mark.parametrize("lag_s", [0.05, 0.5])
def test_changing_motors_follow_a_slow_integrator(lag_s):
    block = make_block(make_stage(arena_m=10), (5, 5, 1), lag_s=lag_s)
    x, y, heading, left, right, step_s = 5, 5, 1, 0, 0, 0.0005
    for motors in np.random.default_rng(0).integers(-1, 2, (60, 2)).tolist():
        for _ in range(1000):
            left += (0.15 * motors[0] - left) * step_s / lag_s
            right += (0.15 * motors[1] - right) * step_s / lag_s
            heading += (right - left) / 0.15 * step_s
            x += (left + right) / 2 * math.cos(heading) * step_s
            y += (left + right) / 2 * math.sin(heading) * step_s
        pose = roll(block, motors, 5)
        assert pose[:2] == pytest.approx([x, y], abs=0.003)
        assert pose[2:] == pytest.approx([math.cos(heading), math.sin(heading)], abs=0.01)


@pytest.mark.parametrize(
    "body",
    [
        Body(),
        Body(speed_m_s=2),
        Body(radius_m=0.03, wheel_base_m=0.05, speed_m_s=0.5),
        Body(speed_m_s=0.45, reverse_speed_ratio=2),
    ],
    ids=["default", "fast", "small", "fast in reverse"],
)
def test_no_driving_takes_the_body_through_a_wall_or_a_post(body):
    stage = make_stage([POST | {"count": 6, "radius_m": [0.02, 0.1]}])
    robot, rng = Robot(body=body, limits=NO_LIMITS), np.random.default_rng(0)
    trials = [draw_trial(stage, robot, Looks(), TrialKey(0, "test", n)) for n in range(LANES)]
    world, side_m = Block(make_course(stage, robot), trials).world, trials[0].layout.arena_m
    facts, posts, contacts = world.facts, world.arena.things, np.zeros(2)
    for tick in range(1500):
        if tick % 25 == 0:
            world.gear["wish"] = rng.choice([1, 1, 1, 0, -1, -1], (2, LANES))
        act(world)
        to_wall = np.min([facts["x"], facts["y"], side_m - facts["x"], side_m - facts["y"]])
        to_post = np.hypot(posts["x"] - facts["x"], posts["y"] - facts["y"]) - posts["radius"]
        # Wedged between two things, it sinks into one by up to a step.
        assert min(to_wall, to_post.min()) > (0.7 if body == Body() else 0.4) * body.radius_m
        contacts += facts["on_wall"].sum(), facts["on_post"].sum()
    assert contacts.min() > 1000


@pytest.mark.parametrize(
    ("gap_m", "friction"),
    [
        (0.12, 0),
        (0.17, 10),
        (0.16, 0.3),
    ],
)
def test_a_gap_narrower_than_the_body_stops_it(gap_m, friction):
    block = make_block(
        make_stage([POST]), (0.5, 0.09, 0), [(1, gap_m + 0.05, 0.05)], friction=friction
    )
    assert roll(block, (1, 1), 300)[0] < 1


@pytest.mark.parametrize(("friction", "share"), [(0, 1), (0.5, 0.5), (1.1, 0)])
def test_the_body_slides_along_a_wall_as_coulomb_friction_allows(friction, share):
    block = make_block(make_stage(), (1.9, 0.5, math.pi / 4), friction=friction)
    before, after = roll(block, (1, 1), 10), roll(block, (1, 1), 20)
    assert after[0] == pytest.approx(1.91)
    assert after[1] - before[1] == pytest.approx(share * 0.3 / math.sqrt(2), abs=1e-4)


@pytest.mark.parametrize("touched", ["on_wall", "on_post"])
@pytest.mark.parametrize(
    ("to_the_left_deg", "gap_m", "pressed"),
    [
        (0, 0.003, ""),
        (0, 0.001, "left right"),
        (9, 0, "left right"),
        (11, 0, "left"),
        (-9, 0, "left right"),
        (-11, 0, "right"),
        (84, 0, "left"),
        (86, 0, ""),
        (-84, 0, "right"),
        (180, 0, ""),
    ],
)
def test_bump_switches_cover_the_front(touched, to_the_left_deg, gap_m, pressed):
    x_m = (2 if touched == "on_wall" else 1) - 0.09 - gap_m
    start = (x_m, 1, -math.radians(to_the_left_deg))
    block = make_block(make_stage([POST]), start, [(1.1, 1, 0.1)])
    roll(block, (0, 0), 1)
    assert switches_on(block) == {f"bump_{side}" for side in pressed.split()}
    assert block.world.facts[touched][0] == (gap_m < 0.002)


@pytest.mark.parametrize(("to_the_left_deg", "pressed"), [(69, {"bump_left"}), (71, set())])
def test_a_narrower_switch_feels_less(to_the_left_deg, pressed):
    start = (1.91, 1, -math.radians(to_the_left_deg))
    block = make_block(make_stage(), start, switch_end_cos=math.cos(math.radians(70)))
    roll(block, (0, 0), 1)
    assert switches_on(block) == pressed


@pytest.mark.parametrize(
    ("x_m", "reading"), [(0.39, ""), (0.41, "bright"), (0.61, ""), (0.99, ""), (1.01, "dark")]
)
def test_the_light_sensor_reads_what_is_over_the_centre(x_m, reading):
    block = make_block(make_stage([SHADOW, LIGHT]), (x_m, 1, 0), [(1, 1, 0), (0.5, 1, 0.1)])
    assert switches_on(block) == set(reading.split())


def test_a_thing_taken_away_is_neither_felt_nor_hit():
    stage = make_stage([SHADOW, POST], without=["shadow", "post"])
    block = make_block(stage, (0.5, 1, 0), [(1, 1, 0), (1, 1, 0.1)])
    assert roll(block, (1, 1), 51)[0] == pytest.approx(1.25, abs=0.001)
    assert not switches_on(block)


def sensed_after_a_jump(switch_lateness, lateness, **camera):
    """The ticks, from a jump into a shadow at tick 18, until the sensor and the camera tell."""
    robot, stage = Robot(camera=Camera(**camera)), make_stage([SHADOW | {"surface": "shadow"}])
    late = {"switch_lateness": switch_lateness, "lateness": lateness}
    block = make_block(stage, (0.1, 1, 0), [(1, 1, 0)], robot=robot, **late)
    names, retina = ("dark", "1x1.r0c0.brightness"), Retina(levels=[Level.unscaled(1, 1)])
    inputs = new_rows(len(names))
    eye, palette = (
        retina.open_eye(retina.tables(names)),
        mix_palette(Looks(), stage.surfaces, (1, 1)),
    )
    senses, readings = block.senses(palette, eye, [-1, -1, 0, -1]), []
    for tick in range(40):
        block.world.facts["x"] = 1.1 if tick >= 18 else 0.1
        sense(block.world, senses, inputs, tick)
        readings.append(inputs[:, 0].copy())
    dark, brightness = np.transpose(readings)
    return np.argmax(dark) - 18, np.argmax(brightness < 0.3) - 18


@pytest.mark.parametrize(("ticks", "frames"), [(0, 0), (0, 2), (1, 1), (2, 0), (2, 2)])
def test_switches_are_late_by_ticks_and_the_camera_by_frames(ticks, frames):
    assert sensed_after_a_jump(ticks, frames, frame_rate_hz=10) == (ticks, frames)
    assert sensed_after_a_jump(ticks, frames, frame_rate_hz=2.5) == (ticks, 2 + 4 * frames)
    assert sensed_after_a_jump(ticks, frames, frame_rate_hz=10, delay_s=0.3) == (ticks, frames + 3)
