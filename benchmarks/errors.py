"""The kinds of error and the objects on one core: the time for a pair, and that it follows the pixels.

Usage: python -m benchmarks.errors FOLDER [LARGE_FOLDER]
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from benchmarks import common, reference
from evaluator.metrics.mask import Mask
from evaluator.metrics.matching import object_terms
from evaluator.metrics.measure import Case
from evaluator.metrics.prediction import Prediction
from evaluator.metrics.records import Records
from evaluator.options import View
from evaluator.tasks.binary.measures import MEASURES

Pair = tuple[np.ndarray, np.ndarray]


def score(pair: Pair) -> None:
    """No work on the mask is shared here, as it would be between methods."""
    case = Case(Prediction(pair[0]), Mask(pair[1] > 128))
    MEASURES["errors"].record(case)
    objects = MEASURES["objects"]
    object_terms(Records.stack([objects.record(case)], objects.fields), View())


def with_specks(count: int) -> Pair:
    """A square object, and a grid of single pixels all over."""
    side = 3 * round(count**0.5)
    mask = np.zeros((side, side), np.uint8)
    mask[: side // 10, : side // 10] = 255
    values = mask.copy()
    values[::3, ::3] = 255
    return values, mask


def read(folder: Path) -> list[Pair]:
    return [reference.read_pair(*pair[1:3]) for pair in common.list_pairs(folder)[:500]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    cv2.setNumThreads(1)
    jobs = {folder.name: read(folder) for folder in parser.parse_args().folders}
    jobs |= {f"{count:,} specks": [with_specks(count)] * 5 for count in (10_000, 100_000, 1_000_000)}
    score(with_specks(100))  # loads the kernels
    print(f"{'':18}{'ms a pair':>10}{'ms a megapixel':>16}")
    for name, pairs in jobs.items():
        elapsed = sum(common.seconds(lambda pair=pair: score(pair)) for pair in pairs)  # type: ignore[misc]
        megapixels = sum(mask.size for _, mask in pairs) / 1e6
        print(f"{name:18}{1000 * elapsed / len(pairs):10.1f}{1000 * elapsed / megapixels:16.1f}", flush=True)


if __name__ == "__main__":
    main()
