"""Threshold metrics as formulas over the four confusion counts.

Each formula is plain Python over floats. `Formula` also compiles it into loops over arrays, so
single scores, curves and the streaming classes all run the one definition.
"""

from collections.abc import Callable
from functools import cached_property, reduce
from typing import Any, NamedTuple, cast

import numpy as np
from numba.extending import register_jitable

from evaluator.metrics.jit import EPS, helper, kernel, plain

CountFormula = Callable[[float, float, float, float, float], float]
AddCurve = Callable[[int, np.ndarray, float, float, np.ndarray], None]
FEWEST_FOR_KERNEL = 16  # Fewer counts take Python microseconds, where loading a kernel takes milliseconds.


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


# For `--empty perfect`: an empty prediction on an empty mask scores 1.
@helper
def precision_or_one(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return precision(tp, fp, tn, fn, beta2) if tp + fp + fn else 1.0


@helper
def recall_or_one(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return recall(tp, fp, tn, fn, beta2) if tp + fp + fn else 1.0


@helper
def iou_or_one(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return iou(tp, fp, tn, fn, beta2) if tp + fp + fn else 1.0


@helper
def dice_or_one(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return dice(tp, fp, tn, fn, beta2) if tp + fp + fn else 1.0


@helper
def f_or_one(tp: float, fp: float, tn: float, fn: float, beta2: float) -> float:
    return f(tp, fp, tn, fn, beta2) if tp + fp + fn else 1.0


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


_PLAIN = (precision, recall, specificity, fpr, iou, dice, accuracy, ber, kappa, kappa_legacy, mcc, f, e)
_OR_ONE = (precision_or_one, recall_or_one, iou_or_one, dice_or_one, f_or_one)
_ALL = (*_PLAIN, *_OR_ONE)


def _or_else(earlier: AddCurve, formula: CountFormula) -> AddCurve:
    """A kernel cannot pick from a tuple of functions, so they are chained into an `if` with a branch for each."""
    own_index = _ALL.index(formula)

    # Without `forceinline`, each link would be a call that counts references to the arrays.
    @register_jitable(forceinline=True)
    def add_curve(index: int, below: np.ndarray, share: float, beta2: float, curve: np.ndarray) -> None:
        if index == own_index:
            background, inside = float(below[0, 256]), float(below[1, 256])
            for t in range(256):
                tn, fn = float(below[0, t]), float(below[1, t])
                curve[t] += share * formula(inside - fn, background - tn, tn, fn, beta2)
        else:
            earlier(index, below, share, beta2, curve)

    add_curve.__qualname__ = f"add_{formula.__name__}_curve"  # Compiled code finds functions by their names.
    return add_curve


@helper
def _no_formula(index: int, below: np.ndarray, share: float, beta2: float, curve: np.ndarray) -> None:
    curve[:] = np.nan


_add_curve = reduce(_or_else, _ALL, cast(AddCurve, _no_formula))


@kernel
def _sweep(
    index: int, levels: np.ndarray, starts: np.ndarray, stops: np.ndarray, weights: np.ndarray, beta2: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """With `_ALL[index]`. One kernel has all the formulas, since loading one for each would slow every start."""
    curve, means, peaks = np.zeros(256), np.empty(starts.size), np.empty(starts.size)
    below = np.empty((2, 257), np.uint32)  # the pixels of the background and of the object under each threshold
    own = np.empty(256)
    for image in range(starts.size):
        own[:] = 0.0
        share = 1.0 / (stops[image] - starts[image])
        for part in range(starts[image], stops[image]):
            background, inside = 0, 0
            for t in range(256):
                below[0, t], below[1, t] = background, inside
                background += levels[part, 0, t]
                inside += levels[part, 1, t]
            below[0, 256], below[1, 256] = background, inside
            _add_curve(index, below, share, beta2, own)
        weight = weights[image]
        for t in range(256):
            curve[t] += weight * own[t]
        means[image], peaks[image] = _mean_and_peak(own)
    return curve, means, peaks


class Sweep(NamedTuple):
    """A metric over all thresholds, from 0 up, for a set of images."""

    curve: np.ndarray  # the weighted mean over the images
    means: np.ndarray  # each image's mean over the thresholds
    peaks: np.ndarray  # each image's highest value


class Formula:
    """A count formula, callable on numbers and on arrays."""

    def __init__(self, formula: CountFormula) -> None:
        self._one = formula
        self._index = _ALL.index(formula)

    @cached_property
    def _each(self) -> Callable[..., None]:
        formula = self._one

        def each(tp: np.ndarray, fp: np.ndarray, tn: np.ndarray, fn: np.ndarray, beta2: float, out: np.ndarray) -> None:
            for i in range(out.size):
                out[i] = formula(tp[i], fp[i], tn[i], fn[i], beta2)

        # Numba names cache files after the function. Processes that compile different formulas
        # at the same time must not write to one file.
        each.__qualname__ = f"{formula.__name__}_each"
        return kernel(each)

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
        curve, means, peaks = _sweep(self._index, levels, starts, stops, weights, float(beta2))
        return Sweep(curve / weights.sum(), means, peaks)


FORMULAS = {formula.__name__: Formula(formula) for formula in _PLAIN}
PERFECT_WHEN_EMPTY = {formula.__name__.removesuffix("_or_one"): Formula(formula) for formula in _OR_ONE}
