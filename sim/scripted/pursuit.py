"""Drives each lane through a list of points of its own."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from controller.kernel import LANES
from sim.block import Block
from sim.maze import Point

AIMED_RAD, SPIN_RAD = 0.1, 0.8
OFF_COURSE = 0.4  # in body radii beside the point, so that a near one allows a wider angle


class Pursuit:
    """It goes on to the next point when `near` body radii from one, and stops at the last."""

    def __init__(self, block: Block, paths: Sequence[Sequence[Point]], near: float = 0.7) -> None:
        self._world, self._near_m = block.world, near * block.course.robot.body.radius_m
        self._leeway_m = OFF_COURSE * block.course.robot.body.radius_m
        longest = max(map(len, paths))
        padded = [[*path, *[path[-1]] * (longest - len(path))] for path in paths]
        self.points = np.array(padded, float) @ [1, 1j]  # [lane, point], as complex numbers
        self._next, self._turning = np.zeros(LANES, int), np.zeros(LANES, bool)

    def wish(self, tick: int) -> ArrayLike:
        self._next[self._world.judge.episode["due"] > 0] = 0
        offset = self._offset()
        arrived = abs(offset) < self._near_m
        is_last = self._next == self.points.shape[1] - 1
        self._next += arrived & ~is_last
        offset = self._offset()
        bearing, leeway_rad = np.angle(offset), np.arctan2(self._leeway_m, abs(offset))
        allowed_rad = np.where(
            self._turning, AIMED_RAD, AIMED_RAD + np.maximum(leeway_rad, AIMED_RAD)
        )
        self._turning = abs(bearing) > allowed_rad
        inner = np.where(self._turning, -1 * (abs(bearing) > SPIN_RAD), 1)
        wish = np.array([np.where(bearing > 0, inner, 1), np.where(bearing > 0, 1, inner)])
        return np.asarray(wish * ~(arrived & is_last))

    def _offset(self) -> NDArray[np.complex128]:
        """The next point, ahead and to the left of where the robot would coast to."""
        facts, chassis = self._world.facts, self._world.chassis
        left, right = (chassis["lag_s"] * chassis[side] for side in ("left_speed", "right_speed"))
        heading = facts["cos"] + 1j * facts["sin"]
        place = facts["x"] + 1j * facts["y"] + heading * (left + right) / 2
        heading = heading * np.exp(1j * (right - left) / chassis["wheel_base"])
        return np.asarray((self.points[np.arange(LANES), self._next] - place) / heading)
