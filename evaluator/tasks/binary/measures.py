"""The measures of a map against a binary mask."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from evaluator.metrics import (
    boundary,
    centrelines,
    contours,
    error_kinds,
    multiscale,
    regions,
    size_invariant,
    structure,
)
from evaluator.metrics.camouflage import camouflage_degree
from evaluator.metrics.context import context_measure
from evaluator.metrics.correction import correction_effort
from evaluator.metrics.histograms import ranking_scores
from evaluator.metrics.mask import Mask, per_mask
from evaluator.metrics.measure import Case, Computed, Fields, Measure, floats, per_case
from evaluator.metrics.prediction import Tally
from evaluator.metrics.resemblance import SIDE, shrunk_to_sketch
from evaluator.metrics.weighted import weighted_f

MEASURES: dict[str, Measure] = {}
_TALLY = [("levels", "<u4", (2, 256)), ("adaptive_tp", "<u4"), ("adaptive_fp", "<u4")]


def measure(fields: list[Any] | np.dtype, **needs: Any) -> Callable[[Callable[[Case], Computed]], Measure]:
    """Register a function as the measure of its name. Stored runs know it by that name."""

    def register(compute: Callable[[Case], Computed]) -> Measure:
        MEASURES[compute.__name__] = Measure(compute.__name__, compute, np.dtype(fields), **needs)
        return MEASURES[compute.__name__]

    return register


def _tally_fields(tally: Tally) -> dict[str, Any]:
    return {"levels": tally.levels, "adaptive_tp": tally.adaptive_tp, "adaptive_fp": tally.adaptive_fp}


@per_case
def _quadrant_histograms(case: Case) -> np.ndarray:
    """One pass over an 8-bit map serves both the counts and the S-measure."""
    return case.prediction.count_values(case.mask.pixels, structure.quadrants(case.mask))


@per_case
def _predicted_regions(case: Case) -> regions.Regions:
    return regions.find_regions(case.prediction.above())


@per_case
def _surface_distances(case: Case) -> Fields:
    return contours.surface_distances(case.prediction.above(), case.mask)


def kinds_of(case: Case) -> np.ndarray:
    return error_kinds.error_kinds(case.prediction.above(), _predicted_regions(case), case.mask)


def _has_ranges(columns: Mapping[str, np.ndarray]) -> bool:
    return bool((columns["low"] < columns["high"]).all())


@measure([*_TALLY, ("low", "u1"), ("high", "u1"), *floats("mae", "auc", "ap")], is_standard=True, is_sound=_has_ranges)
def counts(case: Case) -> Fields:
    """The histogram of levels, and what follows from it. `low` and `high` are the values that became 0 and 1."""
    prediction = case.prediction
    if prediction.is_float:
        tally = prediction.tally(case.mask.pixels)
        ends = {"low": 0, "high": 255}
    else:
        histogram = _quadrant_histograms(case).sum(axis=0)
        histogram[0, prediction.low] -= case.mask.ignored
        tally = prediction.tally_counts(histogram)
        ends = {"low": prediction.low, "high": prediction.high}
    auc, ap = ranking_scores(tally.levels)
    return (
        _tally_fields(tally) | ends | {"mae": tally.error / (case.mask.size - case.mask.ignored), "auc": auc, "ap": ap}
    )


@measure(floats("s", "wf"), is_standard=True)
def saliency(case: Case) -> Fields:
    histograms = None if case.prediction.is_float else _quadrant_histograms(case)
    return {
        "s": structure.s_measure(case.prediction, case.mask, counts=histograms),
        "wf": weighted_f(case.prediction, case.mask),
    }


@measure([*_TALLY, *floats("si_mae")], per_object=True, libraries=("cv2",))
def si(case: Case) -> list[Fields]:
    tallies = size_invariant.box_tallies(case.prediction, case.mask)
    mae = size_invariant.size_invariant_mae(case.prediction, case.mask, tallies)
    return [_tally_fields(tally) | {"si_mae": mae} for tally in tallies]


@measure([("msiou", "<f8", (257,)), *floats("msiou_adp")])
def msiou(case: Case) -> Fields:
    return {
        "msiou": multiscale.multiscale_curve(case.prediction.levels(), case.mask),
        "msiou_adp": multiscale.multiscale_iou(case.prediction.adaptive(), case.mask),
    }


@measure(floats("hce"), libraries=("cv2", "skimage"))
def hce(case: Case) -> Fields:
    return {"hce": correction_effort(case.prediction.above(), case.mask)}


@measure(floats("context"), libraries=("cv2",))
def context(case: Case) -> Fields:
    return {"context": context_measure(case.prediction, case.mask)}


@measure(floats("context_camouflage"), libraries=("cv2", "skimage"), needs_photo=True)
def context_camouflage(case: Case) -> Fields:
    if case.mask.photo is None:
        return {"context_camouflage": np.nan}
    degree = camouflage_degree(case.mask)
    return {"context_camouflage": context_measure(case.prediction, case.mask, beta2=1.2, camouflage=degree)}


@measure([("biou_cut", "<f8", (257,)), ("biou", "<f8", (256,))], libraries=("cv2",))
def biou(case: Case) -> Fields:
    of_the_cut_map, of_the_grey_band = boundary.boundary_iou_curves(case.prediction, case.mask)
    return {"biou_cut": of_the_cut_map, "biou": of_the_grey_band}


@measure(floats("mba"), libraries=("cv2",))
def mba(case: Case) -> Fields:
    return {"mba": boundary.mean_boundary_accuracy(case.prediction, case.mask)}


@measure(floats("davis_j", "davis_f", "davis_jf"))
def davis(case: Case) -> Fields:
    region, contour = contours.davis_scores(case.prediction.above(), case.mask)
    return {"davis_j": region, "davis_f": contour, "davis_jf": (region + contour) / 2}


@measure(floats("hd95", "assd"), libraries=("cv2",), companions=("hausdorff",))
def surface(case: Case) -> Fields:
    return _surface_distances(case)


@measure(floats("hd", "hd95_max"), libraries=("cv2",), companions=("surface",))
def hausdorff(case: Case) -> Fields:
    return _surface_distances(case)


@measure(floats("cldice"), libraries=("skimage",))
def cldice(case: Case) -> Fields:
    return {"cldice": centrelines.centreline_dice(case.prediction.above(), case.mask)}


@measure([("tp", "<u4"), *((kind.field, "<u4") for kind in error_kinds.KINDS)], companions=("objects",))
def errors(case: Case) -> Fields:
    return error_kinds.count_kinds(kinds_of(case))


@measure(regions.TABLE, per_object=True, companions=("errors",))
def objects(case: Case) -> np.ndarray:
    hits = case.prediction.above() & case.mask.pixels
    return regions.overlap_table(regions.regions_of(case.mask), _predicted_regions(case), hits)


@measure([(name, "<u4") for name in ("targets", "found", "false_pixels", "pixels")])
def targets(case: Case) -> Fields:
    actual = regions.regions_of(case.mask)
    found, false_pixels = regions.detect_targets(actual, _predicted_regions(case))
    counted = case.mask.size - case.mask.ignored
    return {"targets": len(actual), "found": found, "false_pixels": false_pixels, "pixels": counted}


@measure(floats("nsd"), settings=("nsd_tolerance",))
def nsd(case: Case) -> Fields:
    return {"nsd": contours.surface_dice(case.prediction.above(), case.mask, case.settings.nsd_tolerance)}


@measure([("map", "u1", (SIDE, SIDE)), ("mask", "u1", (SIDE, SIDE)), ("greys", "<u2")], version=2, libraries=("cv2",))
def sketch(case: Case) -> Fields:
    """Taken of a few pairs only, to check that they belong together. It is cached but not stored."""
    greys = np.count_nonzero(_quadrant_histograms(case).any(axis=(0, 1)))
    return {"map": shrunk_to_sketch(case.prediction.values), "mask": _sketch_of_mask(case.mask), "greys": greys}


@per_mask
def _sketch_of_mask(mask: Mask) -> np.ndarray:
    return shrunk_to_sketch(mask.bytes * np.uint8(255))
