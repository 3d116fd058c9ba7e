"""A mask, with the work on it that all of its predictions share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar

import cv2
import numpy as np

from evaluator.metrics.jit import kernel, plain

Shared = TypeVar("Shared")


@dataclass(frozen=True)
class MaskFacts:
    """What slices know about a mask."""

    height: int
    width: int
    area: int
    objects: int  # 8-connected regions with at least 1% of the largest one's area
    perimeter: int  # pixel sides between the object and the background or the frame
    touches_border: bool


@kernel
def _survey(pixels: np.ndarray) -> tuple[np.ndarray, int, int, int, int]:
    """Each row's (first, past-last) object column; the area; sums of rows and columns; the perimeter."""
    height, width = pixels.shape
    spans = np.zeros((height, 2), np.int64)
    area, row_sum, column_sum, joined = 0, 0, 0, 0
    for y in range(height):
        row = pixels[y]
        count = 0
        for x in range(width):
            count += row[x]
        if count == 0:
            continue
        first, last = 0, width
        while not row[first]:
            first += 1
        while not row[last - 1]:
            last -= 1
        spans[y, 0], spans[y, 1] = first, last
        part, above = row[first:last], pixels[y - 1, first:last]
        for x in range(last - first):
            column_sum += x * part[x]
        for x in range(last - first - 1):
            joined += part[x] & part[x + 1]
        if y:
            for x in range(last - first):
                joined += part[x] & above[x]
        area += count
        row_sum += y * count
        column_sum += first * count
    return spans, area, row_sum, column_sum, 4 * area - 2 * joined


class Mask:
    """A boolean mask, and optionally its RGB photo of the same size."""

    def __init__(self, pixels: np.ndarray, photo: np.ndarray | None = None) -> None:
        self.pixels = plain(pixels, np.bool_)
        self.bytes = self.pixels.view(np.uint8)
        self.photo = photo
        self.height, self.width = self.pixels.shape
        self.size = self.pixels.size
        self.spans, self.area, self._row_sum, self._column_sum, self._perimeter = _survey(self.bytes)
        self.shared: dict[Any, Any] = {}

    @property
    def centroid(self) -> tuple[int, int]:
        """The object's mean row and column, rounded half to even."""
        area = max(self.area, 1)
        return round(self._row_sum / area), round(self._column_sum / area)

    @property
    def diagonal(self) -> float:
        return float(np.hypot(self.height, self.width))

    def window(self, margin: int = 0) -> tuple[slice, slice]:
        """The box around a non-empty object, grown by `margin` and cut to the image."""
        rows = np.flatnonzero(self.spans[:, 1])
        left, right = int(self.spans[rows, 0].min()), int(self.spans[rows, 1].max())
        return (
            slice(max(int(rows[0]) - margin, 0), min(int(rows[-1]) + 1 + margin, self.height)),
            slice(max(left - margin, 0), min(right + margin, self.width)),
        )

    def facts(self) -> MaskFacts:
        if not self.area:
            return MaskFacts(self.height, self.width, 0, 0, 0, False)
        rows, columns = self.window()
        count, labels = cv2.connectedComponents(self.bytes[rows, columns])
        objects = count - 1
        if objects > 1:
            areas = _label_areas(labels, count)[1:]
            objects = int(np.count_nonzero(areas * 100 >= areas.max()))
        touches = 0 in (rows.start, columns.start) or rows.stop == self.height or columns.stop == self.width
        return MaskFacts(self.height, self.width, self.area, objects, self._perimeter, touches)


@kernel
def _label_areas(labels: np.ndarray, count: int) -> np.ndarray:
    # np.bincount would first copy the labels to 64 bits.
    areas = np.zeros(count, np.int64)
    for label in labels.ravel():
        if label:
            areas[label] += 1
    return areas


def per_mask(function: Callable[..., Shared]) -> Callable[..., Shared]:
    """Compute `function(mask, *options)` once, however many methods are scored on the mask."""

    @wraps(function)
    def shared(mask: Mask, *options: Any) -> Shared:
        key = (function, *options)
        if key not in mask.shared:
            mask.shared[key] = function(mask, *options)
        return mask.shared[key]

    return shared
