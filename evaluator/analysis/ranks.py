"""How sure a ranking is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evaluator.analysis.bootstrap import FEWEST_UNITS, Units
from evaluator.metrics.metric import Metric
from evaluator.metrics.scores import arithmetic_of
from evaluator.results.frames import images_by_methods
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
    # They are kept with the first method's scores, which live as long as this selection of images is in use.
    memo = results.scores(dataset, methods[0]).memo
    by_metric: dict[Metric, dict[str, Standing]] = {
        metric: memo.get(("standings", *methods, metric.key, arithmetic_of(metric, results.view)), dict)
        for metric in map(results.metric, keys)
        if metric.has_per_image
    }
    new_metrics = [metric for metric, known in by_metric.items() if not known]
    for metric, by_method in _standings(results, dataset, methods, new_metrics).items():
        by_metric[metric].update(by_method)
    return {
        (method, metric.key): standing
        for metric, by_method in by_metric.items()
        for method, standing in by_method.items()
    }


def _from_resamples(units: Units, means: np.ndarray, resampled: np.ndarray, metric: Metric) -> list[Standing]:
    """`means` and `resampled` have a column for each method."""
    best = int(np.argmax(metric.sign * means))
    lows, highs = units.interval(resampled)
    gap_lows, gap_highs = units.interval(resampled - resampled[:, [best]])
    includes_zero = (gap_lows <= 1e-12) & (gap_highs >= -1e-12)
    return [
        Standing(lows[column], highs[column], like_the_best=column != best and bool(includes_zero[column]))
        for column in range(len(means))
    ]


def _standings(
    results: Results, dataset: str, methods: list[str], metrics: list[Metric]
) -> dict[Metric, dict[str, Standing]]:
    # Metrics that are defined on the same images are resampled in one go.
    batches: dict[bytes, dict[Metric, np.ndarray]] = {}
    for metric in metrics:
        values = np.column_stack(
            [results.scores(dataset, method).per_image(metric, results.view) for method in methods]
        )
        is_defined = ~np.isnan(values).any(axis=1)
        batches.setdefault(is_defined.tobytes(), {})[metric] = values

    by_metric = {}
    for defined_images, batch in batches.items():
        is_defined = np.frombuffer(defined_images, np.bool_)
        rows = results.rows(dataset, methods[0])[is_defined]
        units = Units.in_view(results, dataset, rows, np.hstack(list(batch.values()))[is_defined])
        if len(units) < FEWEST_UNITS:
            continue
        all_means = np.hsplit(units.means, len(batch))
        all_resampled = np.hsplit(units.resample(), len(batch))
        for metric, means, resampled in zip(batch, all_means, all_resampled, strict=True):
            by_metric[metric] = dict(zip(methods, _from_resamples(units, means, resampled, metric), strict=True))
    return by_metric


def rank_frequencies(results: Results, dataset: str, key: str) -> pd.DataFrame:
    """How often each whole method (row, best first) takes each rank (column) under resampling.

    Tied methods share their ranks equally.
    """
    methods = _whole_methods(results, dataset)
    matrix = images_by_methods(results, dataset, key)[methods].dropna()
    if matrix.empty:
        return pd.DataFrame()
    units = Units.in_view(results, dataset, matrix.index.to_numpy(), results.metric(key).sign * matrix.to_numpy())
    means = np.round(units.resample(), 12)
    above = (means[:, None, :] > means[:, :, None]).sum(axis=2)[..., None]
    tied = (means[:, None, :] == means[:, :, None]).sum(axis=2)[..., None]
    ranks = np.arange(len(methods))
    shares = (((ranks >= above) & (ranks < above + tied)) / tied).mean(axis=0)
    return pd.DataFrame(shares, index=methods, columns=ranks + 1).iloc[np.argsort(-units.means, kind="stable")]
