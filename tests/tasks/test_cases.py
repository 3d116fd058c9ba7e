"""A case has a spacing, and may be one part of a file."""

from contextlib import closing

from evaluator.engine.cache import Cache
from evaluator.engine.reuse import score_with_cache
from evaluator.engine.units import MapToScore, Unit, score_unit
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.metrics.mask import MaskFacts
from evaluator.options import Settings
from evaluator.storage import tables
from tests.support import write_benchmark


def test_two_parts_of_one_file_do_not_share_a_cached_record(tmp_path):
    write_benchmark(tmp_path, images=1, methods="A")
    mask = FileRef("mask", str(tmp_path / "gt/One/0001.png"))
    prediction = FileRef("map", str(tmp_path / "pred/A/One/0001.png"))
    grey = SetRange(grey=255)

    def is_reused(part):
        to_score = MapToScore("A", prediction._replace(part=part), grey, ("counts",))
        with closing(Cache()) as cache:
            result = score_with_cache(Unit(mask, grey, None, (to_score,), Settings()), cache, score_unit)
        return result.maps["A"].reused

    assert [is_reused(part) for part in ("1", "2", "1")] == [False, False, True]


def test_a_table_keeps_a_cases_depth_spacing_and_part(tmp_path):
    volume = MaskFacts(4, 5, 9, 1, 30, False, depth=3, spacing=(2.5, 0.7, 0.7))
    file = FileRef("cases.json", "/data/cases.json", part="17")
    tables.write(tmp_path / "masks.parquet", tables.masks_table(["a"], [volume], ["digest"], [file], [None]))
    table = tables.read_files(tmp_path / "masks.parquet")
    assert (table["depth"].to_pylist(), table["spacing"].to_pylist()) == ([3], [[2.5, 0.7, 0.7]])
    assert tables.file_at(table, "mask", 0) == file
