"""Maskboard's evaluator. What this module exports is public; everything else is private."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

if _TYPE_CHECKING:
    from evaluator.api import Run, evaluate, load_run
    from evaluator.compat.extra_meters import (
        CamouflageContextMeasure,
        ContextMeasure,
        HumanCorrectionEffortMeasure,
        MSIoU,
        SizeInvarianceMAE,
    )
    from evaluator.compat.fmeasurev2 import FmeasureV2, SizeInvarianceFmeasureV2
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
    from evaluator.compat.meters import MAE, Emeasure, Fmeasure, Smeasure, WeightedFmeasure
    from evaluator.errors import MaskboardError
    from evaluator.inputs.problems import Problem
    from evaluator.metrics.pair import score

__all__ = [
    "MAE", "BERHandler", "BaseHandler", "CamouflageContextMeasure", "ContextMeasure", "DICEHandler",
    "Emeasure", "FPRHandler", "Fmeasure", "FmeasureHandler", "FmeasureV2", "HumanCorrectionEffortMeasure",
    "IOUHandler", "KappaHandler", "MSIoU", "MaskboardError", "OverallAccuracyHandler", "PrecisionHandler",
    "Problem", "RecallHandler", "Run", "SensitivityHandler", "SizeInvarianceFmeasureV2", "SizeInvarianceMAE",
    "Smeasure", "SpecificityHandler", "TNRHandler", "TPRHandler", "WeightedFmeasure", "evaluate", "load_run",
    "score",
]  # fmt: skip

# Names load on first use, lightest module first, so that `maskboard --help` stays quick and a
# training loop that needs one meter does not load pandas.
_HOMES = (
    "errors", "inputs.problems", "metrics.pair", "compat.handlers", "compat.fmeasurev2", "compat.meters",
    "compat.extra_meters", "api",
)  # fmt: skip


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'evaluator' has no attribute {name!r}")
    modules = (_import_module(f"evaluator.{home}") for home in _HOMES)
    globals()[name] = next(getattr(module, name) for module in modules if hasattr(module, name))
    return globals()[name]


def __dir__() -> list[str]:
    return list(__all__)
