"""One trial's arena as plain geometry, for the simulator, the virtual robot and the twin."""

import itertools
import math
from typing import NamedTuple

from sim import curves
from sim.goals import Run
from sim.maze import Plan, Point
from sim.things import Thing


class Pose(NamedTuple):
    x_m: float
    y_m: float
    heading_rad: float  # anticlockwise from the x axis


class Placed(NamedTuple):
    thing: Thing
    x_m: float  # of a card, the middle of its base
    y_m: float
    radius_m: float  # of a card, half its base
    height_m: float
    facing_rad: float  # the way into a band, or through a card from its front
    width_m: float = 0  # of a line
    waves: tuple[float, ...] = ()

    @property
    def corners(self) -> list[tuple[float, float, float]]:
        """Of a card: x, y and height, anticlockwise from the left of its base."""
        base = [(*self.aside(side * self.radius_m), 0.0) for side in (1, -1)]
        tops = [0] if self.thing.outline == "triangle" else [-1, 1]
        return base + [(*self.aside(side * self.radius_m), self.height_m) for side in tops]

    @property
    def points(self) -> curves.Doubles:
        """Along the middle of a line, anticlockwise: [point, x and y]. The last joins the first."""
        return self.radius_m * curves.trace(self.waves) + (self.x_m, self.y_m)

    def aside(self, left_m: float) -> Point:
        cos, sin = math.cos(self.facing_rad), math.sin(self.facing_rad)
        return self.x_m - left_m * sin, self.y_m + left_m * cos

    def scaled(self, factor: float) -> "Placed":
        x_m, y_m, radius_m, height_m = (factor * size for size in self[1:5])
        sizes = x_m, y_m, radius_m, height_m, self.facing_rad, factor * self.width_m
        return Placed(self.thing, *sizes, self.waves)


class Layout(NamedTuple):
    arena_m: float  # with a maze, the side of a square that holds it
    wall_height_m: float
    start: Pose
    things: tuple[Placed, ...]
    maze: Plan | None = None

    @property
    def walls(self) -> list[tuple[float, float, float, float]]:
        """The ends of each, anticlockwise, so that the floor is on its left."""
        side = self.arena_m
        corners = self.maze.outline if self.maze else [(0, 0), (side, 0), (side, side), (0, side)]
        return [(*one, *other) for one, other in itertools.pairwise([*corners, corners[0]])]

    def travel_m(self, place: Placed) -> float:
        """How far a post that moves gets before it meets a wall."""
        back = Pose(place.x_m, place.y_m, place.facing_rad + math.pi)
        return way_to_wall_m(back, self.arena_m, place.radius_m)

    def after(self, place: Placed, speed_m_s: float, time_s: float) -> Placed:
        """Where a post that moves is at a time."""
        way_m = min(speed_m_s * time_s, self.travel_m(place))
        cos, sin = math.cos(place.facing_rad), math.sin(place.facing_rad)
        return place._replace(x_m=place.x_m - way_m * cos, y_m=place.y_m - way_m * sin)

    def during(self, run: Run) -> "Layout":
        """With only the things that are there in a run, each in the surface that it has then."""
        things = []
        for place in self.things:
            if surface := run.change_of(place.thing.name).surface:
                place = place._replace(thing=place.thing.replace(surface=surface))
            things += [place] * (place.thing.name not in run.without)
        return self._replace(things=tuple(things))

    def with_arms_swapped(self) -> "Layout":
        """A T-maze with its goal in the other arm."""
        assert self.maze
        (turn,), (stem, arm), (other,) = self.maze
        x_m, y_m = other.end
        things = tuple(place._replace(x_m=x_m, y_m=y_m) for place in self.things)
        return self._replace(things=things, maze=Plan((-turn,), (stem, other), (arm,)))

    def scaled(self, factor: float) -> "Layout":
        if factor == 1:
            return self
        start = Pose(self.start.x_m * factor, self.start.y_m * factor, self.start.heading_rad)
        things = tuple(place.scaled(factor) for place in self.things)
        maze = self.maze.moved(0, 0, factor) if self.maze else None
        return Layout(self.arena_m * factor, self.wall_height_m * factor, start, things, maze)


def way_to_wall_m(pose: Pose, arena_m: float, margin_m: float = 0) -> float:
    """Straight ahead in a square arena, until `margin_m` from a wall."""
    steps = (pose.x_m, math.cos(pose.heading_rad)), (pose.y_m, math.sin(pose.heading_rad))
    return min(
        ((arena_m - at if way > 0 else at) - margin_m) / abs(way) for at, way in steps if way
    )
