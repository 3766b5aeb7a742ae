"""The layout and the facts of each tick, as kernels read them. Each lane has its own."""

from typing import NamedTuple

import numpy as np

from controller.kernel import LANES, Record, Records, f32, part, per_lane

BAND, PATCH, POST, CARD, LINE = range(5)
UNLIT, DARK, BRIGHT = range(3)
INVISIBLE = -1
X, Y, COS, SIN = range(4)  # the rows of a pose
FAR_OUTSIDE = f32(-1e6)

WALL = np.dtype(per_lane("start_x", "start_y", "end_x", "end_y", "height"))
# A band lies on the side of (x, y) to which its normal points. A post that moves goes against its
# normal, and has `travel` still to go. `width` and `waves` are a line's.
THING = np.dtype(
    per_lane("x", "y", "radius", "height", "normal_x", "normal_y", "travel", "width")
    + per_lane("waves", shape=(6,))
)
# What all lanes agree on about a thing. Its `group` is the stage's entry that it was drawn from,
# and `top_share` is the width of a card's top over that of its base.
KIND = np.dtype(
    [(name, np.int64) for name in ("shape", "group", "surface", "overhead", "solid")]
    + [("speed", f32), ("top_share", f32)]
)
# `beyond` is the length of the route after it.
CORRIDOR = np.dtype(per_lane("x", "y", "along_x", "along_y", "length", "half_width", "beyond"))

# All that the judge learns of a robot. `on_post` has a bit for each group touched.
FACTS = np.dtype(
    [
        *per_lane("x", "y", "cos", "sin", "on_wall", "fault"),
        *per_lane("motor", shape=(2,)),
        *per_lane("start", shape=(4,)),
        ("on_post", np.uint64, (LANES,)),
    ]
)


class Arena(NamedTuple):
    walls: Records
    things: Records
    kinds: Records
    corridors: Records  # of a maze: the route, and then the dead ends, which are one fewer


@part
def group_bit(group: int) -> np.uint64:
    return np.uint64(1) << np.uint64(group)


@part
def depth_in(thing: Record, shape: int, lane: int, x: f32, y: f32) -> f32:
    """How far a point is inside a thing's outline; negative outside. A card counts as a point."""
    dx, dy = x - thing.x[lane], y - thing.y[lane]
    past_edge: f32 = dx * thing.normal_x[lane] + dy * thing.normal_y[lane]
    from_rim: f32 = f32(shape != CARD) * thing.radius[lane] - np.sqrt(dx * dx + dy * dy)
    return past_edge if shape == BAND else from_rim


@part
def along_and_left(corridor: Record, lane: int, x: f32, y: f32) -> tuple[f32, f32]:
    dx, dy = x - corridor.x[lane], y - corridor.y[lane]
    along_x, along_y = corridor.along_x[lane], corridor.along_y[lane]
    return dx * along_x + dy * along_y, dy * along_x - dx * along_y


@part
def is_in(corridor: Record, lane: int, along: f32, left: f32) -> bool:
    half = corridor.half_width[lane]
    inside: bool = (abs(left) <= half) & (along >= -half) & (along <= corridor.length[lane] + half)
    return inside
