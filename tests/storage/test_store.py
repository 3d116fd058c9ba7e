import errno
import json
import os
import shutil
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import evaluator
from evaluator import api
from evaluator.engine.progress import Monitor
from evaluator.engine.scoring import Resources, Scoring
from evaluator.errors import InputError, StorageError
from evaluator.inputs.files.roots import Roots
from evaluator.storage import store, tidying, trash
from evaluator.storage.presets import save_preset
from evaluator.storage.uploads import store_upload
from evaluator.tasks.presets import Preset
from tests.support import assert_same_scores, make_mask, write, write_benchmark, zipped


@pytest.fixture
def tree(tmp_path):
    return write_benchmark(tmp_path / "tree", photo="images/{d}/{x}.jpg")


def states():
    return {info.id: info.state for info in store.list_runs()}


def test_a_run_opens_by_id_folder_or_as_the_latest(tree, home):
    run = evaluator.evaluate(tree)
    for name in (run.id, home / "runs" / run.id, "latest"):
        assert_same_scores(evaluator.load_run(name), run)
    with pytest.raises(InputError, match="no run"):
        evaluator.load_run("../runs")


def test_runs_that_draw_the_same_id_get_different_ones(tree, monkeypatch):
    draws = iter(["first", "first", "held", "first", "held", "second", "second", "combined"])
    monkeypatch.setattr(store, "_draw_id", lambda: next(draws))
    first = evaluator.evaluate(tree)
    assert store.reserve_id() == "held"  # as by a run that another process is about to create
    second = evaluator.evaluate(tree)
    combined = evaluator.combine(first, second)
    assert (first.id, second.id, combined.id) == ("first", "second", "combined")
    assert states() == dict.fromkeys(["first", "second", "combined"], "complete")


def test_one_damaged_or_newer_run_does_not_hide_the_others(tree, home):
    good, cut, garbled, newer, flipped = (home / "runs" / evaluator.evaluate(tree).id for _ in range(5))
    (cut / "counts-0.parquet").write_bytes(b"PAR1")
    (garbled / "manifest.json").write_text("{")
    (newer / "manifest.json").write_text('{"format": 99}')
    data = bytearray((flipped / "counts-0.parquet").read_bytes())
    data[600] ^= 1
    (flipped / "counts-0.parquet").write_bytes(data)
    assert [states()[folder.name] for folder in (good, cut, garbled, newer)] == [
        "complete",
        "damaged",
        "damaged",
        "newer format",
    ]
    for folder, cause in (
        (cut, "counts-0.parquet"),
        (flipped, "counts-0.parquet"),
        (newer, "format 99 by a newer"),
    ):
        with pytest.raises(StorageError, match=cause):
            evaluator.load_run(folder.name).summary()
    assert len(evaluator.load_run(good.name).summary()) == 2


def test_a_disk_that_fills_at_any_write_loses_nothing(tree, monkeypatch):
    earlier, real_fsync = evaluator.evaluate(tree), os.fsync
    for failing in range(100):
        left = iter(range(failing))

        def fsync(descriptor, left=left):
            if next(left, None) is None:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            real_fsync(descriptor)

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fsync)
            try:
                evaluator.evaluate(tree)
                break
            except StorageError as error:
                assert "Free some space" in str(error)
        assert_same_scores(evaluator.load_run(earlier.id), earlier)
        for run_id in [run_id for run_id, state in states().items() if state != "complete"]:
            assert states()[run_id] == "interrupted"
            Scoring.resume(run_id).run(Resources(), Monitor())
            assert_same_scores(evaluator.load_run(run_id), earlier)
    assert 5 < failing < 99


def test_input_folders_are_never_written_to(tree):
    before = {path: path.stat().st_mtime_ns for path in tree.rglob("*")}
    evaluator.evaluate(tree)
    assert {path: path.stat().st_mtime_ns for path in tree.rglob("*")} == before


def test_stars_set_at_the_same_time_are_all_kept(tree):
    run = api.open_run(evaluator.evaluate(tree).id)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: run.set_star("One", str(n), True), range(24)))
    assert len(store.open_run(run.id).notes.stars) == 24


