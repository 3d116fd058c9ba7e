"""S-measure (Fan et al., ICCV 2017), from moments.

Moments have shape (4, 2, 3): for each quadrant, for background and object, the pixel count, the
mean of x and the sum of squared deviations. Constant regions get a deviation of exactly 0.
"""

import numpy as np

from evaluator.metrics.jit import EPS, brief_kernel, helper
from evaluator.metrics.mask import Mask, per_mask
from evaluator.metrics.prediction import Box, Prediction


@per_mask
def quadrants(mask: Mask) -> list[Box]:
    row, column = (position + 1 for position in mask.centroid)
    return [
        (top, bottom, left, right)
        for top, bottom in ((0, row), (row, mask.height))
        for left, right in ((0, column), (column, mask.width))
    ]


@brief_kernel
def moments_of_counts(counts: np.ndarray, low: int, high: int) -> np.ndarray:
    moments = np.zeros((4, 2, 3))
    for quadrant in range(4):
        for side in range(2):
            histogram = counts[quadrant, side]
            pixels, total, squares = 0, 0, 0.0
            for value in range(256):
                pixels += histogram[value]
                total += histogram[value] * value
            if pixels:
                mean = total / pixels
                for value in range(256):
                    squares += histogram[value] * (value - mean) ** 2
                moments[quadrant, side, 0] = pixels
                moments[quadrant, side, 1] = (mean - low) / (high - low)
                moments[quadrant, side, 2] = squares / (high - low) ** 2
    return moments


def _moments_of_floats(x: np.ndarray, mask: Mask) -> np.ndarray:
    moments = np.zeros((4, 2, 3))
    for quadrant, (top, bottom, left, right) in enumerate(quadrants(mask)):
        part, inside = x[top:bottom, left:right], mask.pixels[top:bottom, left:right]
        for side, values in enumerate((part[~inside], part[inside])):
            if values.size:
                shifted = values - values[0]
                moments[quadrant, side] = values.size, values[0] + shifted.mean(), shifted.var() * values.size
    return moments


@helper
def _pool(parts: np.ndarray) -> tuple[float, float, float]:
    """The moments of several regions taken together."""
    pixels, mean, squares = 0.0, 0.0, 0.0
    for part in range(len(parts)):
        count = parts[part, 0]
        if count:
            step, share = parts[part, 1] - mean, count / (pixels + count)
            squares += parts[part, 2] + step * step * pixels * share
            mean += step * share
            pixels += count
    return pixels, mean, squares


@helper
def _object_score(pixels: float, mean: float, squares: float) -> float:
    return 2 * mean / (mean * mean + 1 + np.sqrt(squares / max(pixels - 1, 1)) + EPS)


@helper
def _region_score(sides: np.ndarray) -> float:
    pixels, mean_x, squares_x = _pool(sides)
    divisor = max(pixels - 1, 1)
    mean_y = sides[1, 0] / pixels
    variance_y = sides[0, 0] * mean_y / divisor
    a = 4 * mean_x * mean_y * variance_y * (sides[1, 1] - sides[0, 1])
    b = (mean_x * mean_x + mean_y * mean_y) * (squares_x / divisor + variance_y)
    return 1.0 if a == 0 and b == 0 else a / (b + EPS)


@brief_kernel
def s_of_moments(moments: np.ndarray, alpha: float) -> float:
    outside, mean_outside, squares_outside = _pool(moments[:, 0])
    inside, mean_inside, squares_inside = _pool(moments[:, 1])
    if inside == 0:
        return 1 - mean_outside
    if outside == 0:
        return mean_inside
    objects = inside * _object_score(inside, mean_inside, squares_inside)
    objects += outside * _object_score(outside, 1 - mean_outside, squares_outside)
    regions = 0.0
    for quadrant in range(4):
        pixels = moments[quadrant, 0, 0] + moments[quadrant, 1, 0]
        if pixels:
            regions += pixels * _region_score(moments[quadrant])
    return max(0.0, (alpha * objects + (1 - alpha) * regions) / (inside + outside))


def s_measure(prediction: Prediction, mask: Mask, alpha: float = 0.5, counts: np.ndarray | None = None) -> float:
    """`counts` are the quadrants' histograms, if the caller has them already."""
    if prediction.is_float:
        return s_of_moments(_moments_of_floats(prediction.scaled(), mask), float(alpha))
    if counts is None:
        counts = prediction.count_values(mask.pixels, quadrants(mask))
    return s_of_moments(moments_of_counts(counts, prediction.low, prediction.high), float(alpha))
