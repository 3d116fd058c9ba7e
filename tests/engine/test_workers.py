"""Worker processes. A script without a main guard uses them, and takes every job for a long one."""

import json
import subprocess
import sys

import psutil
import pytest

import evaluator
from tests.support import assert_same_scores, make_mask, wait_until, write, write_benchmark

SCRIPT = """
import json, multiprocessing, sys, time
import psutil
import evaluator
from evaluator.engine import dispatch, processes, units
multiprocessing.set_start_method("spawn")
started = processes.Processes("", 3, ["counts", "saliency"], False)
started.start()
while not started.are_ready:
    time.sleep(0.05)
on_threads = []
real = dispatch.Dispatch._on_a_thread
dispatch.Dispatch._on_a_thread = lambda self, unit: on_threads.append(unit.mask.shown) or real(self, unit)
workers = [child for child in psutil.Process().children() if "LokyProcess" in " ".join(child.cmdline())]
victims = workers[:1]
def watch(progress):
    if progress.done and victims and sys.argv[2] == "kill a worker":
        victims.pop().kill()
    if progress.done and sys.argv[2] == "die":
        print(json.dumps([worker.pid for worker in workers]), flush=True)
        psutil.Process().kill()
run = evaluator.evaluate(sys.argv[1], workers=3, progress=watch)
print(json.dumps([run.id, on_threads]))
"""


def run_script(tmp_path, what):
    script = write(tmp_path / "script.py", SCRIPT.encode())
    done = subprocess.run([sys.executable, script, tmp_path / "tree", what], stdout=subprocess.PIPE, timeout=300)
    return json.loads(done.stdout)


@pytest.fixture
def tree(tmp_path):
    return write_benchmark(tmp_path / "tree", images=60)


def test_processes_give_the_same_scores_fill_the_cache_and_leave_huge_images_to_threads(tmp_path, tree):
    huge = make_mask(0, (60, 60)).repeat(100, 0).repeat(100, 1)
    for folder in ("gt", "pred/A", "pred/B"):
        write(tree / folder / "One/0002.png", huge)
    run_id, on_threads = run_script(tmp_path, "finish")
    assert on_threads == ["gt/One/0002.png"]
    assert evaluator.evaluate(tree)._opened.reused_pairs == 120
    assert_same_scores(evaluator.load_run(run_id), evaluator.evaluate(tree, cache=False))


def test_threads_take_over_from_a_worker_that_dies(tmp_path, tree):
    run_id, on_threads = run_script(tmp_path, "kill a worker")
    assert on_threads
    assert_same_scores(evaluator.load_run(run_id), evaluator.evaluate(tree, cache=False))


def test_workers_end_with_their_parent(tmp_path, tree):
    pids = run_script(tmp_path, "die")

    def is_gone(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert len(pids) == 2
    wait_until(lambda: all(map(is_gone, pids)), seconds=20)


def test_a_job_of_many_pairs_starts_processes_by_itself(tmp_path):
    tree = write_benchmark(tmp_path, images=600, shape=(8, 8))
    script = "import sys, evaluator, psutil; print(evaluator.evaluate(sys.argv[1], workers=2).id); "
    script += "print(sum('LokyProcess' in ' '.join(child.cmdline()) for child in psutil.Process().children()))"
    run_id, started = subprocess.run([sys.executable, "-c", script, tree], stdout=subprocess.PIPE).stdout.split()
    assert started == b"1"
    assert_same_scores(evaluator.load_run(run_id.decode()), evaluator.evaluate(tree, cache=False, workers=1))


def test_a_small_job_starts_no_process(tree):
    before = set(psutil.Process().children())
    evaluator.evaluate(tree, workers=2)
    assert not [child for child in set(psutil.Process().children()) - before if "loky" in " ".join(child.cmdline())]
