"""Where a map is cut, so that a picture keeps the very pixels that gave the number beside it."""

from typing import Literal, NamedTuple

import numpy as np

from evaluator.analysis.anomalies import alarm_threshold
from evaluator.inputs.submissions import Submission
from evaluator.metrics.metric import Metric
from evaluator.results.results import Results
from evaluator.tasks.binary.measures import counts

Meaning = Literal["pinned", "its best", "best here", "adaptive", "tuned", "fixed"]


def level_above(threshold: float) -> int:
    """The point of the curves that stands for x > threshold."""
    return min(int(threshold * 255) + 1, 255)


class Cutoff(NamedTuple):
    """It keeps the levels from `level` up, or without one the pixels above `threshold`."""

    threshold: float
    level: int | None = None
    meaning: Meaning = "fixed"


AT_HALF = Cutoff(0.5)


def _at(level: int, meaning: Meaning) -> Cutoff:
    return Cutoff(level / 255, level, meaning)


def _record(results: Results, dataset: str, submission: Submission, row: int) -> dict[str, np.ndarray]:
    pair = np.flatnonzero(results.source.rows(dataset, submission.name) == row)[0]
    columns = results.source.records(dataset, submission.name, counts.name).columns
    return {name: column[pair] for name, column in columns.items()}


def _kept_from(record: dict[str, np.ndarray]) -> np.ndarray:
    """How many pixels each level keeps, up to 256, which keeps none."""
    pixels = np.append(record["levels"].sum(axis=0, dtype=np.int64), 0)
    return np.cumsum(pixels[::-1])[::-1]


def _adaptive_level(record: dict[str, np.ndarray]) -> int:
    kept = int(record["adaptive_tp"]) + int(record["adaptive_fp"])
    return int(np.flatnonzero(_kept_from(record) >= kept)[-1])


def _has_map(results: Results, dataset: str, submission: Submission, row: int) -> bool:
    return row in results.source.rows(dataset, submission.name)


def cutoff_of(
    results: Results, dataset: str, submission: Submission, row: int, metric: Metric | None, pinned: int | None = None
) -> Cutoff:
    """At the `pinned` level, else where the metric cuts this image's map, else at the view's fixed threshold."""
    if results.task.has("scores"):
        return Cutoff(alarm_threshold(results, dataset, submission))
    if pinned is not None:
        return _at(pinned, "pinned")
    if metric and _has_map(results, dataset, submission, row):
        if metric.is_cut_at_half:
            return AT_HALF
        if metric.mode == "best":
            return _at(results.scores_of(dataset, submission).best_level(metric, results.view), "its best")
        if metric.mode == "oracle":
            single = results.at_image(dataset, row).scores_of(dataset, submission)
            return _at(single.best_level(metric, results.view), "best here")
        if metric.mode == "adp":
            return _at(_adaptive_level(_record(results, dataset, submission, row)), "adaptive")
    tuned_level = results.choices.level(submission)
    return Cutoff(results.view.threshold) if tuned_level is None else _at(tuned_level, "tuned")


class Cut(NamedTuple):
    """A cutoff for the viewer. Under whatever rule, it keeps so many of the brightest pixels."""

    threshold: float  # in 0..1
    level: int  # the nearest point of the curves
    kept_pixels: int
    meaning: Meaning


def cut_of(
    results: Results, dataset: str, method: str, row: int, metric: Metric, pinned: int | None = None
) -> Cut | None:
    """As `cutoff_of`, for the method's pictured map; None if it has none for this image."""
    submission = results.pictured(dataset, method)
    if not _has_map(results, dataset, submission, row):
        return None
    threshold, level, meaning = cutoff_of(results, dataset, submission, row, metric, pinned)
    if level is not None:
        kept = _kept_from(_record(results, dataset, submission, row))[level]
        return Cut(threshold, min(level, 255), int(kept), meaning)
    single = results.at_image(dataset, row).scores_of(dataset, submission)
    tp, fp, _, _ = single.fixed_counts(counts.name, results.view.changed(threshold=threshold))[:, 0]
    return Cut(threshold, level_above(threshold), int(tp + fp), meaning)
