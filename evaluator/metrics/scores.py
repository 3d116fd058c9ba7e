"""From records to scores: every mode, curve and average is arithmetic here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from evaluator.errors import InputError
from evaluator.metrics.formulas import FORMULAS, Sweep, f_score
from evaluator.metrics.histograms import confusion_at, first_levels_above
from evaluator.metrics.jit import plain
from evaluator.metrics.registry import CURVES, Metric

Memo = TypeVar("Memo")
_MEMO_SIZE = 48


@dataclass(frozen=True)
class Records:
    """One measure's records for many pairs. Pair i has the rows `starts[i]:starts[i + 1]` of each column."""

    columns: Mapping[str, np.ndarray]
    starts: np.ndarray

    @classmethod
    def stack(cls, records: Sequence[np.ndarray | bytes], fields: np.dtype) -> "Records":
        """Join records given as arrays or as their bytes."""
        blobs = [record if isinstance(record, bytes) else record.tobytes() for record in records]
        table = np.frombuffer(b"".join(blobs), fields)
        starts = np.cumsum([0, *(len(blob) // fields.itemsize for blob in blobs)], dtype=np.int64)
        return cls({name: table[name].copy() for name in fields.names or ()}, starts)


@dataclass(frozen=True)
class Cut:
    """The view options that formulas depend on."""

    beta2: float = 0.3
    threshold: float = 0.5

    def __post_init__(self) -> None:
        if not 0 < self.beta2 < np.inf:
            raise InputError(f"beta2 must be above 0, not {self.beta2}.")
        if not 0 <= self.threshold <= 1:
            raise InputError(f"The threshold must lie in 0..1, not {self.threshold}.")

    def as_it_affects(self, metric: Metric) -> tuple[float | None, float | None]:
        """Equal for two cuts that give the metric the same values."""
        is_fixed = metric.mode in ("bin", "pooled")
        return self.beta2 if metric.source == "f" else None, self.threshold if is_fixed else None


@dataclass(frozen=True)
class Overview:
    """Standard scores of all of a cell's pairs, at the default cut and averaged over images."""

    pairs: int
    per_image: Mapping[str, np.ndarray]  # by metric key
    curves: Mapping[str, np.ndarray]  # by formula


class Scores:
    """The scores of some pairs of one method on one dataset.

    `rows` picks the pairs. With `groups`, a code for each of them, every group weighs the same.
    Where the `overview` holds an answer, the records are not asked for.
    """

    def __init__(
        self,
        records: Callable[[str], Records],
        rows: np.ndarray,
        groups: np.ndarray | None = None,
        overview: Overview | None = None,
    ) -> None:
        self._records, self.rows, self._groups = records, plain(rows, np.int64), groups
        self._overview = overview
        self._memo: dict[tuple[Any, ...], Any] = {}

    def value(self, metric: Metric, cut: Cut) -> float:
        """The dataset's score; NaN if no image has one."""
        if not len(self.rows):
            return np.nan
        if metric.mode == "best":
            return float(self._curve(metric, cut)[self.best_level(metric, cut)])
        if metric.mode == "best_pr":
            precision, recall = self.curve("precision", cut), self.curve("recall", cut)
            return float(max(f_score(p, r, cut.beta2) for p, r in zip(precision, recall, strict=True)))
        if metric.mode == "pooled":
            counts = self._fixed_counts(metric.measure, cut).sum(axis=1)
            return float(FORMULAS[metric.source](*counts.tolist(), beta2=cut.beta2))
        values = self.per_image(metric, cut)
        defined = ~np.isnan(values)
        if not defined.any():
            return np.nan
        if self._groups is None:
            return float(values[defined].mean())
        return float(np.average(values[defined], weights=group_weights(self._groups, defined)))

    def per_image(self, metric: Metric, cut: Cut) -> np.ndarray:
        """Values that average to `value`: for `_max`, those at the dataset's best threshold."""
        if not metric.has_per_image:
            raise ValueError(f"{metric.key} has no per-image value.")
        if not len(self.rows):
            return np.empty(0)
        overview = self._overview_for(metric, cut, needs_all=metric.mode == "best")
        if overview and metric.key in overview.per_image:
            return overview.per_image[metric.key][self.rows]
        records = self._records(metric.measure)
        if metric.key in records.columns:
            return records.columns[metric.key][records.starts[self.rows]]
        if metric.mode == "mean":
            return self._sweep(metric, cut).means
        if metric.mode == "oracle":
            return self._own_peaks(metric, cut)
        if metric.source in records.columns:
            at = self.best_level(metric, cut) if metric.mode == "best" else self._fixed_levels(cut)
            return records.columns[metric.source][self.rows, at]
        values = FORMULAS[metric.source](*self._counts(metric, cut), beta2=cut.beta2)
        return self._mean_over_parts(values, metric.measure)

    def curve(self, name: str, cut: Cut) -> np.ndarray:
        """The mean curve at `level >= t`, for t = 0..255."""
        return self._curve(CURVES[name], cut)[:256] if len(self.rows) else np.full(256, np.nan)

    def best_level(self, metric: Metric, cut: Cut) -> int:
        return int(np.argmax(metric.sign * self._curve(metric, cut)))

    @cached_property
    def _weights(self) -> np.ndarray:
        return group_weights(self._groups, np.ones(len(self.rows), np.bool_))

    def remember(self, key: tuple[Any, ...], compute: Callable[[], Memo]) -> Memo:
        """Keep something that was derived from these scores for as long as they are kept."""
        found = self._memo.get(key)
        if found is None:
            if len(self._memo) >= _MEMO_SIZE:
                self._memo = {}
            found = self._memo[key] = compute()
        return found

    def _overview_for(self, metric: Metric, cut: Cut, needs_all: bool) -> Overview | None:
        """The overview, if it speaks for this view. A curve, and so its best threshold, depends on all the pairs."""
        overview = self._overview
        if not overview or metric.measure != "standard" or cut.as_it_affects(metric) != Cut().as_it_affects(metric):
            return None
        return None if needs_all and (self._groups is not None or len(self.rows) != overview.pairs) else overview

    def _curve(self, metric: Metric, cut: Cut) -> np.ndarray:
        overview = self._overview_for(metric, cut, needs_all=True)
        if overview and metric.source in overview.curves:
            return overview.curves[metric.source]
        return self._sweep(metric, cut).curve

    def _sweep(self, metric: Metric, cut: Cut) -> Sweep:
        def compute() -> Sweep:
            records = self._records(metric.measure)
            if metric.source in records.columns:
                curves = records.columns[metric.source][self.rows]
                return Sweep(np.average(curves, 0, self._weights), curves.mean(axis=1), curves.max(axis=1))
            starts, stops = records.starts[self.rows], records.starts[self.rows + 1]
            levels = records.columns["levels"]
            return FORMULAS[metric.source].sweep(levels, starts, stops, self._weights, cut.beta2)

        return self.remember(("sweep", metric.measure, metric.source, cut.as_it_affects(metric)[0]), compute)

    def _parts(self, measure: str) -> tuple[np.ndarray, np.ndarray]:
        """The record rows of the chosen pairs, and how many each pair has."""
        starts = self._records(measure).starts
        if starts[-1] == len(starts) - 1:
            return self.rows, np.ones(len(self.rows), np.int64)
        sizes = starts[self.rows + 1] - starts[self.rows]
        return np.repeat(starts[self.rows + 1] - sizes.cumsum(), sizes) + np.arange(sizes.sum()), sizes

    def _mean_over_parts(self, values: np.ndarray, measure: str) -> np.ndarray:
        if len(values) == len(self.rows):
            return values
        _, sizes = self._parts(measure)
        return np.add.reduceat(values, sizes.cumsum() - sizes) / sizes

    def _own_peaks(self, metric: Metric, cut: Cut) -> np.ndarray:
        parts, _ = self._parts(metric.measure)
        if len(parts) == len(self.rows):
            return self._sweep(metric, cut).peaks
        levels = self._records(metric.measure).columns["levels"]
        sweep = FORMULAS[metric.source].sweep(levels, parts, parts + 1, np.ones(len(parts)), cut.beta2)
        return self._mean_over_parts(sweep.peaks, metric.measure)

    def _fixed_levels(self, cut: Cut) -> np.ndarray:
        columns = self._records("standard").columns
        return first_levels_above(columns["low"][self.rows], columns["high"][self.rows], float(cut.threshold))

    def _counts_at(self, measure: str, level: int) -> np.ndarray:
        parts, _ = self._parts(measure)
        levels = self._records(measure).columns["levels"]
        return self.remember(("level", measure, level), lambda: confusion_at(levels, parts, np.full(len(parts), level)))

    def _fixed_counts(self, measure: str, cut: Cut) -> np.ndarray:
        parts, sizes = self._parts(measure)
        levels = self._records(measure).columns["levels"]
        return self.remember(
            ("fixed", measure, cut.threshold),
            lambda: confusion_at(levels, parts, np.repeat(self._fixed_levels(cut), sizes)),
        )

    def _counts(self, metric: Metric, cut: Cut) -> Sequence[np.ndarray] | np.ndarray:
        if metric.mode == "best":
            return self._counts_at(metric.measure, self.best_level(metric, cut))
        if metric.mode == "bin":
            return self._fixed_counts(metric.measure, cut)
        parts, _ = self._parts(metric.measure)
        columns = self._records(metric.measure).columns
        tp, fp = (columns[name][parts].astype(np.int64) for name in ("adaptive_tp", "adaptive_fp"))
        inside, outside, _, _ = self._counts_at(metric.measure, 0)
        return tp, fp, outside - fp, inside - tp


def group_weights(groups: np.ndarray | None, kept: np.ndarray) -> np.ndarray:
    """A weight for each kept image: 1, or with groups one over the kept images of its group."""
    if groups is None:
        return np.ones(np.count_nonzero(kept))
    return 1 / np.bincount(groups[kept])[groups[kept]]
