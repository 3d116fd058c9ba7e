"""Anomaly maps, from their layouts to their tables, against scikit-learn and a sorted AUPRO."""

import io
import json
import zipfile

import cv2
import numpy as np
import pandas as pd
import pytest
from scipy import ndimage
from sklearn import metrics as sk

import evaluator
from evaluator import api
from evaluator.analysis.anomalies import ColourScale, levels_of
from evaluator.options import View
from evaluator.tasks.anomaly.curves import Ranking
from evaluator.tasks.anomaly.definitions import METRICS
from evaluator.tasks.anomaly.measures import ranking
from tests.support import SAMPLES, kinds, write, write_benchmark

SAMPLE = SAMPLES / "anomaly.zip"


def exact_scores(maps, masks):
    scores, actual = np.ravel(maps), np.ravel(masks)
    precision, recall, _ = sk.precision_recall_curve(actual, scores)
    regions = [ndimage.label(mask, np.ones((3, 3)))[0] for mask in masks]
    weights = np.ravel([np.where(own > 0, 1 / np.bincount(own.ravel())[own], 1) for own in regions])
    fpr, pro, _ = sk.roc_curve(actual, scores, sample_weight=weights, drop_intermediate=False)
    below = fpr < 0.3
    return {
        "auc_pooled": sk.roc_auc_score(actual, scores),
        "ap_pooled": sk.average_precision_score(actual, scores),
        "dice_pooled_max": np.max(2 * precision * recall / np.maximum(precision + recall, 1e-300)),
        "aupro": sk.auc([*fpr[below], 0.3], [*pro[below], np.interp(0.3, fpr, pro)]) / 0.3,
        "image_auc": sk.roc_auc_score(np.any(masks, axis=(1, 2)), np.max(maps, axis=(1, 2))),
    }


