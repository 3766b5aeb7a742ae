"""Shares jobs among threads."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any


class Crew:
    """The caller works too, and each thread helps itself to the next job: a block takes about a
    millisecond, beside which handing it to a sleeping thread is slow."""

    def __init__(self, threads: int) -> None:
        self._threads, self._helpers = threads, ThreadPoolExecutor(threads)

    def work_through(self, work: Callable[..., None], jobs: Iterable[tuple[Any, ...]]) -> None:
        """`work(*job)` for each. After an error or Ctrl-C, no further job begins."""
        pile = list(jobs)
        waiting = iter(pile)

        def take_jobs() -> None:
            try:
                for job in waiting:
                    work(*job)
            finally:
                pile.clear()

        helping = [self._helpers.submit(take_jobs) for _ in pile[1 : self._threads]]
        try:
            take_jobs()
        finally:
            wait(helping)
        for helper in helping:
            helper.result()
