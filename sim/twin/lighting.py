"""How much light falls on a point. MuJoCo's ray caster finds what shades it from each lamp."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from sim.layout import Layout, Placed
from sim.twin.rooms import Lamp, Room
from sim.twin.sheets import Points, lid, ring

# Light that has bounced comes from a ring of places high on the room's walls, and from all round.
BOUNCE_PLACES, BOUNCE_RADIUS, BOUNCE_HEIGHT, ALL_ROUND_SHARE = 6, 1.3, 1.0, 0.4
SPOT_HEIGHT, SPOT_RIM = 0.8, 0.015  # in arena sides
SPOT_STRENGTH = np.array([2.2, 2.0, 1.7])  # against the room's light at the arena's middle
CANOPY_REACH = 1.5  # in arena sides
BOARD_M = 0.006
CARD_SLICES = 6  # the strips of a triangle that cast its shadow
OFF_SURFACE_M = 0.002


class Canopy(NamedTuple):
    """A board over the arena, hung so that the main lamp's shadow of it covers `place`."""

    place: Placed  # moved and shrunk towards the lamp
    reach_m: float

    @classmethod
    def over(cls, place: Placed, height_m: float, room: Room, arena_m: float) -> "Canopy":
        lamp_x, lamp_y, lamp_z = (arena_m * part for part in room.lamps[0].place)
        shrink = 1 - height_m / lamp_z
        x_m, y_m = lamp_x + shrink * (place.x_m - lamp_x), lamp_y + shrink * (place.y_m - lamp_y)
        hung = place._replace(x_m=x_m, y_m=y_m, radius_m=shrink * place.radius_m, height_m=height_m)
        return cls(hung, CANOPY_REACH * arena_m / 2)

    @property
    def underside(self) -> Points:
        place = self.place
        if place.thing.shape == "band":
            ahead = self.reach_m * _facing(place)
            left = np.array([-ahead[1], ahead[0]])
            corners = np.array([left, -left, 2 * ahead - left, 2 * ahead + left, left])
            outline = corners + np.array([place.x_m, place.y_m])
        else:
            outline = ring(place.x_m, place.y_m, place.radius_m)
        return lid(outline, place.height_m)[:, ::-1]

    @property
    def geom(self) -> str:
        place = self.place
        x_m, y_m, _ = self.underside[1, 0]
        where = f'pos="{x_m} {y_m} {place.height_m + BOARD_M}"'
        if place.thing.shape != "band":
            return f'<geom type="cylinder" size="{place.radius_m} {BOARD_M}" {where}/>'
        size, turn = f"{self.reach_m} {self.reach_m} {BOARD_M}", math.degrees(place.facing_rad)
        return f'<geom type="box" size="{size}" euler="0 0 {turn}" {where}/>'


def depth_in(place: Placed, points: Points) -> Points:
    """How far the floor under each point is inside a band or a patch."""
    offsets = points[:, :2] - (place.x_m, place.y_m)
    if place.thing.shape == "band":
        return offsets @ _facing(place)
    return np.asarray(place.radius_m - np.hypot(*offsets.T))


