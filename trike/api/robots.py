"""`trike evolve` and `trike evaluate`, as functions."""

from collections.abc import Callable, Sequence
from pathlib import Path

from controller.documents import BadInputError, claim_folder
from evolve.checkpoint import Status
from evolve.job import Job
from evolve.run import FINAL_TRIALS, Finished, Result, run_job
from robot.recordings import open_recording
from trike.api.arguments import PathLike, require_count
from trike.exam import Exam
from trike.limits import MAX_TRIALS
from trike.order import Order


def evolve(
    *recordings: PathLike,
    out: PathLike,
    schedule: PathLike | None = None,
    retina: str | None = None,
    until: str | None = None,
    start_from: PathLike | None = None,
    after: str | None = None,
    robot: PathLike | None = None,
    seed: int | None = None,
    resume: bool = False,
    show: Callable[[Status], None] = lambda status: None,
) -> Finished:
    """Grow a robot's Netlist in the folder `out`. Arguments are the command's options, with
    `start_from` for `--from`; `show` is called with the progress of each search."""
    folder = Path(out)
    require_count("seed", seed or 0, least=0)
    if after is not None and start_from is None:
        raise BadInputError("after: needs start_from, the Netlist to grow on from")
    if not resume:
        claim_folder(folder, "choose a new folder, or carry on its run with resume=True")
    elif not folder.is_dir():
        raise BadInputError(f"{folder}: is no folder, so there is no run to resume")
    opened = [open_recording(Path(path)) for path in recordings]
    order = Order(
        opened, _text(schedule), retina, _path(start_from), after, _path(robot), seed, None, until
    )
    if not isinstance(job := order.work_in(folder), Job):
        raise BadInputError(f"{folder}: holds several seeds; carry on with `trike evolve --resume`")
    return run_job(job, folder, until, show)


def evaluate(
    netlist_file: PathLike,
    *stages: str,
    trials: int = FINAL_TRIALS,
    schedule: PathLike | None = None,
    recordings: Sequence[PathLike] = (),
    robot: PathLike | None = None,
    seed: int = 0,
) -> dict[str, Result]:
    """Score a robot's Netlist in the simulator, on trials that it has not seen. Whatever is not
    named is the Netlist's own."""
    require_count("trials", trials, most=MAX_TRIALS)
    require_count("seed", seed, least=0)
    paths = [Path(path) for path in recordings]
    exam = Exam.prepare(Path(netlist_file), _text(schedule), stages, paths, _path(robot), seed)
    return exam.in_simulator(trials)


def _path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)


def _text(name_or_file: PathLike | None) -> str | None:
    return None if name_or_file is None else str(Path(name_or_file))