def test_moved_changed_and_forbidden_files_are_said_to_be_so(tree, tmp_path):
    run = store.open_run(evaluator.evaluate(tree).id)
    write(tree / "pred/A/One/0001.png", make_mask(50))
    (tree / "pred/B/One/0001.png").unlink()
    for method, cause in (("A", "has changed"), ("B", "has moved")):
        with pytest.raises(InputError, match=f"pred/{method}/One/0001.png {cause}"):
            run.sample("One", 0).prediction(method)
    with pytest.raises(InputError, match="--root"):
        api.open_run(run.id, Roots((tmp_path / "elsewhere",))).whole.source.sample("One", 0).photo()


@pytest.mark.parametrize("with_images", [False, True])
def test_a_shared_run_opens_in_another_workspace(tree, tmp_path, monkeypatch, with_images):
    run, path = evaluator.evaluate(tree, metrics="si_f_max"), tmp_path / "run.maskboard"
    run.export(path, with_images=with_images)
    shutil.rmtree(tree)
    monkeypatch.setenv("MASKBOARD_HOME", str(tmp_path / "colleague"))
    shared = evaluator.load_run(path)
    assert_same_scores(shared, run)
    assert evaluator.load_run(path).id == shared.id and len(store.list_runs()) == 1
    assert os.fsencode(tree) not in path.read_bytes()
    sample = api.open_run(shared.id, Roots(())).whole.source.sample("One", 1)
    if with_images:
        assert (sample.mask() == (make_mask(1) > 0)).all() and sample.photo().shape == (40, 48, 3)
        assert sample.prediction("B").values.shape == (40, 48)
    else:
        with pytest.raises(InputError, match="without its images"):
            sample.mask()


def packed(folder, tmp_path, table="", change=None, **manifest_changes):
    """A run's raw folder as a shared file, with one table or the manifest altered."""
    copy = shutil.copytree(folder, tmp_path / "copy")
    manifest = json.loads((copy / "manifest.json").read_text()) | manifest_changes
    if change:
        pq.write_table(change(pq.read_table(copy / table)), copy / table)
        manifest["files"][table] = (copy / table).stat().st_size
    (copy / "manifest.json").write_text(json.dumps(manifest))
    return zipped(copy, tmp_path / "run.maskboard")


def test_a_shared_run_cannot_point_at_files_or_other_runs(tree, tmp_path, home):
    own = evaluator.evaluate(tree)
    path = packed(home / "runs" / own.id, tmp_path, archives=["../runs"], mask_sources=[str(tree)])
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("../escaped.json", "{}")
    shared = store.open_run(evaluator.load_run(path).id)
    assert shared.id != own.id and not list(home.rglob("escaped*"))
    assert (shared.manifest.recipe.paths, shared.manifest.archives, shared.manifest.mask_sources) == (
        [],
        (),
        (),
    )
    with pytest.raises(InputError, match="without its images"):
        shared.sample("One", 0).photo()


def replaced(name, values):
    return lambda table: table.drop_columns(name).append_column(name, values)


@pytest.mark.parametrize(
    "fault",
    [
        {"table": "pairs-0.parquet", "change": replaced("row", [[0, 1, 10**6]])},
        {"table": "counts-0.parquet", "change": replaced("pair", [[0, 0, 2]])},
        {"table": "counts-0.parquet", "change": replaced("levels", pa.array([b"x"] * 3, pa.binary(1)))},
        {"table": "counts-0.parquet", "change": replaced("low", [[255] * 3])},
        {"table": "counts-0.parquet", "change": lambda table: table.slice(1)},
        {"table": "masks-0.parquet", "change": lambda table: table.drop_columns("area")},
        {"measures": ["counts", "saliency", "../x"]},
        {"methods": ["A"]},
        {"status": "started"},
        {"format": 99},
    ],
)
def test_a_malformed_shared_run_is_refused_and_leaves_nothing(tree, tmp_path, home, fault):
    run = evaluator.evaluate(tree)
    with pytest.raises(InputError, match=r"run\.maskboard cannot be opened"):
        evaluator.load_run(packed(home / "runs" / run.id, tmp_path, **fault))
    assert [path.name for path in (home / "runs").iterdir()] == [run.id]


