"""From a stored array to an RGB photo."""

import cv2
import numpy as np

from evaluator.inputs.formats.stored import Stored
from evaluator.inputs.pixels.rasters import high_byte


def stretched_to_bytes(pixels: np.ndarray) -> np.ndarray:
    finite = np.nan_to_num(pixels.astype(np.float32), posinf=0, neginf=0)
    return cv2.normalize(finite, np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def as_photo(stored: Stored) -> np.ndarray:
    pixels = high_byte(stored.pixels) if stored.palette is None else stored.palette[stored.pixels]
    channels = np.atleast_3d(pixels)
    rgb = channels[..., :3] if channels.shape[2] >= 3 else channels[..., [0, 0, 0]]
    return np.ascontiguousarray(rgb) if rgb.dtype == np.uint8 else stretched_to_bytes(rgb)


def fit_photo(photo: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return photo if photo.shape[:2] == shape else cv2.resize(photo, shape[::-1], interpolation=cv2.INTER_LINEAR)
