import numpy as np
import pandas as pd
import pytest

import evaluator
from evaluator import workspace
from evaluator.errors import InputError
from evaluator.options import View
from evaluator.storage.presets import save_preset
from evaluator.tasks.binary.definitions import METRICS
from evaluator.tasks.presets import Preset
from evaluator.tasks.registry import BUILT_IN
from tests.support import SAMPLES, make_map, numbers, write, write_benchmark


@pytest.fixture
def video(tmp_path):
    """Clips of 12 and 4 frames."""
    write_benchmark(tmp_path, "gt/{d}/{c}/{n}.png", "pred/{m}/{d}/{c}/{n}.png", clips=("long", "short"), images=12)
    for path in tmp_path.glob("**/short/*.png"):
        if int(path.stem) > 4:
            path.unlink()
    return tmp_path


def test_every_per_image_column_averages_to_its_summary():
    run = evaluator.evaluate(workspace.SAMPLE_DATA, metrics=[key for key in METRICS if "camouflage" not in key])
    options = {"beta2": 0.7, "threshold": 0.3}
    images = run.per_image(**options)
    pooled = [key for key in images if key in METRICS and METRICS[key].is_pooled]  # each image has its own too
    means = images.drop(columns=["image", *pooled]).groupby(["dataset", "method"]).mean()
    assert not {"f_max_pr", "iou_pooled"} & set(images) and {"hce", "si_f_max", "msiou_max"} <= set(images)
    pd.testing.assert_frame_equal(
        means, run.summary(**options).set_index(["dataset", "method"])[means.columns], rtol=0, atol=1e-12
    )


def test_curves_run_from_threshold_0_up_and_give_the_summary(sample):
    curves = sample.curves(dataset="Seabed", method="BorderPrior", beta2=1)
    summary = sample.summary(dataset="Seabed", method="BorderPrior", beta2=1).iloc[0]
    assert list(curves.columns[:6]) == ["dataset", "method", "threshold", "precision", "recall", "f"]
    assert curves.threshold.tolist() == list(range(256)) and curves.recall[0] == 1
    assert (curves.f.max(), curves.ber.min(), curves.e.mean()) == pytest.approx(
        (summary.f_max, summary.ber_min, summary.e_mean)
    )
    np.testing.assert_allclose(curves.f, curves.dice, atol=1e-12)


def test_views_never_reread_an_image(tmp_path):
    run = evaluator.evaluate(write_benchmark(tmp_path / "tree"))
    before = numbers(run, threshold=0.7, beta2=2)
    (tmp_path / "tree").rename(tmp_path / "moved")
    np.testing.assert_array_equal(numbers(evaluator.load_run(run.id), threshold=0.7, beta2=2), before)


def test_groups_weigh_equally_and_trimming_drops_natural_ends(video):
    run = evaluator.evaluate(video)
    options = {"method": "A", "average": "groups", "trim": (1, 1)}
    images, summary = run.per_image(**options), run.summary(**options).iloc[0]
    assert images.image.tolist() == [*(f"long/{n}" for n in range(2, 12)), "short/2", "short/3"]
    assert (summary.n, summary.n_expected) == (12, 12)
    by_clip = images.groupby(images.image.str[:4])[["s", "f_max", "iou_bin"]].mean().mean()
    assert by_clip.tolist() == pytest.approx(summary[by_clip.index].tolist())
    assert summary.iou_pooled == run.summary(method="A", trim="1,1").iou_pooled[0]
    assert run.summary(method="A", preset="video").s[0] == summary.s


def test_missing_own_and_common(tmp_path):
    (write_benchmark(tmp_path) / "pred/A/One/0002.png").unlink()
    run = evaluator.evaluate(tmp_path)
    assert [(problem.kind, problem.path) for problem in run.problems] == [("missing", "pred/A/One/0002.png")]
    assert run.summary()[["n", "n_expected"]].to_numpy().tolist() == [[2, 3], [3, 3]]
    for folder in ("gt", "pred/B"):
        (tmp_path / folder / "One/0002.png").unlink()
    np.testing.assert_array_equal(numbers(run, missing="common"), numbers(evaluator.evaluate(tmp_path)))


def test_a_method_with_no_readable_file_has_no_scores(tmp_path):
    for path in write_benchmark(tmp_path).glob("pred/A/One/*"):
        path.write_bytes(b"")
    run = evaluator.evaluate(tmp_path, metrics="si_f_max,msiou_max")
    summary = run.summary(missing="common")
    assert summary.n.tolist() == [0, 3] and summary.iloc[0, 4:].isna().all()
    assert set(run.per_image().method) == {"B"} and run.curves(method="A").f.isna().all()


