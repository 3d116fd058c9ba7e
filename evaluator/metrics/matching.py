"""Matching regions one to one, from their stored overlaps."""

from dataclasses import dataclass

import numpy as np

from evaluator.metrics.records import Records
from evaluator.options import View


@dataclass(frozen=True)
class ObjectMatches:
    """Each array has an entry for each row of the records. Regions below the smallest size are neither."""

    pairs: np.ndarray
    is_object: np.ndarray
    is_predicted: np.ndarray
    ious: np.ndarray  # of a region with its match; 0 if it has none

    @property
    def is_found(self) -> np.ndarray:
        return self.is_object & (self.ious > 0)

    @property
    def is_missed(self) -> np.ndarray:
        return self.is_object & (self.ious == 0)

    @property
    def is_invented(self) -> np.ndarray:
        return self.is_predicted & (self.ious == 0)

    def terms(self, pairs: int) -> np.ndarray:
        """For each pair: the objects found, invented and missed, and the sum of the matches' IoUs."""
        weights = (self.is_found, self.is_invented, self.is_missed, self.is_object * self.ious)
        return np.column_stack([np.bincount(self.pairs, weight, pairs) for weight in weights])


def best_total(objects: np.ndarray, predicted: np.ndarray, ious: np.ndarray) -> np.ndarray:
    """Which of the candidate matches give the highest total IoU. Only those that share a region need solving."""
    is_chosen = (np.bincount(objects)[objects] == 1) & (np.bincount(predicted)[predicted] == 1)
    if is_chosen.all():
        return is_chosen
    from scipy.optimize import linear_sum_assignment
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = int(max(objects.max(), predicted.max())) + 1
    _, components = connected_components(coo_array((ious, (objects, predicted)), (size, size)), directed=False)
    contested = np.flatnonzero(~is_chosen)
    contested = contested[np.argsort(components[objects[contested]], kind="stable")]
    for edges in np.split(contested, np.flatnonzero(np.diff(components[objects[contested]])) + 1):
        rows = np.unique(objects[edges], return_inverse=True)[1]
        columns = np.unique(predicted[edges], return_inverse=True)[1]
        gains = np.zeros((rows.max() + 1, columns.max() + 1))
        gains[rows, columns] = ious[edges]
        is_assigned = np.zeros(gains.shape, np.bool_)
        is_assigned[linear_sum_assignment(gains, maximize=True)] = True
        is_chosen[edges] = is_assigned[rows, columns]
    return is_chosen


def match_regions(records: Records, view: View) -> ObjectMatches:
    in_mask, in_map, pixels = (records.columns[name].astype(np.int64) for name in ("mask", "map", "pixels"))
    pairs = records.pairs
    is_large = pixels >= view.min_object
    overlaps = np.flatnonzero((in_mask > 0) & (in_map > 0))
    objects = records.starts[pairs[overlaps]] + in_mask[overlaps]
    predicted = records.starts[pairs[overlaps]] + in_map[overlaps]
    overlap_ious = pixels[overlaps] / (pixels[objects] + pixels[predicted] - pixels[overlaps])

    candidates = np.flatnonzero((overlap_ious > view.match_iou) & is_large[objects] & is_large[predicted])
    matches = candidates[best_total(objects[candidates], predicted[candidates], overlap_ious[candidates])]
    ious = np.zeros(len(pixels))
    ious[objects[matches]] = ious[predicted[matches]] = overlap_ious[matches]
    return ObjectMatches(
        pairs, is_large & (in_mask > 0) & (in_map == 0), is_large & (in_map > 0) & (in_mask == 0), ious
    )


def object_terms(records: Records, view: View) -> np.ndarray:
    return match_regions(records, view).terms(len(records))
