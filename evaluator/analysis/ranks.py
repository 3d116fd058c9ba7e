"""How sure a ranking is."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from evaluator.analysis.bootstrap import FEWEST_UNITS
from evaluator.analysis.resampling import Resampled, resample
from evaluator.analysis.significance import TIE
from evaluator.metrics.metric import Metric
from evaluator.metrics.scores import arithmetic_of
from evaluator.results.results import Results


class Standing(NamedTuple):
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
    memo = results.seed_scores(dataset, methods[0])[0].memo
    picks = tuple(results.picks(dataset, method) for method in methods)
    by_metric: dict[Metric, dict[str, Standing]] = {
        metric: memo.get(("standings", picks, metric.key, arithmetic_of(metric, results.view)), dict)
        for metric in map(results.metric, keys)
    }
    new_metrics = [metric for metric, known in by_metric.items() if not known]
    for metric, by_method in resample(results, dataset, methods, new_metrics).items():
        by_metric[metric].update(_standings(by_method, metric))
    return {
        (method, metric.key): standing
        for metric, by_method in by_metric.items()
        for method, standing in by_method.items()
    }


def _standings(by_method: Mapping[str, Resampled], metric: Metric) -> dict[str, Standing]:
    by_method = {method: score for method, score in by_method.items() if not np.isnan(score.value)}
    best = max(by_method.values(), key=lambda score: metric.sign * score.value, default=None)
    if best is None or len(best.units) < FEWEST_UNITS:
        return {}

    def standing(score: Resampled) -> Standing:
        gap_low, gap_high = (score - best).interval()
        includes_zero = gap_low <= TIE and gap_high >= -TIE
        return Standing(*score.interval(), like_the_best=score is not best and includes_zero)

    return {method: standing(score) for method, score in by_method.items()}


def rank_frequencies(results: Results, dataset: str, key: str) -> pd.DataFrame:
    """How often each whole method (row, best first) takes each rank (column) under resampling.

    Tied methods share their ranks equally.
    """
    metric = results.metric(key)
    methods = _whole_methods(results, dataset)
    if not (methods and (by_method := resample(results, dataset, methods, [metric]).get(metric))):
        return pd.DataFrame()
    draws = [score.draws_with_seeds(stream) for stream, score in enumerate(by_method.values())]
    merits = np.round(metric.sign * np.column_stack(draws), 12)
    merits = merits[~np.isnan(merits).any(axis=1)]
    above = (merits[:, None, :] > merits[:, :, None]).sum(axis=2)[..., None]
    tied = (merits[:, None, :] == merits[:, :, None]).sum(axis=2)[..., None]
    ranks = np.arange(len(methods))
    shares = (((ranks >= above) & (ranks < above + tied)) / tied).mean(axis=0)
    best_first = np.argsort([-metric.sign * score.value for score in by_method.values()], kind="stable")
    return pd.DataFrame(shares, index=methods, columns=ranks + 1).iloc[best_first]


def rank_table(results: Results, key: str) -> pd.DataFrame:
    """`rank_frequencies` on every dataset, as rows of dataset, method, rank and share."""
    rows = [
        (dataset, method, rank, share)
        for dataset in results.datasets
        for (method, rank), share in rank_frequencies(results, dataset, key).stack().items()
    ]
    return pd.DataFrame(rows, columns=["dataset", "method", "rank", "share"])
