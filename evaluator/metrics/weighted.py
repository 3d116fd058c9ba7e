"""Weighted F-measure (Margolin et al., CVPR 2014)."""

import numpy as np

from evaluator.metrics.distance import squared_distances
from evaluator.metrics.jit import EPS, kernel, summing_kernel
from evaluator.metrics.mask import Mask, per_mask
from evaluator.metrics.prediction import Prediction

# The 7×7 blur is read only on the object, so it sees no background further away than (3, 3).
_REACH = 18
# Steps to a nearest object pixel, by distance; the smallest column wins a tie, then the smallest row.
_STEPS = np.array(sorted((x * x + y * y, x, y) for x in range(-4, 5) for y in range(-4, 5)))
_FIRST_STEP = np.searchsorted(_STEPS[:, 0], np.arange(_REACH + 1))

_GAUSSIAN = np.exp(-(np.arange(-3, 4) ** 2) / 50)
_G3, _G2, _G1, _G0 = (float(weight) for weight in _GAUSSIAN[:4] / _GAUSSIAN.sum())

# A background error's weight by squared distance; object pixels, at 0, have none.
_WEIGHTS = 2 - 0.5 ** (np.sqrt(np.arange(65536)) / 5)
_WEIGHTS[0] = 0
_BLOCK = 32  # Most of a map is blank, and so many pixels are skipped at once.
_MOST_WEIGHTS_KEPT = 1 << 19  # At eight bytes a pixel, more of them would not stay in the processor's cache.


@kernel
def _halo(distances: np.ndarray) -> np.ndarray:
    """(row, column, nearest row, nearest column) of each background pixel that the blur reads."""
    height, width = distances.shape
    per_row = np.zeros(height, np.int64)
    for y in range(height):
        row, count = distances[y], np.int32(0)
        for x in range(width):
            count = np.int32(count + (np.uint16(row[x] - 1) < np.uint16(_REACH)))
        per_row[y] = count
    halo = np.empty((per_row.sum(), 4), np.int32)
    found = 0
    for y in range(height):
        row, stop, x = distances[y], found + per_row[y], 0
        while found < stop:
            distance = row[x]
            if distance >= 169:
                x += 45 if distance >= 2500 else 8  # From so far away, these are all out of reach.
            elif 0 < distance <= _REACH:
                for step in range(_FIRST_STEP[distance], len(_STEPS)):
                    near_x, near_y = x + _STEPS[step, 1], y + _STEPS[step, 2]
                    if 0 <= near_x < width and 0 <= near_y < height and distances[near_y, near_x] == 0:
                        halo[found, 0], halo[found, 1], halo[found, 2], halo[found, 3] = y, x, near_y, near_x
                        break
                found += 1
            x += 1
    return halo


@kernel  # As a `summing_kernel` it would look weights up with vector gathers, which Intel's processors do slowly.
def _sum_weighted_by_distance(flat: np.ndarray, low: float, distance: np.ndarray, weights: np.ndarray) -> float:
    blank = flat.dtype.type(low)
    in_blocks = flat.size - flat.size % _BLOCK
    total = 0.0
    for start in range(0, in_blocks, _BLOCK):
        first = np.uint64(start)  # Unsigned indices spare Numba its checks for negative ones.
        is_lit = False
        for step in range(_BLOCK):
            is_lit |= flat[first + np.uint64(step)] != blank
        if is_lit:
            of_block = 0.0
            for step in range(_BLOCK):
                at = first + np.uint64(step)
                of_block += (flat[at] - low) * weights[distance[at]]
            total += of_block
    for rest in range(in_blocks, flat.size):
        total += (flat[rest] - low) * weights[distance[rest]]
    return total


@kernel
def _look_up(distance: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`take` would first widen the indices, which costs a sixth of a whole job."""
    of_pixels = np.empty(distance.size)
    for at in range(distance.size):
        of_pixels[at] = weights[distance[at]]
    return of_pixels


@summing_kernel
def _sum_weighted(flat: np.ndarray, low: float, of_pixels: np.ndarray) -> float:
    total = 0.0
    for at in range(flat.size):
        total += (flat[at] - low) * of_pixels[at]
    return total


@summing_kernel
def _object_error(values: np.ndarray, high: float, mask: np.ndarray, spans: np.ndarray, halo: np.ndarray) -> float:
    height, width = values.shape
    # How far each value falls short of `high`, with three pixels of zero padding.
    errors = np.zeros((height + 6, width + 6), values.dtype)
    top = values.dtype.type(high)
    for y in range(height):
        source, target = values[y, spans[y, 0] : spans[y, 1]], errors[y + 3, spans[y, 0] + 3 :]
        for x in range(source.size):
            target[x] = top - source[x]
    for i in range(len(halo)):
        errors[halo[i, 0] + 3, halo[i, 1] + 3] = top - values[halo[i, 2], halo[i, 3]]
    columns = np.empty(width + 6)
    total = 0.0
    for y in range(height):
        first, length = spans[y, 0], spans[y, 1] - spans[y, 0]
        if length == 0:
            continue
        r0, r1, r2 = errors[y, first:], errors[y + 1, first:], errors[y + 2, first:]
        r3, r4 = errors[y + 3, first:], errors[y + 4, first:]
        r5, r6, inside = errors[y + 5, first:], errors[y + 6, first:], mask[y, first:]
        for x in range(length + 6):
            columns[x] = _G3 * (r0[x] + r6[x]) + _G2 * (r1[x] + r5[x]) + _G1 * (r2[x] + r4[x]) + _G0 * r3[x]
        row_total = 0.0
        for x in range(length):
            blurred = _G3 * (columns[x] + columns[x + 6]) + _G2 * (columns[x + 1] + columns[x + 5])
            blurred += _G1 * (columns[x + 2] + columns[x + 4]) + _G0 * columns[x + 3]
            own = np.float64(r3[x + 3])
            row_total += (blurred if blurred < own else own) * inside[x]
        total += row_total
    return total


@per_mask
def _geometry(mask: Mask) -> tuple[np.ndarray, np.ndarray]:
    distances = squared_distances(mask.bytes)
    return distances, _halo(distances)


@per_mask
def _weights_of_pixels(mask: Mask) -> np.ndarray:
    distances, _ = _geometry(mask)
    return _look_up(distances.ravel(), _WEIGHTS)


def _background_error(values: np.ndarray, low: float, mask: Mask) -> float:
    if mask.size <= _MOST_WEIGHTS_KEPT:
        return _sum_weighted(values.ravel(), low, _weights_of_pixels(mask))
    distances, _ = _geometry(mask)
    return _sum_weighted_by_distance(values.ravel(), low, distances.ravel(), _WEIGHTS)


def weighted_f(prediction: Prediction, mask: Mask, beta2: float = 1.0) -> float:
    if not mask.area:
        return 0.0
    _, halo = _geometry(mask)
    values = prediction.scaled() if prediction.is_float else prediction.values
    low, high = float(prediction.low), float(prediction.high)
    tp = mask.area - _object_error(values, high, mask.bytes, mask.spans, halo) / (high - low)
    fp = _background_error(values, low, mask) / (high - low)
    recall, precision = tp / mask.area, tp / (tp + fp + EPS)
    return (1 + beta2) * recall * precision / (recall + beta2 * precision + EPS)
