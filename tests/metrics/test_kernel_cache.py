"""Trouble with Numba's cache costs time, and never a job."""

import subprocess
import sys

import pytest

PROGRAM = """
import errno, os, sys
from numba.core import event
from evaluator.metrics.jit import kernel

def refuse(*_):
    raise OSError(errno.ENOSPC, "No space left on device")

@kernel
def add(a, b):
    return a + b

if sys.argv[1:]:
    os.replace = refuse
with event.install_recorder("numba:compile") as compilations:
    print(add(1, 2), "compiled" if compilations.buffer else "loaded")
"""


@pytest.fixture
def run(tmp_path):
    script = tmp_path / "adding.py"
    script.write_text(PROGRAM)
    return lambda *flags: subprocess.check_output([sys.executable, script, *flags], text=True).strip()


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_cache_is_rebuilt(tmp_path, run, ending):
    assert run() == "3 compiled"
    (cached,) = tmp_path.rglob(f"*.{ending}")
    cached.write_bytes(cached.read_bytes()[:40])
    assert [run(), run(), run()] == ["3 compiled", "3 compiled", "3 loaded"]


def test_a_cache_that_cannot_be_written_stops_nothing(run):
    assert run("with a full disk") == "3 compiled"
