"""Classes and objects against plain loops, side by side, reading included.

Usage: python -m benchmarks.labels classes|objects MASKS PREDICTIONS [--copies N]
"""

import argparse
import math
import shutil
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from statistics import median

import cv2
import numpy as np
from PIL import Image

import evaluator
from benchmarks import common

_TURNS = 3


def classes_loop(pairs: list[list[str]]) -> float:
    """mIoU, with Pillow and bincount."""
    matrix = np.zeros(256 * 256, np.int64)
    for _, mask_path, map_path, _ in pairs:
        mask, prediction = (np.asarray(Image.open(path)) for path in (mask_path, map_path))
        matrix += np.bincount(256 * mask.ravel().astype(np.int64) + prediction.ravel(), minlength=len(matrix))
    square = matrix.reshape(256, 256)
    unions = square.sum(axis=0) + square.sum(axis=1) - square.diagonal()
    return float(np.mean(square.diagonal()[unions > 0] / unions[unions > 0]))


def _contour(pixels: np.ndarray) -> np.ndarray:
    padded = np.pad(pixels, ((0, 1), (0, 1)), mode="edge")
    return (pixels != padded[:-1, 1:]) | (pixels != padded[1:, :-1]) | (pixels != padded[1:, 1:])


def j_and_f(prediction: np.ndarray, mask: np.ndarray) -> float:
    union = np.count_nonzero(prediction | mask)
    region = np.count_nonzero(prediction & mask) / union if union else 1.0
    radius = math.ceil(0.008 * np.hypot(*mask.shape))
    disc = (np.hypot(*np.ogrid[-radius : radius + 1, -radius : radius + 1]) <= radius).astype(np.uint8)
    predicted, actual = _contour(prediction), _contour(mask)
    if not (predicted.any() and actual.any()):
        return float(region + (predicted.any() == actual.any())) / 2
    precision = cv2.dilate(actual.view(np.uint8), disc)[predicted].mean()
    recall = cv2.dilate(predicted.view(np.uint8), disc)[actual].mean()
    return float(region + (2 * precision * recall / (precision + recall) if precision + recall else 0)) / 2


def objects_loop(masks: Path, predictions: Path) -> float:
    """J&F, for each object and frame, with OpenCV's dilation."""
    by_object = []
    for clip in sorted(path for path in masks.iterdir() if path.is_dir()):
        frames = sorted(clip.glob("*.png"))
        objects = range(1, int(np.asarray(Image.open(frames[0])).max()) + 1)
        scores = []
        for frame in frames:
            mask, prediction = (np.asarray(Image.open(path)) for path in (frame, predictions / clip.name / frame.name))
            scores.append([j_and_f(prediction == number, mask == number) for number in objects])
        by_object += np.mean(scores, axis=0).tolist()
    return float(np.mean(by_object))


def side_by_side(what: str, ours: Callable[[], float], loop: Callable[[], float]) -> common.Comparison:
    gap = abs(ours() - loop())
    common.require_agreement(what, gap)
    turns = [(common.seconds(ours), common.seconds(loop)) for _ in range(_TURNS)]
    own, theirs = (median(times) for times in zip(*turns, strict=True))
    return common.Comparison(what, own, "a plain loop", theirs, gap)


def repeated(source: Path, target: Path, copies: int) -> Path:
    """Each file or clip of a folder so many times. The cache is off, so every copy is scored."""
    target.mkdir(parents=True)
    for copy, path in product(range(copies), source.iterdir()):
        (shutil.copytree if path.is_dir() else shutil.copy)(path, target / f"{copy}-{path.name}")
    return target


def both_repeated(folders: Sequence[Path], target: Path, copies: int) -> list[Path]:
    return [repeated(folder, target / side, copies) for folder, side in zip(folders, "ab", strict=True)]


def compare_classes(masks: Path, maps: Path) -> common.Comparison:
    pairs = [["", str(path), str(maps / path.name), ""] for path in masks.glob("*.png")]

    def ours() -> float:
        run = evaluator.evaluate(gt=masks / "{image}.png", preds=maps / "{image}.png", task="classes", cache=False)
        return run.summary().class_iou[0]

    return side_by_side(f"classes, {len(pairs):,} pairs", ours, lambda: classes_loop(pairs))


def compare_objects(masks: Path, maps: Path) -> common.Comparison:
    def ours() -> float:
        frames = "{group}/{image}.png"
        return (
            evaluator.evaluate(gt=masks / frames, preds=maps / frames, task="objects", cache=False)
            .summary()
            .davis_jf[0]
        )

    return side_by_side(
        f"objects, {len(list(masks.glob('*/*.png'))):,} frames", ours, lambda: objects_loop(masks, maps)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["classes", "objects"])
    parser.add_argument("folders", nargs=2, type=Path, help="the masks and the predictions")
    parser.add_argument("--copies", type=int, default=1)
    given = parser.parse_args()
    with common.scratch_folder() as scratch:
        compare = compare_classes if given.task == "classes" else compare_objects
        print(compare(*both_repeated(given.folders, scratch, given.copies)))


if __name__ == "__main__":
    main()
