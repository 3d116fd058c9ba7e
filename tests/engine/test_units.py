import sys

from evaluator.engine.units import MapToScore, Unit, score_unit
from evaluator.inputs.files.refs import GONE, FileRef, read_bytes
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.options import Settings
from tests.support import encoded, make_mask, without_collecting


def test_a_map_that_is_gone_does_not_keep_its_mask_in_memory(tmp_path):
    mask_file = FileRef("mask.png", "")
    mask_bytes = encoded(make_mask(0), "PNG")
    gone = MapToScore("A", FileRef("gone.png", str(tmp_path / "gone.png")), SetRange(grey=255), ())
    unit = Unit(mask_file, SetRange(grey=255), None, (gone,), Settings())
    with without_collecting():
        holders = sys.getrefcount(mask_bytes)
        result = score_unit(unit, lambda file: mask_bytes if file == mask_file else read_bytes(file))
        assert sys.getrefcount(mask_bytes) == holders
    assert result.maps["A"].error == GONE