def test_empty_masks_are_kept_or_skipped(sample):
    kept, skipped = (sample.summary(dataset="Meadow", empty=policy) for policy in ("keep", "skip"))
    assert (set(kept.n), set(skipped.n), set(skipped.n_expected)) == ({24}, {23}, {23})
    assert kept.auc.tolist() == pytest.approx(skipped.auc.tolist())  # undefined there, so left out either way
    assert (kept.wf * 24).tolist() == pytest.approx((skipped.wf * 23).tolist())


def test_an_empty_prediction_on_an_empty_mask_can_be_perfect(tmp_path):
    square, blank = np.pad(np.full((4, 4), 255, np.uint8), 2), np.zeros((8, 8), np.uint8)
    pairs = {"hit": (square, square), "quiet": (blank, blank), "invented": (blank, square), "missed": (square, blank)}
    for name, (mask, values) in pairs.items():
        write(tmp_path / f"gt/{name}.png", mask)
        write(tmp_path / f"A/{name}.png", values)
    run = evaluator.evaluate(tmp_path)
    overlaps = [f"{name}_{mode}" for name in ("precision", "recall", "iou", "dice", "f") for mode in ("bin", "max")]
    assert run.summary()[overlaps].drop(columns="recall_max").iloc[0].tolist() == [0.25] * 9
    assert run.summary(empty="perfect")[overlaps].iloc[0].tolist() == [0.5] * 10
    assert run.per_image(empty="perfect").set_index("image").dice_bin.to_dict() == {
        "hit": 1, "invented": 0, "missed": 0, "quiet": 1,
    }  # fmt: skip
    untouched = ["mae", "s", "wf", "dice_pooled", "e_mean"]
    assert run.summary(empty="perfect")[untouched].equals(run.summary()[untouched])
    assert evaluator.evaluate(tmp_path, preset="medical").summary().dice_bin[0] == 0.5


def test_slices_by_the_masks_facts(tmp_path):
    shapes = {
        "small": [np.s_[5:15, 5:15]],
        "edge": [np.s_[0:30, 0:30]],
        "line": [np.s_[20:22, 2:46]],
        "pair": [np.s_[2:14, 2:14], np.s_[20:32, 20:32]],
    }
    for name, parts in shapes.items():
        mask = np.zeros((40, 48), np.uint8)
        for part in parts:
            mask[part] = 255
        write(tmp_path / f"gt/{name}.png", mask)
        write(tmp_path / f"A/{name}.png", make_map(mask, 0))
    run = evaluator.evaluate(tmp_path)
    expected = {
        ("size:small",): ["line", "small"],
        ("size:medium", "size:large"): ["edge", "pair"],
        ("size:small", "shape:compact"): ["small"],
        ("shape:thin",): ["line"],
        ("objects:2",): ["pair"],
        ("border:touching",): ["edge"],
    }
    assert {subset: run.per_image(subset=subset).image.tolist() for subset in expected} == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"subset": "size:tiny"}, "small, medium"),
        ({"average": "clips"}, "images or groups"),
        ({"trim": "1"}, "two counts"),
        ({"beta2": -1}, "above 0"),
        ({"metrics": "hce"}, "metrics=.hce."),
        ({"method": "Nobody"}, "no method"),
        ({"preset": "medical"}, "stretch off"),
    ],
)
def test_bad_options_are_refused(sample, options, cause):
    with pytest.raises(InputError, match=cause):
        sample.summary(**options)


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_preset_scores_its_columns(video, name):
    task = BUILT_IN[name].settings.get("task", "binary")
    sample = task if task in ("instances", "anomaly") else "classes"
    run = evaluator.evaluate(video if task == "binary" else SAMPLES / f"{sample}.zip", preset=name)
    summary = run.summary(preset=name)
    assert tuple(summary.columns[4:]) == BUILT_IN[name].columns
    assert summary.drop(columns="mask_ap_large", errors="ignore").notna().all().all()  # No fruit is large.
    assert run.settings["stretch"] == (name != "medical")


def test_a_saved_preset_keeps_its_columns_and_options(sample):
    save_preset("mine", Preset(("f_max", "ap"), View(beta2=1)))
    pd.testing.assert_frame_equal(sample.summary(preset="mine"), sample.summary(metrics="f_max,ap", beta2=1))
    save_preset("mine", None)
    with pytest.raises(InputError, match="no preset"):
        sample.summary(preset="mine")


def test_frames_that_the_view_drops_are_no_errors(tmp_path, cli):
    write_benchmark(tmp_path, "gt/D/{c}/{x}.png", "pred/{m}/D/{c}/{x}.png", clips=("a", "b"), images=5)
    (tmp_path / "pred/A/D/b/0005.png").unlink()
    statuses = [cli("evaluate", tmp_path, "--strict", *flags)[0] for flags in ([], ["--trim=0,1"], ["--trim=1,0"])]
    assert statuses == [1, 0, 1]
    assert cli("evaluate", tmp_path, "--strict", "--missing=common", "--trim=1,0")[0] == 1
