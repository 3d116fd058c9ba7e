"""Where methods win and fail: by image, by slice and by sequence."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from evaluator.results import frames
from evaluator.results.frames import images_by_methods
from evaluator.results.results import Results

Order = Literal["name", "worst", "best", "all fail", "disagreement"]


def image_table(
    results: Results, dataset: str, key: str, order: Order = "name", method: str | None = None
) -> pd.DataFrame:
    """`images_by_methods` in an order: by `method`'s score (else the mean), by the best method's, or by the spread."""
    matrix = images_by_methods(results, dataset, key)
    merits = results.metric(key).sign * matrix
    merit = merits[method] if method in merits else merits.mean(axis=1)
    if order == "name":
        return matrix
    ranking = {
        "worst": merit,
        "best": -merit,
        "all fail": merits.max(axis=1),
        "disagreement": merits.min(axis=1) - merits.max(axis=1),
    }[order]
    return matrix.loc[ranking.sort_values(kind="stable").index]


def best_median_worst(results: Results, dataset: str, key: str, method: str | None = None) -> list[int]:
    """Of the images that have an object: an empty mask would make a black row."""
    table = image_table(results.with_view(empty="skip"), dataset, key, "best", method)
    rows = table.dropna(subset=[method] if method in table else None, how="all").index
    return list(dict.fromkeys(int(rows[at]) for at in (0, len(rows) // 2, -1))) if len(rows) else []


def by_slice(results: Results, dataset: str, key: str, facets: Sequence[str]) -> pd.DataFrame:
    """A row per slice and method: slice, label, method, n, n_expected and value, within the current view."""
    parts = []
    for facet in facets:
        others = tuple(text for text in results.view.subset if not text.startswith(f"{facet}:"))
        for value in results.slices.present(facet, [dataset]):
            name = f"{facet}:{value}"
            summary = frames.summary(results.only([dataset]).with_view(subset=(*others, name)), [key])
            parts.append(summary.assign(slice=name, label=results.slices.label(name)).rename(columns={key: "value"}))
    columns = ["slice", "label", "method", "n", "n_expected", "value"]
    return pd.concat(parts, ignore_index=True).query("n > 0")[columns] if parts else pd.DataFrame(columns=columns)


def by_sequence(results: Results, dataset: str, key: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The mean per-image score of each group (row) and method (column), and how many frames each mean has."""
    matrix = images_by_methods(results, dataset, key)
    groups = matrix.groupby(results.source.masks(dataset).group[matrix.index], sort=False)
    return groups.mean(), groups.count()


def timeline(results: Results, dataset: str, key: str, group: str) -> pd.DataFrame:
    matrix = images_by_methods(results, dataset, key)
    return matrix[np.asarray(results.source.masks(dataset).group[matrix.index] == group)]
