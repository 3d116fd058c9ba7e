"""A method's scores as the mean of its seeds'."""

from collections.abc import Callable, Sequence

import numpy as np

from evaluator.metrics.metric import Metric
from evaluator.metrics.scores import Scores
from evaluator.options import View
from evaluator.tasks.registry import CURVES


def mean_of_seeds(values: Sequence[float]) -> float:
    """Of `seed_values`. Every table adds them up alike, so that all agree to the last bit."""
    return sum(values) / len(values)


def deviation(values: Sequence[float]) -> float:
    """The sample deviation; NaN for one value."""
    return float(np.std(values, ddof=1)) if len(values) > 1 else np.nan


def seed_values(seeds: Sequence[Scores], metric: Metric, view: View) -> list[float]:
    """Those that a method's mean and SD are taken over."""
    values = [seed.value(metric, view) for seed in seeds]
    if metric.skips_undefined_seeds:
        return [value for value in values if not np.isnan(value)] or values
    return values


class MeanOfSeeds:
    """It answers as `Scores` do. All seeds cover the same images, and each is cut at its own best threshold."""

    def __init__(self, seeds: Sequence[Scores]) -> None:
        self._seeds = seeds
        self.rows = seeds[0].rows

    def _mean(self, of_seed: Callable[[Scores], np.ndarray | float]) -> np.ndarray:
        return np.asarray(sum(map(of_seed, self._seeds))) / len(self._seeds)

    def value(self, metric: Metric, view: View) -> float:
        return mean_of_seeds(seed_values(self._seeds, metric, view))

    def per_image(self, metric: Metric, view: View) -> np.ndarray:
        return self._mean(lambda seed: seed.per_image(metric, view))

    def curve(self, metric: Metric, view: View) -> np.ndarray:
        return self._mean(lambda seed: seed.curve(metric, view))

    def image_curves(self, metric: Metric, view: View) -> np.ndarray:
        return self._mean(lambda seed: seed.image_curves(metric, view))

    def at_level(self, metric: Metric, view: View, level: int) -> np.ndarray:
        return self._mean(lambda seed: seed.at_level(metric, view, level))

    def counts_at(self, measure: str, level: int) -> np.ndarray:
        return self._mean(lambda seed: seed.counts_at(measure, level))

    def best_level(self, metric: Metric, view: View) -> int:
        """That of the mean curve."""
        return int(np.argmax(metric.sign * self.curve(CURVES[metric.curve], view)))
