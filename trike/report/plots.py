"""The report's plots. Make them within `plain_plots`."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from sim.scoring import Outcome
from trike.report.parts import Table, label
from trike.report.scores import RATED_CYCLES_PER_MINUTE, Estimate

WIDTH_INCHES, ROW_INCHES = 9.5, 0.36
MOST_LEVEL_HEADINGS = 5
_HELD: dict[str, Any] = {"marker": ".", "markersize": 4, "drawstyle": "steps-post"}


def success_plot(estimates: dict[str, Estimate], marks: list[float], mark_name: str) -> Figure:
    figure = _figure(len(estimates))
    axes = figure.subplots()
    shares, _, lows, highs = np.array(list(estimates.values())).T
    axes.errorbar(
        shares, range(len(shares)), xerr=[shares - lows, highs - shares], fmt="o", capsize=4
    )
    edges = np.arange(len(shares) + 1) - 0.5
    axes.stairs(marks, edges, orientation="horizontal", baseline=None, color="0.5", linestyle="--")
    axes.set_yticks(range(len(shares)), map(label, estimates))
    axes.set(xlim=(-0.02, 1.02), ylim=(len(shares) - 0.5, -0.5))
    axes.set_xlabel(f"success, with its 95% interval; dashed: {mark_name}")
    return figure


def history_plot(history: Table) -> Figure:
    generation, growing_for, frozen, new, stage, fitness, success = map(
        np.array, zip(*history.rows, strict=True)
    )
    figure = Figure((WIDTH_INCHES, 6.5), layout="constrained")
    upper, middle, lower = figure.subplots(3, sharex=True, height_ratios=[3, 3, 2])
    names = list(dict.fromkeys(stage.tolist()))
    for name in names:
        for axes, values in ((upper, fitness), (middle, success)):
            axes.plot(generation[stage == name], values[stage == name], **_HELD)
    figure.legend(upper.lines, list(map(label, names)), loc="outside right upper")
    for name in dict.fromkeys(growing_for.tolist()):
        for axes in (upper, middle, lower):
            axes.axvline(generation[growing_for == name][0], color="0.8", linewidth=0.8, zorder=0)
    lower.fill_between(generation, frozen + new, step="post", color="0.82", label="evolving")
    lower.fill_between(generation, frozen, step="post", color="0.45", label="frozen")
    lower.legend(loc="lower left", bbox_to_anchor=(0, 0.97), ncols=2, borderaxespad=0)
    lower.locator_params(integer=True, nbins=6)
    upper.set(ylabel="fitness")
    middle.set(ylabel="success")
    lower.set(ylabel="neurons", xlabel="generation; a grey line starts a stage", ylim=0)
    return figure


def kept_plot(kept: Table, grown_for: list[int]) -> Figure:
    """`grown_for` holds, for each row, the index of the stage that its module was grown for."""
    values = np.array([row[1:] for row in kept.rows], float)
    rows, columns = values.shape
    slanted = columns > MOST_LEVEL_HEADINGS
    size = 2.5 + (0.7 if slanted else 1.3) * columns, 0.7 + 0.6 * slanted + ROW_INCHES * rows
    figure = Figure(size, layout="constrained")
    axes = figure.subplots()
    axes.pcolormesh(values, cmap="Greens", vmin=0, vmax=1.7, edgecolors="white")
    for (row, column), value in np.ndenumerate(values):
        weight = "bold" if column == grown_for[row] else "normal"
        axes.text(column + 0.5, row + 0.5, f"{value:.2f}", ha="center", va="center", weight=weight)
    axes.set_xticks(np.arange(columns) + 0.5, [label(name, 14) for name in kept.columns[1:]])
    axes.set_yticks(np.arange(rows) + 0.5, [label(str(row[0])) for row in kept.rows])
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    if slanted:
        for heading in axes.get_xticklabels():
            heading.set(rotation=35, ha="left", rotation_mode="anchor")
    axes.set(ylim=(rows, 0), frame_on=False)
    return figure


def wear_plot(outcomes: dict[str, Outcome]) -> Figure:
    figure = _figure(len(outcomes))
    axes = figure.subplots()
    for row, outcome in enumerate(outcomes.values()):
        rates = np.percentile(outcome.cycles_per_minute, [0, 25, 50, 75, 100])
        axes.hlines([row, row], rates[[0, 1]], rates[[4, 3]], linewidths=[1, 9])
        axes.plot(rates[2], row, "|", color="black", markersize=14)
    axes.axvline(RATED_CYCLES_PER_MINUTE, color="0.5", linestyle="--")
    axes.set_yticks(range(len(outcomes)), map(label, outcomes))
    axes.set(xlim=0, ylim=(len(outcomes) - 0.5, -0.5))
    axes.set_xlabel("cycles a minute: range, middle half and median; dashed: the rating")
    return figure


def _figure(rows: int) -> Figure:
    return Figure((WIDTH_INCHES, 0.8 + ROW_INCHES * rows), layout="constrained")
