"""Instances as runs of pixels. They may overlap each other, and are never drawn to be compared."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evaluator.metrics.jit import brief_kernel
from evaluator.metrics.runs import find_runs

NO_CLASS = -2  # of an instance in a picture of ids


@dataclass(frozen=True)
class Instances:
    """One image's. Instance i has the runs `firsts[i]:firsts[i + 1]`, which ascend.

    As in COCO, a run's start and stop count the pixels column by column.
    """

    shape: tuple[int, ...]
    firsts: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    ids: np.ndarray  # in a picture, the value of its pixels
    labels: np.ndarray
    confidences: np.ndarray  # descending, or all NaN
    are_crowds: np.ndarray
    stated_areas: np.ndarray  # COCO sorts objects into sizes by these; NaN where there is none
    image_id: int = 0

    def __len__(self) -> int:
        return len(self.ids)

    @classmethod
    def of_picture(cls, ids: np.ndarray, is_instance: Callable[[np.ndarray], np.ndarray]) -> "Instances":
        """`is_instance` tells of some values which are ids."""
        _, ends, values = find_runs(ids.T)
        stops = np.cumsum((np.diff(ends, prepend=0) - 1) % len(ids) + 1)
        kept = np.flatnonzero(is_instance(values))
        kept = kept[np.argsort(values[kept], kind="stable")]
        distinct, firsts = np.unique(values[kept], return_index=True)
        unknown = np.full(len(distinct), np.nan)
        runs = np.append(firsts, len(kept)), np.append(0, stops)[kept], stops[kept]
        return cls(ids.shape, *runs, distinct, np.full(len(distinct), NO_CLASS), unknown, unknown > 0, unknown)

    @cached_property
    def extents(self) -> np.ndarray:
        """A row for each: its pixels, and the top, bottom, left and right of its box."""
        return _extents(self.firsts, self.starts, self.stops, self.shape[0])

    def drawn(self, values: np.ndarray, order: Iterable[int]) -> np.ndarray:
        """Return the image in which each instance has its value. Later ones in `order` cover earlier ones."""
        pixels = np.zeros(math.prod(self.shape), values.dtype)
        for index in order:
            own = slice(self.firsts[index], self.firsts[index + 1])
            _fill(pixels, self.starts[own], self.stops[own], values[index])
        return np.ascontiguousarray(pixels.reshape(self.shape[::-1]).T)

    def cut_out(self, index: int) -> np.ndarray:
        """Return one instance's pixels within its box."""
        _, top, bottom, left, right = self.extents[index]
        own, offset = slice(self.firsts[index], self.firsts[index + 1]), left * self.shape[0]
        columns = np.zeros((right - left) * self.shape[0], np.uint8)
        _fill(columns, self.starts[own] - offset, self.stops[own] - offset, np.uint8(1))
        return np.ascontiguousarray(columns.reshape(-1, self.shape[0]).T[top:bottom])


@brief_kernel
def _fill(pixels: np.ndarray, starts: np.ndarray, stops: np.ndarray, value: Any) -> None:
    for run in range(len(starts)):
        pixels[starts[run] : stops[run]] = value


@brief_kernel
def _extents(firsts: np.ndarray, starts: np.ndarray, stops: np.ndarray, height: int) -> np.ndarray:
    extents = np.zeros((len(firsts) - 1, 5), np.int64)
    for index in range(len(extents)):
        first, last = firsts[index], firsts[index + 1]
        if first == last:
            continue
        pixels, top, bottom = 0, height, 0
        for run in range(first, last):
            pixels += stops[run] - starts[run]
            row = starts[run] % height
            end = row + stops[run] - starts[run]
            top = min(top, row if end <= height else 0)
            bottom = max(bottom, min(end, height))
        extents[index] = pixels, top, bottom, starts[first] // height, (stops[last - 1] - 1) // height + 1
    return extents


@brief_kernel
def runs_of_texts(text: np.ndarray, ends: np.ndarray, pixels: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Read COCO's compressed run lengths, of which each ends at one of `ends` in the bytes of `text`.

    Return firsts, starts and stops, and how many of the texts do not cover exactly so many pixels.
    """
    firsts = np.zeros(len(ends) + 1, np.int64)
    starts, stops = np.empty(len(text), np.int64), np.empty(len(text), np.int64)
    at = runs = faults = 0
    for index in range(len(ends)):
        place = lengths_read = last = before_last = 0
        is_sound = True
        while at < ends[index]:
            # Five bits a character, the lowest first. The sixth says that more follow, and the last has the sign.
            length, shift, bits = 0, 0, 32
            while bits & 32 and at < ends[index] and shift < 50:
                bits = np.int64(text[at]) - 48  # type: ignore[assignment]
                length |= (bits & 31) << shift
                shift += 5
                at += 1
            length |= -1 << shift if bits & 16 else 0
            length += before_last if lengths_read > 2 else 0
            is_sound &= 0 <= length <= pixels - place
            if is_sound and lengths_read % 2 and length:
                starts[runs], stops[runs] = place, place + length
                runs += 1
            place += length
            before_last, last = last, length
            lengths_read += 1
        faults += not (is_sound and place == pixels)
        firsts[index + 1] = runs
    return firsts, starts[:runs], stops[:runs], faults


@brief_kernel
def _shared_pixels(
    firsts: np.ndarray, starts: np.ndarray, stops: np.ndarray, extents: np.ndarray,
    other_firsts: np.ndarray, other_starts: np.ndarray, other_stops: np.ndarray, other_extents: np.ndarray,
) -> np.ndarray:  # fmt: skip
    found = []
    for own in range(len(extents)):
        _, top, bottom, left, right = extents[own]
        for other in range(len(other_extents)):
            box = other_extents[other]
            if box[3] >= right or box[4] <= left or box[1] >= bottom or box[2] <= top:
                continue
            mine, theirs, pixels = firsts[own], other_firsts[other], 0
            while mine < firsts[own + 1] and theirs < other_firsts[other + 1]:
                pixels += max(min(stops[mine], other_stops[theirs]) - max(starts[mine], other_starts[theirs]), 0)
                if stops[mine] < other_stops[theirs]:
                    mine += 1
                else:
                    theirs += 1
            if pixels:
                found.extend([own, other, pixels])
    return np.array(found, np.int64).reshape(-1, 3)


def shared_pixels(first: Instances, second: Instances) -> np.ndarray:
    """Return a row for each two that overlap, in ascending order: their indices, and the pixels that they share."""
    return _shared_pixels(
        *(part for own in (first, second) for part in (own.firsts, own.starts, own.stops, own.extents))
    )


@dataclass(frozen=True)
class InstanceCase:
    prediction: Instances
    mask: Instances