def test_an_own_run_opens_whatever_the_size_of_its_tables(tree, monkeypatch):
    run = evaluator.evaluate(tree)
    expected = run.per_image()
    monkeypatch.setenv("MASKBOARD_MAX_ENTRY_GB", "1e-9")
    monkeypatch.setenv("MASKBOARD_MAX_ENTRIES", "0")
    assert evaluator.load_run(run.id).per_image().equals(expected)


def test_a_shared_table_that_is_small_only_in_its_file_is_refused_by_name(tree, tmp_path, home, monkeypatch):
    def repeated(table):
        return table.take([0] * 1000)

    path = packed(home / "runs" / evaluator.evaluate(tree).id, tmp_path, "counts-0.parquet", repeated)
    monkeypatch.setenv("MASKBOARD_MAX_ENTRY_GB", "1e-3")
    with pytest.raises(InputError, match=r"Its table counts-0\.parquet exceeds .* MASKBOARD_MAX_ENTRY_GB"):
        evaluator.load_run(path)


def test_old_leftovers_of_a_kill_are_swept_and_nothing_else(tree, home):
    run = evaluator.evaluate(tree)
    old, fresh = write(home / "unpacked/.a.part", b"x"), write(home / "unpacked/.b.part", b"x")
    staged = write(home / "runs/.share-1/images.zip", b"x").parent
    for path in (old, staged, *(home / "runs" / run.id).iterdir()):
        os.utime(path, (0, 0))
    tidying.sweep()
    assert [path.exists() for path in (old, staged, fresh)] == [False, False, True]
    assert states() == {run.id: "complete"}


def test_what_other_programs_keep_in_the_workspace_is_neither_listed_nor_removed(tree, home):
    names = ["runs/.git/HEAD", "runs/exp1/weights/best.pt", "runs/exp1/.a.part", "runs/20260101-120000-0001/events"]
    names += ["runs/exp2/manifest.json", "uploads/photos/a.png", "unpacked/data.zip"]
    theirs = [write(home / name, b'{"format": 1}') for name in names]
    for path in home.rglob("*"):
        os.utime(path, (0, 0))
    run = evaluator.evaluate(tree)
    tidying.sweep()
    assert tidying.unused_inputs() == set()
    assert states() == {run.id: "complete"}
    with pytest.raises(InputError, match="no run 'exp1'"):
        trash.delete("exp1")
    assert all(path.exists() for path in theirs)


def readable_by_others(folder):
    """The files with content that another account could reach and read."""
    if not folder.stat().st_mode & 0o011:
        return []
    files = [path for path in folder.iterdir() if path.is_file() and path.stat().st_size]
    below = [file for path in folder.iterdir() if path.is_dir() for file in readable_by_others(path)]
    return [path for path in files if path.stat().st_mode & 0o044] + below


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
@pytest.mark.parametrize("existing", [[], ["runs", "cache", "uploads", "unpacked"]])
def test_other_accounts_can_read_nothing_of_a_workspace(tree, tmp_path, monkeypatch, existing):
    home = tmp_path / "project"
    for name in existing:
        (home / name).mkdir(parents=True)
    monkeypatch.setenv("MASKBOARD_HOME", str(home))
    archive = tmp_path / shutil.make_archive(tmp_path / "a", "tar", tree)
    run = evaluator.evaluate(store_upload("a.tar", archive.read_bytes()))
    save_preset("mine", Preset(("s",)))
    assert readable_by_others(home) == []
    run.export(tmp_path / "table.tex")
    assert (tmp_path / "table.tex").stat().st_mode == archive.stat().st_mode


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_DATA_HOME is Linux's")
def test_a_default_workspace_that_was_open_is_closed(tree, tmp_path, monkeypatch):
    write(tmp_path / "maskboard" / "runs" / "old" / "notes.json", b"{}")
    monkeypatch.delenv("MASKBOARD_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    evaluator.evaluate(tree)
    assert readable_by_others(tmp_path / "maskboard") == []
