"""Matching instances from their stored overlaps, and what became of each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evaluator.metrics.jit import kernel
from evaluator.metrics.labels import IGNORED
from evaluator.metrics.matching import ObjectMatches, best_total
from evaluator.metrics.records import Records
from evaluator.options import View

# What an unmatched prediction is, by the first that holds; and last, an object that none of these explains.
ERRORS = {
    "duplicate": ("Duplicates", "predictions that fit an object which another has matched"),
    "wrong_class": ("Wrong classes", "predictions that fit an object of another class"),
    "merge": ("Merges", "predictions that cover most of two objects or more"),
    "split": ("Splits", "predictions that are one of several parts of an object"),
    "outline": ("Poor outlines", "other predictions with an IoU of 0.1 or more"),
    "background": ("Background", "predictions that hardly touch an object"),
    "missed": ("Outright misses", "objects that no prediction comes near"),
}
_NEAR = 0.1  # IoU


@kernel
def greedy_matches(
    objects: np.ndarray, predicted: np.ndarray, ious: np.ndarray, is_ignored: np.ndarray, is_crowd: np.ndarray,
    thresholds: np.ndarray,
) -> np.ndarray:  # fmt: skip
    """Return, for each threshold and row, the overlap that a prediction takes, or -1.

    As in COCO, each takes its best free object in turn, and an ignored one only if it finds no other.
    """
    taken_overlaps = np.full((len(thresholds), len(is_crowd)), -1, np.int32)
    for level in range(len(thresholds)):
        is_taken = np.zeros(len(is_crowd), np.bool_)
        best = -1
        for at in range(len(ious)):
            own = objects[at]
            is_open = ious[at] >= thresholds[level] and (is_crowd[own] or not is_taken[own])
            if is_open and best >= 0 and is_ignored[own] == is_ignored[objects[best]]:
                best = at if ious[at] >= ious[best] else best
            elif is_open and (best < 0 or not is_ignored[own]):
                best = at
            if best >= 0 and (at + 1 == len(ious) or predicted[at + 1] != predicted[at]):
                taken_overlaps[level, predicted[at]] = best
                is_taken[objects[best]] = True
                best = -1
    return taken_overlaps


@dataclass(frozen=True)
class Overlaps:
    """Each array but the first three has an entry for each row of the records."""

    objects: np.ndarray  # the two rows of each overlap
    predicted: np.ndarray
    shared: np.ndarray
    records: Records
    is_object: np.ndarray  # crowds too
    is_predicted: np.ndarray

    @classmethod
    def of(cls, records: Records, view: View) -> "Overlaps":
        """Without the classes that the view leaves out."""
        in_mask, in_map = (records.columns[name].astype(np.int64) for name in ("mask", "map"))
        is_kept = ~np.isin(records.columns["label"], view.excluded_labels)
        is_object, is_predicted = is_kept & (in_mask > 0) & (in_map == 0), is_kept & (in_map > 0) & (in_mask == 0)
        rows = np.flatnonzero((in_mask > 0) & (in_map > 0))
        starts = records.starts[records.pairs[rows]]
        sides = (np.minimum(starts + side[rows], rows) for side in (in_mask, in_map))
        return cls(next(sides), next(sides), records.columns["pixels"][rows], records, is_object, is_predicted)

    def __getitem__(self, column: str) -> np.ndarray:
        return self.records.columns[column]

    @cached_property
    def ious(self) -> np.ndarray:
        """With a crowd, the share of the prediction that lies in it."""
        own, other = (self["pixels"][rows].astype(np.float64) for rows in (self.predicted, self.objects))
        return self.shared / np.where(self["is_crowd"][self.objects], own, own + other - self.shared)

    @cached_property
    def are_of_one_class(self) -> np.ndarray:
        """A region to ignore goes with every class."""
        of_objects = self["label"][self.objects]
        return (of_objects == self["label"][self.predicted]) | (of_objects == IGNORED)

    @property
    def has_confidences(self) -> bool:
        return not np.isnan(self["confidence"][self.is_predicted]).any()


@dataclass(frozen=True)
class Matching(ObjectMatches):
    partners: np.ndarray  # the row of each one's match, or -1
    overlaps: Overlaps

    def errors(self, view: View) -> np.ndarray:
        """Return each row's place in `ERRORS`, or -1."""
        overlaps = self.overlaps
        counts = self.is_object[overlaps.objects] & self.is_predicted[overlaps.predicted]
        objects, predicted, ious = overlaps.objects[counts], overlaps.predicted[counts], overlaps.ious[counts]
        is_same = overlaps.are_of_one_class[counts]

        def tally(rows: np.ndarray, chosen: np.ndarray) -> np.ndarray:
            return np.bincount(rows[chosen], minlength=len(self.pairs))

        fits = ious > view.match_iou
        covers, lies_within = (2 * overlaps.shared[counts] > overlaps["pixels"][rows] for rows in (objects, predicted))
        is_merge = tally(predicted, covers & is_same) > 1
        is_part = lies_within & is_same & (tally(objects, lies_within & is_same) > 1)[objects]
        tests = [fits & is_same, fits, is_merge[predicted], is_part, ious >= _NEAR]
        kinds = np.select([tally(predicted, test) > 0 for test in tests], list(range(len(tests))), len(tests))
        is_explained = tally(objects, (ious >= _NEAR) | is_part | (covers & is_merge[predicted])) > 0
        return np.select([self.is_invented, self.is_missed & ~is_explained], [kinds, len(tests) + 1], -1)


def match_instances(records: Records, view: View) -> Matching:
    """Above the view's IoU: the most confident first, and without confidences for the highest total IoU."""
    overlaps = Overlaps.of(records, view)
    is_large = overlaps["pixels"] >= view.min_object
    is_predicted = overlaps.is_predicted & is_large & ~(overlaps["confidence"] < view.min_confidence)
    is_crowd = overlaps["is_crowd"]
    is_object = overlaps.is_object & is_large & ~is_crowd
    is_open = (is_object | is_crowd)[overlaps.objects] & is_predicted[overlaps.predicted]
    candidates = np.flatnonzero(is_open & overlaps.are_of_one_class & (overlaps.ious > view.match_iou))
    on_crowds = overlaps.predicted[candidates[is_crowd[overlaps.objects[candidates]]]]
    candidates = candidates[~is_crowd[overlaps.objects[candidates]]]
    objects, predicted, ious = overlaps.objects[candidates], overlaps.predicted[candidates], overlaps.ious[candidates]
    if overlaps.has_confidences:
        (taken,) = greedy_matches(objects, predicted, ious, is_crowd, is_crowd, np.zeros(1))
        chosen = taken[taken >= 0]
    else:
        chosen = np.flatnonzero(best_total(objects, predicted, ious))
    own_ious, partners = np.zeros(len(is_crowd)), np.full(len(is_crowd), -1)
    own_ious[objects[chosen]] = own_ious[predicted[chosen]] = ious[chosen]
    partners[objects[chosen]], partners[predicted[chosen]] = predicted[chosen], objects[chosen]
    is_predicted[on_crowds] = partners[on_crowds] >= 0  # One that lies on a crowd is neither right nor wrong.
    return Matching(records.pairs, is_object, is_predicted, own_ious, partners, overlaps)
