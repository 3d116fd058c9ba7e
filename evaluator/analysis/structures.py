"""Each structure of each case: its scores, and its size in the mask and in the prediction."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from evaluator.errors import InputError
from evaluator.metrics.scores import Scores
from evaluator.results.results import Results
from evaluator.tasks.classes.by_case import CASE_SCORES
from evaluator.tasks.classes.definitions import class_counts, labels_in
from evaluator.tasks.classes.measures import confusion

_CUBIC_MILLIMETRES = 1000  # in a millilitre
_OF_ONE_FOREGROUND = {"dice_case": "dice_bin", "iou_case": "iou_bin", "hd95": "hd95", "assd": "assd", "nsd": "nsd"}


def case_scores_in(results: Results) -> list[str]:
    """Return the names of the scores that the run has for each structure of each case."""
    if not results.task.has("classes"):
        return list(_OF_ONE_FOREGROUND)
    return [name for name in CASE_SCORES if f"class_{name}" in results.keys]


def key_of_structure(results: Results, name: str, label: int) -> str:
    return f"class_{name}:{label}" if results.task.has("classes") else _OF_ONE_FOREGROUND[name]


def has_spacing(results: Results) -> bool:
    masks = map(results.source.masks, results.datasets)
    return all(table.spacing[table.readable].map(bool).all() for table in masks)


def unit_of_length(results: Results) -> str:
    return "pixels" if not results.task.has("volumes") else "millimetres" if has_spacing(results) else "voxels"


def _of_classes(results: Results, scores: Scores) -> Iterator[pd.DataFrame]:
    records = scores.records(confusion.name)
    labels = np.setdiff1d(labels_in(records), [0])
    counts = class_counts(records, labels)
    measured = {name: CASE_SCORES[name] for name in case_scores_in(results)}
    values = {name: score.on_cases(scores.records(score.measure), labels) for name, score in measured.items()}
    for column, label in enumerate(labels.tolist()):
        sizes = {"voxels": counts[:, column, 1], "predicted_voxels": counts[:, column, 2]}
        yield pd.DataFrame({"label": label} | {name: own[:, column] for name, own in values.items()} | sizes)


def _of_the_foreground(results: Results, scores: Scores) -> Iterator[pd.DataFrame]:
    values = {name: scores.per_image(results.metric(key), results.view) for name, key in _OF_ONE_FOREGROUND.items()}
    tp, fp, _, fn = scores.fixed_counts("counts", results.view)
    yield pd.DataFrame({"label": 1, **values, "voxels": tp + fn, "predicted_voxels": tp + fp})


def structure_scores(results: Results, dataset: str, method: str) -> pd.DataFrame:
    """Return a row per case and structure that either side has. With seeds, the numbers are their means.

    The columns are the mask's `row`, `image`, `label`, `name`, the scores, `voxels`, `predicted_voxels`, `ml` and
    `predicted_ml`. The last two are NaN without a spacing.
    """
    of_seed = _of_classes if results.task.has("classes") else _of_the_foreground
    rows = results.rows(dataset, method)
    seeds = results.seed_scores(dataset, method) if len(rows) else ()
    parts = [part.assign(row=rows) for scores in seeds for part in of_seed(results, scores)]
    sizes = ["voxels", "predicted_voxels"]
    table = pd.concat(parts) if parts else pd.DataFrame(columns=["row", "label", *case_scores_in(results), *sizes])
    table = table.groupby(["row", "label"], as_index=False).mean()
    table[sizes] = table[sizes].astype(float)
    table = table[table[sizes].sum(axis=1) > 0].reset_index(drop=True)
    masks = results.source.masks(dataset).loc[table.row]
    voxel = np.array([math.prod(spacing or [np.nan]) for spacing in masks.spacing]) / _CUBIC_MILLIMETRES
    table.insert(1, "image", masks.image.to_numpy())
    table.insert(3, "name", [results.classes.name(label) for label in table.label])
    return table.assign(ml=table.voxels * voxel, predicted_ml=table.predicted_voxels * voxel)


def per_structure(results: Results) -> pd.DataFrame:
    """Return `structure_scores` with the dataset and the method."""
    if not (results.task.has("classes") or results.task.has("volumes")):
        raise InputError("Structures are those of classes or of volumes, and this run has neither.")
    parts = {cell: structure_scores(results, *cell) for cell in results.cells}
    table = pd.concat(parts, names=["dataset", "method", "place"]).reset_index()
    return table.drop(columns=["place", "row"])
