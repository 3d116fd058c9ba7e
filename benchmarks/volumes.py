"""Dice, HD95 and ASSD of volumes against other programs, and the memory of one large case.

Usage: python -m benchmarks.volumes FOLDER [--copies N] [--slow], where FOLDER has gt/ and pred/.
"""

import argparse
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import nibabel
import numpy as np

from benchmarks import common

LARGE = 500  # slices


def copied(folder: Path, target: Path, copies: int) -> list[list[str]]:
    pairs = []
    for copy in range(copies):
        for mask in sorted((folder / "gt").iterdir()):
            pairs.append([str(target / side / f"{copy}-{mask.name}") for side in ("gt", "pred")])
            for side, path in zip(("gt", "pred"), pairs[-1], strict=True):
                (target / side).mkdir(parents=True, exist_ok=True)
                shutil.copy(folder / side / mask.name, path)
    return pairs


def one_large_case(pair: list[str], target: Path) -> Path:
    """Return a folder with the pair stretched to `LARGE` slices."""
    for side, path in zip(("gt", "pred"), pair, strict=True):
        image: Any = nibabel.load(path)
        voxels = np.asanyarray(image.dataobj)[..., np.arange(LARGE) * image.shape[2] // LARGE]
        (target / side).mkdir(parents=True)
        nibabel.save(nibabel.Nifti1Image(voxels, image.affine), target / side / "large.nii.gz")
    return target


def compare(folder: Path, target: Path, copies: int, peers: Iterable[str]) -> Iterator[common.Comparison]:
    """A peer takes one case after the other, so it is timed on one copy and multiplied."""
    pairs = copied(folder, target, copies)
    ours, scores = common.run_ours(target)
    for peer in peers:
        theirs, expected = common.run_peer(peer, pairs[: len(pairs) // copies])
        gap = common.largest_gap({"": scores}, {"": expected})
        common.require_agreement(peer, gap, 1e-6)
        yield common.Comparison(f"volumes, {len(pairs)} chest CTs", ours, peer, theirs * copies, gap)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--copies", type=int, default=4)
    parser.add_argument("--slow", action="store_true", help="MedPy too, on one case; it takes minutes.")
    arguments = parser.parse_args()
    with common.scratch_folder() as scratch:
        peers = ("mikan-rs", "surface-distance")
        print(*compare(arguments.folder, scratch / "copies", arguments.copies, peers), sep="\n")
        pairs = copied(arguments.folder, scratch / "once", 1)
        if arguments.slow:
            print(f"MedPy: {common.run_peer('MedPy', pairs[:1])[0]:.0f} s a case")
        _, gigabytes, _ = common.run_command(one_large_case(pairs[0], scratch / "large"), "--workers=1")
        print(f"one case of {LARGE} slices, as a whole command: {gigabytes:.2f} GB")


if __name__ == "__main__":
    main()
