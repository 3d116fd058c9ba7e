"""Objects that methods find, miss and invent."""

from typing import Literal

import numpy as np
import pandas as pd

from evaluator.metrics.matching import ObjectMatches, match_regions
from evaluator.metrics.prediction import Box
from evaluator.metrics.records import Records
from evaluator.metrics.scores import Scores
from evaluator.results.results import Results

Fate = Literal["missed", "invented"]
FATES = {"missed": "Missed objects", "invented": "False blobs", "all": "Missed by all"}
KEYS = ("obj_precision", "obj_recall", "obj_f1", "pq")
_SIZE_EDGES = (16, 256, 4096, 65536)  # pixels; each class has four times the side of the one before
SIZES = ("under 16", "16 to 255", "256 to 4,095", "4,096 to 65,535", "65,536 or more")


def _matched(results: Results, scores: Scores) -> tuple[Records, ObjectMatches]:
    records = scores.records(results.metric(KEYS[0]).measure)
    return records, match_regions(records, results.view)


def _counts(results: Results, scores: Scores) -> dict[str, float]:
    records, matching = _matched(results, scores)
    sizes = np.searchsorted(_SIZE_EDGES, records.columns["pixels"], "right")
    counts = {
        "objects": matching.is_object.sum(),
        "found": matching.is_found.sum(),
        "missed": matching.is_missed.sum(),
        "invented": matching.is_invented.sum(),
    }
    for index, size in enumerate(SIZES):
        of_this_size = matching.is_object & (sizes == index)
        counts[f"objects {size}"] = of_this_size.sum()
        counts[f"recall {size}"] = matching.is_found[of_this_size].mean() if of_this_size.any() else np.nan
    return counts


def object_counts(results: Results) -> pd.DataFrame:
    """A row per dataset and method: the counts, the objects and recall of each size in pixels, and the scores.

    With seeds, all are their means.
    """
    rows = []
    for dataset, method in results.cells:
        scores = results.scores(dataset, method)
        if len(scores.rows):
            counts = pd.DataFrame(_counts(results, seed) for seed in results.seed_scores(dataset, method)).mean()
            about = {
                "dataset": dataset,
                "method": method,
                "n": len(scores.rows),
                "n_expected": results.images.expected(dataset),
            }
            rows.append(
                about | counts.to_dict() | {key: scores.value(results.metric(key), results.view) for key in KEYS}
            )
    return pd.DataFrame(rows)


def unmatched(results: Results, dataset: str, method: str, fate: Fate) -> pd.DataFrame:
    """Of the pictured seed, the largest first: the mask's `row`, the `region`, its `pixels` and its `box`."""
    results = results.one_seed()
    records, matching = _matched(results, results.seed_scores(dataset, method)[0])
    chosen = np.flatnonzero(matching.is_missed if fate == "missed" else matching.is_invented)
    regions = {
        "row": results.rows(dataset, method)[matching.pairs[chosen]],
        "region": records.columns["mask" if fate == "missed" else "map"][chosen],
        "pixels": records.columns["pixels"][chosen],
    }
    boxes = dict(zip(("top", "bottom", "left", "right"), records.columns["box"][chosen].T, strict=True))
    return pd.DataFrame(regions | boxes).sort_values("pixels", ascending=False, kind="stable")


def regions_of(results: Results, dataset: str, method: str, fate: str) -> pd.DataFrame:
    """`fate` is one of `FATES`."""
    if fate == "all":
        return missed_by_all(results, dataset)
    return unmatched(results, dataset, method, "missed" if fate == "missed" else "invented")


def largest_by_image(results: Results, dataset: str, method: str, fate: str) -> dict[int, Box]:
    """Return the box of each image's largest such region, by the mask's row and the largest first."""
    regions = regions_of(results, dataset, method, fate).drop_duplicates("row")
    return {int(region.row): (region.top, region.bottom, region.left, region.right) for region in regions.itertuples()}


def missed_by_all(results: Results, dataset: str) -> pd.DataFrame:
    """As `unmatched`, for the objects that no shown method finds. One that lacks an image has not missed it."""
    first, *others = (unmatched(results, dataset, method, "missed") for method in results.methods_on(dataset))
    for other in others:
        first = first.merge(other[["row", "region"]], on=["row", "region"])
    return first
