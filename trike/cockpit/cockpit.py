"""One command's cockpit: it asks the questions that the terminal would, and shows each run."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from controller.netlist import Netlist
from deploy.controls import DRIVING_KEYS, LESSON_KEYS, Lessons
from deploy.runtime import Outcome, Runtime, Snapshot
from robot.switching import Switchgear
from trike.cockpit.address import Address
from trike.cockpit.display import Display
from trike.cockpit.helm import Helm
from trike.cockpit.link import Link
from trike.cockpit.messages import Message, State
from trike.cockpit.scene import Scene
from trike.terminal import progress

_GLANCE_S = 0.02
_LAGGING = "The connection is too slow to drive on. Come nearer the Wi-Fi."


@dataclass
class _Question:
    number: int
    text: str
    choices: tuple[str, ...]
    answer: str | None = None


class Cockpit:
    """Call `watch` before `ask` or `run`."""

    def __init__(
        self,
        address: Address,
        title: str,
        netlist: Netlist | None = None,
        labels: Sequence[str] = (),
    ) -> None:
        self.helm: Helm | None = None
        self.warning: Callable[[], str] = lambda: ""
        self.danger = ""
        self._title = title
        self._labels = list(labels)
        self._display = Display(netlist)
        self._scene: Scene | None = None
        self._question: _Question | None = None
        self._question_numbers = itertools.count(1)
        self._outcome: Outcome | None = None
        self._lessons: Lessons | None = None
        self._seconds = 0.0
        self._stopped_early = False
        self.link = Link(address, self._describe, self._obey)

    def watch(self, scene: Scene) -> None:
        Switchgear(scene.robot)  # Compiles now: after a start, it would hold up the heartbeats.
        self._scene = scene
        self.helm = Helm(scene.robot, scene.clock, self._labels)
        self.helm.is_stopped |= self._stopped_early

    def ask(
        self, text: str, *choices: str, give_up: Callable[[], bool] = lambda: False
    ) -> str | None:
        """The choice, or None after STOP. The page that answers owns the next run."""
        assert self._scene
        progress.print(f"Waiting for the page: {' or '.join(choices)}.")
        helm = self.helm = Helm(self._scene.robot, self._scene.clock, self._labels)
        question = self._question = _Question(next(self._question_numbers), text, choices)
        try:
            while not (question.answer or helm.is_stopped or give_up()):
                self._scene.wait(_GLANCE_S)
        finally:
            self._question = None
        return None if helm.is_stopped else question.answer

    def run(
        self,
        runtime: Runtime,
        seconds: float,
        until: Callable[[Snapshot], object] | None = None,
        lessons: Lessons | None = None,
    ) -> Outcome:
        """As `runtime.run`, but obeying the pages."""
        helm = self.helm
        assert helm

        def is_over(snapshot: Snapshot) -> object:
            helm.require_contact(snapshot)
            return until and until(snapshot)

        self._seconds, self._outcome, self._lessons = seconds, None, lessons
        helm.take(runtime)
        try:
            self._outcome = runtime.run(seconds, is_over)
        finally:
            helm.runtime = self._lessons = None
        return self._outcome

    def _obey(self, message: Message) -> None:
        self._stopped_early |= message.action == "stop" and self.helm is None
        question, helm = self._question, self.helm
        if helm is None:
            return
        helm.obey(message)
        if message.action == "lesson" and (lessons := self._lessons):
            action = LESSON_KEYS.get(message.key)
            if action and action in lessons.offers and helm.claim(message):
                lessons.do(action)
        if message.action == "answer" and question and question.number == message.question:
            choice = dict(enumerate(question.choices)).get(message.choice)
            if choice and not question.answer and helm.claim(message):
                question.answer = choice

    def _describe(self) -> State:
        scene, helm, question, outcome = self._scene, self.helm, self._question, self._outcome
        if scene is None or helm is None:
            return {"title": self._title}
        glance, lessons = scene.glance(), self._lessons
        fault = glance.fault or (outcome.fault if outcome else None)
        is_lagging = helm.runtime and helm.can_drive and helm.is_lagging
        return {
            "title": self._title,
            "now_s": scene.clock.now(),
            **self._display.of_robot(scene.robot, glance),
            **self._display.of_run(helm.runtime),
            "seconds": self._seconds,
            "owner": helm.owner,
            "can_drive": helm.can_drive,
            "keys": DRIVING_KEYS,
            "labels": self._labels,
            "lesson": lessons and {"news": lessons.news, "offers": lessons.offers},
            "question": question and dict(vars(question)),
            "stopped_by": outcome and outcome.stopped_by,
            "fault": fault and fault.model_dump(),
            "warning": _LAGGING if is_lagging else self.warning(),
            "danger": self.danger,
        }
