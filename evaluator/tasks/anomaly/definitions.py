"""The metrics of anomaly maps."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from evaluator.metrics.metric import Metric, ratio_or_nan, roman
from evaluator.options import View
from evaluator.tasks.anomaly.curves import Counts, Ranking, average_precision, best_f1, pro_area, roc_area
from evaluator.tasks.anomaly.measures import ranking

Formula = Callable[[Counts], np.ndarray]


def _weighted(counts: Counts, weights: np.ndarray) -> Counts:
    """Return the pairs' sums for each column of `weights`."""
    return Counts(*(weights.T @ part for part in counts))


class _OfTheCurve(NamedTuple):
    formula: Formula
    ranking: Ranking
    view: View

    def score(self) -> float:
        return float(self.formula(self.ranking.counts))

    def per_pair(self) -> np.ndarray:
        scores = np.full(len(self.ranking), np.nan)
        for pair in np.flatnonzero(self.ranking.has_defect).tolist():
            scores[pair] = self.formula(self.ranking.of_pair(pair).counts)
        return scores

    def resampled(self, weights: np.ndarray) -> np.ndarray:
        """Resamples have fewer thresholds, so they are moved by what that costs the whole dataset."""
        coarse = self.ranking.coarse_counts
        offset = self.score() - self.formula(_weighted(coarse, np.ones(len(weights))))
        return np.clip(self.formula(_weighted(coarse, weights)) + offset, 0, 1)


def threshold_of(ranking: Ranking, view: View) -> float:
    return ranking.best_threshold if view.score_threshold is None else view.score_threshold


class _AtTheThreshold:
    """As for every best threshold, it is held fixed in the resamples."""

    def __init__(self, formula: Formula, ranking: Ranking, view: View) -> None:
        self._formula = formula
        self._counts = ranking.at(threshold_of(ranking, view))

    def score(self) -> float:
        return float(self.resampled(np.ones((len(self._counts.normal), 1)))[0])

    def per_pair(self) -> np.ndarray:
        return self._formula(self._counts)

    def resampled(self, weights: np.ndarray) -> np.ndarray:
        return self._formula(_weighted(self._counts, weights))


class _ImageAuc(NamedTuple):
    ranking: Ranking
    view: View

    def _beaten(self, weights: np.ndarray) -> np.ndarray:
        """Return the weight of the other kind's images that each one is ranked rightly against. A tie counts half."""
        has_defect = self.ranking.has_defect
        _, places = np.unique(self.ranking.peaks, return_inverse=True)
        at_place = np.zeros((2, places.max() + 1, weights.shape[1]))
        np.add.at(at_place, (has_defect.astype(int), places), weights)
        normal_below, defective_below = at_place.cumsum(axis=1) - at_place / 2
        defective_above = at_place[1].sum(axis=0) - defective_below
        return np.where(has_defect[:, None], normal_below[places], defective_above[places])

    def score(self) -> float:
        return float(self.resampled(np.ones((len(self.ranking), 1)))[0])

    def per_pair(self) -> np.ndarray:
        has_defect = self.ranking.has_defect
        others = np.where(has_defect, (~has_defect).sum(), has_defect.sum())
        return ratio_or_nan(self._beaten(np.ones((len(others), 1)))[:, 0], others)

    def resampled(self, weights: np.ndarray) -> np.ndarray:
        has_defect = self.ranking.has_defect
        couples = weights[has_defect].sum(axis=0) * weights[~has_defect].sum(axis=0)
        return ratio_or_nan((weights * self._beaten(weights))[has_defect].sum(axis=0), couples)


def _metric(key: str, label: str, latex: str, definition: str, edge_cases: str, **rest: Any) -> Metric:
    return Metric(
        key, label, latex, definition, edge_cases, measure=ranking.name, mode="ranked", prepare=Ranking, **rest
    )


_NEEDS_A_DEFECT = "Undefined without any defect. An image's own score ranks only its own pixels."
_CUT = "The threshold is --score-threshold, or else that of the method's best F1 on the dataset."

# fmt: off
_METRICS = (
    _metric("auc_pooled", "pixel AUROC", r"\mathrm{AUROC}_{\mathrm{px}}",
            "The area under the ROC curve of all pixels.", _NEEDS_A_DEFECT, pooling=partial(_OfTheCurve, roc_area)),
    _metric("ap_pooled", "pixel AP", r"\mathrm{AP}_{\mathrm{px}}", "The average precision of all pixels.",
            _NEEDS_A_DEFECT, pooling=partial(_OfTheCurve, average_precision)),
    _metric("aupro", "AUPRO", roman("AUPRO"),
            "The mean share of each 8-connected defect that is found, averaged over false positive rates up to 0.3.",
            _NEEDS_A_DEFECT, paper="Bergmann et al., The MVTec Anomaly Detection Dataset, IJCV 2021",
            pooling=partial(_OfTheCurve, pro_area)),
    _metric("dice_pooled_max", "pixel max F1", r"F_{1,\mathrm{px}}^{\mathrm{max}}",
            "The best F1 of all pixels over all thresholds.", _NEEDS_A_DEFECT, pooling=partial(_OfTheCurve, best_f1)),
    _metric("image_auc", "image AUROC", r"\mathrm{AUROC}_{\mathrm{img}}",
            "The area under the ROC curve of each map's highest score, against whether its mask has a defect.",
            "Undefined without both kinds of image. An image's own score is the share of the other kind that it is "
            "ranked rightly against.", pooling=_ImageAuc),
    _metric("false_alarms", "false alarms", roman("FPR"), "The share of normal pixels that reach the threshold.", _CUT,
            higher_is_better=False, more_decimals=2,
            pooling=partial(_AtTheThreshold, lambda counts: counts.fpr[..., 0])),
    _metric("missed_defects", "missed defects", r"1-\mathrm{PRO}",
            "The mean share of each defect that lies below the threshold.", _CUT, higher_is_better=False,
            pooling=partial(_AtTheThreshold, lambda counts: 1 - counts.pro[..., 0])),
)
# fmt: on
METRICS = {metric.key: metric for metric in _METRICS}
