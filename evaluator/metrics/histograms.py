"""Kernels that reduce pixels to histograms, and histograms to counts.

A histogram has shape (2, 256): background pixels, then object pixels. A map's *value* is its
8-bit grey, `x` is the value scaled to 0..1, and its *level* is 255·x truncated. No two values of
a map share a level, so a histogram of levels loses nothing.
"""

import numpy as np

from evaluator.metrics.jit import brief_kernel, helper, kernel

BINS = 16  # for calibration


@helper
def _scaled(value: int, low: int, high: int) -> float:
    # Published numbers include the rounding of exactly these operations.
    return (value / 255 - low / 255) / (high / 255 - low / 255)


@brief_kernel
def scale_table(low: int, high: int) -> np.ndarray:
    """x for each of the 256 values, where `low` maps to 0 and `high` to 1."""
    table = np.empty(256)
    for value in range(256):
        table[value] = _scaled(min(max(value, low), high), low, high)
    return table


@kernel
def count_values(values: np.ndarray, mask: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """A histogram of values for each (top, bottom, left, right) box."""
    counts = np.zeros((len(boxes), 2, 256), np.int64)
    # Neighbours are often equal; four lanes keep their increments from waiting on each other.
    lanes = np.empty((4, 512), np.uint32)
    codes = np.empty(values.shape[1], np.uint16)
    for box in range(len(boxes)):
        top, bottom, left, right = boxes[box, 0], boxes[box, 1], boxes[box, 2], boxes[box, 3]
        width = right - left
        lanes[:] = 0
        for y in range(top, bottom):
            row, inside = values[y, left:right], mask[y, left:right]
            for x in range(width):
                codes[x] = row[x] + 256 * inside[x]
            for quad in range(width // 4):
                lanes[0, codes[4 * quad]] += 1
                lanes[1, codes[4 * quad + 1]] += 1
                lanes[2, codes[4 * quad + 2]] += 1
                lanes[3, codes[4 * quad + 3]] += 1
            for x in range(width - width % 4, width):
                lanes[0, codes[x]] += 1
        for lane in range(4):
            for code in range(512):
                counts[box, code // 256, code % 256] += lanes[lane, code]
    return counts


@brief_kernel
def summarise(counts: np.ndarray, low: int, high: int) -> tuple[np.ndarray, int, int, float]:
    """From a histogram of values: that of levels, adaptive tp and fp, and the sum of |x − mask|."""
    pixels, total, error = 0, 0, 0
    for value in range(low, high + 1):
        pixels += counts[0, value] + counts[1, value]
        total += (counts[0, value] + counts[1, value]) * (value - low)
        error += counts[0, value] * (value - low) + counts[1, value] * (high - value)
    levels = np.zeros((2, 256), np.uint32)
    tp, fp = 0, 0
    for value in range(low, high + 1):
        level = int(_scaled(value, low, high) * 255)
        levels[0, level] += counts[0, value]
        levels[1, level] += counts[1, value]
        # x >= min(2·mean, 1) in integers, so that a value exactly on the threshold passes.
        if (value - low) * pixels >= 2 * total or value == high:
            fp += counts[0, value]
            tp += counts[1, value]
    return levels, tp, fp, error / (high - low)


@kernel
def first_levels_above(lows: np.ndarray, highs: np.ndarray, threshold: float) -> np.ndarray:
    """For each map, the level t at which `level >= t` equals `x > threshold`; 256 if no x is above."""
    levels = np.full(lows.size, 256, np.int64)
    for i in range(lows.size):
        low, high = np.int64(lows[i]), np.int64(highs[i])
        for value in range(max(low, low + int(threshold * (high - low)) - 1), high + 1):
            x = _scaled(value, int(low), int(high))
            if x > threshold:
                levels[i] = int(x * 255)
                break
    return levels


@kernel
def confusion_at(levels: np.ndarray, rows: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """tp, fp, tn and fn, shaped (4, rows), of each `levels[row]` at its own `level >= threshold`."""
    counts = np.empty((4, rows.size), np.int64)
    for i in range(rows.size):
        for side in range(2):
            histogram, cut = levels[rows[i], side], thresholds[i]
            above, total = 0, 0
            for level in range(256):
                total += histogram[level]
                above += histogram[level] * (level >= cut)
            counts[1 - side, i], counts[2 + side, i] = above, total - above
    return counts


@kernel
def calibration_sums(levels: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    """For each map: the pixels, Σx and Σmask of each bin, then Σ(x − mask)². Its range gives each level's exact x."""
    sums = np.zeros((len(levels), 3 * BINS + 1))
    for i in range(len(levels)):
        low, high = np.int64(lows[i]), np.int64(highs[i])
        for value in range(low, high + 1):
            x = _scaled(value, int(low), int(high))
            level = int(x * 255)
            background, inside = float(levels[i, 0, level]), float(levels[i, 1, level])
            which = level // (256 // BINS)
            sums[i, which] += background + inside
            sums[i, BINS + which] += (background + inside) * x
            sums[i, 2 * BINS + which] += inside
            sums[i, -1] += background * x * x + inside * (1 - x) * (1 - x)
    return sums


@brief_kernel
def ranking_scores(levels: np.ndarray) -> tuple[float, float]:
    """The area under the ROC curve and the average precision; NaN where the mask leaves them undefined."""
    tp, fp, area, precisions = 0.0, 0.0, 0.0, 0.0
    for step in range(256):
        new_fp, new_tp = levels[0, 255 - step], levels[1, 255 - step]
        area += new_fp * (tp + new_tp / 2)
        tp += new_tp
        fp += new_fp
        if new_tp:
            precisions += new_tp * tp / (tp + fp)
    return area / (tp * fp) if tp * fp else np.nan, precisions / tp if tp else np.nan


def histograms_of_values(levels: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    """Undo each map's stretch, which gave each of its values a level of its own."""
    histograms = np.zeros_like(levels)
    for pair, (low, high) in enumerate(zip(lows.tolist(), highs.tolist(), strict=True)):
        levels_of_values = (255 * scale_table(low, high)[low : high + 1]).astype(np.uint8)
        histograms[pair, :, low : high + 1] = levels[pair][:, levels_of_values]
    return histograms
