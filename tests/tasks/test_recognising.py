"""Without a task, the files tell it, or the user is asked."""

import pickle
import shlex

import cv2
import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import jaccard_score

import evaluator
from evaluator.errors import InputError
from evaluator.storage import store
from tests.support import encoded, kinds, make_map, write


def labels(seed, classes=4):
    field = cv2.resize(np.random.default_rng(seed).random((5, 5)), (48, 40), interpolation=cv2.INTER_CUBIC)
    return np.clip(field * classes, 0, classes - 1).astype(np.uint8)


MASKS = np.array([labels(seed) for seed in range(6)])
MAPS = np.roll(MASKS, 2, axis=2)
MEAN_IOU = jaccard_score(MASKS.ravel(), MAPS.ravel(), average="macro")
# Road, sidewalk, building and car.
CITY_IDS = np.uint8([7, 8, 11, 26])
CITY_TRAIN_IDS = np.uint8([0, 1, 2, 13])
CITY_COLOURS = np.uint8([[128, 64, 128], [244, 35, 232], [70, 70, 70], [0, 0, 142]])


@pytest.fixture
def tree(tmp_path):
    def make(masks, maps, name="im{}"):
        for folder, images in (("gt", masks), ("pred/Net", maps)):
            for index, image in enumerate(images):
                write(tmp_path / "tree" / folder / f"{name.format(index)}.png", image)
        return tmp_path / "tree"

    return make


def mean_iou(run):
    return run.summary().class_iou[0]


def question_of(source):
    with pytest.raises(evaluator.AmbiguousInput) as raised:
        evaluator.evaluate(source)
    assert store.list_runs() == []
    return raised.value


@pytest.mark.parametrize(
    ("of_masks", "of_maps"),
    [
        (np.arange(4, dtype=np.uint8),) * 2,
        (np.uint8([0, 85, 170, 255]),) * 2,
        (np.uint8([[0, 0, 0], [200, 9, 9], [9, 200, 9], [9, 9, 200]]),) * 2,
        (CITY_IDS, CITY_TRAIN_IDS),
        (CITY_IDS, CITY_COLOURS),
    ],
    ids=["indices", "evenly spaced greys", "colours", "ids and train ids", "ids and colours"],
)
def test_labels_on_both_sides_are_classes(tree, of_masks, of_maps):
    run = evaluator.evaluate(tree(of_masks[MASKS], of_maps[MAPS]))
    assert mean_iou(run) == pytest.approx(MEAN_IOU)
    assert run.problems == []
    assert run.layout.iloc[-1].tolist()[:2] == ["Task", "classes"]


@pytest.mark.parametrize("of_masks", [[0, 1, 2, 3], [0, 64, 191, 255]], ids=["labels", "graded"])
def test_soft_maps_are_of_one_foreground(tree, of_masks):
    maps = [make_map((mask > 1) * np.uint8(255), 0) for mask in MASKS]
    assert evaluator.evaluate(tree(np.uint8(of_masks)[MASKS], maps)).settings["task"] == "binary"


@pytest.mark.parametrize("stated", [{"task": "binary"}, {"preset": "sod"}, {"metrics": "hd95"}, {"beta2": 1}], ids=str)
def test_an_option_of_one_task_states_it(tree, stated):
    assert evaluator.evaluate(tree(MASKS, MAPS), **stated).settings["task"] == "binary"


@pytest.mark.parametrize(
    ("colours", "void"),
    [
        (np.arange(4, dtype=np.uint8), 255),
        (np.uint8([[0, 0, 0], [128, 0, 0], [0, 128, 0], [128, 128, 0]]), (224, 224, 192)),
    ],
    ids=["255", "its colour"],
)
@pytest.mark.parametrize("table", [None, "voc"])
def test_the_usual_void_counts_for_nothing(tree, colours, void, table):
    masks = colours[MASKS]
    masks[:, :9] = void
    expected = jaccard_score(MASKS[:, 9:].ravel(), MAPS[:, 9:].ravel(), average="macro")
    assert mean_iou(evaluator.evaluate(tree(masks, colours[MAPS]), classes=table)) == pytest.approx(expected)


def test_labels_that_are_off_by_one_are_asked_about(tree):
    source = tree(MASKS + 1, MAPS)
    question = pickle.loads(pickle.dumps(question_of(source)))
    assert question.choices[0] == {"task": "classes", "reduce_zero_label": True}
    assert mean_iou(evaluator.evaluate(source, **question.choices[0])) == pytest.approx(MEAN_IOU)


def test_the_command_prints_a_command_for_each_reading(tree, cli):
    masks = np.uint8([0, 0, 128, 255])[MASKS]
    status, out, error = cli("evaluate", tree(masks, (MAPS > 1) * np.uint8(255)))
    assert (status, out, store.list_runs()) == (2, "", [])
    commands = [shlex.split(line)[1:] for line in error.splitlines() if line.strip().startswith("maskboard ")]
    assert len(commands) == 3
    scores = []
    for command in commands:
        assert cli(*command)[0] == 0
        scores.append(evaluator.load_run("latest").summary().iou_pooled[0])
    assert scores[0] == pytest.approx(jaccard_score(MASKS.ravel() > 1, MAPS.ravel() > 1))
    assert scores[1] == pytest.approx(jaccard_score(MASKS.ravel() > 2, MAPS.ravel() > 1))


def test_labels_in_clips_may_be_objects_or_classes(tree):
    tree(MASKS, MAPS, "D/bear/{:05}")
    assert [choice["task"] for choice in question_of(tree(MASKS, MAPS, "D/car/{:05}")).choices] == [
        "objects",
        "classes",
        "binary",
    ]


