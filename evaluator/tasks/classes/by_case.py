"""Scores that each class gets on each case. A class's score is their mean, and a run's the mean over the classes."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from evaluator.metrics.labels import IGNORED
from evaluator.metrics.metric import Derivation, Metric, mean_of_ratios, ratio_or_nan, roman
from evaluator.metrics.records import Records
from evaluator.options import View
from evaluator.tasks.classes.definitions import OF_A_CLASS, class_counts, labels_in

OnCases = Callable[[Records, np.ndarray], np.ndarray]  # of some ascending labels: (pairs, labels), NaN if undefined


class CaseScore(NamedTuple):
    label: str
    measure: str
    on_cases: OnCases
    definition: str
    edge_cases: str
    is_distance: bool = False


def _overlap(name: str, label: str) -> CaseScore:
    def on_cases(records: Records, labels: np.ndarray) -> np.ndarray:
        return ratio_or_nan(*OF_A_CLASS[name](*np.moveaxis(class_counts(records, labels), -1, 0)))

    return CaseScore(label, "confusion", on_cases, label, "Undefined where neither side has the class.")


def _of_surfaces(name: str, label: str, definition: str, if_missed: str) -> CaseScore:
    def on_cases(records: Records, labels: np.ndarray) -> np.ndarray:
        is_wanted = np.isin(records.columns["label"], labels)
        columns = np.searchsorted(labels, records.columns["label"][is_wanted])
        values = np.full((len(records), len(labels)), np.nan)
        values[records.pairs[is_wanted], columns] = records.columns[name][is_wanted]
        return values

    edge_cases = f"Undefined where the mask lacks the class, and {if_missed} where only the prediction does."
    return CaseScore(label, "class_distances", on_cases, definition, edge_cases, is_distance=name != "nsd")


CASE_SCORES = {
    "dice_case": _overlap("dice", "Dice"),
    "iou_case": _overlap("iou", "IoU"),
    "hd95": _of_surfaces("hd95", "HD95", "95th percentile of the border distances, as in MedPy,", "the diagonal"),
    "assd": _of_surfaces("assd", "ASSD", "border distance, as in MedPy,", "the diagonal"),
    "nsd": _of_surfaces("nsd", "surface Dice", "share of both surfaces within the tolerance of the other", "0"),
}


def _labels(records: Records) -> np.ndarray:
    return np.unique(records.columns["label"]) if "label" in records.columns else labels_in(records)


@cache
def _over_classes(name: str) -> Derivation:
    def terms(records: Records, view: View) -> np.ndarray:
        """For each class in turn, its score on the case and whether it has one."""
        labels = np.setdiff1d(_labels(records), [IGNORED, 0, *view.excluded_labels])
        values = CASE_SCORES[name].on_cases(records, labels)
        return np.stack([np.nan_to_num(values), ~np.isnan(values)], axis=-1).reshape(len(records), -1)

    return Derivation(terms, lambda sums: mean_of_ratios(sums[..., 0::2], sums[..., 1::2]))


@cache
def _of_one_class(name: str, label: int) -> Derivation:
    return Derivation(
        lambda records, view: CASE_SCORES[name].on_cases(records, np.array([label])), lambda terms: terms[..., 0]
    )


def _metric(name: str, label: str, latex: str) -> Metric:
    score = CASE_SCORES[name]
    return Metric(
        f"class_{name}",
        label,
        latex,
        f"Each class's mean {score.definition} over the cases, then the mean over the classes but the background.",
        score.edge_cases,
        higher_is_better=not score.is_distance,
        bounds=(0, np.inf if score.is_distance else 1),
        measure=score.measure,
        mode="summed",
        skips_undefined_seeds=True,
        is_distance=score.is_distance,
        derivation=_over_classes(name),
    )


def case_metrics(are_volumes: bool) -> dict[str, Metric]:
    """A case that is one image and not one patient gives another number, so its label says so."""
    metrics = []
    for name, score in CASE_SCORES.items():
        symbol = roman("NSD" if name == "nsd" else score.label)
        by_image = f"{score.label} by image", rf"{symbol}_{{\mathrm{{image}}}}"
        metrics.append(_metric(name, *((score.label, symbol) if are_volumes else by_image)))
    return {metric.key: metric for metric in metrics}


def case_metric_of_class(name: str, label: int, class_name: str) -> Metric:
    """One class's score, such as class_hd95:3. It is a plain mean over the cases, so they can be tested by rank."""
    return replace(
        _metric(name, class_name, ""),
        key=f"class_{name}:{label}",
        definition=f"The mean {CASE_SCORES[name].definition} of this class over the cases.",
        family=f"{CASE_SCORES[name].label} of {class_name}",
        mode="averaged",
        of_class=label,
        derivation=_of_one_class(name, label),
    )
