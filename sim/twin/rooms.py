"""The rooms in which the twin's arena is built. Places are in arena sides from its corner."""

import colorsys
import hashlib
from collections.abc import Mapping
from typing import NamedTuple

from sim.twin.materials import Material

Triple = tuple[float, float, float]

WHITE = (1.0, 1.0, 1.0)
CALIBRATION_DISC = Material((28, 28, 30))  # black card


class Lamp(NamedTuple):
    place: Triple
    share: float  # of the light at the arena's middle
    colour: Triple = WHITE


class Room(NamedTuple):
    floor: Material
    surfaces: Mapping[str, Material]
    decor: Material  # the room's own walls
    furniture: tuple[Material, ...]
    lamps: tuple[Lamp, ...]  # the main one first; what they leave is light that has bounced
    exposure: float  # at which the camera is locked; at 1, white in the middle just saturates
    colour_cast: Triple  # what the camera's white balance leaves

    def material(self, surface: str) -> Material:
        if surface in self.surfaces:
            return self.surfaces[surface]
        if surface == "disc":
            return CALIBRATION_DISC
        hue = hashlib.sha256(surface.encode()).digest()[0] / 256
        red, green, blue = (round(255 * part) for part in colorsys.hsv_to_rgb(hue, 0.7, 0.8))
        return Material((red, green, blue))


ROOMS = {
    # Oak boards, white card and red tins, under a ceiling lamp and beside a window.
    "study": Room(
        floor=Material((172, 132, 88), "boards"),
        surfaces={
            "wall": Material((232, 230, 224), "sheets"),
            "obstacle": Material((186, 44, 40), "label"),
            "food": Material((70, 160, 72)),  # craft card
            "danger": Material((128, 62, 160)),  # a tube in wrapping paper
            "trail": Material((40, 84, 176)),  # painter's tape
            "door": Material((48, 178, 186)),
        },
        decor=Material((196, 204, 196)),
        furniture=(Material((84, 56, 38), "boards"), Material((60, 72, 104), "pile")),
        lamps=(Lamp((0.55, 0.45, 1.2), 0.55), Lamp((0.3, 1.7, 0.9), 0.15, (0.85, 1.0, 1.2))),
        exposure=1.0,
        colour_cast=(0.98, 1.0, 1.03),
    ),
    # Grey-blue carpet, cardboard and tubes wrapped in green paper, under two cool lamps.
    "bedroom": Room(
        floor=Material((104, 110, 124), "pile"),
        surfaces={
            "wall": Material((176, 140, 98), "sheets"),
            "obstacle": Material((58, 150, 78)),
            "food": Material((206, 48, 52)),
            "danger": Material((214, 84, 176), "label"),
            "trail": Material((232, 208, 56)),
            "door": Material((44, 92, 204)),
        },
        decor=Material((222, 214, 200)),
        furniture=(Material((236, 236, 232)), Material((140, 52, 70), "pile")),
        lamps=(Lamp((0.35, 0.6, 1.15), 0.45), Lamp((0.9, 0.3, 1.15), 0.27)),
        exposure=1.5,
        colour_cast=(0.92, 1.02, 1.08),
    ),
    # Chequered lino, grey painted planks and blue tubs, under one warm bulb off to the side.
    "kitchen": Room(
        floor=Material((196, 190, 168), "tiles"),
        surfaces={
            "wall": Material((120, 124, 122), "sheets"),
            "obstacle": Material((44, 84, 168), "label"),
            "food": Material((84, 172, 70)),
            "danger": Material((204, 40, 44), "label"),
            "trail": Material((34, 34, 36)),  # insulating tape
            "door": Material((190, 70, 180)),
        },
        decor=Material((226, 218, 176)),
        furniture=(Material((228, 228, 222), "sheets"), Material((150, 106, 62), "boards")),
        lamps=(Lamp((0.7, 0.65, 1.1), 0.68, (1.22, 0.97, 0.62)),),
        exposure=0.7,
        colour_cast=(1.02, 1.0, 0.97),
    ),
}
