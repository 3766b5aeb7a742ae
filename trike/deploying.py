"""Running a Netlist on an open robot, for `trike deploy` and for trials."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from controller.documents import unused_folder
from controller.netlist import Netlist
from deploy.log import Log
from deploy.pilots import NetlistPilot
from deploy.preflight import prepare_camera
from deploy.rig import Rig
from deploy.runtime import Outcome, Runtime
from robot.recordings.log import netlist_file
from trike import running
from trike.familiarity import recogniser
from trike.lookout import Lookout
from trike.teaching.classroom import Classroom
from trike.terminal import progress

_NEWS_POLL_S = 0.2


class Deployment:
    """Compiles when it is made, so make it before the robot is opened."""

    def __init__(self, netlist: Netlist, source: Path) -> None:
        self.netlist = netlist
        self.pilot = NetlistPilot(netlist)
        self.lookout = Lookout(recogniser(netlist, source))
        self.taught_file: Path | None = None  # Of the last run.

    def ready_camera(self, rig: Rig) -> None:
        if unrestored := prepare_camera(rig, self.netlist, self.lookout.look_before_arming):
            progress.print(f"warning: not as in the recordings: camera {', '.join(unrestored)}")

    def run(
        self,
        rig: Rig,
        seconds: float,
        folder: Path,
        *,
        dry_run: bool = False,
        teach: bool = False,
        afresh: bool = True,
    ) -> tuple[Outcome, Log]:
        """Unless `afresh`, the neurons keep their state from the run before."""
        if afresh:
            self.pilot.reset()
        with rig.open_log(folder, "deploy", self.pilot.netlist_hash, dry_run=dry_run) as log:
            self.netlist.save(netlist_file(log.folder))
            runtime = Runtime(rig, self.pilot, log, dry_run=dry_run)
            classroom = Classroom(self.pilot, rig.robot, log.folder)
            lessons = classroom if teach else None
            with (
                closing(classroom),
                _telling_news(classroom, rig),
                running.obeying_keys(runtime, rig, lessons=lessons),
                self.lookout.watching(runtime, rig),
            ):
                outcome = running.run_attended(runtime, seconds, classroom.note, lessons)
            self.taught_file = classroom.taught_file
            running.warn_of_danger(rig, outcome)
        return outcome, log


@contextmanager
def _telling_news(classroom: Classroom, rig: Rig) -> Iterator[None]:
    """Apart from the keys and the pages, which a stalled terminal must not hold up."""
    told = classroom.news

    def tell() -> None:
        nonlocal told
        if (news := classroom.news) != told:
            told = news
            with suppress(OSError):  # The terminal may have gone.
                progress.print(news)

    stop = rig.clock.every(_NEWS_POLL_S, tell)
    try:
        yield
    finally:
        stop()


def new_log_folder() -> Path:
    return unused_folder(Path("logs"), f"{datetime.now():%Y-%m-%d-%H%M%S}")