class Lighting:
    """`layout` holds only what is there. Light is 1 on the open floor at the arena's middle."""

    def __init__(self, room: Room, layout: Layout, canopies: Sequence[Canopy]) -> None:
        self._arena_m = layout.arena_m
        self._spots = [p for p in layout.things if p.thing.overhead == "bright"]
        bounced = 1 - sum(lamp.share for lamp in room.lamps)
        colour = room.lamps[0].colour
        self._all_round = ALL_ROUND_SHARE * bounced * np.array(colour)
        share = (1 - ALL_ROUND_SHARE) * bounced / BOUNCE_PLACES
        places = ring(0.5, 0.5, BOUNCE_RADIUS, BOUNCE_PLACES)[:-1]
        self._lamps = [
            *room.lamps,
            *(Lamp((x, y, BOUNCE_HEIGHT), share, colour) for x, y in places),
        ]
        geoms = "".join([*_upright_geoms(layout), *(canopy.geom for canopy in canopies)])
        self._model = mujoco.MjModel.from_xml_string(
            f'<mujoco><size memory="1M"/><worldbody>{geoms}</worldbody></mujoco>'
        )
        self._data = mujoco.MjData(self._model)
        mujoco.mj_forward(self._model, self._data)

    def falling_on(self, points: Points, normals: Points) -> Points:
        """Red, green and blue for each point."""
        points = points + OFF_SURFACE_M * normals
        middle = np.array([0.5, 0.5, 0]) * self._arena_m
        beams, colours = [], []
        for lamp in self._lamps:
            beams.append(self._beam(self._arena_m * np.array(lamp.place), middle, points, normals))
            colours.append(lamp.share * np.array(lamp.colour))
        for spot in self._spots:
            beams.append(self._spot_beam(spot, points, normals))
            colours.append(SPOT_STRENGTH)
        return np.asarray(self._all_round + np.einsum("lp,lc->pc", beams, colours, optimize=True))

    def _spot_beam(self, spot: Placed, points: Points, normals: Points) -> Points:
        """From straight above, and masked to the thing's outline on the floor."""
        source = np.array([spot.x_m, spot.y_m, SPOT_HEIGHT * self._arena_m])
        drop_m = np.maximum(source[2] - points[:, 2:], OFF_SURFACE_M)
        landings = source + (points - source) * source[2] / drop_m
        mask = np.clip(0.5 + depth_in(spot, landings) / (SPOT_RIM * self._arena_m), 0, 1)
        inside = mask > 0
        mask[inside] *= self._beam(source, source * (1, 1, 0), points[inside], normals[inside])
        return mask

    def _beam(self, source: Points, aim: Points, points: Points, normals: Points) -> Points:
        """Light from a point source, as a share of what it casts on open floor at `aim`."""
        rays = points - source
        squares = np.einsum("pc,pc->p", rays, rays)
        light = np.maximum(-np.einsum("pc,pc->p", rays, normals), 0) / (squares * np.sqrt(squares))
        count = len(rays)
        hit, reach = np.empty(count, np.int32), np.empty(count)
        mujoco.mj_multiRay(
            self._model, self._data, source, rays.ravel(), None, True, -1,
            hit, reach, None, count, mujoco.mjMAXVAL,
        )  # fmt: skip
        light[(hit >= 0) & (reach < 1)] = 0
        return np.asarray(light * math.dist(source, aim) ** 3 / source[2])


def _facing(place: Placed) -> Points:
    return np.array([math.cos(place.facing_rad), math.sin(place.facing_rad)])


def _upright_geoms(layout: Layout) -> list[str]:
    geoms, half_m = [], layout.wall_height_m / 2
    for x0, y0, x1, y1 in layout.walls:
        size = f"{abs(x1 - x0) / 2 or OFF_SURFACE_M / 2} {abs(y1 - y0) / 2 or OFF_SURFACE_M / 2}"
        where = f"{(x0 + x1) / 2} {(y0 + y1) / 2} {half_m}"
        geoms.append(f'<geom type="box" size="{size} {half_m}" pos="{where}"/>')
    for place in layout.things:
        if place.thing.shape == "post":
            # Inside the flat sides with which it is drawn, or it would shade them.
            size = f"{0.97 * place.radius_m} {place.height_m / 2}"
            where = f"{place.x_m} {place.y_m} {place.height_m / 2}"
            geoms.append(f'<geom type="cylinder" size="{size}" pos="{where}"/>')
        elif place.thing.shape == "card" and not place.thing.on_wall:
            geoms += _card_geoms(place)
    return geoms


def _card_geoms(card: Placed) -> list[str]:
    geoms, turn = [], math.degrees(card.facing_rad)
    for share in (np.arange(CARD_SLICES) + 0.5) / CARD_SLICES:
        half_width_m = card.radius_m * (1 - share * (card.thing.outline == "triangle"))
        size = f"{OFF_SURFACE_M / 4} {half_width_m} {card.height_m / CARD_SLICES / 2}"
        where = f"{card.x_m} {card.y_m} {share * card.height_m}"
        geoms.append(f'<geom type="box" size="{size}" euler="0 0 {turn}" pos="{where}"/>')
    return geoms
