"""Images of labels, and how two of them overlap.

A *raw label* is what a file stores: an index, a colour, or in a palette both. Pairs are counted by raw labels,
and only their whole set tells which label each one means. A label is an index, or `COLOUR` plus its RGB.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from evaluator.metrics.runs import Runs, find_runs, shared_runs
from evaluator.options import Settings

IGNORED = -1  # in a mask, a pixel that counts for nothing; in a map, one that predicts no class
VOID_INDEX = 255  # of the palettes of Pascal VOC and DAVIS
COLOUR = 1 << 24
_IN_PALETTE = 1 << 25
_INDEX_SHIFT = 32


def packed(colours: np.ndarray) -> np.ndarray:
    """RGB along the last axis, as 0xRRGGBB."""
    channels = colours.astype(np.int32)
    return channels[..., 0] << 16 | channels[..., 1] << 8 | channels[..., 2]


def usual_colour(index: int) -> int:
    """That of Pascal VOC's palette, which deals an index's bits to red, green and blue, highest bit first."""
    bits = (bit for bit in range(24) if index >> bit & 1)
    return sum(0x800000 >> (8 * (bit % 3) + bit // 3) for bit in bits)


def is_in_palette(raw_label: int) -> bool:
    return raw_label >= _IN_PALETTE


def index_of(raw_label: int) -> int | None:
    return raw_label >> _INDEX_SHIFT if is_in_palette(raw_label) else raw_label if raw_label < COLOUR else None


def colour_of(raw_label: int) -> int | None:
    return raw_label & (COLOUR - 1) if raw_label >= COLOUR else None


def label_text(label: int) -> str:
    return f"#{label - COLOUR:06x}" if label >= COLOUR else str(label)


@dataclass(frozen=True)
class LabelImage:
    codes: np.ndarray  # uint8, uint16 or int32: raw labels, or with a palette its indices
    palette: np.ndarray | None = None  # packed colours
    shared: dict[Any, Any] = field(default_factory=dict, compare=False)  # work on a mask that its methods share

    @cached_property
    def runs(self) -> Runs:
        return find_runs(self.codes)

    def raw_labels(self, codes: np.ndarray) -> np.ndarray:
        codes = codes.astype(np.int64)
        if self.palette is None:
            return codes
        return np.where(codes == IGNORED, IGNORED, codes << _INDEX_SHIFT | _IN_PALETTE | self.palette[codes])

    @cached_property
    def _present_codes(self) -> np.ndarray:
        return np.unique(self.runs.values)

    @cached_property
    def present(self) -> list[int]:
        """The raw labels that it has."""
        return self.raw_labels(self._present_codes).tolist()

    def through(self, table: np.ndarray) -> np.ndarray:
        """Return the image with a value of the table in the place of each of `present`."""
        _, stops, codes = self.runs
        width = self.codes.shape[1]
        lengths = (np.diff(stops, prepend=0) - 1) % width + 1  # A row's first run starts where the last row ended.
        return np.repeat(table[self._present_codes.searchsorted(codes)], lengths).reshape(self.codes.shape)

    def labels(self, recoded: Mapping[int, int]) -> np.ndarray:
        """In the narrowest signed type. `recoded` has the label of each raw label that does not mean its own index."""
        labels = [recoded.get(raw, code) for raw, code in zip(self.present, self._present_codes.tolist(), strict=True)]
        return self.through(np.array(labels, np.min_scalar_type(-max(*labels, 0) - 1)))

    def within(self, counted: np.ndarray) -> "LabelImage":
        return LabelImage(np.where(counted, self.codes, np.int32(IGNORED)), self.palette)


@dataclass(frozen=True)
class LabelCase:
    """A map and its mask, of one size."""

    prediction: LabelImage
    mask: LabelImage
    settings: Settings = field(default_factory=Settings)
    spacing: tuple[float, ...] = ()  # the mask's, in millimetres along each axis; empty if it has none
    depth: int = 1  # the slices of a volume, which lie below each other


def count_overlaps(mask: Runs, prediction: Runs) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mask's code, the map's code and the pixels of each combination that occurs."""
    keys, lengths = shared_runs(*mask, prediction.stops, prediction.values)
    order = keys.argsort()
    keys = keys[order]
    is_first = np.append(True, keys[1:] != keys[:-1])
    distinct = keys[is_first]
    return (distinct >> 32) - 1, (distinct & 0xFFFFFFFF) - 1, np.add.reduceat(lengths[order], is_first.nonzero()[0])
