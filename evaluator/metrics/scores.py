"""From records to scores: every mode, curve and average is arithmetic here."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from evaluator.memo import Memo
from evaluator.metrics.formulas import FORMULAS, PERFECT_WHEN_EMPTY, Formula, Sweep, f_score
from evaluator.metrics.histograms import confusion_at, first_levels_above
from evaluator.metrics.jit import plain
from evaluator.metrics.metric import Metric, Pooled, share
from evaluator.metrics.records import Overview, Records
from evaluator.options import View

_OF_F = ("precision", "recall")
_HISTOGRAMS = "counts"  # the measure with each map's histogram and its range
_RESULTS_KEPT = 48
_OF_VALUES = [option for option in View.declared().values() if option.effect == "values"]
_DEFAULT_VIEW = View()


def _rewards_empty(metric: Metric, view: View) -> bool:
    return view.empty == "perfect" and metric.source in PERFECT_WHEN_EMPTY


def formula_of(metric: Metric, view: View) -> Formula:
    return (PERFECT_WHEN_EMPTY if _rewards_empty(metric, view) else FORMULAS)[metric.source]


def arithmetic_of(metric: Metric, view: View) -> Hashable:
    """Equal for two views that give the metric the same value on each image."""
    values = {
        option.name: getattr(view, option.name)
        for option in _OF_VALUES
        if not option.measures or metric.measure in option.measures
    }
    # Most metrics are known to ignore these three, and keep their remembered scores when one changes.
    values["beta2"] = view.beta2 if metric.reads_beta2 else None
    values["threshold"] = view.threshold if metric.is_at_fixed_threshold else None
    values["empty"] = _rewards_empty(metric, view)
    return tuple(values.values())


def from_terms(metric: Metric, view: View, means: np.ndarray) -> np.ndarray:
    """The scores that follow from means of `Scores.terms`, which lie along the last axis."""
    if metric.mode == "pooled":
        return formula_of(metric, view)(*np.moveaxis(means, -1, 0), beta2=view.beta2)
    if metric.mode == "best_pr":
        precision, recall = np.moveaxis(means, -1, 0)
        return share((1 + view.beta2) * precision * recall, view.beta2 * precision + recall)
    return metric.derivation.score(means) if metric.derivation and metric.is_pooled else means[..., 0]


class Scores:
    """The scores of some pairs of one method on one dataset.

    `rows` picks the pairs. With `groups`, a code for each of them, every group weighs the same.
    Where the `overview` holds an answer, the records are not asked for. A `level` takes the place of the
    view's fixed threshold.
    """

    def __init__(
        self,
        records: Callable[[str], Records],
        rows: np.ndarray,
        groups: np.ndarray | None = None,
        overview: Overview | None = None,
        level: int | None = None,
    ) -> None:
        self._level = level
        self.rows = plain(rows, np.int64)
        self._records = records
        self._groups = groups
        self._overview = overview
        self.memo = Memo(_RESULTS_KEPT)  # for whatever is derived from these scores

    def value(self, metric: Metric, view: View) -> float:
        """The dataset's score; NaN if no image has one."""
        if not len(self.rows):
            return np.nan
        if metric.mode == "best":
            return float(self._curve(metric, view)[self.best_level(metric, view)])
        if metric.mode == "best_pr":
            return max(self._f_of_mean_curves(metric, view))
        if metric.pooling:
            return self.memo.get(
                ("score", metric.key, arithmetic_of(metric, view)), lambda: self.pooled(metric, view).score()
            )
        if metric.mode == "summed":
            return float(from_terms(metric, view, self.terms(metric, view).sum(axis=0, dtype=np.float64)))
        if metric.mode == "pooled":
            counts = self.fixed_counts(metric.measure, view).sum(axis=1)
            return float(formula_of(metric, view)(*counts.tolist(), beta2=view.beta2))
        values = self.per_image(metric, view)
        defined = ~np.isnan(values)
        if not defined.any():
            return np.nan
        if self._groups is None:
            return float(values[defined].mean())
        return float(np.average(values[defined], weights=group_weights(self._groups, defined)))

    def per_image(self, metric: Metric, view: View) -> np.ndarray:
        """Values that average to `value`: for `_max`, those at the dataset's best threshold."""
        if not metric.has_per_image:
            raise ValueError(f"{metric.key} has no per-image value.")
        if not len(self.rows):
            return np.empty(0)
        overview = self._overview_for(metric, view, needs_all=metric.mode == "best")
        if overview and metric.key in overview.per_image:
            return overview.per_image[metric.key][self.rows]
        if metric.pooling:
            return self.memo.get(
                ("pairs", metric.key, arithmetic_of(metric, view)), lambda: self.pooled(metric, view).per_pair()
            )
        if metric.derivation:
            return metric.derivation.score(self._derived_terms(metric, view).astype(np.float64))
        records = self._records(metric.measure)
        if metric.key in records.columns:
            return records.columns[metric.key][records.starts[self.rows]]
        if metric.mode == "mean":
            return self._sweep(metric, view).means
        if metric.mode == "oracle":
            return self._own_peaks(metric, view)
        if metric.source in records.columns:
            at = self.best_level(metric, view) if metric.mode == "best" else self._fixed_levels(view)
            return records.columns[metric.source][self.rows, at]
        values = formula_of(metric, view)(*self._counts(metric, view), beta2=view.beta2)
        return self._mean_over_parts(values, metric.measure)

    def terms(self, metric: Metric, view: View) -> np.ndarray:
        """A row for each pair, of the numbers whose means give the score. Intervals resample these rows."""
        if metric.mode == "best_pr":  # As for every best threshold, it is held fixed.
            level = int(np.argmax(self._f_of_mean_curves(metric, view)))
            return np.column_stack([self.at_level(replace(metric, source=name), view, level) for name in _OF_F])
        if not metric.is_pooled:
            return self.per_image(metric, view)[:, None]
        if metric.derivation:
            return self._derived_terms(metric, view)
        _, sizes = self._parts(metric.measure)
        return np.add.reduceat(self.fixed_counts(metric.measure, view).T.astype(np.float64), sizes.cumsum() - sizes)

    def _f_of_mean_curves(self, metric: Metric, view: View) -> list[float]:
        precision, recall = (self.curve(replace(metric, source=name), view) for name in _OF_F)
        return [float(f_score(p, r, view.beta2)) for p, r in zip(precision, recall, strict=True)]

    def records(self, measure: str) -> Records:
        """Those of the chosen pairs."""
        records = self._records(measure)
        return records if len(self.rows) == len(records) else records.take(self.rows)

    def pooled(self, metric: Metric, view: View) -> Pooled:
        assert metric.pooling is not None
        return metric.pooling(self.prepared(metric), view)

    def prepared(self, metric: Metric) -> Any:
        """Return what a pooled metric starts from."""
        prepare = metric.prepare
        if prepare is None:
            return self.records(metric.measure)
        return self.memo.get(("prepared", prepare), lambda: prepare(self.records(metric.measure)))

    def _derived_terms(self, metric: Metric, view: View) -> np.ndarray:
        derivation = metric.derivation
        assert derivation is not None
        if metric.measure == _HISTOGRAMS:  # These are quick to find, and as large as the histograms.
            return derivation.terms(self.records(metric.measure), view)
        key = "terms", derivation.terms, arithmetic_of(metric, view)
        return self.memo.get(key, lambda: derivation.terms(self.records(metric.measure), view))

    def curve(self, metric: Metric, view: View) -> np.ndarray:
        """The mean curve at `level >= t`, for t = 0..255."""
        return self._curve(metric, view)[:256] if len(self.rows) else np.full(256, np.nan)

    def image_curves(self, metric: Metric, view: View) -> np.ndarray:
        """A row for each pair, with its value at each of the 256 thresholds."""
        records = self._records(metric.measure)
        if metric.source in records.columns:
            return records.columns[metric.source][self.rows, :256]
        parts, sizes = self._parts(metric.measure)
        kept = np.cumsum(records.columns["levels"][parts, :, ::-1], axis=2, dtype=np.float64)[..., ::-1]
        fp, tp = kept[:, 0], kept[:, 1]
        curves = formula_of(metric, view)(tp, fp, fp[:, :1] - fp, tp[:, :1] - tp, beta2=view.beta2)
        if len(parts) == len(self.rows):
            return curves
        return np.add.reduceat(curves, sizes.cumsum() - sizes) / sizes[:, None]

    def at_level(self, metric: Metric, view: View, level: int) -> np.ndarray:
        """One column of `image_curves`."""
        records = self._records(metric.measure)
        if metric.source in records.columns:
            return records.columns[metric.source][self.rows, level]
        values = formula_of(metric, view)(*self.counts_at(metric.measure, level), beta2=view.beta2)
        return self._mean_over_parts(values, metric.measure)

    def best_level(self, metric: Metric, view: View) -> int:
        return int(np.argmax(metric.sign * self._curve(metric, view)))

    @cached_property
    def _weights(self) -> np.ndarray:
        return group_weights(self._groups, np.ones(len(self.rows), np.bool_))

    def _overview_for(self, metric: Metric, view: View, needs_all: bool) -> Overview | None:
        """The overview, if it speaks for this view. A curve, and so its best threshold, depends on all the pairs."""
        overview = self._overview
        if overview is None or metric.measure not in overview.measures:
            return None
        is_cut_elsewhere = metric.is_at_fixed_threshold and self._level is not None
        if is_cut_elsewhere or arithmetic_of(metric, view) != arithmetic_of(metric, _DEFAULT_VIEW):
            return None
        is_plain_mean_of_all = self._groups is None and len(self.rows) == overview.pairs
        return overview if is_plain_mean_of_all or not needs_all else None

    def _curve(self, metric: Metric, view: View) -> np.ndarray:
        overview = self._overview_for(metric, view, needs_all=True)
        if overview and metric.source in overview.curves:
            return overview.curves[metric.source]
        return self._sweep(metric, view).curve

    def _sweep(self, metric: Metric, view: View) -> Sweep:
        def compute() -> Sweep:
            records = self._records(metric.measure)
            if metric.source in records.columns:
                curves = records.columns[metric.source][self.rows]
                return Sweep(np.average(curves, 0, self._weights), curves.mean(axis=1), curves.max(axis=1))
            starts = records.starts[self.rows]
            stops = records.starts[self.rows + 1]
            levels = records.columns["levels"]
            return formula_of(metric, view).sweep(levels, starts, stops, self._weights, view.beta2)

        return self.memo.get(("sweep", metric.measure, metric.source, arithmetic_of(metric, view)), compute)

    def _parts(self, measure: str) -> tuple[np.ndarray, np.ndarray]:
        """The record rows of the chosen pairs, and how many each pair has."""
        return self._records(measure).rows_of(self.rows)

    def _mean_over_parts(self, values: np.ndarray, measure: str) -> np.ndarray:
        if len(values) == len(self.rows):
            return values
        _, sizes = self._parts(measure)
        return np.add.reduceat(values, sizes.cumsum() - sizes) / sizes

    def _own_peaks(self, metric: Metric, view: View) -> np.ndarray:
        parts, _ = self._parts(metric.measure)
        if len(parts) == len(self.rows):
            return self._sweep(metric, view).peaks
        levels = self._records(metric.measure).columns["levels"]
        sweep = formula_of(metric, view).sweep(levels, parts, parts + 1, np.ones(len(parts)), view.beta2)
        return self._mean_over_parts(sweep.peaks, metric.measure)

    def _fixed_levels(self, view: View) -> np.ndarray:
        if self._level is not None:
            return np.full(len(self.rows), self._level)
        columns = self._records(_HISTOGRAMS).columns
        return first_levels_above(columns["low"][self.rows], columns["high"][self.rows], float(view.threshold))

    def counts_at(self, measure: str, level: int) -> np.ndarray:
        """Rows of tp, fp, tn and fn."""
        parts, _ = self._parts(measure)
        levels = self._records(measure).columns["levels"]
        return self.memo.get(("level", measure, level), lambda: confusion_at(levels, parts, np.full(len(parts), level)))

    def fixed_counts(self, measure: str, view: View) -> np.ndarray:
        parts, sizes = self._parts(measure)
        levels = self._records(measure).columns["levels"]
        return self.memo.get(
            ("fixed", measure, view.threshold),
            lambda: confusion_at(levels, parts, np.repeat(self._fixed_levels(view), sizes)),
        )

    def _counts(self, metric: Metric, view: View) -> Sequence[np.ndarray] | np.ndarray:
        if metric.mode == "best":
            return self.counts_at(metric.measure, self.best_level(metric, view))
        if metric.mode == "bin":
            return self.fixed_counts(metric.measure, view)
        parts, _ = self._parts(metric.measure)
        columns = self._records(metric.measure).columns
        tp, fp = (columns[name][parts].astype(np.int64) for name in ("adaptive_tp", "adaptive_fp"))
        inside, outside, _, _ = self.counts_at(metric.measure, 0)
        return tp, fp, outside - fp, inside - tp


def group_weights(groups: np.ndarray | None, kept: np.ndarray) -> np.ndarray:
    """A weight for each kept image: 1, or with groups one over the kept images of its group."""
    if groups is None:
        return np.ones(np.count_nonzero(kept))
    return 1 / np.bincount(groups[kept])[groups[kept]]
