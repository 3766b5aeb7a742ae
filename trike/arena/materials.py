"""What to gather, worked out from each thing's shape and light, and never from its name."""

from collections.abc import Sequence
from typing import NamedTuple

from sim.stage import Scale, Stage, Thing
from trike.arena.paper import cm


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
        side, height = cm(stage.arena_m * scale.length), cm(stage.wall_height_m * scale.length)
        wanted = [
            (("floor", f"{side} square", "level and evenly lit, with grip for the wheels"), 1),
            (("wall", f"{side} long, {height} tall", "stiff board, fixed, unlike the floor"), 4),
            *(
                (
                    (thing.surface or thing.name, *_size_and_make(thing, stage, scale)),
                    thing.count[1],
                )
                for thing in stage.things
                if is_physical(thing)
            ),
        ]
        for kind, quantity in wanted:
            by_stage = needs.setdefault(kind, {})
            by_stage[stage.name] = by_stage.get(stage.name, 0) + quantity
    return [
        Material(item, max(by_stage.values()), size, make, ", ".join(by_stage))
        for (item, size, make), by_stage in needs.items()
    ]


def is_physical(thing: Thing) -> bool:
    """Otherwise it is a place that only the judge knows of."""
    return bool(thing.surface or thing.overhead or thing.shape == "post")


def _size_and_make(thing: Thing, stage: Stage, scale: Scale) -> tuple[str, str]:
    size = f"{cm(*(2 * radius_m * scale.length for radius_m in thing.radius_m))} across"
    if thing.shape == "band":
        size = f"wall to wall, up to {cm(stage.arena_m * scale.length)} square"
    if thing.shape == "post":
        size += f", {cm(*(height_m * scale.length for height_m in thing.height_m))} tall"
        look = "all of one colour, unlike the floor" if thing.surface else "of clear plastic"
        return size, f"upright tins or tubes, {look}, weighted so that the robot cannot push them"
    return size, {
        "dark": "an opaque board, held above the walls and the robot, that shades this much floor",
        "bright": "a narrow lamp, hung straight above, that lights this much floor",
        None: "matt paper of one colour, unlike the floor, taped flat",
    }[thing.overhead]
