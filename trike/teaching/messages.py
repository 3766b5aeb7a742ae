"""What the deployment and the growing process tell each other, each in one line of JSON."""

from controller.documents import Document
from controller.netlist import Netlist
from evolve.teaching.lesson import Learned
from robot.description import Robot
from robot.recordings import Tick


class Request(Document):
    netlist: Netlist
    robot: Robot
    ticks: tuple[Tick, ...]
    seed: int


class Reply(Document):
    learned: Learned | None = None
    refusal: str = ""
