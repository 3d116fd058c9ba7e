"""Where PySODMetrics 1.6.2 is wrong: a test for each row of the manual's table."""

import numpy as np
import pytest

import evaluator
from evaluator import score
from tests import oracles
from tests.support import make_map, make_photo


def test_kappa_is_cohens_and_the_legacy_formula_stays_available():
    scores = score([[255, 0]], [[0, 255]])
    assert (scores["kappa_bin"], scores["kappa_legacy_bin"]) == pytest.approx((-1, -1 / 3))
    assert evaluator.KappaHandler(False, False)(tp=0, fp=1, tn=0, fn=1) == -1
    assert evaluator.KappaHandler(False, False, legacy=True)(tp=0, fp=1, tn=0, fn=1) == pytest.approx(-1 / 3)


@pytest.mark.parametrize("legacy", [False, True])
def test_pooled_kappa_does_not_overflow(legacy):
    handler, counts = evaluator.KappaHandler(False, False, legacy=legacy), np.int64([3, 1, 9, 2])
    assert handler(*counts * 10**9) == pytest.approx(handler(*counts), abs=1e-12)


def test_s_with_the_centroid_on_the_last_row():
    assert score([[0, 0], [0, 255]], [[0, 0], [0, 255]])["s"] == pytest.approx(1)


@pytest.mark.parametrize("grey", range(2, 255, 11))
def test_a_constant_quadrant_on_a_uniform_mask_scores_one(grey):
    mask = np.zeros((21, 23), bool)
    mask[3, 3] = True
    values = np.full(mask.shape, grey, np.uint8)
    x = grey / 255
    objects = 2 * x / (x * x + 1) + (mask.size - 1) * 2 * (1 - x) / ((1 - x) ** 2 + 1)
    uniform_quadrants = mask.size - 16  # The top left one holds object and background, and scores 0.
    for given in (values, values / 255):
        assert score(given, mask)["s"] == pytest.approx((objects + uniform_quadrants) / 2 / mask.size, abs=1e-12)


def test_e_on_a_single_pixel():
    assert score([[255]], [[255]])["e_max"] == 1


def test_an_adaptive_threshold_exactly_on_a_value():
    values, mask = np.uint8([[0, 12, 36, 202, 255]]), np.uint8([[0, 0, 0, 255, 255]])
    meter = evaluator.FmeasureV2({"iou": evaluator.IOUHandler(False, True)})
    meter.step(values, mask)
    assert score(values, mask)["iou_adp"] == meter.get_results()["iou"]["adaptive"] == 1


def test_a_perfect_map_has_a_multiscale_iou_of_one_however_many_edges():
    mask = (np.random.default_rng(0).random((400, 400)) < 0.5) * np.uint8(255)
    scores = score(mask, mask, metrics="msiou_bin,msiou_max,msiou_adp")
    assert scores["msiou_bin"] == scores["msiou_max"] == scores["msiou_adp"] == 1


def many_objects():
    return np.tile(np.pad(np.ones((8, 8), bool), 1), (7, 10))


@pytest.mark.parametrize(
    "mask",
    [np.ones((10, 10), bool), np.pad(np.zeros((20, 20), bool), 1, constant_values=True), many_objects()],
)
def test_size_invariant_scores_over_any_number_of_boxes(mask):
    values = make_map(mask * np.uint8(255), 0)
    x, scores = oracles.stretched(values), score(values, mask, metrics="si_mae,si_recall_bin")
    assert scores["si_mae"] == pytest.approx(oracles.size_invariant_mae(x, mask), abs=1e-12)
    recalls = [(x > 0.5)[box][mask[box]].mean() for box in oracles.object_boxes(mask)]
    assert scores["si_recall_bin"] == pytest.approx(np.mean(recalls), abs=1e-12)


@pytest.mark.parametrize("mask", [np.eye(30), np.eye(30)[::-1], np.diag([0, 1, 0, 1, 0]), np.eye(2), np.ones((1, 1))])
def test_the_context_measures_are_finite_on_degenerate_objects(mask):
    mask = np.uint8(mask * 255)
    scores = score(mask, mask, metrics="context,context_camouflage", image=make_photo(mask, 0))
    assert 0 < scores["context"] <= 1 + 1e-9
    assert 0 < scores["context_camouflage"] <= 1 + 1e-9
