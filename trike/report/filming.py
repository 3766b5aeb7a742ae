"""Trials in the simulator, stopped every so often to note where the robots are."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from controller.kernel import Floats, fill_lanes, new_records, new_rows
from robot.eye import COLOUR, as_bytes, colours_in
from sim.block import Block, Course
from sim.kernels.camera import photograph
from sim.layout import Layout, Pose
from sim.looks.palette import Palette
from sim.simulator import Entrant, Simulator
from sim.trial import Trial, TrialKey
from sim.virtual import PICTURE_SIZE
from trike.stand_in import Journey

MOMENTS_A_RUN = 200


class Film(NamedTuple):
    """One run of one trial. Each array has an entry for each pose after the start."""

    journey: Journey
    layouts: list[Layout]  # As they stood, with the robot's pose as their start.
    times_s: NDArray[np.float64]
    motors: Floats
    grids: NDArray[np.uint8]  # What the retina was given.
    views: NDArray[np.uint8]  # The camera's view from each pose, at a finer grain.


def film(
    simulator: Simulator, entrant: Entrant, stage: str, keys: Sequence[TrialKey]
) -> list[list[Film]]:
    """[trial][run], for as many trials as one block holds."""
    trials, films = [simulator.trial(stage, key) for key in keys], [list[Film]() for _ in keys]
    for course in simulator.courses[stage]:
        if own := [n for n, trial in enumerate(trials) if course.run.case in (None, trial.case)]:
            block = Block(course, [trials[own[n]] for n in fill_lanes(len(own))[0]])
            for number, run in zip(
                own, _film_block(simulator, entrant, block, len(own)), strict=True
            ):
                films[number].append(run)
    return films


def views_of(
    course: Course, trials: Sequence[Trial], palette: Palette, size: tuple[int, int]
) -> NDArray[np.uint8]:
    """What the camera sees from each trial's start."""
    grid, poses, views = new_records(COLOUR, math.prod(size)), new_rows(4), []
    for chosen in fill_lanes(len(trials)):
        block = Block(course, [trials[number] for number in chosen])
        poses[:] = block.world.facts["start"]
        photograph(grid, block.camera(palette), block.world.arena, poses, 0)
        views.append(as_bytes(colours_in(grid, size)))
    return np.concatenate(views)[: len(trials)]


def _film_block(simulator: Simulator, entrant: Entrant, block: Block, count: int) -> list[Film]:
    course, world, size = block.course, block.world, entrant.retina.grid_size
    squad = simulator.squad(entrant, block)
    fine_palette = simulator.palette(course.stage.name, PICTURE_SIZE)
    stride = math.ceil(course.ticks / MOMENTS_A_RUN)
    moments = []
    for tick in range(0, course.ticks, stride):
        squad.drive_to(tick + stride)
        fields = [world.facts[field][:count] for field in ("x", "y", "cos", "sin")]
        motors = world.facts["motor"][:, :count]
        grids = as_bytes(colours_in(squad.senses.eye.grid, size)[:count])
        runs = world.judge.episode["run"][:count].astype(int)
        moments.append((np.transpose(fields), motors.T.copy(), grids, runs))
        if world.judge.verdict["over"][:count].all():
            break
    outcome, films = block.outcome(), []
    poses, motors, grids, runs = (np.stack(part, axis=1) for part in zip(*moments, strict=True))
    for lane, trial in enumerate(block.trials[:count]):
        ticks = int(outcome.ticks[lane])
        end = math.ceil(ticks / stride)  # A lane drives on after its run is over.
        path = [Pose(x, y, math.atan2(sin, cos)) for x, y, cos, sin in poses[lane, :end].tolist()]
        times_s = np.minimum(stride * np.arange(1, end + 1), ticks) / course.robot.switching.tick_hz
        last_run = course.stage.episode.runs - 1 if course.stage.episode else 0
        legs, layouts = [[trial.layout.start]], []
        for pose, time_s, run in zip(path, times_s, runs[lane].clip(max=last_run), strict=False):
            legs += [[trial.layout.start] for _ in range(run + 1 - len(legs))]
            legs[-1].append(pose)
            layouts.append(_at(trial.in_run(run).layout, course, time_s)._replace(start=pose))
        journey = Journey(trial, course.run, legs, round(outcome.success[lane] * trial.counted))
        stills = [replace(trial, layout=layout) for layout in layouts]
        views = views_of(course, stills, fine_palette, PICTURE_SIZE)
        films.append(Film(journey, layouts, times_s, motors[lane, :end], grids[lane, :end], views))
    return films


def _at(layout: Layout, course: Course, time_s: float) -> Layout:
    things = []
    for place in layout.things:
        speed_m_s = course.run.change_of(place.thing.name).speed * course.robot.body.speed_m_s
        things.append(layout.after(place, speed_m_s, time_s) if speed_m_s else place)
    return layout._replace(things=tuple(things))
