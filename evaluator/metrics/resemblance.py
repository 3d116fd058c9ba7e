"""Whether maps belong to the masks that they are paired with, judged on a few small sketches.

Maps resemble their own masks more than other masks. Each side's average sketch is taken off
first, so that what all images share, such as an object in the middle, counts for nothing.
"""

from collections.abc import Iterable
from enum import IntEnum
from typing import Literal, NamedTuple

import cv2
import numpy as np

SIDE = 64
Oddity = Literal["copy", "unlike", "trimap", "sliver", "photo"]
_CHANCE = 0.6  # Over n unrelated pairs, the resemblance stays below this over √n nineteen times in twenty.
_STILL = 0.9  # Masks that correlate this much with each other, as in a still video, cannot tell their maps apart.


class Sketch(NamedTuple):
    pixels: np.ndarray  # uint8, SIDE × SIDE
    greys: int  # how many different values the image has


def shrunk_to_sketch(pixels: np.ndarray) -> np.ndarray:
    """Averaging keeps thin and tiny objects, which sampling would miss."""
    while min(pixels.shape[:2]) >= 2 * SIDE:  # OpenCV halves ten times as fast as it shrinks by any other factor.
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def sketch_of(pixels: np.ndarray) -> Sketch:
    """Of a uint8 image."""
    counts = cv2.calcHist([pixels], [0], None, [256], [0, 256])
    return Sketch(shrunk_to_sketch(pixels), int(np.count_nonzero(counts)))


class Fit(IntEnum):
    """How much some images look like predictions of some masks."""

    NONE = 0
    WEAK = 1  # as the saliency methods of 2010 do, and grey photos of bright objects
    FAIR = 2
    STRONG = 3


class Likeness(NamedTuple):
    pairs: int = 0  # those in which neither side is blank; the rest are means over them
    resemblance: float = 0  # the correlation of a map with its mask, once the average sketches are taken off
    correlation: float = 0  # the plain one
    masks_alike: float = 0  # the correlation of the masks with each other
    contrast: float = 0  # how much brighter the maps are on the object than off it, in 0..1
    background: float = 0  # their brightness off the object, in 0..1
    greys: int = 0  # the most that any map has
    is_copy: bool = False
    coverage: float = 0  # the share of the masks' pixels that is object

    @property
    def resembles(self) -> bool:
        return self.pairs >= 3 and self.resemblance >= _CHANCE / np.sqrt(self.pairs)

    @property
    def are_masks_still(self) -> bool:
        return self.masks_alike >= _STILL

    @property
    def is_inverted(self) -> bool:
        return self.correlation < -0.3

    @property
    def is_unlike(self) -> bool:
        """With too few pairs, or still masks, neither this nor `resembles` need hold. Inverted maps do belong."""
        if not self.pairs or self.resembles or self.is_inverted:
            return False
        if self.pairs < 3:
            return self.correlation < 0.15
        return self.correlation < 0.5 or not self.are_masks_still

    @property
    def fit(self) -> Fit:
        if self.is_unlike or self.correlation < 0.3:
            return Fit.NONE
        if self.correlation >= 0.7 and self.contrast >= 0.5:
            return Fit.STRONG
        return Fit.FAIR if self.correlation >= 0.5 and self.contrast >= 0.4 else Fit.WEAK

    def leads(self, other: "Likeness") -> bool:
        """Return True if the maps belong to these masks, and clearly not to those of `other`."""
        lead = max(self.resemblance - other.resemblance, self.correlation - other.correlation)
        belongs = self.resembles or self.fit >= Fit.FAIR
        is_better = belongs and other.pairs > 0 and self.correlation > other.correlation
        return is_better and lead >= (0.15 if other.is_unlike else 0.4)

    @property
    def oddity(self) -> Oddity | None:
        """Why the maps may be no predictions of these masks."""
        if self.is_copy:
            return "copy"
        if self.is_unlike:
            return "unlike"
        if self.greys == 3 and self.correlation >= 0.5:
            return "trimap"
        if self.greys == 2 and 0 < self.contrast < 0.3 and self.background < 0.02:
            return "sliver"
        if self.greys > 16 and 0 <= self.contrast < 0.4 and self.background >= 0.3:
            return "photo"
        return None


def _dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Row by row."""
    return np.einsum("ij,ij->i", first, second)


def _shapes(sketches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows whose dot products are correlations, and the lengths that they were divided by."""
    rows = sketches.astype(np.float64)
    rows -= rows.mean(axis=1, keepdims=True)
    lengths = _lengths(rows)
    rows *= 1 / lengths[:, None]
    return rows, lengths


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.maximum(np.sqrt(_dots(rows, rows)), 1e-9)


def compare_sketches(pairs: Iterable[tuple[Sketch, Sketch]]) -> Likeness:
    """`pairs` are of a map and its mask."""
    pairs = list(pairs)
    telling = [pair for pair in pairs if all(np.ptp(sketch.pixels) for sketch in pair)]
    if not telling:
        return Likeness()
    count = len(telling)
    maps = np.array([of_map.pixels.ravel() for of_map, _ in telling])
    masks = np.array([of_mask.pixels.ravel() for _, of_mask in telling])
    map_shapes, map_lengths = _shapes(maps)
    mask_shapes, mask_lengths = _shapes(masks)
    correlations = _dots(map_shapes, mask_shapes)
    slopes = correlations * map_lengths / mask_lengths
    between_masks = np.square(mask_shapes.sum(axis=0)).sum() - count
    map_shapes -= map_shapes.mean(axis=0)
    mask_shapes -= mask_shapes.mean(axis=0)
    resemblances = _dots(map_shapes, mask_shapes) / (_lengths(map_shapes) * _lengths(mask_shapes))
    off_object = maps[masks == 0]
    return Likeness(
        pairs=count,
        resemblance=float(resemblances.mean()),
        correlation=float(correlations.mean()),
        masks_alike=float(between_masks / max(count * (count - 1), 1)),
        contrast=float(slopes.mean()),
        background=float(off_object.mean()) / 255 if off_object.size else 0.0,
        greys=max(of_map.greys for of_map, _ in telling),
        is_copy=all(np.array_equal(of_map.pixels, of_mask.pixels) for of_map, of_mask in pairs),
        coverage=float(masks.mean()) / 255,
    )
