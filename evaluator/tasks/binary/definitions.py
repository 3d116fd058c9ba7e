"""The metrics of a map against a binary mask: their names, symbols, definitions and papers."""

import math
from dataclasses import replace

from evaluator.metrics.metric import Metric, in_modes, roman

from . import diagnostics

_ZERO = "A division by zero gives 0."
_SIZE_INVARIANCE = "Li et al., Size-invariance Matters, ICML 2024"
_BOUNDARY_IOU = "Cheng et al., Boundary IoU, CVPR 2021"
_CONTEXT = "Wang et al., Context-measure, arXiv:2512.07076, 2025"
_DAVIS = "Perazzi et al., the DAVIS benchmark, CVPR 2016"
_NO_SURFACE = "Undefined for an empty mask. An empty prediction gets the image's diagonal."
_UNBOUNDED = (0, math.inf)

_F = Metric(
    "f", "F", r"F_{\beta}", "F-measure: (1 + β²)·P·R / (β²·P + R), with β² = 0.3 by default.", _ZERO,
    "Achanta et al., Frequency-tuned Salient Region Detection, CVPR 2009",
)  # fmt: skip
_E = Metric(
    "e", "E", r"E_{\phi}",
    "E-measure: with a and b the binarised map and the mask less their own means, the sum of "
    "(1 + 2ab / (a² + b² + ε))² / 4, divided by N − 1.",
    "An empty mask counts predicted background, a full one predicted object. As in every published "
    "number, N − 1 lets a perfect map score just above 1; the divisor is at least 1.",
    "Fan et al., Enhanced-alignment Measure, IJCAI 2018", bounds=(0, 2),
)  # fmt: skip

# fmt: off
_COUNTED = (
    _F,
    Metric("iou", "IoU", roman("IoU"), "Intersection over union: tp / (tp + fp + fn).", _ZERO),
    Metric("dice", "Dice", roman("Dice"), "Dice, or F1: 2·tp / (2·tp + fp + fn).", _ZERO),
    Metric("precision", "precision", "P", "Precision: tp / (tp + fp).", _ZERO),
    Metric("recall", "recall", "R", "Recall, sensitivity or TPR: tp / (tp + fn).", _ZERO),
    Metric("specificity", "specificity", roman("Spe"), "Specificity or TNR: tn / (tn + fp).", _ZERO),
    Metric("fpr", "FPR", roman("FPR"), "False positive rate: fp / (tn + fp).", _ZERO,
           higher_is_better=False),
    Metric("accuracy", "accuracy", roman("Acc"), "Accuracy: (tp + tn) / N.", _ZERO),
    Metric("ber", "BER", roman("BER"), "Balanced error rate: 1 − (recall + specificity) / 2.", _ZERO,
           higher_is_better=False),
    Metric("kappa", "Kappa", r"\kappa",
           "Cohen's Kappa: (accuracy − c) / (1 − c), c = [(tp + fp)(tp + fn) + (tn + fn)(tn + fp)] / N².",
           _ZERO, "Cohen, A Coefficient of Agreement for Nominal Scales, 1960", bounds=(-1, 1)),
    Metric("kappa_legacy", "legacy Kappa", r"\kappa_{\mathrm{legacy}}",
           "PySODMetrics 1.6.2's Kappa, whose chance term has (tn + fn)(tn + tp). "
           "Use it only to reproduce its numbers.", _ZERO, bounds=(-math.inf, 1)),
)

_SIZE_INVARIANT = [
    replace(
        base, key=f"si_{base.key}", source=base.key, label=f"SI-{base.label}", measure="si",
        latex=rf"\mathrm{{SI}}\mbox{{-}}{base.latex}", paper=_SIZE_INVARIANCE,
        definition=f"{base.definition} Scored once for each object, with all outside its box taken as "
                   "background in both maps, and averaged over the image's objects.",
        edge_cases="Objects are the 4-connected regions of at least 50 pixels, else the largest. "
                   "An empty mask is scored as a whole.",
    )
    for base in _COUNTED
]