def scene(seed, images=6, side=192):
    """Every third image is normal. Defects range from a pixel to a fifth of the image."""
    random = np.random.default_rng(seed)
    masks = np.zeros((images, side, side), np.uint8)
    for mask in masks:
        for radius in random.choice([0, 2, 8, side // 8, side // 4], 3):
            cv2.circle(mask, random.integers(0, side, 2).tolist(), int(radius), 1, -1)
    masks[::3] = 0
    signal = ndimage.gaussian_filter(masks.astype(float), (0, 2, 2)) * random.uniform(0.5, 4, (images, 1, 1))
    return signal + random.normal(size=masks.shape) + random.normal(0, 0.3, (images, 1, 1)), masks > 0


def write_tree(root, maps, masks, defect="crack", normal="good", method="Net"):
    for number, (scores, mask) in enumerate(zip(maps, masks, strict=True)):
        image = f"{defect if mask.any() else normal}/{number:03}"
        stream = io.BytesIO()
        np.save(stream, scores)
        write(root / f"results/{method}/{image}.npy", stream.getvalue())
        if mask.any():
            write(root / f"ground_truth/{image}.png", mask * np.uint8(255))
    return root


FORMS = {
    "plain": lambda x: x.astype(np.float32),
    "narrow": lambda x: 1000 + x * 1e-9,
    "narrow with an outlier": lambda x: np.where(x == x.max(), 1e12, 0.5 + x * 1e-7),
    "wide": lambda x: np.exp(10 * x).astype(np.float32),
    "negative": lambda x: -np.exp(-2 * x),
    "with a gap": lambda x: x + 50 * (x > 1),
    "tied": lambda x: np.round(x).astype(np.float16),
    "clipped": lambda x: x.clip(0, 2),
    "8 bits": lambda x: (100 + 20 * x).clip(0, 255).astype(np.uint8),
    "16 bits": lambda x: (9000 + 500 * x).astype(np.uint16),
    "constant": np.zeros_like,
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("form", FORMS)
def test_scores_are_within_1e_4_of_the_exact_ones(tmp_path, form, seed):
    maps, masks = scene(seed, images=3 + 3 * seed)
    maps = FORMS[form](maps)
    run = evaluator.evaluate(gt=write_tree(tmp_path, maps, masks) / "ground_truth", preds=tmp_path / "results")
    expected = exact_scores(maps.astype(float), masks)
    assert run.summary()[list(expected)].iloc[0].to_dict() == pytest.approx(expected, abs=1e-4)


def test_real_maps_have_the_references_scores(real_data):
    run = evaluator.evaluate(real_data / "bottle6")
    (expected,) = json.loads((real_data / "expected/bottle6.json").read_text())["results"]
    wanted = expected["metrics"] | {"n": 6}
    assert run.summary()[list(wanted)].iloc[0].to_dict() == pytest.approx(wanted, abs=1e-4)
    assert run.problems == []


LAYOUTS = {
    "MVTec AD": ("{0}/test/{1}.png", "{0}/ground_truth/{1}_mask.png", "good", "scratch"),
    "VisA": ("{0}/Data/Images/{1}.JPG", "{0}/Data/Masks/{1}.png", "Normal", "Anomaly"),
    "VisA's splits": ("1cls/{0}/test/{1}.JPG", "1cls/{0}/ground_truth/{1}.png", "good", "bad"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_public_layouts_need_no_flag(tmp_path, layout):
    photos, masks, normal, defect = LAYOUTS[layout]
    with zipfile.ZipFile(SAMPLE) as sample:
        for name in (name for name in sample.namelist() if "stain" not in name and "Hasty" not in name):
            *_, category, side, kind, number = name.split("/")
            pattern = "Careful/{0}/test/{1}.npy" if name.endswith("npy") else photos if side == "test" else masks
            image = f"{normal if kind == 'good' else defect}/{number[:3]}"
            write(tmp_path / pattern.format(category, image), sample.read(name))
    run = evaluator.evaluate(tmp_path)
    assert (run.datasets, run.methods, set(kinds(run))) == (("fabric", "wood"), ("Careful",), {"resized"})
    # A slice by the kind of defect keeps the normal images.
    expected = evaluator.evaluate(SAMPLE).summary(method="Careful", subset="group:scratch")
    pd.testing.assert_frame_equal(run.summary(), expected)


def test_a_small_map_of_a_normal_image_weighs_as_its_masks_size(tmp_path):
    maps, masks = scene(3, side=64)
    small = maps[:, ::4, ::4].astype(np.float32)
    expected = exact_scores([cv2.resize(one, (64, 64)) for one in small], masks)
    run = evaluator.evaluate(write_tree(tmp_path, small, masks), task="anomaly")
    assert run.summary()[list(expected)].iloc[0].to_dict() == pytest.approx(expected, abs=1e-4)


def test_floats_of_any_range_without_normal_images_are_a_question(tmp_path):
    maps, masks = scene(4, side=64)
    has_defect = masks.any(axis=(1, 2))
    with pytest.raises(evaluator.AmbiguousInput) as question:
        evaluator.evaluate(write_tree(tmp_path, maps[has_defect], masks[has_defect]))
    assert {"task": "anomaly"} in question.value.choices and {"logits": True} in question.value.choices
    scores = evaluator.evaluate(tmp_path, task="anomaly").summary().iloc[0]
    assert scores.auc_pooled > 0.6 and np.isnan(scores.image_auc)


def test_maps_that_were_each_stretched_are_a_question_and_nan_is_named(tmp_path):
    maps, masks = scene(5, side=64)
    stretched = [(one - one.min()) / np.ptp(one) for one in maps]
    with pytest.raises(evaluator.AmbiguousInput, match="each was stretched"):
        evaluator.evaluate(write_tree(tmp_path, stretched, masks))
    maps[1, 0, 0] = np.nan
    (problem,) = evaluator.evaluate(write_tree(tmp_path, maps, masks)).problems
    assert problem.path.endswith("001.npy") and "NaN" in problem.message


def test_a_threshold_has_its_false_alarms_and_missed_defects(tmp_path):
    maps, masks = scene(6, side=40)
    run = evaluator.evaluate(write_tree(tmp_path, maps, masks), task="anomaly")
    table = run.per_image(score_threshold=1.5).sort_values("image", key=lambda names: names.str[-3:])
    assert table.false_alarms.tolist() == pytest.approx(
        [(a[~b] >= 1.5).mean() for a, b in zip(maps, masks, strict=True)]
    )
    regions, count = ndimage.label(masks[1], np.ones((3, 3)))
    assert table.missed_defects.iloc[1] == pytest.approx(
        ndimage.mean(maps[1] < 1.5, regions, range(1, count + 1)).mean()
    )


@pytest.mark.parametrize("threshold", [-9, 0, 0.1234, 1, 9])
def test_the_viewers_levels_cut_exactly_at_the_threshold(threshold):
    scores, steps = np.linspace(-1, 2, 3001), ColourScale(0, 1).steps(threshold)
    assert np.array_equal(levels_of(scores, steps) >= levels_of(np.array(threshold), steps), scores >= threshold)


@pytest.mark.parametrize("key", ["auc_pooled", "ap_pooled", "aupro", "dice_pooled_max", "image_auc"])
def test_a_resample_has_the_score_of_its_images_repeated(key):
    records = api.open_run(evaluator.evaluate(SAMPLE).id).whole.source.records("wood", "Hasty", ranking.name)
    weights = np.random.default_rng(0).integers(0, 3, (len(records), 4))
    repeated = (Ranking(records.take(np.repeat(range(len(records)), own))) for own in weights.T)
    expected = [METRICS[key].pooling(one, View()).score() for one in repeated]
    assert METRICS[key].pooling(Ranking(records), View()).resampled(weights * 1.0) == pytest.approx(expected, abs=1e-3)


def test_categories_are_averaged_and_everything_exports(tmp_path, cli):
    status, out, _ = cli("evaluate", str(SAMPLE))
    run = evaluator.load_run("latest")
    assert status == 0 and f"{run.summary(method='Hasty').aupro.mean():.3f}" in out.splitlines()[-1]
    row = run.compare("Careful", "Hasty", "aupro").iloc[0]
    assert 0 < row.low < row.difference < row.high
    exports = {
        "a.tex": {}, "b.svg": {"figure": "pro"}, "c.svg": {"figure": "roc", "scores": True}, "f.xlsx": {}, "g.md": {},
        "d.png": {"figure": "qualitative", "inset": True, "width": "one"}, "e.html": {"with_images": True},
        "h.maskboard": {"with_images": True},
    }  # fmt: skip
    assert [run.export(tmp_path / name, **options) for name, options in exports.items()] == [[]] * len(exports)
    assert "Average" in (tmp_path / "a.tex").read_text("utf-8")


def test_a_recorder_keeps_the_scores_as_they_are():
    maps, masks = scene(7, side=64)
    recorder = evaluator.Recorder("bottles", task="anomaly")
    recorder.add(100 * maps[:, None], masks.astype(np.uint8))
    scores, expected = recorder.commit(1), exact_scores(maps, masks)
    assert {key: scores[key] for key in expected} == pytest.approx(expected, abs=1e-4)
    source = api.open_run(recorder.run.id).whole.source
    assert np.array_equal(source.sample("val", 1).scores(source.submissions("val")[0].name), 100 * maps[1])


def test_with_one_foreground_the_pooled_ranking_ignores_the_stretch(tmp_path):
    write_benchmark(tmp_path, datasets=["A"], methods=["Net"], images=4)
    for number, path in enumerate(sorted(tmp_path.glob("pred/**/*.png"))):
        write(path, cv2.imread(str(path), 0) // (number + 1) + np.uint8(9 * number))
    maps, masks = (
        [cv2.imread(str(path), 0) for path in sorted(tmp_path.glob(f"{side}/**/*.png"))] for side in ("pred", "gt")
    )
    actual, scores = np.ravel(masks) > 128, np.ravel(maps)
    expected = [sk.roc_auc_score(actual, scores), sk.average_precision_score(actual, scores)]
    assert evaluator.evaluate(tmp_path).summary()[["auc_pooled", "ap_pooled"]].iloc[0].tolist() == pytest.approx(
        expected
    )
