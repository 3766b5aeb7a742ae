"""Recorded frames that carry a target, split into a part to learn from and a part to score on."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from controller.documents import BadInputError, Document
from evolve.schedule import Imitate
from robot.byte_arrays import AS_BASE64, items_of
from robot.recordings import Frame, Recording, Skipped, load_frames
from robot.recordings.labels import FLOOR, surface_name
from robot.retina import parse_size

# "blocked" is any way of not driving on. Frames without a target only carry the story along.
ACTIONS = ("forward", "left", "right", "stop", "reverse", "blocked")
NO_TARGET = 255
LABEL_ACTIONS = {name: name for name in ACTIONS} | {
    FLOOR: "forward",
    "straight": "forward",
    "obstacle": "blocked",
}
LEARNED_SHARE = 0.7
MAX_PIXEL_BYTES = 40 * 2**20

Bytes = Annotated[NDArray[np.uint8], items_of(), AS_BASE64]


class Lesson(Document):
    pixels: Bytes  # frame, row, column, RGB
    targets: Bytes  # an index into ACTIONS for each frame
    continuous: bool

    @model_validator(mode="after")
    def _has_whole_frames(self) -> Self:
        if not self.targets.size or self.pixels.size % (3 * self.targets.size):
            raise ValueError("pixels: do not match the targets")
        return self


class Lessons(Document):
    learned: tuple[Lesson, ...]
    unseen: tuple[Lesson, ...]


def read_lessons(
    recordings: Sequence[Recording], settings: Imitate
) -> tuple[Lessons, list[Skipped]]:
    if not recordings:
        raise BadInputError("recordings: imitation needs one, and none was named")
    columns, rows = parse_size(settings.retina)
    if sum(len(r.frames) for r in recordings) * columns * rows * 3 > MAX_PIXEL_BYTES:
        most = MAX_PIXEL_BYTES // (columns * rows * 3)
        raise BadInputError(f"recordings: past the limit of {most} frames at {settings.retina}")
    learned: list[Lesson] = []
    unseen: list[Lesson] = []
    skipped: list[Skipped] = []
    for recording in recordings:
        shrunk = load_frames(recording, (columns, rows))
        skipped += shrunk.skipped
        actions = [_action(frame, settings.straight_within) for frame in shrunk.frames]
        targets = np.array([ACTIONS.index(a) if a else NO_TARGET for a in actions], np.uint8)
        # Labelled frames come in runs of one class, which say nothing of what follows what.
        driven = any(_driven_action(frame, 0) for frame in shrunk.frames)
        early = _early_part(targets, within_classes=not driven)
        _require_enough(recording, targets, early)
        for part, chosen in ((learned, early), (unseen, ~early)):
            continuous = driven and recording.continuous
            chosen = chosen if continuous else chosen & (targets != NO_TARGET)
            pixels = shrunk.pixels[chosen]
            part.append(Lesson(pixels=pixels, targets=targets[chosen], continuous=continuous))
    return Lessons(learned=learned, unseen=unseen), skipped


def action_of(left: int, right: int) -> str:
    if left != right:
        return "right" if left > right else "left"
    return {1: "forward", 0: "stop", -1: "reverse"}[left]


def _action(frame: Frame, straight_within: float) -> str | None:
    label_action = LABEL_ACTIONS.get(surface_name(frame.label or ""))
    return _driven_action(frame, straight_within) if _has_driver(frame) else label_action


def _has_driver(frame: Frame) -> bool:
    return frame.driver != "paused" and (frame.steering is not None or bool(frame.driver))


def _driven_action(frame: Frame, straight_within: float) -> str | None:
    if frame.steering is not None and not frame.driver:
        if abs(frame.steering) <= straight_within:
            return "forward"
        return "right" if frame.steering > 0 else "left"
    # A person who presses no key is hesitating, not teaching the robot to stop there.
    if _has_driver(frame) and frame.motors and any(frame.motors):
        return action_of(*frame.motors)
    return None


def _early_part(targets: NDArray[np.uint8], *, within_classes: bool) -> NDArray[np.bool_]:
    groups = targets if within_classes else np.zeros_like(targets)
    early = np.zeros(len(targets), bool)
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        early[members[: round(LEARNED_SHARE * len(members))]] = True
    return early


def _require_enough(
    recording: Recording, targets: NDArray[np.uint8], early: NDArray[np.bool_]
) -> None:
    known = targets != NO_TARGET
    if not known.any():
        raise BadInputError(
            f"{recording.path}: frames: none has a target to imitate: a steering angle, driven "
            f"motors, or a label among free, {', '.join(ACTIONS)}"
        )
    if len(set(targets[known & early])) < 2 or not (known & ~early).any():
        raise BadInputError(
            f"{recording.path}: frames: imitation needs two different actions in the first "
            f"{LEARNED_SHARE:.0%}, and some action in the rest"
        )
