"""The share of a large job's work that more cores would not speed up.

Usage: python -m benchmarks.serial [FOLDER] [--pairs N]

Any worker process can score a unit; all else is the parent's. So this takes the parent's processor time outside
`score_unit`, over that of all processes. A first run loads the libraries and kernels, and is not counted.
"""

import argparse
import gc
import time
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import psutil

import evaluator
from benchmarks import common
from evaluator.engine.progress import Progress
from evaluator.engine.units import Unit, UnitResult, score_unit

_WORKERS = 8  # whatever the cores, so that most units are sent to a process, as on a large machine


class Seconds(NamedTuple):
    alone: float  # listing and pairing before the first unit, and writing after the last
    beside_the_workers: float  # sending units and taking their results
    total: float


def seconds_of_children() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def measure(folder: Path) -> Seconds:
    """The folder has one dataset, so nothing is written between two units."""
    scoring = []
    moments = []

    def timed(unit: Unit) -> UnitResult:
        start = time.thread_time()
        result = score_unit(unit)
        scoring.append(time.thread_time() - start)
        return result

    def note_ends(progress: Progress) -> None:
        if progress.total and progress.done in (0, progress.total):
            moments.append(time.process_time())

    gc.freeze()  # as the command does once it has loaded its libraries
    parent_before = time.process_time()
    children_before = seconds_of_children()
    with patch("evaluator.engine.scoring.score_unit", timed):
        evaluator.evaluate(folder, cache=False, workers=_WORKERS, progress=note_ends)
    parent = time.process_time() - parent_before
    while_scoring = moments[-1] - moments[0]
    children = seconds_of_children() - children_before
    return Seconds(parent - while_scoring, while_scoring - sum(scoring), parent + children)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--pairs", type=int, default=15_000)
    given = parser.parse_args()
    with common.scratch_folder() as scratch:
        folder = common.multiply(common.given_or_generated(given.folder, scratch), scratch / "many", given.pairs)
        measure(folder)
        seconds = measure(folder)
    print(f"of {seconds.total:.1f} processor seconds")
    print(f"  {seconds.alone / seconds.total:.1%} run while all workers wait")
    print(f"  {seconds.beside_the_workers / seconds.total:.1%} run beside them, but in the parent only")


if __name__ == "__main__":
    main()
