"""What the benchmarks share: data, the references' environment, timing and reporting."""

import json
import os
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import platformdirs
import psutil

import evaluator
from evaluator import workspace
from evaluator.api.requests import make_recipe
from evaluator.inputs.layout.recipe import make_plan

REFERENCES = (
    "pysodmetrics==1.6.2", "medpy==0.5.2", "surface-distance==0.1", "mikan-rs==0.1.4", "nibabel", "pycocotools==2.0.11",
    "faster-coco-eval==1.8.1", "hotcoco==1.3.0", "scikit-learn", "tifffile", "adeval==1.1.0", "scipy",
)  # fmt: skip
COMMAND = (sys.executable, "-c", "from evaluator.cli import main; main()")


class Comparison(NamedTuple):
    work: str
    ours: float  # seconds
    peer: str
    theirs: float
    gap: float  # the largest difference of a score

    def __str__(self) -> str:
        ratio = f"{self.theirs / self.ours:.1f}×"
        return f"| {self.work} | {self.ours:.2f} | {self.peer} | {self.theirs:.2f} | {ratio} | {self.gap:.0e} |"


def reference_python() -> Path:
    """PySODMetrics pins NumPy and OpenCV, so it gets an environment of its own."""
    folder = Path(os.environ.get("REFERENCE_ENV") or platformdirs.user_cache_path("maskboard") / "references")
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if (
        not python.exists()
        or subprocess.run([python, "-c", "import py_sod_metrics, mikan, hotcoco"], check=False).returncode
    ):
        venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *REFERENCES], check=True)
    return python


def run_peer(job: str, pairs: list[list[str]]) -> tuple[float, dict[str, Any]]:
    return run_reference(job, pairs, "peers.py")


def run_ours(*sources: Any, **options: Any) -> tuple[float, dict[str, float]]:
    """Return the seconds from the files to the table with the kernels loaded, and the first row's scores."""

    def first_row() -> dict[str, float]:
        return evaluator.evaluate(*sources, cache=False, **options).summary().iloc[0].to_dict()

    scores = first_row()
    return seconds(first_row), scores


def run_reference(job: str, pairs: list[list[str]], script: str = "reference.py") -> tuple[float, dict[str, Any]]:
    command = [str(reference_python()), str(Path(__file__).with_name(script)), job]
    ended = subprocess.run(command, input=json.dumps(pairs), capture_output=True, text=True, check=False)
    if ended.returncode:
        sys.exit(ended.stderr)
    answer = json.loads(ended.stdout.splitlines()[-1])  # The peers print tables of their own.
    return answer["seconds"], answer["scores"]


def list_pairs(folder: Path) -> list[list[str]]:
    """[cell, mask, map, photo], image by image."""
    return [
        [f"{dataset.name}/{method}", mask.location, file.location, photo.location if photo else ""]
        for dataset in make_plan(make_recipe([folder])).datasets
        for row, (mask, photo) in enumerate(zip(dataset.masks, dataset.photos, strict=True))
        for method, files in dataset.predictions.items()
        if mask and (file := files[row])
    ]


def multiply(source: Path, target: Path, pairs: int) -> Path:
    """At least `pairs` distinct pairs, made by flipping and cropping a folder's."""
    originals = list_pairs(source)
    for copy in range(-(-pairs // len(originals))):
        for cell, mask, file, _ in originals:
            dataset, _, method = cell.partition("/")
            name = f"{Path(mask).stem}-{copy}.png"
            for path, out in (
                (mask, target / "gt" / dataset / name),
                (file, target / "pred" / method / dataset / name),
            ):
                if not out.exists():
                    pixels = np.asarray(cv2.imread(path, cv2.IMREAD_GRAYSCALE))[copy // 4 :]
                    out.parent.mkdir(parents=True, exist_ok=True)
                    flipped = pixels[:: -1 if copy & 1 else 1, :: -1 if copy & 2 else 1]
                    cv2.imwrite(str(out), flipped, [cv2.IMWRITE_PNG_COMPRESSION, 6])
    return target


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """With a workspace of its own, so that a benchmark neither reads nor fills the user's."""
    with tempfile.TemporaryDirectory() as name:
        os.environ["MASKBOARD_HOME"] = str(Path(name) / "home")
        yield Path(name)


def given_or_generated(folder: Path | None, scratch: Path) -> Path:
    return folder or multiply(workspace.SAMPLE_DATA, scratch / "generated", 1500)


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_memory(process: psutil.Process) -> int:
    """The most resident memory so far where the system keeps count of it, else the present."""
    status = Path(f"/proc/{process.pid}/status")
    if status.exists():
        return next(
            (1024 * int(line.split()[1]) for line in status.read_text().splitlines() if line.startswith("VmHWM")),
            0,
        )
    return int(getattr(process.memory_info(), "peak_wset", process.memory_info().rss))


def run_command(*arguments: object) -> tuple[float, float, dict[str, Any]]:
    """The seconds, peak gigabytes with its worker processes, and JSON of a whole `maskboard evaluate`."""
    with tempfile.TemporaryFile() as out:
        start, peak = time.perf_counter(), 0
        child = psutil.Popen(
            [*COMMAND, "evaluate", *map(str, arguments), "--no-cache", "--format=json"],
            stdout=out,
            stderr=subprocess.DEVNULL,
        )
        while child.poll() is None:
            with suppress(psutil.Error, OSError):  # A process may end meanwhile.
                peak = max(peak, sum(map(peak_memory, [child, *child.children(recursive=True)])))
            time.sleep(0.1)
        elapsed = time.perf_counter() - start
        out.seek(0)
        return elapsed, peak / 1e9, json.load(out)


def largest_gap(ours: Mapping[str, Mapping[str, float]], theirs: Mapping[str, Mapping[str, float]]) -> float:
    return float(
        np.max([abs(ours[cell][key] - value) for cell, scores in theirs.items() for key, value in scores.items()])
    )


def require_agreement(what: str, gap: float, tolerance: float = 1e-9) -> None:
    if not gap <= tolerance:
        sys.exit(f"{what}: the scores differ by {gap:.1e}, more than {tolerance:.0e}.")
