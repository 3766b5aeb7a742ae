"""The judge, for one robot that something other than the simulator's loop moves."""

import math
from collections.abc import Set

from controller.kernel import LANES
from sim.block import Block, Course
from sim.kernels.judge import judge_tick
from sim.layout import Pose
from sim.trial import Trial


class Umpire:
    def __init__(self, course: Course, trial: Trial) -> None:
        self._block = Block(course, [trial] * LANES)
        self.path = [trial.layout.start]

    def watch(self, pose: Pose, motors: tuple[int, int], on_wall: bool, things: Set[int]) -> bool:
        """Take in one tick. True when the run is over."""
        world = self._block.world
        facts = world.facts
        facts["x"], facts["y"] = pose.x_m, pose.y_m
        facts["cos"], facts["sin"] = math.cos(pose.heading_rad), math.sin(pose.heading_rad)
        facts["motor"] = [[state] for state in motors]
        facts["on_wall"], facts["on_post"] = on_wall, sum(1 << group for group in things)
        self.path.append(pose)
        return judge_tick(world.judge, facts, world.arena)

    @property
    def succeeded(self) -> bool:
        return bool(self._block.outcome().success[0])
