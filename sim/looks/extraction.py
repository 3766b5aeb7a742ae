"""Looks from recordings: learn the floor, find each labelled surface on it, and sample both."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from robot.description import Robot
from robot.recordings import Frame, Recording, Skipped, load_frames
from robot.recordings.images import decode_frames
from robot.recordings.labels import FLOOR, surface_name
from robot.recordings.log import Image
from sim.looks.corrections import find_corrected
from sim.looks.floor import HEIGHT, WIDTH, Floor, Mask, Sight, fit_floor
from sim.looks.looks import COLUMNS, MAX_SAMPLES, ROWS, Looks
from sim.looks.picking import MARKS, Scenery, beyond_reach
from sim.looks.samples import background_of, measure_drift, measure_noise, strip_of
from sim.looks.walls import walls_beyond
from sim.stage import WALL

UNLABELLED = ""
# In a drive, a floor that strays further than this from its usual shades is something else.
MAX_FLOOR_SHIFT = np.array([0.4, 0.12, 0.12])
# Strips of the wall to take from these surfaces' frames, for each one from its own.
WALLS_ELSEWHERE = {FLOOR: 0.3, "shadow": 0.15}

Item = TypeVar("Item")


class Shot(NamedTuple):
    frame: Frame
    image: Image
    recording: Recording


class Pick(NamedTuple):
    """What was taken from one frame. The mask is empty where the surface was not found."""

    frame: Frame
    sight: Sight
    mask: Mask


@dataclass(frozen=True)
class Survey:
    looks: Looks
    backgrounds: tuple[Frame, ...]  # The frame behind each of the looks' backgrounds.
    picks: dict[str, list[Pick]]
    skipped: tuple[Skipped, ...]
    usable: tuple[Frame, ...]

    @property
    def faults(self) -> list[str]:
        return self.faults_among(self.picks)

    def faults_among(self, surfaces: Container[str]) -> list[str]:
        return [
            f"{picks[0].frame.name}: label: {surface} cannot be told from the floor in this or "
            "any other of its frames; give it another colour, or mark it with a box in notes"
            for surface, picks in self.picks.items()
            if surface in surfaces and surface not in self.looks.surfaces
        ]


def survey_recordings(recordings: Sequence[Recording], robot: Robot) -> Survey:
    """The looks, with where each sample came from and which frames could not be read."""
    loaded = [load_frames(recording, (COLUMNS, ROWS)) for recording in recordings]
    shots: dict[str, list[Shot]] = defaultdict(list)
    for recording, shrunk in zip(recordings, loaded, strict=True):
        for shot in _sample(recording, shrunk.frames):
            shots[_surface(shot.frame)].append(shot)

    empty, unlabelled = shots.pop(FLOOR, []), shots.pop(UNLABELLED, [])
    plainest = empty or unlabelled or [shot for group in shots.values() for shot in group]
    floor = fit_floor(np.stack([shot.image for shot in plainest]), robot, empty=bool(empty))
    plain_sights = [floor.compare(shot.image) for shot in plainest]
    scenery = Scenery.of(floor, plain_sights)
    picks = _pick_all(shots, scenery.including(plain_sights) if empty else scenery, plain_sights)
    found = {name: [pick for pick in group if pick.mask.any()] for name, group in picks.items()}

    if found.get(WALL):
        elsewhere = {FLOOR: empty, "shadow": shots.get("shadow", [])}
        found[WALL] = _with_other_walls(found[WALL], elsewhere, floor)

    bare = _on_usual_floor(empty, floor)
    mixed = _on_usual_floor(unlabelled if empty else plainest, floor)
    backgrounds = spread(_backgrounds(bare, mixed, scenery), MAX_SAMPLES)
    looks = Looks(
        backgrounds=np.stack([image for _, image in backgrounds]),
        surfaces={name: _strips(group, floor) for name, group in found.items() if group},
    )
    drives = [one.pixels for one, r in zip(loaded, recordings, strict=True) if r.continuous]
    if noises := [measure_noise(drive) for drive in drives if len(drive) > 1]:
        looks = looks.replace(noise=max(noises))
    sights = [floor.compare(shot.image) for shot in bare + mixed]
    if len(sights) > 1:
        sights += [pick.sight for group in picks.values() for pick in group if pick.mask.any()]
        looks = looks.replace(exposure_drift=measure_drift(sights))
    return Survey(
        looks,
        backgrounds=tuple(frame for frame, _ in backgrounds),
        picks=picks,
        skipped=tuple(skip for shrunk in loaded for skip in shrunk.skipped),
        usable=tuple(frame for shrunk in loaded for frame in shrunk.frames),
    )


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """Up to `count` items, evenly from first to last."""
    places = np.linspace(0, len(items) - 1, min(count, len(items)))
    return [items[round(place)] for place in places]


def _surface(frame: Frame) -> str:
    return surface_name(frame.label or UNLABELLED)


def _sample(recording: Recording, frames: Sequence[Frame]) -> list[Shot]:
    """Frames of each surface, always including some that the user corrected."""
    groups: dict[tuple[str, bool], list[Frame]] = defaultdict(list)
    for frame in frames:
        groups[_surface(frame), frame.pick is None].append(frame)
    chosen = [frame for group in groups.values() for frame in spread(group, MAX_SAMPLES)]
    shrunk = decode_frames(sorted(chosen, key=lambda frame: frame.number), (WIDTH, HEIGHT))
    return [Shot(*pair, recording) for pair in zip(shrunk.frames, shrunk.pixels, strict=True)]


def _pick_all(
    shots: dict[str, list[Shot]], scenery: Scenery, plain: Sequence[Sight]
) -> dict[str, list[Pick]]:
    picks = {}
    # Walls come first, since they are scenery to the rest.
    for surface in sorted(shots, key=lambda name: (name != WALL, name)):
        frames = [shot.frame for shot in shots[surface]]
        sights = [_sight_of(surface, shot, scenery.floor, plain) for shot in shots[surface]]
        masks = find_corrected(surface, sights, [frame.pick for frame in frames], scenery)
        picks[surface] = list(map(Pick, frames, sights, masks))
        if surface == WALL:
            scenery = scenery.including(sights)
    return picks


def _sight_of(surface: str, shot: Shot, floor: Floor, plain: Sequence[Sight]) -> Sight:
    """Where the surface covers the nearest rows too, the usual exposure must be assumed."""
    sight = floor.compare(shot.image)
    limits = np.maximum(3 * np.std([other.gain for other in plain], axis=0), [0.25, 0.15, 0.15])
    # Automatic exposure would brighten the floor beside a shadow, never darken it.
    covered = MARKS.get(surface, 0) * sight.gain[0] > limits[0]
    usual = floor.compare(shot.image, gain=np.zeros(3))
    if surface == WALL:
        band = beyond_reach(floor)
        covered = sight.is_floor[band].mean() > 0.5 > usual.is_floor[band].mean()
    strange = np.any(np.abs(sight.gain) > limits + np.array([0.5, 0, 0]))
    return usual if covered or strange else sight


def _with_other_walls(
    own: list[Pick], elsewhere: dict[str, list[Shot]], floor: Floor
) -> list[Pick]:
    others, known = [], [(pick.sight, pick.mask) for pick in own]
    for surface, shots in elsewhere.items():
        sights = [floor.compare(shot.image) for shot in shots]
        picks = map(
            Pick, (shot.frame for shot in shots), sights, walls_beyond(sights, known, floor)
        )
        count = round(WALLS_ELSEWHERE[surface] * min(len(own), MAX_SAMPLES))
        others += spread([pick for pick in picks if pick.mask.any()], count)
    return spread(own, MAX_SAMPLES - len(others)) + others


def _strips(picks: Sequence[Pick], floor: Floor) -> Image:
    return np.stack([strip_of(pick.sight, pick.mask, floor) for pick in spread(picks, MAX_SAMPLES)])


def _backgrounds(
    bare: Sequence[Shot], mixed: Sequence[Shot], scenery: Scenery
) -> list[tuple[Frame, Image]]:
    """Frames of the empty arena, and the emptier half of a drive that may show anything."""
    floor = scenery.floor
    sights = [floor.compare(shot.image) for shot in mixed]
    areas = [sight.is_floor[floor.horizon :].sum() for sight in sights]
    return [
        (shot.frame, background_of(floor.compare(shot.image), scenery, empty=True)) for shot in bare
    ] + [
        (shot.frame, background_of(sight, scenery, empty=False))
        for shot, sight, area in zip(mixed, sights, areas, strict=True)
        if area >= np.median(areas) or not shot.recording.continuous
    ]


def _on_usual_floor(shots: Sequence[Shot], floor: Floor) -> list[Shot]:
    """Without the moments of a drive when the robot stood in a shadow or against a wall."""
    kept = []
    for path in dict.fromkeys(shot.recording.path for shot in shots):
        own = [shot for shot in shots if shot.recording.path == path]
        gains = np.array([floor.compare(shot.image).gain for shot in own])
        shifts = np.abs((gains - np.median(gains, axis=0)) / MAX_FLOOR_SHIFT).max(axis=1)
        limit = max(1, shifts.min()) if own[0].recording.continuous else np.inf
        kept += [shot for shot, shift in zip(own, shifts, strict=True) if shift <= limit]
    return kept
