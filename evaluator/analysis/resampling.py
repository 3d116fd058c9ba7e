"""Scores under resampling of images and of seeds: the Multi-Bootstrap of Sellam et al., 2021.

All methods share each resample of the images. Their seeds are drawn apart, since seed 0 of one
recipe has nothing in common with seed 0 of another.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from evaluator.analysis.bootstrap import Units, draw_seeds
from evaluator.analysis.significance import LEVEL, TIE
from evaluator.metrics.metric import Metric
from evaluator.metrics.scores import Scores, arithmetic_of, from_terms
from evaluator.results.results import Results
from evaluator.threads import map_on_threads

_LEAST_P = 1e-12
_MOST_BATCHED_TERMS = 64  # Wider ones are resampled one by one, to bound the memory.


class SeedVariance(NamedTuple):
    """What one method's seeds add to the variance of its mean."""

    variance: float | np.ndarray
    seeds: int


def seed_margin(parts: Sequence[SeedVariance], level: float = LEVEL) -> np.ndarray:
    """Student's margin, with Welch's degrees of freedom. With three seeds it is over twice the normal one."""
    from scipy.special import stdtrit

    variance = np.asarray(sum(part.variance for part in parts))
    spread = np.asarray(sum(part.variance**2 / (part.seeds - 1) for part in parts))
    freedom = np.divide(variance**2, spread, out=np.ones(spread.shape), where=spread > 0)
    return stdtrit(freedom, 1 - level / 2) * np.sqrt(variance)


class Resampled(NamedTuple):
    """A score, or the difference of two."""

    value: float
    draws: np.ndarray  # its value in each resample of the images
    units: Units
    of_seeds: tuple[SeedVariance, ...] = ()  # for each method that has several

    def __sub__(self, other: "Resampled") -> "Resampled":
        of_seeds = (*self.of_seeds, *other.of_seeds)
        return Resampled(self.value - other.value, self.draws - other.draws, self.units, of_seeds)

    def draws_with_seeds(self, stream: int) -> np.ndarray:
        """With as much added to each draw as the seeds leave in doubt."""
        generator = np.random.default_rng(stream)
        count = len(self.draws)
        doubts = (np.sqrt(variance) * generator.standard_t(seeds - 1, count) for variance, seeds in self.of_seeds)
        return self.draws + sum(doubts)

    def _margin(self, level: float) -> float:
        from scipy.special import stdtrit

        count = len(self.units)
        of_images = stdtrit(count - 1, 1 - level / 2) * np.sqrt(np.nanvar(self.draws) * count / (count - 1))
        return float(np.hypot(of_images, seed_margin(self.of_seeds, level)))

    def interval(self) -> tuple[float, float]:
        """95%. A bootstrap of a few seeds is far too narrow, so only its variance is used, with Student's t."""
        if len(self.units) < 2 or np.isnan(self.value) or np.isnan(self.draws).all():
            return np.nan, np.nan
        if self.of_seeds:
            margin = self._margin(LEVEL)
            return self.value - margin, self.value + margin
        low, high = self.units.interval(self.draws[~np.isnan(self.draws)])
        return float(low), float(high)

    def p_value(self) -> float:
        """The level at which Student's interval just reaches 0."""
        from scipy.optimize import brentq

        if np.isnan(self.interval()[0]):
            return np.nan
        if abs(self.value) <= TIE:
            return 1.0
        if self._margin(_LEAST_P) <= abs(self.value):
            return _LEAST_P
        return float(brentq(lambda level: self._margin(level) - abs(self.value), _LEAST_P, 1, xtol=_LEAST_P))


def _over_seeds(values: np.ndarray, draws: np.ndarray, units: Units, stream: int) -> Resampled:
    """`values` and `draws` have a column for each seed."""
    seeds = len(values)
    if seeds == 1:
        return Resampled(float(values[0]), draws[:, 0], units)
    of_images_alone = draws.mean(axis=1)
    of_both = (draw_seeds(seeds, stream) * draws).sum(axis=1) / seeds
    # A bootstrap of n values has (n − 1) / n of their variance.
    variance = float(np.nanvar(of_both - of_images_alone)) * seeds / (seeds - 1)
    return Resampled(float(values.mean()), of_images_alone, units, (SeedVariance(variance, seeds),))


