"""Classes, objects and ignored pixels, against scikit-learn and plain definitions."""

import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from sklearn import metrics as sk

import evaluator
from evaluator import api
from evaluator.errors import InputError
from evaluator.metrics.labels import LabelCase, LabelImage, count_overlaps
from evaluator.metrics.mask import Mask, ObjectShape
from evaluator.options import Settings
from evaluator.tasks.labels import foreground_of
from evaluator.tasks.objects.measures import Frame, tracks
from tests import oracles
from tests.support import SAMPLES, assert_same_scores, encoded, kinds, make_map, make_mask, write

COLOURS = np.uint8([[0, 0, 0], [200, 10, 10], [10, 200, 10], [10, 10, 200]])
TABLE = b"name,r,g,b\n" + "".join(f"c{index},{r},{g},{b}\n" for index, (r, g, b) in enumerate(COLOURS)).encode()


def labels(seed, classes=4, shape=(40, 48)):
    field = cv2.resize(np.random.default_rng(seed).random((5, 5)), shape[::-1], interpolation=cv2.INTER_CUBIC)
    return np.clip(field * classes, 0, classes - 1).astype(np.uint8)


MASKS = [labels(seed) for seed in range(12)]
MAPS = [np.roll(mask, 1 + seed % 3, 1) for seed, mask in enumerate(MASKS)]


def with_palette(indices, order=(0, 1, 2, 3)):
    image = Image.fromarray(np.uint8(order)[indices])
    image.putpalette(COLOURS[np.argsort(order)].tobytes())
    return image


FORMS = {
    "indices": lambda pixels, _: encoded(pixels),
    "16 bits": lambda pixels, _: encoded(pixels.astype(np.uint16)),
    "indices in three channels": lambda pixels, _: encoded(np.dstack([pixels] * 3)),
    "palette": lambda pixels, _: encoded(with_palette(pixels)),
    "colours": lambda pixels, _: encoded(COLOURS[pixels]),
    "mixed": lambda pixels, row: encoded(COLOURS[pixels] if row % 2 else with_palette(pixels, (2, 0, 3, 1))),
    "reordered palettes": lambda pixels, row: encoded(with_palette(pixels, np.roll(range(4), row))),
    "scores": lambda pixels, _: encoded(np.moveaxis(np.eye(4, dtype=np.float32)[pixels] - 3, -1, 0), "NPY"),
    "greys": lambda pixels, _: encoded(pixels * np.uint8(85)),
}


def scored(root, of_masks="indices", of_maps="indices", masks=MASKS, maps=MAPS, **options):
    for row, (mask, values) in enumerate(zip(masks, maps, strict=True)):
        write(root / f"gt/{row}.png", FORMS[of_masks](mask, row))
        write(root / f"M/{row}.{'npy' if of_maps == 'scores' else 'png'}", FORMS[of_maps](values, row))
    return evaluator.evaluate(gt={"D": root / "gt/{image}"}, preds=root / "M/{image}", **{"task": "classes"} | options)


def reference(masks=MASKS, maps=MAPS, among=None):
    actual, predicted = np.ravel(masks), np.ravel(maps)
    return {
        "class_iou": sk.jaccard_score(actual, predicted, labels=among, average="macro"),
        "class_dice": sk.f1_score(actual, predicted, labels=among, average="macro"),
        "class_recall": sk.recall_score(actual, predicted, labels=among, average="macro"),
        "pixel_accuracy": sk.accuracy_score(actual, predicted),
    }


def assert_scores(run, expected, **view):
    assert run.summary(metrics=list(expected), **view).iloc[0, 4:].to_dict() == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("of_masks", "of_maps", "has_table"),
    [
        ("indices", "16 bits", False),
        ("palette", "indices in three channels", False),
        ("palette", "colours", False),
        ("colours", "palette", False),
        ("mixed", "mixed", False),
        ("reordered palettes", "colours", False),
        ("greys", "greys", False),
        ("indices", "scores", False),
        ("colours", "indices", True),
        ("mixed", "scores", True),
        ("indices", "reordered palettes", True),
    ],
)
def test_every_form_of_labels_gives_the_same_scores_and_pictures(tmp_path, of_masks, of_maps, has_table):
    run = scored(tmp_path, of_masks, of_maps, classes=write(tmp_path / "t.csv", TABLE) if has_table else None)
    assert_scores(run, reference())
    assert kinds(run) == []
    sample = api.open_run(run.id).stored.sample("D", 5)
    assert ((sample.labels() == sample.labels("M")) == (MASKS[5] == MAPS[5])).all()


