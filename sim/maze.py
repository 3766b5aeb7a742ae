"""Mazes: a route through T-junctions, the corridors drawn from it, and episodes of runs in one."""

import itertools
import math
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from controller.documents import Document
from robot.description import Body
from sim.ranges import Count, NotNegative, Positive, Seconds, Size

LEFT, RIGHT = 1, -1
MAX_TURNS, MAX_RUNS = 12, 32
# A route is refused unless so many of its draws are sound that no trial will fail to find one.
TEST_DRAWS, FEWEST_SOUND = 60, 12

Point = tuple[float, float]
Rectangle = tuple[float, float, float, float]  # the lowest x and y, then the highest


class Corridor(NamedTuple):
    """Its centre line. The floor goes on for half the width beyond both ends."""

    x_m: float
    y_m: float
    along_x: float
    along_y: float
    length_m: float
    half_width_m: float

    def point(self, along_m: float, left_m: float = 0) -> Point:
        return (
            self.x_m + along_m * self.along_x - left_m * self.along_y,
            self.y_m + along_m * self.along_y + left_m * self.along_x,
        )

    @property
    def end(self) -> Point:
        return self.point(self.length_m)

    @property
    def rectangle(self) -> Rectangle:
        (x, y), (end_x, end_y), half = self[:2], self.end, self.half_width_m
        return (
            min(x, end_x) - half,
            min(y, end_y) - half,
            max(x, end_x) + half,
            max(y, end_y) + half,
        )

    def branch(self, side: int, length_m: float) -> "Corridor":
        along = -side * self.along_y, side * self.along_x
        return Corridor(*self.end, *along, length_m, self.half_width_m)


class Plan(NamedTuple):
    """One trial's maze. Each turn has a dead end, which starts at the middle of its junction."""

    turns: tuple[int, ...]
    route: tuple[Corridor, ...]
    dead_ends: tuple[Corridor, ...]

    @property
    def floor(self) -> list[Rectangle]:
        return [corridor.rectangle for corridor in self.route + self.dead_ends]

    @property
    def outline(self) -> list[Point]:
        """The corners of the walls, anticlockwise."""
        first, last, half = self.route[0], self.route[-1], self.route[0].half_width_m
        sides = {side: [first.point(-half, side * half)] for side in (LEFT, RIGHT)}
        for turn, corridor, dead_end in zip(self.turns, self.route, self.dead_ends, strict=False):
            near, far = corridor.length_m - half, corridor.length_m + half
            back = -turn * (half + dead_end.length_m)
            sides[turn].append(corridor.point(near, turn * half))
            corners = (near, -turn * half), (near, back), (far, back)
            sides[-turn] += [corridor.point(*corner) for corner in corners]
        for side, points in sides.items():
            points.append(last.point(last.length_m + half, side * half))
        return sides[RIGHT] + sides[LEFT][::-1]

    @property
    def crosses_itself(self) -> bool:
        # The three corridors of a junction share its square. No others may overlap.
        junctions = [{n - 1, n} for n in range(len(self.route))] + [
            {n} for n in range(len(self.turns))
        ]
        pieces = zip(junctions, self.floor, strict=True)
        return any(
            not ends & other_ends and _overlap(one, other)
            for (ends, one), (other_ends, other) in itertools.combinations(pieces, 2)
        )

    def moved(self, x_m: float, y_m: float, factor: float = 1) -> "Plan":
        """Shifted, and then scaled."""

        def move(corridor: Corridor) -> Corridor:
            x, y, along_x, along_y, length, half = corridor
            x, y = factor * (x + x_m), factor * (y + y_m)
            return Corridor(x, y, along_x, along_y, factor * length, factor * half)

        return Plan(self.turns, tuple(map(move, self.route)), tuple(map(move, self.dead_ends)))


def _overlap(one: Rectangle, other: Rectangle) -> bool:
    return all(min(one[n + 2], other[n + 2]) - max(one[n], other[n]) > 1e-9 for n in (0, 1))


class Maze(Document):
    """Lengths are from centre to centre, so a dead end's is its depth past the junction."""

    route: Annotated[tuple[Literal["left", "right", "either"], ...], Field(max_length=MAX_TURNS)]
    width_m: Positive = 0.4
    first_m: Size = (0.9, 1.5)
    inner_m: Size = (0.7, 1.5)
    last_m: Size = (0.7, 1.5)
    dead_end_m: Positive = 0.3
    start_spread_m: NotNegative = 0.05
    start_spread_deg: NotNegative = 10

    @property
    def lengths_m(self) -> list[tuple[float, float]]:
        later = [self.inner_m] * (len(self.route) - 1) + [self.last_m]
        return [self.first_m, *later[: len(self.route)]]

    def draw(self, rng: np.random.Generator) -> Plan:
        """It starts at the origin, along the x axis, and may cross itself."""
        sides = {"left": LEFT, "right": RIGHT}
        turns = [sides.get(turn) or (LEFT if rng.random() < 0.5 else RIGHT) for turn in self.route]
        first_m, *later_m = (rng.uniform(*length_m) for length_m in self.lengths_m)
        route, dead_ends = [Corridor(0, 0, 1, 0, first_m, self.width_m / 2)], []
        for turn, length_m in zip(turns, later_m, strict=True):
            dead_ends.append(route[-1].branch(-turn, self.dead_end_m))
            route.append(route[-1].branch(turn, length_m))
        return Plan(tuple(turns), tuple(route), tuple(dead_ends))

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        needed_m = 2 * (Body().radius_m + self.start_spread_m)
        if self.width_m <= needed_m:
            raise ValueError(f"width_m: the robot and start_spread_m need more than {needed_m:g}")
        if min(low for low, _ in self.lengths_m) < self.width_m:
            raise ValueError("a corridor cannot be shorter than width_m")
        rng = np.random.default_rng(0)
        if sum(not self.draw(rng).crosses_itself for _ in range(TEST_DRAWS)) < FEWEST_SOUND:
            raise ValueError("route: with these lengths the maze crosses itself")
        return self


class Episode(Document):
    """Several runs in a T-maze. The robot is carried back between them, and keeps its state."""

    runs: Annotated[int, Field(ge=1, le=MAX_RUNS)] = 6
    linger_s: Seconds = 1  # at an arm's end
    change_at: Count | None = None  # the run, counted from 1, in which the goal changes arm
    change_case: str | None = None  # only in this case; without one, in every episode
    counts_first: bool = False  # for a goal whose first arm is always the same

    def draw_change(self, case: str | None, rng: np.random.Generator) -> float:
        """The first run, counted from 0, with the goal in the other arm; infinite if none."""
        if not self.change_at or self.change_case not in (None, case):
            return math.inf
        return int(rng.integers(*self.change_at, endpoint=True)) - 1

    def counted_runs(self, changes: bool) -> int:
        return self.runs - (not self.counts_first) - changes

    @model_validator(mode="after")
    def _has_runs_that_count(self) -> Self:
        if self.change_at and not 2 <= self.change_at[0] <= self.change_at[1] <= self.runs:
            raise ValueError(f"change_at: must be from 2 to the number of runs, {self.runs}")
        if self.change_case and not self.change_at:
            raise ValueError("change_case needs change_at")
        if self.counted_runs(bool(self.change_at)) < 1:
            raise ValueError("runs: none would count, as the first and the changed one do not")
        return self
