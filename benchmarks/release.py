"""This version against another, taking turns: the whole command, and scoring with the kernels loaded.

Usage: python -m benchmarks.release PYTHON FOLDER [--turns N]

PYTHON is the interpreter of an environment in which the other version is installed.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import common

_LOADED = """
import sys, time, evaluator
for _ in range(2):
    start = time.perf_counter()
    evaluator.evaluate(sys.argv[1], cache=False).summary()
print(time.perf_counter() - start)
"""


class Turn(NamedTuple):
    whole_command: float
    kernels_loaded: float
    scores: dict[str, dict[str, float]]


def take_turn(python: str, folder: Path) -> Turn:
    def output(*arguments: str) -> str:
        # -P keeps this checkout from standing in for the other version.
        return subprocess.run([python, "-P", *arguments], capture_output=True, text=True, check=True).stdout

    start = time.perf_counter()
    printed = json.loads(output(*common.COMMAND[1:], "evaluate", str(folder), "--no-cache", "--format=json"))
    whole_command = time.perf_counter() - start
    scores = {f"{row['dataset']}/{row['method']}": row["metrics"] for row in printed["results"]}
    return Turn(whole_command, float(output("-c", _LOADED, str(folder))), scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--turns", type=int, default=3)
    given = parser.parse_args()
    with common.scratch_folder():
        turns = [[take_turn(one, given.folder) for one in (sys.executable, given.python)] for _ in range(given.turns)]
    ours, theirs = zip(*turns, strict=True)
    common.require_agreement("the other version", common.largest_gap(ours[0].scores, theirs[0].scores))
    for work in ("whole_command", "kernels_loaded"):
        own, other = (median(getattr(turn, work) for turn in side) for side in (ours, theirs))
        print(f"{work.replace('_', ' '):16}ours {own:.2f} s, the other {other:.2f} s: {other / own:.2f}×")


if __name__ == "__main__":
    main()
