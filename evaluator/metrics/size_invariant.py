"""Size-invariant scores (Li et al., ICML 2024): each object's box counts equally."""

import cv2
import numpy as np

from evaluator.metrics.mask import Mask, per_mask
from evaluator.metrics.prediction import Box, Prediction, Tally

_SMALLEST_OBJECT = 50


@per_mask
def object_boxes(mask: Mask) -> list[Box]:
    """Boxes of the 4-connected objects of 50 pixels or more, else of the largest; in reading order."""
    if not mask.area:
        return []
    rows, columns = mask.window()
    # Wu's algorithm numbers the regions in reading order.
    _, _, stats, _ = cv2.connectedComponentsWithStatsWithAlgorithm(mask.bytes[rows, columns], 4, cv2.CV_32S, cv2.CCL_WU)
    areas = stats[1:, cv2.CC_STAT_AREA]
    kept = stats[1:][areas >= min(_SMALLEST_OBJECT, areas.max())]
    top, left = rows.start, columns.start
    return [(top + y, top + y + height, left + x, left + x + width) for x, y, width, height, _ in kept.tolist()]


@per_mask
def _uncovered(mask: Mask) -> np.ndarray:
    uncovered = np.ones(mask.pixels.shape, np.uint8)
    for top, bottom, left, right in object_boxes(mask):
        uncovered[top:bottom, left:right] = 0
    return uncovered


def box_tallies(prediction: Prediction, mask: Mask) -> list[Tally]:
    """A tally for each box; an empty mask has one, of the whole image."""
    return [prediction.tally(mask.pixels, box) for box in object_boxes(mask)] or [prediction.tally(mask.pixels)]


def size_invariant_mae(prediction: Prediction, mask: Mask, tallies: list[Tally]) -> float:
    """The boxes' MAEs, and the background's weighted by its area relative to the boxes'."""
    boxes = object_boxes(mask)
    if not boxes:
        return tallies[0].error / mask.size
    uncovered = _uncovered(mask)
    if prediction.is_float:
        error = np.abs(prediction.scaled() - mask.pixels)[uncovered.view(np.bool_)].sum()
    else:
        perfect = mask.bytes * np.uint8(prediction.high - prediction.low) + np.uint8(prediction.low)
        error = cv2.norm(prediction.values, perfect, cv2.NORM_L1, uncovered) / (prediction.high - prediction.low)
    background = np.count_nonzero(uncovered)
    covered = mask.size - background
    in_boxes = sum(
        tally.error / ((bottom - top) * (right - left))
        for tally, (top, bottom, left, right) in zip(tallies, boxes, strict=True)
    )
    return float((in_boxes + error / covered) / (len(boxes) + background / covered))
