"""Telling labels from greys. Labels lie in even regions; soft edges and JPEG noise change from pixel to pixel."""

from collections.abc import Collection

import cv2
import numpy as np

HIGHEST_LABEL = 20  # Values up to here are too dark to be meant as greys.
_EVEN_SHARE = 0.3


def values_in(pixels: np.ndarray, where: np.ndarray | None = None) -> np.ndarray:
    """The distinct non-zero values of a uint8 or uint16 image, ascending. `where` is a uint8 mask."""
    size = 1 << (8 * pixels.itemsize)
    counts = cv2.calcHist([pixels], [0], where, [size], [0, size]).ravel()
    return np.flatnonzero(counts[1:]) + 1


def even_pixels(pixels: np.ndarray) -> np.ndarray:
    """Where a pixel equals all its neighbours."""
    return cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) == 0


def lies_in_regions(even: np.ndarray, chosen: np.ndarray) -> bool:
    return bool(np.count_nonzero(chosen[even]) > _EVEN_SHARE * np.count_nonzero(chosen))


def are_counted(values: Collection[int]) -> bool:
    """Labels are counted off one by one, whereas the levels of a graded mask lie far apart."""
    known = {0, *values}
    return any(value - 1 in known for value in values)


def lowest_and_highest(labels: np.ndarray, is_object: np.ndarray) -> tuple[int, ...]:
    """Enough of an image's labels to tell whether its set has several."""
    low, high, _, _ = cv2.minMaxLoc(labels, is_object.view(np.uint8))
    return tuple(sorted({int(low), int(high)} - {0}))
