"""Each image's instances on both sides, and the pixels that any two share. All matching is arithmetic on this table."""

from collections.abc import Mapping

import numpy as np

from evaluator.metrics import regions
from evaluator.metrics.instances import NO_CLASS, InstanceCase, shared_pixels
from evaluator.metrics.measure import Measure, floats

# As `metrics.regions.TABLE`. The predictions are the most confident first, and the overlaps in that order.
# The first row has the image's id as its area, by which COCO orders equal confidences.
TABLE = np.dtype(
    [
        *regions.TABLE.descr,
        ("id", "<i4"), ("label", "<i4"), ("is_crowd", "?"), *floats("confidence", "area"),
    ]
)  # fmt: skip


def _overlap_table(case: InstanceCase) -> np.ndarray:
    mask, prediction = case.mask, case.prediction
    in_map, in_mask, shared = shared_pixels(prediction, mask).T
    instances = len(mask) + len(prediction)
    table = np.zeros(1 + instances + len(shared), TABLE)
    table["area"][0] = mask.image_id
    of_both, of_overlaps = table[1 : 1 + instances], table[1 + instances :]
    numbers = np.arange(1, 1 + instances)
    of_both["mask"][: len(mask)] = numbers[: len(mask)]
    of_both["map"][len(mask) :] = numbers[len(mask) :]
    extents = np.concatenate([mask.extents, prediction.extents])
    of_both["pixels"] = extents[:, 0]
    of_both["box"] = extents[:, 1:]
    of_both["id"] = np.concatenate([mask.ids, prediction.ids])
    labels = np.concatenate([mask.labels, prediction.labels])
    # Where one side has no classes, the other's must not keep them apart.
    of_both["label"] = NO_CLASS if (labels == NO_CLASS).any() else labels
    of_both["is_crowd"][: len(mask)] = mask.are_crowds
    of_both["confidence"] = np.concatenate([mask.confidences, prediction.confidences])
    of_both["area"] = extents[:, 0]
    np.copyto(of_both["area"][: len(mask)], mask.stated_areas, where=~np.isnan(mask.stated_areas))
    of_overlaps["mask"] = 1 + in_mask
    of_overlaps["map"] = 1 + len(mask) + in_map
    of_overlaps["pixels"] = shared
    return table


def _points_within(columns: Mapping[str, np.ndarray]) -> bool:
    """Overlaps name earlier rows, which kernels index with."""
    rows = np.arange(len(columns["mask"]))
    return bool((columns["mask"] <= rows).all() and (columns["map"] <= rows).all())


overlaps = Measure("instances", _overlap_table, TABLE, is_standard=True, per_object=True, is_sound=_points_within)
