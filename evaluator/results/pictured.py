"""The maps that stand for a method. Pictures cannot be averaged, so they are those of one seed."""

from collections.abc import Iterable

import numpy as np

from evaluator.metrics import histograms
from evaluator.results.results import Results
from evaluator.tasks.binary.measures import counts


def pictured_label(results: Results, dataset: str, method: str) -> str:
    return results.pictured(dataset, method)._replace(method=results.methods[method].label).name


def rows_with_maps(results: Results, dataset: str, methods: Iterable[str]) -> np.ndarray:
    """Return the images of which any of these methods has a picture."""
    names = (results.pictured(dataset, method).name for method in methods)
    rows = np.concatenate([results.source.rows_with_maps(dataset, name) for name in names])
    return np.flatnonzero(np.bincount(rows))


def scale_table(results: Results, dataset: str, method: str, row: int) -> np.ndarray:
    """Return the stretched value for each 8-bit value of a map, from its record alone. It is empty without a map."""
    name = results.pictured(dataset, method).name
    pairs = np.flatnonzero(results.source.rows(dataset, name) == row)
    if not pairs.size:
        return np.empty(0)
    columns = results.source.records(dataset, name, counts.name).columns
    return histograms.scale_table(int(columns["low"][pairs[0]]), int(columns["high"][pairs[0]]))
