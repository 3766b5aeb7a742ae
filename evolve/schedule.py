"""A schedule: stages in order, what each unlocks, and how to search."""

import math
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, Field, ValidationError, model_validator

from controller.documents import BadInputError, Document, Versioned, describe_faults
from evolve.encodings.catalogue import ENCODINGS
from evolve.settings import Search, Share
from robot.description import Robot, Switch
from robot.eye import CHANNELS
from robot.recordings.labels import FLOOR
from robot.retina import Defocus, parse_size
from sim.placing import draw_layout
from sim.stage import Stage

BUILT_IN = Path(__file__).with_name("schedules")
MAX_STAGES = 200
STEERING = "steering"
SENSORS: dict[str, tuple[Switch, ...]] = {
    "bumpers": ("bump_left", "bump_right"),
    "light-sensor": ("dark", "bright"),
}


def _retina_level(text: str) -> str:
    return "{}x{}".format(*parse_size(text))


def _ability(text: str) -> str:
    if text in (*SENSORS, STEERING):
        return text
    try:
        return _retina_level(text)
    except ValueError as error:
        raise ValueError(f"{error}, nor one of {', '.join([*SENSORS, STEERING])}") from None


Ability = Annotated[str, AfterValidator(_ability)]


def has_ability(robot: Robot, ability: str) -> bool:
    if ability in SENSORS:
        return any(switch in robot.switches for switch in SENSORS[ability])
    if ability == STEERING:
        return True
    (columns, rows), (most_columns, most_rows) = parse_size(ability), robot.finest_retina
    return columns <= most_columns and rows <= most_rows


def _cost(ability: str) -> int:
    """The inputs or outputs that it adds."""
    if ability in SENSORS:
        return len(SENSORS[ability])
    return 1 if ability == STEERING else len(CHANNELS) * math.prod(parse_size(ability))


class Step(Stage):
    """A stage in its place in a schedule."""

    # Of each list, the first that the robot has is unlocked; with none, it cannot do the stage.
    needs: tuple[Annotated[tuple[Ability, ...], Field(min_length=1)], ...] = ()
    unlocks: tuple[Ability, ...] = ()  # those that the robot has
    # Sets of abilities. Growth unlocks the cheapest set with which it passes the stage.
    palette: tuple[tuple[Ability, ...], ...] = ()
    defocus: Defocus = 0  # of the retina levels that it is the first to unlock
    # In this share of the trials that shape a module, the camera is blind. The module must then
    # heed the stage's switches too, which on a real robot are the surer sense.
    blind_share: Share = 0
    # Short, easier trials of the stage's skill. They add to fitness, and never to success.
    drills: tuple[Stage, ...] = ()
    screen: str | None = None  # the drill on which candidates are first sifted
    # The surface by which the stage is known. Its modules see that tint, and it opens their gate.
    cue: str | None = None
    sees: tuple[str, ...] = ()  # with a cue: further surfaces whose tints its modules see
    unless: tuple[str, ...] = ()  # with a cue: earlier stages' surfaces that speak against it
    search: dict[str, Any] = Field(default_factory=dict)  # in place of the schedule's settings

    @model_validator(mode="after")
    def _names_its_own_drill_and_surface(self) -> Self:
        if self.screen not in (None, *(drill.name for drill in self.drills)):
            raise ValueError(f"screen: there is no drill named {self.screen!r}")
        if (self.sees or self.unless) and not self.cue:
            raise ValueError("sees, unless: need a cue; without one, a module sees every colour")
        if unknown := [tint for tint in self.tints if tint not in self.surfaces]:
            surfaces = ", ".join(self.surfaces)
            raise ValueError(f"cue, sees: {unknown[0]!r} is not among its surfaces: {surfaces}")
        return self

    @property
    def tints(self) -> list[str]:
        return list(dict.fromkeys([self.cue, *self.sees])) if self.cue else []

    def blinds(self, robot: Robot, trial_number: int) -> bool:
        switches = [s for ability in self.abilities(robot) for s in SENSORS.get(ability, ())]
        wired = bool(switches) and set(switches) <= set(robot.switches)
        turn = trial_number // max(len(self.cases), 1)  # so that every case has its share
        due = int((turn + 1) * self.blind_share) > int(turn * self.blind_share)
        return wired and due

    def choices(self, robot: Robot) -> list[tuple[str, ...]]:
        """The sets of its palette that the robot has, cheapest first."""
        possible = [own for own in self.palette if all(has_ability(robot, name) for name in own)]
        return sorted(possible, key=lambda own: sum(map(_cost, own)))

    def lacking(self, robot: Robot) -> list[str]:
        if self.palette and not self.choices(robot):
            return [" or ".join(" with ".join(own) for own in self.palette)]
        return [
            " or ".join(choices)
            for choices in self.needs
            if not any(has_ability(robot, choice) for choice in choices)
        ]

    def abilities(self, robot: Robot) -> list[str]:
        lists = [*self.needs, *((ability,) for ability in self.unlocks)]
        usable = [[choice for choice in choices if has_ability(robot, choice)] for choices in lists]
        return [choices[0] for choices in usable if choices]


