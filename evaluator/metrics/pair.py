"""Scoring one pair of arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evaluator.errors import InputError
from evaluator.metrics import calibration
from evaluator.metrics.measure import Case
from evaluator.metrics.prediction import Prediction
from evaluator.metrics.records import Records
from evaluator.metrics.registry import METRICS, measures_for
from evaluator.metrics.scores import Scores
from evaluator.options import View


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


def _scores_of(case: Case, keys: Sequence[str], view: View) -> dict[str, float]:
    records = {measure.name: Records.stack([measure.record(case)], measure.fields) for measure in measures_for(keys)}
    scores = Scores(records.__getitem__, np.zeros(1, np.int64))
    return {key: scores.value(METRICS[key], view) for key in keys}


def score_case(case: Case, keys: Sequence[str], view: View) -> dict[str, float]:
    values = _scores_of(case, keys, view)
    if case.prediction.is_float:
        # The fixed threshold can fall inside a level, so floats are cut first and then counted.
        binary = Prediction(case.prediction.above(view.threshold) * np.uint8(255), stretch=False)
        fixed_keys = [key for key in keys if METRICS[key].is_at_fixed_threshold]
        values |= _scores_of(Case(binary, case.mask, case.settings), fixed_keys, view)
        # Nor do levels tell the exact values of floats.
        exact_terms = calibration.terms_of_floats(case.prediction.values, case.mask.pixels)
        for key in keys:
            if (derivation := METRICS[key].derivation) and derivation.terms is calibration.calibration_terms:
                values[key] = float(derivation.score(exact_terms))
    return values
