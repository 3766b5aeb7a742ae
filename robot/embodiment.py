"""A Netlist's `robot` section, and the Netlist joined by it to one robot's senses and motors."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from controller.documents import BadInputError, Document
from controller.engine import think
from controller.kernel import Floats, new_rows
from controller.netlist import Netlist
from robot.description import SWITCHES, Robot
from robot.eye import see, show
from robot.handover import Mind
from robot.retina import Retina
from robot.steering import OUTPUTS, steer


class Embodiment(Document):
    """All that a Netlist's behaviour depends on besides its neurons."""

    description: Robot
    retina: Retina
    camera_settings: dict[str, Any] = Field(default_factory=dict)

    @classmethod
    def of(cls, netlist: Netlist, source: Path | str = "the Netlist") -> Self:
        embodiment = cls.parse(netlist.robot, f"{source}: robot")
        senses = {*SWITCHES, *embodiment.retina.input_names}
        if unknown := [name for name in netlist.inputs if name not in senses]:
            raise BadInputError(f"{source}: inputs: {unknown[0]!r} is no switch or retina pixel")
        if netlist.outputs not in (OUTPUTS[:1], OUTPUTS):
            raise BadInputError(f"{source}: outputs: must be 'drive', or 'drive' and 'turn'")
        return embodiment


def read_netlist(path: Path) -> tuple[Netlist, Embodiment]:
    netlist = Netlist.read_json(path)
    return netlist, Embodiment.of(netlist, path)


class Brain:
    """Runs a Netlist for one robot, tick by tick, on the simulator's own kernels."""

    def __init__(self, netlist: Netlist) -> None:
        self.retina = Embodiment.of(netlist).retina
        # One lane keeps a large network in the processor's cache from one tick to the next.
        self._mind = Mind(netlist, lanes=1)
        self._plan = self._mind.plan
        self._eye = self.retina.open_eye(self.retina.tables(netlist.inputs))
        self._switch_rows = {n: row for row, n in enumerate(netlist.inputs) if n in SWITCHES}
        self.reset()
        columns, rows = self.retina.grid_size
        # Compiles now, and not on the clock loop.
        self.step(np.zeros((rows, columns, 3), np.uint8), dict.fromkeys(SWITCHES, False))
        self.reset()

    def reset(self) -> None:
        self._mind.reset()
        self._inputs = new_rows(self._plan.input_count)
        self._outputs, self._wish = new_rows(self._plan.output_count), new_rows(2)

    def carry_on_from(self, other: "Brain") -> None:
        """Take the state of the neurons that both have, and the wish."""
        self._mind.carry_on_from(other._mind)
        self._wish[:] = other._wish

    def step(self, grid: NDArray[np.uint8], switches: Mapping[Any, bool]) -> tuple[int, int]:
        """The wish for (left, right), given a picture from `retina.shrink` and the switches."""
        network = self._mind.network
        show(self._eye, grid[None])
        see(self._eye, self._inputs)
        network.inputs[:] = self._inputs[:, :1]
        for name, row in self._switch_rows.items():
            network.inputs[row, 0] = switches[name]
        think(network)
        self._outputs[:, :1] = network.outputs
        steer(self._outputs, self._wish)
        return int(self._wish[0, 0]), int(self._wish[1, 0])

    @property
    def pulses(self) -> Floats:
        """Each neuron's mean output over the last tick."""
        return self._mind.network.signals[:, 0].take(self._plan.neurons["mean_row"])
