"""COCO's average precision and recall, of a dataset, of each image, and of resampled images."""

import numpy as np

from evaluator.metrics.jit import EPS, kernel, plain, summing_kernel
from evaluator.metrics.metric import mean_of_ratios, ratio_or_nan
from evaluator.metrics.records import Records
from evaluator.options import View
from evaluator.tasks.instances.matches import Overlaps, greedy_matches

IOUS = np.linspace(0.5, 0.95, 10)
RECALLS = np.linspace(0, 1, 101)
SIZES = {"all": (0, 1e10), "small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, 1e10)}
_MOST_DETECTIONS = 100  # of a class in an image
_FALSE, _TRUE, _IGNORED = 0, 1, 2


@kernel
def _add_precisions(
    starts: np.ndarray, verdicts: np.ndarray, objects: np.ndarray, targets: np.ndarray, sums: np.ndarray
) -> None:
    """Add each group's best precision from each recall on to `sums[target]`, which has a row for each IoU."""
    for group in range(len(objects)):
        for level in range(len(verdicts) if objects[group] else 0):
            own = verdicts[level, starts[group] : starts[group + 1]]
            found, counted = np.count_nonzero(own == _TRUE), np.count_nonzero(own != _IGNORED)
            recall = np.searchsorted(RECALLS, found / objects[group], "right") - 1
            best = 0.0
            for verdict in own[::-1]:
                if verdict == _TRUE:
                    best = max(best, found / (counted + EPS))
                    found -= 1
                    while recall >= 0 and (RECALLS[recall] > found / objects[group] or not found):
                        sums[targets[group], level, recall] += best
                        recall -= 1
                counted -= verdict != _IGNORED


@summing_kernel
def _weighted_precisions(
    starts: np.ndarray, verdicts: np.ndarray, pairs: np.ndarray, objects: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Return each class's AP for each column of `weights`, which say how often a pair counts."""
    draws = weights.shape[1]
    sums = np.zeros(objects.shape)
    for label in range(len(objects)):
        steps, total = (len(RECALLS) - 1) / np.maximum(objects[label], 1), sums[label]
        for own in verdicts:
            found, counted, best = np.zeros(draws), np.zeros(draws), np.zeros(draws)
            for at in range(starts[label], starts[label + 1]):
                weight, is_true, counts = weights[pairs[at]], own[at] == _TRUE, own[at] != _IGNORED
                for draw in range(draws):
                    found[draw] += weight[draw] * is_true
                    counted[draw] += weight[draw] * counts
            for at in range(starts[label + 1] - 1, starts[label] - 1, -1):
                weight = weights[pairs[at]]
                for draw in range(draws if own[at] == _TRUE else 0):
                    best[draw] = max(best[draw], found[draw] / max(counted[draw], 1))
                    reached = np.floor(found[draw] * steps[draw] + 1e-9)
                    found[draw] -= weight[draw]
                    total[draw] += best[draw] * (reached - np.floor(found[draw] * steps[draw] + 1e-9))
                for draw in range(draws if own[at] != _IGNORED else 0):
                    counted[draw] -= weight[draw]
            total += best
    return sums / (len(verdicts) * len(RECALLS))


def _ranks(groups: np.ndarray) -> np.ndarray:
    """Return how many earlier entries have each one's group."""
    order = np.argsort(groups, kind="stable")
    ranks = np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return ranks


class Detections:
    """A method's predictions by class and confidence, each with its verdict at every IoU. It is `Pooled` AP."""

    def __init__(self, records: Records, view: View, ious: np.ndarray, size: str = "all") -> None:
        overlaps = Overlaps.of(records, view)
        self._count = len(records)
        smallest, largest = SIZES[size]
        is_other_size = (overlaps["area"] < smallest) | (overlaps["area"] > largest)
        is_ignored = overlaps["is_crowd"] | is_other_size
        counted = np.flatnonzero(overlaps.is_object & ~is_ignored & overlaps.has_confidences)
        self.labels, self._classes_of_objects = np.unique(overlaps["label"][counted], return_inverse=True)
        pairs = records.pairs
        self._pairs_of_objects = pairs[counted]

        rows = np.flatnonzero(overlaps.is_predicted & np.isin(overlaps["label"], self.labels))
        classes = np.searchsorted(self.labels, overlaps["label"][rows])
        is_kept = _ranks(pairs[rows] * len(self.labels) + classes) < _MOST_DETECTIONS
        image_ids = overlaps["area"][records.starts[pairs[rows]]]
        order = np.lexsort([image_ids, -overlaps["confidence"][rows], classes])
        order = order[is_kept[order]]
        rows, self._classes, self._pairs = rows[order], classes[order], pairs[rows[order]]
        self.confidences = overlaps["confidence"][rows]

        is_open = overlaps.are_of_one_class & np.isin(overlaps.predicted, rows)
        objects = overlaps.objects[is_open]
        taken = greedy_matches(
            objects, overlaps.predicted[is_open], overlaps.ious[is_open], is_ignored, overlaps["is_crowd"], ious
        )[:, rows]
        of_a_match = np.where(np.append(is_ignored[objects], False)[taken], _IGNORED, _TRUE)
        unmatched = np.where(is_other_size[rows], _IGNORED, _FALSE)
        self._verdicts = plain(np.where(taken >= 0, of_a_match, unmatched), np.int8)

    def _sums(self, of_detections: np.ndarray, of_objects: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the summed precisions of the classes in each of so many parts, and how many classes each part has."""
        width = max(len(self.labels), 1)
        groups, objects = np.unique(of_objects * width + self._classes_of_objects, return_counts=True)
        keys = of_detections * width + self._classes
        order = np.argsort(keys, kind="stable")
        order = order[np.isin(keys[order], groups)]
        starts = np.append(np.searchsorted(keys[order], groups), len(order))
        sums = np.zeros((count, len(self._verdicts), len(RECALLS)))
        _add_precisions(starts, plain(self._verdicts[:, order]), objects, groups // width, sums)
        return sums, np.bincount(groups // width, minlength=count)

    def precisions(self) -> np.ndarray:
        """Return the mean curve over the classes and the IoUs, at each of `RECALLS`."""
        sums, classes = self._sums(0 * self._pairs, 0 * self._pairs_of_objects, 1)
        return ratio_or_nan(sums[0].mean(axis=0), np.repeat(classes, len(RECALLS)))

    def confidences_at_recalls(self) -> np.ndarray:
        """Return the confidence at which so much of all objects is found at the first IoU, or the lowest one."""
        found = np.sort(self.confidences[self._verdicts[0] == _TRUE])[::-1]
        needed = np.ceil(RECALLS * len(self._pairs_of_objects)).astype(np.int64)
        return np.append(found, 0)[np.clip(needed - 1, 0, len(found))]

    def score(self) -> float:
        return float(self.precisions().mean())

    def per_pair(self) -> np.ndarray:
        sums, classes = self._sums(self._pairs, self._pairs_of_objects, self._count)
        return ratio_or_nan(sums.mean(axis=(1, 2)), classes)

    def _by_class(self, classes: np.ndarray, pairs: np.ndarray, amounts: np.ndarray, weights: np.ndarray) -> np.ndarray:
        from scipy.sparse import coo_array

        return coo_array((amounts, (classes, pairs)), (len(self.labels), self._count)).tocsr() @ weights

    def _objects(self, weights: np.ndarray) -> np.ndarray:
        pairs = self._pairs_of_objects
        return self._by_class(self._classes_of_objects, pairs, np.ones(len(pairs)), weights)

    def resampled(self, weights: np.ndarray) -> np.ndarray:
        objects = self._objects(weights)
        starts = np.searchsorted(self._classes, np.arange(len(self.labels) + 1))
        precisions = _weighted_precisions(starts, self._verdicts, self._pairs, objects, weights)
        return ratio_or_nan((precisions * (objects > 0)).sum(axis=0), np.count_nonzero(objects, axis=0))


class Recalls(Detections):
    """`Pooled` average recall."""

    def resampled(self, weights: np.ndarray) -> np.ndarray:
        found = self._by_class(self._classes, self._pairs, (self._verdicts == _TRUE).mean(axis=0), weights)
        return mean_of_ratios(found.T, self._objects(weights).T)

    def score(self) -> float:
        return float(self.resampled(np.ones((self._count, 1)))[0])

    def per_pair(self) -> np.ndarray:
        found = np.bincount(self._pairs, (self._verdicts == _TRUE).mean(axis=0), self._count)
        return ratio_or_nan(found, np.bincount(self._pairs_of_objects, minlength=self._count))
