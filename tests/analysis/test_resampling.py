"""Intervals over seeds and for pooled counts."""

import numpy as np
import pytest
from scipy import stats

from evaluator.analysis import paired
from evaluator.analysis.resampling import resample
from evaluator.tasks.binary.definitions import METRICS
from tests.memory import results_of


def recipe(random, difficulty, seeds, seed_sd, noise_sd, gain=0.0):
    luck = random.normal(0, seed_sd, (seeds, 1))
    return difficulty + gain + luck + random.normal(0, noise_sd, (seeds, len(difficulty)))


def share_of_claims(trials, seed_sd, noise_sd, gain=0.0):
    random = np.random.default_rng(15)
    claims = 0
    for _ in range(trials):
        difficulty = random.uniform(0.4, 0.9, 40)
        a, b = (recipe(random, difficulty, 3, seed_sd, noise_sd, own_gain) for own_gain in (gain, 0))
        both = resample(results_of(A=a, B=b), "D", ["A", "B"], [METRICS["s"]])[METRICS["s"]]
        low, high = (both["A"] - both["B"]).interval()
        claims += low > 0 or high < 0
    return claims / trials


@pytest.mark.parametrize(("seed_sd", "noise_sd"), [(0.02, 0.002), (0.01, 0.05), (0, 0.05)])
def test_three_seeds_without_a_true_difference_claim_one_in_at_most_five_trials_of_a_hundred(seed_sd, noise_sd):
    assert share_of_claims(600, seed_sd, noise_sd) <= 0.05


def test_a_gain_well_beyond_the_seeds_spread_is_found():
    assert share_of_claims(100, 0.005, 0.02, gain=0.04) > 0.9


def test_where_only_seeds_differ_the_test_is_welchs():
    a, b = [0.80, 0.83, 0.81], [0.77, 0.78, 0.74, 0.79]
    results = results_of(A=np.outer(a, np.ones(20)), B=np.outer(b, np.ones(20)))
    row = paired.compare(results, "A", "B").iloc[0]
    welch = stats.ttest_ind(a, b, equal_var=False)
    # The variance comes from 2,000 draws, and so is good to a few percent.
    assert (row.high - row.low) == pytest.approx(np.ptp(welch.confidence_interval()), rel=0.05)
    assert row.p_value == pytest.approx(welch.pvalue, rel=0.2)
    assert "beyond chance, resampling images and seeds" in row.verdict


def test_one_lucky_seed_is_no_longer_better_beyond_chance():
    random = np.random.default_rng(1)
    difficulty = random.uniform(0.4, 0.9, 200)
    a, b = (
        difficulty + np.array(luck)[:, None] + random.normal(0, 0.01, (3, 200))
        for luck in ([0.03, 0, -0.01], [0, 0.01, -0.02])
    )
    assert "beyond chance" in paired.compare(results_of(A=a[0], B=b[0]), "A", "B").verdict[0]
    assert "cannot be told apart" in paired.compare(results_of(A=a, B=b), "A", "B").verdict[0]
    assert paired.pairwise_tests(results_of(A=a, B=b), "D", "s").winner[0] is None


def test_a_pooled_score_is_resampled_through_its_counts(sample):
    counts = [sample.at_threshold(method, "Seabed", 128)[["tp", "fp", "fn"]] for method in sample.methods[:2]]

    def gap(rows):
        sums = [table.to_numpy()[rows].sum(axis=0) for table in counts]
        return sums[0][0] / sums[0].sum() - sums[1][0] / sums[1].sum()

    reference = stats.bootstrap(
        [np.arange(24)], gap, vectorized=False, confidence_level=0.965, method="percentile", rng=0
    )
    row = sample.compare(*sample.methods[:2], "iou_pooled", dataset="Seabed").iloc[0]
    assert row.difference == pytest.approx(gap(np.arange(24)), abs=1e-12)
    assert (row.low, row.high) == pytest.approx(reference.confidence_interval, abs=0.015)
