"""Scoring one pair of arrays."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evaluator.errors import InputError
from evaluator.metrics.mask import Mask
from evaluator.metrics.measure import Case
from evaluator.metrics.prediction import Prediction
from evaluator.metrics.records import Records
from evaluator.metrics.registry import METRICS, STANDARD_KEYS, keys_needing_photos, measures_for, parse_keys
from evaluator.metrics.scores import Scores
from evaluator.options import Settings, View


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


def _scores_of(case: Case, keys: Sequence[str], view: View) -> dict[str, float]:
    records = {measure.name: Records.stack([measure.record(case)], measure.fields) for measure in measures_for(keys)}
    scores = Scores(records.__getitem__, np.zeros(1, np.int64))
    return {key: scores.value(METRICS[key], view) for key in keys}


def score(
    pred: ArrayLike,
    gt: ArrayLike,
    *,
    metrics: str | Iterable[str] = (),
    beta2: float = View.beta2,
    threshold: float = View.threshold,
    stretch: bool | None = None,
    image: ArrayLike | None = None,
    nsd_tolerance: float = Settings.nsd_tolerance,
) -> dict[str, float]:
    """Score one predicted map against its mask.

    Parameters
    ----------
    pred : array of shape (H, W)
        The map: uint8, or floats in 0..1, which keep their precision.
    gt : array of shape (H, W)
        The mask: boolean, or object above 128. If it never exceeds 128, non-zero is object.
    metrics : str or iterable of str
        The keys of extra metrics to compute besides the standard ones.
    beta2 : float
        β² of the F-measure.
    threshold : float
        The threshold of the `_bin` and `_pooled` keys.
    stretch : bool, optional
        Stretch the map from its minimum to its maximum. By default uint8 is stretched and floats are not.
    image : uint8 array of shape (H, W, 3), optional
        The RGB photo, for `context_camouflage`.
    nsd_tolerance : float
        The tolerance of surface Dice, in pixels.

    Returns
    -------
    dict
        The score for each key; NaN where the mask leaves it undefined.

    Examples
    --------
    >>> scores = evaluator.score([[0, 255], [0, 255]], [[0, 255], [0, 0]])
    >>> scores["iou_bin"], scores["mae"]
    (0.5, 0.25)
    """
    pred, gt = np.asarray(pred), np.asarray(gt)
    check_shapes(pred, gt)
    if pred.ndim != 2:
        raise InputError(f"The maps must have two dimensions; their shape is {pred.shape}.")
    keys = parse_keys([*STANDARD_KEYS, *parse_keys(metrics)])
    view = View(beta2=beta2, threshold=threshold)
    settings = Settings(nsd_tolerance=nsd_tolerance)
    if image is None and (needy := keys_needing_photos(keys)):
        raise InputError(f"{needy[0]} needs the photo: pass it as `image`.")
    photo = None if image is None else check_photo(image, gt)
    mask = Mask(_as_mask(gt), photo)

    prediction = _as_prediction(pred, stretch)
    values = _scores_of(Case(prediction, mask, settings), keys, view)
    if prediction.is_float:
        # The fixed threshold can fall inside a level, so floats are cut first and then counted.
        binary = Prediction(prediction.above(view.threshold) * np.uint8(255), stretch=False)
        fixed_keys = [key for key in keys if METRICS[key].is_at_fixed_threshold]
        values |= _scores_of(Case(binary, mask, settings), fixed_keys, view)
    return values