def test_classes_their_confusion_and_case_dice(tmp_path, cli):
    run = scored(tmp_path, classes=write(tmp_path / "t.csv", b"Classes;\n\nLabel;Name\n3;d\n0;a\n1;b\n2;c & d\n"))
    matrix = sk.confusion_matrix(np.ravel(MASKS), np.ravel(MAPS))
    cells = run.confusion().pivot(index="actual", columns="predicted", values="pixels").fillna(0)
    np.testing.assert_array_equal(cells, matrix)
    assert run.per_class().precision.tolist() == pytest.approx(matrix.diagonal() / matrix.sum(axis=0))
    assert_scores(run, reference(among=[1, 3]), exclude_class=["A", "c & d"])
    cases = [
        [
            sk.f1_score((a == label).ravel(), (b == label).ravel())
            for a, b in zip(MASKS, MAPS, strict=True)
            if label in a
        ]
        for label in (1, 2, 3)
    ]
    assert_scores(run, {"class_dice_case": np.mean([np.mean(own) for own in cases])})
    run.export(tmp_path / "all.json")
    (result,) = json.loads((tmp_path / "all.json").read_text())["results"]
    assert list(result["classes"][2]) == [
        "label",
        "name",
        "iou",
        "dice",
        "precision",
        "recall",
        "dice_case",
        "iou_case",
    ]
    run.export(tmp_path / "t.tex", table="classes", exclude_class="a")
    assert r"b & c \& d & d & $\mathrm{mIoU}" in (tmp_path / "t.tex").read_text("utf-8")


def test_a_thousand_classes(tmp_path):
    masks = [np.arange(1000, dtype=np.uint16).reshape(25, 40).repeat(2, 1) * 7] * 2
    maps = [np.roll(mask, 1, 1) for mask in masks]
    assert_scores(scored(tmp_path, masks=masks, maps=maps), reference(masks, maps))


@pytest.mark.parametrize(
    ("forms", "table", "kind", "cause"),
    [
        (("greys", "indices"), None, "other_labels", "The maps have the labels 1, 2, 3, but the masks 85, 170, 255"),
        (("colours", "indices"), None, None, "0.png: The maps have the labels 1, 2, 3, but the masks #0a0ac8"),
        (("colours", "colours"), TABLE[:-13], None, "the colour #0a0ac8, which the table of classes lacks"),
        (("indices", "greys"), b"label,name\n0,a\n1,b\n2,c\n3,d", None, "the label 85"),
    ],
)
def test_labels_that_do_not_correspond_are_named(tmp_path, forms, table, kind, cause):
    try:
        run = scored(tmp_path, *forms, classes=table and write(tmp_path / "t.csv", table))
        text = " ".join(problem.text for problem in run.problems if kind in (None, problem.kind))
        assert kind or run.summary().n[0] < len(MASKS)
    except InputError as error:
        text = str(error)
    assert cause in text


def test_a_jpeg_and_a_photo_are_no_labels(tmp_path):
    scored(tmp_path)
    write(tmp_path / "M/0.png", encoded(MAPS[0], "JPEG"))
    write(tmp_path / "M/1.png", np.random.default_rng(0).integers(0, 256, (190, 190, 3), np.uint8))
    run = evaluator.evaluate(gt=tmp_path / "gt/{image}", preds=tmp_path / "M/{image}", task="classes")
    jpeg, photo = (problem.text for problem in run.problems if problem.kind == "unreadable")
    assert "0.png: It is a JPEG" in jpeg and "1.png: The image exceeds the limit of 4,096 classes" in photo


