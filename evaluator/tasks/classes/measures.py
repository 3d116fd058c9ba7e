"""Each image's confusion matrix, as the cells that are not zero."""

from collections.abc import Mapping

import numpy as np

from evaluator.metrics.labels import IGNORED, LabelCase, count_overlaps
from evaluator.metrics.measure import Measure

CELLS = np.dtype([("mask", "<i4"), ("map", "<i4"), ("pixels", "<u4")])  # by label
RAW_CELLS = np.dtype([("mask", "<i8"), ("map", "<i8"), ("pixels", "<u4")])


def _raw_cells(case: LabelCase) -> np.ndarray:
    in_mask, in_map, pixels = count_overlaps(case.mask.runs, case.prediction.runs)
    cells = np.empty(len(pixels), RAW_CELLS)
    cells["mask"] = case.mask.raw_labels(in_mask)
    cells["map"] = case.prediction.raw_labels(in_map)
    cells["pixels"] = pixels
    return cells


def labelled_cells(raw: np.ndarray, of_masks: dict[int, int], of_maps: dict[int, int]) -> np.ndarray:
    """Without the ignored pixels. Two raw labels of one class stay two rows, which add up wherever they are read."""
    cells = np.empty(len(raw), CELLS)
    cells["mask"] = [of_masks[raw_label] for raw_label in raw["mask"].tolist()]
    cells["map"] = [of_maps.get(raw_label, IGNORED) for raw_label in raw["map"].tolist()]
    cells["pixels"] = raw["pixels"]
    return cells[cells["mask"] != IGNORED]


def overlapping_cells(raw: np.ndarray, members: Mapping[int, tuple[list[int], list[int]]]) -> np.ndarray:
    """Count each class against the rest, since no one matrix holds classes that overlap.

    `members` has each class's raw labels in the masks and in the maps. A first row of nothing marks such a record.
    """
    rows = [(IGNORED, IGNORED, 0)]
    for label, (in_masks, in_maps) in members.items():
        actual, predicted = np.isin(raw["mask"], in_masks), np.isin(raw["map"], in_maps)
        kinds = {
            (label, label): actual & predicted,
            (label, IGNORED): actual > predicted,
            (IGNORED, label): actual < predicted,
        }
        rows += [(*cell, raw["pixels"][chosen].sum()) for cell, chosen in kinds.items() if chosen.any()]
    return np.array(rows, CELLS)


confusion = Measure(
    "confusion",
    _raw_cells,
    CELLS,
    is_standard=True,
    per_object=True,
    first_fields=RAW_CELLS,
)
