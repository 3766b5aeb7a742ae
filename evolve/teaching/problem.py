"""An episode as a Problem: do as the person did at the new thing, and as before elsewhere."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from controller.candidates import Candidates
from controller.engine import run_network
from controller.kernel import Floats, f32, fill_lanes
from controller.netlist import MAX_NEURONS, Connection, Module, Netlist
from controller.plan import Plan, make_plan
from evolve.driving import embody
from evolve.encodings.gated import asleep
from evolve.patterns import fit_patterns
from evolve.problem import Cue, Scorer, Scores, Trials, Unlocked
from evolve.settings import Search
from evolve.teaching.episode import CannotLearnError, Episode, Marks
from evolve.teaching.novelty import new_tint
from evolve.tints import fit_cue
from robot.embodiment import Embodiment
from robot.retina import Retina
from robot.steering import OUTPUTS, START_LEVEL, STOP_LEVEL, steer_through

STAGE, GATE_OUTPUT = "taught", "gate is open"
SEARCH = Search(
    first_neurons=2,
    neurons_a_module=3,
    max_generations=80,
    max_neurons=MAX_NEURONS,
    hold_s=(1, 60),  # a shown move may be over in a moment
)
LEAST_ORDINARY_S, ORDINARY_CLIP_S = 10.0, 2.0
IN_VIEW_PIXELS = 0.5  # of the tint
FAR_SHARE = 0.6  # of the tint seen at a takeover: with less, the thing is too far off to matter
MOST_TRIALS = 48
SIZE_SPREAD, TINT_NOISE = 0.2, 0.1
SHOWN_SHARE, ACCURACY_SHARE, SOFTNESS = 0.7, 0.6, f32(0.5)
# The gate outlasts the sight of the thing, and the module must not swing back to it meanwhile.
CONTRARY_COST = 1.0


class Replay(NamedTuple):
    inputs: Floats  # [tick, input]
    wishes: NDArray[np.int8]  # [tick, side]: as in `Episode`
    shown: Marks
    ignored: Marks  # the gate is to stay shut, since it blinds the robot to all but the thing

    def cut(self, ticks: slice) -> "Replay":
        inputs, wishes, shown, ignored = self
        return Replay(inputs[ticks].copy(), wishes[ticks], shown[ticks], ignored[ticks])


class Teaching:
    stages = (STAGE,)

    def __init__(
        self, netlist: Netlist, episode: Episode, known: NDArray[np.uint8], seed: int
    ) -> None:
        """`known` are grids of the earlier stages, at which the module must stay silent."""
        self.steps, self._frozen_count = 0, len(netlist.modules)
        self._episode, self._seed, self._body = episode, seed, Embodiment.of(netlist)
        if episode.ordinary.sum() < episode.ticks_in(LEAST_ORDINARY_S):
            raise CannotLearnError(f"Let the Netlist drive for {LEAST_ORDINARY_S:g} s first.")
        self._add_tint(known)
        retina = self._body.retina
        amounts = episode.inputs(retina, self._pixels).sum(axis=1)
        self._moves = [move for move in episode.moves if amounts[move].max() > IN_VIEW_PIXELS]
        if not self._moves:
            raise CannotLearnError("The thing's colour is too like another that the robot knows.")
        self._shown = np.zeros_like(episode.shown)
        for move in self._moves:
            self._shown[move] = True
        near = np.median([amounts[move.start] for move in self._moves])
        self._ignored = episode.ordinary & (amounts < max(FAR_SHARE * near, IN_VIEW_PIXELS))
        turns = np.sign(episode.wishes[self._shown] @ [1, -1])
        # The mirror image of a teacher who always turns left would contradict them.
        self._mirrorings = (False,) if turns.any() and len({*turns} - {0}) == 1 else (False, True)
        self._offer = self._make_offer(retina.read(known, self._pixels))

    @property
    def moves(self) -> int:
        """How many takeovers show the thing."""
        return len(self._moves)

    def unlock(self, netlist: Netlist, stage: str) -> Unlocked:
        unlocked = embody(netlist.replace(trace=None), self._body, [], OUTPUTS, [self._tint])
        cue, views, patterns = self._offer
        return dataclasses.replace(unlocked, cue=cue, views=views, patterns=patterns)

    def scorer(self, netlist: Netlist) -> Scorer:
        plan, replays = make_plan(self._with_gate_shown(netlist)), self._replays(netlist.inputs)
        tinted = np.isin(netlist.inputs, self._pixels)

        def score(candidates: Candidates | None, stage: str, trials: Trials) -> Scores:
            replay = self._excerpt(replays, tinted, trials.numbers[:MOST_TRIALS])
            count = len(candidates) if candidates else 1
            self.steps += count * len(replay.inputs)
            blocks = [candidates and candidates.take(lanes) for lanes in fill_lanes(count)]
            fitness, success = np.hstack([_score(plan, block, replay) for block in blocks])
            return Scores(fitness[:count], success[:count], min(len(trials.numbers), MOST_TRIALS))

        return score

    def _with_gate_shown(self, netlist: Netlist) -> Netlist:
        """With one more output, which tells how far the new module's gate is open."""
        gates = [asleep(module).neurons[0].id for module in netlist.modules[self._frozen_count :]]
        links = tuple(Connection(source=gate, target=GATE_OUTPUT, weight=1) for gate in gates)
        probe = Module(name=GATE_OUTPUT, neurons=(), connections=links)
        return netlist.replace(fixed=(probe, *netlist.fixed), outputs=(*OUTPUTS, GATE_OUTPUT))

    def _add_tint(self, known: NDArray[np.uint8]) -> None:
        """To the finest level. A finer one would change what the earlier modules see."""
        retina = self._body.retina
        finest = max(retina.levels, key=lambda level: level.columns * level.rows)
        self._tint = f"{STAGE}-{len(finest.tints) + 1}"
        rng = np.random.default_rng(self._seed)
        tint = new_tint(self._tint, finest, self._episode, known, rng)
        tinted = finest.replace(tints=(*finest.tints, tint))
        levels = tuple(tinted if level is finest else level for level in retina.levels)
        self._body = self._body.replace(retina=Retina(levels=levels))
        self._pixels = tuple(tinted.tint_names(self._tint))

    def _make_offer(self, staged: Floats) -> tuple[Cue, Floats, Floats]:
        views, wishes, shown, ignored = _joined(self._replays(self._pixels))
        seen = shown & (views.sum(axis=1) > IN_VIEW_PIXELS)
        others = np.concatenate([views[ignored], staged])
        weights, bias = fit_cue(views[seen], others, len(self._pixels))
        cue = Cue({n: w for n, w in zip(self._pixels, weights.tolist(), strict=True) if w}, bias)
        moves = wishes[seen] @ np.array([[1, 1, -1], [1, -1, 1]])  # drive, right, left
        return cue, views[seen], fit_patterns(views[seen], moves, np.ones(len(moves)))

    def _replays(self, names: tuple[str, ...]) -> list[Replay]:
        episode, retina = self._episode, self._body.retina
        return [
            Replay(
                episode.inputs(retina, names, mirrored=mirrored),
                episode.wishes[:, ::-1] if mirrored else episode.wishes,
                self._shown,
                self._ignored,
            )
            for mirrored in self._mirrorings
        ]

    def _excerpt(self, replays: list[Replay], tinted: Marks, numbers: Sequence[int]) -> Replay:
        """A trial is some ordinary driving and then a takeover, at a thing of another size."""
        episode, rng = self._episode, np.random.default_rng([self._seed, *numbers])
        clips = []
        for number in numbers:
            move, mirroring = divmod(number, len(replays))
            start = rng.choice(np.flatnonzero(episode.ordinary))
            ordinary = slice(start, start + episode.ticks_in(ORDINARY_CLIP_S))
            for ticks in (ordinary, episode.around(self._moves[move % self.moves])):
                clip = replays[mirroring].cut(ticks)
                tints = clip.inputs[:, tinted] * rng.lognormal(0, SIZE_SPREAD)
                clip.inputs[:, tinted] = (tints * rng.normal(1, TINT_NOISE, tints.shape)).clip(0, 1)
                clips.append(clip)
        return _joined(clips)


