"""The other programs for volumes, instances and anomaly maps. They run in the references' own environment.

Usage: python peers.py JOB < pairs.json, where a pair is [mask, map]. Reading is part of every job.
Prints {"seconds": ..., "scores": {key: value}}.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from typing import Any

import numpy as np

Pairs = list[list[str]]
Scores = dict[str, float]


def _means(rows: list[tuple[int, Scores]]) -> Scores:
    """Over each label's cases, and then over the labels."""
    labels = {label for label, _ in rows}

    def of_label(label: int, key: str) -> float:
        return float(np.mean([scores[key] for own, scores in rows if own == label]))

    return {key: float(np.mean([of_label(label, key) for label in labels])) for key in rows[0][1]}


def _structures(pairs: Pairs) -> Iterator[tuple[int, Any, Any, Any]]:
    import nibabel

    for paths in pairs:
        images: list[Any] = [nibabel.load(path) for path in paths]
        mask, prediction = (np.asanyarray(image.dataobj) for image in images)
        for label in range(1, int(mask.max()) + 1):
            yield label, mask == label, prediction == label, images[0].header.get_zooms()


def mikan(pairs: Pairs) -> Scores:
    import mikan
    import SimpleITK

    rows = []
    for paths in pairs:
        mask, prediction = (SimpleITK.ReadImage(path, SimpleITK.sitkUInt8) for path in paths)
        labels = list(range(1, int(SimpleITK.GetArrayViewFromImage(mask).max()) + 1))
        scores = mikan.Evaluator(mask, prediction).labels(labels).metrics(["dice", "hd95", "assd"])
        rows += [(int(label), {"class_dice_case": own["dice"]}) for label, own in scores.items()]
    return _means(rows)


def medpy(pairs: Pairs) -> Scores:
    from medpy.metric import binary

    rows = []
    for label, actual, predicted, spacing in _structures(pairs):
        scores = {
            "class_dice_case": binary.dc(predicted, actual),
            "class_hd95": binary.hd95(predicted, actual, spacing),
        }
        rows.append((label, scores | {"class_assd": binary.assd(predicted, actual, spacing)}))
    return _means(rows)


def deepmind(pairs: Pairs) -> Scores:
    import surface_distance as library

    rows = []
    for label, actual, predicted, spacing in _structures(pairs):
        distances = library.compute_surface_distances(actual, predicted, spacing)
        library.compute_robust_hausdorff(distances, 95)
        library.compute_average_surface_distance(distances)
        dice = library.compute_dice_coefficient(actual, predicted)
        overlap = library.compute_surface_dice_at_tolerance(distances, 2)
        rows.append((label, {"class_dice_case": dice, "class_nsd": overlap}))
    return _means(rows)


def _coco(dataset: Any, evaluation: Any, pairs: Pairs) -> Scores:
    ((masks, results),) = pairs
    truth = dataset(masks)
    scoring = evaluation(truth, truth.loadRes(results), "segm")
    scoring.evaluate()
    scoring.accumulate()
    scoring.summarize()
    return {"mask_ap": scoring.stats[0], "mask_ap50": scoring.stats[1], "mask_ar": scoring.stats[8]}


def pycocotools(pairs: Pairs) -> Scores:
    from pycocotools import coco, cocoeval

    return _coco(coco.COCO, cocoeval.COCOeval, pairs)


def faster_coco_eval(pairs: Pairs) -> Scores:
    import faster_coco_eval as library

    return _coco(library.COCO, library.COCOeval_faster, pairs)


def hotcoco(pairs: Pairs) -> Scores:
    import hotcoco as library

    return _coco(library.COCO, library.COCOeval, pairs)


def _anomaly_maps(pairs: Pairs) -> Iterator[tuple[Any, Any]]:
    import cv2
    import tifffile

    for mask, path in pairs:
        scores = tifffile.imread(path)
        yield scores, np.asarray(cv2.imread(mask, cv2.IMREAD_GRAYSCALE)) > 0 if mask else np.zeros(scores.shape, bool)


def scikit_learn(pairs: Pairs) -> Scores:
    """AUPRO is a ROC curve in which each pixel of a defect weighs one over the defect's area."""
    from scipy import ndimage
    from sklearn import metrics

    maps, masks = map(np.array, zip(*_anomaly_maps(pairs), strict=True))
    scores, actual = maps.ravel(), masks.ravel()
    precision, recall, _ = metrics.precision_recall_curve(actual, scores)
    regions = (ndimage.label(mask, np.ones((3, 3)))[0].ravel() for mask in masks)
    weights = np.concatenate([np.where(own > 0, 1 / np.bincount(own)[own], 1) for own in regions])
    fpr, pro, _ = metrics.roc_curve(actual, scores, sample_weight=weights, drop_intermediate=False)
    return {
        "auc_pooled": metrics.roc_auc_score(actual, scores),
        "ap_pooled": -np.sum(np.diff(recall) * precision[:-1]),
        "dice_pooled_max": np.max(2 * precision * recall / np.maximum(precision + recall, 1e-300)),
        "aupro": metrics.auc(np.append(fpr[fpr < 0.3], 0.3), np.append(pro[fpr < 0.3], np.interp(0.3, fpr, pro))) / 0.3,
        "image_auc": metrics.roc_auc_score(masks.any(axis=(1, 2)), maps.max(axis=(1, 2))),
    }


def adeval(pairs: Pairs) -> Scores:
    from adeval import EvalAccumulator

    accumulator = EvalAccumulator(-0.1, 1.5)  # It must be told the range.
    for scores, mask in _anomaly_maps(pairs):
        accumulator.add_anomap(scores, mask.view(np.uint8))
        accumulator.add_image(scores.max(), mask.any())
    summary = accumulator.summary()
    names = {"auc_pooled": "p_auroc", "ap_pooled": "p_aupr", "aupro": "p_aupro", "image_auc": "i_auroc"}
    return {key: summary[name] for key, name in names.items()}


JOBS: dict[str, Callable[[Pairs], Scores]] = {
    "mikan-rs": mikan,
    "MedPy": medpy,
    "surface-distance": deepmind,
    "pycocotools": pycocotools,
    "faster-coco-eval": faster_coco_eval,
    "hotcoco": hotcoco,
    "scikit-learn": scikit_learn,
    "adeval": adeval,
}

if __name__ == "__main__":
    given = json.load(sys.stdin)
    with redirect_stdout(sys.stderr):
        start = time.perf_counter()
        answer = {"scores": JOBS[sys.argv[1]](given), "seconds": time.perf_counter() - start}
    print("\n" + json.dumps(answer, default=float))  # Some of them print from native code.