def _terms(results: Results, dataset: str, method: str, metric: Metric, rows: np.ndarray) -> np.ndarray:
    """Shaped (images, seeds, terms)."""
    by_seed = [seed.terms(metric, results.view) for seed in results.seed_scores(dataset, method)]
    # Seeds may predict different classes. A class that does not occur has terms of 0, and changes no score.
    width = max(own.shape[1] for own in by_seed)
    terms = np.zeros((len(by_seed[0]), len(by_seed), width), np.result_type(*by_seed))
    for seed, own in enumerate(by_seed):
        terms[:, seed, : own.shape[1]] = own
    return terms if len(terms) == len(rows) else terms[np.isin(results.rows(dataset, method), rows)]


def _resample_ranked(results: Results, dataset: str, method: str, metric: Metric, rows: np.ndarray) -> Resampled:
    """Each resample is ranked anew, with its images weighed by how often it takes them."""
    codes = results.images.unit_codes(dataset)
    units = Units.in_view(results, dataset, rows, np.zeros((len(rows), 1)), is_pooled=True)
    units_of_rows = np.arange(len(rows)) if codes is None else np.unique(codes[rows], return_inverse=True)[1]
    is_common = np.isin(results.rows(dataset, method), rows)

    def weights_of(block: np.ndarray) -> np.ndarray:
        weights = np.zeros((len(is_common), len(block)))
        weights[is_common] = block.T[units_of_rows]
        return weights

    def of_seed(scores: Scores) -> np.ndarray:
        def compute() -> np.ndarray:
            pooled = scores.pooled(metric, results.view)
            value = [pooled.score()] if is_common.all() else pooled.resampled(weights_of(np.ones((1, len(units)))))
            return np.concatenate(
                [value, *map_on_threads(lambda block: pooled.resampled(weights_of(block)), units.draws())]
            )

        key = "draws", metric.key, arithmetic_of(metric, results.view), is_common.tobytes(), units_of_rows.tobytes()
        return scores.memo.get(key, compute)

    scores = np.column_stack(list(map(of_seed, results.seed_scores(dataset, method))))
    return _over_seeds(scores[0], scores[1:], units, results.source.methods.index(method))


def resample(
    results: Results, dataset: str, methods: Sequence[str], metrics: Sequence[Metric]
) -> Mapping[Metric, Mapping[str, Resampled]]:
    """On the images that all the methods have, and where the metric is defined. Without any, it is left out."""
    rows = results.common_rows(dataset, methods)

    # Metrics that are averaged alike over the same images are resampled in one go.
    batches: dict[tuple[bytes, bool, str], dict[tuple[Metric, str], np.ndarray]] = {}
    by_metric: dict[Metric, dict[str, Resampled]] = {}
    for metric in metrics if len(rows) else ():
        if metric.pooling:
            by_metric[metric] = {method: _resample_ranked(results, dataset, method, metric, rows) for method in methods}
            continue
        terms = {(metric, method): _terms(results, dataset, method, metric, rows) for method in methods}
        is_defined = ~np.any([np.isnan(own).any(axis=(1, 2)) for own in terms.values()], axis=0)
        for (_, method), own in terms.items():
            apart = f"{metric.key} {method}" if own.shape[2] > _MOST_BATCHED_TERMS else ""
            batches.setdefault((is_defined.tobytes(), metric.is_pooled, apart), {})[metric, method] = own

    for (defined_images, is_pooled, _), batch in batches.items():
        is_defined = np.frombuffer(defined_images, np.bool_)
        if not is_defined.any():
            continue
        series = [own.reshape(len(rows), -1) for own in batch.values()]
        units = Units.in_view(
            results, dataset, rows[is_defined], np.hstack(series, dtype=np.float64)[is_defined], is_pooled
        )
        ends = np.cumsum([own.shape[1] for own in series])[:-1]
        means_and_draws = np.hsplit(np.vstack([units.means, units.resample()]), ends)
        for ((metric, method), own), means in zip(batch.items(), means_and_draws, strict=True):
            scores = from_terms(metric, results.view, means.reshape(len(means), *own.shape[1:]))
            stream = results.source.methods.index(method)
            by_metric.setdefault(metric, {})[method] = _over_seeds(scores[0], scores[1:], units, stream)
    return {metric: {method: own[method] for method in methods} for metric, own in by_metric.items()}
