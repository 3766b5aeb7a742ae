"""A study's results as tables, CSV files and plots."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from rich import box
from rich.table import Table

from controller.documents import blaming, write_atomically
from evolve.studies.study import Study
from evolve.studies.summary import Outcomes
from trike.report.parts import plain_plots

Rows = Sequence[Mapping[str, Any]]


def run_rows(outcomes: Outcomes) -> Rows:
    return [
        {"condition": condition, "run": number}
        | outcome.model_dump(include={"solved", "generations", "score"})
        | outcome.measures
        | {f"unevolved_{name}": value for name, value in outcome.unevolved.items()}
        for condition, runs in outcomes.items()
        for number, outcome in enumerate(runs, 1)
    ]


def comparison_rows(study: Study, conditions: Mapping[str, Mapping[str, Any]]) -> Rows:
    """Our figures for each condition, with the paper's beside them."""
    ours = {condition: dict(_figures(summary)) for condition, summary in conditions.items()}
    rows = []
    for figure in dict.fromkeys(name for figures in ours.values() for name in figures):
        row = {"figure": figure}
        for condition, figures in ours.items():
            row[condition] = figures.get(figure, "")
            if study.paper:
                row[f"{condition}, paper"] = study.paper.get(figure, {}).get(condition, "")
        rows.append(row)
    return rows


def save_csv(rows: Rows, path: Path) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    write_atomically(path, text.getvalue())


def as_table(rows: Rows) -> Table:
    table = Table(*rows[0], box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(f"{v:.3g}" if isinstance(v, float) else str(v) for v in row.values()))
    return table


@plain_plots()
def save_plots(outcomes: Outcomes, folder: Path) -> None:
    figure = Figure((7, 4), layout="constrained")
    _plot_fitness(figure.subplots(), outcomes)
    with blaming(folder / "fitness.png"):
        figure.savefig(folder / "fitness.png", dpi=120)
    names = [name for name in next(iter(outcomes.values()))[0].measures if "modularity" in name]
    figure = Figure((max(3.5, 1.3 * len(outcomes)) * len(names) + 1.5, 4), layout="constrained")
    panels = figure.subplots(1, len(names), sharey=True, squeeze=False)[0]
    for axes, name in zip(panels, names, strict=True):
        _plot_measure(axes, outcomes, name)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")
    with blaming(folder / "modularity.png"):
        figure.savefig(folder / "modularity.png", dpi=120)


def _figures(summary: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield "solved", f"{summary['solved']} of {summary['runs']}"
    groups = {"": summary, ", solved runs": summary["among_solved"] or {}}
    for suffix, group in (groups | {", unevolved": summary["unevolved"]}).items():
        for name, value in group.items():
            if isinstance(value, float):
                yield name + suffix, f"{round(value, 3):g}"


def _plot_fitness(axes: Axes, outcomes: Outcomes) -> None:
    for condition, runs in outcomes.items():
        # A run that ended early keeps its last value.
        length = max(len(run.best_fitness) for run in runs)
        curves = [np.pad(r.best_fitness, (0, length - len(r.best_fitness)), "edge") for r in runs]
        low, median, high = np.percentile(curves, [25, 50, 75], axis=0)
        axes.plot(np.arange(1, length + 1), median, label=condition)
        axes.fill_between(np.arange(1, length + 1), low, high, alpha=0.2)
    axes.set(xlabel="generation", ylabel="best fitness: median and quartiles of the runs")
    axes.legend()


def _plot_measure(axes: Axes, outcomes: Outcomes, name: str) -> None:
    points: dict[str, list[tuple[float, float]]] = {"unevolved": [], "unsolved": [], "solved": []}
    for place, runs in enumerate(outcomes.values()):
        for run, offset in zip(runs, np.linspace(0.05, 0.3, len(runs)), strict=True):
            points["unevolved"].append((place - offset, run.unevolved[name]))
            points["solved" if run.solved else "unsolved"].append(
                (place + offset, run.measures[name])
            )
    for (label, places), colour in zip(points.items(), ("0.7", "C3", "C0"), strict=True):
        x, y = np.reshape(places, (-1, 2)).T
        axes.scatter(x, y, s=14, color=colour, label=label)
    axes.set_xticks(range(len(outcomes)), list(outcomes))
    axes.set_title(name.replace("_", " "))
