"""The metrics of semantic segmentation."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from evaluator.metrics.labels import IGNORED
from evaluator.metrics.metric import Derivation, Metric, mean_of_ratios, ratio_or_nan, roman
from evaluator.metrics.records import Records
from evaluator.options import View

Formula = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
# Of a class's right, actual and predicted pixels: a numerator and a denominator.
OF_A_CLASS: dict[str, Formula] = {
    "iou": lambda right, actual, predicted: (right, actual + predicted - right),
    "dice": lambda right, actual, predicted: (2 * right, actual + predicted),
    "precision": lambda right, actual, predicted: (right, predicted),
    "recall": lambda right, actual, predicted: (right, actual),
}


def labels_in(records: Records) -> np.ndarray:
    return np.setdiff1d(np.union1d(records.columns["mask"], records.columns["map"]), [IGNORED])


def class_counts(records: Records, labels: np.ndarray, by_pair: bool = True) -> np.ndarray:
    """The right, actual and predicted pixels of some ascending labels, shaped (pairs or 1, labels, 3)."""
    in_mask, in_map, pixels = (records.columns[name] for name in ("mask", "map", "pixels"))
    pairs = records.pairs if by_pair else np.zeros(len(pixels), np.int64)
    counts = np.zeros((len(records) if by_pair else 1, len(labels), 3))
    for which, (side, weights) in enumerate(
        [(in_mask, pixels * (in_mask == in_map)), (in_mask, pixels), (in_map, pixels)]
    ):
        is_wanted = np.isin(side, labels)
        places = pairs[is_wanted] * len(labels) + np.searchsorted(labels, side[is_wanted])
        counts[..., which] = np.bincount(places, weights[is_wanted], counts[..., 0].size).reshape(counts.shape[:2])
    return counts


def _counts_in_means(records: Records, view: View) -> np.ndarray:
    return class_counts(records, np.setdiff1d(labels_in(records), view.excluded_labels)).reshape(len(records), -1)


def _mean_over_classes(name: str) -> Callable[[np.ndarray], np.ndarray]:
    return lambda terms: mean_of_ratios(*OF_A_CLASS[name](terms[..., 0::3], terms[..., 1::3], terms[..., 2::3]))


def _right_and_all(records: Records, view: View) -> np.ndarray:
    # Classes that overlap have no one label for a pixel to be right or wrong in.
    pixels = records.columns["pixels"] * (IGNORED not in records.columns["mask"])
    right = pixels * (records.columns["mask"] == records.columns["map"])
    return np.column_stack([np.bincount(records.pairs, weights, len(records)) for weights in (right, pixels)])


def _summed(key: str, label: str, latex: str, definition: str, derivation: Derivation) -> Metric:
    edge_cases = "Ignored pixels count for nothing. Classes can be left out of a mean."
    return Metric(
        key,
        label,
        latex,
        definition,
        edge_cases,
        measure="confusion",
        mode="summed",
        skips_undefined_seeds=True,
        derivation=derivation,
    )


def _class_mean(name: str, label: str, definition: str) -> Metric:
    derivation = Derivation(_counts_in_means, _mean_over_classes(name))
    return _summed(f"class_{name}", label, roman(label), f"From the summed confusion matrix, {definition}", derivation)


_METRICS = (
    _class_mean("iou", "mIoU", "the mean IoU of the classes that occur in the masks or the predictions."),
    _class_mean("dice", "mDice", "the mean Dice of the classes that occur in the masks or the predictions."),
    _class_mean("recall", "mAcc", "the mean recall of the classes that occur in the masks."),
    _summed(
        "pixel_accuracy",
        "pixel accuracy",
        roman("PA"),
        "The share of all counted pixels that have the right class.",
        Derivation(_right_and_all, lambda terms: ratio_or_nan(terms[..., 0], terms[..., 1])),
    ),
)


@cache
def _of_one_class(name: str, label: int) -> Derivation:
    return Derivation(
        lambda records, view: class_counts(records, np.array([label]))[:, 0],
        lambda terms: ratio_or_nan(*OF_A_CLASS[name](*np.moveaxis(terms, -1, 0))),
    )


def class_metric(name: str, label: int, class_name: str) -> Metric:
    """One class's score, such as class_iou:3. It has no symbol, so tables print the class's name."""
    definition = f"The {name} of this class alone, undefined where it does not occur."
    metric = _summed(f"class_{name}:{label}", class_name, "", definition, _of_one_class(name, label))
    return replace(
        metric, family=f"{name.replace('iou', 'IoU').replace('dice', 'Dice')} of {class_name}", of_class=label
    )


@cache
def _of_one_cell(actual: int, predicted: int) -> Derivation:
    def pixels(records: Records, view: View) -> np.ndarray:
        in_cell = (records.columns["mask"] == actual) & (records.columns["map"] == predicted)
        return np.bincount(records.pairs, records.columns["pixels"] * in_cell, len(records))[:, None]

    return Derivation(pixels, lambda terms: terms[..., 0])


def cell_metric(actual: int, predicted: int, label: str) -> Metric:
    """Each image's pixels in one cell of the confusion matrix, such as confusion:3:5."""
    return Metric(
        f"confusion:{actual}:{predicted}",
        label,
        "",
        "The pixels of one class that are taken for another.",
        higher_is_better=actual == predicted,
        bounds=(0, np.inf),
        measure="confusion",
        mode="averaged",
        skips_undefined_seeds=True,
        is_pixel_count=True,
        cell=(actual, predicted),
        derivation=_of_one_cell(actual, predicted),
    )


METRICS = {metric.key: metric for metric in _METRICS}
