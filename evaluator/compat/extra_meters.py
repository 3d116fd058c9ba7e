"""Meters for the extra metrics."""

from typing import Any

import numpy as np

from evaluator.compat.base import Meter, mean, prepare_image
from evaluator.compat.meters import MAE
from evaluator.metrics.camouflage import camouflage_degree
from evaluator.metrics.checks import check_photo
from evaluator.metrics.context import context_measure
from evaluator.metrics.correction import correction_effort
from evaluator.metrics.multiscale import multiscale_curve, multiscale_iou
from evaluator.metrics.size_invariant import box_tallies, size_invariant_mae


class SizeInvarianceMAE(MAE):
    """MAE in which each object's box counts equally."""

    def get_results(self) -> dict[str, Any]:
        return {"si_mae": mean(self.maes)}

    def _score(self, pred: np.ndarray, gt: np.ndarray, normalize: bool) -> float:
        prediction, mask = prepare_image(pred, gt, normalize)
        return np.float64(size_invariant_mae(prediction, mask, box_tallies(prediction, mask)))


class MSIoU(Meter):
    """Multi-scale IoU. As in PySODMetrics, its curve has 257 points, from threshold 0 up to 256.

    Without arguments it is the meter of PySODMetrics 1.4, whose one result, "msiou", cuts the map as it is above 128.
    """

    _results, _options = ("dynamic_results", "adaptive_results", "binary_results", "msious"), ("num_levels",)
    msious: list[float] | None = None  # Older pickles lack it.

    def __init__(
        self,
        with_dynamic: bool | None = None,
        with_adaptive: bool | None = None,
        *,
        with_binary: bool = False,
        num_levels: int = 10,
    ) -> None:
        if num_levels < 2:
            raise ValueError("num_levels must be at least 2.")
        self.num_levels = num_levels
        self.dynamic_results: list[np.ndarray] | None = [] if with_dynamic else None
        self.adaptive_results: list[float] | None = [] if with_adaptive else None
        self.binary_results: list[float] | None = [] if with_binary else None
        if with_dynamic is None and with_adaptive is None and not with_binary:
            self.msious = []

    def step(self, pred: np.ndarray, gt: np.ndarray, normalize: bool = True) -> None:
        prediction, mask = prepare_image(pred, gt, normalize)
        if self.dynamic_results is not None:
            self.dynamic_results.append(multiscale_curve(prediction.levels(), mask, self.num_levels))
        if self.adaptive_results is not None:
            self.adaptive_results.append(multiscale_iou(prediction.adaptive(), mask, self.num_levels))
        if self.binary_results is not None:
            self.binary_results.append(multiscale_iou(prediction.above(), mask, self.num_levels))
        if self.msious is not None:
            is_bright = np.ascontiguousarray(pred) > (128 if normalize else 128 / 255)
            self.msious.append(multiscale_iou(is_bright, mask, self.num_levels))

    def get_results(self) -> dict[str, Any]:
        kept = {
            "dynamic": self.dynamic_results,
            "adaptive": self.adaptive_results,
            "binary": self.binary_results,
            "msiou": self.msious,
        }
        return {mode: mean(results) for mode, results in kept.items() if results is not None}


class HumanCorrectionEffortMeasure(Meter):
    """Clicks to mend a map. `relax` is the tolerance in pixels, `epsilon` that of the polygons."""

    _results, _options = ("hces",), ("relax", "epsilon")

    def __init__(self, relax: int = 5, epsilon: float = 2.0) -> None:
        self.relax, self.epsilon = relax, epsilon
        self.hces: list[int] = []

    def step(self, pred: np.ndarray, gt: np.ndarray, normalize: bool = True) -> None:
        self.hces.append(self._score(pred, gt, normalize))

    def cal_hce(self, pred: np.ndarray, gt: np.ndarray) -> int:
        return self._score(pred, gt, False)

    def get_results(self) -> dict[str, Any]:
        return {"hce": mean(self.hces)}

    def _score(self, pred: np.ndarray, gt: np.ndarray, normalize: bool) -> int:
        prediction, mask = prepare_image(pred, gt, normalize)
        return correction_effort(prediction.above(), mask, self.relax, self.epsilon)


class ContextMeasure(Meter):
    """Context measure; `alpha` is the width of its Gaussian."""

    _results = ("scores",)
    _options: tuple[str, ...] = ("beta2", "alpha")

    def __init__(self, beta2: float = 1.0, alpha: float = 6.0) -> None:
        self.beta2, self.alpha = beta2, alpha
        self.scores: list[float] = []

    def step(self, pred: np.ndarray, gt: np.ndarray, normalize: bool = True) -> None:
        self.scores.append(context_measure(*prepare_image(pred, gt, normalize), self.beta2, self.alpha))

    def compute(self, pred: np.ndarray, gt: np.ndarray, cd: np.ndarray) -> float:
        """The score of floats in 0..1, given each object pixel's camouflage degree `cd`."""
        prediction, mask = prepare_image(pred, gt > 0, False)
        return context_measure(prediction, mask, self.beta2, self.alpha, cd[mask.pixels])

    def get_results(self) -> dict[str, Any]:
        return {"cm": mean(self.scores)}


class CamouflageContextMeasure(ContextMeasure):
    """Context measure in which well-camouflaged pixels weigh more; `img` is the RGB photo."""

    _options = ("beta2", "alpha", "gamma", "lambda_spatial")

    def __init__(self, beta2: float = 1.2, alpha: float = 6.0, gamma: int = 8, lambda_spatial: float = 20) -> None:
        super().__init__(beta2, alpha)
        self.gamma, self.lambda_spatial = gamma, lambda_spatial

    def step(  # type: ignore[override]
        self, pred: np.ndarray, gt: np.ndarray, *, img: np.ndarray, normalize: bool = True
    ) -> None:
        prediction, mask = prepare_image(pred, gt, normalize)
        mask.photo = check_photo(img, mask.pixels)
        degree = camouflage_degree(mask, self.gamma, self.lambda_spatial)
        self.scores.append(context_measure(prediction, mask, self.beta2, self.alpha, degree))

    def get_results(self) -> dict[str, Any]:
        return {"ccm": mean(self.scores)}
