"""From an episode to a Netlist with one more module, checked on the stages that it had."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from controller.documents import Document
from controller.netlist import Netlist
from controller.trace import with_trace
from evolve.checkpoint import Growth
from evolve.driving import Driving
from evolve.growth import Grower
from evolve.job import origin_of
from evolve.problem import TRAINING
from evolve.run import final_results
from evolve.teaching.episode import CannotLearnError, Episode
from evolve.teaching.problem import SEARCH, STAGE, Teaching
from robot.embodiment import Embodiment
from robot.recordings import Tick
from robot.steering import OUTPUTS
from sim.viewer import Viewer

CHECK_TRIALS, TOLERATED_LOSS = 1000, 0.03
PICTURES_A_STAGE = 2048
LEAST_AGREEMENT = 0.6


class Learned(Document):
    netlist: Netlist
    moves: int  # the takeovers that it was grown from
    agreement: float  # with the episode, from 0 to 1
    stages: dict[str, tuple[float, float]]  # success before and after, on the same trials


def learn(netlist: Netlist, ticks: Sequence[Tick], seed: int) -> Learned:
    """`ticks` are the Netlist's and the person's, in order, each with its retina grid."""
    body = Embodiment.of(netlist)
    if netlist.outputs != OUTPUTS or body.retina.grid_size == (1, 1):
        raise CannotLearnError("Only a Netlist that steers and has a retina grid can be taught.")
    episode, earlier = Episode(ticks, body.description.switching.tick_hz), _EarlierStages(netlist)
    problem = Teaching(netlist, episode, earlier.pictures(), seed)
    *_, grown = Grower(problem, lambda stage: SEARCH, seed).grow(Growth(netlist=netlist), 1)
    agreement = final_results(problem, grown.netlist, [STAGE], CHECK_TRIALS)[STAGE].success
    if len(grown.netlist.modules) == len(netlist.modules) or agreement < LEAST_AGREEMENT:
        raise CannotLearnError("No module could copy the moves. Show them alike each time.")
    taught = with_trace(grown.netlist)
    before, after = earlier.successes(netlist), earlier.successes(taught)
    stages = {stage: (before[stage], after[stage]) for stage in before}
    for stage, (old, new) in stages.items():
        if round(old - new, 6) > TOLERATED_LOSS:
            raise CannotLearnError(f"The module would take {stage} from {old:.0%} to {new:.0%}.")
    return Learned(netlist=taught, moves=problem.moves, agreement=agreement, stages=stages)


class _EarlierStages:
    """A Netlist that was written by hand, or that imitates, has none."""

    def __init__(self, netlist: Netlist) -> None:
        body, self._names = Embodiment.of(netlist), list[str]()
        self._size = body.retina.grid_size
        origin = origin_of(netlist)
        if origin and not origin.schedule.imitate:
            self._driving = Driving(origin.schedule, body, origin.looks, origin.seed, threads=1)
            self._viewer = Viewer(self._driving.simulator, origin.seed, TRAINING)
            self._names = list(origin.stages)

    def pictures(self) -> NDArray[np.uint8]:
        none = np.zeros((0, *self._size[::-1], 3), np.uint8)
        each = [
            self._viewer.pictures(n, self._size, PICTURES_A_STAGE, "anywhere") for n in self._names
        ]
        return np.concatenate([none, *each])

    def successes(self, netlist: Netlist) -> dict[str, float]:
        if not self._names:
            return {}
        results = final_results(self._driving, netlist, self._names, CHECK_TRIALS)
        return {stage: result.success for stage, result in results.items()}
