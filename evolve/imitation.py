"""Imitation as a Problem: replay recorded frames, and score the action asked for at each."""

import dataclasses
import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.engine import run_network
from controller.kernel import LANES, Floats, Integers, f32, fill_lanes
from controller.netlist import Netlist
from controller.plan import Plan, make_plan
from evolve.driving import embody
from evolve.lessons import ACTIONS, NO_TARGET, Lesson, Lessons, action_of
from evolve.patterns import fit_patterns
from evolve.problem import FINAL, Scorer, Scores, Trials, Unlocked
from robot.embodiment import Embodiment
from robot.retina import Level, Retina
from robot.steering import OUTPUTS, START_LEVEL, STOP_LEVEL, steer_through

STAGE = "imitate"
TICKS_A_STILL = 3  # the answer is read at the last
TICKS_A_TRIAL, MOST_TRIALS = 128, 64
FRAME_NOISE, SCENE_NOISE = 0.35, 0.15
INPUT_SPREAD, SMALLEST_SPREAD = 0.5, 0.005
ACCURACY_SHARE = 0.3
SOFTNESS = 0.5  # of the fitness's step from wrong to right, in units of output

_WISHES = list(itertools.product((-1, 0, 1), repeat=2))
# [action, 3 * left + right + 4]
IS_RIGHT = np.array(
    [
        [
            action_of(*wish) != "forward" if action == "blocked" else action_of(*wish) == action
            for wish in _WISHES
        ]
        for action in ACTIONS
    ]
)


class Replay(NamedTuple):
    inputs: Floats  # [tick, input]
    targets: NDArray[np.uint8]


class Imitation:
    stages = (STAGE,)

    def __init__(self, lessons: Lessons, size: tuple[int, int], body: Embodiment) -> None:
        self.steps = 0
        retina = body.retina if body.retina.levels else _standardised(lessons.learned, size)
        self._body = body.replace(retina=retina)
        self._lessons = lessons

    def unlock(self, netlist: Netlist, stage: str) -> Unlocked:
        unlocked = embody(netlist, self._body, [], OUTPUTS)
        return dataclasses.replace(unlocked, patterns=self._patterns if unlocked.pictures else None)

    @functools.cached_property
    def _patterns(self) -> Floats:
        """For each action, the direction that best tells its frames from the rest."""
        names = tuple(self._body.retina.input_names)
        inputs, targets = self._replay(self._lessons.learned, names)
        inputs, targets = inputs[targets != NO_TARGET], targets[targets != NO_TARGET]
        members = targets[:, None] == np.unique(targets)
        shares = members @ (1 / members.sum(axis=0))  # every action counts the same
        centred = inputs - np.average(inputs, axis=0, weights=shares)
        return fit_patterns(centred, members - 1 / members.shape[1], shares)

    def scorer(self, netlist: Netlist) -> Scorer:
        plan = make_plan(netlist)
        learned = self._replay(self._lessons.learned, netlist.inputs)
        noise = np.random.default_rng(0).standard_normal((1024, len(netlist.inputs)), f32)

        def score(candidates: Candidates | None, stage: str, trials: Trials) -> Scores:
            if trials.purpose == FINAL:
                replay = self._replay(self._lessons.unseen, netlist.inputs)
            else:
                replay = _excerpt(learned, noise, trials.numbers)
            count = len(candidates) if candidates else 1
            self.steps += count * len(replay.targets)
            blocks = [candidates and candidates.take(lanes) for lanes in fill_lanes(count)]
            fitness, success = np.hstack([_score(plan, block, replay) for block in blocks])
            return Scores(
                fitness[:count], success[:count], int((replay.targets != NO_TARGET).sum())
            )

        return score

    def _replay(self, lessons: Sequence[Lesson], names: tuple[str, ...]) -> Replay:
        replays = [_as_replay(lesson, self._body.retina, names) for lesson in lessons]
        return Replay(*(np.concatenate(parts) for parts in zip(*replays, strict=True)))


