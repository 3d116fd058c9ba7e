"""`FmeasureV2.step` and each extra metric against its reference, on one core, one pair at a time.

Usage: python -m benchmarks.extras [FOLDER] [--pairs N]
No work on a mask is shared between methods here, so a real run gains more.
"""

import argparse
import os
import time
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import psutil
from threadpoolctl import threadpool_limits

import evaluator
from benchmarks import common, reference
from evaluator import workspace
from evaluator.metrics.mask import Mask
from evaluator.metrics.measure import Case
from evaluator.metrics.prediction import Prediction
from evaluator.metrics.size_invariant import object_boxes
from evaluator.tasks.binary.measures import MEASURES

# Where the reference computes in float16 or float32, its own precision is the tolerance.
TOLERANCES = {"msiou": 1e-3, "context": 1e-6, "context_camouflage": 1e-6}
METERS = ("step", "si", "msiou", "hce", "context", "context_camouflage")
SLOWEST_PAIRS = {"msiou": 12}


def ours(job: str, arrays: list[tuple[Any, ...]]) -> float:
    """Seconds for the same work as the reference's."""
    start = time.perf_counter()
    if job in METERS:
        reference.with_meters(evaluator, job, arrays)
    else:
        for values, mask, _ in arrays:
            MEASURES[job].record(Case(Prediction(values), Mask(mask > 128)))
    return time.perf_counter() - start


def suits_the_references(pair: list[str]) -> bool:
    """They give NaN or crash on an empty mask or map, and on an object whose box is the whole image."""
    values, mask = reference.read_pair(*pair[1:3])
    covered = np.zeros(mask.shape, np.bool_)
    for top, bottom, left, right in object_boxes(Mask(mask > 128)):
        covered[top:bottom, left:right] = True
    return bool(np.ptp(values) and covered.any() and not covered.all())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=workspace.SAMPLE_DATA, help="with photos")
    parser.add_argument("--pairs", type=int, default=100)
    arguments = parser.parse_args()
    if hasattr(psutil.Process, "cpu_affinity"):  # The reference inherits it.
        psutil.Process().cpu_affinity(psutil.Process().cpu_affinity()[:1])
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    cv2.setNumThreads(1)
    usable = list(filter(suits_the_references, common.list_pairs(arguments.folder)))
    print(f"{'':20}{'pairs':>6}{'ours, ms':>10}{'theirs, ms':>12}{'ratio':>8}{'difference':>12}")
    for job in (*METERS, *reference.PER_IMAGE):
        count = min(arguments.pairs, SLOWEST_PAIRS.get(job, len(usable)))
        pairs = [usable[index] for index in np.random.default_rng(0).permutation(len(usable))[:count]]
        arrays = reference.load_arrays(pairs)
        with threadpool_limits(1):
            ours(job, arrays)  # loads the kernels
            elapsed = ours(job, arrays)
        their_elapsed, theirs = common.run_reference(job, pairs)
        keys = list(theirs[""])
        rows = [evaluator.score(values, mask, metrics=keys, image=photo) for values, mask, photo in arrays]
        # A best point belongs to the dataset, so those keys come from the meters.
        scores = reference.with_meters(evaluator, job, arrays) if job in METERS else {}
        scores |= {
            key: float(np.mean([row[key] for row in rows])) for key in keys if not key.endswith(("_max", "_min"))
        }
        gap = common.largest_gap({"": scores}, theirs)
        times = f"{1000 * elapsed / count:10.2f}{1000 * their_elapsed / count:12.2f}"
        print(f"{job:20}{count:6}{times}{their_elapsed / elapsed:7.1f}×{gap:12.1e}", flush=True)
        common.require_agreement(job, gap, TOLERANCES.get(job, 1e-9))


if __name__ == "__main__":
    main()
