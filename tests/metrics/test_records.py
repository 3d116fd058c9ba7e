import numpy as np
import pytest

from evaluator.metrics.records import Records

FIELDS = np.dtype([("levels", "<u4", (2, 3)), ("score", "<f8")])


@pytest.mark.parametrize("pairs", [0, 1, 256, 700])
def test_stacked_records_keep_every_row_with_its_pair(pairs):
    random = np.random.default_rng(pairs)
    sizes = random.integers(1, 4, pairs)
    rows = np.zeros(sizes.sum(), FIELDS)
    rows["levels"] = random.integers(0, 1000, rows["levels"].shape)
    rows["score"] = random.random(len(rows))
    of_pairs = np.split(rows, sizes.cumsum())[:-1]
    records = Records.stack([record.tobytes() for record in of_pairs], FIELDS)
    np.testing.assert_array_equal(records.pairs, np.repeat(np.arange(pairs), sizes))
    for name in FIELDS.names:
        np.testing.assert_array_equal(records.columns[name], rows[name], strict=True)
