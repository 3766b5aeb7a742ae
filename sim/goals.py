"""The runs of a stage, and the goals by which each is judged."""

import itertools
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from controller.documents import Document, Moderate
from sim.ranges import MAX_SECONDS, NotNegative, Positive, Seconds

WALL, DEAD_END = "wall", "dead-end"
CELLS_A_SIDE = 8
MAX_PHASES = 8

Move = Literal["stop", "forward", "reverse", "left", "right"]

_PLACE = ("thing", "depth_m", "nearer_m", "further_m", "for_s")
# For each rule, the fields that it needs and those that it may have. All may have within_s.
_FIELDS = {
    "reach": (("thing",), _PLACE),
    "dwell": (("thing", "for_s"), _PLACE),
    "avoid": (("thing",), _PLACE),
    "cover": (("cells",), ("for_s",)),
    "follow": (("thing", "within_m"), ("laps",)),
    "sequence": (("phases", "for_s"), ("gap_s", "forbidden")),
    "choose": (("thing",), ("depth_m",)),
}


class Goal(Document):
    """The robot is *on* a thing when its centre is `depth_m` inside it, or else `nearer_m` nearer
    or `further_m` further than at the start. With none of these, for `avoid`, it is on a post or
    card when it touches it, and on the wall when it drives while touching it."""

    rule: Literal["reach", "dwell", "avoid", "cover", "follow", "sequence", "choose"]
    thing: str | None = None
    depth_m: Moderate = 0
    nearer_m: Positive | None = None
    further_m: Positive | None = None
    for_s: Annotated[float, Field(ge=0, le=MAX_SECONDS)] = 0
    within_s: Seconds | None = None  # the goal counts only so long
    cells: Annotated[int, Field(ge=1, le=CELLS_A_SIDE**2)] | None = None
    laps: Positive = 1
    within_m: Positive | None = None  # of the middle of the line that is followed
    phases: Annotated[tuple[Move, ...], Field(max_length=MAX_PHASES)] = ()
    gap_s: NotNegative = 0.3
    forbidden: bool = False

    @property
    def is_ban(self) -> bool:
        return self.rule == "avoid" or self.forbidden

    @property
    def is_relative(self) -> bool:
        return bool(self.nearer_m or self.further_m)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        needed, optional = _FIELDS[self.rule]
        for field in needed:
            if not getattr(self, field):
                raise ValueError(f"the rule {self.rule!r} needs {field}")
        for field, about in Goal.model_fields.items():
            allowed = field in ("rule", "within_s", *needed, *optional)
            if not allowed and getattr(self, field) != about.default:
                raise ValueError(f"the rule {self.rule!r} takes no {field}")
        if sum(map(bool, (self.depth_m, self.nearer_m, self.further_m))) > 1:
            raise ValueError("give only one of depth_m, nearer_m and further_m")
        if self.thing in (WALL, DEAD_END) and (self.rule != "avoid" or self.is_relative):
            raise ValueError(f"the {self.thing} can only be avoided")
        if any(one == other for one, other in itertools.pairwise(self.phases)):
            raise ValueError("phases: each must differ from the one before")
        return self


class Change(Document):
    """How a thing differs in one run."""

    thing: str
    surface: str | None = None
    # As a share of the robot's. It goes straight through the start point, until it meets a wall.
    speed: Annotated[float, Field(ge=0, le=1)] = 0


class Run(Document):
    """It ends when time is up or a goal is broken; with nothing to avoid, once all are met."""

    seconds: Seconds
    goals: Annotated[tuple[Goal, ...], Field(min_length=1)]
    without: tuple[str, ...] = ()  # things taken away; the judge remembers where they were
    changes: tuple[Change, ...] = ()
    case: str | None = None  # only trials of this case have the run
    until_met: bool = False  # it ends once all are met, although there are things to avoid
    # When asked to save time, the simulator fails the run after so long without new progress.
    give_up_s: Seconds | None = None

    @property
    def ends_when_met(self) -> bool:
        return self.until_met or not any(goal.is_ban for goal in self.goals)

    def change_of(self, thing: str) -> Change:
        return next((c for c in self.changes if c.thing == thing), Change(thing=thing))

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if WALL in self.without:
            raise ValueError("without: the wall cannot be taken away")
        if len({change.thing for change in self.changes}) < len(self.changes):
            raise ValueError("changes: a thing is named twice")
        if self.until_met and all(goal.is_ban for goal in self.goals):
            raise ValueError("until_met: there is no goal to meet")
        for goal in self.goals:
            if (goal.within_s or 0) > self.seconds:
                raise ValueError("goals: within_s is longer than the run")
            needed_s = goal.for_s * max(len(goal.phases), 1)
            if not goal.is_ban and needed_s > (goal.within_s or self.seconds):
                raise ValueError("goals: for_s is longer than the run allows")
        return self
