"""A recorded run over several launches and processes, and with damage."""

import os
import pickle
import subprocess
import sys

import pytest

import evaluator
from evaluator.errors import InputError
from evaluator.storage import commits, launches
from tests.api.test_recorder import MASKS, NAMES, PROBABILITIES, as_files

GOOD, POOR = PROBABILITIES, PROBABILITIES**6
ALL = slice(None)


def train(steps, maps, recorder=None, rows=ALL, **options):
    recorder = recorder or evaluator.Recorder("exp", **options)
    for step in steps:
        recorder.add(maps[rows], MASKS[rows], NAMES[rows])
        recorder.commit(step)
    return recorder


def history(dataset="val", **view):
    table = evaluator.load_run("latest").progress(metrics="mae", dataset=dataset, **view)
    return dict(zip(table.step, table.mae, strict=True))


@pytest.fixture
def mae(tmp_path):
    good, poor = (as_files(tmp_path / name, maps, MASKS)["mae"] for name, maps in (("good", GOOD), ("poor", POOR)))
    assert good != poor
    return good, poor


def test_training_again_replaces_the_old_models_steps_and_keeps_them_on_disk(mae):
    _, poor = mae
    train(range(5), GOOD)
    run = train(range(3), POOR).run
    assert history() == {0: poor, 1: poor, 2: poor}
    assert run.summary().mae.tolist() == [poor]
    assert len(list((commits.recorded_folder("exp") / "commits").iterdir())) == 8


def test_a_recorder_that_starts_over_counts_as_a_later_launch(mae):
    recorder = train(range(4), GOOD)
    train([2], POOR, recorder)
    assert list(history()) == [0, 1, 2, 3]
    train(range(2), POOR, recorder)
    assert history() == {0: mae[1], 1: mae[1]}


@pytest.mark.parametrize("is_restored", [False, True])
def test_resuming_from_a_checkpoint_keeps_the_steps_before_it(mae, is_restored):
    good, poor = mae
    recorder = train(range(2), GOOD)
    checkpoint = pickle.dumps(recorder)
    train(range(2, 5), GOOD, recorder)
    train([2], POOR, pickle.loads(checkpoint) if is_restored else None)
    assert history() == {0: good, 1: good, 2: poor}


def test_other_methods_and_seeds_stay_and_other_datasets_go_with_their_launch(monkeypatch):
    for options in ({"method": "Other"}, {"seed": 1}, {"seed": 0}, {"seed": 0, "dataset": "test"}):
        train(range(3), GOOD, **options)
    monkeypatch.setattr(launches, "_IMPORTED_AS", "another process")
    train(range(3), GOOD, seed=0, dataset="later")
    table = train([1], POOR, seed=0).run.progress().fillna("")
    last_steps = table.groupby(["dataset", "method", "seed"]).step.max().to_dict()
    assert last_steps == {
        ("val", "Other", ""): 2,
        ("val", "exp", "1"): 2,
        ("val", "exp", "0"): 1,
        ("test", "exp", "0"): 0,
        ("later", "exp", "0"): 2,
    }


def test_a_rank_that_starts_late_is_no_later_launch(mae):
    for maps, steps in ((GOOD, range(4)), (POOR, range(2))):
        train(steps, maps, rows=slice(0, 6))
        train(steps, maps, rows=slice(5, 10))
        assert list(history()) == list(steps)
    assert history() == {0: mae[1], 1: mae[1]}


@pytest.mark.parametrize("second_rows", [slice(5, 10), slice(0, 5)], ids=["other masks", "equal masks"])
def test_two_ranks_without_names_are_refused(second_rows):
    first, second = evaluator.Recorder("exp"), evaluator.Recorder("exp")
    first.add(GOOD[:5], MASKS[:5])
    second.add(POOR[second_rows], MASKS[second_rows])
    with pytest.raises(InputError, match="Give `names`"):
        first.merge(second)
    expected = first.commit(1)
    with pytest.raises(InputError, match="Give `names`"):
        second.commit(1)
    assert history() == {1: expected["mae"]}


