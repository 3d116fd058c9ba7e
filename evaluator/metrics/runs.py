"""Images as runs of equal pixels. Masks and labels have few, so work on these takes few steps."""

from typing import NamedTuple

import numpy as np

from evaluator.metrics.jit import helper, kernel, plain

_EVERY_BYTE = np.uint64(0x0101010101010101)
_ONE, _TWO, _THREE, _FOUR = map(np.uint64, (1, 2, 3, 4))


class Runs(NamedTuple):
    """In reading order. No run goes past the end of a row, and each starts where the one before it stops."""

    firsts: np.ndarray  # each row's first run, and then the number of runs
    stops: np.ndarray  # the column after each run
    values: np.ndarray

    def with_values(self, values: np.ndarray) -> "Runs":
        """Neighbours that become equal are joined."""
        is_last = self.stops == self.stops[-1]
        is_last[:-1] |= values[1:] != values[:-1]
        kept = is_last.nonzero()[0]
        return Runs(kept.searchsorted(self.firsts), self.stops[kept], values[kept].astype(np.int32))


@helper
def _next_uneven(words: np.ndarray, start: int, even: np.uint64) -> int:
    """The first word from `start` on that is not `even`, or the number of words. Unsigned indices need no check."""
    at, stop = np.uint64(start), np.uint64(len(words))
    while at + _FOUR <= stop:
        if (words[at] ^ even) | (words[at + _ONE] ^ even) | (words[at + _TWO] ^ even) | (words[at + _THREE] ^ even):
            break
        at += _FOUR
    while at < stop and words[at] == even:
        at += _ONE
    return np.int64(at)  # type: ignore[return-value]


