"""Scores on a band along the outline: Boundary IoU and mean boundary accuracy."""

import cv2
import numpy as np

from evaluator.metrics.formulas import FORMULAS
from evaluator.metrics.histograms import count_values
from evaluator.metrics.mask import Mask, per_mask
from evaluator.metrics.prediction import Prediction


def _eroded(image: np.ndarray, mask: Mask) -> np.ndarray:
    side = 2 * max(1, round(0.02 * mask.diagonal)) + 1
    square = np.ones((side, side), np.uint8)
    return cv2.erode(image, square, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))


@per_mask
def _band(mask: Mask) -> np.ndarray:
    return mask.bytes - _eroded(mask.bytes, mask)


def boundary_iou_curves(prediction: Prediction, mask: Mask) -> tuple[np.ndarray, np.ndarray]:
    """Boundary IoU of the map cut at t = 0..256, and BiRefNet's IoU of the grey band cut at t = 0..255."""
    levels, band = prediction.levels(), _band(mask)
    eroded, whole = _eroded(levels, mask), np.array([[0, mask.height, 0, mask.width]])
    band_area = np.count_nonzero(band)

    def at_least(image: np.ndarray) -> np.ndarray:
        return count_values(image, band, whole)[0, :, ::-1].cumsum(axis=1)[:, ::-1]

    def iou(fp: np.ndarray, tp: np.ndarray) -> np.ndarray:
        return FORMULAS["iou"](tp, fp, 0, band_area - tp)

    # Erosion commutes with thresholding, so the band at t is where eroded < t <= level.
    cut = np.pad(at_least(levels) - at_least(eroded), ((0, 0), (0, 1)))
    frame = 1 - _eroded(np.ones_like(levels), mask)  # the band at t = 0, where every pixel is on
    on_band = np.count_nonzero(frame & band)
    cut[:, 0] = np.count_nonzero(frame) - on_band, on_band
    return iou(*cut), iou(*at_least(levels - eroded))


@per_mask
def _rings(mask: Mask) -> list[np.ndarray]:
    radii = [1 + int(((mask.width + mask.height) / 300 - 1) * step / 5) for step in range(5)]
    rings = {}
    for radius in set(radii):
        ellipse = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))
        rings[radius] = cv2.morphologyEx(mask.bytes, cv2.MORPH_GRADIENT, ellipse).view(np.bool_)
    return [rings[radius] for radius in radii]


def mean_boundary_accuracy(prediction: Prediction, mask: Mask) -> float:
    if mask.area in (0, mask.size):
        return np.nan
    right = (prediction.values > (128 / 255 if prediction.is_float else 128)) == mask.pixels
    return float(np.mean([np.count_nonzero(right & ring) / np.count_nonzero(ring) for ring in _rings(mask)]))
