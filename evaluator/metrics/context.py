"""Context measure (Wang et al., 2025)."""

import math

import cv2
import numpy as np

from evaluator.metrics.jit import EPS
from evaluator.metrics.mask import Mask, per_mask
from evaluator.metrics.prediction import Prediction


def _correlation_kernel(mask: Mask, alpha: float) -> np.ndarray:
    """A Gaussian shaped like the object, with a total variance of alpha², cut at three deviations."""
    if mask.area == 1:
        covariance, radii = np.eye(2) / 4, [1, 1]
    else:
        covariance = np.cov(np.nonzero(mask.pixels[mask.window()]))
        covariance *= alpha**2 / covariance.trace()
        radii = [round(3 * math.sqrt(variance)) for variance in covariance.diagonal()]
        if np.linalg.det(covariance) < 1e-9:  # The object is a straight line.
            covariance += 1e-6 * np.eye(2)
    rows, columns = np.ogrid[-radii[0] : radii[0] + 1, -radii[1] : radii[1] + 1]
    inverse = np.linalg.inv(covariance)
    exponent = inverse[0, 0] * rows**2 + 2 * inverse[0, 1] * rows * columns + inverse[1, 1] * columns**2
    gaussian = np.exp(-exponent / 2)
    return gaussian / gaussian.sum()


@per_mask
def _surroundings(mask: Mask, alpha: float) -> tuple[np.ndarray, tuple[slice, slice], np.ndarray]:
    """The kernel, the window outside which nothing counts, and the blurred mask in that window."""
    gaussian = _correlation_kernel(mask, alpha)
    window = mask.window(max(gaussian.shape) // 2 + 1)
    return gaussian, window, cv2.filter2D(mask.pixels[window].astype(np.float64), -1, gaussian)


def context_measure(
    prediction: Prediction,
    mask: Mask,
    beta2: float = 1.0,
    alpha: float = 6.0,
    camouflage: np.ndarray | None = None,
) -> float:
    """`camouflage` gives each object pixel, in reading order, a weight on top of 1."""
    if not mask.area:
        return 0.0
    gaussian, window, relevance = _surroundings(mask, alpha)
    x = prediction.scaled()
    near = np.ascontiguousarray(x[window])
    forward = (relevance * near).sum() / (x.sum() + EPS)
    covered = -np.expm1(-cv2.filter2D(near, -1, gaussian)[mask.pixels[window]]) * math.e / (math.e - 1)
    reverse = np.average(covered, weights=None if camouflage is None else 1 + camouflage)
    # The blur's rounding noise can leave either term a hair below 0.
    forward, reverse = max(forward, 0.0), max(reverse, 0.0)
    return float((1 + beta2) * forward * reverse / (beta2 * forward + reverse + EPS))
