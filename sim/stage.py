"""A stage is data: what stands in the arena, and the goals by which a trial is judged.

Lengths and times are for the default body; `Scale` fits them to another.
"""

import math
from typing import Annotated, NamedTuple, Self

from pydantic import Field, model_validator

from controller.documents import Document
from robot.description import Body
from sim.goals import CELLS_A_SIDE, DEAD_END, WALL, Goal, Run
from sim.maze import Episode, Maze
from sim.ranges import MAX_THINGS, Positive
from sim.things import Start, Thing

__all__ = ["CELLS_A_SIDE", "MAX_THINGS", "WALL", "Goal", "Run", "Scale", "Stage", "Start", "Thing"]


class Stage(Document):
    """A trial is one layout, and succeeds when each of the runs in it does. With `cases`, trials
    take them in turn, and the stage's success is that of the lowest."""

    name: Annotated[str, Field(min_length=1)]
    arena_m: Annotated[float, Field(ge=0.5, le=50)] = 2.0
    wall_height_m: Positive = 0.2
    start: Start = Start()
    maze: Maze | None = None  # in place of the square arena and its start
    episode: Episode | None = None
    cases: tuple[str, ...] = ()
    things: tuple[Thing, ...] = ()
    runs: Annotated[tuple[Run, ...], Field(min_length=1)]

    @property
    def surfaces(self) -> list[str]:
        named = [thing.surface for thing in self.things]
        named += [change.surface for run in self.runs for change in run.changes]
        return list(dict.fromkeys([WALL, *filter(None, named)]))

    def case_of(self, trial_number: int) -> str | None:
        return self.cases[trial_number % len(self.cases)] if self.cases else None

    def runs_of(self, case: str | None) -> list[Run]:
        return [run for run in self.runs if run.case in (None, case)]

    def group_of(self, name: str | None) -> int:
        return [thing.name for thing in self.things].index(name or "")

    @model_validator(mode="after")
    def _names_its_own_things(self) -> Self:
        own = [thing.name for thing in self.things]
        if len({WALL, DEAD_END, *own}) < len(own) + 2:
            raise ValueError(
                f"things: each needs a name of its own, other than {WALL!r} and {DEAD_END!r}"
            )
        if sum(thing.count[1] for thing in self.things) > MAX_THINGS:
            raise ValueError(f"things: more than the limit of {MAX_THINGS}")
        built_in = [WALL, DEAD_END] if self.maze and self.maze.route else [WALL]
        for run in self.runs:
            named = [goal.thing for goal in run.goals if goal.thing and goal.thing not in built_in]
            for name in [*run.without, *named, *(change.thing for change in run.changes)]:
                if name not in own:
                    raise ValueError(f"runs: there is no thing named {name!r}")
        return self

    @model_validator(mode="after")
    def _has_runs_for_its_cases(self) -> Self:
        if len(set(self.cases)) < len(self.cases):
            raise ValueError("cases: a name is used twice")
        for case in [*(run.case for run in self.runs), self.episode and self.episode.change_case]:
            if case not in (None, *self.cases):
                raise ValueError(f"cases: there is no case named {case!r}")
        for case in self.cases:
            if not self.runs_of(case):
                raise ValueError(f"cases: {case!r} has no run")
        return self

    @model_validator(mode="after")
    def _can_be_laid_out(self) -> Self:
        lines = [thing.name for thing in self.things if thing.shape == "line"]
        if len(lines) > 1:
            raise ValueError("things: a stage holds one line at most")
        if self.start.on not in (None, *lines):
            raise ValueError(f"start.on: there is no line named {self.start.on!r}")
        margin_m = Body().radius_m
        for axis, (low, high) in (("x_m", self.start.x_m), ("y_m", self.start.y_m)):
            if not self.start.on and (low < margin_m or high > self.arena_m - margin_m):
                raise ValueError(f"start.{axis}: must leave {margin_m} m to the walls")
        for index, thing in enumerate(self.things):
            likes = [t for t in self.things[:index] if t.shape == thing.shape and t.count == (1, 1)]
            if thing.beside not in (None, *(t.name for t in likes if t.on_wall == thing.on_wall)):
                raise ValueError(
                    f"things: {thing.name!r} can only be beside one earlier {thing.shape} "
                    "with the same on_wall"
                )
        for change in (change for run in self.runs for change in run.changes if change.speed):
            thing = self.things[self.group_of(change.thing)]
            if thing.shape != "post" or not thing.ahead_m:
                raise ValueError(f"runs: to move, {thing.name!r} must be a post with ahead_m")
        return self

    @model_validator(mode="after")
    def _suits_its_maze(self) -> Self:
        if any(thing.at_maze_end != bool(self.maze) for thing in self.things):
            raise ValueError("things: a maze holds only things at_maze_end, and they need a maze")
        if self.maze and (self.start != Start() or self.arena_m != 2):
            raise ValueError("maze: it sets the arena and the start, so give neither")
        if self.maze and any(thing.radius_m[1] > self.maze.width_m / 2 for thing in self.things):
            raise ValueError("things: a patch is wider than the maze's corridors")
        rules = [goal.rule for run in self.runs for goal in run.goals]
        if self.maze and "cover" in rules:
            raise ValueError("runs: the rule 'cover' counts the square arena, not a maze")
        if (self.episode or "choose" in rules) and not (self.episode and rules == ["choose"]):
            raise ValueError("episode: it goes with one run, whose only rule is 'choose'")
        if self.episode and not (self.maze and len(self.maze.route) == 1):
            raise ValueError("episode: needs a maze with one turn")
        if self.episode and self.maze and set(self.maze.last_m) != {self.maze.dead_end_m}:
            raise ValueError("episode: the maze's arms, last_m and dead_end_m, must be equal")
        return self

    @model_validator(mode="after")
    def _asks_what_can_be_done(self) -> Self:
        for run in self.runs:
            for goal in run.goals:
                if goal.thing not in (None, WALL, DEAD_END) and not goal.is_ban:
                    self._require_within_reach(run, goal, self.things[self.group_of(goal.thing)])
        return self

    def _require_within_reach(self, run: Run, goal: Goal, thing: Thing) -> None:
        body, way_m = Body(), 0.0
        if goal.rule == "follow":
            if self.start.on != thing.name:
                raise ValueError(f"runs: to be followed, {thing.name!r} must be the start.on line")
            way_m = goal.laps * math.tau * thing.radius_m[1]
        elif goal.is_relative:
            way_m = goal.nearer_m or goal.further_m or 0
        elif thing.is_solid and thing.name not in run.without and goal.depth_m >= -body.radius_m:
            raise ValueError(
                f"runs: the robot's centre cannot enter the {thing.shape} {thing.name!r}; "
                f"give a depth_m below {-body.radius_m}"
            )
        elif thing.shape in ("card", "line") and goal.depth_m >= 0:
            raise ValueError(f"runs: a {thing.shape} has no inside; give a depth_m below 0")
        elif self.maze and goal.rule == "choose" and not 0 <= goal.depth_m < self.maze.dead_end_m:
            raise ValueError("runs: depth_m must lie within the maze's arms")
        elif thing.shape == "patch" and goal.rule != "choose" and goal.depth_m >= thing.radius_m[0]:
            raise ValueError(f"runs: depth_m is more than the radius of {thing.name!r}")
        elif self.maze:
            way_m = sum(high for _, high in self.maze.lengths_m)
        if way_m > body.speed_m_s * (seconds := goal.within_s or run.seconds):
            raise ValueError(f"runs: the robot cannot drive {way_m:.1f} m in {seconds:g} s")


class Scale(NamedTuple):
    length: float
    time: float

    @classmethod
    def of(cls, body: Body) -> Self:
        length = body.radius_m / Body().radius_m
        return cls(length, length * Body().speed_m_s / body.speed_m_s)
