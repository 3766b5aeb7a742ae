"""A stage is data: what stands in the arena, and the goals by which a trial is judged.

Lengths and times are for the default body; `Scale` fits them to another.
"""

from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from controller.documents import Document, Moderate
from robot.description import Body

WALL = "wall"
CELLS_A_SIDE = 8
MAX_THINGS = 64
MAX_SECONDS = 3600


def _as_pair(value: Any) -> Any:
    return (value, value) if isinstance(value, int | float) else value


def _ascending(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("a range is written [lowest, highest]")
    return pair


# One value, or the lowest and highest to draw from.
Range = Annotated[tuple[Moderate, Moderate], BeforeValidator(_as_pair), AfterValidator(_ascending)]
Positive = Annotated[Moderate, Field(gt=0)]
Size = Annotated[tuple[Positive, Positive], BeforeValidator(_as_pair), AfterValidator(_ascending)]
Whole = Annotated[int, Field(ge=0, le=MAX_THINGS)]
Count = Annotated[tuple[Whole, Whole], BeforeValidator(_as_pair), AfterValidator(_ascending)]
Shape = Literal["band", "patch", "post"]


class Start(Document):
    x_m: Range = (0.2, 1.8)
    y_m: Range = (0.2, 1.8)
    heading_deg: Range = (0, 360)


class Thing(Document):
    """A band covers all the floor beyond a line across the robot's first heading, a patch is a
    disc on the floor, and a post is an upright cylinder."""

    name: str
    shape: Shape
    surface: str | None = None  # without one it is invisible, and only the judge knows of it
    overhead: Literal["dark", "bright"] | None = None  # what the light sensor reads on it
    count: Count = (1, 1)
    radius_m: Size = (0.1, 0.1)
    height_m: Size = (0.2, 0.2)
    ahead_m: Range | None = None  # from the start; otherwise anywhere
    bearing_deg: Range = (0, 0)  # with ahead_m: to the left of the first heading
    clear_m: Annotated[float, Field(ge=0)] = 0.25  # at least this from the start to its edge

    @model_validator(mode="after")
    def _can_be_placed(self) -> Self:
        if self.shape == "band" and self.ahead_m is None:
            raise ValueError("a band needs ahead_m")
        if self.count[1] == 0:
            raise ValueError("count: its highest must be 1 or more")
        return self


class Goal(Document):
    """The robot is *on* a thing when its centre is `depth_m` inside it. For `avoid`, it is on a
    post when it touches it, and on the wall when it drives while touching it."""

    rule: Literal["reach", "dwell", "avoid", "cover"]
    thing: str | None = None
    depth_m: Moderate = 0
    for_s: Annotated[float, Field(ge=0, le=MAX_SECONDS)] = 0
    cells: Annotated[int, Field(ge=1, le=CELLS_A_SIDE**2)] | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        needed = {"cover": ["cells"], "dwell": ["thing", "for_s"]}.get(self.rule, ["thing"])
        for field in needed:
            if not getattr(self, field):
                raise ValueError(f"the rule {self.rule!r} needs {field}")
        for field in ["thing", "depth_m"] if self.rule == "cover" else ["cells"]:
            if getattr(self, field):
                raise ValueError(f"the rule {self.rule!r} takes no {field}")
        if self.thing == WALL and self.rule != "avoid":
            raise ValueError("the wall can only be avoided")
        return self


class Run(Document):
    """It ends when time is up or a goal is broken; with nothing to avoid, once all are met."""

    seconds: Annotated[float, Field(gt=0, le=MAX_SECONDS)]
    goals: Annotated[tuple[Goal, ...], Field(min_length=1)]
    without: tuple[str, ...] = ()  # things taken away; the judge remembers where they were

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if WALL in self.without:
            raise ValueError("without: the wall cannot be taken away")
        if any(goal.for_s > self.seconds for goal in self.goals if goal.rule != "avoid"):
            raise ValueError("goals: for_s is longer than the run")
        return self


class Stage(Document):
    """A trial is one layout, and succeeds when each of the runs in it does."""

    name: Annotated[str, Field(min_length=1)]
    arena_m: Annotated[float, Field(ge=0.5, le=50)] = 2.0
    wall_height_m: Positive = 0.2
    start: Start = Start()
    things: tuple[Thing, ...] = ()
    runs: Annotated[tuple[Run, ...], Field(min_length=1)]

    @property
    def surfaces(self) -> list[str]:
        named = [thing.surface for thing in self.things if thing.surface]
        return list(dict.fromkeys([WALL, *named]))

    @model_validator(mode="after")
    def _names_its_own_things(self) -> Self:
        names = [WALL, *(thing.name for thing in self.things)]
        if len(set(names)) < len(names):
            raise ValueError(f"things: each needs a name of its own, other than {WALL!r}")
        if sum(thing.count[1] for thing in self.things) > MAX_THINGS:
            raise ValueError(f"things: more than the limit of {MAX_THINGS}")
        for run in self.runs:
            for name in [*run.without, *(goal.thing for goal in run.goals if goal.thing)]:
                if name not in names:
                    raise ValueError(f"runs: there is no thing named {name!r}")
        margin_m = Body().radius_m
        for axis, (low, high) in (("x_m", self.start.x_m), ("y_m", self.start.y_m)):
            if low < margin_m or high > self.arena_m - margin_m:
                raise ValueError(f"start.{axis}: must leave {margin_m} m to the walls")
        return self

    @model_validator(mode="after")
    def _asks_to_enter_no_post(self) -> Self:
        posts, radius_m = {t.name for t in self.things if t.shape == "post"}, Body().radius_m
        for run in self.runs:
            solid = posts.difference(run.without)
            for goal in run.goals:
                if goal.rule != "avoid" and goal.thing in solid and goal.depth_m >= -radius_m:
                    raise ValueError(
                        f"runs: the robot's centre cannot enter the post {goal.thing!r}; "
                        f"give a depth_m below {-radius_m}"
                    )
        return self


class Scale(NamedTuple):
    length: float
    time: float

    @classmethod
    def of(cls, body: Body) -> Self:
        length = body.radius_m / Body().radius_m
        return cls(length, length * Body().speed_m_s / body.speed_m_s)
