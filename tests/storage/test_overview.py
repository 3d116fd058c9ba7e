import shutil
import zipfile

import pandas as pd
import pytest

import evaluator
from evaluator.storage import overview, store, tables
from tests.support import make_mask, write, write_benchmark

VIEWS = [
    {},
    {"beta2": 1},
    {"threshold": 0.2},
    {"average": "groups"},
    {"trim": (1, 0)},
    {"empty": "skip"},
    {"missing": "common"},
]


@pytest.fixture
def run(tmp_path):
    """With an empty mask, clips of unequal weight, and a method that lacks an image."""
    tree = write_benchmark(tmp_path / "tree", "gt/{d}/{c}/{x}.png", "pred/{m}/{d}/{c}/{x}.png", clips=("bear", "car"))
    write(tree / "gt/One/car/0001.png", make_mask(0) * 0)
    (tree / "pred/B/One/bear/0002.png").unlink()
    return evaluator.evaluate(tree)


def results_of(name, **view):
    run = evaluator.load_run(name)
    return run.summary(**view), run.per_image(**view), run.curves(**view)


def assert_same(found, expected):
    for own, other in zip(found, expected, strict=True):
        pd.testing.assert_frame_equal(own, other, check_exact=True)


def overviews(run):
    return sorted(store.folder_of(run.id).glob("overview-*"))


@pytest.mark.parametrize("view", VIEWS, ids=str)
def test_every_view_gives_the_numbers_of_the_records(run, view):
    with_overviews = results_of(run.id, **view)
    assert len(overviews(run)) == 2
    for path in overviews(run):
        path.unlink()
    assert_same(with_overviews, results_of(run.id, **view))


def test_the_usual_tables_need_no_records(run, monkeypatch):
    expected = run.summary()
    monkeypatch.setattr(tables, "read_records", None)
    for preset in ("sod", "cod", "polyp", "cosod"):
        table = evaluator.load_run(run.id).summary(preset=preset)
        assert table.equals(expected[table.columns])


@pytest.mark.parametrize("fault", ["flipped", "cut", "of another cell", "of another run", "of other formulas"])
def test_a_bad_overview_is_passed_over_and_written_again(tmp_path, monkeypatch, fault):
    run = evaluator.evaluate(write_benchmark(tmp_path))
    expected, (path, other) = results_of(run.id), overviews(run)
    good, folder = path.read_bytes(), path.parent
    if fault == "of other formulas":
        records = {name: store.open_run(run.id).records("One", "A", name) for name in ("counts", "saliency")}
        records["saliency"].columns["s"][:] = 0
        with monkeypatch.context() as patch:
            patch.setattr(overview, "_ARITHMETIC", "older")
            overview.write_overview(path, [folder / f"{name}-0.parquet" for name in records], records)
    elif fault == "of another cell":
        shutil.copyfile(other, path)
    elif fault == "of another run":
        shutil.copyfile(overviews(evaluator.evaluate(tmp_path, stretch=False))[0], path)
    else:
        path.write_bytes(good[:-9] if fault == "cut" else good[:50] + bytes([good[50] ^ 1]) + good[51:])
    assert_same(results_of(run.id), expected)
    store.open_run(run.id).read_ahead()
    assert path.read_bytes() == good


def test_reading_ahead_on_threads_loads_every_cell_unless_stopped(tmp_path, monkeypatch):
    write_benchmark(tmp_path, methods=tuple("ABCDE"), images=4)
    run = evaluator.evaluate(gt=tmp_path / "gt", preds=tmp_path / "pred")
    good = [path.read_bytes() for path in overviews(run)]
    for path in overviews(run):
        path.unlink()
    stored = store.open_run(run.id)

    stored.read_ahead(stop=lambda: True)
    assert overviews(run) == []

    stored.read_ahead()
    assert [path.read_bytes() for path in overviews(run)] == good
    monkeypatch.setattr(tables, "read_records", None)
    assert [len(stored.records(*cell, "counts")) for cell in stored.cells] == [4] * 5


def test_a_shared_run_neither_carries_nor_accepts_an_overview(run, tmp_path):
    run.export(shared := tmp_path / "a.maskboard")
    with zipfile.ZipFile(shared, "a") as archive:
        assert not [name for name in archive.namelist() if "overview" in name]
        archive.write(overviews(run)[0], "overview-0.parquet")
    assert overviews(evaluator.load_run(shared)) == []
