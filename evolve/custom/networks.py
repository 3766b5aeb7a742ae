"""What a fitness function is given to try: every candidate, once for each trial."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from controller.candidates import Candidates
from controller.documents import BadInputError
from controller.engine import start_network, think
from controller.kernel import Integers, f32, fill_lanes
from controller.netlist import Netlist
from controller.neurons.noise import first_words
from controller.plan import Plan

LARGEST_INPUT = 1e6  # past it, sums may overflow in float32


class Networks:
    """`shape` is (candidates, trials). Each network starts at rest and has a state of its own."""

    def __init__(
        self,
        netlist: Netlist,
        plan: Plan,
        candidates: Candidates | None,
        seeds: Integers,
        inputs: tuple[str, ...],
        outputs: tuple[str, ...],
    ) -> None:
        self.shape = (len(candidates) if candidates else 1, len(seeds))
        self.inputs, self.outputs = inputs, outputs
        self._input_rows = [netlist.inputs.index(name) for name in inputs]
        self._output_rows = [netlist.outputs.index(name) for name in outputs]
        self._input_count = len(netlist.inputs)
        self._lanes = fill_lanes(self.shape[0] * self.shape[1])
        self._blocks = []
        for candidate, trial in zip(*np.divmod(self._lanes, len(seeds)), strict=True):
            block = start_network(plan, candidates and candidates.take(candidate))
            block.units["noise"] = first_words(plan.noise_keys[:, None], seeds[trial])
            self._blocks.append(block)

    def step(self, inputs: ArrayLike) -> NDArray[np.float64]:
        """One tick: outputs [candidate, trial, output] for inputs [candidate, trial, input], or
        [trial, input] where all candidates get the same. Inputs of other stages read zero."""
        given, wanted = np.asarray(inputs, float), (*self.shape, len(self.inputs))
        if given.shape not in (wanted, wanted[1:]):
            raise BadInputError(
                f"step: inputs: shape {given.shape} is not {wanted} or {wanted[1:]}"
            )
        require_moderate(given, "step: inputs")
        rows = np.zeros((self._input_count, *self.shape), f32)
        rows[self._input_rows] = np.moveaxis(np.broadcast_to(given, wanted), -1, 0)
        count = self.shape[0] * self.shape[1]
        by_block = rows.reshape(-1, count)[:, self._lanes].swapaxes(0, 1)
        for block, block_inputs in zip(self._blocks, by_block, strict=True):
            block.inputs[:] = block_inputs
            think(block)
        outputs = np.hstack([block.outputs for block in self._blocks])[self._output_rows, :count]
        return outputs.T.reshape(*self.shape, -1).astype(float)


def require_moderate(values: NDArray[np.float64], name: str) -> None:
    if not (np.abs(values) <= LARGEST_INPUT).all():
        raise BadInputError(f"{name}: must be numbers within ±{LARGEST_INPUT:,.0f}, and not NaN")
