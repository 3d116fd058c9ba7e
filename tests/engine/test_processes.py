"""Real processes that are killed midway: the command, and a Dask worker."""

import errno
import subprocess

import dask
import psutil
import pytest
from distributed import Client, LocalCluster

import evaluator
from evaluator.api.requests import make_recipe
from evaluator.engine.progress import Monitor
from evaluator.engine.scoring import Resources, Scoring
from evaluator.storage import store, trash
from tests.support import COMMAND, assert_same_scores, wait_until, write_benchmark

# Kills its own process, as `kill -9` does, once it has made some atomic writes.
DYING = """
import os, sys, psutil
from evaluator.cli import main
left, real = int(sys.argv.pop(1)), os.fsync
def fsync(descriptor):
    global left
    left -= 1
    real(descriptor) if left >= 0 else psutil.Process().kill()
os.fsync = fsync
main()
"""


@pytest.mark.parametrize("writes", [1, 4, 8])
def test_a_kill_while_writing_leaves_earlier_runs_whole(tmp_path, cli, writes):
    earlier = evaluator.evaluate(write_benchmark(tmp_path))
    assert subprocess.run([COMMAND[0], "-c", DYING, str(writes), "evaluate", tmp_path], capture_output=True).returncode
    assert_same_scores(evaluator.load_run(earlier.id), earlier)
    others = [info for info in store.list_runs() if info.id != earlier.id]
    assert [info.state for info in others] == ["interrupted"] * (writes > 1)
    for info in others:
        assert cli("resume", info.id)[0] == 0
        assert_same_scores(evaluator.load_run(info.id), earlier)


def test_two_commands_share_a_workspace(tmp_path):
    write_benchmark(tmp_path, images=30)
    children = [subprocess.Popen([*COMMAND, "evaluate", tmp_path], stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [child.wait(300) for child in children] == [0, 0]
    assert sorted(info.manifest.reused for info in store.list_runs()) == [0, 60]


def test_a_cluster_gives_identical_results_also_when_a_worker_dies(tmp_path, cli):
    tree = write_benchmark(tmp_path, images=150)
    (tree / "pred/A/One/0007.png").write_bytes(b"")
    local = evaluator.evaluate(tree, cache=False, metrics="hd95")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(**options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster,
        Client(cluster) as client,
    ):
        assert cli("evaluate", tree, "--metrics=hd95", "--no-cache", "--scheduler", cluster.scheduler_address)[0] == 0
        assert_same_scores(evaluator.load_run("latest"), local)
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

        victim = psutil.Process(cluster.workers[0].pid)
        waiting = [victim]
        monitor = Monitor(lambda progress: progress.done > 60 and waiting and waiting.pop().kill())
        run = Scoring.new(make_recipe([tree], metrics="hd95")).run(Resources(client=client), monitor)
        wait_until(lambda: not victim.is_running())
        assert_same_scores(evaluator.load_run(run.id), local)
        assert evaluator.load_run(run.id).problems == local.problems
        assert_same_scores(evaluator.evaluate(tree, metrics="hd95", client=client), local)


def test_a_lost_scheduler_is_named_and_the_run_resumes(tmp_path, cli):
    tree = write_benchmark(tmp_path, images=150)
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "3s"}),  # Closing waits this long for the scheduler.
        LocalCluster(**options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster,
        Client(cluster.scheduler_address, timeout=3) as client,
    ):
        waiting = [cluster.scheduler]

        def close_midway(progress):
            if progress.done > 20 and waiting:
                cluster.sync(waiting.pop().close)

        with pytest.raises(evaluator.MaskboardError, match="connection to the Dask scheduler was lost"):
            Scoring.new(make_recipe([tree])).run(Resources(client=client), Monitor(close_midway))
    assert cli("resume", "latest")[0] == 0
    assert_same_scores(evaluator.load_run("latest"), evaluator.evaluate(tree, cache=False))


@pytest.mark.parametrize("cause", ["ENOSYS", "ENOLCK", "EOPNOTSUPP"])
def test_a_file_system_without_locks_works(tmp_path, monkeypatch, cause):
    def refuse(*_):
        raise OSError(getattr(errno, cause), "no locks here")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    run = evaluator.evaluate(write_benchmark(tmp_path))
    claim = store.claim(run.id)
    assert store.is_claimed(run.id)
    claim.release()
    trash.delete(run.id)
    assert store.list_runs() == []
