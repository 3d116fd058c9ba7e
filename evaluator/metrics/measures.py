"""Measures: the units in which a pair's pixels are reduced to a record, cached and stored.

A record is a structured array. It has one row, except for the size-invariant measure, which has
a row per object.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from evaluator.metrics import boundary, contours, multiscale, size_invariant, structure
from evaluator.metrics.camouflage import camouflage_degree
from evaluator.metrics.context import context_measure
from evaluator.metrics.correction import correction_effort
from evaluator.metrics.histograms import ranking_scores
from evaluator.metrics.mask import Mask
from evaluator.metrics.prediction import Prediction
from evaluator.metrics.weighted import weighted_f

Rows = list[tuple[Any, ...]]
Compute = Callable[[Prediction, Mask, float], Rows]


@dataclass(frozen=True)
class Measure:
    fields: np.dtype
    compute: Compute
    version: int  # Raise it when the numbers change, so that cached records are not reused.

    def record(self, prediction: Prediction, mask: Mask, nsd_tolerance: float = 2.0) -> np.ndarray:
        return np.array(self.compute(prediction, mask, nsd_tolerance), self.fields)


MEASURES: dict[str, Measure] = {}
_COUNTS = (("levels", "<u4", (2, 256)), ("adaptive_tp", "<u4"), ("adaptive_fp", "<u4"))


def _measure(name: str, *fields: str | tuple[Any, ...], version: int = 1) -> Callable[[Compute], Compute]:
    """Register a measure. A field given by name alone is a float."""

    def register(compute: Compute) -> Compute:
        dtype = np.dtype([(field, "<f8") if isinstance(field, str) else field for field in fields])
        MEASURES[name] = Measure(dtype, compute, version)
        return compute

    return register


@_measure("standard", *_COUNTS, ("low", "u1"), ("high", "u1"), "mae", "s", "wf", "auc", "ap")
def _standard(prediction: Prediction, mask: Mask, _: float) -> Rows:
    if prediction.is_float:
        counts, tally, ends = None, prediction.tally(mask.pixels), (0, 255)
    else:
        counts = prediction.count_values(mask.pixels, structure.quadrants(mask))
        tally, ends = prediction.tally_counts(counts.sum(axis=0)), (prediction.low, prediction.high)
    s = structure.s_measure(prediction, mask, counts=counts)
    scores = tally.error / mask.size, s, weighted_f(prediction, mask), *ranking_scores(tally.levels)
    return [(tally.levels, tally.adaptive_tp, tally.adaptive_fp, *ends, *scores)]


@_measure("si", *_COUNTS, "si_mae")
def _size_invariant(prediction: Prediction, mask: Mask, _: float) -> Rows:
    tallies = size_invariant.box_tallies(prediction, mask)
    mae = size_invariant.size_invariant_mae(prediction, mask, tallies)
    return [(tally.levels, tally.adaptive_tp, tally.adaptive_fp, mae) for tally in tallies]


@_measure("msiou", ("msiou", "<f8", (257,)), "msiou_adp")
def _multiscale(prediction: Prediction, mask: Mask, _: float) -> Rows:
    curve = multiscale.multiscale_curve(prediction.levels(), mask)
    return [(curve, multiscale.multiscale_iou(prediction.adaptive(), mask))]


@_measure("hce", "hce")
def _correction(prediction: Prediction, mask: Mask, _: float) -> Rows:
    return [(correction_effort(prediction.above(), mask),)]


@_measure("context", "context")
def _context(prediction: Prediction, mask: Mask, _: float) -> Rows:
    return [(context_measure(prediction, mask),)]


@_measure("context_camouflage", "context_camouflage")
def _camouflage(prediction: Prediction, mask: Mask, _: float) -> Rows:
    if mask.photo is None:
        return [(np.nan,)]
    return [(context_measure(prediction, mask, beta2=1.2, camouflage=camouflage_degree(mask)),)]


@_measure("biou", ("biou_cut", "<f8", (257,)), ("biou", "<f8", (256,)))
def _boundary_iou(prediction: Prediction, mask: Mask, _: float) -> Rows:
    return [boundary.boundary_iou_curves(prediction, mask)]


@_measure("mba", "mba")
def _boundary_accuracy(prediction: Prediction, mask: Mask, _: float) -> Rows:
    return [(boundary.mean_boundary_accuracy(prediction, mask),)]


@_measure("davis", "davis_j", "davis_f", "davis_jf")
def _davis(prediction: Prediction, mask: Mask, _: float) -> Rows:
    region, contour = contours.davis_scores(prediction.above(), mask)
    return [(region, contour, (region + contour) / 2)]


@_measure("surface", "hd95", "assd")
def _surface(prediction: Prediction, mask: Mask, _: float) -> Rows:
    return [contours.surface_distances(prediction.above(), mask)]


@_measure("nsd", "nsd")
def _surface_dice(prediction: Prediction, mask: Mask, tolerance: float) -> Rows:
    return [(contours.surface_dice(prediction.above(), mask, tolerance),)]
