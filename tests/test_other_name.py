"""`import maskboard`, also in a repository that has an `evaluator` of its own."""

import pickle
import subprocess
import sys

import pytest

import evaluator
import maskboard
from tests.support import write, write_benchmark

PROGRAM = """
import pickle, sys
import numpy as np
{first}
import maskboard
run = maskboard.evaluate("tree")
run.export("report.html")
from maskboard.sod_metrics import MAE
assert MAE is maskboard.MAE
meter = MAE()
meter.step(np.uint8([[0, 255]]), np.uint8([[0, 0]]))
import evaluator
assert evaluator.OWNER == "the repository"
sys.stdout.buffer.write(pickle.dumps((run.summary().s.tolist(), meter)))
"""


def test_both_names_give_the_same_objects():
    assert maskboard.__all__ == evaluator.__all__ == dir(maskboard)
    assert all(getattr(maskboard, name) is getattr(evaluator, name) for name in evaluator.__all__)


@pytest.mark.parametrize(("own_file", "first"), [("evaluator.py", ""), ("evaluator/__init__.py", "import evaluator")])
def test_a_repository_keeps_its_own_evaluator(tmp_path, own_file, first):
    write(tmp_path / own_file, b"OWNER = 'the repository'")
    script = write(tmp_path / "train.py", PROGRAM.format(first=first).encode())
    expected = evaluator.evaluate(write_benchmark(tmp_path / "tree"), cache=False).summary().s.tolist()
    scores, meter = pickle.loads(subprocess.check_output([sys.executable, script], cwd=tmp_path))
    assert scores == expected
    assert meter.get_results() == {"mae": 0.5}
