"""J and F of each object on each frame.

A frame is first reduced to counts for all ids at once. Which of them are the clip's objects, and which predicted
id follows each, is known only from the whole clip.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from evaluator.metrics.formulas import f_score
from evaluator.metrics.jit import helper, kernel
from evaluator.metrics.labels import IGNORED, LabelCase, count_overlaps
from evaluator.metrics.measure import Measure
from evaluator.metrics.runs import contour_points, find_runs

# With both ids, their shared pixels and how many contour pixels of each lie near the other's contour.
# With one id 0, the other's area and the length of its contour.
COUNTS = np.dtype([("mask", "<i4"), ("map", "<i4"), ("pixels", "<u4"), ("mask_hits", "<u4"), ("map_hits", "<u4")])
# A clip without objects has one row a frame, for the object 0.
SCORES = np.dtype([("clip", "<i8"), ("object", "<i4"), ("map", "<i4"), ("davis_j", "<f8"), ("davis_f", "<f8")])


@helper
def _tiles_around(points: np.ndarray, bits: int, height: int, width: int) -> np.ndarray:
    """Return True if a point lies in a tile or next to it. Tiles have a side of 2 ** bits, and start at [1, 1]."""
    is_occupied = np.zeros(((height >> bits) + 3, (width >> bits) + 3), np.bool_)
    is_near = np.zeros_like(is_occupied)
    for index in range(len(points)):
        row, column = points[index, 0] >> bits, points[index, 1] >> bits
        if not is_occupied[row, column]:
            is_occupied[row, column] = True
            is_near[row : row + 3, column : column + 3] = True
    return is_near


@kernel
def _count_near(points: np.ndarray, others: np.ndarray, radius: int, twins: np.ndarray, hits: np.ndarray) -> None:
    """For each id of `points` and of `others`, count the points that have one of the other's within the radius.

    If there are `twins`, each id is only held against the one that they give for it.
    """
    if len(points) == 0 or len(others) == 0:
        return
    starts = np.searchsorted(others[:, 0].copy(), np.arange(others[-1, 0] + 2))
    columns, ids = others[:, 1].copy(), others[:, 2].copy()
    last_counted = np.full(hits.shape[1], -1)
    reaches = np.sqrt(radius * radius - np.arange(radius + 1) ** 2).astype(np.int64)
    # Points come from left to right, so the search in each nearby row goes on from where it last began.
    cursors = np.empty(len(starts), np.int64)
    top, bottom, last_y = others[0, 0], others[-1, 0], -1
    bits = math.ceil(math.log2(radius))
    is_near = _tiles_around(others, bits, max(bottom, points[-1, 0]), max(columns.max(), points[:, 1].max()))
    witnesses = np.zeros(is_near.shape[1], np.int64)  # by column of tiles, the other point that was last found
    for index in range(len(points)):
        y, x, own = points[index, 0], points[index, 1], points[index, 2]
        twin = twins[own] if len(twins) else -1
        tile = (x >> bits) + 1
        if twin == 0 or not is_near[(y >> bits) + 1, tile]:
            continue
        witness = witnesses[tile]
        if ids[witness] == twin and (others[witness, 0] - y) ** 2 + (columns[witness] - x) ** 2 <= radius * radius:
            hits[own, twin] += 1
            continue
        if y != last_y:
            for row in range(max(y - radius, 0), min(y + radius + 1, len(starts))):
                cursors[row] = starts[row]
            last_y = y
        for step in range(2 * radius + 1):
            row = y + (step + 1) // 2 * (1 if step % 2 else -1)  # the nearest rows first
            if row < top or row > bottom:
                continue
            reach, at, stop = reaches[abs(row - y)], cursors[row], starts[row + 1]
            while at < stop and columns[at] < x - reach:
                at += 1
            cursors[row] = at
            while at < stop and columns[at] <= x + reach:
                if last_counted[ids[at]] != index:
                    last_counted[ids[at]] = index
                    hits[own, ids[at]] += 1
                    witnesses[tile] = at
                at += 1
            if twin > 0 and last_counted[twin] == index:
                break


def _twins(ids: np.ndarray, other_ids: np.ndarray, case: LabelCase) -> np.ndarray:
    """Where each id is among the others, or 0. None if ids are to be matched, for which all pairs count."""
    if case.settings.match_ids:
        return np.empty(0, np.int64)
    places = np.minimum(np.searchsorted(other_ids, ids), len(other_ids) - 1)
    return places * (other_ids[places] == ids)


def _frame_counts(case: LabelCase) -> np.ndarray:
    mask, prediction = case.mask.runs, case.prediction.runs
    if min(mask.values.min(), prediction.values.min()) == IGNORED:  # Void is background in both.
        mask = find_runs(np.maximum(case.mask.codes, 0))
        prediction = find_runs(np.maximum(case.prediction.codes, 0) * (case.mask.codes != IGNORED))
    in_mask, in_map, pixels = count_overlaps(mask, prediction)
    mask_ids, map_ids = (np.array(sorted({0, *ids.tolist()})) for ids in (in_mask, in_map))
    shared = np.zeros((len(mask_ids), len(map_ids)), np.int64)
    shared[np.searchsorted(mask_ids, in_mask), np.searchsorted(map_ids, in_map)] = pixels
    shared[:, 0], shared[0] = shared.sum(axis=1), shared.sum(axis=0)

    mask_points, map_points = contour_points(mask), contour_points(prediction)
    mask_points[:, 2] = np.searchsorted(mask_ids, mask_points[:, 2])
    map_points[:, 2] = np.searchsorted(map_ids, map_points[:, 2])
    radius = math.ceil(0.008 * np.hypot(*case.mask.codes.shape))
    mask_hits = np.zeros(shared.shape, np.int64)
    map_hits = np.zeros(shared.shape[::-1], np.int64)
    _count_near(mask_points, map_points, radius, _twins(mask_ids, map_ids, case), mask_hits)
    _count_near(map_points, mask_points, radius, _twins(map_ids, mask_ids, case), map_hits)
    mask_hits[:, 0] = np.bincount(mask_points[:, 2], minlength=len(mask_ids))
    map_hits[:, 0] = np.bincount(map_points[:, 2], minlength=len(map_ids))

    shared[0, 0] = 1  # so that a frame without objects has a row too
    rows, columns = np.nonzero(shared + mask_hits + map_hits.T)
    counts = np.empty(len(rows), COUNTS)
    counts["mask"] = mask_ids[rows]
    counts["map"] = map_ids[columns]
    counts["pixels"] = shared[rows, columns]
    counts["mask_hits"] = mask_hits[rows, columns]
    counts["map_hits"] = map_hits[columns, rows]
    return counts


class Frame:
    def __init__(self, counts: np.ndarray) -> None:
        self._counts = {(actual, predicted): rest for actual, predicted, *rest in counts.tolist()}
        self.highest_predicted = max(predicted for _, predicted in self._counts)

    def scores(self, actual: int, predicted: int) -> tuple[float, float]:
        """J and F. Both score 1 where neither side has anything."""
        mask_area, mask_contour, _ = self._counts.get((actual, 0), (0, 0, 0))
        map_area, _, map_contour = self._counts.get((0, predicted), (0, 0, 0))
        shared, mask_hits, map_hits = self._counts.get((actual, predicted), (0, 0, 0))
        union = mask_area + map_area - shared
        region = shared / union if union else 1.0
        if not (mask_contour and map_contour):
            return region, float(mask_contour == map_contour)
        return region, f_score(map_hits / map_contour, mask_hits / mask_contour, 1.0)


def match_ids(frames: Sequence[Frame], objects: Sequence[int]) -> dict[int, int]:
    """Return the predicted id for each object, one to one, for the highest total of mean J&F."""
    from scipy.optimize import linear_sum_assignment

    proposals = range(1, max(len(objects), *(frame.highest_predicted for frame in frames)) + 1)
    merits = [
        [sum(sum(frame.scores(actual, predicted)) for frame in frames) for predicted in proposals] for actual in objects
    ]
    columns = linear_sum_assignment(merits, maximize=True)[1] if objects else []
    return {actual: proposals[column] for actual, column in zip(objects, columns, strict=True)}


def frame_scores(frame: Frame, clip: int, followers: Mapping[int, int]) -> np.ndarray:
    """`followers` has the predicted id of each object that is scored on this frame."""
    rows = [(clip, actual, predicted, *frame.scores(actual, predicted)) for actual, predicted in followers.items()]
    return np.array(rows or [(clip, 0, 0, 0, 0)], SCORES)


tracks = Measure(
    "tracks",
    _frame_counts,
    SCORES,
    version=2,
    settings=("match_ids",),
    is_standard=True,
    per_object=True,
    first_fields=COUNTS,
)
