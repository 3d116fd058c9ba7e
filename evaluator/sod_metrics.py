"""The names of `py_sod_metrics.sod_metrics`."""

from evaluator.compat.extra_meters import HumanCorrectionEffortMeasure
from evaluator.compat.meters import MAE, Emeasure, Fmeasure, Smeasure, WeightedFmeasure
from evaluator.utils import EPS, TYPE, get_adaptive_threshold, prepare_data, validate_and_normalize_input

# Scripts from before PySODMetrics 1.4 import these spellings.
_EPS = EPS
_TYPE = TYPE
_prepare_data = prepare_data
_get_adaptive_threshold = get_adaptive_threshold

__all__ = [
    "EPS", "MAE", "TYPE", "Emeasure", "Fmeasure", "HumanCorrectionEffortMeasure", "Smeasure", "WeightedFmeasure",
    "get_adaptive_threshold", "prepare_data", "validate_and_normalize_input",
]  # fmt: skip
