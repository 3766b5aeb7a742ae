"""What to gather, worked out from each thing's shape and light, and never from its name."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sim.placing import draw_layout
from sim.stage import Scale, Stage, Thing
from trike.arena.paper import cm

LAYOUTS_MEASURED = 100
_FLOOR = "level and evenly lit, with grip for the wheels"
Need = tuple[tuple[str, str, str], int]  # An item, its size and its make; and how many.


class Material(NamedTuple):
    item: str
    quantity: int
    size: str
    make: str
    stages: str


def list_materials(stages: Sequence[Stage], scale: Scale) -> list[Material]:
    """What several stages need is listed once, in the largest quantity that any of them does."""
    needs: dict[tuple[str, str, str], dict[str, int]] = {}
    for stage in stages:
        for kind, quantity in (*_enclosure(stage, scale), *_things(stage, scale)):
            by_stage = needs.setdefault(kind, {})
            by_stage[stage.name] = by_stage.get(stage.name, 0) + quantity
    return [
        Material(item, max(by_stage.values()), size, make, ", ".join(by_stage))
        for (item, size, make), by_stage in needs.items()
    ]


def is_physical(thing: Thing) -> bool:
    """Otherwise it is a place that only the judge knows of."""
    return bool(thing.surface or thing.overhead or thing.is_solid)


def _enclosure(stage: Stage, scale: Scale) -> list[Need]:
    side, height = cm(stage.arena_m * scale.length), cm(stage.wall_height_m * scale.length)
    if not stage.maze:
        wall = ("wall", f"{side} long, {height} tall", "stiff board, fixed, unlike the floor")
        return [(("floor", f"{side} square", _FLOOR), 1), (wall, 4)]
    rng = np.random.default_rng(0)
    layouts = [draw_layout(stage, rng).scaled(scale.length) for _ in range(LAYOUTS_MEASURED)]
    sides_m = [round(layout.arena_m, 1) for layout in layouts]
    longest_m = max(sum(math.dist(w[:2], w[2:]) for w in layout.walls) for layout in layouts)
    walls = f"about {math.ceil(longest_m)} m in all, {height} tall"
    return [
        (("floor", f"about {cm(min(sides_m), max(sides_m))} square", _FLOOR), 1),
        (("maze wall", walls, "the walls' board, in pieces that overlap to change its lengths"), 1),
    ]


def _things(stage: Stage, scale: Scale) -> Iterator[Need]:
    for thing in stage.things:
        changes = [run.change_of(thing.name) for run in stage.runs]
        for surface in dict.fromkeys(
            [thing.surface, *(c.surface or thing.surface for c in changes)]
        ):
            if is_physical(worn := thing.replace(surface=surface)):
                yield (surface or thing.name, *_size_and_make(worn, stage, scale)), thing.count[1]
        if any(change.speed for change in changes):
            length = cm(stage.arena_m * scale.length)
            yield ("stick", f"{length} long", f"thin, to push the {thing.name} from behind"), 1


def _size_and_make(thing: Thing, stage: Stage, scale: Scale) -> tuple[str, str]:
    def scaled(lengths_m: Sequence[float], times: float = 1) -> str:
        return cm(*(times * scale.length * length_m for length_m in lengths_m))

    size = f"{scaled(thing.radius_m, 2)} across"
    look = "all of one colour, unlike the floor" if thing.surface else "of clear plastic"
    match thing.shape:
        case "post":
            size += f", {scaled(thing.height_m)} tall"
            return (
                size,
                f"upright tins or tubes, {look}, weighted so that the robot cannot push them",
            )
        case "card":
            widths_m, heights_m = zip(*map(thing.card_size_m, thing.area_m2), strict=True)
            held = "taped to a wall" if thing.on_wall else "on a heavy foot hidden behind it"
            size = f"a {thing.outline}, {scaled(widths_m)} wide, {scaled(heights_m)} tall"
            return size, f"matt card, {look}{' and walls' * bool(thing.surface)}, {held}"
        case "line":
            size = f"{scaled(thing.width_m)} wide, in a winding loop about {size}"
            bend = scaled([thing.bend_m])
            return size, f"matt tape, {look}, with no bend tighter than {bend} in radius"
        case "band":
            size = f"wall to wall, up to {scaled([stage.arena_m])} square"
    if thing.overhead == "bright" and not thing.surface:
        return size, (
            "a lamp, hung straight above, that trips the light sensor and does not show in the "
            "camera's pictures, such as an infrared one if the camera filters that out"
        )
    return size, {
        "dark": "an opaque board, held above the walls and the robot, that shades this much floor",
        "bright": "a narrow lamp, hung straight above, that lights this much floor",
        None: "matt paper of one colour, unlike the floor, taped flat",
    }[thing.overhead]
