"""Results as DataFrames."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from evaluator.errors import InputError
from evaluator.results.choices import pick_fields
from evaluator.results.parallel import for_cells
from evaluator.results.results import Results
from evaluator.results.seeds import deviation, seed_values
from evaluator.tasks.registry import CURVES

THRESHOLDS = 256


def summary(results: Results, keys: Iterable[str] | None = None) -> pd.DataFrame:
    """A row per dataset and method: dataset, method, n, n_expected, the keys, then what there is of seeds and steps."""
    metrics = [results.metric(key) for key in keys or results.reported_keys]

    def row(dataset: str, method: str) -> list[object]:
        scores = results.scores(dataset, method)
        values = [scores.value(metric, results.view) for metric in metrics]
        return [dataset, method, len(scores.rows), results.images.expected(dataset), *values]

    columns = ["dataset", "method", "n", "n_expected", *(metric.key for metric in metrics)]
    table = pd.DataFrame(for_cells(results, row), columns=columns)
    seeds = [results.seed_scores(*cell) for cell in results.cells]
    picks = pd.DataFrame(pick_fields(results.picks(*cell)) for cell in results.cells)
    further = {name: picks[name].astype("Int64") for name in ("seeds", "step", "level") if name in picks}
    further |= {name: picks[name] for name in ("steps", "levels") if name in picks}
    if "seeds" in further:
        further["seeds"] = further["seeds"].fillna(1)
        further |= {
            f"{metric.key}_sd": [deviation(seed_values(own, metric, results.view)) for own in seeds]
            for metric in metrics
        }
    return pd.concat([table, pd.DataFrame(further, index=table.index)], axis=1)


def per_image(results: Results, keys: Iterable[str] | None = None) -> pd.DataFrame:
    """A row per scored image: dataset, method, image, then the keys that have per-image values."""
    metrics = [metric for metric in map(results.metric, keys or results.reported_keys) if metric.has_per_image]

    def part(dataset: str, method: str) -> pd.DataFrame:
        scores = results.scores(dataset, method)
        images = results.source.masks(dataset).image.array[results.rows(dataset, method)]
        values = {metric.key: scores.per_image(metric, results.view) for metric in metrics}
        return pd.DataFrame({"dataset": dataset, "method": method, "image": images} | values)

    if not results.cells:
        return pd.DataFrame(columns=["dataset", "method", "image", *(metric.key for metric in metrics)])
    return pd.concat(for_cells(results, part), ignore_index=True)


def images_by_methods(results: Results, dataset: str, key: str) -> pd.DataFrame:
    """One metric with a row per kept, readable mask and a column per method; NaN where there is no score.

    The index is the row in `source.masks(dataset)`.
    """
    metric = results.metric(key, per_image=True)
    methods = results.methods_on(dataset)
    scorable = results.images.scorable(dataset)
    values = np.full((len(scorable), len(methods)), np.nan)
    for column, method in enumerate(methods):
        values[results.rows(dataset, method), column] = results.scores(dataset, method).per_image(metric, results.view)
    return pd.DataFrame(values[scorable], index=np.flatnonzero(scorable), columns=methods)


def curves(results: Results, names: Iterable[str] | None = None) -> pd.DataFrame:
    """A row per dataset, method and threshold (0..255), with a column for each curve."""
    if not results.curve_names:
        raise InputError("Labels have no threshold, so this run has no curves.")
    names = list(dict.fromkeys(names or ["precision", "recall", *results.curve_names]))
    if unknown := [name for name in names if name not in results.curve_names]:
        raise InputError(f"This run has no curve {unknown[0]!r}. It has {', '.join(results.curve_names)}.")

    def part(dataset: str, method: str) -> list[np.ndarray]:
        return [results.scores(dataset, method).curve(CURVES[name], results.view) for name in names]

    cells = pd.DataFrame(results.cells, columns=["dataset", "method"])
    values = np.reshape(for_cells(results, part), (len(cells), len(names), THRESHOLDS))
    table = cells.loc[cells.index.repeat(THRESHOLDS)].reset_index(drop=True)
    table["threshold"] = np.tile(np.arange(THRESHOLDS), len(cells))
    return table.assign(**{name: values[:, index].ravel() for index, name in enumerate(names)})
