import numpy as np
import pytest
from scipy import stats

from evaluator.analysis.significance import holm, signed_rank_sum, wilcoxon_p


def test_batched_tests_equal_single_ones():
    random = np.random.default_rng(0)
    samples = [
        np.round(random.normal(0.1, 1, size), digits) for size in (9, 30, 30, 200, 200, 200) for digits in (1, 9)
    ]
    expected = [stats.wilcoxon(sample[sample != 0]).pvalue for sample in samples]
    assert wilcoxon_p(samples).tolist() == pytest.approx(expected)
    np.testing.assert_array_equal(wilcoxon_p([np.zeros(5), np.empty(0)]), [1, np.nan])


@pytest.mark.parametrize("ties", [0, 3, 20, 55, 5000])
def test_five_wins_have_the_exact_p_however_many_ties_there_are(ties):
    differences = np.array([0.1, 0.2, 0.3, 0.4, 0.5, *[0] * ties])
    assert wilcoxon_p([differences]).tolist() == [2 / 2**5]


def test_holm():
    np.testing.assert_allclose(holm([0.01, 0.04, np.nan, 0.03, 0.6]), [0.04, 0.09, np.nan, 0.09, 0.6])


def test_holm_leaves_its_input_alone():
    p_values = np.array([0.01, 0.04])

    class Column:
        """Hands out its own memory even when asked for a copy, as a column of pandas 2.2 does under NumPy 2."""

        def __array__(self, dtype=None, copy=None):
            return p_values

    assert holm(Column()).tolist() == [0.02, 0.04]
    assert p_values.tolist() == [0.01, 0.04]


@pytest.mark.parametrize("seed", range(20))
def test_signed_ranks_add_up_as_scipys_with_ties_and_zeros(seed):
    differences = np.random.default_rng(seed).integers(-6, 7, 3 * seed) / 7
    untied = differences[differences != 0]
    assert signed_rank_sum(differences) == np.sign(untied) @ stats.rankdata(np.abs(untied))
