"""Each metric against an independent reference, on seeded random maps."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import ndimage
from sklearn import metrics as sk

from evaluator import score
from evaluator.errors import InputError
from evaluator.metrics.distance import squared_distances
from evaluator.metrics.histograms import first_levels_above, scale_table
from evaluator.metrics.mask import Mask, MaskFacts
from evaluator.metrics.multiscale import multiscale_curve
from tests import oracles
from tests.support import make_map, make_mask


def close(value):
    return pytest.approx(value, abs=1e-9, rel=0)


@st.composite
def pairs(draw):
    """(values, mask): noise, blobs or near-constants, down to a single pixel."""
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape = draw(st.integers(1, 37)), draw(st.integers(1, 37))
    mask = random.random(shape) < draw(st.sampled_from([0, 0.02, 0.3, 0.9, 1]))
    if draw(st.booleans()):
        mask = make_mask(random.integers(10**6), shape) > 0
    low, span = draw(st.integers(0, 255)), draw(st.sampled_from([0, 1, 2, 50, 255]))
    values = random.integers(low, min(low + span, 255) + 1, shape).astype(np.uint8)
    return values * np.uint8(255 if values.max() == 1 else 1), mask  # A map of 0 and 1 means 0 and 255.


@given(pairs())
def test_geometric_scores(pair):
    values, mask = pair
    x = oracles.stretched(values)
    for scores in (score(values, mask), score(x, mask)):
        assert scores["mae"] == close(np.abs(x - mask).mean())
        assert scores["s"] == close(oracles.s_measure(x, mask))
        assert scores["wf"] == close(oracles.weighted_f(x, mask))
        levels = (x * 255).astype(np.uint8)
        curve = [oracles.e_measure(levels >= t, mask) for t in range(256)]
        assert (scores["e_max"], scores["e_mean"]) == close((max(curve), np.mean(curve)))


@given(pairs(), st.sampled_from([0, 0.2, 0.5, 0.77, 1]), st.sampled_from([0.3, 1, 2]))
def test_threshold_metrics_equal_scikit_learn(pair, threshold, beta2):
    values, mask = pair
    assume(0 < mask.sum() < mask.size)
    x, truth = oracles.stretched(values).ravel(), mask.ravel()
    cut, levels = x > threshold, (x * 255).astype(np.uint8)
    scores = score(values, mask, threshold=threshold, beta2=beta2)
    expected = {
        "precision_bin": sk.precision_score(truth, cut, zero_division=0),
        "recall_bin": sk.recall_score(truth, cut),
        "specificity_bin": sk.recall_score(~truth, ~cut),
        "fpr_bin": 1 - sk.recall_score(~truth, ~cut),
        "iou_bin": sk.jaccard_score(truth, cut),
        "dice_pooled": sk.f1_score(truth, cut),
        "f_bin": sk.fbeta_score(truth, cut, beta=beta2**0.5),
        "accuracy_bin": sk.accuracy_score(truth, cut),
        "ber_bin": 1 - sk.balanced_accuracy_score(truth, cut),
        "kappa_bin": sk.cohen_kappa_score(truth, cut),
        "auc": sk.roc_auc_score(truth, levels),
        "ap": sk.average_precision_score(truth, levels),
    }
    assert {key: scores[key] for key in expected} == close(expected)


@given(pairs())
def test_the_adaptive_threshold_is_exact(pair):
    values, mask = pair
    low, high = (int(values.min()), int(values.max())) if np.ptp(values) else (0, 255)
    x = np.array([Fraction(int(value) - low, high - low) for value in values.ravel()])
    cut = x >= min(2 * x.sum() / x.size, 1)
    assert score(values, mask)["accuracy_adp"] == close(np.mean(cut == mask.ravel()))


def test_no_two_values_share_a_level_and_fixed_thresholds_find_theirs():
    for low, high in zip(*np.triu_indices(256, 1), strict=True):
        x = oracles.stretched(np.arange(low, high + 1))
        assert (scale_table(int(low), int(high))[low : high + 1] == x).all()
        levels = (x * 255).astype(int)
        assert (np.diff(levels) > 0).all()
        first = first_levels_above(np.uint8([low]), np.uint8([high]), 0.5)[0]
        assert ((levels >= first) == (x > 0.5)).all()


@pytest.mark.parametrize("shape", [(330, 700), (731, 733)], ids=["weights kept", "weights looked up"])
@pytest.mark.parametrize("density", [0.00002, 0.001, 0.4])
def test_distances_equal_scipy_until_they_saturate(density, shape):
    target = np.random.default_rng(1).random(shape) < density
    expected = np.minimum(np.round(ndimage.distance_transform_edt(~target) ** 2), 65535)
    np.testing.assert_array_equal(squared_distances(target.view(np.uint8)), expected)
    values = make_map(target * np.uint8(255), 0)
    assert score(values, target)["wf"] == close(oracles.weighted_f(oracles.stretched(values), target))


@given(pairs())
def test_the_multiscale_sweep_equals_a_pass_per_threshold(pair):
    values, mask = pair
    curve = multiscale_curve(values, Mask(mask))
    for threshold in {0, 1, 63, 64, 65, 128, 255, 256, int(values.flat[0]), int(values.flat[0]) + 1}:
        assert curve[threshold] == close(oracles.multiscale_iou(values.astype(int) >= threshold, mask))


@given(pairs(), st.sampled_from([0.1, 0.5, 1]))
def test_extra_metrics(pair, threshold):
    values, mask = pair
    x = oracles.stretched(values)
    assume(mask.any() and (x > 0.5).any())
    for given_map in (values, x):
        scores = score(given_map, mask, metrics="hd95,assd,biou_bin,si_mae,si_iou_bin,msiou_bin", threshold=threshold)
        gaps, cut = oracles.border_distances(x > 0.5, mask), x > threshold
        assert (scores["hd95"], scores["assd"]) == close((np.percentile(gaps, 95), gaps.mean()))
        assert scores["biou_bin"] == close(oracles.boundary_iou(cut, mask))
        assert scores["msiou_bin"] == close(oracles.multiscale_iou(cut, mask))
        assert scores["si_mae"] == close(oracles.size_invariant_mae(x, mask))
        in_boxes = [(cut & mask)[box].sum() / (cut | mask)[box].sum() for box in oracles.object_boxes(mask)]
        assert scores["si_iou_bin"] == close(np.mean(in_boxes))


def test_mask_facts():
    mask = np.zeros((40, 50), bool)
    mask[0:20, 5:25] = mask[30:35, 30:40] = mask[38, 1] = True
    assert Mask(mask).facts() == MaskFacts(40, 50, 451, 2, 80 + 30 + 4, True)


def test_floats_keep_their_precision():
    scores = score(np.array([[0.5001, 0.5]]), np.array([[True, False]]))
    assert (scores["iou_bin"], scores["mae"]) == close((1, 0.49995))


def test_any_memory_layout_and_a_mask_of_ones_give_the_same_scores():
    mask = make_mask(1)
    values = make_map(mask, 1)
    frozen = np.asfortranarray(values)
    frozen.flags.writeable = False
    assert score(frozen, np.repeat(mask, 2, axis=1)[:, ::2] // 255) == score(values, mask)


@pytest.mark.parametrize(
    ("pred", "gt", "options", "cause"),
    [
        ([[0, 1]], [[0], [1]], {}, "Shape mismatch"),
        ([[0.5, 1.5]], [[0, 1]], {}, r"range \[0, 1\]"),
        ([[0.5, np.nan]], [[0, 1]], {}, "nan"),
        ([[0, 300]], [[0, 1]], {}, "0..255"),
        ([[0, 1]], [[0.2, 0.9]], {}, "Threshold it first"),
        (np.zeros((2, 2, 3, 3)), np.zeros((2, 2, 3, 3)), {}, "dimensions"),
        ([[0, 1, 1]], [[0, 1]], {"resize": "none"}, "Shape mismatch"),
        ([[0, 1]], [[0, 1]], {"metrics": "f"}, "Did you mean f_max"),
        ([[0, 1]], [[0, 1]], {"metrics": "context_camouflage"}, "needs the photo"),
        ([[0, 1]], [[0, 1]], {"threshold": 128}, "0..1"),
    ],
)
def test_bad_arrays_are_refused(pred, gt, options, cause):
    with pytest.raises(InputError, match=cause):
        score(pred, gt, **options)


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, bool, np.float16])
def test_a_map_of_zeros_and_ones_is_read_as_a_file_of_them_is(dtype):
    pred = np.array([[[0, 1], [0, 1]]], dtype)
    assert score(pred, [[0, 1], [0, 0]], stretch=False)["dice_bin"] == 2 / 3
