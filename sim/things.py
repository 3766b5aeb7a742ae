"""What a stage puts into its arena, and where the robot starts."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from controller.documents import Document
from sim.ranges import Count, NotNegative, Positive, Range, Size

Shape = Literal["band", "patch", "post", "card", "line"]

# The fields that only some shapes take.
_SHAPES_TAKING = {
    "overhead": ("band", "patch", "post"),
    "ahead_m": ("band", "patch", "post", "card"),
    "beside": ("patch", "post", "card"),
    "at_maze_end": ("patch",),
    **dict.fromkeys(("outline", "area_m2", "turn_deg", "on_wall"), ("card",)),
    **dict.fromkeys(("width_m", "bend_m"), ("line",)),
}


class Start(Document):
    x_m: Range = (0.2, 1.8)
    y_m: Range = (0.2, 1.8)
    heading_deg: Range = (0, 360)
    room_behind_m: NotNegative = 0  # at least this, straight back to the wall
    on: str | None = None  # a line: anywhere on it, with heading_deg from either way along it


class Thing(Document):
    """A band covers all the floor beyond a line across the robot's first heading, a patch is a
    disc on the floor, a post is an upright cylinder, a card is upright and flat, and a line is a
    closed, winding stripe on the floor."""

    name: str
    shape: Shape
    surface: str | None = None  # without one it is invisible, and only the judge knows of it
    overhead: Literal["dark", "bright"] | None = None  # what the light sensor reads on it
    count: Count = (1, 1)
    radius_m: Size = (0.1, 0.1)  # of a line: its mean distance from its middle
    height_m: Size = (0.2, 0.2)
    ahead_m: Range | None = None  # from the start; otherwise anywhere
    bearing_deg: Range = (0, 0)  # with ahead_m: to the left of the first heading
    clear_m: Annotated[float, Field(ge=0)] = 0.25  # at least this from the start to its edge
    beside: str | None = None  # an earlier thing; which of the two stands where is a coin toss
    apart_m: Size = (0.8, 0.8)
    at_maze_end: bool = False

    outline: Literal["square", "triangle"] = "square"  # the triangle is equilateral, apex up
    area_m2: Size = (0.04, 0.04)
    turn_deg: Range = (0, 0)  # of a card that stands free, from facing the start
    on_wall: bool = False

    width_m: Size = (0.04, 0.04)
    bend_m: Positive = 0.2  # the radius of a line's tightest bend is at least this

    @property
    def is_solid(self) -> bool:
        return self.shape in ("post", "card")

    def card_size_m(self, area_m2: float) -> tuple[float, float]:
        """Width and height."""
        if self.outline == "square":
            return math.sqrt(area_m2), math.sqrt(area_m2)
        height_m = math.sqrt(area_m2 * math.sqrt(3))
        return 2 * area_m2 / height_m, height_m

    @model_validator(mode="after")
    def _can_be_placed(self) -> Self:
        if self.shape == "band" and self.ahead_m is None:
            raise ValueError("a band needs ahead_m")
        if self.count[1] == 0:
            raise ValueError("count: its highest must be 1 or more")
        for field, shapes in _SHAPES_TAKING.items():
            if (
                self.shape not in shapes
                and getattr(self, field) != Thing.model_fields[field].default
            ):
                raise ValueError(f"a {self.shape} takes no {field}")
        if (self.beside or self.at_maze_end or self.shape == "line") and self.count != (1, 1):
            raise ValueError("count: must be 1 for a line, or with beside or at_maze_end")
        if bool(self.beside) + self.at_maze_end + bool(self.ahead_m) > 1:
            raise ValueError("give only one of ahead_m, beside and at_maze_end")
        if self.shape == "line" and self.radius_m[0] < 2 * self.bend_m:
            raise ValueError("radius_m: to bend both ways, a line needs twice its bend_m or more")
        return self
