"""Exact Euclidean distance kernels."""

import numpy as np

from evaluator.metrics.jit import helper, kernel

FAR = 256  # `squared_distances` saturates here, where 0.5 ** (distance / 5) is below 1e-15.


@helper
def _column_gaps(target: np.ndarray, gaps: np.ndarray, cap: int) -> None:
    """Each pixel's distance to the nearest target pixel in its own column, at most `cap`."""
    height, width = target.shape
    narrow = gaps.dtype.type  # Kept narrow, the loops take many pixels a step.
    most = narrow(cap)
    for x in range(width):
        gaps[0, x] = 0 if target[0, x] else cap
    # Over a `range`, LLVM asks once whether any two rows overlap, and then takes its slow loop: ten times the time.
    later_rows = np.arange(1, height)
    for y in later_rows:
        row, above, hit = gaps[y], gaps[y - 1], target[y]
        for x in range(width):
            row[x] = min(narrow(above[x] + 1), most) * narrow(hit[x] == 0)
    for y in later_rows[::-1]:
        row, below = gaps[y - 1], gaps[y]
        for x in range(width):
            row[x] = min(row[x], narrow(below[x] + 1))


@kernel
def squared_distances(target: np.ndarray) -> np.ndarray:
    """Each pixel's squared distance to the nearest target pixel, as uint16, saturating at 65535.

    Along a row, each column offers the parabola (x − column)² + gap²; the answer is their lower envelope.
    """
    height, width = target.shape
    result = np.empty((height, width), np.uint16)
    _column_gaps(target, result, FAR)
    columns, offsets, starts = np.empty(width, np.int64), np.empty(width, np.int64), np.empty(width, np.int64)
    pieces = np.zeros(width, np.uint32)
    one = np.uint64(1)  # Unsigned indices spare Numba its checks for negative ones.
    for y in range(height):
        row = result[y]
        size = np.uint64(0)
        for column in range(width):
            gap = np.int64(row[column])
            if gap >= FAR or (gap == 0 and 0 < column < width - 1 and row[column - 1] + row[column + 1] == 0):
                continue
            offset, start = gap * gap + column * column, 0
            while size:
                rise, run = offset - offsets[size - one], 2 * (column - columns[size - one])
                if rise > run * starts[size - one]:
                    start = int(rise / run) + 1
                    break
                size -= one
            if start < width:
                columns[size], offsets[size], starts[size] = column, offset, start
                size += one
        if size == 0:
            row[:] = 65535
            continue
        # Pieces are mostly a pixel or two long, so one loop over the row beats a loop for each.
        for piece in range(np.int64(size)):
            pieces[np.uint64(starts[piece])] = piece
        current = np.uint32(0)
        for x in range(width):
            current, pieces[x] = max(current, pieces[x]), 0
            if row[x]:
                row[x] = min(offsets[current] + x * (x - 2 * columns[current]), 65535)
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


@kernel
def within_disc(target: np.ndarray, radius: int) -> np.ndarray:
    """1 where the distance to a target pixel rounds to at most `radius`. It costs the same for any radius."""
    height, width = target.shape
    gaps = np.empty((height, width), np.uint16)
    _column_gaps(target, gaps, radius + 1)
    # A target that is so many rows away covers so many columns to either side, its own included.
    spans = np.zeros(radius + 2, np.int64)
    for gap in range(radius + 1):
        spans[gap] = int(np.sqrt(radius * radius + radius - gap * gap)) + 1
    result = np.empty((height, width), np.uint8)
    for y in range(height):
        row, out = gaps[y], result[y]
        end = 0
        for x in range(width):
            end = max(end, x + spans[row[x]])
            out[x] = x < end
        start = width
        for x in range(width - 1, -1, -1):
            start = min(start, x - spans[row[x]])
            out[x] |= x > start
    return result
