"""The takes of `trike record`. In a guided recording each is a folder of its own."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from controller.documents import BadInputError, blaming
from deploy.log import Log
from deploy.pilots import Person, Still
from deploy.rig import Rig
from deploy.runtime import DEFAULT_SECONDS, Outcome, Runtime
from robot.recordings.labels import FLOOR, surface_name
from trike.asking import answers, ask
from trike.cockpit.cockpit import Cockpit
from trike.cockpit.scene import Scene
from trike.running import obeying_keys, run_attended, warn_of_danger
from trike.terminal import progress

FLOOR_S, SURFACE_S = 60.0, 40.0
_UNATTENDED = "without a terminal, give --label NAME --seconds N"
_FACE_THE_FLOOR = "Face the robot to open floor in the empty arena."
_SUBJECTS = {
    "wall": "a wall",
    "obstacle": "each obstacle",
    "light": "the lit patch",
    "food": "the triangle, and then the square,",
    "danger": "the danger post",
    "door": "the door's marker",
}


def read_labels(option: str, typed: Sequence[str]) -> list[str]:
    labels = [surface_name(label) for label in typed]
    if not all(labels):
        raise BadInputError(f"{option}: a name is empty")
    return list(dict.fromkeys(labels))


class DeclinedError(Exception):
    """A question in the cockpit was answered with STOP."""


class Takes:
    """With a cockpit, its page asks the questions."""

    def __init__(self, rig: Rig, folder: Path, cockpit: Cockpit | None = None) -> None:
        self.logs: list[Log] = []  # Those that were kept.
        self._rig = rig
        self._folder = folder
        self._cockpit = cockpit
        if cockpit:
            cockpit.watch(Scene.of(rig))

    def hold_exposure(self, settings: Mapping[str, object], *, guided: bool) -> None:
        if settings:
            self._rig.restore_camera(settings)
        else:
            if self._cockpit:
                self._ask_page(_FACE_THE_FLOOR, "Lock exposure")
            elif guided:
                ask(f"{_FACE_THE_FLOOR} Press Enter.", _UNATTENDED)
            progress.print("Locking exposure and white balance.")
            self._rig.lock_camera()
        for setting in ("exposure", "white balance"):
            if not self._rig.camera_settings.get(f"{setting.replace(' ', '_')}_locked"):
                progress.print(f"warning: this camera's {setting} cannot be locked")

    def drive(self, labels: Sequence[str], label: str | None, seconds: float | None) -> Outcome:
        runtime = Runtime(self._rig, Person(self._rig.clock), label=label)
        self._ask_page("Record while you drive.", "Start")
        with obeying_keys(runtime, self._rig, labels):
            return self._record(self._folder, runtime, seconds or DEFAULT_SECONDS)

    def show_one(self, label: str, seconds: float | None) -> Outcome:
        self._ask_page(f"{label}: {_instructions(label)}", "Start")
        return self._show(self._folder, label, seconds)

    def _show(self, folder: Path, label: str, seconds: float | None) -> Outcome:
        seconds = seconds or (FLOOR_S if label == FLOOR else SURFACE_S)
        return self._record(folder, Runtime(self._rig, Still(), label=label), seconds)

    def guide(self, labels: Sequence[str], seconds: float | None) -> Outcome:
        total = Outcome(ticks=0, stopped_by="done", fault=None, relays_open=True)
        for number, label in enumerate(labels, 1):
            task = f"{number} of {len(labels)}, {label}: {_instructions(label)}"
            progress.print(f"\n{task}")
            folder = self._folder / f"{number}-{re.sub(r'[^a-z0-9]+', '-', label)[:40]}"
            try:
                take = self._take_until_kept(task, folder, label, seconds)
            except DeclinedError:
                if not self.logs:
                    raise
                return replace(total, stopped_by="user")
            if take:
                total = replace(total, ticks=total.ticks + take.ticks)
                if take.stopped_by != "time":
                    return replace(take, ticks=total.ticks)
        if not self.logs:
            raise BadInputError(f"{self._folder}: every surface was skipped, so it holds nothing")
        return total

    def _take_until_kept(
        self, task: str, folder: Path, label: str, seconds: float | None
    ) -> Outcome | None:
        while not self._skips(task):
            take = self._show(folder, label, seconds)
            if take.stopped_by != "time":
                return take
            progress.bell()
            try:
                if not self._redoes():
                    return take
            except DeclinedError:
                return replace(take, stopped_by="user")
            self._discard(self.logs.pop().folder)
        return None

    def _skips(self, task: str) -> bool:
        if choice := self._ask_page(task, "Start", "Skip"):
            return choice == "Skip"
        return answers("s", "Enter starts, S skips this surface.", _UNATTENDED)

    def _redoes(self) -> bool:
        if choice := self._ask_page("The take is done.", "Keep", "Redo"):
            return choice == "Redo"
        return answers("r", "Done. Enter keeps this take, R redoes it.", _UNATTENDED)

    def _ask_page(self, text: str, *choices: str) -> str | None:
        """None if there is no cockpit."""
        if self._cockpit is None:
            return None
        if choice := self._cockpit.ask(text, *choices):
            return choice
        raise DeclinedError

    def _record(self, folder: Path, runtime: Runtime, seconds: float) -> Outcome:
        with self._rig.open_log(folder, "record") as log:
            self.logs.append(log)
            runtime.log = log
            outcome = run_attended(runtime, seconds, until=lambda _: log.failure)
            warn_of_danger(self._rig, outcome)
        return replace(outcome, stopped_by="disk") if outcome.stopped_by == "until" else outcome

    def _discard(self, folder: Path) -> None:
        """Hidden folders are no part of a recording, and nothing is lost by a slip of the hand."""
        names = (folder.with_name(f".redone-{n}-{folder.name}") for n in itertools.count(1))
        with blaming(folder):
            folder.rename(next(name for name in names if not name.exists()))


def _instructions(label: str) -> str:
    if label == FLOOR:
        return (
            "clear the arena. Slide the robot slowly to many places and turn it every way, with "
            "open floor ahead. Keep it level, and keep your hands and shadow out of its view."
        )
    if label == "trail":
        return (
            "slide the robot slowly along the line, both ways round, so that the line runs away "
            "from it through the middle of the view, with floor on both sides."
        )
    return (
        f"keep {_SUBJECTS.get(label, f'the {label}')} in the middle of the view, with nothing else "
        "near. Slide the robot slowly between 0.15 and 0.6 m from it, and come from many angles."
    )
