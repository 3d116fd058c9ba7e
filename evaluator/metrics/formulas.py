"""Threshold metrics as formulas over the four confusion counts.

Each formula is plain Python over floats, and is compiled into loops over arrays. So single scores, curves and the
streaming classes all run the one definition.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from evaluator.metrics.jit import EPS, helper, kernel, plain

CountFormula = Callable[[float, float, float, float, float], float]


@helper
def ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator != 0 else 0.0


@helper
def f_score(precision: float, recall: float, beta2: float) -> float:
    return ratio((1 + beta2) * precision * recall, beta2 * precision + recall)


@helper
def precision(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return ratio(tp, tp + fp)


@helper
def recall(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return ratio(tp, tp + fn)


@helper
def specificity(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return ratio(tn, tn + fp)


@helper
def fpr(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return ratio(fp, tn + fp)


@helper
def iou(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return ratio(tp, tp + fp + fn)


@helper
def dice(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return ratio(2 * tp, 2 * tp + fp + fn)


@helper
def accuracy(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return ratio(tp + tn, tp + fp + tn + fn)


@helper
def ber(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return 1 - (recall(tp, fp, tn, fn, beta2) + specificity(tp, fp, tn, fn, beta2)) / 2


@helper
def kappa(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    # (accuracy − chance) / (1 − chance), multiplied out: 1 − chance cancels badly on tiny objects.
    return ratio(2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))


@helper
def kappa_legacy(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    total = tp + fp + tn + fn
    chance = ratio((tp + fp) * (tp + fn) + (tn + fn) * (tn + tp), total * total)
    return ratio(accuracy(tp, fp, tn, fn, beta2) - chance, 1 - chance)


@helper
def mcc(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))


@helper
def f(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return f_score(precision(tp, fp, tn, fn, beta2), recall(tp, fp, tn, fn, beta2), beta2)


@helper
def _alignment(a: float, b: float) -> float:
    aligned = 1 + 2 * a * b / (a * a + b * b + EPS)
    return aligned * aligned / 4


@helper
def e(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    total = tp + fp + tn + fn
    predicted, actual = ratio(tp + fp, total), ratio(tp + fn, total)
    aligned = (
        tp * _alignment(1 - predicted, 1 - actual)
        + fp * _alignment(1 - predicted, -actual)
        + fn * _alignment(-predicted, 1 - actual)
        + tn * _alignment(-predicted, -actual)
    )
    if tp + fn == 0 or tn + fp == 0:
        aligned = tp + tn
    # Published numbers divide by N − 1, which lets a perfect map score just above 1.
    return aligned / max(total - 1, 1.0)


@helper
def _mean_and_peak(curve: np.ndarray) -> tuple[float, float]:
    # Four values a step, so that the running sum and maximum do not set the pace.
    total, peak = 0.0, curve[0]
    for t in range(64):
        a, b, c, d = curve[t], curve[t + 64], curve[t + 128], curve[t + 192]
        total += (a + b) + (c + d)
        peak = max(peak, max(max(a, b), max(c, d)))
    return total / 256, peak


Name = IntEnum("Name", "precision recall specificity fpr iou dice accuracy ber kappa kappa_legacy mcc f e")


@helper
def _fill(formula: CountFormula, counts: np.ndarray, beta2: float, scores: np.ndarray) -> None:
    for at in range(scores.size):
        scores[at] = formula(counts[0, at], counts[1, at], counts[2, at], counts[3, at], beta2)


@helper
def _apply(name: int, rewards_empty: bool, counts: np.ndarray, beta2: float, scores: np.ndarray) -> None:
    """Score each column of tp, fp, tn and fn. Numba caches no kernel that is handed a function, so it gets a name."""
    if name == Name.precision:
        _fill(precision, counts, beta2, scores)
    elif name == Name.recall:
        _fill(recall, counts, beta2, scores)
    elif name == Name.specificity:
        _fill(specificity, counts, beta2, scores)
    elif name == Name.fpr:
        _fill(fpr, counts, beta2, scores)
    elif name == Name.iou:
        _fill(iou, counts, beta2, scores)
    elif name == Name.dice:
        _fill(dice, counts, beta2, scores)
    elif name == Name.accuracy:
        _fill(accuracy, counts, beta2, scores)
    elif name == Name.ber:
        _fill(ber, counts, beta2, scores)
    elif name == Name.kappa:
        _fill(kappa, counts, beta2, scores)
    elif name == Name.kappa_legacy:
        _fill(kappa_legacy, counts, beta2, scores)
    elif name == Name.mcc:
        _fill(mcc, counts, beta2, scores)
    elif name == Name.f:
        _fill(f, counts, beta2, scores)
    elif name == Name.e:
        _fill(e, counts, beta2, scores)
    if rewards_empty:
        for at in range(scores.size):
            if counts[0, at] + counts[1, at] + counts[3, at] == 0:
                scores[at] = 1.0


@kernel
def _score(name: int, rewards_empty: bool, counts: np.ndarray, beta2: float) -> np.ndarray:
    scores = np.empty(counts.shape[1])
    _apply(name, rewards_empty, counts, beta2, scores)
    return scores


@helper
def _count_at_each_level(histogram: np.ndarray, counts: np.ndarray) -> None:
    """Fill in tp, fp, tn and fn at `level >= t`, for each of the 256 thresholds."""
    background, inside = 0, 0
    for t in range(256):
        counts[2, t] = background
        counts[3, t] = inside
        background += histogram[0, t]
        inside += histogram[1, t]
    for t in range(256):
        counts[0, t] = inside - counts[3, t]
        counts[1, t] = background - counts[2, t]


@kernel
def _sweep(
    name: int,
    rewards_empty: bool,
    levels: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    weights: np.ndarray,
    beta2: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    curve, means, peaks = np.zeros(256), np.empty(starts.size), np.empty(starts.size)
    counts, of_part, of_image = np.empty((4, 256)), np.empty(256), np.empty(256)
    for image in range(starts.size):
        of_image[:] = 0.0
        share = 1.0 / (stops[image] - starts[image])
        for part in range(starts[image], stops[image]):
            _count_at_each_level(levels[part], counts)
            _apply(name, rewards_empty, counts, beta2, of_part)
            for t in range(256):
                of_image[t] += share * of_part[t]
        weight = weights[image]
        for t in range(256):
            curve[t] += weight * of_image[t]
        means[image], peaks[image] = _mean_and_peak(of_image)
    return curve, means, peaks


class Sweep(NamedTuple):
    """A metric over all thresholds, from 0 up, for a set of images."""

    curve: np.ndarray  # the weighted mean over the images
    means: np.ndarray  # each image's mean over the thresholds
    peaks: np.ndarray  # each image's highest value


class Formula(NamedTuple):
    """A count formula, callable on numbers and on arrays."""

    name: int
    rewards_empty: bool = False  # An empty prediction on an empty mask scores 1.

    def __call__(self, tp: Any, fp: Any, tn: Any, fn: Any, *, beta2: float = 0.3) -> Any:
        """Score counts given as numbers, or as arrays that broadcast together."""
        counts = np.array(np.broadcast_arrays(tp, fp, tn, fn), np.float64)
        scores = _score(self.name, self.rewards_empty, plain(counts.reshape(4, -1)), float(beta2))
        return scores.reshape(counts.shape[1:])[()]

    def sweep(
        self, levels: np.ndarray, starts: np.ndarray, stops: np.ndarray, weights: np.ndarray, beta2: float
    ) -> Sweep:
        """Score at `level >= t`. Image i is the mean of the histograms `levels[starts[i]:stops[i]]`."""
        curve, means, peaks = _sweep(self.name, self.rewards_empty, levels, starts, stops, weights, float(beta2))
        return Sweep(curve / weights.sum(), means, peaks)


FORMULAS = {name.name: Formula(name.value) for name in Name}
PERFECT_WHEN_EMPTY = {
    name: FORMULAS[name]._replace(rewards_empty=True) for name in ("precision", "recall", "iou", "dice", "f")
}
