import numpy as np
import pandas as pd
import pytest
from scipy import stats

import evaluator
from evaluator.analysis import failures, paired, published, ranks
from evaluator.analysis.bootstrap import Units
from evaluator.errors import InputError
from evaluator.results.results import Results
from evaluator.storage.opening import find_run
from tests.support import write_benchmark


@pytest.mark.parametrize("key", ["s", "mae", "f_max", "iou_bin"])
def test_a_comparison_agrees_with_scipy(sample, key):
    table = sample.compare("CentreRarity", "ColourContrast", metric=key)
    for row in table.itertuples():
        a, b = (
            sample.per_image(dataset=row.dataset, method=m)[key].to_numpy() for m in ("CentreRarity", "ColourContrast")
        )
        assert (row.n, row.difference, row.p_value) == pytest.approx((24, np.mean(a - b), stats.wilcoxon(a, b).pvalue))
        better = b - a if key == "mae" else a - b
        assert (row.wins, row.ties, row.losses) == (
            (better > 0).sum(),
            (better == 0).sum(),
            (better < 0).sum(),
        )
        theirs = stats.bootstrap(
            [a - b], np.mean, method="percentile", confidence_level=0.965, rng=0
        ).confidence_interval
        assert (row.low, row.high) == pytest.approx(theirs, abs=0.07 * (theirs.high - theirs.low))
    assert table.equals(sample.compare("CentreRarity", "ColourContrast", metric=key))


def test_batched_tests_equal_single_ones():
    random = np.random.default_rng(0)
    samples = [
        np.round(random.normal(0.1, 1, size), digits) for size in (9, 30, 30, 200, 200, 200) for digits in (1, 9)
    ]
    assert paired.wilcoxon_p(samples).tolist() == pytest.approx([stats.wilcoxon(one).pvalue for one in samples])
    np.testing.assert_array_equal(paired.wilcoxon_p([np.zeros(5), np.empty(0)]), [1, np.nan])


def test_holm():
    np.testing.assert_allclose(paired.holm([0.01, 0.04, np.nan, 0.03, 0.6]), [0.04, 0.09, np.nan, 0.09, 0.6])


def test_holm_leaves_its_input_alone():
    p_values = np.array([0.01, 0.04])

    class Column:
        """Hands out its own memory even when asked for a copy, as a column of pandas 2.2 does under NumPy 2."""

        def __array__(self, dtype=None, copy=None):
            return p_values

    assert paired.holm(Column()).tolist() == [0.02, 0.04]
    assert p_values.tolist() == [0.01, 0.04]


@pytest.mark.parametrize(("units", "frames"), [(12, 1), (100, 1), (15, 8)])
def test_the_interval_covers_the_truth_95_times_in_100(units, frames):
    random, trials = np.random.default_rng(1), 2000
    values = np.repeat(random.normal(0, 1, (units, trials)), frames, axis=0) + random.normal(
        0, 0.3, (units * frames, trials)
    )
    resampled = Units.of(values, np.repeat(np.arange(units), frames) if frames > 1 else None)
    low, high = resampled.interval(resampled.resample())
    assert 0.93 <= np.mean((low <= 0) & (high >= 0)) <= 0.97


def test_verdicts(sample, tmp_path):
    verdicts = sample.compare("SpectralResidual", "BorderPrior").verdict
    assert verdicts.str.startswith("BorderPrior is better than SpectralResidual").all()
    assert "cannot be told apart" in sample.compare("CentreRarity", "ColourContrast").verdict[0]
    assert sample.compare("BorderPrior", "ColourContrast", "mae").verdict[0].startswith("BorderPrior is better")
    assert evaluator.evaluate(write_benchmark(tmp_path)).compare("A", "B").verdict[0].startswith("Caution: 3 images")
    with pytest.raises(InputError, match="no per-image value"):
        sample.compare("BorderPrior", "CentreRarity", "f_max_pr")


def test_groups_are_resampled_and_tested_whole(tmp_path):
    clips = [f"clip{n}" for n in range(11)]
    run = evaluator.evaluate(write_benchmark(tmp_path, "gt/{d}/{c}/{x}.png", "pred/{m}/{d}/{c}/{x}.png", clips=clips))
    row, results = run.compare("A", "B").iloc[0], Results(find_run(run.id))
    means, counts = failures.by_sequence(results, "One", "s")
    assert (row.n, row.units, row.resampled) == (33, 11, "groups")
    assert row.p_value == pytest.approx(stats.wilcoxon(means.A, means.B).pvalue)
    assert list(means.index) == clips and (counts == 3).all().all()
    assert failures.timeline(results, "One", "s", "clip10").index.tolist() == [30, 31, 32]