_METRICS = (
    Metric("s", "S-measure", r"S_{\alpha}",
           "Structure measure: the mean of an object term (how high and even x is on the object, and 1 − x "
           "off it) and a region term (SSIM in the four quadrants around the mask's centroid), at least 0.",
           "An empty mask gives 1 − mean(x), a full one mean(x). An empty quadrant weighs nothing.",
           "Fan et al., Structure-measure, ICCV 2017", measure="saliency", short=("S", "")),
    Metric("wf", "weighted F", r"F_{\beta}^{w}",
           "F-measure with β² = 1 on errors |x − mask| that are smoothed on the object (7×7 Gaussian, σ = 5) "
           "and weighted by 2 − 0.5^(distance / 5) off it.",
           "An empty mask gives 0.", "Margolin et al., How to Evaluate Foreground Maps, CVPR 2014",
           measure="saliency", short=("wF", "")),
    Metric("mae", "MAE", roman("MAE"), "Mean absolute error: the mean of |x − mask|.",
           paper="Perazzi et al., Saliency Filters, CVPR 2012", higher_is_better=False),
    *in_modes(_F),
    replace(_F, key="f_max_pr", label="max F of mean PR", latex=r"F_{\beta}^{\mathrm{maxPR}}", mode="best_pr",
            source="f", family="F", short=("F", "max_pr"), stand_in="f_max",
            definition="The best F of the dataset's mean precision and mean recall: the max F of the "
                       "MATLAB toolboxes."),
    replace(_F, key="f_oracle", label="oracle F", latex=r"F_{\beta}^{\mathrm{oracle}}", mode="oracle",
            source="f", family="F", curve="f", short=("F", "oracle"),
            definition="The mean of each image's own best F."),
    *in_modes(_E, ("best", "mean", "adp", "bin")),
    *(metric for base in _COUNTED[1:] for metric in in_modes(base)),
    Metric("auc", "AUC", roman("AUC"), "The area under each image's ROC curve over the 256 levels.",
           "Undefined for an empty or a full mask."),
    Metric("ap", "AP", roman("AP"), "Each image's average precision over the 256 levels.",
           "Undefined for an empty mask."),
    *diagnostics.FROM_HISTOGRAMS,
    Metric("si_mae", "SI-MAE", r"\mathrm{SI}\mbox{-}\mathrm{MAE}",
           "The weighted mean of the MAE in each object's box, with weight 1, and the MAE outside all boxes, "
           "weighted by that area over the area inside them.",
           "An empty mask gives the plain MAE. An empty background weighs nothing.", _SIZE_INVARIANCE,
           higher_is_better=False, measure="si"),
    *(metric for base in _SIZE_INVARIANT for metric in in_modes(base)),
    replace(_SIZE_INVARIANT[0], key="si_f_oracle", label="oracle SI-F", mode="oracle", family="SI-F",
            curve="si_f", short=("SI-F", "oracle"),
            latex=r"\mathrm{SI}\mbox{-}F_{\beta}^{\mathrm{oracle}}",
            definition="Each object's own best F, averaged over the image's objects: what PySODMetrics' "
                       "examples print as the sample-based size-invariant max F."),
    *in_modes(
        Metric("msiou", "MSIoU", roman("MSIoU"),
               "Multi-scale IoU: on grids of 1, 2, 4, ... 512 pixels, (cells with a Sobel edge of both maps "
               "+ 1) / (cells with an edge of the mask + 1), integrated over the scales by trapezoids.",
               "An empty mask gives 1. The curve has PySODMetrics' 257 thresholds, 0 to 256.",
               "Ahmadzadeh et al., Multiscale IoU, ICIP 2021", measure="msiou"),
        ("best", "mean", "adp", "bin"),
    ),
    Metric("hce", "HCE", r"\mathrm{HCE}_{\gamma}",
           "Human correction effort at x > 0.5: the clicks that mend all errors beyond a tolerance of "
           "5 pixels. A region costs one click, or the polygon corners (ε = 2) where its outline is redrawn.",
           "A missed part of the mask's skeleton is never tolerated.",
           "Qin et al., Highly Accurate Dichotomous Image Segmentation, ECCV 2022",
           higher_is_better=False, bounds=_UNBOUNDED, measure="hce", is_cut_at_half=True),
    Metric("context", "context", r"C_{\beta}",
           "Context measure: the harmonic mean of the x-weighted mean of K∗mask and the object's mean of "
           "(1 − exp(−K∗x))·e / (e − 1). K is a Gaussian shaped like the object, of total variance 36.",
           "An empty mask gives 0.", _CONTEXT, measure="context"),
    Metric("context_camouflage", "camouflage context", r"C_{\beta}^{\omega}",
           "The context measure with β² = 1.2, where an object pixel weighs up to twice as much the better "
           "7×7 patches of the nearby background reproduce its colour (CIEDE2000).",
           "Undefined without the photo. An empty mask gives 0.", _CONTEXT, measure="context_camouflage"),
    *in_modes(
        Metric("biou", "Boundary IoU", roman("BIoU"),
               "The IoU of two bands. A map's band is the map less its erosion by 2% of the diagonal.",
               "The frame counts as background. " + _ZERO, _BOUNDARY_IOU, measure="biou", source="biou_cut"),
        ("bin",),
    ),
    *in_modes(
        Metric("biou", "Boundary IoU", roman("BIoU"),
               "BiRefNet's form: the levels less their grey erosion, against the mask's band.",
               _ZERO, _BOUNDARY_IOU, measure="biou"),
        ("best", "mean"),
    ),
    Metric("mba", "mBA", roman("mBA"),
           "Mean boundary accuracy: the accuracy of unstretched value > 128 within five distances of the "
           "mask's outline, from 1 pixel towards (width + height) / 300.",
           "Undefined for an empty or a full mask.", "Cheng et al., CascadePSP, CVPR 2020", measure="mba"),
    Metric("davis_jf", "J&F", r"\mathcal{J}\&\mathcal{F}", "The mean of DAVIS J and DAVIS F.",
           "Two empty maps score 1.", _DAVIS, measure="davis", is_cut_at_half=True),
    Metric("davis_j", "DAVIS J", r"\mathcal{J}", "Region similarity: the IoU at x > 0.5.",
           "Two empty maps score 1.", _DAVIS, measure="davis", is_cut_at_half=True),
    Metric("davis_f", "DAVIS F", r"\mathcal{F}",
           "Contour accuracy at x > 0.5: the F1 of contour pixels matched within 0.8% of the diagonal.",
           "Two maps without a contour score 1.", _DAVIS, measure="davis", is_cut_at_half=True),
    Metric("hd95", "HD95", roman("HD95"),
           "The 95th percentile of the distances in pixels from each border to the other, both directions "
           "pooled as in MedPy, at x > 0.5.", _NO_SURFACE,
           higher_is_better=False, bounds=_UNBOUNDED, measure="surface", is_cut_at_half=True),
    Metric("assd", "ASSD", roman("ASSD"),
           "The mean of the distances in pixels from each border to the other, both directions pooled as in "
           "MedPy, at x > 0.5.", _NO_SURFACE,
           higher_is_better=False, bounds=_UNBOUNDED, measure="surface", is_cut_at_half=True),
    Metric("nsd", "surface Dice", roman("NSD"),
           "The share of both outlines' length within the tolerance (2 pixels by default) of the other "
           "outline, at x > 0.5.", "Undefined for an empty mask. An empty prediction gives 0.",
           "Nikolov et al., arXiv:1809.04430, 2018", measure="nsd", is_cut_at_half=True),
    *diagnostics.FROM_GEOMETRY,
)
# fmt: on
METRICS = {metric.key: metric for metric in _METRICS}
