import numpy as np
import pytest

from evaluator.analysis import failures
from tests.memory import results_of


@pytest.mark.parametrize(("key", "hardest"), [("s", 1), ("mae", 0)])
def test_hard_images(key, hardest):
    results = results_of(A=[0.8, 0.2, 0.9], B=[0.7, 0.3, 0.1])
    assert failures.image_table(results, "D", key, "all fail").index[0] == hardest
    assert failures.image_table(results, "D", key, "disagreement").index[0] == 2


def test_sequences_keep_their_order_and_count_their_frames():
    results = results_of(["clip2", "clip2", "clip10"], A=[0.2, 0.4, 0.9], B=[0.5, np.nan, 0.1])
    means, counts = failures.by_sequence(results, "D", "s")
    assert list(means.index) == ["clip2", "clip10"]
    np.testing.assert_allclose(means, [[0.3, 0.5], [0.9, 0.1]])
    assert counts.to_numpy().tolist() == [[2, 1], [1, 1]]
    assert failures.timeline(results, "D", "s", "clip2").index.tolist() == [0, 1]


def test_slices_average_to_the_whole(sample, sample_results):
    table = failures.by_slice(sample_results, "Seabed", "s", ["size"]).query("method == 'BorderPrior'")
    whole = sample.summary(dataset="Seabed", method="BorderPrior").s[0]
    assert len(table) > 1 and np.average(table.value, weights=table.n) == pytest.approx(whole)
