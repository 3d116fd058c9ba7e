"""The other side of each comparison. It runs in the references' own environment, and imports nothing of ours.

Usage: python reference.py JOB < pairs.json, where a pair is [cell, mask, map, photo].
Prints {"seconds": ..., "scores": {cell: {key: value}}}.
"""

import json
import math
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

HANDLERS = {
    "iou": "IOUHandler", "dice": "DICEHandler", "precision": "PrecisionHandler", "recall": "RecallHandler",
    "specificity": "SpecificityHandler", "fpr": "FPRHandler", "ber": "BERHandler", "f": "FmeasureHandler",
    "accuracy": "OverallAccuracyHandler", "kappa_legacy": "KappaHandler",
}  # fmt: skip
Scores = dict[str, float]


def read_photo(path: str) -> np.ndarray:
    return cv2.cvtColor(np.asarray(cv2.imread(path)), cv2.COLOR_BGR2RGB)


def read_pair(mask_path: str, map_path: str) -> tuple[Any, Any]:
    mask: Any = cv2.imread(mask_path, cv2.IMREAD_GRAYSCALE)
    values: Any = cv2.imread(map_path, cv2.IMREAD_GRAYSCALE)
    return values if values.shape == mask.shape else cv2.resize(values, mask.shape[::-1]), mask


def ten_handlers(library: Any) -> dict[str, Any]:
    handlers = {name: getattr(library, kind)(True, True, with_binary=True) for name, kind in HANDLERS.items()}
    handlers["kappa_legacy"].legacy = True  # Ours then uses PySODMetrics' formula.
    return handlers


def in_modes(name: str, results: dict[str, Any]) -> Scores:
    curve = results["dynamic"]
    if isinstance(curve, list):  # size-invariant: an array of object curves for each image
        curve = np.mean([objects.mean(axis=0) for objects in curve], axis=0)
    best = {f"{name}_min": curve.min()} if name.endswith(("fpr", "ber")) else {f"{name}_max": curve.max()}
    return best | {
        f"{name}_mean": curve.mean(),
        f"{name}_adp": results["adaptive"],
        f"{name}_bin": results["binary"],
    }


def standard(pairs: list[list[str]]) -> Scores:
    """The loop that people write, reading included."""
    import py_sod_metrics as library

    mae, s, e, wf = library.MAE(), library.Smeasure(), library.Emeasure(), library.WeightedFmeasure()
    counted = library.FmeasureV2(ten_handlers(library))
    for _, mask_path, map_path, _ in pairs:
        values, mask = read_pair(mask_path, map_path)
        for meter in (mae, s, e, wf, counted):
            meter.step(values, mask)
    em = e.get_results()["em"]
    scores = {"mae": mae.get_results()["mae"], "s": s.get_results()["sm"], "wf": wf.get_results()["wfm"]}
    scores |= {"e_max": em["curve"].max(), "e_mean": em["curve"].mean(), "e_adp": em["adp"]}
    for name, results in counted.get_results().items():
        scores |= in_modes(name, results)
    return scores


def with_meters(library: Any, job: str, arrays: list[tuple[Any, ...]]) -> Scores:
    """One family through a library's streaming classes: PySODMetrics', or ours."""
    meters = {
        "step": lambda: [library.FmeasureV2(ten_handlers(library))],
        "si": lambda: [library.SizeInvarianceFmeasureV2(ten_handlers(library)), library.SizeInvarianceMAE()],
        "msiou": lambda: [library.MSIoU(True, True, with_binary=True)],
        "hce": lambda: [library.HumanCorrectionEffortMeasure()],
        "context": lambda: [library.ContextMeasure()],
        "context_camouflage": lambda: [library.CamouflageContextMeasure()],
    }[job]()
    for values, mask, photo in arrays:
        for meter in meters:
            meter.step(values, mask, **({"img": photo} if job == "context_camouflage" else {}))
    results = meters[0].get_results()
    if job == "msiou":
        return in_modes(job, results)
    if job not in ("step", "si"):
        return {job: next(iter(results.values()))}
    scores = meters[1].get_results() if job == "si" else {}
    for name, own in results.items():
        scores |= in_modes("si_" * (job == "si") + name, own)
    return scores


def _scaled(values: Any) -> Any:
    x = values / 255
    return (x - x.min()) / (x.max() - x.min()) if x.max() > x.min() else x


