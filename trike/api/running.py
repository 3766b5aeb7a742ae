"""Loading a Netlist, and running it on numbers. Nothing here can move a motor."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from controller.documents import BadInputError
from controller.engine import start_network, think
from controller.netlist import Netlist
from controller.plan import make_plan
from evolve.custom.networks import require_moderate
from robot.embodiment import Embodiment
from trike.api.arguments import PathLike


def load(path: PathLike) -> Netlist:
    """Read a Netlist, grown or written by hand. `Netlist.save` writes one."""
    return Netlist.read_json(Path(path))


class Controller:
    """One Netlist, tick by tick, with the same bits as in evolution and on the robot."""

    def __init__(self, netlist: Netlist) -> None:
        self.netlist, self._plan = netlist, make_plan(netlist)
        self._retina = Embodiment.of(netlist).retina if netlist.robot else None
        self.reset()

    def reset(self) -> None:
        """Put every neuron back at rest."""
        self._network = start_network(self._plan, lanes=1)

    def step(self, inputs: Mapping[str, float]) -> dict[str, float]:
        """One tick. Needs each of `netlist.inputs`, and ignores any others."""
        if missing := [name for name in self.netlist.inputs if name not in inputs]:
            raise BadInputError(f"step: inputs: {missing[0]!r} is missing")
        values = np.array([inputs[name] for name in self.netlist.inputs], float)
        require_moderate(values, "step: inputs")
        self._network.inputs[:, 0] = values
        think(self._network)
        return dict(zip(self.netlist.outputs, self._network.outputs[:, 0].tolist(), strict=True))

    def see(self, rgb: NDArray[np.uint8]) -> dict[str, float]:
        """The inputs that a robot's retina makes of a picture [row, column, channel]."""
        if self._retina is None:
            raise BadInputError("see: this Netlist is not a robot's, so it has no retina")
        if rgb.dtype != np.uint8 or rgb.shape[2:] != (3,) or not rgb.size:
            raise BadInputError(f"see: needs uint8 [row, column, 3], not {rgb.dtype} {rgb.shape}")
        names = tuple(self._retina.input_names)
        values = self._retina.read(self._retina.shrink(rgb)[None], names)[0]
        return dict(zip(names, values.tolist(), strict=True))
