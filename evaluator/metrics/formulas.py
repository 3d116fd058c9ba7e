"""Threshold metrics as formulas over the four confusion counts.

Each formula is plain Python over floats. `Formula` also compiles it into loops over arrays, so
single scores, curves and the streaming classes all run the one definition.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba.extending import register_jitable

from evaluator.metrics.jit import EPS, kernel, plain

CountFormula = Callable[[float, float, float, float, float], float]
FEWEST_FOR_KERNEL = 16  # Fewer counts take Python microseconds, where loading a kernel takes milliseconds.


@register_jitable
def ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator != 0 else 0.0


@register_jitable
def f_score(precision: float, recall: float, beta2: float) -> float:
    return ratio((1 + beta2) * precision * recall, beta2 * precision + recall)


@register_jitable
def precision(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return ratio(tp, tp + fp)


@register_jitable
def recall(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return ratio(tp, tp + fn)


@register_jitable
def specificity(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return ratio(tn, tn + fp)


@register_jitable
def fpr(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return ratio(fp, tn + fp)


@register_jitable
def iou(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return ratio(tp, tp + fp + fn)


@register_jitable
def dice(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return ratio(2 * tp, 2 * tp + fp + fn)


@register_jitable
def accuracy(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return ratio(tp + tn, tp + fp + tn + fn)


@register_jitable
def ber(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return 1 - (recall(tp, fp, tn, fn, beta2) + specificity(tp, fp, tn, fn, beta2)) / 2


@register_jitable
def kappa(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    # (accuracy − chance) / (1 − chance), multiplied out: 1 − chance cancels badly on tiny objects.
    return ratio(2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))


@register_jitable
def kappa_legacy(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    total = tp + fp + tn + fn
    chance = ratio((tp + fp) * (tp + fn) + (tn + fn) * (tn + tp), total * total)
    return ratio(accuracy(tp, fp, tn, fn, beta2) - chance, 1 - chance)


@register_jitable
def mcc(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))


@register_jitable
def f(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return f_score(precision(tp, fp, tn, fn, beta2), recall(tp, fp, tn, fn, beta2), beta2)


# For `--empty perfect`: an empty prediction on an empty mask scores 1.
@register_jitable
def precision_or_one(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return precision(tp, fp, tn, fn, beta2) if tp + fp + fn else 1.0


@register_jitable
def recall_or_one(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return recall(tp, fp, tn, fn, beta2) if tp + fp + fn else 1.0


@register_jitable
def iou_or_one(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return iou(tp, fp, tn, fn, beta2) if tp + fp + fn else 1.0


@register_jitable
def dice_or_one(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return dice(tp, fp, tn, fn, beta2) if tp + fp + fn else 1.0


@register_jitable
def f_or_one(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return f(tp, fp, tn, fn, beta2) if tp + fp + fn else 1.0


@register_jitable
def _alignment(a: float, b: float) -> float:
    aligned = 1 + 2 * a * b / (a * a + b * b + EPS)
    return aligned * aligned / 4


@register_jitable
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


@register_jitable
def _mean_and_peak(curve: np.ndarray) -> tuple[float, float]:
    # Four values a step, so that the running sum and maximum do not set the pace.
    total, peak = 0.0, curve[0]
    for t in range(64):
        a, b, c, d = curve[t], curve[t + 64], curve[t + 128], curve[t + 192]
        total += (a + b) + (c + d)
        peak = max(peak, max(max(a, b), max(c, d)))
    return total / 256, peak


@dataclass(frozen=True)
class Sweep:
    """A metric over all thresholds, from 0 up, for a set of images."""

    curve: np.ndarray  # the weighted mean over the images
    means: np.ndarray  # each image's mean over the thresholds
    peaks: np.ndarray  # each image's highest value


class Formula:
    """A count formula, callable on numbers and on arrays."""

    def __init__(self, formula: CountFormula) -> None:
        def each(tp: np.ndarray, fp: np.ndarray, tn: np.ndarray, fn: np.ndarray, beta2: float, out: np.ndarray) -> None:
            for i in range(out.size):
                out[i] = formula(tp[i], fp[i], tn[i], fn[i], beta2)

        def sweep(
            levels: np.ndarray,
            starts: np.ndarray,
            stops: np.ndarray,
            weights: np.ndarray,
            beta2: float,
            curve: np.ndarray,
            means: np.ndarray,
            peaks: np.ndarray,
        ) -> None:
            tn, fn, own = np.empty(256, np.uint32), np.empty(256, np.uint32), np.empty(256)
            for image in range(starts.size):
                own[:] = 0.0
                share = 1.0 / (stops[image] - starts[image])
                for part in range(starts[image], stops[image]):
                    background, inside = 0, 0
                    for t in range(256):
                        tn[t], fn[t] = background, inside
                        background += levels[part, 0, t]
                        inside += levels[part, 1, t]
                    for t in range(256):
                        below, missed = float(tn[t]), float(fn[t])
                        own[t] += share * formula(inside - missed, background - below, below, missed, beta2)
                weight = weights[image]
                for t in range(256):
                    curve[t] += weight * own[t]
                means[image], peaks[image] = _mean_and_peak(own)

        # Numba names cache files after the function. Processes that compile different formulas
        # at the same time must not write to one file.
        each.__qualname__ = f"{formula.__name__}_each"
        sweep.__qualname__ = f"{formula.__name__}_sweep"
        self._one, self._each, self._sweep = formula, kernel(each), kernel(sweep)

    def __call__(self, tp: Any, fp: Any, tn: Any, fn: Any, *, beta2: float = 0.3) -> Any:
        """Score counts given as numbers, or as arrays that broadcast together."""
        counts = (tp, fp, tn, fn)
        if type(tp) is type(fp) is type(tn) is type(fn) is int:
            return np.float64(self._one(float(tp), float(fp), float(tn), float(fn), beta2))
        try:
            table = np.array(counts, np.float64)
        except ValueError:  # The shapes differ.
            table = np.array(np.broadcast_arrays(*counts), np.float64)
        rows = plain(table.reshape(4, -1))
        out = np.empty(rows.shape[1])
        if out.size < FEWEST_FOR_KERNEL:
            out[:] = [self._one(tp, fp, tn, fn, float(beta2)) for tp, fp, tn, fn in rows.T.tolist()]
        else:
            self._each(rows[0], rows[1], rows[2], rows[3], float(beta2), out)
        return out.reshape(table.shape[1:])

    def sweep(
        self, levels: np.ndarray, starts: np.ndarray, stops: np.ndarray, weights: np.ndarray, beta2: float
    ) -> Sweep:
        """Score at `level >= t`. Image i is the mean of the histograms `levels[starts[i]:stops[i]]`."""
        curve, means, peaks = np.zeros(256), np.empty(len(starts)), np.empty(len(starts))
        self._sweep(levels, starts, stops, weights, float(beta2), curve, means, peaks)
        return Sweep(curve / weights.sum(), means, peaks)


FORMULAS = {
    formula.__name__: Formula(formula)
    for formula in (precision, recall, specificity, fpr, iou, dice, accuracy, ber, kappa, kappa_legacy, mcc, f, e)
}
PERFECT_WHEN_EMPTY = {
    formula.__name__.removesuffix("_or_one"): Formula(formula)
    for formula in (precision_or_one, recall_or_one, iou_or_one, dice_or_one, f_or_one)
}