def _surface(values: Any, mask: Any) -> Scores:
    from medpy.metric import binary

    cut = _scaled(values) > 0.5
    return {"hd95": binary.hd95(cut, mask > 128), "assd": binary.assd(cut, mask > 128)}


def _nsd(values: Any, mask: Any) -> Scores:
    import surface_distance

    distances = surface_distance.compute_surface_distances(mask > 128, _scaled(values) > 0.5, (1, 1))
    return {"nsd": surface_distance.compute_surface_dice_at_tolerance(distances, 2)}


# BiRefNet's and DAVIS's programs are not packages. These three follow their definitions step by
# step, with the OpenCV calls that those programs use.
def _biou(values: Any, mask: Any) -> Scores:
    def band(image: Any) -> Any:
        steps = max(1, round(0.02 * math.hypot(*image.shape)))
        return image - cv2.erode(np.pad(image, 1), np.ones((3, 3), np.uint8), iterations=steps)[1:-1, 1:-1]

    x, wanted = _scaled(values), band(np.uint8(mask > 128)) > 0
    grey, cut = band(np.uint8(x * 255)), band(np.uint8(x > 0.5)) > 0
    tp, fp = (np.histogram(grey[side], np.arange(257))[0][::-1].cumsum() for side in (wanted, ~wanted))
    return {
        "biou_mean": np.mean(tp / (wanted.sum() + fp)),
        "biou_bin": (cut & wanted).sum() / (cut | wanted).sum(),
    }


def _mba(values: Any, mask: Any) -> Scores:
    accuracies = []
    for step in range(5):
        side = 2 * (1 + int((sum(mask.shape) / 300 - 1) * step / 5)) + 1
        ellipse = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
        ring = cv2.morphologyEx((mask > 128).astype(np.uint8), cv2.MORPH_GRADIENT, ellipse) > 0
        accuracies.append(np.mean((values > 128)[ring] == (mask > 128)[ring]))
    return {"mba": float(np.mean(accuracies))}


def _davis(values: Any, mask: Any) -> Scores:
    def contour(region: Any) -> Any:
        padded = np.pad(region, ((0, 1), (0, 1)), "edge")
        return (region ^ padded[:-1, 1:]) | (region ^ padded[1:, :-1]) | (region ^ padded[1:, 1:])

    cut, actual = _scaled(values) > 0.5, mask > 128
    radius = math.ceil(0.008 * math.hypot(*mask.shape))
    disc = (np.hypot(*np.ogrid[-radius : radius + 1, -radius : radius + 1]) <= radius).astype(np.uint8)
    first, second = contour(cut), contour(actual)
    p, r = (cv2.dilate(b.astype(np.uint8), disc)[a].mean() for a, b in ((first, second), (second, first)))
    return {
        "davis_j": (cut & actual).sum() / (cut | actual).sum(),
        "davis_f": 2 * p * r / (p + r) if p + r else 0,
    }


PER_IMAGE: dict[str, Callable[[Any, Any], Scores]] = {
    "surface": _surface,
    "nsd": _nsd,
    "biou": _biou,
    "mba": _mba,
    "davis": _davis,
}


def load_arrays(pairs: list[list[str]]) -> list[tuple[Any, ...]]:
    return [(*read_pair(mask, values), read_photo(photo) if photo else None) for _, mask, values, photo in pairs]


def family(job: str, arrays: list[tuple[Any, ...]]) -> Scores:
    if job not in PER_IMAGE:
        import py_sod_metrics

        return with_meters(py_sod_metrics, job, arrays)
    rows = [PER_IMAGE[job](values, mask) for values, mask, _ in arrays]
    return {key: float(np.mean([row[key] for row in rows])) for key in rows[0]}


def main(job: str) -> None:
    warnings.simplefilter("ignore")
    pairs = json.load(sys.stdin)
    if job == "standard":
        standard(pairs[:1])  # imports
        start, cells = time.perf_counter(), dict.fromkeys(pair[0] for pair in pairs)
        scores = {cell: standard([pair for pair in pairs if pair[0] == cell]) for cell in cells}
    else:
        cv2.setNumThreads(1)
        arrays = load_arrays(pairs)
        family(job, arrays[:1])
        start = time.perf_counter()
        scores = {"": family(job, arrays)}
    json.dump({"seconds": time.perf_counter() - start, "scores": scores}, sys.stdout, default=float)


if __name__ == "__main__":
    main(sys.argv[1])
