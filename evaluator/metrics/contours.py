"""Scores on the distances between two outlines: DAVIS J and F, HD95, ASSD and surface Dice."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from evaluator.metrics.distance import squared_distances_from
from evaluator.metrics.formulas import f_score
from evaluator.metrics.jit import plain
from evaluator.metrics.mask import Mask, per_mask

_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))

# The outline's length in a 2×2 block, by marching squares; bits are NW = 1, NE = 2, SW = 4, SE = 8.
_BLOCK_LENGTHS = np.array(
    [
        {0: 0, 1: 0.5**0.5, 2: 2**0.5 if code in (0b0110, 0b1001) else 1, 3: 0.5**0.5, 4: 0}[code.bit_count()]
        for code in range(16)
    ]
)


def _davis_contour(pixels: np.ndarray) -> np.ndarray:
    contour = np.zeros_like(pixels)
    contour[:, :-1] = pixels[:, :-1] ^ pixels[:, 1:]
    contour[:-1] |= pixels[:-1] ^ pixels[1:]
    contour[:-1, :-1] |= pixels[:-1, :-1] ^ pixels[1:, 1:]
    return contour


def _inner_border(pixels: np.ndarray) -> np.ndarray:
    return pixels - cv2.erode(pixels, _CROSS, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))


def _block_codes(pixels: np.ndarray) -> np.ndarray:
    """The code of each 2×2 block that the outline crosses, and 0 elsewhere."""
    padded = np.pad(pixels, 1)
    codes = padded[:-1, :-1] + 2 * padded[:-1, 1:] + 4 * padded[1:, :-1] + 8 * padded[1:, 1:]
    return codes * (codes != 15)


@per_mask
def _outline(mask: Mask, trace: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    return trace(mask.bytes)


def _distances_both_ways(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    left, top, width, height = cv2.boundingRect(first | second)
    first, second = (plain(outline[top : top + height, left : left + width]) for outline in (first, second))
    return np.sqrt(squared_distances_from(first, second)), np.sqrt(squared_distances_from(second, first))


def davis_scores(binary: np.ndarray, mask: Mask) -> tuple[float, float]:
    """Region similarity J and contour accuracy F."""
    union = np.count_nonzero(binary | mask.pixels)
    region = float(np.count_nonzero(binary & mask.pixels) / union) if union else 1.0
    predicted, actual = _davis_contour(binary.view(np.uint8)), _outline(mask, _davis_contour)
    if not (predicted.any() and actual.any()):
        return region, float(predicted.any() == actual.any())
    radius = math.ceil(0.008 * mask.diagonal)
    precision, recall = (float(np.mean(gaps <= radius)) for gaps in _distances_both_ways(predicted, actual))
    return region, f_score(precision, recall, 1.0)


def surface_distances(binary: np.ndarray, mask: Mask) -> dict[str, float]:
    """Of the distances between the borders. `hd95` and `assd` pool the two directions."""
    keys = ("hd95", "assd", "hd", "hd95_max")
    if not mask.area:
        return dict.fromkeys(keys, np.nan)
    if not binary.any():
        return dict.fromkeys(keys, mask.diagonal)  # Predicting nothing must never help.
    borders = _inner_border(binary.view(np.uint8)), _outline(mask, _inner_border)
    directions = _distances_both_ways(*borders)
    gaps = np.concatenate(directions)
    larger_percentile = max(np.percentile(one_way, 95) for one_way in directions)
    return dict(zip(keys, (np.percentile(gaps, 95), gaps.mean(), gaps.max(), larger_percentile), strict=True))


def surface_dice(binary: np.ndarray, mask: Mask, tolerance: float) -> float:
    """The share of both outlines' length that lies within `tolerance` pixels of the other outline."""
    if not mask.area:
        return np.nan
    if not binary.any():
        return 0.0
    outlines = _block_codes(binary.view(np.uint8)), _outline(mask, _block_codes)
    lengths = np.concatenate([_BLOCK_LENGTHS[codes[codes != 0]] for codes in outlines])
    gaps = np.concatenate(_distances_both_ways(*outlines))
    return float(lengths[gaps <= tolerance].sum() / lengths.sum())
