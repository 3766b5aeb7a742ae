"""Running a Netlist on an open robot, for `trike deploy` and for trials."""

from datetime import datetime
from pathlib import Path

from controller.documents import unused_folder
from controller.netlist import Netlist
from deploy.log import Log
from deploy.pilots import NetlistPilot
from deploy.preflight import prepare_camera
from deploy.rig import Rig
from deploy.runtime import Outcome, Runtime
from trike import running
from trike.familiarity import Lookout, recogniser
from trike.terminal import progress


class Deployment:
    """Compiles when it is made, so make it before the robot is opened."""

    def __init__(self, netlist: Netlist, source: Path) -> None:
        self.netlist = netlist
        self.pilot = NetlistPilot(netlist)
        self.lookout = Lookout(recogniser(netlist, source))

    def ready_camera(self, rig: Rig) -> None:
        if unrestored := prepare_camera(rig, self.netlist):
            progress.print(f"warning: not as in the recordings: camera {', '.join(unrestored)}")
        self.lookout.look_before_arming(rig)

    def run(
        self, rig: Rig, seconds: float, folder: Path, *, dry_run: bool = False
    ) -> tuple[Outcome, Log]:
        self.pilot.reset()
        with rig.open_log(folder, "deploy", self.pilot.netlist_hash) as log:
            self.netlist.save(log.folder / "netlist.json")
            runtime = Runtime(rig, self.pilot, log, dry_run=dry_run)
            with running.obeying_keys(runtime, rig), self.lookout.watching(runtime, rig):
                outcome = running.run_attended(runtime, seconds)
            running.warn_of_danger(rig, outcome)
        return outcome, log


def new_log_folder() -> Path:
    return unused_folder(Path("logs"), f"{datetime.now():%Y-%m-%d-%H%M%S}")
