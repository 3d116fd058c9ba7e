"""How sure a ranking is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evaluator.analysis.bootstrap import FEWEST_UNITS, Units
from evaluator.runs.results import Results


@dataclass(frozen=True)
class Standing:
    low: float
    high: float
    like_the_best: bool  # The interval of its difference from the best method includes 0.


def _whole_methods(results: Results, dataset: str) -> list[str]:
    return [method for method in results.methods_on(dataset) if results.is_whole(dataset, method)]


def standings(results: Results, dataset: str, keys: Sequence[str]) -> dict[tuple[str, str], Standing]:
    """By (method, key), for the methods that have every image, if there are images enough."""
    methods, cut = _whole_methods(results, dataset), results.view.cut
    metrics = [metric for key in keys if (metric := results.metric(key)).has_per_image]
    found = {}
    for metric in metrics if methods else ():
        values = np.column_stack(
            [results.scores(dataset, method).per_image(metric, cut) for method in methods]
        )
        defined = ~np.isnan(values).any(axis=1)
        units = Units.in_view(results, dataset, results.rows(dataset, methods[0])[defined], values[defined])
        if len(units) < FEWEST_UNITS:
            continue
        resampled, best = units.resample(), int(np.argmax(metric.sign * units.means))
        own, (behind, ahead) = units.interval(resampled), units.interval(resampled - resampled[:, [best]])
        for index, method in enumerate(methods):
            is_close = index != best and behind[index] <= 1e-12 and ahead[index] >= -1e-12
            found[method, metric.key] = Standing(own[0, index], own[1, index], bool(is_close))
    return found


def rank_frequencies(results: Results, dataset: str, key: str) -> pd.DataFrame:
    """How often each whole method (row, best first) takes each rank (column) under resampling.

    Tied methods share their ranks equally.
    """
    methods = _whole_methods(results, dataset)
    matrix = results.matrix(dataset, key)[methods].dropna()
    if matrix.empty:
        return pd.DataFrame()
    units = Units.in_view(
        results, dataset, matrix.index.to_numpy(), results.metric(key).sign * matrix.to_numpy()
    )
    means = np.round(units.resample(), 12)
    above = (means[:, None, :] > means[:, :, None]).sum(axis=2)[..., None]
    level = (means[:, None, :] == means[:, :, None]).sum(axis=2)[..., None]
    ranks = np.arange(len(methods))
    shares = (((ranks >= above) & (ranks < above + level)) / level).mean(axis=0)
    return pd.DataFrame(shares, index=methods, columns=ranks + 1).iloc[
        np.argsort(-units.means, kind="stable")
    ]
