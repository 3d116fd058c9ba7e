"""Values that may be misread are asked about, and each answer gives its own table."""

import numpy as np
import pytest

import evaluator
from evaluator.storage import store
from tests.support import assert_same_scores, encoded, kinds, make_map, make_mask, write

MASKS = [make_mask(seed) for seed in range(6)]
MAPS = [make_map(mask, seed) for seed, mask in enumerate(MASKS)]


def tree_of(root, masks=MASKS, **methods):
    for folder, images in {"gt": masks, **{f"pred/{name}": maps for name, maps in methods.items()}}.items():
        for index, image in enumerate(images):
            extension = "npy" if image.dtype.kind == "f" else "png"
            write(root / folder / f"im{index}.{extension}", encoded(image, extension.upper()))
    return root


def choices_for(tree, **options):
    with pytest.raises(evaluator.AmbiguousInput) as raised:
        evaluator.evaluate(tree, **options)
    assert store.list_runs() == []
    return raised.value.choices


def test_inverted_maps_are_inverted_or_scored_as_they_are(tmp_path):
    dark = [255 - values for values in MAPS]
    tree = tree_of(tmp_path / "tree", A=dark, B=[np.roll(values, 1) for values in dark], C=MAPS[:5] + MASKS[5:])
    inverting, going_on = choices_for(tree)
    assert (inverting, going_on) == ({"invert": ["A", "B"]}, {"as_is": True})
    inverted = evaluator.evaluate(tree, **inverting)
    clean = evaluator.evaluate(tree_of(tmp_path / "clean", A=MAPS))
    assert (inverted.summary().mae[0], inverted.problems) == (clean.summary().mae[0], [])
    as_they_are = evaluator.evaluate(tree, **going_on)
    assert kinds(as_they_are) == ["inverted"] * 2
    assert as_they_are.summary().mae[0] == pytest.approx(1 - clean.summary().mae[0])


def test_an_answer_about_one_run_is_not_taken_for_what_is_added_to_it(tmp_path):
    first = evaluator.evaluate(tree_of(tmp_path / "first", A=MAPS), as_is=True)
    later = tree_of(tmp_path / "later", B=[255 - np.roll(values, 1) for values in MAPS])
    with pytest.raises(evaluator.AmbiguousInput):
        evaluator.evaluate(later, add_to=first.id)
    assert evaluator.evaluate(later, add_to=first.id, invert="B").methods == ("A", "B")


def test_a_method_to_invert_must_exist(tmp_path):
    with pytest.raises(evaluator.MaskboardError, match="no method a to invert"):
        evaluator.evaluate(tree_of(tmp_path, A=MAPS), invert="a")


def test_floats_outside_the_unit_range_may_be_logits_or_greys(tmp_path):
    tree = tree_of(tmp_path / "tree", A=[values.astype(np.float32) for values in MAPS])
    as_logits, as_anomalies, as_greys, *_ = choices_for(tree)
    assert (as_logits, as_anomalies) == ({"logits": True}, {"task": "anomaly"})
    assert_same_scores(evaluator.evaluate(tree, **as_greys), evaluator.evaluate(tree_of(tmp_path / "clean", A=MAPS)))


LABELS = [np.uint8((mask > 0) * (1 + (np.arange(48) > 20)) + 1) for mask in MASKS]


def test_labels_one_lower_are_asked_about_though_the_task_is_stated(tmp_path):
    tree = tree_of(tmp_path, LABELS, A=[labels - 1 for labels in LABELS])
    reducing, _ = choices_for(tree, task="classes")
    assert evaluator.evaluate(tree, task="classes", **reducing).summary().class_iou[0] == 1


def test_several_values_can_be_ignored(tmp_path, cli):
    masks = [
        np.uint8(np.select([np.arange(48) < 4, np.arange(48) > 43], [250, 251], labels.astype(int)))
        for labels in LABELS
    ]
    tree = tree_of(tmp_path / "tree", masks, A=LABELS)
    assert cli("evaluate", tree, "--task", "classes", "--ignore-value", "250,251")[0] == 0
    run = evaluator.load_run("latest")
    assert (run.summary().class_iou[0], run.per_class().pixels.sum()) == (1, 6 * 40 * 40)
    wrong_at_the_sides = [np.uint8(np.where(mask > 200, 255, (mask > 1) * 255)) for mask in masks]
    of_one_foreground = tree_of(tmp_path / "binary", masks, A=wrong_at_the_sides)
    assert evaluator.evaluate(of_one_foreground, object_labels="2,3", ignore_value=[250, 251]).summary().mae[0] == 0


def test_classes_that_overlap_are_each_scored_against_the_rest(tmp_path):
    masks = np.array(LABELS) - 1
    maps = np.roll(masks, 3, axis=2)
    table = write(tmp_path / "classes.csv", b"name,label\nwhole,1+2\ncore,2\n")
    run = evaluator.evaluate(tree_of(tmp_path / "tree", masks, A=maps), classes=table)

    def dice(values, axis=None):
        actual, predicted = np.isin(masks, values), np.isin(maps, values)
        return 2 * (actual & predicted).sum(axis) / (actual.sum(axis) + predicted.sum(axis))

    assert run.per_class()[["name", "dice"]].to_numpy().tolist() == [["whole", dice([1, 2])], ["core", dice([2])]]
    summary = run.summary()
    assert summary.class_dice_case[0] == pytest.approx(
        np.mean([np.nanmean(dice(own, (1, 2))) for own in ([1, 2], [2])])
    )
    assert np.isnan(summary.pixel_accuracy[0])
