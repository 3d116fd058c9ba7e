"""Meters for one metric each.

`step` takes uint8 maps, or with `normalize=False` floats in 0..1 and a boolean mask. The `cal_*`
methods score such floats without keeping the result. Curves run from threshold 255 down to 0.
"""

from typing import Any

import numpy as np

from evaluator.compat.base import Meter, mean, prepare, prepare_image
from evaluator.compat.counts import ModeCounts, count_modes
from evaluator.metrics.formulas import FORMULAS
from evaluator.metrics.structure import s_measure
from evaluator.metrics.weighted import weighted_f


def _counts(pred: np.ndarray, gt: np.ndarray, normalize: bool) -> ModeCounts:
    return count_modes(*prepare(pred, gt, normalize))


class MAE(Meter):
    """Mean absolute error."""

    _results = ("maes",)

    def __init__(self) -> None:
        self.maes: list[float] = []

    def step(self, pred: np.ndarray, gt: np.ndarray, normalize: bool = True) -> None:
        self.maes.append(self._score(pred, gt, normalize))

    def cal_mae(self, pred: np.ndarray, gt: np.ndarray) -> float:
        return MAE._score(self, pred, gt, False)

    def get_results(self) -> dict[str, Any]:
        return {"mae": mean(self.maes)}

    def _score(self, pred: np.ndarray, gt: np.ndarray, normalize: bool) -> float:
        prediction, mask = prepare(pred, gt, normalize)
        return np.float64(prediction.tally(mask).error / mask.size)


class Smeasure(Meter):
    """Structure measure; `alpha` weighs the object term against the region term."""

    _results, _options = ("sms",), ("alpha",)

    def __init__(self, alpha: float = 0.5) -> None:
        self.alpha = alpha
        self.sms: list[float] = []

    def step(self, pred: np.ndarray, gt: np.ndarray, normalize: bool = True) -> None:
        self.sms.append(np.float64(s_measure(*prepare_image(pred, gt, normalize), self.alpha)))

    def cal_sm(self, pred: np.ndarray, gt: np.ndarray) -> float:
        return s_measure(*prepare_image(pred, gt, False), self.alpha)

    def get_results(self) -> dict[str, Any]:
        return {"sm": mean(self.sms)}


class WeightedFmeasure(Meter):
    """Weighted F-measure; `beta` is β²."""

    _results, _options = ("weighted_fms",), ("beta",)

    def __init__(self, beta: float = 1) -> None:
        self.beta = beta
        self.weighted_fms: list[float] = []

    def step(self, pred: np.ndarray, gt: np.ndarray, normalize: bool = True) -> None:
        self.weighted_fms.append(np.float64(weighted_f(*prepare_image(pred, gt, normalize), self.beta)))

    def cal_wfm(self, pred: np.ndarray, gt: np.ndarray) -> float:
        return weighted_f(*prepare_image(pred, gt, False), self.beta)

    def get_results(self) -> dict[str, Any]:
        return {"wfm": mean(self.weighted_fms)}


class Emeasure(Meter):
    """Enhanced-alignment measure, adaptive and as a curve."""

    _results = ("adaptive_ems", "changeable_ems")

    def __init__(self) -> None:
        self.adaptive_ems: list[float] = []
        self.changeable_ems: list[np.ndarray] = []

    def step(self, pred: np.ndarray, gt: np.ndarray, normalize: bool = True) -> None:
        counts = _counts(pred, gt, normalize)
        self.adaptive_ems.append(FORMULAS["e"](**counts.adaptive))
        self.changeable_ems.append(FORMULAS["e"](**counts.dynamic))

    def cal_adaptive_em(self, pred: np.ndarray, gt: np.ndarray) -> float:
        return FORMULAS["e"](**_counts(pred, gt, False).adaptive)

    def cal_changeable_em(self, pred: np.ndarray, gt: np.ndarray) -> np.ndarray:
        return FORMULAS["e"](**_counts(pred, gt, False).dynamic)

    def get_results(self) -> dict[str, Any]:
        return {"em": {"adp": mean(self.adaptive_ems), "curve": mean(self.changeable_ems)}}


class Fmeasure(Meter):
    """F-measure, adaptive and as a curve, with precision and recall; `beta` is β²."""

    _results, _options = ("precisions", "recalls", "adaptive_fms", "changeable_fms"), ("beta",)

    def __init__(self, beta: float = 0.3) -> None:
        self.beta = beta
        self.precisions: list[np.ndarray] = []
        self.recalls: list[np.ndarray] = []
        self.adaptive_fms: list[float] = []
        self.changeable_fms: list[np.ndarray] = []

    def step(self, pred: np.ndarray, gt: np.ndarray, normalize: bool = True) -> None:
        counts = _counts(pred, gt, normalize)
        precision, recall, f = self._curves(counts)
        self.precisions.append(precision)
        self.recalls.append(recall)
        self.changeable_fms.append(f)
        self.adaptive_fms.append(FORMULAS["f"](**counts.adaptive, beta2=self.beta))

    def cal_adaptive_fm(self, pred: np.ndarray, gt: np.ndarray) -> float:
        return FORMULAS["f"](**_counts(pred, gt, False).adaptive, beta2=self.beta)

    def cal_pr(self, pred: np.ndarray, gt: np.ndarray) -> tuple[np.ndarray, ...]:
        """The precision, recall and F curves."""
        return self._curves(_counts(pred, gt, False))

    def get_results(self) -> dict[str, Any]:
        return {
            "fm": {"adp": mean(self.adaptive_fms), "curve": mean(self.changeable_fms)},
            "pr": {"p": mean(self.precisions), "r": mean(self.recalls)},
        }

    def _curves(self, counts: ModeCounts) -> tuple[np.ndarray, ...]:
        return tuple(FORMULAS[name](**counts.dynamic, beta2=self.beta) for name in ("precision", "recall", "f"))
