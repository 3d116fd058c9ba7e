"""The metrics of DAVIS 2017."""

from collections.abc import Callable

import numpy as np

from evaluator.metrics.metric import Derivation, Metric, ratio_or_nan
from evaluator.metrics.records import Records
from evaluator.options import View

# Of an object's J and F on a frame.
ON_A_FRAME: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "davis_jf": lambda j, f: (j + f) / 2,
    "davis_j": lambda j, f: j,
    "davis_j_recall": lambda j, f: (j > 0.5).astype(np.float64),
    "davis_f": lambda j, f: f,
    "davis_f_recall": lambda j, f: (f > 0.5).astype(np.float64),
}


def _metric(key: str, label: str, latex: str, definition: str) -> Metric:
    def terms(records: Records, view: View) -> np.ndarray:
        """A row weighs one over the frames of its object, so that every object weighs 1 in all."""
        columns = records.columns
        _, clips = np.unique(columns["clip"], return_inverse=True)
        _, objects, frames = np.unique(clips << 32 | columns["object"], return_inverse=True, return_counts=True)
        weights = (columns["object"] > 0) / frames[objects]
        values = ON_A_FRAME[key](columns["davis_j"], columns["davis_f"])
        return np.column_stack(
            [np.bincount(records.pairs, terms, len(records)) for terms in (values * weights, weights)]
        )

    return Metric(
        key,
        label,
        latex,
        f"{definition} The mean over an object's frames, and then over all objects.",
        "An object that enters late is scored from the frame after its first mask; with the DAVIS presets, a clip's "
        "objects are the ids up to the highest in its first mask. A frame on which neither side has it scores 1.",
        "Pont-Tuset et al., The 2017 DAVIS Challenge, arXiv:1704.00675",
        measure="tracks",
        mode="summed",
        derivation=Derivation(terms, lambda sums: ratio_or_nan(sums[..., 0], sums[..., 1])),
    )


_METRICS = (
    _metric("davis_jf", "J&F", r"\mathcal{J}\&\mathcal{F}", "The mean of DAVIS J and DAVIS F."),
    _metric("davis_j", "DAVIS J", r"\mathcal{J}", "Region similarity: an object's IoU."),
    _metric("davis_j_recall", "J recall", r"\mathcal{J}_{\mathrm{recall}}", "Whether an object's J is above 0.5."),
    _metric("davis_f", "DAVIS F", r"\mathcal{F}", "The F1 of contour pixels matched within 0.8% of the diagonal."),
    _metric("davis_f_recall", "F recall", r"\mathcal{F}_{\mathrm{recall}}", "Whether an object's F is above 0.5."),
)


METRICS = {metric.key: metric for metric in _METRICS}
