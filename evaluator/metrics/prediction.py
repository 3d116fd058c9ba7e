"""A predicted map, and its counts against a mask."""

from typing import NamedTuple

import cv2
import numpy as np

from evaluator.metrics import histograms
from evaluator.metrics.jit import plain

Box = tuple[int, int, int, int]  # top, bottom, left, right; the ends are exclusive


class Tally(NamedTuple):
    """All that threshold metrics and MAE need of one map."""

    levels: np.ndarray  # (2, 256): background and object pixels at each level
    adaptive_tp: int
    adaptive_fp: int
    error: float  # the sum of |x − mask|


class Prediction:
    """A map of uint8 values, where x = (value − low) / (high − low), or of floats that are x already."""

    def __init__(self, values: np.ndarray, *, stretch: bool = True) -> None:
        self.values = plain(values)
        self.is_float = self.values.dtype != np.uint8
        self.low, self.high = 0, 1 if self.is_float else 255
        if stretch:
            low, high = self.values.min(), self.values.max()
            if low != high and self.is_float:
                self.values = (self.values - low) / (high - low)
            elif low != high:
                self.low, self.high = int(low), int(high)

    @property
    def table(self) -> np.ndarray:
        """x for each uint8 value."""
        return histograms.scale_table(self.low, self.high)

    def scaled(self) -> np.ndarray:
        """x, as float64."""
        return plain(self.values, np.float64) if self.is_float else cv2.LUT(self.values, self.table)

    def levels(self) -> np.ndarray:
        if self.is_float:
            return (self.values * 255).astype(np.uint8)
        return cv2.LUT(self.values, (self.table * 255).astype(np.uint8))

    def above(self, threshold: float = 0.5) -> np.ndarray:
        """x > threshold."""
        if self.is_float:
            return self.values > threshold
        return self.values >= int(np.count_nonzero(self.table <= threshold))

    def adaptive(self) -> np.ndarray:
        """x >= min(2·mean(x), 1)."""
        if self.is_float:
            return self.values >= min(2 * self.values.mean(), 1)
        size = self.values.size
        total = int(self.values.sum(dtype=np.int64)) - self.low * size
        return self.values >= min(self.low - (-2 * total // size), self.high)

    def count_values(self, mask: np.ndarray, boxes: list[Box]) -> np.ndarray:
        """Histograms of a uint8 map, shaped (boxes, 2, 256)."""
        return histograms.count_values(self.values, mask.view(np.uint8), np.array(boxes, np.int64))

    def tally_counts(self, counts: np.ndarray) -> Tally:
        return Tally(*histograms.summarise(counts, self.low, self.high))

    def tally(self, mask: np.ndarray, box: Box | None = None) -> Tally:
        """Counts against a boolean mask. Outside `box`, both maps count as background with x = 0."""
        top, bottom, left, right = box or (0, mask.shape[0], 0, mask.shape[1])
        outside = mask.size - (bottom - top) * (right - left)
        if not self.is_float:
            counts = self.count_values(mask, [(top, bottom, left, right)])[0]
            counts[0, self.low] += outside
            return self.tally_counts(counts)
        x, inside = self.values[top:bottom, left:right], mask[top:bottom, left:right]
        codes = (x * 255).astype(np.uint16) + inside * np.uint16(256)
        levels = np.bincount(codes.ravel(), minlength=512).reshape(2, 256).astype(np.uint32)
        levels[0, 0] += outside
        threshold = min(2 * x.sum() / mask.size, 1)
        passed = x >= threshold
        tp = int(np.count_nonzero(passed & inside))
        fp = int(np.count_nonzero(passed)) - tp + (outside if threshold == 0 else 0)
        return Tally(levels, tp, fp, float(np.abs(x.astype(np.float64) - inside).sum()))
