"""A mask, with the work on it that all of its predictions share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar

import numpy as np

from evaluator.metrics.jit import plain
from evaluator.metrics.runs import Runs, find_runs, measure_object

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
    depth: int = 1  # the slices of a volume
    spacing: tuple[float, ...] = ()  # in millimetres along each axis; empty if the file states none


class ObjectShape:
    """Where the object of a binary image lies, which its runs tell without the pixels."""

    def __init__(self, runs: Runs) -> None:
        self.height = len(runs.firsts) - 1
        self.width = int(runs.stops[-1])
        self.size = self.height * self.width
        self.spans, self._areas, self._row_sum, self._column_sum, self._perimeter = measure_object(*runs)
        self.area = int(self._areas.sum())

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
        objects = int(np.count_nonzero(self._areas * 100 >= self._areas.max()))
        touches = 0 in (rows.start, columns.start) or rows.stop == self.height or columns.stop == self.width
        return MaskFacts(self.height, self.width, self.area, objects, self._perimeter, touches)


class Mask(ObjectShape):
    """A boolean mask, and optionally its RGB photo of the same size.

    `ignored` counts its background pixels that histograms leave out. Its maps have x = 0 there.
    """

    def __init__(self, pixels: np.ndarray, photo: np.ndarray | None = None, ignored: int = 0) -> None:
        self.ignored = ignored
        self.pixels = plain(pixels, np.bool_)
        self.bytes = self.pixels.view(np.uint8)
        self.photo = photo
        self.shared: dict[Any, Any] = {}
        super().__init__(find_runs(self.bytes))


def per_mask(function: Callable[..., Shared]) -> Callable[..., Shared]:
    """Compute `function(mask, *options)` once, however many methods are scored on the mask."""

    @wraps(function)
    def shared(mask: Mask, *options: Any) -> Shared:
        key = (function, *options)
        if key not in mask.shared:
            mask.shared[key] = function(mask, *options)
        return mask.shared[key]

    return shared