@helper
def _changes(flat: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Where a pixel differs from the one before. `words` are the same bytes in eights, most of which are even."""
    changes = np.empty(len(flat), np.int64)
    count = 0
    value = flat[0]
    even = _EVERY_BYTE * np.uint64(value)
    index = 0
    while index <= len(words):
        index = _next_uneven(words, index, even)
        for at in range(8 * index, 8 * index + 8 if index < len(words) else len(flat)):
            if flat[at] != value:
                value = flat[at]
                changes[count] = at
                count += 1
        even = _EVERY_BYTE * np.uint64(value)
        index += 1
    return changes[:count]


@kernel
def _runs_by_row(flat: np.ndarray, words: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    changes = _changes(flat, words)
    height = len(flat) // width
    firsts = np.zeros(height + 1, np.int64)
    stops, values = np.empty(len(changes) + height, np.int32), np.empty(len(changes) + height, np.int32)
    count = change = 0
    for y in range(height):
        start, end = y * width, (y + 1) * width
        while start < end:
            if change < len(changes) and changes[change] == start:
                change += 1
            stop = min(changes[change], end) if change < len(changes) else end
            stops[count], values[count] = stop - y * width, flat[start]
            count += 1
            start = stop
        firsts[y + 1] = count
    return firsts, stops[:count], values[:count]


def find_runs(pixels: np.ndarray) -> Runs:
    """Of uint8, uint16 or int32."""
    flat = plain(pixels).ravel()
    words = flat[: len(flat) // 8 * 8].view(np.uint64)
    if flat.itemsize > 1 or not words.flags.aligned:
        words = np.empty(0, np.uint64)
    return Runs(*_runs_by_row(flat, words, pixels.shape[1]))


@kernel
def shared_runs(
    firsts: np.ndarray, stops: np.ndarray, values: np.ndarray, other_stops: np.ndarray, other_values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of two images of values from -1 up: pairs of values as one number, and for how many pixels each holds.

    A pair may come several times. Those that alternate, as they do row after row, are added up on the way.
    """
    keys, lengths = np.empty(len(stops) + len(other_stops), np.int64), np.empty(len(stops) + len(other_stops), np.int64)
    recent = np.full(1024, -1)  # where a pair with this hash was last entered
    count = run = other = 0
    for y in range(len(firsts) - 1):
        x = 0
        while run < firsts[y + 1]:
            a, b = np.int64(values[run]) + 1, np.int64(other_values[other]) + 1
            slot = (37 * a + b) & 1023
            if recent[slot] < 0 or keys[recent[slot]] != (a << 32 | b):
                recent[slot] = count
                keys[count], lengths[count] = a << 32 | b, 0
                count += 1
            stop = min(stops[run], other_stops[other])
            lengths[recent[slot]] += stop - x
            x = stop
            run += stops[run] == stop
            other += other_stops[other] == stop
    return keys[:count], lengths[:count]


@helper
def _root(parents: np.ndarray, run: int) -> int:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run


@kernel
def measure_object(
    firsts: np.ndarray, stops: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray, int, int, int]:
    """Of a binary image: each row's first and past-last object column, the areas of its 8-connected regions,
    the sums of its pixels' rows and of their columns, and its perimeter.
    """
    spans = np.zeros((len(firsts) - 1, 2), np.int64)
    parents = np.arange(len(stops))
    lengths = np.zeros(len(stops), np.int64)
    row_sum = column_sum = perimeter = 0
    for y in range(len(spans)):
        above = firsts[max(y - 1, 0)]
        for run in range(firsts[y], firsts[y + 1]):
            if not values[run]:
                continue
            stop = stops[run] + 0  # in 64 bits
            start = stops[run - 1] + 0 if run > firsts[y] else 0
            spans[y, 0] = spans[y, 0] if spans[y, 1] else start
            spans[y, 1] = stop
            lengths[run] = stop - start
            row_sum += y * (stop - start)
            column_sum += (start + stop - 1) * (stop - start) // 2
            perimeter += 2 * (stop - start) + 2
            while above < firsts[y] and stops[above] < start:
                above += 1
            for touching in range(above, firsts[y]):
                its_start = stops[touching] - lengths[touching]
                if values[touching] and its_start <= stop:
                    parents[_root(parents, run)] = _root(parents, touching)
                    perimeter -= 2 * (min(stop, stops[touching]) - max(start, its_start))
                if stops[touching] > stop:
                    break
    areas = np.zeros(len(stops), np.int64)
    for run in range(len(stops)):
        areas[_root(parents, run)] += lengths[run]
    return spans, areas[areas > 0], row_sum, column_sum, perimeter


@kernel
def _trace_contours(firsts: np.ndarray, stops: np.ndarray, values: np.ndarray, points: np.ndarray) -> int:
    """Fill in as many points as there is room for, and return how many there are."""
    height, width = len(firsts) - 1, stops[-1]
    count = 0
    for y in range(height):
        run, below = firsts[y], firsts[min(y + 1, height - 1)]
        x = 0
        while x < width:
            a, c = values[run], values[below]
            stop = min(stops[run], stops[below])
            if a == c:  # Then only the last pixel before either run stops can be on a contour.
                x = stop - 1
            if x == stop - 1 and stop < width:
                run += stops[run] == stop
                below += stops[below] == stop
            b, d = values[run], values[below]
            if a != b or a != c or a != d:
                for one, is_new in ((a, True), (b, b != a), (c, c != a and c != b), (d, d != a and d != b and d != c)):
                    if one > 0 and is_new:
                        if count < len(points):
                            points[count, 0], points[count, 1], points[count, 2] = y, x, one
                        count += 1
            x += 1
    return count


def contour_points(runs: Runs) -> np.ndarray:
    """Rows of y, x and id in reading order, by DAVIS's rule.

    A pixel that differs from its right, lower or lower-right neighbour is on the contour of each id among those four.
    """
    points = np.empty((8 * len(runs.stops), 3), np.int32)
    if (count := _trace_contours(*runs, points)) > len(points):
        points = np.empty((count, 3), np.int32)
        _trace_contours(*runs, points)
    return points[:count]
