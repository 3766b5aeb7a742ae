"""The judge, for one robot that something other than the simulator's loop moves."""

import math
from collections.abc import Set

from controller.kernel import LANES, f32
from sim.block import Block, Course
from sim.kernels.judge import judge_tick
from sim.kernels.motion import move_things
from sim.layout import Pose
from sim.maze import LEFT
from sim.trial import Trial


class Umpire:
    def __init__(self, course: Course, trial: Trial) -> None:
        self._block = Block(course, [trial] * LANES)
        self._trial, self._tick_s = trial, f32(1 / course.robot.switching.tick_hz)
        self.path = [trial.layout.start]

    def watch(self, pose: Pose, motors: tuple[int, int], on_wall: bool, things: Set[int]) -> bool:
        """Take in one tick. True when the run, or the whole episode, is over."""
        world = self._block.world
        facts = world.facts
        facts["x"], facts["y"] = pose.x_m, pose.y_m
        facts["cos"], facts["sin"] = math.cos(pose.heading_rad), math.sin(pose.heading_rad)
        facts["motor"] = [[state] for state in motors]
        facts["on_wall"], facts["on_post"] = on_wall, sum(1 << group for group in things)
        self.path.append(pose)
        move_things(world.arena, self._tick_s)
        return judge_tick(world.judge, facts, world.arena)

    @property
    def next_run(self) -> Trial | None:
        """If the last tick ended a run of an episode and another follows: pause the robot, place
        it in this trial, whose goal is in the arm that is now lit, and resume."""
        episode = self._block.world.judge.episode
        return self._trial.in_run(int(episode["run"][0])) if episode["due"][0] else None

    @property
    def lit_arm(self) -> str:
        """Of an episode."""
        return "left" if self._block.world.judge.episode["lit_arm"][0] == LEFT else "right"

    @property
    def passed(self) -> int:
        """How many of the trial's `counted` trials."""
        return round(float(self._block.outcome().success[0]) * self._trial.counted)

    @property
    def succeeded(self) -> bool:
        return self.passed == self._trial.counted
