"""The metrics that say why a map is wrong: calibration, the kinds of error, objects and targets."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from evaluator.metrics import calibration
from evaluator.metrics.error_kinds import KINDS
from evaluator.metrics.histograms import histograms_of_values, ranking_scores
from evaluator.metrics.matching import object_terms
from evaluator.metrics.metric import Derivation, Metric, in_modes, roman, share
from evaluator.metrics.records import Records
from evaluator.options import View

_SUMMED = "Counts at x > 0.5 are summed over the dataset."
_ZERO = "A division by zero gives 0."
_STRETCHED = "It means little after the min-max stretch."
_PANOPTIC = "Kirillov et al., Panoptic Segmentation, CVPR 2019"
_NO_SURFACE = "Undefined for an empty mask. An empty prediction gets the image's diagonal."


def _fields(*names: str) -> Callable[[Records, View], np.ndarray]:
    return lambda records, view: np.column_stack([records.columns[name] for name in names])


def _histograms(records: Records, view: View) -> np.ndarray:
    """Return those of the values before the stretch, which would change the order of different images' pixels."""
    columns = records.columns
    return histograms_of_values(columns["levels"], columns["low"], columns["high"]).reshape(len(records), 512)


def _ranking(which: int, terms: np.ndarray) -> np.ndarray:
    histograms = np.ascontiguousarray(terms, np.float64).reshape(-1, 2, 256)
    return np.reshape([ranking_scores(histogram)[which] for histogram in histograms], terms.shape[:-1])


def _share_of_all(which: int, terms: np.ndarray) -> np.ndarray:
    return share(terms[..., which], terms.sum(axis=-1))


def _first_over_second(terms: np.ndarray) -> np.ndarray:
    return share(terms[..., 0], terms[..., 1])


def _of_objects(formula: Callable[..., np.ndarray]) -> Derivation:
    return Derivation(object_terms, lambda terms: formula(*np.moveaxis(terms, -1, 0)))


_KIND_COUNTS = _fields(*(kind.field for kind in KINDS), "tp")
_CALIBRATION_ERROR = Derivation(calibration.calibration_terms, calibration.calibration_error)
_OBJECTS = Metric(
    "", "", "", "", _ZERO, _PANOPTIC, measure="objects", mode="summed", is_cut_at_half=True
)  # fmt: skip
_MATCHED = f"Regions are 8-connected and matched one to one above the matching IoU. {_SUMMED}"

# fmt: off
FROM_HISTOGRAMS = (
    Metric("mse", "MSE", roman("MSE"), "Mean squared error, or Brier score: the mean of (x − mask)².",
           higher_is_better=False, mode="averaged",
           derivation=Derivation(calibration.calibration_terms, calibration.squared_error)),
    Metric("ece", "ECE", roman("ECE"),
           "Expected calibration error of each image: over 16 bins of 16 levels, the sum of |Σx − Σmask|, over N.",
           _STRETCHED, higher_is_better=False, mode="averaged", derivation=_CALIBRATION_ERROR),
    Metric("ece_pooled", "pooled ECE", r"\mathrm{ECE}^{\mathrm{pooled}}", "ECE with the bins summed over the dataset.",
           _STRETCHED, higher_is_better=False, mode="summed", stand_in="ece", derivation=_CALIBRATION_ERROR),
    *in_modes(Metric("mcc", "MCC", roman("MCC"),
                     "Matthews' correlation: (tp·tn − fp·fn) / √((tp + fp)(tp + fn)(tn + fp)(tn + fn)).",
                     _ZERO, bounds=(-1, 1))),
    Metric("auc_pooled", "pooled AUC", r"\mathrm{AUC}^{\mathrm{pooled}}",
           "The area under the ROC curve of all pixels, by their 8-bit values without the stretch.",
           "Undefined without both object and background.", mode="summed", stand_in="auc",
           derivation=Derivation(_histograms, partial(_ranking, 0))),
    Metric("ap_pooled", "pooled AP", r"\mathrm{AP}^{\mathrm{pooled}}",
           "The average precision of all pixels, by those values.", "Undefined without any object.",
           mode="summed", stand_in="ap", derivation=Derivation(_histograms, partial(_ranking, 1))),
)

