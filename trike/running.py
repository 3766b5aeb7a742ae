"""What the commands that open a robot share: its file, the terminal during a run, the ending."""

import io
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

import segno
from rich.live import Live
from rich.text import Text

from controller.documents import BadInputError
from controller.netlist import Netlist
from deploy.controls import Controls, Lessons
from deploy.keyboard import has_keyboard, open_keyboard
from deploy.log import Log
from deploy.rig import Rig
from deploy.runtime import Outcome, Runtime, Snapshot
from deploy.signals import on_stop_signals
from robot.wiring import MOTOR_WORDS
from trike.cockpit.address import Address
from trike.cockpit.cockpit import Cockpit
from trike.terminal import finish, progress

_KEYS_POLL_S = 0.02
_open_cockpit = ContextVar[Cockpit | None]("cockpit", default=None)


def require_duration(seconds: float | None) -> None:
    if seconds is not None and not 0 < seconds < math.inf:
        raise BadInputError(f"--seconds: must be a time above 0, not {seconds:g}")


@contextmanager
def open_cockpit(
    wanted: bool,
    at: str | None,
    title: str,
    netlist: Netlist | None = None,
    labels: Sequence[str] = (),
) -> Iterator[Cockpit | None]:
    """While it is open it attends every run, as the terminal does."""
    if not (wanted or at):
        yield None
        return
    cockpit = Cockpit(Address.read(at), title, netlist, labels)
    before = _open_cockpit.set(cockpit)
    try:
        announce(cockpit.link.address)
        yield cockpit
    finally:
        _open_cockpit.reset(before)
        cockpit.link.close()


def announce(address: Address) -> None:
    if not address.is_loopback:
        code = io.StringIO()
        segno.make_qr(address.url).terminal(code, compact=True)
        progress.print(code.getvalue(), style="bright_white on black")
        progress.print("warning: the cockpit is not encrypted; use it on a network that you trust")
    progress.print(f"Cockpit: {address.url}")


def run_attended(
    runtime: Runtime,
    seconds: float,
    until: Callable[[Snapshot], object] | None = None,
    lessons: Lessons | None = None,
) -> Outcome:
    """Run with a status line, drawn off the clock loop. A signal ends the run in good order."""
    status = Live(
        console=progress,
        get_renderable=lambda: _status(runtime.snapshot, seconds),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    with on_stop_signals(runtime.stop):
        status.start()
        try:
            if cockpit := _open_cockpit.get():
                return cockpit.run(runtime, seconds, until, lessons)
            return runtime.run(seconds, until)
        finally:
            with suppress(OSError):  # The terminal may have gone.
                status.stop()


@contextmanager
def obeying_keys(
    runtime: Runtime, rig: Rig, labels: Sequence[str] = (), lessons: Lessons | None = None
) -> Iterator[None]:
    """Let the keys drive, pause and end the run, if there is a terminal."""
    with ExitStack() as stack:
        if has_keyboard():
            controls = Controls(runtime, rig.clock, labels, lessons)
            read_keys = stack.enter_context(open_keyboard())

            def obey() -> None:
                for key in read_keys():
                    controls.press(key)

            stack.callback(rig.clock.every(_KEYS_POLL_S, obey))
            progress.print(controls.help)
        yield


def warn_of_danger(rig: Rig, outcome: Outcome) -> None:
    """Say at once if the board has not confirmed that its relays are open."""
    if outcome.relays_open:
        return
    expires_s, lost = rig.robot.board.facts.expires_s, outcome.stopped_by == "board-lost"
    if expires_s and (lost or outcome.stopped_by == "guardian-lost"):
        warning = f"The board is out of reach. Its own cut-off stops the motors in {expires_s:g} s."
    else:
        warning = "THE MOTORS MAY STILL BE RUNNING. Use the hand cut-off now. " + (
            "All-off will be written if the board is plugged in again within 10 minutes."
            if lost
            else "Then run `trike off`."
        )
    if cockpit := _open_cockpit.get():
        cockpit.danger = warning
    with suppress(OSError):
        progress.print(warning, style="bold red")


def finish_run(
    outcome: Outcome,
    logs: Sequence[Log],
    folder: Path,
    *,
    as_json: bool,
    needs_log: bool = False,
    more: Mapping[str, object] | None = None,
) -> None:
    """Report on a run once its logs are closed."""
    fault, dropped = outcome.fault, sum(log.images_dropped for log in logs)
    failure = next((log.failure for log in logs if log.failure), None)
    if fault:
        progress.print(f"fault: {fault.name}: {fault.detail}")
    if dropped:
        progress.print(f"warning: a slow or full disk dropped {dropped} images")
    if failure:
        progress.print(f"warning: the recording ends early: {failure}")
    summary = {
        "ticks": outcome.ticks,
        "stopped_by": outcome.stopped_by,
        "fault": fault and fault.model_dump(),
        "relays_open": outcome.relays_open,
        "recording": str(folder),
        "recording_failure": failure,
        "images_dropped": dropped,
        **(more or {}),
    }
    finish(
        summary,
        f"Stopped by {outcome.stopped_by} after {outcome.ticks} ticks. Recorded in {folder}",
        as_json=as_json,
        succeeded=outcome.relays_open and not fault and not (needs_log and failure),
    )


def _status(snapshot: Snapshot | None, seconds: float) -> Text:
    if snapshot is None:
        return Text()
    left, right = (MOTOR_WORDS[state] for state in snapshot.decision.wish)
    parts = [
        f"{snapshot.senses.time_s:.0f} of {seconds:g} s",
        "motors off" if snapshot.driver == "paused" else f"{snapshot.driver}: {left}, {right}",
        *(switch for switch, active in snapshot.senses.switches.items() if active),
        *([f"label: {snapshot.label}"] if snapshot.label else []),
    ]
    return Text("  |  ".join(parts))
