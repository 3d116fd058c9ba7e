"""What all meters share: reading a step's arrays, and merging."""

import warnings
from typing import Any, Self

import numpy as np

from evaluator.metrics.checks import check_shapes, check_unit_range
from evaluator.metrics.jit import plain
from evaluator.metrics.mask import Mask
from evaluator.metrics.prediction import Prediction


def prepare(pred: Any, gt: Any, normalize: bool) -> tuple[Prediction, np.ndarray]:
    """A step's prediction and boolean mask. Other shapes than (H, W) are folded into rows."""
    pred, gt = np.asarray(pred), np.asarray(gt)
    check_shapes(pred, gt)
    if pred.ndim != 2:
        width = np.atleast_1d(pred).shape[-1]
        pred, gt = pred.reshape(-1, width), gt.reshape(-1, width)
    if not normalize:
        if pred.dtype not in (np.float32, np.float64):
            raise TypeError(f"With normalize=False the prediction must be float32 or float64, not {pred.dtype}.")
        check_unit_range(pred)
        if gt.dtype != np.bool_:
            raise TypeError(f"With normalize=False the mask must be boolean, not {gt.dtype}.")
        return Prediction(pred, stretch=False), plain(gt)
    mask = plain(gt > 128)
    if not mask.any() and gt.any():
        warnings.warn(
            "This mask never exceeds 128, so it counts as empty. Scale it to 0..255, "
            "or pass a boolean mask and a float prediction with normalize=False.",
            stacklevel=3,
        )
    if pred.dtype == np.uint8:
        return Prediction(pred), mask
    if not np.isfinite(pred).all():
        raise ValueError("The prediction holds NaN or infinity.")
    prediction = Prediction(pred / 255)
    check_unit_range(prediction.values)
    return prediction, mask


def prepare_image(pred: Any, gt: Any, normalize: bool) -> tuple[Prediction, Mask]:
    """As `prepare`, for scores that depend on where pixels are."""
    if np.ndim(pred) != 2:
        raise ValueError(f"This metric needs maps of shape (H, W), not {np.shape(pred)}.")
    prediction, mask = prepare(pred, gt, normalize)
    return prediction, Mask(mask)


def mean(values: list[Any]) -> Any:
    """The mean over the steps, of numbers or of curves."""
    return np.mean(np.array(values, np.float64), axis=0)


class Meter:
    """Keeps options and results as plain attributes, so it can be copied and pickled."""

    _results: tuple[str, ...] = ()  # the attributes that grow with each step
    _options: tuple[str, ...] = ()

    def _signature(self) -> tuple[Any, ...]:
        kinds = [type(getattr(self, name)) for name in self._results]
        return type(self), kinds, [getattr(self, name) for name in self._options]

    def merge(self, *others: Self) -> Self:
        """Add the steps of equally configured meters, from other processes for instance; returns self."""
        if any(other is self or other._signature() != self._signature() for other in others):
            raise ValueError("Only other meters of the same class and options can be merged.")
        for other in others:
            self._absorb(other)
        return self

    def _absorb(self, other: Self) -> None:
        for name in self._results:
            own, theirs = getattr(self, name), getattr(other, name)
            if isinstance(own, list):
                own.extend(theirs)
            elif own is not None:
                own.update({key: own[key] + theirs[key] for key in own})
