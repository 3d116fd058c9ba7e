"""Scores by class, and the confusion matrix."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evaluator.analysis.structures import case_scores_in, structure_scores
from evaluator.metrics.labels import COLOUR, label_text
from evaluator.metrics.metric import ratio_or_nan
from evaluator.metrics.scores import Scores
from evaluator.results.results import Results
from evaluator.tasks.classes.by_case import CASE_SCORES
from evaluator.tasks.classes.definitions import OF_A_CLASS, class_counts, labels_in
from evaluator.tasks.classes.measures import confusion
from evaluator.tasks.instances.measures import overlaps

CLASS_SCORES = {name: score.label for name, score in CASE_SCORES.items()} | {
    "iou": "IoU",
    "dice": "Dice",
    "precision": "precision",
    "recall": "recall",
}


def class_scores_in(results: Results) -> dict[str, str]:
    """Return the label of each score that the run has for one class, the usual one first."""
    results.metric("class_iou")  # refuses a run of another task
    by_case = {name: results.metric(f"class_{name}").label for name in case_scores_in(results)}
    if results.task.has("volumes"):
        return by_case
    return {name: CLASS_SCORES[name] for name in OF_A_CLASS} | by_case


def _seeds(results: Results, dataset: str, method: str) -> Sequence[Scores]:
    results.metric("class_iou")  # refuses a run of another task
    return results.seed_scores(dataset, method)


def _labels_of(scores: Scores) -> list[int]:
    return scores.memo.get("labels", lambda: labels_in(scores.records(confusion.name)).tolist())


def _of_classes(scores: Scores) -> pd.DataFrame:
    records = scores.records(confusion.name)
    labels = labels_in(records)
    right, actual, predicted = class_counts(records, labels, by_pair=False)[0].T
    values = {name: ratio_or_nan(*formula(right, actual, predicted)) for name, formula in OF_A_CLASS.items()}
    return pd.DataFrame({"label": labels, **values, "pixels": actual})


def class_scores(results: Results, dataset: str, method: str) -> pd.DataFrame:
    """A row per class that occurs: label, name, iou, dice, precision, recall, and its pixels in the masks.

    The means over the cases follow: `dice_case`, `iou_case`, any distances, and for volumes `ml` and `predicted_ml`.
    Precision is NaN for a class that is never predicted, and recall for one that no mask has.
    """
    table = pd.concat(map(_of_classes, _seeds(results, dataset, method))).groupby("label", as_index=False).mean()
    table.insert(1, "name", [results.classes.name(label) for label in table.label])
    names = [*case_scores_in(results), *(["ml", "predicted_ml"] if results.task.has("volumes") else [])]
    by_case = structure_scores(results, dataset, method).groupby("label")[names].mean()
    return table.astype({"pixels": np.int64}).join(by_case, on="label")


def instance_class_scores(results: Results, dataset: str, method: str) -> pd.DataFrame:
    """A row per class that occurs: label, name and the scores of its instances."""
    keys = [
        *(["mask_ap", "mask_ap50"] if results.source.has_confidences else []),
        "obj_f1",
        "obj_precision",
        "obj_recall",
    ]
    scores = results.scores(dataset, method)
    rows = [
        [
            label,
            results.classes.name(label),
            *(scores.value(results.metric(f"{key}:{label}"), results.view) for key in keys),
        ]
        for label in labels_on(results, dataset)
    ]
    return pd.DataFrame(rows, columns=["label", "name", *keys])


def public_label(label: int) -> int | str:
    """A class that has only a colour is known by that, such as #800000."""
    return label_text(label) if label >= COLOUR else label


def per_class(results: Results) -> pd.DataFrame:
    """`class_scores` with the dataset and the method."""
    of_cell = instance_class_scores if results.task.has("instances") else class_scores
    parts = {cell: of_cell(results, *cell) for cell in results.cells}
    table = pd.concat(parts, names=["dataset", "method", "row"]).reset_index().drop(columns="row")
    return table.assign(label=table.label.map(public_label))


def labels_on(results: Results, dataset: str) -> list[int]:
    """Those that the masks or any shown method have."""
    if results.task.has("instances"):
        cells = (results.pictured(dataset, method).name for method in results.methods_on(dataset))
        records = (results.source.records(dataset, name, overlaps.name) for name in cells)
        return sorted({label for own in records for label in np.unique(own.columns["label"]).tolist() if label > 0})
    seeds = (seed for method in results.methods_on(dataset) for seed in _seeds(results, dataset, method))
    return sorted({label for seed in seeds for label in _labels_of(seed)})


def labels_with(results: Results, dataset: str, score: str) -> list[int]:
    """Return the labels that have a score. The background has none by case."""
    return [label for label in labels_on(results, dataset) if label or score not in CASE_SCORES]


def class_keys(results: Results, name: str | None = None) -> tuple[str, ...]:
    """The columns of a table of methods by classes. The mean comes last, if there is one."""
    if results.task.has("instances"):
        key = "mask_ap" if results.source.has_confidences else "obj_f1"
        present = {label for dataset in results.datasets for label in labels_on(results, dataset)}
        return (*(f"{key}:{label}" for label in sorted(present.difference(results.view.excluded_labels))), key)
    name = name or next(iter(class_scores_in(results)))
    labels = sorted({label for dataset in results.datasets for label in labels_with(results, dataset, name)})
    counted = [label for label in labels if label not in results.view.excluded_labels]
    return (*(f"class_{name}:{label}" for label in counted), *filter(results.keys.__contains__, [f"class_{name}"]))


def confusion_cells(results: Results, dataset: str, method: str) -> pd.DataFrame:
    """A row per cell that is not zero: the labels `actual` and `predicted`, `pixels`, and their `share` of the actual.

    With seeds, the pixels are their mean.
    """
    seeds = _seeds(results, dataset, method)
    cells = pd.concat(pd.DataFrame(dict(seed.records(confusion.name).columns)) for seed in seeds)
    cells = cells.rename(columns={"mask": "actual", "map": "predicted"}).astype(np.int64)
    table = cells.groupby(["actual", "predicted"], as_index=False).pixels.sum()
    table["share"] = table.pixels / table.groupby("actual").pixels.transform("sum")
    return table if len(seeds) == 1 else table.assign(pixels=table.pixels / len(seeds))


def confusion_table(results: Results) -> pd.DataFrame:
    """`confusion_cells` with the dataset and the method, and with names for labels."""
    parts = {cell: confusion_cells(results, *cell) for cell in results.cells}
    table = pd.concat(parts, names=["dataset", "method", "row"]).reset_index().drop(columns="row")
    return table.assign(**{side: table[side].map(results.classes.name) for side in ("actual", "predicted")})
