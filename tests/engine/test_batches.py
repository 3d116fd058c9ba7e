import pickle
from types import SimpleNamespace

import pytest

from evaluator.engine import pace
from evaluator.engine.unit_table import MASKS, UnitTable
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.pixels.ranges import SetRange
from evaluator.options import Settings


def column(folder, gaps=()):
    return [None if row in gaps else FileRef(f"{folder}/{row}.png", "all.zip", f"{folder}/{row}") for row in range(6)]


def test_a_batch_arrives_with_the_units_of_its_rows():
    table = UnitTable(
        masks=column("gt"),
        photos=column("photos", gaps=[4]),
        regions=(),
        maps={"A": column("A", gaps=[1]), "B": column("B")},
        sketched={"A": {0, 4}, "B": {1, 2}},
        ranges={MASKS: SetRange(grey=1), "A": SetRange(grey=255), "B": SetRange(wide=65535)},
        measures=("counts",),
        settings=Settings(),
    )
    rows = [4, 1, 5]
    batch = pickle.loads(pickle.dumps(table.take(rows)))
    units = [batch.unit(index) for index in range(len(rows))]
    assert units == [table.unit(row) for row in rows]
    assert [unit.photo and unit.photo.shown for unit in units] == [None, "photos/1.png", "photos/5.png"]
    assert [(one.file.shown, one.measures) for unit in units[:2] for one in unit.maps] == [
        ("A/4.png", ("counts", "sketch")),
        ("B/4.png", ("counts",)),
        ("B/1.png", ("counts", "sketch")),
    ]


@pytest.mark.parametrize(
    ("seconds", "processor_seconds", "wanted", "size"),
    [
        (1, 1, 10, 10),
        (1, 1, 0, 4),  # at least 0.03 s of work
        (1, 1, 1000, 32),  # at most a quarter of a second
        (16, 1, 1000, 8),  # on a slow disk, at most a second by the clock
        (512, 512, 1000, 1),
        (1, 0, 1000, 1),
    ],
)
def test_the_size_of_a_batch_after_128_units(monkeypatch, seconds, processor_seconds, wanted, size):
    clocks = SimpleNamespace(
        perf_counter=iter([0, seconds]).__next__, thread_time=iter([0, processor_seconds]).__next__
    )
    monkeypatch.setattr(pace, "time", clocks)
    measured = pace.Pace()
    with measured.timing(128):
        pass
    assert measured.batch_size(wanted) == size
