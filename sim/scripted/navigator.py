"""A driver that roams the open arena, keeps off what it must, and seeks a patch."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from controller.kernel import LANES, Floats, Record
from sim.block import Block
from sim.kernels import arena, measures
from sim.scripted.controls import Pilot, run_with

# In body radii: the berth given to things, and the free way ahead at which to turn and to go on.
BERTH, TOO_CLOSE, CLEAR = 1.4, 0.6, 3.0
AIMED_RAD, OFF_COURSE_RAD = 0.3, 0.6


def navigator(*, steering: bool) -> Pilot:
    """Knows the pose and the goals. Without `steering` its motors are tied together."""
    return lambda block: run_with(block, _Navigator(block, steering).wish)


class _Navigator:
    def __init__(self, block: Block, steering: bool) -> None:
        self._world, self._steering = block.world, steering
        self._radius_m = block.course.robot.body.radius_m
        _, things, kinds, _ = block.world.arena
        goals = [
            g for g in block.world.judge.goals if g["measure"] in (measures.DEPTH, measures.TOUCH)
        ]
        avoided = [goal["group"] for goal in goals if goal["forbidden"]]
        sought = [goal["group"] for goal in goals if not goal["forbidden"]]
        pairs = list(zip(things, kinds, strict=True))
        self._hazards = [(t, k["shape"]) for t, k in pairs if k["solid"] or k["group"] in avoided]
        targets = [t for t, k in pairs if k["group"] in sought and k["shape"] == arena.PATCH]
        self._target = targets[0] if targets else None
        self._arena_m = block.trials[0].layout.arena_m
        self._dodging = self._aiming = np.zeros(LANES, bool)

    def wish(self, tick: int) -> ArrayLike:
        free = (self._free_way_m() - self._coasting_m()) / self._radius_m
        self._dodging = free < np.where(self._dodging, CLEAR, TOO_CLOSE)
        turn, arrived = self._dodging.astype(float), np.zeros(LANES, bool)
        if self._target is not None:
            ahead, left = self._offset(self._target)
            bearing = np.arctan2(left, ahead)
            self._aiming = abs(bearing) > np.where(self._aiming, AIMED_RAD, OFF_COURSE_RAD)
            turn = -np.sign(bearing) * self._aiming
            miss_m = np.hypot(ahead - self._coasting_m(), left)
            arrived = miss_m < 0.6 * self._target["radius"]
        spin = turn * self._steering
        return np.where(turn != 0, [spin, -spin], 1) * ~arrived

    def _coasting_m(self) -> Floats:
        """How far the robot would roll on if it were switched off now."""
        chassis = self._world.chassis
        return np.asarray(chassis["lag_s"] * (chassis["left_speed"] + chassis["right_speed"]) / 2)

    def _offset(self, thing: Record) -> tuple[Floats, Floats]:
        facts = self._world.facts
        dx, dy = thing["x"] - facts["x"], thing["y"] - facts["y"]
        return dx * facts["cos"] + dy * facts["sin"], dy * facts["cos"] - dx * facts["sin"]

    def _free_way_m(self) -> NDArray[np.float64]:
        facts, berth_m = self._world.facts, BERTH * self._radius_m
        ways = []
        for position, heading in ((facts["x"], facts["cos"]), (facts["y"], facts["sin"])):
            to_wall = np.where(heading > 0, self._arena_m - position, position)
            ways.append((to_wall - self._radius_m) / np.maximum(abs(heading), 1e-3))
        for thing, shape in self._hazards:
            ahead, left = self._offset(thing)
            if shape == arena.BAND:
                dx, dy = thing["x"] - facts["x"], thing["y"] - facts["y"]
                ways.append(dx * thing["normal_x"] + dy * thing["normal_y"])
            else:
                half_chord_2 = (thing["radius"] + berth_m) ** 2 - left**2
                in_the_way = (half_chord_2 > 0) & (ahead > 0)
                ways.append(np.where(in_the_way, ahead - np.sqrt(abs(half_chord_2)), np.inf))
        return np.asarray(np.min(ways, axis=0))
