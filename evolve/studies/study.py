"""A study is a set of independent runs. Each is saved as it ends, so a kill loses little."""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from controller.documents import BadInputError, Versioned, blaming, write_atomically
from controller.netlist import Netlist
from evolve.cluster import spread

SETTINGS_FILE = "study.json"
UNEVOLVED_A_RUN = 5

Measures = dict[str, float]


class Settings(Versioned):
    name: str
    runs: PositiveInt  # of each condition
    generations: PositiveInt
    seed: NonNegativeInt


class Run(NamedTuple):
    condition: str
    number: int
    generations: int
    seed: int

    def stream(self, purpose: str) -> np.random.Generator:
        words = (zlib.crc32(word.encode()) for word in (self.condition, purpose))
        return np.random.default_rng([self.seed, self.number, *words])


class Outcome(Versioned):
    solved: bool
    generations: int  # until it was solved, or all that it had
    score: float  # on trials that evolution never used
    measures: Measures  # of the evolved network; always has "modularity"
    unevolved: Measures  # the same, as means over random genotypes
    best_fitness: tuple[float, ...]  # in each generation


@dataclass(frozen=True)
class Study:
    conditions: tuple[str, ...]
    contrasts: tuple[tuple[str, str], ...]  # the pairs of conditions to test
    runs: int
    generations: int
    perform: Callable[[Run], tuple[Outcome, Netlist]]
    paper: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # [figure][condition]
    # Experiments without evolution: rows of a table, given a seed.
    circuits: Callable[[int], list[dict[str, Any]]] = lambda seed: []


def mean_measures(samples: Sequence[Measures]) -> Measures:
    return {name: float(np.mean([sample[name] for sample in samples])) for name in samples[0]}


def conduct(
    study: Study, settings: Settings, folder: Path, scheduler: str | None
) -> Iterator[tuple[Run, Outcome]]:
    """Every run: first those that the folder has, and then the rest as they finish."""
    write_atomically(folder / SETTINGS_FILE, settings.model_dump_json())
    for name in ("runs", "netlists"):
        with blaming(folder / name):
            (folder / name).mkdir(exist_ok=True)
    waiting = []
    for number in range(1, settings.runs + 1):
        for condition in study.conditions:
            run = Run(condition, number, settings.generations, settings.seed)
            if (path := folder / "runs" / _file_name(run)).exists():
                yield run, _read_outcome(path)
            else:
                waiting.append(run)
    for index, (outcome, netlist) in spread(study.perform, waiting, scheduler):
        run = waiting[index]
        netlist.save(folder / "netlists" / _file_name(run))
        write_atomically(folder / "runs" / _file_name(run), outcome.model_dump_json())
        yield run, outcome


def _read_outcome(path: Path) -> Outcome:
    try:
        return Outcome.read_json(path)
    except BadInputError as error:
        raise BadInputError(f"{error}; delete it to have that run done again") from None


def _file_name(run: Run) -> str:
    return f"{run.condition}-{run.number:02}.json"