@pytest.mark.parametrize("how", ["value", "region"])
def test_ignored_pixels_count_for_nothing_among_classes(tmp_path, how):
    counted = np.array([make_mask(row) == 0 for row in range(12)])
    for row, region in enumerate(counted):
        write(tmp_path / f"fov/{row}_fov.png", region * np.uint8(255))
    if how == "value":
        run = scored(tmp_path, masks=np.where(counted, MASKS, np.uint8(255)), ignore_value=255)
    else:
        run = scored(tmp_path, region=tmp_path / "fov")
    assert_scores(run, reference(np.array(MASKS)[counted], np.array(MAPS)[counted]))
    run.export(tmp_path / "run.maskboard", with_images=True)
    assert ((api.open_run(tmp_path / "run.maskboard").stored.sample("D", 3).labels() >= 0) == counted[3]).all()


@pytest.mark.parametrize("how", ["value", "region"])
def test_ignored_pixels_count_for_nothing_in_histograms_and_are_background_in_geometry(tmp_path, how):
    mask, counted = make_mask(1), make_mask(2) == 0
    values = np.where(counted, make_map(mask, 1) // 2 + 60, 250 * (make_mask(3) > 0)).astype(np.uint8)
    write(tmp_path / "gt/a.png", np.where(counted, mask, np.uint8(77)) if how == "value" else mask)
    write(tmp_path / "pred/a.png", values)
    options = {"ignore_value": 77} if how == "value" else {"region": write(tmp_path / "fov.png", counted)}
    run = evaluator.evaluate(gt=tmp_path / "gt", preds=tmp_path / "pred", **options)
    alone = evaluator.score(values[counted][None], mask[counted][None])
    assert_scores(
        run, {key: alone[key] for key in ("mae", "e_max", "accuracy_bin", "f_adp", "auc", "ece", "mcc_pooled")}
    )
    as_background = evaluator.score(np.where(counted, values, values[counted].min()), mask * counted)
    assert_scores(run, {key: as_background[key] for key in ("s", "wf")})
    assert "geometric scores see them as background" in run.problems[0].message
    with pytest.raises(InputError, match=r"different settings|another `region`"):
        evaluator.combine(run, evaluator.evaluate(gt=tmp_path / "gt", preds={"B": tmp_path / "pred"}))


def test_a_changed_region_is_not_answered_from_the_cache(tmp_path):
    write(tmp_path / "gt/a.png", make_mask(1))
    write(tmp_path / "pred/a.png", make_map(make_mask(1), 1))
    runs = [
        evaluator.evaluate(
            gt=tmp_path / "gt", preds=tmp_path / "pred", region=write(tmp_path / "r.png", make_mask(seed))
        )
        for seed in (2, 3)
    ]
    assert runs[0].summary().mae[0] != runs[1].summary().mae[0]


@given(st.integers(0, 10**6), st.sampled_from([np.uint8, np.int32]), st.booleans())
def test_each_pair_of_ids_has_the_j_and_f_of_the_definition(seed, dtype, match_ids):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(1, 150, 2))
    mask, values = (labels(seed + side, random.integers(1, 5), shape).astype(dtype) for side in range(2))
    values[random.random(shape) < 0.01] = 2
    frame = Frame(
        tracks.record(LabelCase(LabelImage(values), LabelImage(mask), Settings(task="objects", match_ids=match_ids)))
    )
    for actual, predicted in np.ndindex(4, 4):
        if actual and predicted and (match_ids or actual == predicted):
            assert np.mean(frame.scores(actual, predicted)) == pytest.approx(
                oracles.j_and_f(values == predicted, mask == actual)
            )
    in_mask, in_map, pixels = count_overlaps(LabelImage(mask).runs, LabelImage(values).runs)
    assert pixels.tolist() == [np.sum((mask == a) & (values == b)) for a, b in zip(in_mask, in_map, strict=True)]


def test_objects_weigh_the_same_and_swapped_ids_score_nothing_unless_matched(tmp_path):
    two = np.zeros((60, 60), np.uint8)
    two[5:20, 5:20], two[35:55, 35:55] = 1, 2
    for clip, (mask, values, frames) in {"a": (two, (3 - two) % 3, 2), "b": (two % 2, two % 2, 5)}.items():
        for frame in range(frames):
            write(tmp_path / f"gt/{clip}/{frame}.png", mask)
            write(tmp_path / f"M/{clip}/{frame}.png", values)
    sources = {"gt": {"D": tmp_path / "gt"}, "preds": tmp_path / "M"}
    run = evaluator.evaluate(**sources, task="objects")
    assert run.per_object()[["clip", "object", "frames", "davis_j"]].to_numpy().tolist() == [
        ["a", 1, 2, 0],
        ["a", 2, 2, 0],
        ["b", 1, 5, 1],
    ]
    assert_scores(run, {"davis_jf": 1 / 3, "davis_j_recall": 1 / 3})
    matched = evaluator.evaluate(**sources, preset="davis2017-unsupervised")
    assert_scores(matched, {"davis_jf": 1})
    assert (api.open_run(matched.id).stored.sample("D", 0).labels("M") == two).all()


