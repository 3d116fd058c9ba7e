"""Each task as a whole command at the table's size, on a Dask cluster, and at ten times that size.

Usage: python -m benchmarks.growth DATA [TASK...], with DATA as for benchmarks.table. The anomaly maps take 16 GB.
"""

import argparse
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from distributed import LocalCluster

from benchmarks import anomaly, common, instances, labels, table, volumes


def _saliency(data: Path, target: Path, times: int) -> Sequence[object]:
    return [common.multiply(data / "sod300", target, 1500 * times)]


def _classes(data: Path, target: Path, times: int) -> Sequence[object]:
    masks, maps = labels.both_repeated([data / folder for folder in table.GRAPES], target, 10 * times)
    return ["--gt", masks, "--pred", maps, "--task=classes"]


def _objects(data: Path, target: Path, times: int) -> Sequence[object]:
    masks, maps = labels.both_repeated([data / folder for folder in table.CLIPS], target, 2 * times)
    frames = "{group}/{image}.png"
    return ["--gt", masks / frames, "--pred", maps / frames, "--task=objects"]


def _volumes(data: Path, target: Path, times: int) -> Sequence[object]:
    volumes.copied(data / "segthor3", target, 4 * times)
    return [target]


def _instances(data: Path, target: Path, times: int) -> Sequence[object]:
    instances.repeated(data / table.COCO_MASKS, data / table.COCO_RESULTS, target, 50 * times)
    return [target]


def _anomaly(data: Path, target: Path, times: int) -> Sequence[object]:
    anomaly.repeated(data / "bottle6", target, 500 * times)
    return [target]


# Each writes its files, and returns the command's arguments.
JOBS: dict[str, Callable[[Path, Path, int], Sequence[object]]] = {
    "saliency": _saliency,
    "classes": _classes,
    "objects": _objects,
    "volumes": _volumes,
    "instances": _instances,
    "anomaly": _anomaly,
}


def row(task: str, data: Path, scratch: Path) -> str:
    arguments = JOBS[task](data, scratch / "usual", 1)
    usual, usual_gigabytes, printed = common.run_command(*arguments)
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        on_dask, _, from_dask = common.run_command(*arguments, "--scheduler", cluster.scheduler_address)
    if [cell["metrics"] for cell in printed["results"]] != [cell["metrics"] for cell in from_dask["results"]]:
        sys.exit(f"{task}: Dask gives other scores.")
    large, large_gigabytes, _ = common.run_command(*JOBS[task](data, scratch / "large", 10))
    for folder in ("usual", "large"):
        shutil.rmtree(scratch / folder)
    return (
        f"| {task} | {usual:.1f} s, {usual_gigabytes:.2f} GB | {large:.1f} s, {large_gigabytes:.2f} GB "
        f"| {on_dask:.1f} s |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tasks", nargs="*", default=list(JOBS), help=", ".join(JOBS))
    arguments = parser.parse_args()
    with common.scratch_folder() as scratch:
        for task in arguments.tasks:
            print(row(task, arguments.data.resolve(), scratch), flush=True)


if __name__ == "__main__":
    main()
