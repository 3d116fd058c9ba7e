# The public names. lazy_loader reads this file, and needs its imports to be relative.
from . import fmeasurev2, sod_metrics, utils
from .api.own_metrics import Metric
from .api.pair import score
from .api.recorder import Recorder
from .api.run import Run, load_run
from .api.scoring import combine, evaluate
from .compat.extra_meters import (
    CamouflageContextMeasure,
    ContextMeasure,
    HumanCorrectionEffortMeasure,
    MSIoU,
    SizeInvarianceMAE,
)
from .compat.fmeasurev2 import FmeasureV2, SizeInvarianceFmeasureV2
from .compat.handlers import (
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
from .compat.meters import MAE, Emeasure, Fmeasure, Smeasure, WeightedFmeasure
from .errors import AmbiguousInput, MaskboardError
from .inputs.problems import Problem

__all__ = [
    "MAE",
    "AmbiguousInput",
    "BERHandler",
    "BaseHandler",
    "CamouflageContextMeasure",
    "ContextMeasure",
    "DICEHandler",
    "Emeasure",
    "FPRHandler",
    "Fmeasure",
    "FmeasureHandler",
    "FmeasureV2",
    "HumanCorrectionEffortMeasure",
    "IOUHandler",
    "KappaHandler",
    "MSIoU",
    "MaskboardError",
    "Metric",
    "OverallAccuracyHandler",
    "PrecisionHandler",
    "Problem",
    "RecallHandler",
    "Recorder",
    "Run",
    "SensitivityHandler",
    "SizeInvarianceFmeasureV2",
    "SizeInvarianceMAE",
    "Smeasure",
    "SpecificityHandler",
    "TNRHandler",
    "TPRHandler",
    "WeightedFmeasure",
    "combine",
    "evaluate",
    "fmeasurev2",
    "load_run",
    "score",
    "sod_metrics",
    "utils",
]  # fmt: skip
