"""How a score varies over a dataset's images."""

from typing import NamedTuple

import numpy as np

from evaluator.analysis.bootstrap import Units
from evaluator.metrics.metric import Metric
from evaluator.results.results import Results


class Box(NamedTuple):
    """Tukey's: each whisker ends at the farthest value within 1.5 box lengths."""

    low_whisker: float
    lower_quartile: float
    median: float
    upper_quartile: float
    high_whisker: float
    mean: float
    outliers: np.ndarray


def averaged_values(results: Results, dataset: str, method: str, metric: Metric) -> np.ndarray:
    """Those whose mean is the score: the images', or where groups weigh the same, the groups' means."""
    values = results.scores(dataset, method).per_image(metric, results.view)
    is_defined = ~np.isnan(values)
    if not (results.images.weighs_units_alike and is_defined.any()):
        return values[is_defined]
    rows = results.rows(dataset, method)[is_defined]
    return Units.in_view(results, dataset, rows, values[is_defined, None]).unit_means[:, 0]


def box_of(values: np.ndarray) -> Box:
    lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75])
    reach = 1.5 * (upper - lower)
    is_inside = (values >= lower - reach) & (values <= upper + reach)
    inside = values[is_inside]
    return Box(
        min(inside.min(), lower), lower, median, upper, max(inside.max(), upper), values.mean(), values[~is_inside]
    )


def boxes(results: Results, dataset: str, metric: Metric) -> dict[str, Box]:
    """By method, for those that have a value."""
    values = {method: averaged_values(results, dataset, method, metric) for method in results.methods_on(dataset)}
    return {method: box_of(own) for method, own in values.items() if len(own)}
