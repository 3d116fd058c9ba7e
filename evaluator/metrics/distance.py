"""Exact Euclidean distance kernels."""

import numpy as np

from evaluator.metrics.jit import kernel

FAR = 256  # `squared_distances` saturates here, where 0.5 ** (distance / 5) is below 1e-15.


@kernel
def _column_gaps(target: np.ndarray, gaps: np.ndarray, cap: int) -> None:
    """Each pixel's distance to the nearest target pixel in its own column, at most `cap`."""
    height, width = target.shape
    for x in range(width):
        gaps[0, x] = 0 if target[0, x] else cap
    for y in range(1, height):
        row, above, hit = gaps[y], gaps[y - 1], target[y]
        for x in range(width):
            row[x] = 0 if hit[x] else min(above[x] + 1, cap)
    for y in range(height - 2, -1, -1):
        row, below = gaps[y], gaps[y + 1]
        for x in range(width):
            row[x] = min(row[x], below[x] + 1)


@kernel
def squared_distances(target: np.ndarray) -> np.ndarray:
    """Each pixel's squared distance to the nearest target pixel, as uint16, saturating at 65535.

    Along a row, each column offers the parabola (x − column)² + gap²; the answer is their lower envelope.
    """
    height, width = target.shape
    result = np.empty((height, width), np.uint16)
    _column_gaps(target, result, FAR)
    columns, offsets = np.empty(width, np.int64), np.empty(width, np.int64)
    starts = np.empty(width + 1, np.int64)
    for y in range(height):
        row = result[y]
        size = 0
        for column in range(width):
            gap = np.int64(row[column])
            if gap >= FAR or (gap == 0 and 0 < column < width - 1 and row[column - 1] + row[column + 1] == 0):
                continue
            offset = gap * gap + column * column
            while size and offset - offsets[size - 1] <= 2 * (column - columns[size - 1]) * starts[size - 1]:
                size -= 1
            start = int((offset - offsets[size - 1]) / (2 * (column - columns[size - 1]))) + 1 if size else 0
            if start < width:
                columns[size], offsets[size], starts[size] = column, offset, start
                size += 1
        if size == 0:
            row[:] = 65535
        starts[size] = width
        for piece in range(size):
            column, offset = columns[piece], offsets[piece]
            for x in range(starts[piece], starts[piece + 1]):
                at = np.uint64(x)
                row[at] = min(offset + x * (x - 2 * column), 65535) if row[at] else 0
    return result


@kernel
def squared_distances_from(points: np.ndarray, target: np.ndarray) -> np.ndarray:
    """For each set pixel of `points`, in reading order, the squared distance to a non-empty `target`."""
    height, width = target.shape
    gaps = np.empty((height, width), np.int32)
    _column_gaps(target, gaps, height + width)
    result = np.empty(np.count_nonzero(points), np.int64)
    found = 0
    for y in range(height):
        row = gaps[y]
        for x in range(width):
            if not points[y, x]:
                continue
            best, step = np.int64(row[x]) ** 2, 1
            while step * step < best and step < width:
                gap = np.int64(min(row[max(x - step, 0)], row[min(x + step, width - 1)]))
                best = min(best, gap * gap + step * step)
                step += 1
            result[found] = best
            found += 1
    return result