def _joined(replays: Sequence[Replay]) -> Replay:
    return Replay(*(np.concatenate(parts) for parts in zip(*replays, strict=True)))


def _score(plan: Plan, candidates: Candidates | None, replay: Replay) -> NDArray[np.float64]:
    """[fitness and success, lane]. Success is a share of ticks: with the person's wish where that
    was shown, and with the gate shut where nothing was."""
    answers = run_network(plan, replay.inputs[:, :, None], candidates)
    outputs, is_open = answers[:, :-1].copy(), answers[:, -1] > 0
    wishes, wanted = steer_through(outputs), replay.wishes[replay.shown, :, None]
    copied = (wishes[replay.shown] == wanted).all(axis=1).mean(axis=0)
    kept = 1 - is_open[replay.ignored].sum(axis=0) / max(replay.ignored.sum(), 1)
    drive, turn = outputs[replay.shown].transpose(1, 0, 2)
    levels = np.stack([drive + turn, drive - turn], axis=1)
    margins = np.where(wanted, wanted * levels - START_LEVEL, STOP_LEVEL - np.abs(levels))
    margin = margins.min(axis=1) / SOFTNESS
    nearness = (0.5 + 0.5 * margin / (1 + np.abs(margin))).mean(axis=0, dtype=float)
    turns, wanted_turns = np.diff(wishes, axis=1)[:, 0], np.diff(replay.wishes, axis=1)
    contrary = (is_open & (turns * wanted_turns < 0)).sum(axis=0) / len(wanted)
    shaped = ACCURACY_SHARE * copied + (1 - ACCURACY_SHARE) * nearness - CONTRARY_COST * contrary
    return np.asarray(SHOWN_SHARE * np.array([shaped, copied]) + (1 - SHOWN_SHARE) * kept)
