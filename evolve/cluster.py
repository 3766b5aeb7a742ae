"""Independent pieces of work, spread over this computer's cores or over a Dask cluster.

A function must be importable by its name, and must not rely on any file.
"""

import functools
import hashlib
import importlib.util
import logging
import multiprocessing
import os
import shlex
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import AbstractContextManager, contextmanager
from importlib.metadata import version
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, TypeVar

from controller.documents import BadInputError

ANSWER_S, FIRST_WORKER_S = 5.0, 15.0  # how long a scheduler is given for each
DASK = "dask[distributed]>=2024.8"
COMPUTING_PACKAGES = ("controller", "robot", "sim", "evolve")

Argument = TypeVar("Argument")
Result = TypeVar("Result")
Submit = Callable[..., futures.Future[Any]]  # takes a function and its arguments


def spread(
    function: Callable[[Argument], Result], arguments: Iterable[Argument], scheduler: str | None
) -> Iterator[tuple[int, Result]]:
    """Each argument's index and result, as they finish. Closing the iterator drops the rest."""
    if not (arguments := list(arguments)):
        return
    with workers(scheduler) as submit:
        indices = {submit(function, argument): index for index, argument in enumerate(arguments)}
        for future in futures.as_completed(indices):
            yield indices.pop(future), future.result()


def workers(scheduler: str | None) -> AbstractContextManager[Submit]:
    """A process for each core or, given the address of a Dask scheduler, its workers."""
    return _processes() if scheduler is None else _cluster(scheduler)


@contextmanager
def _processes() -> Iterator[Submit]:
    context = multiprocessing.get_context("spawn")
    lifeline, our_end = context.Pipe(duplex=False)
    with futures.ProcessPoolExecutor(None, context, _live_by, (lifeline,)) as pool, our_end:
        yield pool.submit


def _live_by(lifeline: Connection) -> None:
    """A process ends as soon as its parent lets go of the other end, or is killed."""

    def watch() -> None:
        wait([lifeline])
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Submit]:
    if importlib.util.find_spec("distributed") is None:
        cure = shlex.join([sys.executable, "-m", "pip", "install", DASK])
        raise BadInputError(f"--scheduler: needs Dask; add it with: {cure}")
    from distributed import Client, KilledWorker

    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it logs what it raises
    where = f"--scheduler {address}"
    try:
        client = Client(address, timeout=ANSWER_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BadInputError(f"{where}: no Dask scheduler answers there: {error}") from None
    with client:
        _inspect(client, where)
        try:
            # A worker may join at any time, so each piece of work checks again.
            yield functools.partial(client.get_executor(pure=False).submit, _as_release, _release())
        except KilledWorker:
            raise BadInputError(f"{where}: the same work killed several workers in turn") from None
        except futures.CancelledError:
            raise BadInputError(
                f"{where}: the scheduler was lost; carry on with --resume"
            ) from None


def _inspect(client: Any, where: str) -> None:
    try:
        client.wait_for_workers(1, timeout=FIRST_WORKER_S)
    except TimeoutError:
        raise BadInputError(f"{where}: has no workers; start some with `dask worker`") from None
    for worker, release in client.run(_release, on_error="return").items():
        if release != _release() and not isinstance(release, OSError):  # or it has just left
            found = release if isinstance(release, str) else f"no such trike ({release})"
            raise BadInputError(f"{where}: worker {worker} has {found}, but this is {_release()}")


def _as_release(release: str, function: Callable[..., Result], *arguments: object) -> Result:
    if release != _release():
        raise BadInputError(f"--scheduler: a worker has {_release()}, but this is {release}")
    return function(*arguments)


@functools.cache
def _release() -> str:
    """Two checkouts may share a version number, so the source counts too."""
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    sources = (path for name in COMPUTING_PACKAGES for path in (root / name).rglob("*.py"))
    for text in sorted(path.read_text(encoding="utf-8") for path in sources):
        digest.update(text.encode())
    return f"trike {version('trike')} (source {digest.hexdigest()[:8]})"
