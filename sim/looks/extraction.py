"""Looks from recordings: learn the floor, find each labelled surface on it, and sample both."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from controller.documents import BadInputError
from robot.description import Robot
from robot.recordings import Frame, Recording, Skipped, load_frames
from robot.recordings.images import decode_frames
from robot.recordings.labels import FLOOR, surface_name
from robot.recordings.log import Image
from sim.looks.floor import HEIGHT, WIDTH, Floor, Mask, Sight, fit_floor
from sim.looks.looks import COLUMNS, MAX_SAMPLES, ROWS, Looks
from sim.looks.picking import MARKS, WALL, Scenery, find_surface, follow_pick
from sim.looks.samples import background_of, measure_drift, measure_noise, strip_of

UNLABELLED = ""
# In a drive, a floor that strays further than this from its usual shades is something else.
MAX_FLOOR_SHIFT = np.array([0.4, 0.12, 0.12])

Item = TypeVar("Item")


class Shot(NamedTuple):
    frame: Frame
    image: Image
    recording: Recording


class Pick(NamedTuple):
    """What was taken from one frame. The mask is empty where the surface was not found."""

    frame: Frame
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
        return [
            f"{picks[0].frame.name}: label: {surface} cannot be told from the floor in this or "
            "any other of its frames; give it another colour, or mark it with a box in notes"
            for surface, picks in self.picks.items()
            if surface not in self.looks.surfaces
        ]


def build_looks(recordings: Sequence[Recording], robot: Robot) -> Looks:
    """Raises `BadInputError` if a labelled surface is not to be found in any of its frames."""
    if not recordings:
        return Looks()
    survey = survey_recordings(recordings, robot)
    if survey.faults:
        raise BadInputError(survey.faults[0])
    return survey.looks


def survey_recordings(recordings: Sequence[Recording], robot: Robot) -> Survey:
    """The looks, with where each sample came from and which frames could not be read."""
    shots: dict[str, list[Shot]] = defaultdict(list)
    skipped: list[Skipped] = []
    usable: list[Frame] = []
    noises = []
    for recording in recordings:
        shrunk = load_frames(recording, (COLUMNS, ROWS))
        skipped += shrunk.skipped
        usable += shrunk.frames
        if recording.continuous and (noise := measure_noise(shrunk.pixels)) is not None:
            noises.append(noise)
        for surface, sample in _sample(recording, shrunk.frames).items():
            shots[surface] += sample

    plainest = shots.get(FLOOR) or shots.get(UNLABELLED) or [s for v in shots.values() for s in v]
    empty = FLOOR in shots
    floor = fit_floor(np.stack([shot.image for shot in plainest]), robot.camera, empty=empty)
    plain_sights = [floor.compare(shot.image) for shot in plainest]
    scenery = Scenery.of(floor, plain_sights, empty=empty)

    picks, strips, seen = {}, {}, []
    # Walls come first, since they are scenery to the rest.
    for surface in sorted(shots.keys() - {FLOOR, UNLABELLED}, key=lambda s: (s != WALL, s)):
        sights = [_sight_of(surface, shot, floor, plain_sights) for shot in shots[surface]]
        picks[surface] = _pick(surface, shots[surface], sights, scenery)
        found = [(s, p.mask) for s, p in zip(sights, picks[surface], strict=True) if p.mask.any()]
        if found:
            strips[surface] = np.stack([strip_of(*one) for one in spread(found, MAX_SAMPLES)])
        if surface == WALL:
            scenery = scenery.including(sights)
        seen += [sight for sight, _ in found]

    cleared = _backgrounds(shots, plainest, floor)
    looks = Looks(backgrounds=np.stack([image for _, image in cleared]), surfaces=strips)
    if noises:
        looks = looks.replace(noise=max(noises))
    if len(plain_sights) > 1:
        unlabelled = [floor.compare(s.image) for s in _on_usual_floor(shots[UNLABELLED], floor)]
        looks = looks.replace(exposure_drift=measure_drift(plain_sights + seen + unlabelled))
    origins = tuple(frame for frame, _ in cleared)
    return Survey(looks, origins, picks, tuple(skipped), tuple(usable))


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """Up to `count` items, evenly from first to last."""
    places = np.linspace(0, len(items) - 1, min(count, len(items)))
    return [items[round(place)] for place in places]


def _sample(recording: Recording, frames: Sequence[Frame]) -> dict[str, list[Shot]]:
    """Frames of each surface, always including some that the user corrected."""
    groups: dict[tuple[str, bool], list[Frame]] = defaultdict(list)
    for frame in frames:
        groups[surface_name(frame.label or UNLABELLED), frame.pick is None].append(frame)
    chosen = [frame for group in groups.values() for frame in spread(group, MAX_SAMPLES)]
    shrunk = decode_frames(sorted(chosen, key=lambda frame: frame.number), (WIDTH, HEIGHT))
    shots = defaultdict(list)
    for frame, image in zip(shrunk.frames, shrunk.pixels, strict=True):
        shots[surface_name(frame.label or UNLABELLED)].append(Shot(frame, image, recording))
    return shots


def _sight_of(surface: str, shot: Shot, floor: Floor, plain: Sequence[Sight]) -> Sight:
    """Where the surface covers the nearest rows too, the usual exposure must be assumed."""
    sight = floor.compare(shot.image)
    limits = np.maximum(3 * np.std([other.gain for other in plain], axis=0), [0.25, 0.15, 0.15])
    # Automatic exposure would brighten the floor beside a shadow, never darken it.
    covered = MARKS.get(surface, 0) * sight.gain[0] > limits[0]
    if covered or np.any(np.abs(sight.gain) > limits + np.array([0.5, 0, 0])):
        return floor.compare(shot.image, gain=np.zeros(3))
    return sight


def _pick(
    surface: str, shots: Sequence[Shot], sights: Sequence[Sight], scenery: Scenery
) -> list[Pick]:
    masks = find_surface(surface, sights, scenery)
    return [
        Pick(frame, follow_pick(sight, frame.pick, scenery.floor) if frame.pick else mask)
        for (frame, _, _), sight, mask in zip(shots, sights, masks, strict=True)
    ]


def _backgrounds(
    shots: dict[str, list[Shot]], plainest: Sequence[Shot], floor: Floor
) -> list[tuple[Frame, Image]]:
    """Frames of the empty arena, and the emptier half of those that may show anything."""
    empty = _on_usual_floor(shots.get(FLOOR, []), floor)
    others = _on_usual_floor(shots.get(UNLABELLED, []) if empty else plainest, floor)
    sights = [floor.compare(shot.image) for shot in others]
    shares = [sight.is_floor[floor.horizon :].mean() for sight in sights]
    cleared = [
        (shot.frame, background_of(floor.compare(shot.image), floor, empty=True)) for shot in empty
    ] + [
        (shot.frame, background_of(sight, floor, empty=False))
        for shot, sight, share in zip(others, sights, shares, strict=True)
        if share >= np.median(shares) or not shot.recording.continuous
    ]
    return spread(cleared, MAX_SAMPLES)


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
