"""Handlers: one threshold metric each, holding its results for `FmeasureV2`."""

from typing import Any

import numpy as np

from evaluator.compat.base import Meter
from evaluator.metrics.formulas import FORMULAS


class BaseHandler(Meter):
    """Subclass it and define `__call__(tp, fp, tn, fn)`, which gets numbers or arrays of 256 counts.

    `with_dynamic` keeps a curve per image, from threshold 255 down to 0. `with_adaptive` cuts each
    image at twice its mean, `with_binary` at 0.5. Without `sample_based`, binary counts are summed
    over all images before they are scored.
    """

    _results = ("dynamic_results", "adaptive_results", "binary_results")
    _options: tuple[str, ...] = ("sample_based",)
    _formula = ""

    def __init__(
        self, with_dynamic: bool, with_adaptive: bool, *, with_binary: bool = False, sample_based: bool = True
    ) -> None:
        self.sample_based = sample_based
        self.dynamic_results: list[Any] | None = [] if with_dynamic else None
        self.adaptive_results: list[Any] | None = [] if with_adaptive else None
        self.binary_results: Any = None
        if with_binary:
            self.binary_results = [] if sample_based else dict.fromkeys(("tp", "fp", "tn", "fn"), 0)

    def __call__(self, tp: Any, fp: Any, tn: Any, fn: Any) -> Any:
        if not self._formula:
            raise NotImplementedError(f"{type(self).__name__} must define __call__(tp, fp, tn, fn).")
        return FORMULAS[self._formula](tp, fp, tn, fn)

    @staticmethod
    def divide(numerator: Any, denominator: Any) -> np.ndarray:
        """The quotient, with 0 where the denominator is 0."""
        top, bottom = np.broadcast_arrays(np.asarray(numerator, float), np.asarray(denominator, float))
        return np.divide(top, bottom, out=np.zeros(top.shape), where=bottom != 0)


class IOUHandler(BaseHandler):
    """tp / (tp + fp + fn)."""

    _formula = "iou"


class DICEHandler(BaseHandler):
    """2·tp / (2·tp + fp + fn)."""

    _formula = "dice"


class PrecisionHandler(BaseHandler):
    """tp / (tp + fp)."""

    _formula = "precision"


class RecallHandler(BaseHandler):
    """tp / (tp + fn)."""

    _formula = "recall"


class SpecificityHandler(BaseHandler):
    """tn / (tn + fp)."""

    _formula = "specificity"


class FPRHandler(BaseHandler):
    """fp / (tn + fp)."""

    _formula = "fpr"


class BERHandler(BaseHandler):
    """1 − (recall + specificity) / 2."""

    _formula = "ber"


class OverallAccuracyHandler(BaseHandler):
    """(tp + tn) / N."""

    _formula = "accuracy"


class KappaHandler(BaseHandler):
    """Cohen's Kappa; with `legacy`, the formula of PySODMetrics 1.6.2."""

    _options = ("sample_based", "legacy")

    def __init__(
        self,
        with_dynamic: bool,
        with_adaptive: bool,
        *,
        with_binary: bool = False,
        sample_based: bool = True,
        legacy: bool = False,
    ) -> None:
        super().__init__(with_dynamic, with_adaptive, with_binary=with_binary, sample_based=sample_based)
        self.legacy = legacy
        self.oa = OverallAccuracyHandler(False, False)  # for subclasses, as in PySODMetrics

    def __call__(self, tp: Any, fp: Any, tn: Any, fn: Any) -> Any:
        return FORMULAS["kappa_legacy" if self.legacy else "kappa"](tp, fp, tn, fn)


class FmeasureHandler(BaseHandler):
    """The F-measure; `beta` is β²."""

    _options = ("sample_based", "beta")

    def __init__(
        self,
        with_dynamic: bool,
        with_adaptive: bool,
        *,
        with_binary: bool = False,
        sample_based: bool = True,
        beta: float = 0.3,
    ) -> None:
        super().__init__(with_dynamic, with_adaptive, with_binary=with_binary, sample_based=sample_based)
        self.beta = beta
        # For subclasses, as in PySODMetrics.
        self.precision, self.recall = PrecisionHandler(False, False), RecallHandler(False, False)

    def __call__(self, tp: Any, fp: Any, tn: Any, fn: Any) -> Any:
        return FORMULAS["f"](tp, fp, tn, fn, beta2=self.beta)


TPRHandler = SensitivityHandler = RecallHandler
TNRHandler = SpecificityHandler