def test_labels_that_never_agree_are_not_taken_for_classes(tree):
    assert question_of(tree(MASKS, np.uint8([0, 6, 5, 4])[MAPS])).choices[0] == {"task": "instances"}


def test_a_rare_class_that_the_sample_lacks_is_not_merged(tree):
    masks = [np.minimum(labels(seed), 1) for seed in range(60)]
    masks[1] = MASKS[1]
    assert question_of(tree(masks, np.roll(masks, 1, axis=2))).choices[0] == {"task": "classes"}


def test_a_weak_method_does_not_make_labels_those_of_cityscapes(tree):
    values = np.uint8([3, 7, 15, 20])
    source = tree(values[MASKS], values[MAPS])
    for index, prediction in enumerate(values[MAPS[::-1]]):
        write(source / f"pred/Weak/im{index}.png", prediction)
    assert mean_iou(evaluator.evaluate(source)) == pytest.approx(MEAN_IOU)


def test_a_thresholded_method_beside_a_soft_one_leaves_graded_masks_binary(tree):
    source = tree(np.uint8([0, 85, 170, 255])[MASKS], (MAPS > 1) * np.uint8(255))
    for index, mask in enumerate(MASKS):
        write(source / f"pred/Soft/im{index}.png", make_map((mask > 1) * np.uint8(255), 0))
    assert evaluator.evaluate(source).settings["task"] == "binary"


def test_a_stray_pixel_is_no_label(tree):
    masks = (MASKS > 1) * np.uint8(255)
    masks[0, 5, 5] = 200
    assert evaluator.evaluate(tree(masks, (MAPS > 1) * np.uint8(255))).settings["task"] == "binary"


def test_cityscapes_train_ids_may_have_19_as_void(tree):
    run = evaluator.evaluate(
        tree(np.uint8([7, 11, 13, 19])[MASKS], np.uint8([7, 11, 13, 18])[MASKS]), classes="cityscapes"
    )
    assert mean_iou(run) == 1


def test_a_grey_void_is_no_late_object(tree):
    masks = MASKS.copy()
    masks[1:, :4] = 255
    source = tree(masks, MASKS, "kite/{:05}")
    with pytest.raises(InputError, match="255 beside small ids"):
        evaluator.evaluate(source, task="objects")
    assert evaluator.evaluate(source, task="objects", void_value=255).summary().davis_j[0] == 1


def test_a_table_joins_maps_and_ignores_labels(tree, tmp_path):
    table = write(tmp_path / "t.csv", b"name,label,predicted\nthing,0+1,7\nBackground,2,0\nignore,3,\n")
    predicted = np.uint8([7, 7, 0, 0])[MAPS]
    run = evaluator.evaluate(tree(MASKS, predicted), classes=table)
    counted = MASKS != 3
    expected = jaccard_score(MASKS[counted] < 2, predicted[counted] == 7, average=None)
    by_class = run.per_class()
    assert (by_class.name.tolist(), by_class.iou.tolist()) == (["Background", "thing"], pytest.approx(expected))
    assert evaluator.load_run(run.id).settings == run.settings


def test_a_list_of_names_is_a_table(tree, tmp_path):
    names = write(tmp_path / "names.txt", b"sky\r\ntree, tall\r\n\r\nroad\r\ncar\r\n")
    assert evaluator.evaluate(tree(MASKS, MAPS), classes=names).per_class().name.tolist() == [
        "sky",
        "tree, tall",
        "road",
        "car",
    ]


def test_scores_of_classes_are_resized_before_the_largest_is_taken(tree):
    torch = pytest.importorskip("torch")
    scores = np.random.default_rng(0).random((len(MASKS), 4, 10, 12), np.float32)
    expected = torch.nn.functional.interpolate(torch.tensor(scores), (40, 48), mode="bilinear").argmax(1).numpy()
    run = evaluator.evaluate(tree(expected.astype(np.uint8), [encoded(own, "NPY") for own in scores]))
    assert (mean_iou(run), kinds(run)[0]) == (1, "copy")


def test_a_volume_is_never_taken_for_scores(tree):
    run = evaluator.evaluate(tree([encoded(MASKS, "NPY")], [encoded(MAPS, "NPY")]), task="classes")
    assert run.settings["volumes"] and run.summary().pixel_accuracy[0] == pytest.approx(np.mean(MASKS == MAPS))


def test_an_object_that_enters_late_is_scored_outside_the_davis_presets(tree):
    masks = np.zeros((6, 40, 48), np.uint8)
    masks[:, :10] = 1
    masks[2:, 20:30] = 2
    maps = masks.copy()
    maps[4:, 20:30] = 0
    source = tree(masks, maps, "kite/{:05}")
    late = evaluator.evaluate(source, task="objects")
    assert late.per_object()[["frames", "davis_j"]].to_numpy().tolist() == [[6, 1], [3, 1 / 3]]
    assert late.summary().davis_j[0] == pytest.approx(2 / 3)
    assert evaluator.evaluate(source, preset="davis2017").summary().davis_j[0] == 1


@pytest.mark.parametrize(("preset", "expected"), [("davis2017", 0.5), ("davis2017-unsupervised", 1)])
def test_void_is_left_out_only_where_ids_are_matched(tree, preset, expected):
    mask = np.zeros((40, 48), np.uint8)
    mask[:10], mask[10:20] = 1, 255
    image = Image.fromarray(mask)
    image.putpalette([0, 0, 0, 128, 0, 0, *[9] * (253 * 3), 224, 224, 192])
    source = tree([encoded(image)] * 4, [np.minimum(mask, 1)] * 4, "kite/{:05}")
    assert evaluator.evaluate(source, preset=preset).summary().davis_j[0] == expected