FROM_GEOMETRY = (
    *(
        Metric(f"err_{kind.field}", kind.label.lower(),
               rf"\mathrm{{{kind.field[:2].upper()}}}_{{\mathrm{{{kind.field[3:6]}}}}}",
               f"The share of the union lost to {kind.meaning}. {_SUMMED}",
               "The six kinds and pooled IoU add up to 1. The outline's width is 1% of the diagonal.",
               "Bernhard et al., What's Outside the Intersection?, WACV 2024", higher_is_better=False,
               measure="errors", mode="summed", is_cut_at_half=True,
               derivation=Derivation(_KIND_COUNTS, partial(_share_of_all, index)))
        for index, kind in enumerate(KINDS)
    ),
    replace(_OBJECTS, key="obj_precision", label="object precision", latex=r"P_{\mathrm{obj}}",
            definition=f"The share of predicted regions that match an object. {_MATCHED}",
            derivation=_of_objects(lambda tp, fp, fn, ious: share(tp, tp + fp))),
    replace(_OBJECTS, key="obj_recall", label="object recall", latex=r"R_{\mathrm{obj}}",
            definition=f"The share of objects that a predicted region matches. {_MATCHED}",
            derivation=_of_objects(lambda tp, fp, fn, ious: share(tp, tp + fn))),
    replace(_OBJECTS, key="obj_f1", label="object F1", latex=r"F_{1,\mathrm{obj}}",
            definition=f"The harmonic mean of object precision and recall. {_MATCHED}",
            derivation=_of_objects(lambda tp, fp, fn, ious: share(2 * tp, 2 * tp + fp + fn))),
    replace(_OBJECTS, key="pq", label="PQ", latex=roman("PQ"),
            definition=f"Panoptic quality: the sum of the matches' IoUs over tp + fp/2 + fn/2. {_MATCHED}",
            derivation=_of_objects(lambda tp, fp, fn, ious: share(2 * ious, 2 * tp + fp + fn))),
    Metric("pd", "Pd", "P_d",
           "Probability of detection: the share of targets that find a free predicted region, in reading order, "
           f"whose centroid is nearer than 3 pixels. {_SUMMED}", _ZERO,
           "Li et al., Dense Nested Attention Network, TIP 2023", measure="targets", mode="summed",
           is_cut_at_half=True, derivation=Derivation(_fields("found", "targets"), _first_over_second)),
    Metric("fa", "Fa", "F_a",
           f"False alarms: the pixels of the predicted regions that no target takes, over all pixels. {_SUMMED}",
           "Tables print it in millionths.", "Li et al., Dense Nested Attention Network, TIP 2023",
           higher_is_better=False, measure="targets", mode="summed", is_cut_at_half=True, is_in_millionths=True,
           derivation=Derivation(_fields("false_pixels", "pixels"), _first_over_second)),
    Metric("cldice", "clDice", roman("clDice"),
           "The harmonic mean of the share of each map's skeleton that lies in the other map, at x > 0.5.",
           "Undefined for an empty mask. An empty prediction gives 0.", "Shit et al., clDice, CVPR 2021",
           measure="cldice", is_cut_at_half=True),
    Metric("hd", "HD", roman("HD"),
           "Hausdorff distance: the largest distance in pixels from either border to the other, at x > 0.5.",
           _NO_SURFACE, higher_is_better=False, bounds=(0, math.inf), measure="hausdorff", is_cut_at_half=True),
    Metric("hd95_max", "larger HD95", r"\mathrm{HD95}^{\mathrm{max}}",
           "The larger of the two directions' 95th percentiles of those distances, at x > 0.5.",
           _NO_SURFACE, higher_is_better=False, bounds=(0, math.inf), measure="hausdorff", is_cut_at_half=True),
)
# fmt: on