def test_the_recorder_takes_scores_of_classes_with_seeds_and_steps(tmp_path):
    targets = np.where(np.array(MASKS) == 3, -100, np.array(MASKS, np.int64))
    scores = np.moveaxis(np.eye(5)[np.array(MAPS)], -1, 1)
    for seed in range(2):
        recorder = evaluator.Recorder("exp", seed=seed, task="classes", ignore_value=-100)
        recorder.add(np.roll(scores, seed, 1), targets, range(12))
        committed = recorder.commit(step=1)
    counted = targets >= 0
    assert committed["class_iou"] == pytest.approx(
        sk.jaccard_score(targets[counted], np.array(MAPS)[counted] + 1, average="macro")
    )
    assert recorder.run.summary().seeds[0] == 2
    assert recorder.run.slices("size").n.sum() == 12


@pytest.mark.parametrize("task", ["classes", "objects"])
def test_a_run_of_labels_is_cached_combined_compared_and_exported(tmp_path, task):
    run = evaluator.evaluate(SAMPLES / "classes.zip", task=task)
    apart = [
        evaluator.evaluate(gt=SAMPLES / "classes.zip/gt", preds=SAMPLES / f"classes.zip/pred/{method}", task=task)
        for method in run.methods
    ]
    assert api.open_run(apart[0].id).reused_pairs == 16
    assert_same_scores(evaluator.combine(*apart), run)
    assert run.compare("Careful", "Hasty").verdict[0].startswith("Careful is better")
    for name in ("t.tex", "t.md", "t.xlsx", "t.csv"):
        run.export(tmp_path / name, spread="interval")
    run.export(tmp_path / "t.html")
    run.export(tmp_path / "t.png", figure="qualitative", errors=True, inset=True)
    assert "β" not in (tmp_path / "t.md").read_text("utf-8")
    for options, cause in [
        ({"metrics": "s"}, "metric of task='binary'"),
        ({"threshold": 0.3}, "is for the task binary"),
    ]:
        with pytest.raises(InputError, match=cause):
            run.summary(**options)
    with pytest.raises(InputError, match="no threshold"):
        run.export(tmp_path / "pr.pdf")


@pytest.mark.parametrize(("ids", "is_scored"), [((0, 255), False), ((38, 75), False), ((1, 3), True)])
def test_ids_that_no_mask_has_never_score_1_in_silence(tmp_path, ids, is_scored):
    masks = [np.uint8(ids)[mask % 2] for mask in MASKS]
    files = {"masks": masks, "maps": np.zeros_like(masks), "task": "objects"}
    assert scored(tmp_path, **files).summary().davis_j[0] == 0
    if is_scored:
        assert "no mask has 2." in scored(tmp_path, **files, late_objects=False).problems[0].message
    else:
        with pytest.raises(InputError, match=r"0\.png: Its clip's ids go up to .* no mask has 1, 2"):
            scored(tmp_path, **files, late_objects=False)


def test_an_ignored_grey_is_ignored_in_files_of_colours_and_of_greys_alike(tmp_path):
    colours = np.uint8([[0, 0, 0], [200, 0, 0], [0, 200, 0], [255, 255, 255]])
    masks = np.array([*MASKS[:-1], 3 * (MASKS[-1] > 1)], np.uint8)
    run = scored(tmp_path, masks=colours[masks], maps=colours[np.array(MAPS) % 3], ignore_value=255)
    assert_scores(run, reference(masks[masks < 3], np.array(MAPS)[masks < 3] % 3))


