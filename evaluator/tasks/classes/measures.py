"""Each image's confusion matrix, as the cells that are not zero."""

import numpy as np

from evaluator.metrics.labels import IGNORED, LabelCase, count_overlaps
from evaluator.metrics.measure import Measure

CELLS = np.dtype([("mask", "<i4"), ("map", "<i4"), ("pixels", "<u4")])  # by label
SPELLED_CELLS = np.dtype([("mask", "<i8"), ("map", "<i8"), ("pixels", "<u4")])


def _spelled_cells(case: LabelCase) -> np.ndarray:
    in_mask, in_map, pixels = count_overlaps(case.mask.runs, case.prediction.runs)
    cells = np.empty(len(pixels), SPELLED_CELLS)
    cells["mask"] = case.mask.spellings(in_mask)
    cells["map"] = case.prediction.spellings(in_map)
    cells["pixels"] = pixels
    return cells


def labelled_cells(spelled: np.ndarray, of_masks: dict[int, int], of_maps: dict[int, int]) -> np.ndarray:
    """Without the ignored pixels. Two spellings of one label stay two rows, which add up wherever they are read."""
    cells = np.empty(len(spelled), CELLS)
    cells["mask"] = [of_masks[spelling] for spelling in spelled["mask"].tolist()]
    cells["map"] = [of_maps.get(spelling, IGNORED) for spelling in spelled["map"].tolist()]
    cells["pixels"] = spelled["pixels"]
    return cells[cells["mask"] != IGNORED]


confusion = Measure(
    "confusion",
    _spelled_cells,
    CELLS,
    is_standard=True,
    per_object=True,
    first_fields=SPELLED_CELLS,
)
