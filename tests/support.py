"""Small benchmarks for tests to write."""

import gc
import io
import os
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = ROOT / "docs" / "samples"
COMMAND = [sys.executable, "-c", "from evaluator.cli import main; main()"]
STREAMLIT_RUN = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true"]
NOBODY = 65534  # another account
as_root = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="it takes root on Linux to act as another account"
)
AWKWARD_NAMES = ["__a__", "$x$", "0001", "a_b%c&d#{e}", "方法一", "=1+1", "it's [x](y) -- z"]
if os.name != "nt":  # Windows forbids these in file names.
    AWKWARD_NAMES += ['<b>"q"<i>', ":smile: *a*"]


def make_mask(seed, shape=(40, 48)):
    random = np.random.default_rng(seed)
    field = cv2.resize(random.random((5, 5)), shape[::-1], interpolation=cv2.INTER_CUBIC)
    return (field > np.quantile(field, random.uniform(0.55, 0.9))) * np.uint8(255)


def make_map(mask, seed, noise=0.25):
    random = np.random.default_rng(seed)
    x = cv2.GaussianBlur(mask / 255, (0, 0), 2) * 0.7 + 0.15 + random.normal(0, noise, mask.shape)
    return (np.clip(x, 0.02, 0.97) * 255).astype(np.uint8)


def make_photo(mask, seed):
    noise = np.random.default_rng(seed).integers(0, 120, (*mask.shape, 3))
    return (noise + np.where(mask[..., None] > 0, [130, 20, 20], [10, 110, 40])).astype(np.uint8)


def encoded(image, file_format="PNG", **options):
    stream = io.BytesIO()
    if file_format == "NPY":
        np.save(stream, image)
    else:
        (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(stream, file_format, **options)
    return stream.getvalue()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    file_format = "JPEG" if path.suffix == ".jpg" else "PNG"
    path.write_bytes(content if isinstance(content, bytes) else encoded(content, file_format))
    return path


def write_benchmark(
    root,
    mask="gt/{d}/{x}.png",
    pred="pred/{m}/{d}/{x}.png",
    photo=None,
    datasets=("One",),
    methods=("A", "B"),
    clips=("",),
    images=3,
    shape=(40, 48),
):
    """The same pixels whatever the patterns. Frames are named alike in every dataset and clip."""
    for d, c, x in np.ndindex(len(datasets), len(clips), images):
        seed = 10_000 * d + 1000 * c + x
        names, pixels = (
            {"d": datasets[d], "c": clips[c], "x": f"{x + 1:04}", "n": x + 1},
            make_mask(seed, shape),
        )
        write(root / mask.format(**names), pixels)
        if photo:
            write(root / photo.format(**names), make_photo(pixels, seed))
        for m, method in enumerate(methods):
            write(root / pred.format(m=method, **names), make_map(pixels, [seed, m], 0.15 + 0.1 * m))
    return root


def zipped(folder, target, rename=lambda name: name, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(target, "w", compression) as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file():
                archive.writestr(rename(path.relative_to(folder).as_posix()), path.read_bytes())
    return target


def numbers(run, **options):
    return run.summary(**options).drop(columns=["dataset", "method"]).to_numpy(float)


def assert_same_scores(run, expected):
    np.testing.assert_array_equal(numbers(run), numbers(expected))


def kinds(run):
    return sorted(problem.kind for problem in run.problems)


@contextmanager
def without_collecting():
    """What only Python's collector would free then stays, and a test can see it."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def lacks(what):
    """Skip a test for want of something that CI installs. In CI it fails instead."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


def need(program):
    return shutil.which(program) or lacks(f"{program} is not on PATH")


def need_tex_file(name):
    if subprocess.run([need("kpsewhich"), name], capture_output=True).returncode:
        lacks(f"TeX lacks {name}")


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result
