"""Whether live frames look like those that a Netlist was evolved from."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from controller.netlist import Netlist
from drivers.cameras.camera import Image
from evolve.imitation import INPUT_SPREAD
from evolve.job import origin_of
from evolve.schedule import surfaces_of
from robot.description import Camera
from robot.embodiment import Embodiment
from robot.retina import Retina
from sim.looks.builtin import FLOOR_GAINS, fill_in
from sim.looks.floor import Floats, to_shades
from sim.looks.looks import COLUMNS, ROWS, Looks
from sim.trial import aim_lens

# In logarithms: of brightness, of red against green, and of blue against both.
TOLERANCE = np.array([0.25, 0.035, 0.035], np.float32)
COLOURS_A_SURFACE, NEAR_ROWS = 256, 2
FILLS_THE_VIEW = 0.7
MOST_SPREADS = 2.0

# Takes a picture, and whether the robot may be up against something.
Recogniser = Callable[[Image, bool], bool]


def recogniser(netlist: Netlist, source: object = "the Netlist") -> Recogniser | None:
    """None for a Netlist that does not say where it came from."""
    if not (origin := origin_of(netlist, source)):
        return None
    embodiment = Embodiment.of(netlist)
    if origin.schedule.imitate:
        return by_spread(embodiment.retina)
    grown = [stage for stage in origin.schedule.stages if stage.name in origin.stages]
    return by_colours(fill_in(origin.looks, surfaces_of(grown)), embodiment.description.camera)


def by_spread(retina: Retina) -> Recogniser:
    """Imitation scales each input so that its lessons have a mean of 0 and a set spread."""
    names = tuple(retina.input_names)

    def is_familiar(image: Image, may_be_blocked: bool) -> bool:
        inputs = retina.read(retina.shrink(image)[None], names)
        return math.sqrt(np.square(inputs).mean()) < MOST_SPREADS * INPUT_SPREAD

    return is_familiar


def by_colours(looks: Looks, camera: Camera) -> Recogniser:
    """Most of what lies below the horizon must be known. One room's floor can be the colour of
    another's walls, so the nearest rows must be floor, unless something blocks the view."""
    assert looks.backgrounds is not None
    horizon = aim_lens(camera, yaw_deg=0, tilt_error_deg=0)["horizon"]
    top = int(np.clip(math.ceil(horizon * ROWS), 0, ROWS - NEAR_ROWS))
    others = {name: _some_colours(strips) for name, strips in looks.surfaces.items()}
    relit = [others.pop(name) for name in FLOOR_GAINS if name in others]
    floor = np.concatenate([_some_colours(looks.backgrounds[:, max(top, ROWS // 2) :]), *relit])
    every = np.concatenate([floor, *others.values()])
    lowest, highest = every.min(axis=0) - 1, every.max(axis=0) + 1

    def is_familiar(image: Image, may_be_blocked: bool) -> bool:
        if image.size == 3:
            # A lone pixel may be any blend of the surfaces, and deeper in shade than it recorded.
            blend = to_shades(image) / TOLERANCE
            return bool(np.all(((lowest < blend) & (blend < highest))[..., 1:]))
        grid = cv2.resize(image, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
        cells = to_shades(grid[top:]) / TOLERANCE
        on_floor, *on_others = (_is_among(cells, known) for known in (floor, *others.values()))
        if may_be_blocked and any(on.mean() >= FILLS_THE_VIEW for on in on_others):
            return True
        known_share = np.any([on_floor, *on_others], axis=0).mean()
        return bool(min(on_floor[-NEAR_ROWS:].mean(), known_share) >= 0.5)

    return is_familiar


def _some_colours(samples: Image) -> Floats:
    colours = np.random.default_rng(0).choice(samples.reshape(-1, 3), COLOURS_A_SURFACE)
    return to_shades(colours) / TOLERANCE


def _is_among(cells: Floats, known: Floats) -> np.ndarray:
    return np.asarray((np.square(cells[..., None, :] - known).sum(axis=-1) < 1).any(axis=-1))
