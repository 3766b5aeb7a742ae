"""What the simulator's camera makes of some looks, to hold beside the frames they came from."""

import dataclasses
import itertools

from controller.kernel import LANES, new_record, new_records
from robot.description import Robot
from robot.eye import COLOUR, as_bytes, colours_in
from robot.recordings.labels import FLOOR
from robot.recordings.log import Image
from sim.block import Block
from sim.kernels.camera import photograph
from sim.kernels.senses import MOMENT, feel
from sim.looks.looks import COLUMNS, ROWS, Looks
from sim.looks.palette import mix_palette
from sim.looks.picking import MARKS
from sim.stage import WALL, Goal, Run, Stage, Start, Thing
from sim.tour import tour


def simulate_retinas(looks: Looks, robot: Robot, surface: str) -> Image:
    """The finest retina from each of `LANES` places where a tour would face the surface."""
    stage = _stage_showing(surface)
    visits = (stop for stop in tour([stage], robot, 0, LANES) if stop.surface == surface)
    stops = list(itertools.islice(visits, LANES))
    sensor = {"noise": looks.noise, "drift": looks.exposure_drift}
    trials = [dataclasses.replace(s.trial, lighting=s.trial.lighting | sensor) for s in stops]
    block = Block(stops[0].course, trials)
    camera = block.camera(mix_palette(looks, stage.surfaces, (COLUMNS, ROWS)))
    world, moment, grid = block.world, new_record(MOMENT), new_records(COLOUR, ROWS * COLUMNS)
    feel(moment, world.facts, world.chassis, world.arena)
    photograph(grid, camera, world.arena, moment["pose"], 0)
    return as_bytes(colours_in(grid, (COLUMNS, ROWS)))


def _stage_showing(surface: str) -> Stage:
    """A recording names no schedule, so each surface gets the usual shape for its kind."""
    thing = Thing(name="thing", shape="post", surface=surface, radius_m=(0.05, 0.1))
    if surface == "shadow":
        thing = thing.replace(shape="band", overhead="dark", ahead_m=(0.4, 0.8))
    elif surface == "trail":
        thing = thing.replace(shape="line", radius_m=(0.55, 0.68))
    elif surface in ("food", "door"):
        on_wall, outline = (True, "triangle") if surface == "food" else (False, "square")
        thing = thing.replace(shape="card", on_wall=on_wall, outline=outline)
    elif surface in MARKS:
        thing = thing.replace(shape="patch", radius_m=(0.15, 0.15))
    return Stage(
        name="preview",
        start=Start(x_m=(0.3, 0.7), y_m=(0.6, 1.4), heading_deg=(-10, 10)),
        things=() if surface in (FLOOR, WALL) else (thing,),
        runs=(Run(seconds=1, goals=(Goal(rule="avoid", thing=WALL),)),),
    )