def test_the_leaderboards_mark_agrees_with_the_comparison(sample, sample_results):
    marks = []
    for key in ("s", "f_max", "mae", "auc"):
        standings = ranks.standings(sample_results, "Meadow", ["s", "f_max", "mae", "auc"])
        best = ranks.rank_frequencies(sample_results, "Meadow", key).index[0]
        for other in set(sample.methods) - {best}:
            row = sample.compare(other, best, key, dataset="Meadow").iloc[0]
            marks.append(standings[other, key].like_the_best)
            assert marks[-1] == (row.low <= 0 <= row.high)
    assert set(marks) == {True, False}


def test_rank_frequencies_and_pairwise_tests(sample, sample_results):
    shares = ranks.rank_frequencies(sample_results, "Seabed", "mae")
    np.testing.assert_allclose([shares.sum(axis=0), shares.sum(axis=1)], 1)
    assert list(shares.index) == sample.summary(dataset="Seabed").sort_values("mae").method.tolist()
    tests = paired.pairwise_tests(sample_results, "Seabed", "mae")
    assert len(tests) == 6 and (tests.p_holm >= tests.p_value).all()
    assert tests.p_value[0] == sample.compare(tests.a[0], tests.b[0], "mae", dataset="Seabed").p_value[0]


@pytest.mark.parametrize(
    ("key", "differences", "winner"),
    [
        ("s", [0.01] * 60, "A"),
        ("mae", [0.01] * 60, "B"),
        ("s", [0.01, -0.01] * 30, ""),
        ("s", [-0.001] * 58 + [0.4] * 2, ""),  # A has the better mean, but the test speaks for B.
    ],
)
def test_a_winner_has_both_the_mean_and_the_test_on_its_side(tmp_path, monkeypatch, key, differences, winner):
    results = Results(find_run(evaluator.evaluate(write_benchmark(tmp_path, images=60, shape=(8, 8))).id))
    monkeypatch.setattr(results, "matrix", lambda *_: pd.DataFrame({"A": 0.5 + np.array(differences), "B": 0.5}))
    assert paired.pairwise_tests(results, "One", key).winner.tolist() == [winner]


@pytest.mark.parametrize("key", ["s", "mae"])
def test_hard_images_and_slices(sample, sample_results, key):
    scores = (
        sample.per_image(dataset="Seabed").pivot(index="image", columns="method", values=key).reset_index(drop=True)
    )
    hardest = scores.min(axis=1).idxmax() if key == "mae" else scores.max(axis=1).idxmin()
    assert failures.image_table(sample_results, "Seabed", key, "all fail").index[0] == hardest
    spread = scores.max(axis=1) - scores.min(axis=1)
    assert failures.image_table(sample_results, "Seabed", key, "disagreement").index[0] == spread.idxmax()
    table = failures.by_slice(sample_results, "Seabed", key, ["size"]).query("method == 'BorderPrior'")
    assert np.average(table.value, weights=table.n) == pytest.approx(scores.BorderPrior.mean())


def test_a_published_number_is_traced_to_its_variant(sample, sample_results):
    value = sample.summary(dataset="Meadow", method="BorderPrior", beta2=1, empty="skip").f_adp[0]
    for printed in (f"{value:.5f}", f"{100 * value:.3f}".replace(".", ",")):
        found = published.explain(sample_results, "Meadow", "BorderPrior", "f_max", printed)
        assert found.variants.loc[0, ["key", "options", "matches"]].tolist() == [
            "f_adp",
            "β² = 1; empty masks skipped",
            True,
        ]
    assert {"f_max", "f_max_pr", "f_oracle", "f_pooled"} <= set(found.variants.key)
    assert published.explain(sample_results, "Meadow", "BorderPrior", "s", ".123").conclusion.startswith(
        "No variant matches"
    )


def test_a_lead_from_a_few_images_is_not_called_better(sample_results, monkeypatch):
    differences = np.where(np.arange(300) < 45, 0.3, -0.002)
    scores = pd.DataFrame({"difference": differences, "gain": differences})
    monkeypatch.setattr(paired, "paired_scores", lambda *_: scores)
    row = paired.compare(sample_results, "BorderPrior", "CentreRarity").iloc[0]
    assert row.low > 0 and row.p_holm < 0.05
    assert row.verdict.endswith("on most images CentreRarity is better.")


def test_holm_runs_over_all_the_comparisons_that_are_shown_together(sample, sample_results):
    others = ["CentreRarity", "ColourContrast"]
    table = paired.compare_with_each(sample_results, "BorderPrior", others, "s", str.upper)
    plain = np.concatenate([sample.compare("BorderPrior", other).p_value for other in others])
    np.testing.assert_array_equal(table.p_holm, paired.holm(plain))
    assert table.verdict[3].startswith("BORDERPRIOR is better than COLOURCONTRAST")