@pytest.mark.parametrize(("of_masks", "of_maps", "cause"), [(1, 0, "one below"), (0, 1, "one above")])
def test_labels_that_are_off_by_one_are_named(tmp_path, of_masks, of_maps, cause):
    shifted = {"masks": np.array(MASKS) + of_masks, "maps": np.array(MAPS) + of_maps}
    with pytest.raises(evaluator.AmbiguousInput, match=cause):
        scored(tmp_path, **shifted)
    run = scored(tmp_path, **shifted, as_is=True)
    assert kinds(run) == ["other_labels"] and cause in run.problems[0].message


def test_labels_under_an_unknown_heading_do_not_give_way_to_the_order_of_rows(tmp_path):
    with pytest.raises(InputError, match=r"t\.csv has numbers under 'trainId'"):
        scored(tmp_path, classes=write(tmp_path / "t.csv", b"trainId,name\n1,b\n2,c\n3,d\n0,a"))


def test_options_that_would_do_nothing_are_refused(tmp_path):
    with pytest.raises(InputError, match="`average` is for the task binary"):
        scored(tmp_path).summary(average="groups")
    with pytest.raises(InputError, match="negative ignored value needs task='classes'"):
        scored(tmp_path, task="binary", ignore_value=-1)


def test_false_alarms_are_a_share_of_the_pixels_that_count(tmp_path):
    mask = np.zeros((16, 16), np.uint8)
    mask[:4], mask[14, 14] = 77, 255
    values = np.zeros((16, 16), np.uint8)
    values[8, 2] = 255
    assert_scores(
        scored(tmp_path, masks=[mask], maps=[values], task="binary", preset="irstd", ignore_value=77), {"fa": 1 / 192}
    )


def test_a_class_that_one_seed_invents_has_one_score_in_every_table(tmp_path):
    for seed, maps in enumerate([MAPS, np.array(MAPS) % 3]):
        recorder = evaluator.Recorder("exp", seed=seed, task="classes", preset="semantic")
        recorder.add(maps, np.array(MASKS) % 3)
        recorder.commit()
    recorder.run.export(tmp_path / "t.md", table="classes")
    assert recorder.run.per_class().iou[3] == 0
    assert (tmp_path / "t.md").read_text("utf-8").splitlines()[2].split("|")[7].strip(" *").startswith("0.000")


def test_the_recorder_stores_a_step_without_a_mask_that_is_all_ignored():
    recorder = evaluator.Recorder("exp", preset="semantic", ignore_value=-100)
    recorder.add([*MAPS, MAPS[0]], [*MASKS, np.full(MASKS[0].shape, -100)])
    with pytest.warns(UserWarning, match="val/12: All of its pixels are ignored"):
        committed = recorder.commit(step=1)
    assert committed["class_iou"] == pytest.approx(reference()["class_iou"])
    assert recorder.run.summary().n[0] == 12


def test_regions_pair_by_clip_and_frame(tmp_path):
    for row, name in enumerate(["a/0", "a/1", "b/0", "b/1"]):
        write(tmp_path / f"gt/{name}.png", MASKS[row])
        write(tmp_path / f"M/{name}.png", MAPS[row])
        write(tmp_path / f"fov/{name}.png", MASKS[row] == MAPS[row])
    run = evaluator.evaluate(gt={"D": tmp_path / "gt"}, preds=tmp_path / "M", region=tmp_path / "fov", task="classes")
    assert run.summary().n[0] == 4
    assert_scores(run, {"pixel_accuracy": 1})


@given(st.integers(0, 10**6))
def test_the_foreground_of_labels_has_the_facts_of_its_pixels(seed):
    random = np.random.default_rng(seed)
    codes = np.uint8([0, 0, 1, 2, 255])[random.integers(0, 5, random.integers(1, 20, 2))]
    runs = foreground_of(LabelImage(codes), voids=(255,))
    assert ObjectShape(runs).facts() == Mask((codes > 0) & (codes < 255)).facts()


def test_an_infinite_half_float_is_no_label(tmp_path):
    write(tmp_path / "gt/1.png", labels(0))
    write(tmp_path / "pred/1.npy", encoded(np.where(labels(0) == 1, np.inf, 0).astype(np.float16), "NPY"))
    with pytest.raises(InputError, match=r"1\.npy.*span 0 to inf"):
        evaluator.evaluate(gt=tmp_path / "gt", preds=tmp_path / "pred", task="classes")
