"""The report's figures, all from trials or frames that neither evolution nor selection used."""

import math
from typing import NamedTuple

import numpy as np

from evolve.lessons import ACTIONS, NO_TARGET, Lessons
from evolve.run import Result, final_results
from sim.scoring import Outcome
from trike.report.parts import Cell, Table
from trike.report.run_folder import RunFolder

Z_95 = 1.959964
RATED_CYCLES_PER_MINUTE = 30


class Estimate(NamedTuple):
    success: float
    trials: int
    low: float
    high: float


def wilson(result: Result, independent_trials: int | None = None) -> Estimate:
    share, count = result
    weight = Z_95**2 / (independent_trials or count)
    middle = (share + weight / 2) / (1 + weight)
    half = math.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return Estimate(
        share, count, max(min(middle - half, share), 0), min(max(middle + half, share), 1)
    )


def mean_of(estimates: list[Estimate]) -> Estimate:
    """Of independent shares: their distances to their limits add as squares."""
    shares, counts, lows, highs = np.array(estimates).T
    below, above = (math.hypot(*(shares - limits)) / len(shares) for limits in (lows, highs))
    mean = float(shares.mean())
    return Estimate(mean, int(counts.sum()), mean - below, mean + above)


def as_modules_were_added(run: RunFolder, trials: int) -> list[dict[str, Result]]:
    """Every stage's result with no module, with the first, with the first two, and so on."""
    modules = run.netlist.modules
    netlists = (
        run.netlist.replace(fixed=modules[:n], newest=None) for n in range(len(modules) + 1)
    )
    return [final_results(run.problem, netlist, run.stages, trials) for netlist in netlists]


def by_action(run: RunFolder, lessons: Lessons) -> dict[str, Estimate]:
    """An imitation's accuracy on each action's frames, with the other frames still shown to it."""
    estimates = {}
    for code, action in enumerate(ACTIONS):
        if any(code in lesson.targets for lesson in lessons.unseen):
            unseen = tuple(
                one.replace(targets=np.where(one.targets == code, one.targets, NO_TARGET))
                for one in lessons.unseen
            )
            problem = run.job.replace(lessons=lessons.replace(unseen=unseen)).problem()
            (result,) = final_results(problem, run.netlist, run.stages, 1).values()
            estimates[action] = wilson(result)
    return estimates


def success_table(heading: str, estimates: dict[str, Estimate], counted: str) -> Table:
    columns = (heading, "success", counted, "95% low", "95% high")
    return Table(
        columns, [(name, e.success, e.trials, e.low, e.high) for name, e in estimates.items()]
    )


def kept_table(run: RunFolder, results: list[dict[str, Result]]) -> Table:
    names = ["(no module)", *(module.name for module in run.netlist.modules)]
    rows: list[tuple[Cell, ...]] = [
        (name, *(result.success for result in row.values()))
        for name, row in zip(names, results, strict=True)
    ]
    return Table(("after module", *run.stages), rows)


def history_table(run: RunFolder) -> Table:
    """A row for each stage at each check. Generations are counted from the start of the run."""
    rows, before, last = [], 0, None
    for check in run.growth.history:
        if last and (last.stage != check.stage or check.generation < last.generation):
            before += last.generation
        last, size = check, (check.frozen_neurons, check.module_size)
        rows += [
            (before + check.generation, check.stage, *size, stage, check.fitness[stage], success)
            for stage, success in check.success.items()
        ]
    columns = ("generation", "growing for", "frozen neurons", "new neurons", "stage")
    return Table((*columns, "fitness", "success"), rows)


def modules_table(run: RunFolder) -> Table:
    inputs = set(run.netlist.inputs)
    rows = []
    for module in run.netlist.modules:
        read = sorted({c.source.split(".")[0] for c in module.connections if c.source in inputs})
        sizes = len(module.neurons), len(module.connections), module.updates_per_tick
        rows.append((module.name, module.stage, *sizes, ", ".join(read)))
    return Table(("module", "stage", "neurons", "connections", "updates a tick", "reads"), rows)


def connections_table(run: RunFolder) -> Table:
    rows = [
        (module.name, link.source, link.target, link.port, link.weight, link.delay_ticks)
        for module in run.netlist.modules
        for link in module.connections
    ]
    return Table(("module", "source", "target", "port", "weight", "delay in ticks"), rows)


def wear_table(outcomes: dict[str, Outcome]) -> Table:
    rows = [
        (
            stage,
            *np.percentile(outcome.cycles_per_minute, [50, 95, 100]).tolist(),
            float((outcome.cycles_per_minute > RATED_CYCLES_PER_MINUTE).mean()),
        )
        for stage, outcome in outcomes.items()
    ]
    return Table(("stage", "median", "95th percentile", "most", "share over the rating"), rows)
