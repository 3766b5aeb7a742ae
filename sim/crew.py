"""Shares jobs among threads."""

import math
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from numpy.typing import NDArray


class Crew:
    """The caller works too, and each thread helps itself to the next job: one takes a few
    milliseconds, beside which handing it to a sleeping thread is slow."""

    def __init__(self, threads: int) -> None:
        self._threads, self._helpers = threads, ThreadPoolExecutor(threads)

    def portions(self, items: NDArray[Any], most: int) -> list[NDArray[Any]]:
        """As few as give each thread the same number, with at most so many items in each."""
        count = min(len(items), self._threads * math.ceil(len(items) / most / self._threads))
        return [
            items[n * len(items) // count : (n + 1) * len(items) // count] for n in range(count)
        ]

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
