"""Fitting a map to its mask's size."""

import cv2
import numpy as np

from evaluator.errors import InputError
from evaluator.options import Settings

_INTERPOLATION = {
    "bilinear": cv2.INTER_LINEAR,
    "nearest": cv2.INTER_NEAREST,
    "bicubic": cv2.INTER_CUBIC,
    "area": cv2.INTER_AREA,
}


def check_size(shape: tuple[int, ...], mask_shape: tuple[int, ...], settings: Settings) -> None:
    if shape != mask_shape and settings.resize == "none":
        raise InputError(
            f"The map is {shape[1]} × {shape[0]}, its mask {mask_shape[1]} × {mask_shape[0]}, and resizing is off."
        )


def resized(values: np.ndarray, mask_shape: tuple[int, ...], settings: Settings) -> np.ndarray:
    check_size(values.shape, mask_shape, settings)
    if values.shape[:2] == mask_shape:
        return values
    return cv2.resize(values, mask_shape[::-1], interpolation=_INTERPOLATION[settings.resize])
