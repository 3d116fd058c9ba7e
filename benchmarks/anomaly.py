"""The five metrics of anomaly maps against other programs, with reading on both sides.

Usage: python -m benchmarks.anomaly FOLDER [--maps 500]
scikit-learn holds every pixel several times over, so it is measured on fewer maps.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
import tifffile

from benchmarks import common
from evaluator.api.requests import make_recipe
from evaluator.inputs.layout.recipe import make_plan

_MOST_SORTED = 48  # maps


def repeated(source: Path, target: Path, maps: int) -> list[list[str]]:
    """Write distinct maps, each a shifted and scaled copy of one of a category's. A normal one's mask is ""."""
    (dataset,) = make_plan(make_recipe([source])).datasets
    originals = list(zip(dataset.masks, next(iter(dataset.predictions.values())), strict=True))
    pairs = []
    for number in range(maps):
        mask, file = originals[number % len(originals)]
        assert mask and file
        kind = "good" if mask.part else "bad"
        of_map, of_mask = target / f"results/{kind}/{number}.tiff", target / f"ground_truth/{kind}/{number}.png"
        of_map.parent.mkdir(parents=True, exist_ok=True)
        shift = number // len(originals)
        tifffile.imwrite(of_map, np.roll(tifffile.imread(file.location), shift, 0) * np.float32(1 + number / 1e4))
        if kind == "bad":
            of_mask.parent.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(of_mask), np.roll(np.asarray(cv2.imread(mask.location, cv2.IMREAD_GRAYSCALE)), shift, 0))
        pairs.append([str(of_mask) if kind == "bad" else "", str(of_map)])
    return pairs


def compare(folder: Path, target: Path, maps: int, peer: str) -> common.Comparison:
    pairs = repeated(folder, target, maps)
    ours, scores = common.run_ours(target)
    theirs, expected = common.run_peer(peer, pairs)
    gap = common.largest_gap({"": scores}, {"": expected})
    if peer == "scikit-learn":  # adeval has only 1,000 thresholds, so it is no reference.
        common.require_agreement(peer, gap, 1e-4)
    return common.Comparison(f"{maps:,} anomaly maps", ours, peer, theirs, gap)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--maps", type=int, default=500)
    arguments = parser.parse_args()
    with common.scratch_folder() as scratch:
        for peer, maps in (("scikit-learn", min(arguments.maps, _MOST_SORTED)), ("adeval", arguments.maps)):
            print(compare(arguments.folder, scratch / peer, maps, peer))
            print(f"The whole command peaks at {common.run_command(scratch / peer)[1]:.2f} GB.")


if __name__ == "__main__":
    main()
