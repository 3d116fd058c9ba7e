"""The six kinds of wrong pixels (Bernhard et al., WACV 2024)."""

from typing import NamedTuple

import cv2
import numpy as np

from evaluator.metrics.distance import within_disc
from evaluator.metrics.jit import kernel
from evaluator.metrics.mask import Mask
from evaluator.metrics.regions import Regions, regions_of


class ErrorKind(NamedTuple):
    field: str  # of the record; the metric's key is err_ and this
    label: str
    meaning: str


KINDS = (
    ErrorKind("fn_boundary", "Outline too tight", "object pixels that are missed along the outline"),
    ErrorKind("fn_extent", "Part missed", "larger parts that are missed of an object that is found"),
    ErrorKind("fn_segment", "Object missed", "objects of which nothing is found"),
    ErrorKind("fp_boundary", "Outline too wide", "extra pixels along the outline"),
    ErrorKind("fp_extent", "Spills over", "larger extra parts that hang on to a found object"),
    ErrorKind("fp_segment", "False blob", "predicted regions that touch no object"),
)
KEYS = tuple(f"err_{kind.field}" for kind in KINDS)
# In a map of kinds, 0 is a true negative, 1 a true positive, and the kinds follow in their order.
FIRST_KIND = 2
_MISSED, _EXTRA = FIRST_KIND, FIRST_KIND + 3
_SQUARE = np.ones((3, 3), np.uint8)


@kernel
def _reached(labels: np.ndarray, count: int, pixels: np.ndarray) -> np.ndarray:
    """Which regions hold any of the pixels."""
    is_reached = np.zeros(count, np.bool_)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            if pixels[y, x] and labels[y, x]:
                is_reached[labels[y, x]] = True
    return is_reached


@kernel
def _name_errors(
    kinds: np.ndarray,
    wrong: np.ndarray,
    first: int,
    candidates: np.ndarray,
    is_boundary: np.ndarray,
    regions: np.ndarray,
    has_hit: np.ndarray,
) -> None:
    for y in range(kinds.shape[0]):
        for x in range(kinds.shape[1]):
            if wrong[y, x]:
                kinds[y, x] = first + (0 if is_boundary[candidates[y, x]] else 1 if has_hit[regions[y, x]] else 2)


def error_kinds(binary: np.ndarray, predicted: Regions, mask: Mask) -> np.ndarray:
    """A map of kinds. `predicted` are the regions of `binary`."""
    reach = round(0.01 * mask.diagonal)
    hits = (binary & mask.pixels).view(np.uint8)
    rejected = (~(binary | mask.pixels)).view(np.uint8)
    is_between = within_disc(hits, reach) & within_disc(rejected, reach)
    beside_hits = cv2.dilate(hits, _SQUARE)
    beside_rejected = cv2.dilate(rejected, _SQUARE)

    kinds = hits.copy()
    for first, pixels, regions in ((_MISSED, mask.pixels, regions_of(mask)), (_EXTRA, binary, predicted)):
        wrong = pixels.view(np.uint8) - hits
        count, candidates = cv2.connectedComponents(wrong & within_disc(wrong & is_between, reach))
        is_boundary = _reached(candidates, count, beside_hits) & _reached(candidates, count, beside_rejected)
        has_hit = _reached(regions.labels, len(regions) + 1, hits)
        _name_errors(kinds, wrong, first, candidates, is_boundary, regions.labels, has_hit)
    return kinds


def count_kinds(kinds: np.ndarray) -> dict[str, int]:
    fields = ["tp", *(kind.field for kind in KINDS)]
    return {field: int(np.count_nonzero(kinds == code)) for code, field in enumerate(fields, 1)}
