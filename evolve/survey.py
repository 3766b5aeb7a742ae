"""What is fitted to pictures of a stage before any of its modules evolve."""

import itertools
from collections.abc import Sequence

import numpy as np

from controller.kernel import Floats, f32
from evolve.patterns import PATTERNS_A_THING, SPREAD, main_patterns, thing_patterns
from evolve.problem import TRAINING, Cue
from evolve.schedule import Step
from evolve.tints import fit_cue, fit_tint
from robot.retina import Level, Retina, Tint
from sim.simulator import Simulator
from sim.stage import WALL
from sim.trial import AIM_SPREAD_DEG, aim_lens
from sim.viewer import Viewer, Where

PICTURES, PICTURES_OF_OTHERS, PICTURES_TO_IGNORE = 2048, 512, 8192
IN_VIEW_PIXELS = 1.0  # of a tint
MOST_FALSE_ALARMS = 1e-4  # of the views of earlier stages, for a cue to be sure
VETO_MARGIN = 4  # a driving robot meets views that are too rare for the pictures to hold


class Survey:
    def __init__(self, simulator: Simulator, steps: Sequence[Step], seed: int) -> None:
        self._viewer, self._steps, self._seed = Viewer(simulator, seed, TRAINING), steps, seed
        self._lowest_horizon = aim_lens(simulator.robot.camera, 0, -AIM_SPREAD_DEG)["horizon"]

    def colour_patterns(self, step: Step, levels: Sequence[Level]) -> Floats | None:
        """Three for each visible thing, on each level. They are fitted to keep quiet at all that
        the other stages show, bar those with a cue, whose gates see to that."""
        things = [thing.name for thing in step.things if thing.surface]
        if not things or not levels:
            return None
        others = [other.name for other in self._steps if other is not step and not other.cue]
        pixels = [name for level in levels for name in level.channel_names]
        patterns = np.zeros((len(levels), len(things), PATTERNS_A_THING, len(pixels)), f32)
        for level, own in zip(levels, patterns, strict=True):
            names = level.channel_names
            quiet = [self._read(level, names, other, PICTURES_OF_OTHERS) for other in others]
            own[..., np.isin(pixels, names)] = self._patterns(step, things, level, names, quiet)
        return SPREAD * patterns.reshape(-1, len(pixels))

    def tint_patterns(self, step: Step, level: Level, views: Floats) -> Floats:
        """Three for each thing that has one of the tints, and the main ways in which the tint's
        `views` vary."""
        patterns = []
        for index, tint in enumerate(step.tints):
            names = level.tint_names(tint)
            things = [thing.name for thing in step.things if thing.surface == tint]
            start, end = index * len(names), (index + 1) * len(names)
            own = self._patterns(step, things, level, names, [])
            own.append(main_patterns(views[:, start:end]))
            patterns.append(np.pad(np.concatenate(own), ((0, 0), (start, views.shape[1] - end))))
        return SPREAD * np.concatenate(patterns)

    def tint(self, step: Step, level: Level, surface: str) -> Tint:
        """It is fitted to stay at zero for every other surface of the stages so far.

        Walls are in all of those, and in all shades, so theirs has only its own stage to mind.
        """
        plain, size = Level.unscaled(level.columns, level.rows), (level.columns, level.rows)
        channels, shares = [], []
        for other in [step] if surface == WALL else [*self._earlier(step), step]:
            count = PICTURES if other is step else PICTURES_OF_OTHERS
            channels.append(self._read(plain, plain.channel_names, other.name, count))
            shares.append(self._viewer.shares(other.name, size, count, "anywhere", surface))
        filled = np.concatenate(shares)
        # Above the horizon, the background is a picture of the real walls.
        on_floor = np.arange(level.rows)[:, None] >= self._lowest_horizon * level.rows
        known = (filled > 0) | on_floor | (surface != WALL)
        pixels = np.concatenate(channels).reshape(*filled.shape, 3)[known]
        return fit_tint(surface, pixels, filled[known], np.random.default_rng(self._seed))

    def views(self, step: Step, level: Level) -> Floats:
        """What the robot usually sees of the tints, when it sees any of its cue's."""
        names = [name for tint in step.tints for name in level.tint_names(tint)]
        views = self._read(level, names, step.name, PICTURES, "stroll")
        return _in_view(views, level.columns * level.rows)

    def cue(self, step: Step, level: Level) -> Cue:
        """From each pixel of its own tint, and from how much is in view of those that speak
        against it: walls on both sides of a post look much like a corridor."""
        tinted = level.tint_names(step.tints[0])
        against = [level.tint_names(tint) for tint in self.against(step)]
        names = [*tinted, *itertools.chain(*against)]

        def read(stage: str, count: int, where: Where) -> Floats:
            views = self._read(level, names, stage, count, where).reshape(count, -1, len(tinted))
            return np.hstack([views[:, 0], views[:, 1:].sum(axis=2)])

        own = _in_view(read(step.name, PICTURES, "start"), len(tinted))
        each = [read(other.name, PICTURES_TO_IGNORE, "anywhere") for other in self._earlier(step)]
        others = np.concatenate([own[:0], *each])
        fitted, bias = fit_cue(own, others, len(tinted))
        is_sure = (others @ fitted + bias > 0).sum() <= MOST_FALSE_ALARMS * len(others)
        vetoes = VETO_MARGIN * np.minimum(fitted[len(tinted) :], 0)
        weights = [*fitted[: len(tinted)], *np.repeat(vetoes, len(tinted))]
        return Cue({n: float(w) for n, w in zip(names, weights, strict=True) if w}, bias, is_sure)

    def against(self, step: Step) -> list[str]:
        """Of the surfaces that speak against its cue, those in stages that this robot can do."""
        met = {surface for other in self._earlier(step) for surface in other.surfaces}
        return [surface for surface in step.unless if surface in met]

    def _earlier(self, step: Step) -> Sequence[Step]:
        return list(itertools.takewhile(lambda other: other.name != step.name, self._steps))

    def _patterns(
        self, step: Step, things: list[str], level: Level, names: list[str], quiet: list[Floats]
    ) -> list[Floats]:
        def read(*without: str) -> Floats:
            inputs = self._read(level, names, step.name, PICTURES, without=without)
            return inputs.reshape(len(inputs), level.rows, level.columns, -1)

        return [thing_patterns(read(), read(thing), quiet) for thing in things]

    def _read(
        self,
        level: Level,
        names: list[str],
        stage: str,
        count: int,
        where: Where = "anywhere",
        without: tuple[str, ...] = (),
    ) -> Floats:
        pictures = self._viewer.pictures(stage, (level.columns, level.rows), count, where, without)
        return Retina(levels=(level,)).read(pictures, tuple(names))


def _in_view(views: Floats, tinted: int) -> Floats:
    """All of them where too few show anything, as when the surface looks like another."""
    showing = views[views[:, :tinted].sum(axis=1) > IN_VIEW_PIXELS]
    return showing if len(showing) > 1 else views
