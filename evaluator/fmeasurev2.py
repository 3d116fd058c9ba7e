"""The names of `py_sod_metrics.fmeasurev2`."""

from evaluator.compat.fmeasurev2 import FmeasureV2
from evaluator.compat.handlers import (
    BaseHandler,
    BERHandler,
    DICEHandler,
    FmeasureHandler,
    FPRHandler,
    IOUHandler,
    KappaHandler,
    OverallAccuracyHandler,
    PrecisionHandler,
    RecallHandler,
    SensitivityHandler,
    SpecificityHandler,
    TNRHandler,
    TPRHandler,
)
from evaluator.utils import TYPE, get_adaptive_threshold, validate_and_normalize_input

_BaseHandler = BaseHandler  # Scripts subclass it under this name.

__all__ = [
    "TYPE", "BERHandler", "BaseHandler", "DICEHandler", "FPRHandler", "FmeasureHandler", "FmeasureV2", "IOUHandler",
    "KappaHandler", "OverallAccuracyHandler", "PrecisionHandler", "RecallHandler", "SensitivityHandler",
    "SpecificityHandler", "TNRHandler", "TPRHandler", "get_adaptive_threshold", "validate_and_normalize_input",
]  # fmt: skip
