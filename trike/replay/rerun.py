"""A log's inputs through a Netlist and the switching rules, on the simulator's batch engine."""

import bisect
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from controller.documents import BadInputError
from controller.engine import Network, think
from controller.kernel import LANES, Floats, f32
from controller.netlist import Netlist
from robot.description import SWITCHES, Robot
from robot.embodiment import Embodiment
from robot.handover import Mind
from robot.recordings import Tick
from robot.recordings.log import Image
from robot.steering import steer_through
from robot.switching import Switchgear
from robot.wiring import STOPPED, MotorStates, Wiring
from trike.replay.logbook import Logbook


@dataclass(frozen=True)
class Leg:
    """The rows for which one Netlist drove."""

    netlist: Netlist
    first_row: int
    inputs: Floats
    before: Mind | None  # The last leg's network, as it ended.


@dataclass(frozen=True)
class Rerun:
    log: Logbook
    legs: list[Leg]
    # These have a row for each tick at which the Netlist was consulted.
    consulted: list[int]
    grids: Image
    exact: bool  # False if the grids had to be made again from the stored images.
    # These have an entry for every tick.
    wishes: list[MotorStates]
    motors: list[MotorStates]
    limit: tuple[int, str] | None  # The tick at which a limit stopped the motors, and its name.

    @cached_property
    def logged_motors(self) -> list[MotorStates]:
        """For a dry run, what its wishes would have made the motors do."""
        ticks, robot = self.log.ticks, self.log.header.robot
        if self.log.is_dry_run:
            return _switch(robot, ticks, [tick.wish for tick in ticks])[0]
        return [tick.motors for tick in ticks]

    @cached_property
    def mismatches(self) -> list[int]:
        """The ticks at which the relays are not as logged. A dry run has only wishes to compare."""
        if self.log.is_dry_run:
            return self.wish_mismatches
        closed = map(Wiring(self.log.header.robot).closed, self.motors)
        return [n for n, relays in enumerate(closed) if relays != self.log.ticks[n].relays]

    @property
    def wish_mismatches(self) -> list[int]:
        return [n for n, wish in enumerate(self.wishes) if wish != self.log.ticks[n].wish]


def rerun(log: Logbook, netlists: Mapping[int, Netlist]) -> Rerun:
    """`netlists` are keyed by the tick from which each drives.

    Neurons stand still while the run is paused or a person has taken over, as on the robot.
    In a log that no Netlist drove, this one takes the place of whoever did."""
    embodiment = Embodiment.of(netlists[0])
    robot = log.header.robot.replace(switching=embodiment.description.switching)
    if robot.switching.tick_hz != (logged_hz := log.header.robot.switching.tick_hz):
        raise BadInputError(
            f"{log.folder}: robot.switching.tick_hz: is {logged_hz:g}, "
            f"but the Netlist runs at {robot.switching.tick_hz:g}"
        )
    replaced = ("netlist",) if log.header.netlist_hash else ("netlist", "person", "script")
    consulted = [number for number, tick in enumerate(log.ticks) if tick.driver in replaced]
    grids, exact = _grids(log, consulted, embodiment.retina.grid_size)
    first_rows = [bisect.bisect_left(consulted, number) for number in netlists]
    legs, outputs, before = [], [], None
    for netlist, first, end in zip(
        netlists.values(), first_rows, [*first_rows[1:], None], strict=True
    ):
        inputs = _inputs(netlist, grids[first:end], [log.ticks[n] for n in consulted[first:end]])
        legs.append(Leg(netlist, first, inputs, before))
        before = waking(netlist, before)
        outputs += [step(before.network, row[:, None])[:, 0].tolist() for row in inputs]
    answers = _steered(outputs, len(netlists[0].outputs))
    wishes = [tick.wish for tick in log.ticks]
    for number, (left, right) in zip(consulted, answers, strict=True):
        wishes[number] = left, right
    motors, limit = _switch(robot, log.ticks, wishes)
    return Rerun(log, legs, consulted, grids, exact, wishes, motors, limit)


def waking(netlist: Netlist, before: Mind | None) -> Mind:
    mind = Mind(netlist)
    if before:
        mind.carry_on_from(before)
    return mind


def step(network: Network, inputs: Floats) -> Floats:
    network.inputs[:] = inputs
    think(network)
    return network.outputs.copy()


def muted(netlists: Mapping[int, Netlist], names: Collection[str]) -> dict[int, Netlist]:
    """The Netlists with nothing left that these modules could act through."""
    known = dict.fromkeys(m.name for netlist in netlists.values() for m in netlist.modules)
    if unknown := [name for name in names if name not in known]:
        raise BadInputError(f"--mute: {unknown[0]!r} is not among the modules: {', '.join(known)}")
    return {number: _without(netlist, names) for number, netlist in netlists.items()}


def _without(netlist: Netlist, names: Collection[str]) -> Netlist:
    silent = {n.id for module in netlist.modules if module.name in names for n in module.neurons}
    modules = [
        module.replace(
            connections=tuple(
                link
                for link in module.connections
                if module.name not in names and link.source not in silent
            )
        )
        for module in netlist.modules
    ]
    return netlist.replace(fixed=tuple(modules), newest=None, trace=None)


def _inputs(netlist: Netlist, grids: Image, ticks: list[Tick]) -> Floats:
    inputs = Embodiment.of(netlist).retina.read(grids, netlist.inputs)
    for switch in set(SWITCHES).intersection(netlist.inputs):
        inputs[:, netlist.inputs.index(switch)] = [t.switches.get(switch, False) for t in ticks]
    return inputs


def _steered(outputs: list[list[float]], count: int) -> list[list[int]]:
    lanes = np.array(outputs, f32).reshape(-1, count, 1).repeat(LANES, axis=2)
    return list(steer_through(lanes)[:, :, 0].astype(int).tolist())


def _grids(log: Logbook, numbers: list[int], size: tuple[int, int]) -> tuple[Image, bool]:
    shape = (size[1], size[0], 3)
    grids = [log.ticks[number].retina for number in numbers]
    exact = all(grid is not None and grid.shape == shape for grid in grids)
    if not exact:
        grids = log.images(numbers, size)
    for number, grid in zip(numbers, grids, strict=True):
        if grid is None:
            raise BadInputError(
                f"{log.folder}: tick {number} has no {size[0]}x{size[1]} retina grid for this "
                "Netlist, and its image is missing"
            )
    return np.array(grids, np.uint8).reshape(-1, *shape), exact


def _switch(
    robot: Robot, ticks: list[Tick], wishes: list[MotorStates]
) -> tuple[list[MotorStates], tuple[int, str] | None]:
    gear, motors, limit = Switchgear(robot), [], None
    for number, (tick, wish) in enumerate(zip(ticks, wishes, strict=True)):
        if paused := tick.driver == "paused":
            gear.release_hold()
        bumped = bool(tick.switches.get("bump_left") or tick.switches.get("bump_right"))
        motors.append(gear.step(STOPPED if paused else wish, bumped=bumped))
        if gear.fault and not limit:
            limit = number, gear.fault
    return motors, limit
