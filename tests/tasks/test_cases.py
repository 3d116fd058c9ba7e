"""A case has a spacing, and may be one part of a file."""

from evaluator.inputs.files.refs import FileRef
from evaluator.metrics.mask import MaskFacts
from evaluator.storage import tables


def test_a_table_keeps_a_cases_depth_spacing_and_part(tmp_path):
    volume = MaskFacts(4, 5, 9, 1, 30, False, depth=3, spacing=(2.5, 0.7, 0.7))
    file = FileRef("cases.json", "/data/cases.json", part="17")
    tables.write(tmp_path / "masks.parquet", tables.masks_table(["a"], [volume], ["digest"], [file], [None]))
    table = tables.read_files(tmp_path / "masks.parquet")
    assert (table["depth"].to_pylist(), table["spacing"].to_pylist()) == ([3], [[2.5, 0.7, 0.7]])
    assert tables.file_at(table, "mask", 0) == file
