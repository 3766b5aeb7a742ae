"""Lines typed into `trike virtual` move the robot, as a real one is moved by hand."""

import itertools
import os
import random
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from robot.bench import ServedBench
from robot.wiring import STOPPED
from sim.block import Course
from sim.looks.looks import Looks
from sim.stage import Stage
from sim.tour import Stop, tour
from sim.trial import Trial, TrialKey, draw_trial
from sim.virtual import StandIn
from trike.stand_in import SECONDS_A_STOP, STOPS_A_SURFACE
from trike.terminal import progress

_STANDARD_INPUT, _LONGEST_LINE = 0, 4096


class Hand:
    def __init__(
        self,
        served: ServedBench,
        body: StandIn,
        stages: Sequence[Stage],
        seed: int,
        start: tuple[Course, Trial],
    ) -> None:
        self._served, self._body, self._seed = served, body, seed
        self._stages = {stage.name.lower(): stage for stage in stages}
        self._stops: dict[str, list[Stop]] = {}
        for stop in tour(stages, served.robot, seed, STOPS_A_SURFACE):
            self._stops.setdefault(stop.surface, []).append(stop)
        self._rng = random.Random(seed)
        self._trial_numbers = itertools.count(1)
        self._start = start
        self._places: Iterator[tuple[Course, Trial]] = iter(())
        with served.lock:
            served.bench.clock.every(SECONDS_A_STOP, self._slide)

    @property
    def usage(self) -> str:
        return (
            f"To move it by hand, type here: show {'|'.join(self._stops)}, "
            f"stage {'|'.join(self._stages)}, or back"
        )

    def obey(self, line: str) -> str:
        """Returns what to tell the user."""
        match line.lower().split():
            case ["show", surface] if surface in self._stops:
                self._carry(self._rounds(surface))
                return f"Showing it the {surface} from many places."
            case ["stage", name] if name in self._stages:
                stage, robot = self._stages[name], self._served.robot
                key = TrialKey(self._seed, "virtual", next(self._trial_numbers))
                trial = draw_trial(stage, robot, Looks(), key)
                self._start = Course(stage, stage.runs_of(trial.case)[0], robot), trial
                self._carry(iter([self._start]))
                case = f" ({trial.case})" if trial.case else ""
                return f"It stands at the start of a new arena for {name}{case}."
            case ["back"]:
                self._carry(iter([self._start]))
                return "It stands at the start of the same arena."
        return self.usage

    def listen(self) -> None:
        """Obey standard input from now on, if there is any."""
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTIN])  # It halts a background job.
        # Not `sys.stdin`, whose lock a waiting thread would hold while Python exits.
        with suppress(OSError):
            while typed := os.read(_STANDARD_INPUT, _LONGEST_LINE):
                for line in typed.decode(errors="replace").splitlines():
                    progress.print(self.obey(line))

    def _rounds(self, surface: str) -> Iterator[tuple[Course, Trial]]:
        """With new noise at each visit, or the pictures would repeat as a frozen camera's do."""
        for stop in itertools.cycle(self._stops[surface]):
            yield stop.course, replace(stop.trial, noise_seed=self._rng.randrange(2**31))

    def _carry(self, places: Iterator[tuple[Course, Trial]]) -> None:
        moved = threading.Event()
        with self._served.lock:
            self._places, clock = places, self._served.bench.clock
            clock.call_at(clock.now(), lambda: self._slide(even_if_driving=True))
            clock.call_at(clock.now(), moved.set)
        moved.wait()

    def _slide(self, *, even_if_driving: bool = False) -> None:
        """On the bench's thread, which is the only one that may render."""
        bench = self._served.bench
        bench.catch_up()
        if bench.motors != STOPPED and not even_if_driving:
            self._places = iter(())  # Let go of a robot that drives.
        if place := next(self._places, None):
            self._body.place(*place)
            self._body.drive(*bench.motors)
