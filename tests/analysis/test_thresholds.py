import numpy as np
import pytest
from scipy import stats

import evaluator
from evaluator import api
from evaluator.analysis.cuts import cut_of
from evaluator.analysis.thresholds import stretches
from evaluator.tasks.binary.definitions import METRICS
from evaluator.tasks.registry import CURVES
from tests import oracles
from tests.support import make_map, make_mask, write_benchmark

IMAGES = 12


def dice_curves(method):
    """Each image's Dice at every threshold, straight from the pixels."""
    curves = []
    for seed in range(IMAGES):
        mask = make_mask(seed) > 0
        levels = (255 * oracles.stretched(make_map(make_mask(seed), [seed, method], 0.15 + 0.1 * method))).astype(int)
        curves.append([2 * (mask & (levels >= t)).sum() / (mask.sum() + (levels >= t).sum()) for t in range(256)])
    return np.array(curves)


@pytest.fixture
def run(tmp_path):
    return evaluator.evaluate(write_benchmark(tmp_path, images=IMAGES), metrics="si_dice_max,msiou_max")


def test_a_difference_has_the_paired_t_interval(run):
    gap = run.curve_band("A", "One", "dice", minus="B")[1:]
    low, high = stats.ttest_rel(dice_curves(0)[:, 1:], dice_curves(1)[:, 1:]).confidence_interval()
    np.testing.assert_allclose(gap[["low", "high"]].to_numpy().T, [low, high], atol=1e-12)


def test_a_band_has_the_curve_and_the_images_quantiles(run):
    band = run.curve_band("B", "One", "dice")
    np.testing.assert_allclose(band.q25, np.quantile(dice_curves(1), 0.25, axis=0), atol=1e-12)
    for name in ("dice", "e", "si_dice", "msiou"):
        np.testing.assert_allclose(run.curve_band("B", "One", name)["mean"], run.curves(method="B")[name], atol=1e-12)


def test_groups_are_the_units_of_a_band(tmp_path):
    tree = write_benchmark(tmp_path, "gt/D/{c}/{x}.png", "pred/{m}/D/{c}/{x}.png", clips=list("abcde"))
    run = evaluator.evaluate(tree)
    clips = run.at_threshold("A", "D", 99).value.to_numpy().reshape(5, 3).mean(axis=1)
    expected = stats.ttest_1samp(clips, 0).confidence_interval()
    assert run.curve_band("A", "D").loc[99, ["low", "high"]].tolist() == pytest.approx(expected)


def test_the_loss_against_the_best_threshold(run):
    curves = dice_curves(0)
    table = run.at_threshold("A", "One", 200, "dice")
    assert table.loss.tolist() == pytest.approx(curves[:, curves.mean(axis=0).argmax()] - curves[:, 200])
    assert (2 * table.tp / (2 * table.tp + table.fp + table.fn)).tolist() == pytest.approx(curves[:, 200])


@pytest.mark.parametrize("key", ["dice_max", "dice_adp", "dice_bin"])
def test_a_cut_keeps_the_pixels_that_gave_the_score(run, key):
    results = api.open_run(run.id).results()
    for row in range(IMAGES):
        cut = cut_of(results, "One", "A", row, METRICS[key])
        sample = results.source.sample("One", row)
        values = sample.prediction("A").values
        kept = values >= np.sort(values.ravel())[-cut.kept_pixels]
        assert kept.sum() == cut.kept_pixels
        dice = 2 * (kept & sample.mask()).sum() / (kept.sum() + sample.mask().sum())
        assert dice == pytest.approx(run.per_image(method="A")[key][row])


def test_stretches():
    assert stretches(np.array([1, 1, 0, 0, 1, 0, 1], bool)) == [(0, 1), (4, 4), (6, 6)]


@pytest.mark.parametrize("name", ["f", "e", "ber", "si_dice", "msiou"])
def test_the_values_at_one_threshold_lie_on_the_images_curves(run, name):
    results = api.open_run(run.id).results(beta2=2)
    scores = results.scores("One", "A")
    curves = scores.image_curves(CURVES[name], results.view)
    for level in (0, 1, 131, 255):
        np.testing.assert_allclose(scores.at_level(CURVES[name], results.view, level), curves[:, level], atol=1e-15)
