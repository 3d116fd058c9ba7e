"""How sure a ranking is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evaluator.analysis.bootstrap import FEWEST_UNITS, Units
from evaluator.metrics.registry import Metric
from evaluator.results.results import Results


@dataclass(frozen=True)
class Standing:
    low: float
    high: float
    like_the_best: bool  # The interval of its difference from the best method includes 0.


def _whole_methods(results: Results, dataset: str) -> list[str]:
    return [method for method in results.methods_on(dataset) if results.is_whole(dataset, method)]


def standings(results: Results, dataset: str, keys: Sequence[str]) -> dict[tuple[str, str], Standing]:
    """By (method, key), for the methods that have every image, if there are images enough."""
    methods = _whole_methods(results, dataset)
    if not methods:
        return {}
    cut, scores = results.view.cut, results.scores(dataset, methods[0])
    known: dict[Metric, dict[str, Standing]] = {
        metric: scores.remember(("standings", *methods, metric.key, cut.as_it_affects(metric)), dict)
        for metric in map(results.metric, keys)
        if metric.has_per_image
    }
    for metric, own in _standings(results, dataset, methods, [m for m in known if not known[m]]).items():
        known[metric].update(own)
    return {(method, metric.key): one for metric, own in known.items() for method, one in own.items()}


def _standings(
    results: Results, dataset: str, methods: list[str], metrics: list[Metric]
) -> dict[Metric, dict[str, Standing]]:
    cut = results.view.cut
    # Metrics that are defined on the same images are resampled in one go.
    batches: dict[bytes, dict[Metric, np.ndarray]] = {}
    for metric in metrics:
        values = np.column_stack([results.scores(dataset, m).per_image(metric, cut) for m in methods])
        batches.setdefault(np.isnan(values).any(axis=1).tobytes(), {})[metric] = values
    found: dict[Metric, dict[str, Standing]] = {metric: {} for metric in metrics}
    for undefined, batch in batches.items():
        defined = ~np.frombuffer(undefined, np.bool_)
        rows, values = results.rows(dataset, methods[0])[defined], np.hstack(list(batch.values()))[defined]
        units = Units.in_view(results, dataset, rows, values)
        if len(units) < FEWEST_UNITS:
            continue
        parts = np.hsplit(units.means, len(batch)), np.hsplit(units.resample(), len(batch))
        for metric, means, resampled in zip(batch, *parts, strict=True):
            best = int(np.argmax(metric.sign * means))
            own, (behind, ahead) = units.interval(resampled), units.interval(resampled - resampled[:, [best]])
            for index, method in enumerate(methods):
                is_close = index != best and behind[index] <= 1e-12 and ahead[index] >= -1e-12
                found[metric][method] = Standing(own[0, index], own[1, index], bool(is_close))
    return found


def rank_frequencies(results: Results, dataset: str, key: str) -> pd.DataFrame:
    """How often each whole method (row, best first) takes each rank (column) under resampling.

    Tied methods share their ranks equally.
    """
    methods = _whole_methods(results, dataset)
    matrix = results.matrix(dataset, key)[methods].dropna()
    if matrix.empty:
        return pd.DataFrame()
    units = Units.in_view(results, dataset, matrix.index.to_numpy(), results.metric(key).sign * matrix.to_numpy())
    means = np.round(units.resample(), 12)
    above = (means[:, None, :] > means[:, :, None]).sum(axis=2)[..., None]
    level = (means[:, None, :] == means[:, :, None]).sum(axis=2)[..., None]
    ranks = np.arange(len(methods))
    shares = (((ranks >= above) & (ranks < above + level)) / level).mean(axis=0)
    return pd.DataFrame(shares, index=methods, columns=ranks + 1).iloc[np.argsort(-units.means, kind="stable")]
