"""How the time for a curve figure grows with its methods.

Usage: python -m benchmarks.figures
"""

import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks import common
from evaluator import workspace

_COUNTS = (50, 100, 200)
_EXPORT = """
import sys, time, evaluator
folder, count = sys.argv[1], int(sys.argv[2])
run = evaluator.evaluate(folder + "/results", cache=False)
run.export(folder + "/first.pdf", method=run.methods[:2])  # loads Matplotlib
start = time.perf_counter()
run.export(folder + "/curves.pdf", method=run.methods[:count])
print(time.perf_counter() - start)
"""


def write_methods(folder: Path) -> None:
    shutil.copytree(workspace.SAMPLE_DATA / "gt", folder / "gt")
    originals = sorted((workspace.SAMPLE_DATA / "pred").iterdir())
    for index in range(max(_COUNTS)):
        shutil.copytree(originals[index % len(originals)], folder / "pred" / f"Method {index}")


def export_seconds(scratch: Path, count: int) -> float:
    command = [sys.executable, "-c", _EXPORT, str(scratch), str(count)]
    return float(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def main() -> None:
    with common.scratch_folder() as scratch:
        write_methods(scratch / "results")
        for count in _COUNTS:
            elapsed = export_seconds(scratch, count)
            print(f"{count} methods: {elapsed:.1f} s, {1000 * elapsed / count:.0f} ms a method")


if __name__ == "__main__":
    main()
