"""Telling labels from greys. Labels lie in even regions; soft edges and JPEG noise change from pixel to pixel."""

from collections.abc import Collection

import cv2
import numpy as np

HIGHEST_LABEL = 20  # Values up to here are too dark to be meant as greys.
_EVEN_SHARE = 0.3
_FLAT_SHARE = 0.7
_COUNTED_SHARE = 0.9  # A few objects may have been erased or covered.


def values_in(pixels: np.ndarray, where: np.ndarray | None = None) -> np.ndarray:
    """The distinct non-zero values of a uint8 or uint16 image, ascending. `where` is a uint8 mask."""
    size = 1 << (8 * pixels.itemsize)
    counts = cv2.calcHist([pixels], [0], where, [size], [0, size]).ravel()
    return np.flatnonzero(counts[1:]) + 1


def even_pixels(pixels: np.ndarray) -> np.ndarray:
    """Where a pixel equals all its neighbours."""
    return cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) == 0


def lies_in_regions(even: np.ndarray, chosen: np.ndarray) -> bool:
    return bool(np.count_nonzero(even & (chosen != 0)) > _EVEN_SHARE * np.count_nonzero(chosen))


def is_flat(pixels: np.ndarray) -> bool:
    """Return True if neighbours mostly have one value where both are non-zero, however small the regions are."""
    left, right = pixels[:, :-1], pixels[:, 1:]
    are_lit = (left != 0) & (right != 0)
    return bool(np.count_nonzero(are_lit & (left == right)) > _FLAT_SHARE * np.count_nonzero(are_lit))


def numbers_its_objects(pixels: np.ndarray) -> bool:
    """As instance labels do: flat regions that count up from 1, and rise straight from the background.

    A smooth map has all values up to its peak too, but only its lowest border on zero.
    """
    values = values_in(pixels)
    if len(values) < max(2, _COUNTED_SHARE * int(pixels.max())) or not is_flat(pixels):
        return False
    near_background = cv2.dilate((pixels == 0).view(np.uint8), np.ones((3, 3), np.uint8))
    return 2 * len(values_in(pixels, near_background)) > len(values)


def are_counted(values: Collection[int]) -> bool:
    """Labels are counted off one by one, whereas the levels of a graded mask lie far apart."""
    known = {0, *values}
    return any(value - 1 in known for value in values)


def lowest_and_highest(labels: np.ndarray, is_object: np.ndarray) -> tuple[int, ...]:
    """Enough of an image's labels to tell whether its set has several."""
    low, high, _, _ = cv2.minMaxLoc(labels, is_object.view(np.uint8))
    return tuple(sorted({int(low), int(high)} - {0}))
