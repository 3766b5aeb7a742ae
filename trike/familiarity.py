"""Whether live frames look like those that a Netlist was evolved from."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from statistics import fmean

import cv2
import numpy as np

from controller.netlist import Netlist
from deploy.faults import blaming_device
from deploy.rig import Rig
from deploy.runtime import Runtime
from drivers.cameras.camera import Image
from evolve.imitation import INPUT_SPREAD
from evolve.job import Origin
from robot.description import Camera
from robot.embodiment import Embodiment
from robot.retina import Retina
from robot.wiring import STOPPED
from sim.looks.builtin import FLOOR_GAINS, fill_in
from sim.looks.floor import Floats, to_shades
from sim.looks.looks import COLUMNS, ROWS, Looks
from trike.terminal import progress

# In logarithms: of brightness, of red against green, and of blue against both.
TOLERANCE = np.array([0.25, 0.035, 0.035], np.float32)
COLOURS_A_SURFACE, NEAR_ROWS = 256, 2
FILLS_THE_VIEW = 0.7
MOST_SPREADS = 2.0
GLANCE_S, GLANCES_BEFORE_ARMING, GLANCES_KEPT = 0.5, 3, 20
ALARM_SHARE, ALL_CLEAR_SHARE = 0.8, 0.2

# Takes a picture, and whether the robot may be up against something.
Recogniser = Callable[[Image, bool], bool]


def recogniser(netlist: Netlist, source: object = "the Netlist") -> Recogniser | None:
    """None for a Netlist that does not say where it came from."""
    if not netlist.origin:
        return None
    origin, embodiment = Origin.parse(netlist.origin, f"{source}: origin"), Embodiment.of(netlist)
    if origin.schedule.imitate:
        return by_spread(embodiment.retina)
    grown = [stage for stage in origin.schedule.stages if stage.name in origin.stages]
    surfaces = [surface for stage in grown for surface in stage.surfaces]
    return by_colours(fill_in(origin.looks, surfaces), embodiment.description.camera)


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
    half_height = math.tan(math.radians(camera.vertical_view_deg / 2))
    horizon = (1 - math.tan(math.radians(camera.tilt_deg)) / half_height) / 2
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


class Lookout:
    """Only warns: strange pictures are a likely cause of trouble, but no fault."""

    def __init__(self, is_familiar: Recogniser | None) -> None:
        self.has_warned = False
        self._is_familiar = is_familiar or (lambda image, may_be_blocked: True)
        self._strange = deque[bool](maxlen=GLANCES_KEPT)
        self._is_alarmed = False

    def look_before_arming(self, rig: Rig) -> None:
        strange = []
        for _ in range(GLANCES_BEFORE_ARMING):
            rig.guard.wait(1 / rig.robot.frame_rate_hz)
            with blaming_device("camera"):
                strange.append(not self._is_familiar(rig.camera.latest().image, False))
        if all(strange):
            self._warn("the camera's picture is")

    @contextmanager
    def watching(self, runtime: Runtime, rig: Rig) -> Iterator[None]:
        """Off the clock loop. A paused robot may be in somebody's hands, so is let be."""

        def glance() -> None:
            if (snapshot := runtime.snapshot) and snapshot.driver != "paused":
                senses = snapshot.senses
                may_be_blocked = snapshot.motors == STOPPED or senses.is_bumped
                self._note(not self._is_familiar(senses.frame.image, may_be_blocked))

        self._strange.clear()
        self._is_alarmed = False
        stop = rig.clock.every(GLANCE_S, glance)
        try:
            yield
        finally:
            stop()

    def _note(self, is_strange: bool) -> None:
        self._strange.append(is_strange)
        if len(self._strange) == GLANCES_KEPT:
            share = fmean(self._strange)
            if share >= ALARM_SHARE and not self._is_alarmed:
                self._warn(f"for {GLANCE_S * GLANCES_KEPT:g} s the pictures have been")
            self._is_alarmed = share >= (ALL_CLEAR_SHARE if self._is_alarmed else ALARM_SHARE)

    def _warn(self, subject: str) -> None:
        self.has_warned = True
        with suppress(OSError):  # The terminal may have gone.
            progress.print(
                f"warning: {subject} unlike those that the Netlist was evolved from. Check the "
                "light, the camera's aim and that it faces open floor, or record here and evolve "
                "again."
            )


def _some_colours(samples: Image) -> Floats:
    colours = np.random.default_rng(0).choice(samples.reshape(-1, 3), COLOURS_A_SURFACE)
    return to_shades(colours) / TOLERANCE


def _is_among(cells: Floats, known: Floats) -> np.ndarray:
    return np.asarray((np.square(cells[..., None, :] - known).sum(axis=-1) < 1).any(axis=-1))
