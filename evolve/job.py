"""A run of evolution is a function of this one value, which holds no paths."""

from importlib.metadata import version
from typing import Any, Self

from pydantic import Field, NonNegativeInt, model_validator

from controller.documents import Document, Versioned
from controller.netlist import Netlist
from controller.trace import with_trace
from evolve.checkpoint import Growth
from evolve.driving import Driving
from evolve.imitation import Imitation
from evolve.lessons import Lessons
from evolve.problem import Problem
from evolve.schedule import Schedule
from robot.description import Robot
from robot.embodiment import Embodiment
from robot.retina import Retina, parse_size
from sim.looks.looks import Looks


class Ancestor(Document):
    """An earlier run, whose modules were kept up to the end of one stage."""

    seed: int
    last_stage: str


class Start(Document):
    """Frozen modules to grow from, and how many of the schedule's stages they have been through."""

    netlist: Netlist
    stages_done: NonNegativeInt
    ancestors: tuple[Ancestor, ...] = ()


class Origin(Document):
    """A Netlist's `origin` section: enough to score it again wherever it goes."""

    trike_version: str
    seed: int
    recordings: tuple[str, ...]  # their hashes
    ancestors: tuple[Ancestor, ...] = ()  # the oldest first
    stages: tuple[str, ...]  # those that growth has been through
    schedule: Schedule
    looks: Looks

    @model_validator(mode="after")
    def _names_its_schedules_stages(self) -> Self:
        known = {step.name for step in self.schedule.stages} or set(Imitation.stages)
        if not self.stages or not known.issuperset(self.stages):
            raise ValueError("stages: must be some of its schedule's")
        return self


def origin_of(netlist: Netlist, source: object = "the Netlist") -> Origin | None:
    """A Netlist written by hand has none."""
    return Origin.parse(netlist.origin, f"{source}: origin") if netlist.origin else None


class Job(Versioned):
    schedule: Schedule
    robot: Robot
    seed: NonNegativeInt = 0
    recordings: tuple[str, ...] = ()  # their hashes
    camera_settings: dict[str, Any] = Field(default_factory=dict)
    looks: Looks = Looks()
    lessons: Lessons | None = None
    start: Start | None = None

    def first_state(self) -> Growth:
        if self.start is None:
            return Growth()
        return Growth(netlist=self.start.netlist, stages_done=self.start.stages_done)

    def problem(self, threads: int | None = None) -> Problem:
        body = Embodiment(
            description=self.robot, retina=Retina(), camera_settings=self.camera_settings
        )
        if self.schedule.imitate and self.lessons:
            return Imitation(self.lessons, parse_size(self.schedule.imitate.retina), body)
        return Driving(self.schedule, body, self.looks, self.seed, threads)

    def publish(self, netlist: Netlist, stages: tuple[str, ...]) -> Netlist:
        """The Netlist as it is deployed: only the inputs it reads, with its origin and a trace."""
        read = {connection.source for connection in netlist.connections}
        origin = Origin(
            trike_version=version("trike"),
            seed=self.seed,
            recordings=self.recordings,
            ancestors=self.start.ancestors if self.start else (),
            stages=stages,
            schedule=self.schedule,
            looks=self.looks,
        )
        inputs = tuple(name for name in netlist.inputs if name in read)
        return with_trace(netlist.replace(inputs=inputs, origin=origin.model_dump(mode="json")))

    @model_validator(mode="after")
    def _has_what_it_imitates(self) -> Self:
        if bool(self.schedule.imitate) != bool(self.lessons):
            raise ValueError("lessons: go with a schedule that imitates, and with no other")
        return self
