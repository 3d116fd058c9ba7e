"""The kinds of error, objects and calibration, against planted faults and slow references."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from sklearn import metrics as sk

import evaluator
from evaluator.metrics.distance import within_disc
from evaluator.metrics.error_kinds import KEYS
from evaluator.metrics.mask import Mask
from evaluator.metrics.measure import Case
from evaluator.metrics.prediction import Prediction
from evaluator.options import View
from evaluator.tasks.binary.pair import score_case
from tests import oracles
from tests.support import make_map, make_mask, write

SQUARE = np.ones((3, 3), bool)


def two_objects():
    mask = np.zeros((200, 200), bool)
    mask[20:100, 20:100] = mask[140:180, 140:180] = True
    return mask


def changed(rows, columns, value):
    pixels = two_objects()
    pixels[rows, columns] = value
    return pixels


# Half an object also loses the two corners where its cut meets the outline; they are outline errors.
FAULTS = {
    "err_fp_boundary": ndimage.binary_dilation(two_objects(), SQUARE, 2),
    "err_fn_boundary": ndimage.binary_erosion(two_objects(), SQUARE, 2),
    "err_fp_segment": changed(slice(150, 170), slice(20, 40), True),
    "err_fn_segment": changed(slice(140, 180), slice(140, 180), False),
    "err_fn_extent": changed(slice(60, 100), slice(20, 100), False),
    "err_fp_extent": changed(slice(20, 100), slice(100, 160), True),
}


@pytest.mark.parametrize("key", FAULTS)
def test_a_planted_fault_is_named_rightly(key):
    scores = evaluator.score(FAULTS[key], two_objects(), metrics=KEYS)
    assert sum(scores[kind] for kind in KEYS) + scores["iou_bin"] == pytest.approx(1, abs=1e-12)
    assert scores[key] >= (0.95 if key.endswith("extent") else 1 - 1e-12) * (1 - scores["iou_bin"]) > 0


@pytest.fixture
def planted(tmp_path):
    for index in range(12):
        write(tmp_path / f"gt/{index}.png", np.roll(two_objects(), index, 0) * np.uint8(255))
        for method, key in {"Half": "err_fn_extent", "Blobs": "err_fp_segment", "Drops": "err_fn_segment"}.items():
            write(tmp_path / f"pred/{method}/{index}.png", np.roll(FAULTS[key], index, 0) * np.uint8(255))
    return evaluator.evaluate(tmp_path, preset="errors")


def test_the_gap_between_two_methods_is_split_by_kind(planted):
    gaps = planted.errors(method="Half", minus="Blobs").set_index("key")
    iou = planted.summary(metrics="iou_pooled").set_index("method").iou_pooled
    assert gaps.gap.sum() == pytest.approx(iou["Blobs"] - iou["Half"], abs=1e-12)
    assert gaps.gap.idxmax() == "err_fn_extent" and gaps.gap["err_fp_segment"] == pytest.approx(-400 / 8400)
    assert planted.errors().set_index("method").iou.to_dict() == pytest.approx(iou.to_dict())


def test_objects_are_counted_by_fate_and_size(planted):
    counts = planted.objects().set_index("method")
    assert counts[["found", "missed", "invented"]].to_numpy().tolist() == [[24, 0, 12], [12, 12, 0], [12, 12, 12]]
    assert counts.loc["Drops", ["recall 256 to 4,095", "recall 4,096 to 65,535"]].tolist() == [0, 1]
    assert planted.objects(min_object=401, match_iou=0.4).invented.tolist() == [0, 0, 0]


@pytest.mark.parametrize("name", ["errors.pdf", "errors.tex", "errors.csv"])
def test_errors_are_exported(planted, tmp_path, name):
    planted.export(tmp_path / name, **{"figure" if name.endswith("pdf") else "table": "errors"})
    text = (tmp_path / name).read_bytes()
    assert {"pdf": b"%PDF", "tex": rb"\mathrm{FN}_{\mathrm{ext}}", "csv": b"iou,err_fn_boundary"}[name[-3:]] in text


def disc(radius):
    rows, columns = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    return np.round(np.hypot(rows, columns)) <= radius


@given(st.integers(0, 10**6), st.integers(0, 14))
def test_the_disc_equals_a_dilation(seed, radius):
    target = np.random.default_rng(seed).random((23, 31)) < 0.01
    assert (within_disc(target.view(np.uint8), radius) == ndimage.binary_dilation(target, disc(radius))).all()


def regions(binary):
    labels, count = ndimage.label(binary, SQUARE)
    return [labels == label for label in range(1, count + 1)]


def slow_kinds(pred, mask):
    reach = disc(round(0.01 * np.hypot(*mask.shape)))
    tp, tn = pred & mask, ~pred & ~mask
    counts = dict.fromkeys(KEYS, 0)
    for side, pixels in (("fp", pred), ("fn", mask)):
        wrong = pixels & ~tp
        seeds = wrong & ndimage.binary_dilation(tp, reach) & ndimage.binary_dilation(tn, reach)
        for candidates in regions(wrong & ndimage.binary_dilation(seeds, reach)):
            around = ndimage.binary_dilation(candidates, SQUARE)
            if (around & tp).any() and (around & tn).any():
                counts[f"err_{side}_boundary"] += candidates.sum()
                wrong = wrong & ~candidates
        for region in regions(pixels):
            counts[f"err_{side}_{'extent' if (region & tp).any() else 'segment'}"] += (region & wrong).sum()
    return {key: count / (pred | mask).sum() for key, count in counts.items()}


@pytest.mark.parametrize("seed", range(6))
def test_the_kinds_equal_their_definition(seed):
    mask = make_mask(seed, (150, 190)) > 0
    pred = np.roll(mask, seed, 1) ^ (make_mask(seed + 50, mask.shape) & make_mask(seed + 90, mask.shape) > 0)
    scores = evaluator.score(pred, mask, metrics=KEYS)
    assert {key: scores[key] for key in KEYS} == pytest.approx(slow_kinds(pred, mask), abs=1e-12)


@given(st.integers(0, 10**6), st.sampled_from([0, 0.1, 0.3, 0.5, 0.7]), st.integers(0, 3))
def test_matching_gives_the_highest_total_iou(seed, match_iou, min_object):
    mask, pred = np.random.default_rng(seed).random((2, 1, 18)) < 0.7
    actual, predicted = ([region for region in regions(side) if region.sum() >= min_object] for side in (mask, pred))
    ious = np.array([[(a & b).sum() / (a | b).sum() for b in predicted] + [0] * len(actual) for a in actual])
    options = [[*np.flatnonzero(row > match_iou), len(predicted) + index] for index, row in enumerate(ious)]
    choices = (choice for choice in itertools.product(*options) if len(set(choice)) == len(choice))
    best = max(sum(ious[row, column] for row, column in enumerate(choice)) for choice in choices)
    case = Case(Prediction(pred * np.uint8(255)), Mask(mask))
    pq = score_case(case, ["pq"], View(match_iou=match_iou, min_object=min_object))["pq"]
    assert pq * (len(actual) + len(predicted)) / 2 == pytest.approx(best, abs=1e-12)


def test_a_target_takes_the_first_free_region_nearer_than_three_pixels():
    mask, pred = np.zeros((2, 10, 30), bool)
    mask[4, [4, 6, 20]] = True
    pred[[2, 4], [5, 23]] = True  # The first is near two targets, and the second exactly 3 pixels from one.
    scores = evaluator.score(pred, mask, metrics="pd,fa")
    assert (scores["pd"], scores["fa"]) == (1 / 3, 1 / 300)


@pytest.mark.parametrize("as_floats", [False, True])
def test_scores_from_histograms_equal_those_of_the_pixels(as_floats):
    mask = make_mask(1) > 0
    values = make_map(make_mask(1), 1)
    x = oracles.stretched(values)
    scores = evaluator.score(x if as_floats else values, mask)
    bins = (x * 255).astype(int) // 16
    expected = {
        "mse": sk.brier_score_loss(mask.ravel(), x.ravel()),
        "mcc_bin": sk.matthews_corrcoef(mask.ravel(), x.ravel() > 0.5),
        "ece": sum(abs((x - mask)[bins == index].sum()) for index in range(16)) / x.size,
        "auc_pooled": sk.roc_auc_score(mask.ravel(), x.ravel()),
    }
    assert {key: scores[key] for key in expected} == pytest.approx(expected, abs=1e-12)


def test_the_reliability_diagram_holds_every_pixel_and_gives_the_ece(sample):
    bins = sample.calibration(dataset="Seabed", method="BorderPrior")
    error = (bins.pixels * (bins.confidence - bins.object_share).abs()).sum() / bins.pixels.sum()
    assert bins.pixels.sum() == 24 * 240 * 320
    assert error == pytest.approx(sample.summary(dataset="Seabed", method="BorderPrior").ece_pooled[0], abs=1e-12)


def test_explain_tries_e_over_n_and_both_forms_of_hd95(tmp_path):
    write(tmp_path / "gt/a.png", np.uint8([[0, 255, 255, 0, 0]]))
    write(tmp_path / "pred/a.png", np.uint8([[0, 255, 255, 0, 0]]))
    run = evaluator.evaluate(gt={"D": tmp_path / "gt"}, preds={"M": tmp_path / "pred"}, metrics="hd95")
    assert "divided by N" in run.explain("M", "D", "e_max", "1.000").options[0]
    assert set(run.explain("M", "D", "hd95", "0").key) == {"hd95", "hd95_max"}


def test_false_alarms_are_printed_in_millionths_and_stored_as_they_are(tmp_path, cli):
    write(tmp_path / "gt/a.png", two_objects() * np.uint8(255))
    write(tmp_path / "pred/a.png", changed(0, 0, True) * np.uint8(255))
    _, out, _ = cli("evaluate", tmp_path, "--preset", "irstd")
    assert "25.00" in out and "Fa is given in millionths" in out
    assert evaluator.load_run("latest").summary().fa[0] == 25e-6
