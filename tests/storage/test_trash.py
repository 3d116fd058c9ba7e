"""Deleting, restoring, and what is then removed for good."""

import shutil
import time

import pytest

import evaluator
from evaluator.storage import store, tidying, trash, uploads
from tests.api.test_recorder_launches import GOOD, POOR, train
from tests.support import assert_same_scores, write_benchmark


@pytest.fixture
def tree(tmp_path):
    return write_benchmark(tmp_path / "tree")


@pytest.fixture
def archive(tree, tmp_path):
    return tmp_path / shutil.make_archive(tmp_path / "a", "gztar", tree)


@pytest.fixture
def upload(archive):
    return uploads.store_upload("../../a.tar.gz", archive.read_bytes())


def days_later(monkeypatch, days):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + days * 86_400)


def test_a_deleted_run_comes_back_with_its_upload(upload, cli):
    run = evaluator.evaluate(upload, name="Paper")
    assert cli("delete", "latest")[0] == 0
    assert store.list_runs() == [] and tidying.unused_inputs() == set()
    assert f"{run.id}   Paper" in cli("trash")[1]
    assert cli("restore", run.id)[0] == 0
    assert_same_scores(evaluator.load_run(run.id), run)
    assert store.open_run(run.id).sample("One", 0).mask().any()
    assert cli("restore", run.id)[0] == cli("delete", "..")[0] == 2


def test_emptying_removes_only_what_no_other_run_needs(tree, upload, home, cli):
    assert upload.parent.parent == home / "uploads"
    first, second, own = evaluator.evaluate(upload), evaluator.evaluate(upload), evaluator.evaluate(tree)
    tidying.remove_for_good([trash.delete(first.id)])
    assert store.open_run(second.id).sample("One", 0).mask().any()
    cli("delete", second.id, own.id)
    cli("trash", "empty")
    assert [path for name in ("runs", "uploads", "unpacked") for path in (home / name).rglob("*")] == [trash.folder()]
    assert len(list(tree.rglob("*.png"))) == 9


def test_the_trash_keeps_a_run_for_30_days(upload, monkeypatch):
    trash.delete(evaluator.evaluate(upload).id)
    for days, is_kept in ((29.9, True), (0.2, False)):
        days_later(monkeypatch, days)
        tidying.sweep()
        assert bool(trash.contents()) == upload.exists() == is_kept


def test_an_upload_stays_while_a_draft_needs_it(upload, monkeypatch):
    for draft in ("mine", "yours"):
        uploads.hold_for_draft(draft, [f"{upload}/gt/{{image}}.png"])
    uploads.hold_for_draft("mine", [])
    tidying.remove_for_good([trash.delete(evaluator.evaluate(upload).id)])
    assert upload.exists()
    days_later(monkeypatch, 8)
    assert upload.parent in tidying.unused_inputs()


def test_a_run_that_is_deleted_in_mid_training_is_restored_whole():
    recorder = train(range(2), GOOD)
    deleted = trash.delete(recorder.run.id)
    train([2], GOOD, recorder)
    assert trash.restore(deleted) == recorder.run.id
    assert recorder.run.progress().step.tolist() == [0, 1, 2]
    assert trash.contents() == []


def test_a_run_whose_name_was_used_again_is_restored_beside_the_new_one():
    old = train(range(2), GOOD).run
    expected = old.progress()
    deleted = trash.delete(old.id)
    new = train(range(1), POOR).run
    restored = evaluator.load_run(trash.restore(deleted))
    assert restored.id != new.id and restored.progress().equals(expected)
    assert evaluator.load_run(new.id).progress().step.tolist() == [0]


def test_a_check_and_a_failed_evaluation_leave_no_copy_of_an_archive(archive, home, cli):
    assert cli("check", archive)[0] == 0
    assert cli("evaluate", archive, "--subset", "size:none")[0] == 2
    assert list((home / "unpacked").iterdir()) == []
    run = evaluator.evaluate(archive)
    cli("check", archive)
    assert store.open_run(run.id).sample("One", 0).mask().any()
