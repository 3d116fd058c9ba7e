"""Checks of arrays that a program hands over."""

from typing import Any

import numpy as np

from evaluator.errors import InputError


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