class Imitate(Document):
    retina: Annotated[str, AfterValidator(_retina_level)] = "8x8"
    straight_within: Annotated[float, Field(ge=0, lt=1)] = 0.15  # of full-scale steering


class Schedule(Versioned):
    search: Search = Search()
    stages: Annotated[tuple[Step, ...], Field(max_length=MAX_STAGES)] = ()
    imitate: Imitate | None = None

    def search_for(self, stage: str) -> Search:
        own = next((step.search for step in self.stages if step.name == stage), {})
        return Search.model_validate(self.search.model_dump() | own)

    def passes(self, stage: str, success: float) -> bool:
        return success >= self.search_for(stage).pass_mark

    def within_reach(self, robot: Robot) -> list[Step]:
        return [step for step in self.stages if not step.lacking(robot)]

    @model_validator(mode="after")
    def _has_one_kind_of_work(self) -> Self:
        if bool(self.stages) == bool(self.imitate):
            raise ValueError("stages: a schedule has either [[stages]] or an [imitate] table")
        names = [stage.name for stage in with_drills(self.stages)]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"stages: the name {repeated[0]!r} is used twice")
        return self

    @model_validator(mode="after")
    def _has_met_what_speaks_against_a_cue(self) -> Self:
        met: set[str] = set()
        for step in self.stages:
            if unknown := set(step.unless) - met.difference(step.surfaces):
                raise ValueError(
                    f"stage {step.name!r}: unless: {min(unknown)!r} must be a surface of an "
                    "earlier stage, and none of its own"
                )
            met.update(step.surfaces)
        return self

    @model_validator(mode="after")
    def _can_be_searched(self) -> Self:
        for stage in [step.name for step in self.stages] or [""]:
            where = f"stage {stage!r}: search" if stage else "search"
            try:
                encodings = self.search_for(stage).encodings
            except ValidationError as error:
                raise ValueError(f"{where}: {describe_faults(error)}") from None
            if not encodings <= ENCODINGS.keys():
                raise ValueError(f"{where}: encoding: must be one of {', '.join(ENCODINGS)}")
        return self


def with_drills(steps: Sequence[Step]) -> list[Stage]:
    return [stage for step in steps for stage in (step, *step.drills)]


def surfaces_of(stages: Sequence[Stage]) -> list[str]:
    return list(dict.fromkeys(surface for stage in stages for surface in stage.surfaces))


def opposed_surfaces(stages: Sequence[Stage]) -> list[tuple[str, str]]:
    """Pairs that need opposite responses: floor and any goal, or the avoided and the sought."""
    avoided: dict[str, None] = {}
    sought: dict[str, None] = {}
    for stage in stages:
        surfaces = {thing.name: thing.surface for thing in stage.things}
        for run in stage.runs:
            for goal in run.goals:
                if goal.thing not in run.without and (surface := surfaces.get(goal.thing or "")):
                    (avoided if goal.rule == "avoid" else sought)[surface] = None
    pairs = [(FLOOR, surface) for surface in avoided | sought] + list(product(avoided, sought))
    return [(one, other) for one, other in pairs if one != other]


def read_schedule(name_or_file: str) -> Schedule:
    built_in = {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}
    path = built_in.get(name_or_file, Path(name_or_file))
    if not path.suffix and not path.exists():
        raise BadInputError(f"{path}: is no file, nor a built-in schedule ({', '.join(built_in)})")
    schedule = Schedule.read_toml(path)
    try:
        for stage in with_drills(schedule.stages):
            draw_layout(stage, np.random.default_rng(0))
    except BadInputError as error:
        raise BadInputError(f"{path}: {error}") from None
    return schedule