def test_ranks_without_names_that_commit_at_the_same_moment_are_refused(monkeypatch):
    first, second = train([0], GOOD), evaluator.Recorder("exp")
    first.add(GOOD[:5], MASKS[:5])
    second.add(GOOD[5:], MASKS[5:])
    waiting = [first]
    monkeypatch.setattr(launches.Launch, "superseded_by", lambda *_: waiting and waiting.pop().commit(1) and [])
    with pytest.raises(InputError, match="Give `names`"):
        second.commit(1)
    assert len(list((commits.recorded_folder("exp") / "commits").iterdir())) == 2


def test_one_process_without_names_can_train_again(mae):
    for maps in (GOOD, POOR):
        recorder = evaluator.Recorder("exp")
        recorder.add(maps, MASKS)
        recorder.commit(1)
    assert history() == {1: mae[1]}


COMMITTERS = {
    "the first rank": lambda ranks, copies: ranks[0].merge(*copies[1:]),
    "the first rank, with its own copy": lambda ranks, copies: ranks[0].merge(*copies),
    "a copy": lambda ranks, copies: copies[0].merge(*copies[1:]),
    "a new recorder": lambda ranks, copies: evaluator.Recorder("exp").merge(*copies),
    "without copies": lambda ranks, copies: ranks[0].merge(ranks[1]),
}


@pytest.mark.parametrize("committer", COMMITTERS)
def test_gathered_batches_count_once_though_the_ranks_swap_images(mae, committer):
    ranks = [evaluator.Recorder("exp"), evaluator.Recorder("exp")]
    halves = [slice(0, 5), slice(5, 10)]
    for step, maps in enumerate((GOOD, POOR, GOOD)):
        for rank, rows in zip(ranks, halves[::-1] if step % 2 else halves, strict=True):
            rank.add(maps[rows], MASKS[rows], NAMES[rows])
        COMMITTERS[committer](ranks, pickle.loads(pickle.dumps(ranks))).commit(step)
    assert history() == {0: mae[0], 1: mae[1], 2: mae[0]}


def test_every_rank_may_merge_and_commit(mae):
    ranks = [evaluator.Recorder("exp"), evaluator.Recorder("exp")]
    for rank, rows in zip(ranks, [slice(0, 5), slice(5, 10)], strict=True):
        rank.add(GOOD[rows], MASKS[rows], NAMES[rows])
    gathered = pickle.dumps(ranks)
    assert [rank.merge(*pickle.loads(gathered)).commit(1)["mae"] for rank in ranks] == [mae[0], mae[0]]


def test_pickling_in_mid_step_loses_no_batch(mae):
    recorder = evaluator.Recorder("exp")
    recorder.add(GOOD[:5], MASKS[:5])
    pickle.dumps(recorder)
    recorder.add(GOOD[5:], MASKS[5:])
    assert recorder.commit(1)["mae"] == mae[0]


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[600] ^= 1
    path.write_bytes(data)


DAMAGE = {
    "manifest": lambda commit: (commit / "manifest.json").write_text("{"),
    "lost table": lambda commit: (commit / "masks-0.parquet").unlink(),
    "cut table": lambda commit: (commit / "saliency-0.parquet").write_bytes(b"PAR1"),
    "flipped bit": lambda commit: flip_a_bit(commit / "counts-0.parquet"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_commit_loses_its_step_alone_and_is_named(damage):
    recorder = train(range(3), GOOD)
    (commit,) = (commits.recorded_folder("exp") / "commits").glob("*-step-1")
    DAMAGE[damage](commit)
    with pytest.warns(UserWarning, match=r"exp \(step 1\) on val is damaged"):
        train([3], GOOD, recorder)
    assert list(history()) == [0, 2, 3]
    assert [problem.kind for problem in recorder.run.problems if "step 1" in problem.message] == ["unreadable"]
    train([1], GOOD, recorder)
    assert [problem.kind for problem in recorder.run.problems] == ["reading"]


def test_what_a_killed_commit_left_is_cleared_away_and_a_living_one_is_not(home, monkeypatch):
    program = (
        "import os; from tests.api.test_recorder import recorded, RunWriter;"
        "RunWriter.finish = lambda _: os._exit(1); recorded()"
    )
    subprocess.run([sys.executable, "-c", program])
    assert len(list((home / "runs").glob(".commit-*"))) == 1
    real_fsync = os.fsync
    monkeypatch.setattr(os, "fsync", lambda descriptor: commits.clear_killed_commits() or real_fsync(descriptor))
    run = train([1], GOOD).run
    assert [path.name for path in (home / "runs").iterdir()] == [run.id]
