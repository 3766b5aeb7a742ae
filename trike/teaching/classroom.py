"""One deployment's lessons: what has been shown, what is on offer, and what has been accepted."""

import threading
from collections import deque
from pathlib import Path

from controller.documents import BadInputError
from deploy.controls import LessonAction
from deploy.pilots import NetlistPilot, Version
from deploy.runtime import Snapshot
from evolve.teaching.lesson import Learned
from robot.description import Robot
from robot.recordings import Tick
from robot.recordings.log import netlist_file
from trike.teaching.messages import Request
from trike.teaching.process import GrowingProcess

TICKS_REMEMBERED = 6000
INVITATION = "To teach a move, take over at a new thing and show it, a few times. Then Learn."


class Classroom:
    """The clock loop calls only `note`, which takes no lock. Any other thread may call `do`."""

    def __init__(self, pilot: NetlistPilot, robot: Robot, folder: Path) -> None:
        self.news = INVITATION
        self._pilot, self._robot, self._folder = pilot, robot, folder
        self._accepted = [pilot.version]
        self._ticks = deque[tuple[int, Tick]](maxlen=TICKS_REMEMBERED)
        # Takeovers up to `_settled_tick` have been learned or discarded.
        self._shown_tick = self._asked_tick = self._settled_tick = 0
        self._lessons = 0
        self._growing: GrowingProcess | None = None
        self._proposal: Version | None = None
        self._is_closed = False
        self._lock = threading.Lock()

    @property
    def offers(self) -> tuple[LessonAction, ...]:
        """What `do` would act on now."""
        if self._is_closed:
            return ()
        if self._proposal:
            return ("accept", "discard")
        if self._growing:
            return ("discard",)
        undo: tuple[LessonAction, ...] = ("undo",) if len(self._accepted) > 1 else ()
        return ("learn", "discard", *undo) if self._shown_tick > self._settled_tick else undo

    @property
    def taught_file(self) -> Path | None:
        """Of the Netlist with every lesson that was accepted and not undone."""
        number = self._accepted[-1].number
        return netlist_file(self._folder, number) if number else None

    def note(self, snapshot: Snapshot) -> None:
        senses, (wish, grid, _) = snapshot.senses, snapshot.decision
        is_shown = snapshot.driver == "person" and any(wish)
        if is_shown:
            grid = self._pilot.brain.retina.shrink(senses.frame.image)
            self._shown_tick = snapshot.ticks
        if grid is not None:
            sensed = {"time_s": senses.time_s, "switches": senses.switches, "retina": grid}
            tick = Tick.model_validate({**sensed, "driver": snapshot.driver, "wish": wish})
            self._ticks.append((snapshot.ticks, tick))

    def do(self, action: LessonAction) -> None:
        acts = {
            "learn": self._learn,
            "accept": self._accept,
            "discard": self._discard,
            "undo": self._undo,
        }
        with self._lock:
            if action in self.offers:
                acts[action]()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._stop_growing()

    def _learn(self) -> None:
        self._asked_tick = self._shown_tick
        ticks = tuple(
            tick
            for number, tick in self._ticks.copy()
            if tick.driver == "netlist" or number > self._settled_tick
        )
        self._lessons += 1
        netlist, number = self._accepted[-1].netlist, self._lessons
        request = Request(netlist=netlist, robot=self._robot, ticks=ticks, seed=number)
        try:
            self._growing = GrowingProcess()
        except OSError as error:
            self.news = f"Nothing was learned. The growing process did not start: {error}"
            return
        self.news = "Growing a module. The robot can drive on meanwhile."
        threading.Thread(target=self._await, args=[self._growing, request, number]).start()

    def _await(self, process: GrowingProcess, request: Request, number: int) -> None:
        reply, proposal = process.ask(request), None
        news = f"Nothing was learned. {reply.refusal}"
        if learned := reply.learned:
            try:
                learned.netlist.save(netlist_file(self._folder, number))
                proposal, news = Version.of(learned.netlist, number), _account(learned)
            except BadInputError as error:
                news = f"The module could not be saved, so cannot be used. {error}"
        with self._lock:
            if self._growing is process:
                self._proposal, self._growing = proposal, None
                self.news = news

    def _accept(self) -> None:
        assert self._proposal
        self._accepted.append(self._proposal)
        self._pilot.swap(self._proposal)
        self._settled_tick, self._proposal = self._asked_tick, None
        self.news = f"The module has joined the Netlist, which is saved as {self.taught_file}"

    def _discard(self) -> None:
        self._stop_growing()
        self._settled_tick, self._proposal = self._shown_tick, None
        self.news = "What you showed is forgotten."

    def _undo(self) -> None:
        self._accepted.pop()
        self._pilot.swap(self._accepted[-1])
        self.news = "The last module is taken out again."

    def _stop_growing(self) -> None:
        if self._growing:
            self._growing.kill()
        self._growing = None


def _account(learned: Learned) -> str:
    changes = [f"{name} {old:.1%} to {new:.1%}" for name, (old, new) in learned.stages.items()]
    check = ", ".join(changes) or "none, so nothing was checked"
    return (
        f"A module is ready. Takeovers used: {learned.moves}. Agreement: {learned.agreement:.0%}. "
        f"Earlier stages in the simulator: {check}. Accept it?"
    )
