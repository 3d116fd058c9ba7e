import os
import subprocess
import sys
import threading

import pytest

import evaluator
from evaluator.api.requests import make_recipe
from evaluator.engine import budget, units
from evaluator.engine.jobs import Jobs
from evaluator.engine.progress import Monitor
from evaluator.engine.scoring import WAITING, Resources, Scoring, taking_turn
from evaluator.errors import Cancelled, StorageError
from evaluator.storage import store, trash
from tests.support import assert_same_scores, wait_until, write_benchmark


@pytest.fixture
def tree(tmp_path):
    return write_benchmark(tmp_path, images=80)


def test_the_number_of_workers_changes_no_number(tree):
    assert_same_scores(*(evaluator.evaluate(tree, workers=workers, cache=False) for workers in (1, 7)))


def test_a_cancelled_run_resumes_where_it_stopped(tree):
    monitor = Monitor(lambda progress: progress.done >= 20 and monitor.cancel())
    scoring = Scoring.new(make_recipe([tree]))
    with pytest.raises(Cancelled):
        scoring.run(Resources(workers=1), monitor)
    assert store.describe(scoring.id).state == "cancelled"
    resumed = Scoring.resume(scoring.id).run(Resources(), Monitor())
    assert 20 <= resumed.manifest.reused < 160
    assert_same_scores(evaluator.load_run(scoring.id), evaluator.evaluate(tree, cache=False))


def test_jobs_queue_and_a_waiting_one_can_be_cancelled(tree):
    jobs = Jobs()
    with taking_turn(Monitor()):
        first, second, third = (jobs.start(Scoring.new(make_recipe([tree])), Resources()) for _ in range(3))
        wait_until(lambda: all(job.monitor.progress.stage == WAITING for job in (first, second, third)))
        with pytest.raises(StorageError, match="being scored"):
            trash.delete(first.run_id)
        second.monitor.cancel()
        assert second.finished.wait(60) and not first.finished.is_set()
    assert third.finished.wait(120) and first.finished.is_set()
    assert [store.describe(job.run_id).state for job in (first, second, third)] == [
        "complete",
        "cancelled",
        "complete",
    ]
    assert store.open_run(third.run_id).manifest.reused == 160  # It ran after the first.


def test_a_fault_in_a_worker_is_never_swallowed(tree, monkeypatch):
    monkeypatch.setattr("evaluator.tasks.binary.task.as_prediction", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        evaluator.evaluate(tree)
    assert [info.state for info in store.list_runs()] == ["interrupted"]


def test_more_workers_hold_no_more_large_images(tree, monkeypatch):
    monkeypatch.setattr(budget, "MASKS", budget.PixelBudget(2 * 40 * 48))
    inside, peak, lock, real = set(), [0], threading.Lock(), units._score_map

    def watched(*arguments):
        with lock:
            inside.add(threading.get_ident())
            peak[0] = max(peak[0], len(inside))
        try:
            return real(*arguments)
        finally:
            inside.discard(threading.get_ident())

    monkeypatch.setattr(units, "_score_map", watched)
    evaluator.evaluate(tree, workers=12, cache=False)
    assert 1 <= peak[0] <= 2


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="this system has no CPU affinity")
def test_workers_default_to_the_cores_that_the_process_may_use():
    program = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
        "from evaluator.engine.executors import default_workers; print(default_workers())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1\n"
