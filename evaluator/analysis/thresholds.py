"""Curves in detail: how sure they are, how two differ, how the images spread, and what happens at one threshold.

A threshold is a level t in 0..255, which keeps the pixels whose level is t or more.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from evaluator.analysis.bootstrap import Units
from evaluator.analysis.resampling import SeedVariance, seed_margin
from evaluator.errors import InputError
from evaluator.metrics.metric import Metric
from evaluator.results.results import Results
from evaluator.tasks.binary.measures import counts
from evaluator.tasks.registry import CURVES

QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)


class Estimate(NamedTuple):
    """A mean curve with its pointwise 95% band; NaN where there are too few images."""

    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray
    units: int  # images, or groups


def curve_metric(results: Results, name: str) -> Metric:
    if name not in results.curve_names:
        raise InputError(f"This run has no curve {name!r}. It has {', '.join(results.curve_names)}.")
    return CURVES[name]


def _image_curves(results: Results, dataset: str, method: str, name: str) -> np.ndarray:
    return results.scores(dataset, method).image_curves(curve_metric(results, name), results.view)


def seed_curves(results: Results, dataset: str, method: str, name: str) -> np.ndarray:
    """Each seed's mean curve, a row each."""
    return np.array([seed.curve(CURVES[name], results.view) for seed in results.seed_scores(dataset, method)])


def _estimate(
    results: Results, dataset: str, rows: np.ndarray, curves: np.ndarray, seeds: Sequence[np.ndarray]
) -> Estimate:
    """`seeds` has the `seed_curves` of each method that is involved."""
    if not len(rows):
        unknown = np.full(curves.shape[1], np.nan)
        return Estimate(unknown, unknown, unknown, 0)
    units = Units.in_view(results, dataset, rows, curves)
    of_seeds = [SeedVariance(own.var(axis=0, ddof=1) / len(own), len(own)) for own in seeds if len(own) > 1]
    margin = np.hypot(units.margin(), seed_margin(of_seeds))
    return Estimate(units.means, units.means - margin, units.means + margin, len(units))


def band(results: Results, dataset: str, method: str, name: str) -> Estimate:
    curves = _image_curves(results, dataset, method, name)
    seeds = [seed_curves(results, dataset, method, name)]
    return _estimate(results, dataset, results.rows(dataset, method), curves, seeds)


def differences(results: Results, dataset: str, baseline: str, name: str) -> dict[str, Estimate]:
    """Each other method's curve less the baseline's, on the images that both have."""
    of_baseline = _image_curves(results, dataset, baseline, name)
    estimates = {}
    for method in results.methods_on(dataset):
        if method != baseline:
            both = (results.rows(dataset, method), results.rows(dataset, baseline))
            rows, in_method, in_baseline = np.intersect1d(*both, assume_unique=True, return_indices=True)
            gaps = _image_curves(results, dataset, method, name)[in_method] - of_baseline[in_baseline]
            seeds = [seed_curves(results, dataset, whose, name) for whose in (method, baseline)]
            estimates[method] = _estimate(results, dataset, rows, gaps, seeds)
    return estimates


def spread(results: Results, dataset: str, method: str, name: str) -> np.ndarray:
    """The `QUANTILES` of the images' curves, a row each. Every image counts once, in groups too."""
    return np.quantile(_image_curves(results, dataset, method, name), QUANTILES, axis=0)


def images_at(results: Results, dataset: str, name: str, level: int) -> pd.DataFrame:
    """As `frames.images_by_methods`, at one point of a curve."""
    metric = curve_metric(results, name)
    columns = {
        method: pd.Series(
            results.scores(dataset, method).at_level(metric, results.view, level), results.rows(dataset, method)
        )
        for method in results.methods_on(dataset)
    }
    return pd.DataFrame(columns, index=np.flatnonzero(results.images.scorable(dataset)))


def stretches(is_true: np.ndarray) -> list[tuple[int, int]]:
    """The first and last threshold of each run of True."""
    edges = np.flatnonzero(np.diff(is_true, prepend=False, append=False))
    return [(int(first), int(after) - 1) for first, after in edges.reshape(-1, 2)]


def _require_images(results: Results, dataset: str, method: str) -> None:
    if method not in results.methods_on(dataset) or not len(results.rows(dataset, method)):
        raise InputError(f"{method} has no scored image of {dataset} in this view.")


def band_frame(results: Results, dataset: str, method: str, name: str, minus: str | None) -> pd.DataFrame:
    for needed in (method, minus or method):
        _require_images(results, dataset, needed)
    if minus == method:
        raise InputError("Choose two different methods.")
    estimate = differences(results, dataset, minus, name)[method] if minus else band(results, dataset, method, name)
    table = pd.DataFrame({"threshold": range(256), "mean": estimate.mean, "low": estimate.low, "high": estimate.high})
    if not minus:
        table[[f"q{100 * quantile:.0f}" for quantile in QUANTILES]] = spread(results, dataset, method, name).T
    return table


class AtThreshold(NamedTuple):
    """One method on one dataset at one threshold."""

    best_level: int
    means: dict[str, float]  # by curve
    images: pd.DataFrame  # by the mask's row: image, value, at_best, loss (positive if it is worse), tp, fp, tn and fn


def at_threshold(results: Results, dataset: str, method: str, name: str, level: int) -> AtThreshold:
    _require_images(results, dataset, method)
    if level not in range(256):
        raise InputError(f"A threshold's level is a whole number in 0..255, not {level!r}.")
    metric = curve_metric(results, name)
    scores = results.scores(dataset, method)
    best_level = min(scores.best_level(metric, results.view), 255)
    values = scores.at_level(metric, results.view, level)
    at_best = scores.at_level(metric, results.view, best_level)
    names = results.source.masks(dataset).image[results.rows(dataset, method)]
    images = pd.DataFrame(
        {"image": names, "value": values, "at_best": at_best, "loss": metric.sign * (at_best - values)}
    )
    images[["tp", "fp", "tn", "fn"]] = scores.counts_at(counts.name, level).T
    means = {curve: float(scores.curve(CURVES[curve], results.view)[level]) for curve in ("precision", "recall", name)}
    return AtThreshold(best_level, means, images)
