"""Worker processes, and work that runs out of memory."""

import json
import os
import subprocess
import sys

import cv2
import numpy as np
import psutil
import pytest

import evaluator
from evaluator.engine import executors, units, worker
from evaluator.engine.executors import JobSize, processes_for
from tests.support import assert_same_scores, make_mask, wait_until, write, write_benchmark

# It has no main guard, and takes every job for a large one.
SCRIPT = """
import json, multiprocessing, sys
import psutil
import evaluator
from evaluator.engine import executors
multiprocessing.set_start_method("spawn")
executors._PAIRS_FOR_PROCESSES = 1
out = sys.stdout
sys.stdout = sys.stderr = None
def watch(progress):
    if progress.done:
        workers = [child for child in psutil.Process().children() if "LokyProcess" in " ".join(child.cmdline())]
        print(json.dumps([worker.pid for worker in workers]), file=out, flush=True)
        psutil.Process().kill()
evaluator.evaluate(sys.argv[1], workers=2, progress=watch)
"""


@pytest.fixture
def tree(tmp_path):
    return write_benchmark(tmp_path / "tree", images=12)


@pytest.fixture
def in_processes(monkeypatch):
    monkeypatch.setattr(executors, "_PAIRS_FOR_PROCESSES", 1)
    monkeypatch.setattr(executors, "_MOST_PAIRS_A_BATCH", 6)


def test_processes_give_the_same_scores_and_fill_the_cache(tree, in_processes, monkeypatch):
    expected = evaluator.evaluate(tree, workers=1, cache=False)
    with monkeypatch.context() as patch:
        patch.delattr(units, "_score_map")  # Nothing can be scored in this process.
        assert_same_scores(evaluator.evaluate(tree, workers=2), expected)
        assert evaluator.evaluate(tree, workers=1)._opened.reused_pairs == 24


def test_workers_start_without_a_main_guard_or_streams_and_end_with_their_parent(tmp_path, tree):
    script = write(tmp_path / "script.py", SCRIPT.encode())
    pids = json.loads(subprocess.run([sys.executable, script, tree], stdout=subprocess.PIPE, timeout=300).stdout)

    def is_gone(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert len(pids) == 2
    wait_until(lambda: all(map(is_gone, pids)), seconds=20)


def test_processes_are_for_large_jobs_and_as_many_as_memory_allows():
    assert processes_for(JobSize(pairs=100, pixels_a_pair=150_000), 2, False) is None
    assert processes_for(JobSize(pairs=10_000, pixels_a_pair=150_000), 1, False) is None
    assert processes_for(JobSize(pairs=100, pixels_a_pair=30_000_000), 16, False).workers == 2


def die_on_one_map(batch, uses_cache):
    """As when the system ends a process for the memory that it takes."""
    if any(one.file.shown == "pred/B/One/0005.png" for unit in batch for one in unit.maps):
        os._exit(9)
    return list(map(units.score_unit, batch))


def test_a_map_that_kills_its_worker_is_named_and_the_rest_is_scored(tree, in_processes, monkeypatch):
    monkeypatch.setattr(worker, "score_batch", die_on_one_map)
    run = evaluator.evaluate(tree, workers=2)
    assert [(problem.kind, problem.path) for problem in run.problems] == [("unreadable", "pred/B/One/0005.png")]
    (tree / "pred/B/One/0005.png").unlink()
    assert_same_scores(run, evaluator.evaluate(tree, workers=1))


def exhaust_opencv():
    cv2.resize(np.zeros((1, 1, 4)), (1 << 28, 1 << 28))


def exhaust_python():
    raise MemoryError


@pytest.mark.parametrize("exhaust", [exhaust_python, exhaust_opencv])
@pytest.mark.parametrize(("failures", "unreadable"), [(1, []), (99, ["gt/One/0005.png"])])
def test_work_that_runs_out_of_memory_is_tried_again_alone(tree, monkeypatch, exhaust, failures, unreadable):
    real, left = units._read_region, [failures]
    shape = (41, 48)
    write(tree / "gt/One/0005.png", make_mask(4, shape))

    def read_region(file, mask):
        if mask.pixels.shape == shape and left[0]:
            left[0] -= 1
            exhaust()
        return real(file, mask)

    monkeypatch.setattr(units, "_read_region", read_region)
    run = evaluator.evaluate(tree)
    assert [problem.path for problem in run.problems if "out of memory" in problem.message] == unreadable
    assert run.summary().n.tolist() == [12 - len(unreadable)] * 2