def _inputs(lesson: Lesson, retina: Retina, names: tuple[str, ...]) -> Floats:
    columns, rows = retina.grid_size
    return retina.read(lesson.pixels.reshape(-1, rows, columns, 3), names)


def _standardised(lessons: Sequence[Lesson], size: tuple[int, int]) -> Retina:
    plain = Retina(levels=(Level.unscaled(*size),))
    values = np.concatenate([_inputs(one, plain, tuple(plain.input_names)) for one in lessons])
    offsets = values.mean(axis=0, dtype=float).round(4)
    gains = (INPUT_SPREAD / np.maximum(values.std(axis=0, dtype=float), SMALLEST_SPREAD)).round(2)
    scaling = {"offsets": tuple(offsets.tolist()), "gains": tuple(gains.tolist())}
    return Retina(levels=(plain.levels[0].replace(**scaling),))


def _as_replay(lesson: Lesson, retina: Retina, names: tuple[str, ...]) -> Replay:
    inputs = _inputs(lesson, retina, names)
    if lesson.continuous:
        return Replay(inputs, lesson.targets)
    # Shuffled, so that remembering one still cannot give away the class of the next.
    order = np.random.default_rng(0).permutation(len(inputs))
    targets = np.full((len(order), TICKS_A_STILL), NO_TARGET, np.uint8)
    targets[:, -1] = lesson.targets[order]
    return Replay(np.repeat(inputs[order], TICKS_A_STILL, axis=0), targets.ravel())


def _excerpt(replay: Replay, noise: Floats, numbers: Sequence[int]) -> Replay:
    """A trial is a stretch of the replay, disturbed so that a narrow fit does not pay."""
    rng, count = np.random.default_rng(numbers[:MOST_TRIALS]), min(len(numbers), MOST_TRIALS)
    length = len(replay.targets)
    starts = rng.integers(length) + np.arange(count) * length // count
    ticks = np.add.outer(starts, np.arange(TICKS_A_TRIAL)) % length
    inputs = replay.inputs[ticks]
    inputs += FRAME_NOISE * noise[rng.integers(len(noise), size=ticks.shape)]
    inputs += SCENE_NOISE * noise[rng.integers(len(noise), size=(count, 1))]
    return Replay(inputs.reshape(ticks.size, -1), replay.targets[ticks].ravel())


def _score(plan: Plan, candidates: Candidates | None, replay: Replay) -> NDArray[np.float64]:
    """[fitness and balanced accuracy, lane]"""
    outputs = run_network(plan, replay.inputs[:, :, None], candidates)
    wishes = steer_through(outputs)
    wish_codes: Integers = (3 * wishes[:, 0] + wishes[:, 1] + 4).astype(np.int64)
    by_action = [np.zeros((2, LANES))] * int((replay.targets == NO_TARGET).all())
    for action in np.unique(replay.targets[replay.targets != NO_TARGET]):
        ticks = replay.targets == action
        drive, turn = outputs[ticks].transpose(1, 0, 2)
        margin = _margin(ACTIONS[action], drive + turn, drive - turn) / f32(SOFTNESS)
        right = IS_RIGHT[action][wish_codes[ticks]].mean(axis=0)
        soft = (0.5 + 0.5 * margin / (1 + np.abs(margin))).mean(axis=0, dtype=float)
        by_action.append(np.array([ACCURACY_SHARE * right + (1 - ACCURACY_SHARE) * soft, right]))
    return np.asarray(np.mean(by_action, axis=0))


def _margin(action: str, left: Floats, right: Floats) -> Floats:
    """How far the motors' levels are from asking for anything else; negative if they do."""
    level = (START_LEVEL + STOP_LEVEL) / 2
    match action:
        case "forward":
            bounds = left - level, right - level
        case "right":
            bounds = left - level, level - right
        case "stop":
            bounds = level - np.abs(left), level - np.abs(right)
        case "reverse":
            bounds = -level - left, -level - right
        case _:  # When blocked, the robot learns to turn left.
            bounds = level - left, right - level
    return np.asarray(np.minimum(*bounds))
