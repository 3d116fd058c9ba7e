"""The metrics of instances."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from evaluator.metrics.labels import IGNORED
from evaluator.metrics.metric import Derivation, Metric, Pooled, roman, share
from evaluator.metrics.records import Records
from evaluator.options import View
from evaluator.tasks.instances.matches import ERRORS, match_instances
from evaluator.tasks.instances.measures import overlaps
from evaluator.tasks.instances.precision import IOUS, Detections, Recalls

_COCO = "Lin et al., Microsoft COCO, ECCV 2014"
_RANKED = "It needs confidences, and takes the 100 most confident of each class in an image. Crowds count for nothing."
_MATCHED = (
    "Instances of one class are matched one to one above the matching IoU, the most confident first, "
    "and the counts are summed over the dataset."
)


def _ranked(key: str, label: str, latex: str, definition: str, pooling: Callable[[Records, View], Pooled]) -> Metric:
    return Metric(key, label, latex, definition, _RANKED, _COCO, measure=overlaps.name, mode="ranked", pooling=pooling)


def _average_precision(suffix: str, label: str, what: str, ious: np.ndarray = IOUS, size: str = "all") -> Metric:
    latex = rf"\mathrm{{AP}}_{{\mathrm{{{label}}}}}" if label else roman("AP")
    definition = f"COCO's mask AP: the mean precision at 101 recalls over the classes, {what}."
    return _ranked(f"mask_ap{suffix}", f"AP{label}", latex, definition, partial(Detections, ious=ious, size=size))


def _terms(records: Records, view: View) -> np.ndarray:
    return match_instances(records, view).terms(len(records))


def _error_counts(records: Records, view: View) -> np.ndarray:
    matching = match_instances(records, view)
    kinds = matching.errors(view)
    counts = np.zeros((len(records), len(ERRORS)))
    np.add.at(counts, (matching.pairs[kinds >= 0], kinds[kinds >= 0]), 1)
    return counts


def _of_matches(key: str, label: str, latex: str, definition: str, formula: Callable[..., np.ndarray]) -> Metric:
    derivation = Derivation(_terms, lambda terms: formula(*np.moveaxis(terms, -1, 0)))
    edge_cases = "A division by zero gives 0."
    return Metric(
        key,
        label,
        latex,
        f"{definition} {_MATCHED}",
        edge_cases,
        measure=overlaps.name,
        mode="summed",
        derivation=derivation,
    )


def _count(key: str, label: str, what: str, derivation: Derivation) -> Metric:
    return Metric(
        key,
        label,
        "",
        f"The mean number of {what} in an image.",
        higher_is_better=False,
        bounds=(0, np.inf),
        measure=overlaps.name,
        mode="averaged",
        derivation=derivation,
    )


def _column(index: int) -> Callable[[np.ndarray], np.ndarray]:
    return lambda terms: terms[..., index]


# fmt: off
_METRICS = (
    _average_precision("", "", "and over the IoUs 0.5, 0.55 and so on to 0.95"),
    _average_precision("50", "50", "at an IoU of 0.5", IOUS[:1]),
    _average_precision("75", "75", "at an IoU of 0.75", IOUS[5:6]),
    _average_precision("_small", "s", "for objects of up to 32² pixels", size="small"),
    _average_precision("_medium", "m", "for objects of 32² to 96² pixels", size="medium"),
    _average_precision("_large", "l", "for objects of 96² pixels or more", size="large"),
    _ranked("mask_ar", "AR", roman("AR"), "COCO's mask AR: the mean recall over the classes and the ten IoUs.",
            partial(Recalls, ious=IOUS)),
    _of_matches("obj_f1", "object F1", r"F_{1,\mathrm{obj}}", "2·tp / (2·tp + fp + fn).",
                lambda tp, fp, fn, ious: share(2 * tp, 2 * tp + fp + fn)),
    _of_matches("obj_precision", "object precision", r"P_{\mathrm{obj}}", "The share of predictions that match.",
                lambda tp, fp, fn, ious: share(tp, tp + fp)),
    _of_matches("obj_recall", "object recall", r"R_{\mathrm{obj}}", "The share of objects that are matched.",
                lambda tp, fp, fn, ious: share(tp, tp + fn)),
    _of_matches("obj_accuracy", "object accuracy", r"\mathrm{Acc}_{\mathrm{obj}}",
                "tp / (tp + fp + fn). Cellpose and StarDist papers print its mean over images as AP.",
                lambda tp, fp, fn, ious: share(tp, tp + fp + fn)),
    _of_matches("pq", "PQ", roman("PQ"), "Panoptic quality: the sum of the matches' IoUs over tp + fp/2 + fn/2.",
                lambda tp, fp, fn, ious: share(2 * ious, 2 * tp + fp + fn)),
    _count("obj_errors", "false and missed", "false and missed instances",
           Derivation(_terms, lambda terms: terms[..., 1] + terms[..., 2])),
    *(
        _count(f"obj_{kind}", label.lower(), meaning, Derivation(_error_counts, _column(index)))
        for index, (kind, (label, meaning)) in enumerate(ERRORS.items())
    ),
)
# fmt: on
METRICS = {metric.key: metric for metric in _METRICS}


def of_class_alone(view: View, records: Records, label: int) -> View:
    others = np.setdiff1d(records.columns["label"], [label, IGNORED])
    return replace(view, exclude_class=tuple(f"{other}=" for other in others))


@cache
def _for_one_class(key: str, label: int) -> Metric:
    metric = METRICS[key]

    def alone(compute: Callable[[Records, View], Any]) -> Callable[[Records, View], Any]:
        return lambda records, view: compute(records, of_class_alone(view, records, label))

    derivation = metric.derivation and metric.derivation._replace(terms=alone(metric.derivation.terms))
    pooling = alone(metric.pooling) if metric.pooling else None
    return replace(metric, key=f"{key}:{label}", latex="", of_class=label, derivation=derivation, pooling=pooling)


def instance_metric_of_class(key: str, label: int, class_name: str) -> Metric:
    """One class's score, such as mask_ap:3."""
    return replace(_for_one_class(key, label), label=class_name, family=f"{METRICS[key].label} of {class_name}")
