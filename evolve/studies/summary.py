"""What a study's runs add up to: figures for each condition, and significance tests."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

from evolve.studies.study import Outcome, Study, mean_measures

Outcomes = Mapping[str, Sequence[Outcome]]  # for each condition


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    solved = [outcome for outcome in outcomes if outcome.solved]
    among_solved = None
    if solved:
        generations = float(np.median([outcome.generations for outcome in solved]))
        among_solved = _means(solved) | {"median_generations": generations}
    return {
        "runs": len(outcomes),
        "solved": len(solved),
        **_means(outcomes),
        "among_solved": among_solved,
        "unevolved": mean_measures([outcome.unevolved for outcome in outcomes]),
    }


def significance(study: Study, outcomes: Outcomes) -> list[dict[str, Any]]:
    """Two-sided, and not corrected for their number. A test that lacks the data is left out."""
    rows = []
    for one, other in study.contrasts:
        for figure, test, p in _compare(outcomes[one], outcomes[other]):
            if p is not None:
                rows.append({"one": one, "other": other, "figure": figure, "test": test, "p": p})
    return rows


def _means(outcomes: Sequence[Outcome]) -> dict[str, float]:
    return mean_measures([{"score": outcome.score} | outcome.measures for outcome in outcomes])


def _compare(*pair: Sequence[Outcome]) -> list[tuple[str, str, float | None]]:
    solved = [[outcome for outcome in side if outcome.solved] for side in pair]
    counts = [[len(some), len(side) - len(some)] for some, side in zip(solved, pair, strict=True)]
    # An unsolved run ranks as slower than any solved one.
    generations = [[o.generations if o.solved else np.inf for o in side] for side in pair]
    tests = [
        ("solved", "Fisher exact", float(stats.fisher_exact(np.array(counts)).pvalue)),
        ("generations", "Mann-Whitney", _ranks(*generations)),
        ("score", "Mann-Whitney", _ranks(*([o.score for o in side] for side in pair))),
    ]
    for name in pair[0][0].measures:
        samples = {
            name: [[o.measures[name] for o in side] for side in pair],
            f"{name}, solved runs": [[o.measures[name] for o in side] for side in solved],
            f"{name}, unevolved": [[o.unevolved[name] for o in side] for side in pair],
        }
        tests += [(figure, "Welch t", _welch(*sides)) for figure, sides in samples.items()]
    return tests


def _ranks(one: Sequence[float], other: Sequence[float]) -> float | None:
    return float(stats.mannwhitneyu(one, other).pvalue) if len({*one, *other}) > 1 else None


def _welch(*pair: Sequence[float]) -> float | None:
    if min(map(len, pair)) < 2 or not any(np.ptp(side) for side in pair):
        return None
    one, other = ((float(np.mean(side)), float(np.std(side, ddof=1)), len(side)) for side in pair)
    return float(stats.ttest_ind_from_stats(*one, *other, equal_var=False).pvalue)
