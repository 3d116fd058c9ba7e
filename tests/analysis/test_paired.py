import numpy as np
import pytest
from scipy import stats

from evaluator.analysis import paired, ranks
from evaluator.analysis.bootstrap import Units
from evaluator.analysis.significance import holm
from tests.memory import results_of


def noisy(mean, seed, count=24):
    return np.random.default_rng(seed).normal(mean, 0.05, count)


def ahead_by(differences):
    return results_of(A=0.5 + np.array(differences), B=[0.5] * len(differences))


@pytest.mark.parametrize("key", ["s", "mae"])
def test_a_comparison_agrees_with_scipy(key):
    a, b = noisy(0.8, 1), noisy(0.78, 2)
    row = paired.compare(results_of(A=a, B=b), "A", "B", key).iloc[0]
    assert (row.n, row.difference, row.p_value) == pytest.approx((24, np.mean(a - b), stats.wilcoxon(a, b).pvalue))
    gains = b - a if key == "mae" else a - b
    assert (row.wins, row.ties, row.losses) == ((gains > 0).sum(), 0, (gains < 0).sum())
    theirs = stats.bootstrap([a - b], np.mean, method="percentile", confidence_level=0.965, rng=0).confidence_interval
    assert (row.low, row.high) == pytest.approx(theirs, abs=0.07 * (theirs.high - theirs.low))
    assert row.equals(paired.compare(results_of(A=a, B=b), "A", "B", key).iloc[0])


def test_only_the_images_that_both_have_count():
    row = paired.compare(results_of(A=[0.9, np.nan, 0.7, 0.4], B=[0.5, 0.1, 0.7, np.nan]), "A", "B").iloc[0]
    assert (row.n, row.n_expected, row.wins, row.ties) == (2, 4, 1, 1)
    assert row.difference == pytest.approx(0.2)


@pytest.mark.parametrize(("units", "frames"), [(12, 1), (100, 1), (15, 8)])
def test_the_interval_covers_the_truth_95_times_in_100(units, frames):
    random, trials = np.random.default_rng(1), 2000
    of_units = np.repeat(random.normal(0, 1, (units, trials)), frames, axis=0)
    values = of_units + random.normal(0, 0.3, (units * frames, trials))
    resampled = Units.of(values, np.repeat(np.arange(units), frames) if frames > 1 else None)
    low, high = resampled.interval(resampled.resample())
    assert 0.93 <= np.mean((low <= 0) & (high >= 0)) <= 0.97


@pytest.mark.parametrize(
    ("key", "differences", "verdict"),
    [
        ("s", [0.1, 0.2] * 10, "A is better than B: its lead of 0.150 in S-measure is beyond chance."),
        ("mae", [0.1, 0.2] * 10, "B is better than A"),
        ("s", [0.1, -0.1] * 10, "A and B cannot be told apart"),
        ("s", [0.1] * 3, "Caution: 3 images"),
        ("s", [0.3] * 45 + [-0.002] * 255, "A leads by 0.043 in S-measure on average, through a few large gains"),
    ],
)
def test_verdicts(key, differences, verdict):
    assert paired.compare(ahead_by(differences), "A", "B", key).verdict[0].startswith(verdict)


def test_the_best_f_of_the_mean_curves_is_compared_by_resampling(sample):
    scores = sample.summary(dataset="Meadow").set_index("method").f_max_pr
    row = sample.compare("BorderPrior", "CentreRarity", "f_max_pr").query("dataset == 'Meadow'").iloc[0]
    assert row.difference == pytest.approx(scores["BorderPrior"] - scores["CentreRarity"])
    assert row.low < row.difference < row.high


def test_groups_are_resampled_and_tested_whole():
    a, b = noisy(0.8, 1, 33), noisy(0.78, 2, 33)
    results = results_of([f"clip{row // 3}" for row in range(33)], A=a, B=b)
    row = paired.compare(results, "A", "B").iloc[0]
    assert (row.n, row.units, row.resampled) == (33, 11, "groups")
    assert row.p_value == pytest.approx(stats.wilcoxon((a - b).reshape(11, 3).mean(axis=1)).pvalue)


def test_the_leaderboards_mark_agrees_with_the_comparison():
    results = results_of(Best=noisy(0.8, 1), Close=noisy(0.79, 2), Far=noisy(0.6, 3))
    standings = ranks.standings(results, "D", ["s"])
    for other, is_close in (("Close", True), ("Far", False)):
        row = paired.compare(results, other, "Best").iloc[0]
        assert standings[other, "s"].like_the_best == (row.low <= 0 <= row.high) == is_close


def test_rank_frequencies_and_pairwise_tests():
    results = results_of(A=noisy(0.3, 1), B=noisy(0.1, 2), C=noisy(0.28, 3))
    shares = ranks.rank_frequencies(results, "D", "mae")
    np.testing.assert_allclose([shares.sum(axis=0), shares.sum(axis=1)], 1)
    assert list(shares.index) == ["B", "C", "A"] and shares.loc["B", 1] == 1
    tests = paired.pairwise_tests(results, "D", "mae")
    np.testing.assert_array_equal(tests.p_holm, holm(tests.p_value))
    assert tests.p_value[0] == paired.compare(results, "A", "B", "mae").p_value[0]


@pytest.mark.parametrize(
    ("key", "differences", "winner"),
    [
        ("s", [0.01] * 60, "A"),
        ("mae", [0.01] * 60, "B"),
        ("s", [0.01, -0.01] * 30, None),
        ("s", [-0.001] * 58 + [0.4] * 2, None),  # A has the better mean, but the test speaks for B.
    ],
)
def test_a_winner_has_both_the_mean_and_the_test_on_its_side(key, differences, winner):
    assert paired.pairwise_tests(ahead_by(differences), "D", key).winner.tolist() == [winner]


def test_holm_runs_over_all_the_comparisons_that_are_shown_together():
    results = results_of(A=noisy(0.8, 1), B=noisy(0.78, 2), C=noisy(0.6, 3))
    table = paired.compare_with_each(results.labelled({"A": "Ours"}), "A", ["B", "C"], "s")
    plain = [paired.compare(results, "A", other).p_value[0] for other in "BC"]
    assert table.p_value.tolist() == plain
    np.testing.assert_array_equal(table.p_holm, holm(plain))
    assert table.verdict[1].startswith("Ours is better than C")


@pytest.mark.parametrize("seeds", [1, 3])
@pytest.mark.parametrize(
    ("differences", "verdict"),
    [
        ([0.1, 0.11, 0.12, 0.13, 0.14, 0.15, 0.16, 0.17], "Too few to judge"),
        ([0.01] * 57 + [-0.15] * 3, "Within chance"),  # A wins nearly everywhere, but its mean may be the lower.
        ([0.1, 0.2] * 10, "A is better"),
    ],
)
def test_the_grid_names_a_winner_only_where_the_verdict_does(seeds, differences, verdict):
    a = 0.5 + np.array(differences)
    results = results_of(A=a if seeds == 1 else [a - 0.001, a, a + 0.001], B=[0.5] * len(a))
    assert paired.compare_with_each(results, "A", ["B"], "s").short_verdict[0] == verdict
    assert paired.pairwise_tests(results, "D", "s").winner[0] == ("A" if verdict == "A is better" else None)
