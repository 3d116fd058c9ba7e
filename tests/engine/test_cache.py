import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import cv2
import pytest
import skimage

import evaluator
from evaluator.engine.cache import Cache, cache_path
from evaluator.metrics.measure import Measure
from evaluator.tasks.binary.measures import MEASURES
from tests.support import assert_same_scores, make_map, make_mask, write, write_benchmark, zipped


@pytest.fixture
def computed(monkeypatch):
    """Evaluate, and return the measures that were really computed. The result must equal an uncached one."""
    calls, real = [], Measure.record

    def record(measure, case):
        is_warm_up = case.mask.height <= 12
        if not is_warm_up and measure.name not in ("saliency", "sketch"):  # These come with the counts.
            calls.append(measure.name)
        return real(measure, case)

    monkeypatch.setattr(Measure, "record", record)

    def run(*sources, **options):
        fresh = evaluator.evaluate(*sources, **options, cache=False)
        calls.clear()
        cached = evaluator.evaluate(*sources, **options)
        assert_same_scores(cached, fresh)
        assert cached.problems == fresh.problems
        return list(calls)

    return run


@pytest.fixture
def tree(tmp_path):
    return write_benchmark(tmp_path / "tree", photo="images/{d}/{x}.jpg")


def test_only_new_work_is_scored(tree, tmp_path, computed):
    write(tree / "pred/B/One/0003.png", make_map(make_mask(2, (20, 20)), 0))  # Its problems must come back too.
    assert computed(tree) == ["counts"] * 6
    assert computed(tree) == computed(zipped(tree, tmp_path / "a.zip")) == []
    write_benchmark(tree, methods=("A", "_", "C"), pred="{m}/{d}/{x}.png")
    shutil.move(tree / "C", tree / "pred")
    shutil.rmtree(tree / "A")
    shutil.rmtree(tree / "_")
    assert computed(tree) == ["counts"] * 3
    write(tree / "pred/A/One/0002.png", make_map(make_mask(1), 99))
    assert computed(tree) == ["counts"]
    write(tree / "gt/One/0001.png", make_mask(77))
    assert computed(tree) == ["counts"] * 3
    assert computed(tree, metrics="hce") == ["hce"] * 9


def test_a_set_of_labels_is_not_decoded_again_until_it_changes(tree, computed, monkeypatch):
    for seed, path in enumerate(sorted((tree / "gt/One").iterdir())):
        write(path, make_mask(seed) // 255)
        write(tree / "pred/A/One" / path.name, make_mask(seed + 9) // 255)
    computed(tree)
    with monkeypatch.context() as patch:
        patch.setattr(cv2, "imdecode", None)
        assert evaluator.evaluate(tree).summary().n.tolist() == [3, 3]
    write(tree / "pred/A/One/0003.png", make_mask(5))  # Now the others' 1 is a faint grey.
    assert len(computed(tree)) == 3


@pytest.mark.parametrize(
    "setting",
    [{"stretch": False}, {"resize": "nearest"}, {"mask_threshold": 3}, {"void_value": 9}, {"logits": True}],
)
def test_a_setting_is_part_of_the_key(tree, computed, setting):
    computed(tree)
    assert len(computed(tree, **setting)) == 6


def test_a_measures_own_inputs_and_version_are_part_of_its_key(tree, computed, monkeypatch):
    computed(tree, metrics="nsd,context_camouflage")
    assert computed(tree, metrics="nsd", nsd_tolerance=5) == ["nsd"] * 6
    shutil.copy(tree / "images/One/0001.jpg", tree / "images/One/0002.jpg")
    assert computed(tree, metrics="context_camouflage") == ["context_camouflage"] * 2
    monkeypatch.setitem(MEASURES, "counts", replace(MEASURES["counts"], version=99))
    assert computed(tree) == ["counts"] * 6


def test_a_measures_libraries_are_part_of_its_key(tree, computed, monkeypatch):
    computed(tree, metrics="hce,hd95")
    monkeypatch.setattr(skimage, "__version__", "99")
    assert computed(tree, metrics="hce,hd95") == ["hce"] * 6


def test_how_a_file_was_read_is_part_of_the_key(tmp_path, computed):
    write_benchmark(tmp_path, methods=("A",))
    for index in range(3):
        write(tmp_path / f"gt/One/000{index + 1}.png", make_mask(index) // 255 * 100)
    computed(tmp_path)
    write(tmp_path / "gt/One/0003.png", make_mask(2))  # Now the other two are faint, not labels.
    assert len(computed(tmp_path)) == 3


@pytest.mark.parametrize("damage", ["garbage", "cut", "a value"])
def test_a_damaged_cache_is_rebuilt(tree, computed, damage):
    computed(tree)
    if damage == "a value":
        with closing(sqlite3.connect(cache_path())) as database, database:
            database.execute("UPDATE records SET value = zeroblob(length(value)) WHERE length(value) > 1000")
    else:
        cache_path().write_bytes(b"x" * 9000 if damage == "garbage" else cache_path().read_bytes()[:9000])
    assert len(computed(tree)) == 6
    assert computed(tree) == []


def test_the_cache_keeps_to_its_limit_and_can_be_cleared(tmp_path, monkeypatch, computed, cli):
    old, new = write_benchmark(tmp_path / "old", images=60), write_benchmark(tmp_path / "new", shape=(30, 30))
    computed(old)
    monkeypatch.setenv("MASKBOARD_CACHE_GB", str(150_000 / 2**30))
    computed(new)
    assert cache_path().stat().st_size <= 150_000
    assert computed(new) == []
    assert cli("cache", "clear")[0] == 0
    assert len(computed(new)) == 6


def test_a_query_for_more_keys_than_sqlite_allows_variables_keeps_the_cache():
    with closing(sqlite3.connect(":memory:")) as database:
        most = database.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER)
    keys = [number.to_bytes(4) for number in range(most + 1)]
    with closing(Cache()) as cache:
        cache.put({keys[0]: b"first", keys[-1]: b"last"})
    with closing(Cache()) as cache:
        assert cache.get(keys) == {keys[0]: b"first", keys[-1]: b"last"}
