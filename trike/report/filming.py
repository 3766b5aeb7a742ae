"""Trials in the simulator, stopped every so often to note where the robots are."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from controller.engine import start_network
from controller.kernel import LANES, Floats, Integers, Records, f32, new_records, new_rows
from robot.description import SWITCHES
from robot.retina import COLOUR
from sim.block import Block, fill_lanes
from sim.kernels.camera import photograph
from sim.kernels.loop import drive
from sim.layout import Pose
from sim.simulator import Entrant, Simulator
from sim.trial import TrialKey
from sim.virtual import PICTURE_SIZE
from trike.stand_in import Journey

MOMENTS_A_RUN = 200


class Film(NamedTuple):
    """One run of one trial. Each array has an entry for each pose after the start."""

    journey: Journey
    times_s: NDArray[np.float64]
    motors: Floats
    grids: NDArray[np.uint8]  # What the retina was given.
    views: NDArray[np.uint8]  # The camera's view from each pose, at a finer grain.


def film(
    simulator: Simulator, entrant: Entrant, stage: str, keys: Sequence[TrialKey]
) -> list[list[Film]]:
    """[trial][run], for as many trials as one block holds."""
    runs = []

    def pilot(block: Block, chosen: Integers) -> None:
        runs.append(_film_block(simulator, entrant, block, len(keys)))

    simulator.run_pilot(pilot, stage, keys)
    return [list(trial) for trial in zip(*runs, strict=True)]


def _film_block(simulator: Simulator, entrant: Entrant, block: Block, count: int) -> list[Film]:
    course, world, size = block.course, block.world, entrant.retina.grid_size
    network, eye = start_network(entrant.plan), entrant.retina.open_eye(entrant.eye_tables)
    palette = simulator.palette(course.stage.name, size)
    senses = block.senses(palette, eye, [entrant.switch_rows[switch] for switch in SWITCHES])
    stride = math.ceil(course.ticks / MOMENTS_A_RUN)
    moments = []
    for tick in range(0, course.ticks, stride):
        drive(world, senses, network, tick, min(tick + stride, course.ticks))
        pose = [world.facts[field][:count] for field in ("x", "y", "cos", "sin")]
        motors, grids = world.facts["motor"][:, :count], _pictures(eye.grid, size)[:count]
        moments.append((np.transpose(pose), motors.T.copy(), grids))
        if world.judge.verdict["over"][:count].all():
            break
    outcome, films = block.outcome(), []
    poses, motors, grids = (np.stack(part, axis=1) for part in zip(*moments, strict=True))
    for lane, trial in enumerate(block.trials[:count]):
        ticks = int(outcome.ticks[lane])
        end = math.ceil(ticks / stride)  # A lane drives on after its run is over.
        path = [Pose(x, y, math.atan2(sin, cos)) for x, y, cos, sin in poses[lane, :end].tolist()]
        journey = Journey(
            trial.layout, course.run, [trial.layout.start, *path], bool(outcome.success[lane])
        )
        times_s = np.minimum(stride * np.arange(1, end + 1), ticks) / course.robot.switching.tick_hz
        views = _views(simulator, Block(course, [trial] * LANES), poses[lane, :end])
        films.append(Film(journey, times_s, motors[lane, :end], grids[lane, :end], views))
    return films


def _views(simulator: Simulator, block: Block, poses: Floats) -> NDArray[np.uint8]:
    camera = block.camera(simulator.palette(block.course.stage.name, PICTURE_SIZE))
    grid, lanes, views = new_records(COLOUR, math.prod(PICTURE_SIZE)), new_rows(4), []
    for chosen in fill_lanes(len(poses)):
        lanes[:] = poses[chosen].T
        photograph(grid, camera, block.world.arena, lanes, 0)
        views.append(_pictures(grid, PICTURE_SIZE))
    return np.concatenate(views)[: len(poses)]


def _pictures(grid: Records, size: tuple[int, int]) -> NDArray[np.uint8]:
    colours = grid.view(f32).reshape(size[1], size[0], 3, LANES).transpose(3, 0, 1, 2)
    return np.asarray(np.rint(255 * colours), np.uint8)
