"""The share of a large job's work that more cores would not speed up.

Usage: python -m benchmarks.serial [FOLDER] [--pairs N] [--turns N]

This takes the parent's processor time over that of all processes, less what any number of cores can share: units,
which any worker process can score, and the sweeps and compression of the cells, which run on threads without the GIL.
A first run loads the libraries and kernels, and is not counted. The turn with the median share is shown.
"""

import argparse
import gc
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import psutil
import pyarrow.parquet as pq

import evaluator
from benchmarks import common
from evaluator.engine.progress import Progress
from evaluator.engine.units import score_unit
from evaluator.inputs.layout.detection.series import mask_tag
from evaluator.inputs.names import split_extension
from evaluator.metrics.formulas import Formula

_WORKERS = 8  # whatever the cores, so that most units are sent to a process, as on a large machine


class Seconds(NamedTuple):
    alone: float  # listing and pairing before the first unit, and writing after the last
    beside_the_workers: float  # sending units and taking their results
    total: float

    @property
    def serial_share(self) -> float:
        return (self.alone + self.beside_the_workers) / self.total


def seconds_of_children() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def timed(function: Callable[..., Any], seconds: list[float]) -> Callable[..., Any]:
    def timing(*arguments: Any, **options: Any) -> Any:
        start = time.thread_time()
        result = function(*arguments, **options)
        seconds.append(time.thread_time() - start)
        return result

    return timing


def measure(folder: Path) -> Seconds:
    """The folder has one dataset, so nothing is written between two units."""
    scoring: list[float] = []
    writing: list[float] = []
    moments = []

    def note_ends(progress: Progress) -> None:
        if progress.total and progress.done in (0, progress.total):
            moments.append(time.process_time())

    gc.freeze()  # as the command does once it has loaded its libraries
    # No name may be known from an earlier turn.
    split_extension.cache_clear()
    mask_tag.cache_clear()
    parent_before = time.process_time()
    children_before = seconds_of_children()
    with (
        patch("evaluator.engine.scoring.score_unit", timed(score_unit, scoring)),
        patch.object(Formula, "sweep", timed(Formula.sweep, writing)),
        patch.object(pq, "write_table", timed(pq.write_table, writing)),
    ):
        evaluator.evaluate(folder, cache=False, workers=_WORKERS, progress=note_ends)
    parent = time.process_time() - parent_before
    while_scoring = moments[-1] - moments[0]
    children = seconds_of_children() - children_before
    return Seconds(parent - while_scoring - sum(writing), while_scoring - sum(scoring), parent + children)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--pairs", type=int, default=15_000)
    parser.add_argument("--turns", type=int, default=5)
    given = parser.parse_args()
    with common.scratch_folder() as scratch:
        folder = common.multiply(common.given_or_generated(given.folder, scratch), scratch / "many", given.pairs)
        measure(folder)
        turns = sorted((measure(folder) for _ in range(given.turns)), key=lambda turn: turn.serial_share)
    seconds = turns[len(turns) // 2]
    spread = f"from {turns[0].serial_share:.1%} to {turns[-1].serial_share:.1%}"
    print(f"{seconds.serial_share:.1%} of {seconds.total:.1f} processor seconds ({spread})")
    print(f"  {seconds.alone / seconds.total:.1%} run while all workers wait")
    print(f"  {seconds.beside_the_workers / seconds.total:.1%} run beside them, but in the parent only")


if __name__ == "__main__":
    main()
