"""Anomaly maps: their curves in the scores' own units, each image's highest score, and their colour scale."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from evaluator.inputs.submissions import Submission
from evaluator.results.results import Results
from evaluator.results.source import RecordSource
from evaluator.tasks.anomaly.curves import Ranking
from evaluator.tasks.anomaly.definitions import METRICS, threshold_of
from evaluator.tasks.anomaly.measures import ranking

_POINTS = 300  # of a curve


def _ranking(results: Results, dataset: str, submission: Submission) -> Ranking:
    return results.scores_of(dataset, submission).prepared(METRICS["aupro"])


def alarm_threshold(results: Results, dataset: str, submission: Submission) -> float:
    """Return the view's, or else that of the best F1."""
    own = _ranking(results, dataset, submission)
    return threshold_of(own, results.view) if len(own) else results.view.score_threshold or 0.0


def score_curves(results: Results, dataset: str, method: str) -> pd.DataFrame:
    """Return a few hundred thresholds that are evenly spaced along the curves, and that of the best F1."""
    own = _ranking(results, dataset, results.pictured(dataset, method))
    names = "fpr", "recall", "precision", "pro", "f1"
    curves = pd.DataFrame({"threshold": own.thresholds} | {name: getattr(own.counts, name)[1::2] for name in names})
    travelled = curves[["fpr", "recall", "pro"]].fillna(0).sum(axis=1) + curves.fpr.fillna(0) ** 0.25
    evenly = np.searchsorted(travelled, np.linspace(0, travelled.iloc[-1], _POINTS))
    is_kept = np.isin(np.arange(len(curves)), evenly) | (curves.threshold == own.best_threshold)
    return curves[is_kept].reset_index(drop=True)


def image_scores(results: Results, dataset: str, method: str) -> pd.DataFrame:
    """Return each image's highest score, by its row."""
    own = _ranking(results, dataset, results.pictured(dataset, method))
    rows = results.rows(dataset, method)
    images = results.source.masks(dataset).image[rows]
    return pd.DataFrame({"image": images, "has_defect": own.has_defect, "score": own.peaks}, rows)


class ColourScale(NamedTuple):
    low: float
    high: float

    @classmethod
    def of(cls, source: RecordSource, dataset: str, submission: str) -> "ColourScale":
        """One for all of a method's maps on a dataset: from a typical map's lowest score to the highest of all."""
        records = source.records(dataset, submission, ranking.name)
        scores = records.columns["score"]
        return cls(float(np.median(np.minimum.reduceat(scores, records.starts[:-1]))), float(scores.max()))

    def steps(self, threshold: float) -> np.ndarray:
        """Return the lowest score of each of 256 levels. One of them is the threshold, so that it cuts exactly."""
        steps = np.linspace(self.low, self.high, 256)
        steps[np.clip(np.searchsorted(steps, threshold), 1, 255)] = threshold
        steps[0] = min(steps[0], threshold)
        return steps


def levels_of(scores: np.ndarray, steps: np.ndarray) -> np.ndarray:
    return np.searchsorted(steps[1:], scores, "right").astype(np.uint8)
