"""What many images' pixels amount to at each threshold, and the areas under the curves that follow."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from evaluator.metrics.jit import kernel, plain
from evaluator.metrics.metric import ratio_or_nan, share
from evaluator.metrics.records import Records

HIGHEST_FPR = 0.3  # of AUPRO
_THRESHOLDS = 16384  # among the defects' scores; the normal pixels' give half as many
_RESAMPLED_THRESHOLDS = 256


class Counts(NamedTuple):
    """What a threshold keeps, from the highest down along the last axis.

    Each threshold comes twice, without and then with the pixels that equal it. So every other step is one tie.
    """

    normal: np.ndarray  # pixels
    defective: np.ndarray  # pixels
    defects: np.ndarray  # the share of each defect, summed

    @property
    def fpr(self) -> np.ndarray:
        return _of_the_last(self.normal)

    @property
    def recall(self) -> np.ndarray:
        return _of_the_last(self.defective)

    @property
    def pro(self) -> np.ndarray:
        return _of_the_last(self.defects)

    @property
    def precision(self) -> np.ndarray:
        """1 where nothing is kept."""
        return 1 - share(self.normal, self.normal + self.defective)

    @property
    def f1(self) -> np.ndarray:
        actual = self.defective[..., -1:]
        return ratio_or_nan(2 * self.defective, (self.normal + self.defective + actual) * (actual > 0))


def _of_the_last(counts: np.ndarray) -> np.ndarray:
    return ratio_or_nan(counts, np.broadcast_to(counts[..., -1:], counts.shape))


def _area(x: np.ndarray, y: np.ndarray, limit: float = 1) -> np.ndarray:
    """Return the mean height of a polyline from x = 0 to the limit."""
    widths = np.diff(np.minimum(x, limit))
    rises = np.diff(y) * share(widths, np.diff(x))
    return (widths * (y[..., :-1] + rises / 2)).sum(axis=-1) / limit


def roc_area(counts: Counts) -> np.ndarray:
    return _area(counts.fpr, counts.recall)


def pro_area(counts: Counts) -> np.ndarray:
    return _area(counts.fpr, counts.pro, HIGHEST_FPR)


def average_precision(counts: Counts) -> np.ndarray:
    """A tie has the precision after it, as in scikit-learn. The pixels between two thresholds have the mean."""
    precision = counts.precision
    of_steps = precision[..., 1:].copy()
    of_steps[..., 1::2] = (precision[..., 1:-1:2] + precision[..., 2::2]) / 2
    return (np.diff(counts.recall) * of_steps).sum(axis=-1)


def best_f1(counts: Counts) -> np.ndarray:
    return counts.f1.max(axis=-1)


@kernel
def _add_counts(
    starts: np.ndarray, scores: np.ndarray, pixels: np.ndarray, defects: np.ndarray, rows: np.ndarray,
    thresholds: np.ndarray, totals: np.ndarray,
) -> None:  # fmt: skip
    """Add each series of knots' pixels and defects from each threshold up to its row of `totals`."""
    for series in range(len(rows)):
        first, stop = starts[series], starts[series + 1]
        below = first
        for at in range(len(thresholds) if stop > first else 0):
            while below < stop and scores[below] >= thresholds[at]:
                below += 1
            if below == first:
                continue
            above = below - 1
            kept, found = np.float64(pixels[above]), np.float64(defects[above])
            step = pixels[below] - kept if below < stop else 0.0
            if step > 1:
                between = (step - 1) * (scores[above] - thresholds[at]) / (scores[above] - scores[below])
                kept += between
                found += (defects[below] - found) * between / step
            totals[rows[series], at, 0] += kept
            totals[rows[series], at, 1] += found


def _thinned(scores: np.ndarray, count: int) -> np.ndarray:
    return scores if len(scores) <= 2 * count else np.sort(scores)[:: len(scores) // count]


class Ranking:
    """All pixels of some pairs, in order of their scores."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._scores, self._pixels, self._defects = (
            plain(records.columns[name]) for name in ("score", "pixels", "defects")
        )
        self._is_defect = records.columns["is_defect"]
        defect_knots = np.add.reduceat(self._is_defect, records.starts[:-1], dtype=np.int64)
        self.has_defect = defect_knots > 0
        # Each pair has two series of knots: its normal ones, and then those of its defects.
        self._starts = np.append(0, np.column_stack([records.starts[1:] - defect_knots, records.starts[1:]]))
        self.peaks = np.maximum.reduceat(self._scores, records.starts[:-1])

    def __len__(self) -> int:
        return len(self._records)

    def _chosen_thresholds(self, count: int) -> np.ndarray:
        """Return knots' scores, descending. They are as dense as the knots, and include the largest ties."""
        scores, is_defect = self._scores, self._is_defect
        ties = np.flatnonzero(scores[1:] == scores[:-1])
        sizes = self._pixels[ties + 1].astype(np.int64) - self._pixels[ties]
        chosen = [np.array([scores.min(), scores.max()])]
        for kind, most in ((True, count), (False, count // 2)):
            own = is_defect[ties] == kind
            largest_ties = ties[own][np.argsort(-sizes[own])[: count // 8]]
            chosen += [_thinned(scores[is_defect == kind], most), scores[largest_ties]]
        return np.unique(np.concatenate(chosen))[::-1]

    def _counts(self, thresholds: np.ndarray, rows: np.ndarray) -> Counts:
        """`rows` has the row of the result to which each pair adds."""
        without_and_with = np.column_stack([np.nextafter(thresholds, np.inf), thresholds]).ravel()
        totals = np.zeros((2 * (rows.max() + 1), len(without_and_with), 2))
        of_series = np.column_stack([2 * rows, 2 * rows + 1]).ravel()
        _add_counts(self._starts, self._scores, self._pixels, self._defects, of_series, without_and_with, totals)
        return Counts(totals[::2, :, 0], totals[1::2, :, 0], totals[1::2, :, 1])

    @cached_property
    def thresholds(self) -> np.ndarray:
        return self._chosen_thresholds(_THRESHOLDS)

    @cached_property
    def counts(self) -> Counts:
        return Counts(*(part[0] for part in self._counts(self.thresholds, np.zeros(len(self), np.int64))))

    @cached_property
    def coarse_counts(self) -> Counts:
        """A row for each pair, at few enough thresholds to be resampled."""
        return self._counts(self._chosen_thresholds(_RESAMPLED_THRESHOLDS), np.arange(len(self)))

    @cached_property
    def best_threshold(self) -> float:
        """That of the best F1. Without any defect, just above all scores."""
        if not self.has_defect.any():
            return float(np.nextafter(self.thresholds[0], np.inf))
        return float(self.thresholds[np.argmax(self.counts.f1[1::2])])

    def at(self, threshold: float) -> Counts:
        """Return a row for each pair, with what the threshold keeps and with all that there is."""
        counts = self._counts(np.array([threshold, -np.inf]), np.arange(len(self)))
        return Counts(*(part[:, 1::2] for part in counts))

    def of_pair(self, pair: int) -> "Ranking":
        return Ranking(self._records.take(np.array([pair])))
