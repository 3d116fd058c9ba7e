"""Scoring one pair of arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from evaluator.errors import InputError
from evaluator.metrics.mask import Mask
from evaluator.metrics.measures import MEASURES
from evaluator.metrics.prediction import Prediction
from evaluator.metrics.registry import METRICS, STANDARD_KEYS, measures_for, parse_keys
from evaluator.metrics.scores import Cut, Records, Scores


def check_shapes(pred: np.ndarray, gt: np.ndarray) -> None:
    if pred.shape != gt.shape:
        raise InputError(f"Shape mismatch: the prediction is {pred.shape} and the mask is {gt.shape}.")
    if not pred.size:
        raise InputError(f"The maps have no pixels: their shape is {pred.shape}.")


def check_unit_range(pred: np.ndarray) -> None:
    low, high = pred.min(), pred.max()
    if not 0 <= low <= high <= 1:
        raise InputError(f"A float prediction must lie in the range [0, 1]; this one spans {low} to {high}.")


def check_photo(photo: Any, gt: np.ndarray) -> np.ndarray:
    photo = np.ascontiguousarray(photo)
    if photo.dtype != np.uint8 or photo.shape != (*gt.shape, 3):
        raise InputError(f"The photo must be uint8 RGB of shape {(*gt.shape, 3)}, not {photo.shape}.")
    return photo


def _as_mask(gt: np.ndarray) -> np.ndarray:
    if gt.dtype == np.bool_:
        return gt
    if not (gt.min() >= 0 and gt.max() <= 255) or (gt.dtype.kind == "f" and (gt != np.round(gt)).any()):
        raise InputError("The mask must be boolean or hold whole numbers in 0..255. Threshold it first.")
    return gt > (128 if gt.max() > 128 else 0)


def _as_prediction(pred: np.ndarray, stretch: bool | None) -> Prediction:
    if pred.dtype.kind == "f":
        check_unit_range(pred)
        return Prediction(pred.astype(np.promote_types(pred.dtype, np.float32)), stretch=bool(stretch))
    if pred.min() < 0 or pred.max() > 255:
        raise InputError(f"An integer prediction must lie in 0..255; this one spans {pred.min()} to {pred.max()}.")
    values = pred.astype(np.uint8) * np.uint8(255 if pred.dtype == np.bool_ else 1)
    return Prediction(values, stretch=stretch is not False)


def score(
    pred: Any,
    gt: Any,
    *,
    metrics: str | Iterable[str] = (),
    beta2: float = 0.3,
    threshold: float = 0.5,
    stretch: bool | None = None,
    image: Any = None,
    nsd_tolerance: float = 2.0,
) -> dict[str, float]:
    """Score one pair: every standard metric, and the extra `metrics` asked for.

    `pred` is (H, W): uint8, or floats in 0..1, which keep their precision. Unless `stretch` says
    otherwise, uint8 is stretched from its minimum to its maximum and floats are not. `gt` has the
    same shape and is boolean, or object above 128; if it never exceeds 128, non-zero is object.
    `image` is the RGB photo, for `context_camouflage`. A score that the mask leaves undefined is NaN.

    >>> score([[0, 255], [0, 255]], [[0, 255], [0, 0]])["iou_bin"]
    0.5
    """
    pred, gt = np.asarray(pred), np.asarray(gt)
    check_shapes(pred, gt)
    if pred.ndim != 2:
        raise InputError(f"The maps must have two dimensions; their shape is {pred.shape}.")
    keys = parse_keys([*STANDARD_KEYS, *parse_keys(metrics)])
    cut = Cut(beta2, threshold)
    if "context_camouflage" in keys and image is None:
        raise InputError("context_camouflage needs the photo: pass it as `image`.")
    mask = Mask(_as_mask(gt), None if image is None else check_photo(image, gt))

    def scores(prediction: Prediction, keys: Iterable[str]) -> dict[str, float]:
        records = {
            name: Records.stack([MEASURES[name].record(prediction, mask, nsd_tolerance)], MEASURES[name].fields)
            for name in measures_for(keys)
        }
        one = Scores(records.__getitem__, np.zeros(1, np.int64))
        return {key: one.value(METRICS[key], cut) for key in keys}

    prediction = _as_prediction(pred, stretch)
    values = scores(prediction, keys)
    if prediction.is_float:
        # The fixed threshold can fall inside a level, so floats are cut first and then counted.
        binary = Prediction(prediction.above(threshold) * np.uint8(255), stretch=False)
        values |= scores(binary, [key for key in keys if METRICS[key].mode in ("bin", "pooled")])
    return values
