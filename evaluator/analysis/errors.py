"""Why a method is worse: its lost IoU by kind of error, and the gap between two methods split likewise."""

import numpy as np
import pandas as pd

from evaluator.analysis.bootstrap import FEWEST_UNITS
from evaluator.analysis.resampling import resample
from evaluator.errors import InputError
from evaluator.metrics.error_kinds import KEYS, KINDS
from evaluator.results.results import Results

LABELS = {key: kind.label for key, kind in zip(KEYS, KINDS, strict=True)}


def error_shares(results: Results) -> pd.DataFrame:
    """A row per dataset and method: those two, n, n_expected, `iou` and the six kinds, which add up to 1."""
    metrics = list(map(results.metric, KEYS))
    rows = []
    for dataset, method in results.cells:
        scores = results.scores(dataset, method)
        if not len(scores.rows):
            continue
        shares = [scores.value(metric, results.view) for metric in metrics]
        has_pixels = any(seed.terms(metrics[0], results.view).any() for seed in results.seed_scores(dataset, method))
        # The kinds are cut at 0.5 whatever the view's threshold, so the IoU is taken from them too.
        iou = 1 - sum(shares) if has_pixels else np.nan
        rows.append([dataset, method, len(scores.rows), results.images.expected(dataset), iou, *shares])
    return pd.DataFrame(rows, columns=["dataset", "method", "n", "n_expected", "iou", *KEYS])


def error_gaps(results: Results, dataset: str, a: str, b: str) -> pd.DataFrame:
    """A row per `key`: how much more of its IoU A loses than B (`gap`), from `low` to `high`. They add up to B − A."""
    if a == b:
        raise InputError("Choose two different methods.")
    by_metric = resample(results, dataset, [a, b], list(map(results.metric, KEYS)))
    rows = []
    for metric, both in by_metric.items():
        gap = both[a] - both[b]
        ends = gap.interval() if len(gap.units) >= FEWEST_UNITS else (np.nan, np.nan)
        rows.append((dataset, metric.key, LABELS[metric.key], both[a].value, both[b].value, gap.value, *ends))
    return pd.DataFrame(rows, columns=["dataset", "key", "kind", "a", "b", "gap", "low", "high"])


def gaps_from(results: Results, baseline: str) -> pd.DataFrame:
    """`error_gaps` of every other method, on every dataset that it shares with the baseline."""
    both = results.only(methods=[*results.methods, baseline])
    parts = [
        error_gaps(both, dataset, method, baseline).assign(method=method)
        for dataset, method in results.cells
        if method != baseline and baseline in both.methods_on(dataset)
    ]
    if not parts:
        raise InputError(f"No other method has a dataset in common with {baseline}.")
    return pd.concat(parts, ignore_index=True)


def largest_part(gaps: pd.DataFrame, a: str, b: str) -> str:
    """One sentence on `error_gaps`, about whichever of the two labelled methods trails."""
    total = gaps.gap.sum()
    if not gaps.gap.any():
        return f"{a} and {b} lose the same to every kind of error."
    trailing, leading, sign = (a, b, 1) if total >= 0 else (b, a, -1)
    part = gaps.loc[(sign * gaps.gap).idxmax()]
    if np.isnan(part.low):
        doubt = f" (under {FEWEST_UNITS} images or groups, too few to judge)"
    else:
        doubt = " (which is within chance)" if part.low <= 0 <= part.high else ""
    meaning = KINDS[KEYS.index(part.key)].meaning
    return (
        f"{trailing} trails {leading} by {100 * abs(total):.1f} points of IoU, above all because it loses "
        f"{100 * abs(part.gap):.1f} more{doubt} to “{part.kind}”: {meaning}."
    )
