"""Instances: their curves, their kinds of error, and what became of each in one image."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap
from typing import Any, Literal, NamedTuple

import cv2
import numpy as np
import pandas as pd

from evaluator.metrics.instances import Instances
from evaluator.metrics.metric import share
from evaluator.metrics.records import Records
from evaluator.options import View
from evaluator.results.results import Results
from evaluator.results.source import Sample
from evaluator.tasks.instances.definitions import of_class_alone
from evaluator.tasks.instances.matches import ERRORS, Matching, match_instances
from evaluator.tasks.instances.measures import overlaps
from evaluator.tasks.instances.precision import RECALLS, Detections

_IOUS = np.round(np.arange(0.1, 0.96, 0.05), 2)
_CONFIDENCES = 200  # points of a curve


def _records(results: Results, dataset: str, method: str, label: int | None) -> list[tuple[Records, View]]:
    """Return each seed's, with the view for all classes or for one."""
    seeds = [scores.records(results.metric("obj_errors").measure) for scores in results.seed_scores(dataset, method)]
    return [(own, results.view if label is None else of_class_alone(results.view, own, label)) for own in seeds]


def precision_by_recall(
    results: Results, dataset: str, method: str, label: int | None = None, iou: float = 0.5
) -> pd.DataFrame:
    """Return `recall`, COCO's `precision` there, and the `confidence` that reaches it."""
    seeds = [Detections(*own, np.array([iou])) for own in _records(results, dataset, method, label)]
    precision = np.mean([seed.precisions() for seed in seeds], axis=0)
    return pd.DataFrame({"recall": RECALLS, "precision": precision, "confidence": seeds[0].confidences_at_recalls()})


def _counts_from(matching: Matching, confidences: np.ndarray) -> np.ndarray:
    """Return tp, fp and fn for each lowest confidence. The most confident match first, so their matches stay."""
    own = matching.overlaps["confidence"]
    sides = (np.sort(own[matching.is_predicted & is_kind]) for is_kind in (matching.ious > 0, matching.ious == 0))
    tp, fp = (len(side) - np.searchsorted(side, confidences) for side in sides)
    return np.array([tp, fp, matching.is_object.sum() - tp])


def _with_scores(counts: Sequence[np.ndarray], **columns: np.ndarray) -> pd.DataFrame:
    """`counts` has each seed's tp, fp and fn."""
    tp, fp, fn = np.moveaxis(np.array(counts, np.float64), 1, 0)
    scores = {"f1": share(2 * tp, 2 * tp + fp + fn), "precision": share(tp, tp + fp), "recall": share(tp, tp + fn)}
    return pd.DataFrame(columns | {name: values.mean(axis=0) for name, values in scores.items()})


def f1_by_confidence(results: Results, dataset: str, method: str, label: int | None = None) -> pd.DataFrame:
    """Return `f1`, `precision` and `recall` of the predictions from each `confidence` up. It has the best."""
    records = _records(results, dataset, method, label)
    seeds = [match_instances(own, replace(view, min_confidence=0)) for own, view in records]
    given = np.concatenate([seed.overlaps["confidence"][seed.is_predicted] for seed in seeds])
    every = np.unique(np.append(given[~np.isnan(given)], 0))
    table = _with_scores([_counts_from(seed, every) for seed in seeds], confidence=every)
    spread_out = np.linspace(0, len(table) - 1, _CONFIDENCES).astype(int)
    return table.iloc[np.unique([*spread_out, table.f1.idxmax()])].reset_index(drop=True)


def f1_by_iou(results: Results, dataset: str, method: str, label: int | None = None) -> pd.DataFrame:
    """Return `f1`, `precision` and `recall` with matches above each `iou`."""

    def counts(records: Records, view: View) -> np.ndarray:
        matchings = (match_instances(records, replace(view, match_iou=iou)) for iou in _IOUS)
        return np.array([matching.terms(len(records))[:, :3].sum(axis=0) for matching in matchings]).T

    return _with_scores(list(starmap(counts, _records(results, dataset, method, label))), iou=_IOUS)


def error_counts(results: Results) -> pd.DataFrame:
    """Return a row per dataset and method: its `objects`, those `matched`, and the count of each kind of error."""
    rows = []
    for dataset, method in results.cells:
        seeds = []
        for records, view in _records(results, dataset, method, None):
            matching = match_instances(records, view)
            kinds = np.bincount(matching.errors(view) + 1, minlength=len(ERRORS) + 1)[1:]
            seeds.append([matching.is_object.sum(), matching.is_found.sum(), *kinds])
        rows.append([dataset, method, *np.mean(seeds, axis=0)])
    return pd.DataFrame(rows, columns=["dataset", "method", "objects", "matched", *ERRORS])


class Outlined(NamedTuple):
    """One instance of a mask or a prediction."""

    outlines: list[np.ndarray]  # each has the x and y of its border pixels' corners
    label: int
    is_predicted: bool
    fate: Literal["matched", "missed", "false", "ignored"]
    iou: float  # with its match
    confidence: float  # its own, or for an object that of its match; NaN without one
    error: str  # its kind, if it is one


def _outlines(instances: Instances, index: int) -> list[np.ndarray]:
    if not instances.extents[index, 0]:
        return []
    _, top, _, left, _ = instances.extents[index].tolist()
    found, _ = cv2.findContours(instances.cut_out(index), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=(left, top))
    return [outline[:, 0] for outline in found]


def outlined_instances(results: Results, sample: Sample, submission: str | None) -> list[Outlined]:
    """Return the mask's instances, and with a submission its own too, as the view matches them."""
    mask = sample.instances()
    if submission is None:
        fates: list[Any] = ["ignored" if is_crowd else "matched" for is_crowd in mask.are_crowds]
        return [
            Outlined(_outlines(mask, index), int(mask.labels[index]), False, fate, 0, np.nan, "")
            for index, fate in enumerate(fates)
        ]
    prediction = sample.instances(submission)
    pair = np.searchsorted(results.source.rows(sample.dataset, submission), [sample.row])
    matching = match_instances(
        results.source.records(sample.dataset, submission, overlaps.name).take(pair), results.view
    )
    confidences, kinds = matching.overlaps["confidence"], matching.errors(results.view)
    found = []
    sides = [(side, index) for side in (mask, prediction) for index in range(len(side))]
    for row, (side, index) in enumerate(sides, 1):
        is_predicted, partner = side is prediction, matching.partners[row]
        if confidences[row] < results.view.min_confidence:
            continue
        fate: Any = "matched" if partner >= 0 else "false" if is_predicted else "missed"
        fate = fate if matching.is_object[row] or matching.is_predicted[row] else "ignored"
        confidence = confidences[row] if is_predicted else confidences[partner] if partner >= 0 else np.nan
        error = list(ERRORS)[kinds[row]] if kinds[row] >= 0 else ""
        about = int(side.labels[index]), is_predicted, fate, float(matching.ious[row]), float(confidence), error
        found.append(Outlined(_outlines(side, index), *about))
    return found
