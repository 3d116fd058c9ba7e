"""The 8-connected regions of a binary map, how those of two maps overlap, and infrared targets."""

from dataclasses import dataclass

import cv2
import numpy as np

from evaluator.metrics.mask import Mask, per_mask

# A pair's table starts with a row of zeros. Then come the mask's regions, the map's regions and their overlaps.
# `mask` and `map` are the rows of the regions that a row is about, counted from that first one.
TABLE = np.dtype([("mask", "<u4"), ("map", "<u4"), ("pixels", "<u4"), ("box", "<u4", (4,))])
_TARGET_RADIUS = 3  # pixels


@dataclass(frozen=True)
class Regions:
    """Numbered from 1 in reading order. Entry 0 of each array stands for the background."""

    labels: np.ndarray
    areas: np.ndarray
    centroids: np.ndarray
    boxes: np.ndarray  # top, bottom, left, right

    def __len__(self) -> int:
        return len(self.areas) - 1


def find_regions(binary: np.ndarray) -> Regions:
    # Of OpenCV's algorithms, only SAUF numbers the regions in reading order.
    _, labels, stats, centroids = cv2.connectedComponentsWithStatsWithAlgorithm(
        binary.view(np.uint8), 8, cv2.CV_32S, cv2.CCL_SAUF
    )
    left, top, width, height, areas = stats.astype(np.int64).T
    boxes = np.column_stack([top, top + height, left, left + width])
    return Regions(np.asarray(labels), areas, centroids[:, ::-1], boxes)


@per_mask
def regions_of(mask: Mask) -> Regions:
    return find_regions(mask.pixels)


def _overlaps(objects: Regions, predicted: Regions, hits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The two numbers and the shared pixels of each pair of regions that meet."""
    codes = objects.labels[hits].astype(np.int64) * (len(predicted) + 1) + predicted.labels[hits]
    # Neighbours mostly have the same code, so only runs are sorted.
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    distinct, which = np.unique(codes[starts], return_inverse=True)
    pixels = np.bincount(which, np.diff(starts, append=len(codes)), len(distinct))
    return *np.divmod(distinct, len(predicted) + 1), pixels


def overlap_table(objects: Regions, predicted: Regions, hits: np.ndarray) -> np.ndarray:
    """`hits` are the pixels that both maps have."""
    in_mask, in_map, shared = _overlaps(objects, predicted, hits)
    regions = len(objects) + len(predicted)
    table = np.zeros(1 + regions + len(shared), TABLE)
    of_mask = table[1 : 1 + len(objects)]
    of_map = table[1 + len(objects) : 1 + regions]
    of_overlaps = table[1 + regions :]
    of_mask["mask"] = np.arange(1, 1 + len(objects))
    of_map["map"] = np.arange(1 + len(objects), 1 + regions)
    for rows, side in ((of_mask, objects), (of_map, predicted)):
        rows["pixels"] = side.areas[1:]
        rows["box"] = side.boxes[1:]
    of_overlaps["mask"] = in_mask
    of_overlaps["map"] = in_map + len(objects)
    of_overlaps["pixels"] = shared
    return table


def detect_targets(targets: Regions, predicted: Regions) -> tuple[int, int]:
    """How many targets are found, and the pixels of the predicted regions that none of them takes."""
    from scipy.spatial import KDTree

    is_taken = np.zeros(len(predicted), np.bool_)
    if len(targets) and len(predicted):
        centroids = predicted.centroids[1:]
        # The tree only narrows the search; the strict test is made on each candidate.
        nearby = KDTree(centroids).query_ball_point(targets.centroids[1:], _TARGET_RADIUS + 1e-6, return_sorted=True)
        for centroid, candidates in zip(targets.centroids[1:], nearby, strict=True):
            for index in candidates:
                if not is_taken[index] and np.linalg.norm(centroids[index] - centroid) < _TARGET_RADIUS:
                    is_taken[index] = True
                    break
    return int(is_taken.sum()), int(predicted.areas[1:][~is_taken].sum())
