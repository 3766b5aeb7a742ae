"""The layout and the facts of each tick, as kernels read them. Each lane has its own."""

from typing import NamedTuple

import numpy as np

from controller.kernel import LANES, Record, Records, f32, part, per_lane

BAND, PATCH, POST = range(3)
UNLIT, DARK, BRIGHT = range(3)
INVISIBLE = -1

WALL = np.dtype(per_lane("start_x", "start_y", "end_x", "end_y", "height"))
# A band lies on the side of (x, y) to which its normal points.
THING = np.dtype(per_lane("x", "y", "radius", "height", "normal_x", "normal_y"))
# What all lanes agree on about a thing. Its `group` is the stage's entry that it was drawn from.
KIND = np.dtype([(name, np.int64) for name in ("shape", "group", "surface", "overhead", "solid")])

# All that the judge learns of a robot. `on_post` has a bit for each group touched.
FACTS = np.dtype(
    [
        *per_lane("x", "y", "cos", "sin", "on_wall", "fault"),
        *per_lane("motor", shape=(2,)),
        ("on_post", np.uint64, (LANES,)),
    ]
)


class Arena(NamedTuple):
    walls: Records
    things: Records
    kinds: Records


@part
def group_bit(group: int) -> np.uint64:
    return np.uint64(1) << np.uint64(group)


@part
def depth_in(thing: Record, shape: int, lane: int, x: f32, y: f32) -> f32:
    """How far a point is inside a thing's outline; negative outside."""
    dx, dy = x - thing.x[lane], y - thing.y[lane]
    past_edge: f32 = dx * thing.normal_x[lane] + dy * thing.normal_y[lane]
    from_rim: f32 = thing.radius[lane] - np.sqrt(dx * dx + dy * dy)
    return past_edge if shape == BAND else from_rim
