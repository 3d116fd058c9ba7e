"""The helpers of `py_sod_metrics.utils`, for scripts that define metrics of their own."""

import numpy as np

from evaluator.compat.base import prepare

EPS = np.spacing(1)
TYPE = np.float64


def validate_and_normalize_input(
    pred: np.ndarray, gt: np.ndarray, normalize: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """The map as floats in 0..1 and the mask as booleans, exactly as a meter's `step` reads them."""
    prediction, mask = prepare(pred, gt, normalize)
    values = prediction.values if prediction.is_float else prediction.scaled()
    return values.reshape(np.shape(pred)), mask.reshape(np.shape(gt))


def prepare_data(pred: np.ndarray, gt: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An 8-bit map, stretched to 0..1, and where its mask is above 128."""
    return validate_and_normalize_input(pred, gt)


def get_adaptive_threshold(matrix: np.ndarray, max_value: float = 1) -> float:
    """Twice the mean, but no more than `max_value`."""
    doubled_mean = 2 * float(np.mean(matrix))
    return min(doubled_mean, max_value)
