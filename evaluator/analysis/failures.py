"""Where methods win and fail: by image, by slice and by sequence."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from evaluator.analysis.ranks import standings
from evaluator.analysis.thresholds import images_at
from evaluator.metrics.metric import Metric
from evaluator.results.frames import images_by_methods
from evaluator.results.parallel import for_each
from evaluator.results.pictured import rows_with_maps
from evaluator.results.results import Results

Order = Literal["name", "worst", "best", "all fail", "disagreement", "lead", "lag", "loss"]


def image_table(
    results: Results, dataset: str, key: str, order: Order = "name", method: str | None = None, level: int | None = None
) -> pd.DataFrame:
    """`images_by_methods` in an order: by `method`'s score (else the mean), by the best method's, or by the spread.

    "lead" starts where `method` is furthest ahead of the best other method, and "lag" where it is furthest behind.
    With `level`, the scores are those at that point of the metric's curve, and "loss" starts where that costs most.
    """
    metric = results.metric(key)
    usual = images_by_methods(results, dataset, key)
    matrix = usual if level is None else images_at(results, dataset, metric.curve, level)
    if order == "name":
        return matrix
    merits = metric.sign * (matrix - usual if order == "loss" else matrix)
    merit = merits[method] if method in merits else merits.mean(axis=1)
    lead = merit - merits.drop(columns=[method], errors="ignore").max(axis=1)
    ranking = {
        "lead": -lead,
        "lag": lead,
        "worst": merit,
        "loss": merit,
        "best": -merit,
        "all fail": merits.max(axis=1),
        "disagreement": merits.min(axis=1) - merits.max(axis=1),
    }[order]
    return matrix.loc[ranking.sort_values(kind="stable").index]


def best_median_worst(results: Results, dataset: str, key: str, method: str | None = None) -> list[int]:
    """Of the images that have a picture and an object: an empty mask would make a black row."""
    table = image_table(results, dataset, key, "best", method)
    table = table[results.source.masks(dataset).area[table.index] > 0]
    methods = [method] if method and method in table else list(table.columns)
    rows = table.dropna(subset=methods, how="all").index
    if len(rows):
        rows = rows[rows.isin(rows_with_maps(results, dataset, methods))]
    return list(dict.fromkeys(int(rows[at]) for at in (0, len(rows) // 2, -1))) if len(rows) else []


def _rows_of_slice(results: Results, dataset: str, metric: Metric, name: str) -> list[tuple[object, ...]]:
    sliced = results.only([dataset]).in_slice(name)
    label = results.images.slices.label(name)
    intervals = standings(sliced, dataset, [metric.key])
    rows: list[tuple[object, ...]] = []
    for method in sliced.methods_on(dataset):
        scores = sliced.scores(dataset, method)
        standing = intervals.get((method, metric.key))
        ends = (standing.low, standing.high) if standing else (np.nan, np.nan)
        counts = (len(scores.rows), sliced.images.expected(dataset))
        rows.append((dataset, name, label, method, *counts, scores.value(metric, sliced.view), *ends))
    return rows


def by_slice(results: Results, dataset: str, key: str, facets: Sequence[str]) -> pd.DataFrame:
    """A row per slice and method, within the current view. `low` and `high` are the 95% interval, if there is one."""
    metric = results.metric(key)
    for facet in facets:
        results.images.slices.check_facet(facet)
    names = [f"{facet}:{value}" for facet in facets for value in results.images.slices.present(facet, [dataset])]
    by_name = for_each(results, partial(_rows_of_slice, results, dataset, metric), names)
    columns = ["dataset", "slice", "label", "method", "n", "n_expected", "value", "low", "high"]
    return pd.DataFrame([row for rows in by_name for row in rows], columns=columns).query("n > 0")


def by_sequence(results: Results, dataset: str, key: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The mean per-image score of each group (row) and method (column), and how many frames each mean has."""
    matrix = images_by_methods(results, dataset, key)
    groups = matrix.groupby(results.source.masks(dataset).group[matrix.index], sort=False)
    return groups.mean(), groups.count()


def timeline(results: Results, dataset: str, key: str, group: str) -> pd.DataFrame:
    matrix = images_by_methods(results, dataset, key)
    return matrix[np.asarray(results.source.masks(dataset).group[matrix.index] == group)]
