"""The public `score`: one pair of arrays."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from evaluator.api.own_metrics import Functions, Metrics, keys_and_functions, value_of_function
from evaluator.api.requests import make_recipe
from evaluator.engine.single import score_files
from evaluator.errors import InputError
from evaluator.inputs.formats.arrays import image_shape, npy_bytes
from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.formats.tensors import as_array, as_image, as_volume
from evaluator.inputs.pixels.ranges import decide_range, range_of_image
from evaluator.inputs.pixels.rasters import Raster
from evaluator.inputs.pixels.sizes import resized
from evaluator.metrics.checks import check_photo, check_unit_range
from evaluator.metrics.mask import Mask
from evaluator.metrics.measure import Case
from evaluator.metrics.prediction import Prediction
from evaluator.options import Settings, View
from evaluator.tasks.binary.pair import score_case
from evaluator.tasks.binary.reading import read_mask, sigmoid
from evaluator.tasks.binary.task import TASK
from evaluator.tasks.registry import check_options, check_settings, for_volumes, parse_keys, task_of


def _as_mask(gt: np.ndarray) -> np.ndarray:
    """Read it by the rules for a set of one file."""
    if gt.dtype == np.bool_:
        return gt
    if not (gt.min() >= 0 and gt.max() <= 255) or (gt.dtype.kind == "f" and (gt != np.round(gt)).any()):
        raise InputError("The mask must be boolean or hold whole numbers in 0..255. Threshold it first.")
    pixels = np.ascontiguousarray(gt, np.uint8)
    set_range = decide_range([range_of_image(Stored(pixels), is_mask=True)])
    reading = read_mask(Raster("grey", pixels), set_range, Settings())
    if "label_regions" in reading.notes:
        raise InputError("The mask holds labels as well as 255, which may be the object or void. Pass a boolean mask.")
    return reading.pixels


def _as_values(pred: np.ndarray, logits: bool) -> np.ndarray:
    """uint8, or floats in 0..1."""
    if pred.dtype.kind == "f":
        values = sigmoid(pred.astype(np.float64)) if logits else pred
        check_unit_range(values)
        return values.astype(np.promote_types(values.dtype, np.float32))
    if pred.min() < 0 or pred.max() > 255:
        raise InputError(f"An integer prediction must lie in 0..255; this one spans {pred.min()} to {pred.max()}.")
    return pred.astype(np.uint8) * np.uint8(255 if pred.max() == 1 else 1)


def _as_prediction(pred: np.ndarray, shape: tuple[int, ...], stretch: bool | None, settings: Settings) -> Prediction:
    values = _as_values(pred, settings.logits)
    is_float = values.dtype != np.uint8
    if values.shape != shape:
        if values.shape == shape[::-1] or settings.resize == "none":
            raise InputError(f"Shape mismatch: the prediction is {values.shape} and the mask is {shape}.")
        in_bytes = np.round(255 * values.astype(np.float64)).astype(np.uint8) if is_float else values
        values = resized(in_bytes, shape, settings)
    return Prediction(values, stretch=not is_float if stretch is None else stretch)


def _own_scores(functions: Functions, prediction: np.ndarray, mask: np.ndarray) -> dict[str, float]:
    return {
        metric.name: value_of_function(metric.name, function, prediction, mask, "this pair")
        for metric, function in functions.items()
    }


def _score_as_files(
    pred: ArrayLike,
    gt: ArrayLike,
    settings: Settings,
    is_volume: bool,
    keys: Sequence[str],
    functions: Functions,
    view: View,
) -> dict[str, float]:
    if functions:
        raise InputError("For this task, give a function of your own to evaluate, or call it yourself.")
    settings = for_volumes(settings) if is_volume else settings
    task = task_of(settings)
    check_settings(settings)
    check_options(view, task)
    usual = task.presets[task.usual_preset(settings)].columns
    keys = parse_keys([*task.standard_keys, *usual, *keys], task)
    as_case = as_volume if is_volume else as_image
    prediction = as_case(pred, "The prediction", not task.has("foreground"))
    return score_files(npy_bytes(prediction), npy_bytes(as_case(gt, "The mask")), settings, keys, view)


def score(
    pred: ArrayLike,
    gt: ArrayLike,
    *,
    task: str = "binary",
    metrics: Metrics = (),
    beta2: float = View.beta2,
    threshold: float = View.threshold,
    stretch: bool | None = None,
    logits: bool = False,
    resize: str = Settings.resize,
    image: ArrayLike | None = None,
    nsd_tolerance: float = Settings.nsd_tolerance,
    spacing: Sequence[float] = (),
    classes: str | os.PathLike[str] | None = None,
    ignore_value: int | Sequence[int] | None = None,
) -> dict[str, float]:
    """Score one predicted map against its mask.

    Parameters
    ----------
    pred : array or tensor of shape (H, W), (1, H, W) or (1, 1, H, W)
        The map: uint8, or floats in 0..1, which keep their precision. Whole numbers that never exceed 1 are
        0 and 255. A map of another size than its mask is rounded to 8 bits and resized, as a file would be.
    gt : array or tensor, shaped likewise
        The mask: boolean, or read as a file is. It is object above 128, and if it holds labels or never
        exceeds 128, wherever it is not zero. Labels beside 255 are refused.
    task : str
        "binary", "classes", "instances", "anomaly" or "objects". For the others, and for volumes shaped (D, H, W),
        both sides are read as `.npy` files of them would be.
    metrics : str, function or iterable of them
        The keys of extra metrics to compute besides the standard ones, and functions of your own; see `Metric`.
    beta2 : float
        β² of the F-measure.
    threshold : float
        The threshold of the `_bin` and `_pooled` keys.
    stretch : bool, optional
        Stretch the map from its minimum to its maximum. By default uint8 is stretched and floats are not.
    logits : bool
        Apply a sigmoid to a float map.
    resize : str
        "bilinear", "nearest", "bicubic", "area", or "none" to refuse a map of another size.
    image : uint8 array of shape (H, W, 3), optional
        The RGB photo, for `context_camouflage`.
    nsd_tolerance : float
        The tolerance of surface Dice, in pixels or millimetres.
    spacing, classes, ignore_value : optional
        As for `evaluate`.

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
    asked_for, functions = keys_and_functions(metrics)
    view = View(beta2=beta2, threshold=threshold)
    is_volume = len(image_shape(as_array(gt).shape)) == 3
    if task != TASK.name or is_volume or ignore_value is not None or spacing or classes:
        given: dict[str, Any] = {"stretch": stretch, "logits": logits, "resize": resize, "nsd_tolerance": nsd_tolerance}
        given |= {"task": task, "spacing": spacing, "classes": classes, "ignore_value": ignore_value}
        return _score_as_files(pred, gt, make_recipe(**given).settings, is_volume, asked_for, functions, view)
    keys = parse_keys([*TASK.standard_keys, *parse_keys(asked_for, TASK)])
    settings = Settings(logits=logits, resize=resize, nsd_tolerance=nsd_tolerance)
    if image is None and (needy := TASK.keys_needing_photos(keys)):
        raise InputError(f"{needy[0]} needs the photo: pass it as `image`.")
    pixels = _as_mask(as_image(gt, "The mask"))
    photo = None if image is None else check_photo(as_array(image), pixels)
    prediction = _as_prediction(as_image(pred, "The prediction"), pixels.shape, stretch, settings)
    scores = score_case(Case(prediction, Mask(pixels, photo), settings), keys, view)
    return scores | (_own_scores(functions, prediction.scaled(), pixels) if functions else {})
