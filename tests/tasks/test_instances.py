"""Annotation files and pictures of ids, from their files to their tables."""

import json

import numpy as np
import pytest
from pycocotools import mask as coco_masks
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import evaluator
from evaluator import api
from evaluator.analysis import instances
from evaluator.tasks.instances.precision import IOUS, Detections
from tests.support import SAMPLES, kinds, write, zipped

SIZE = (120, 160)
COCO_KEYS = {"mask_ap": 0, "mask_ap50": 1, "mask_ap75": 2, "mask_ap_small": 3, "mask_ap_medium": 4, "mask_ar": 8}


def square(x, y, width, height=None):
    height = height or width
    return [x, y, x + width, y, x + width, y + height, x, y + height]


def pixels_of(polygon):
    return np.ascontiguousarray(coco_masks.decode(coco_masks.frPyObjects([polygon], *SIZE))[..., 0])


def run_lengths(polygon):
    return {"size": SIZE, "counts": coco_masks.frPyObjects([polygon], *SIZE)[0]["counts"].decode()}


def write_json(path, contents):
    write(path, json.dumps(contents).encode())


def write_coco(root, objects, detections, images=3, first_id=1):
    """Objects are (image, class, polygon, and perhaps is_crowd), and detections end in their confidence."""
    annotations = [
        {"id": number, "image_id": image, "category_id": label, "segmentation": [polygon], "iscrowd": int(any(crowd))}
        | {"area": float(pixels_of(polygon).sum()) * 1.1}
        for number, (image, label, polygon, *crowd) in enumerate(objects, first_id)
    ]
    listed = [
        {"id": image, "file_name": f"n{9 - image}.jpg", "height": 120, "width": 160} for image in range(1, images + 1)
    ]
    categories = [{"id": 1, "name": "cat"}, {"id": 3, "name": "dog"}]
    write_json(
        root / "masks.json", {"info": {}, "images": listed, "annotations": annotations, "categories": categories}
    )
    results = [
        {"image_id": image, "category_id": label, "segmentation": run_lengths(polygon), "score": score}
        for image, label, polygon, score in detections
    ]
    write_json(root / "Net.json", results)
    return root


def random_scene(seed):
    random = np.random.default_rng(seed)
    objects, detections = [], []
    for _ in range(30):
        image, label, place = int(random.integers(1, 7)), int(random.choice([1, 3])), random.uniform(8, 60, 3)
        objects.append((image, label, square(*place), random.random() < 0.15))
        for _ in range(random.integers(0, 3)):
            detections.append((image, label, square(*place + random.normal(0, 2, 3)), random.integers(1, 9) / 10))
    detections += [(1, 1, square(*random.uniform(8, 60, 3)), 0.45) for _ in range(110 * (seed % 2))]
    return objects, detections


def pycocotools_scores(masks, results, first_id):
    truth = COCO(masks)
    for number, annotation in enumerate(truth.dataset["annotations"], first_id):
        annotation["id"] = number
    truth.createIndex()
    # Given a box, it takes the box's area for the detection's.
    detections = [{key: entry[key] for key in entry.keys() - {"bbox"}} for entry in json.loads(results.read_text())]
    reference = COCOeval(truth, truth.loadRes(detections), "segm")
    reference.evaluate(), reference.accumulate(), reference.summarize()
    return reference.stats


@pytest.mark.parametrize("seed", range(6))
def test_ap_equals_pycocotools_with_crowds_ties_and_more_than_100_detections(tmp_path, seed):
    write_coco(tmp_path, *random_scene(seed), images=7)
    reference = pycocotools_scores(tmp_path / "masks.json", tmp_path / "Net.json", first_id=1)
    run = evaluator.evaluate(tmp_path)
    assert (run.methods, run.problems) == (("Net",), [])
    expected = {key: reference[at] for key, at in COCO_KEYS.items()}
    assert run.summary()[list(COCO_KEYS)].iloc[0].to_dict() == pytest.approx(expected, abs=1e-12)


def test_a_resample_has_the_ap_of_its_images_repeated(tmp_path):
    objects, detections = random_scene(2)
    detections = [(*rest, score + at / 1e4) for at, (*rest, score) in enumerate(detections)]
    results = api.open_run(evaluator.evaluate(write_coco(tmp_path, objects, detections, images=7)).id).whole
    records = results.seed_scores(*results.cells[0])[0].records("instances")
    weights = np.random.default_rng(0).integers(0, 3, (7, 5))
    expected = [Detections(records.take(np.repeat(range(7), own)), results.view, IOUS).score() for own in weights.T]
    assert Detections(records, results.view, IOUS).resampled(weights.astype(float)) == pytest.approx(expected, abs=2e-3)


OBJECTS = [(1, 1, square(10, 10, 30)), (1, 3, square(60, 10, 30)), (2, 1, square(20, 50, 40))]
DETECTIONS = [(1, 1, square(10, 10, 30), 0.9), (1, 3, square(60, 10, 30, 24), 0.8), (3, 1, square(5, 5, 20), 0.3)]


def write_yolo(folder, shapes):
    lines = {}
    for image, label, polygon, *score in shapes:
        shares = [value / SIZE[1 - at % 2] for at, value in enumerate(polygon)]
        lines.setdefault(image, []).append(" ".join(map(str, [label // 2, *shares, *score])))
    for image, own in lines.items():
        write(folder / f"n{9 - image}_jpg.rf.{folder.parent.name.encode().hex():0<32}.txt", "\r\n".join(own).encode())


def assert_two_of_three(run):
    scores = run.summary().iloc[0]
    assert (scores.n, scores.obj_f1, scores.pq) == pytest.approx((3, 2 / 3, 1.8 / 3))
    assert run.per_class().name.tolist() == ["cat", "dog"]


@pytest.mark.parametrize("masks", ["COCO", "YOLO"])
def test_yolo_predictions_need_no_file_for_an_empty_image(tmp_path, masks):
    write_yolo(tmp_path / "runs/predict/labels", DETECTIONS)
    if masks == "COCO":
        (write_coco(tmp_path, OBJECTS, []) / "Net.json").unlink()
    else:
        write_yolo(tmp_path / "data/val/labels", OBJECTS)
        write_yolo(tmp_path / "data/train/labels", [(9, 1, square(1, 1, 9))])
        write(tmp_path / "data/data.yaml", b"names: [cat, dog]")
        for image in (8, 7, 6):
            write(tmp_path / f"data/val/images/n{image}_jpg.rf.{b'val'.hex():0<32}.jpg", np.zeros((*SIZE, 3), np.uint8))
    run = evaluator.evaluate(zipped(tmp_path, tmp_path.with_suffix(".zip")))
    assert_two_of_three(run)
    assert run.per_image().image.tolist() == ["n6", "n7", "n8"]


def test_the_thresholds_and_the_classes_are_view_options(tmp_path):
    run = evaluator.evaluate(write_coco(tmp_path, OBJECTS, DETECTIONS))
    assert_two_of_three(run)
    views = [{"min_confidence": 0.5}, {"match_iou": 0.85}, {"exclude_class": "cat"}]
    assert [run.summary(**view).obj_f1[0] for view in views] == pytest.approx([0.8, 1 / 3, 1])
    results = api.open_run(run.id).whole
    curve = instances.f1_by_confidence(results, *results.cells[0])
    assert curve.loc[curve.f1.idxmax(), ["confidence", "f1"]].tolist() == pytest.approx([0.8, 0.8])


def test_results_can_be_added_to_a_run_and_shared(tmp_path):
    first = evaluator.evaluate(write_coco(tmp_path, OBJECTS, DETECTIONS))
    grown = evaluator.evaluate(preds={"Later": tmp_path / "Net.json"}, add_to=first.id)
    grown.export(tmp_path / "run.maskboard", with_images=True)
    shared = api.open_run(tmp_path / "run.maskboard").whole
    assert grown.summary().mask_ap.tolist() == [first.summary().mask_ap[0]] * 2
    found = instances.outlined_instances(shared, shared.source.sample(shared.datasets[0], 1), "Later")
    assert [(one.fate, one.error) for one in found] == [("missed", "missed")]


def test_annotation_files_serve_the_other_tasks_and_mix_with_pictures(tmp_path):
    write_coco(tmp_path, OBJECTS, DETECTIONS)
    assert evaluator.evaluate(tmp_path, task="binary").summary().dice_pooled[0] == pytest.approx(
        2 * 1620 / (3400 + 2020)
    )
    assert evaluator.evaluate(tmp_path, task="classes").per_class().set_index("name").iou["dog"] == 0.8
    for image in (1, 2, 3):
        drawn = sum((pixels_of(polygon) for own, _, polygon in OBJECTS if own == image), np.zeros(SIZE, np.uint8))
        write(tmp_path / f"maps/n{9 - image}.png", drawn * np.uint8(255))
    run = evaluator.evaluate(gt=tmp_path / "masks.json", preds=tmp_path / "maps")
    assert (run.settings["task"], run.summary().dice_pooled[0]) == ("binary", 1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"image_id": 99}, "No image has the id 99"),
        ({"category_id": 2}, "No category has the id 2"),
        ({"segmentation": [[1, 2, 3, 4, 5, 6, 7]]}, "odd number"),
        ({"segmentation": [[1, 2, 3, 4, 5e12, 6]]}, "far outside"),
        ({"segmentation": {"size": SIZE, "counts": "05"}}, "do not add up"),
        ({"segmentation": "text"}, "neither polygons nor run lengths"),
    ],
)
def test_a_malformed_shape_is_named_and_the_rest_is_scored(tmp_path, change, cause):
    results = json.loads((write_coco(tmp_path, OBJECTS, DETECTIONS) / "Net.json").read_text())
    write_json(tmp_path / "Net.json", [*results, results[0] | change])
    run = evaluator.evaluate(tmp_path)
    assert kinds(run) == ["malformed"] and cause in run.problems[0].message and "Net.json" in run.problems[0].path
    assert_two_of_three(run)


def test_boxes_are_refused_as_boxes(tmp_path):
    write_json(
        write_coco(tmp_path, OBJECTS, DETECTIONS) / "Boxes.json", [{"image_id": 1, "bbox": [1, 2, 3, 4], "score": 1}]
    )
    write(tmp_path / "yolo/labels/n8.txt", b"0 0.5 0.5 0.2 0.2 0.9\n")
    run = evaluator.evaluate(tmp_path)
    assert run.methods == ("Net",) and ["boxes" in problem.message for problem in run.problems] == [True, True]


def test_results_that_fit_two_splits_are_a_question(tmp_path):
    write_coco(tmp_path / "valid", OBJECTS, DETECTIONS)
    (write_coco(tmp_path / "train", OBJECTS[:1], []) / "Net.json").unlink()
    (tmp_path / "valid/Net.json").rename(tmp_path / "Net.json")
    with pytest.raises(evaluator.AmbiguousInput) as question:
        evaluator.evaluate(tmp_path)
    assert_two_of_three(evaluator.evaluate(tmp_path, **question.value.choices[0]))


def test_a_pattern_names_methods_and_seeds(tmp_path):
    results = (write_coco(tmp_path, OBJECTS, DETECTIONS) / "Net.json").read_bytes()
    for name in ("A_0", "A_1", "B_0"):
        write(tmp_path / f"out/{name}.json", results)
    run = evaluator.evaluate(gt=tmp_path / "masks.json", preds=tmp_path / "out/{method}_{seed}.json")
    assert run.summary()[["method", "seeds"]].to_numpy().tolist() == [["A", 2], ["B", 1]]


def test_labelme_joins_groups_and_ignores_its_regions_and_sam_has_no_classes(tmp_path):
    def shape(label, kind, points, group=None):
        return {"label": label, "shape_type": kind, "points": points, "group_id": group}

    shapes = [
        shape("cat", "rectangle", [[19, 19], [10, 10]], 1),
        shape("cat", "rectangle", [[30, 10], [39, 19]], 1),
        shape("dog", "circle", [[80, 80], [90, 80]]),
        shape("__ignore__", "rectangle", [[100, 0], [150, 40]]),
    ]
    write_json(tmp_path / "gt/a.json", {"shapes": shapes, "imageHeight": 120, "imageWidth": 160})
    both_parts = pixels_of(square(10, 10, 10)) | pixels_of(square(30, 10, 10))
    for number, pixels in enumerate([both_parts, pixels_of(square(110, 10, 20))]):
        write(tmp_path / f"SAM/a/{number}.png", pixels * np.uint8(255))
    write(tmp_path / "SAM/a/metadata.csv", b"id,area,bbox_x0,predicted_iou\n0,1,1,0.9\n1,1,1,0.8\n")
    scores = evaluator.evaluate(tmp_path).summary().iloc[0]
    assert (scores.method, scores.obj_precision, scores.obj_recall, scores.pq) == ("SAM", 1, 0.5, pytest.approx(2 / 3))


def test_each_kind_of_error_is_told_apart(tmp_path):
    places = {
        name: square(20 * at, 0, 10)
        for at, name in enumerate(["twice", "other", "left", "right", "cut", "off", "unseen"])
    }
    detections = [
        (1, places["twice"]), (1, places["twice"]), (3, places["other"]), (1, square(40, 0, 30, 10)),
        (1, square(80, 0, 5, 10)), (1, square(85, 0, 5, 10)), (1, square(105, 0, 10)), (1, square(0, 90, 10)),
    ]  # fmt: skip
    write_coco(tmp_path, [(1, 1, place) for place in places.values()], [(1, *one, 0.5) for one in detections])
    counts = evaluator.evaluate(tmp_path).errors().iloc[0, 2:].to_dict()
    expected = {"duplicate": 1, "wrong_class": 1, "merge": 1, "split": 2, "outline": 1, "background": 1, "missed": 1}
    assert counts == {"objects": 7, "matched": 1} | expected


@pytest.mark.parametrize("extension", ["png", "npy"], ids=["pictures", "volumes"])
def test_touching_cells_count_by_their_ids(tmp_path, extension):
    for image, count in enumerate((12, 9, 10)):
        ids = np.kron(np.arange(16).reshape(4, 4), np.ones((8, 8))).astype(np.uint16)
        ids *= ids <= count
        predicted = np.where(ids > 1, 400 - ids, 0).astype(np.uint16)
        for side, pixels in (("gt", ids), ("pred", predicted)):
            (tmp_path / side).mkdir(exist_ok=True)
            path = tmp_path / f"{side}/{image}.{extension}"
            write(path, pixels) if extension == "png" else np.save(path, [pixels] * 5)
    run = evaluator.evaluate(tmp_path)
    assert (run.settings["task"], run.settings["volumes"]) == ("instances", extension == "npy")
    assert run.summary()[["obj_precision", "obj_accuracy"]].iloc[0].tolist() == [1, 28 / 31]
    assert run.export(tmp_path / "a.png", figure="qualitative", width="one") == []


def test_a_recorder_takes_ids():
    recorder = evaluator.Recorder("cells", task="instances")
    recorder.add([[[7, 7, 0, 0]]], [[[1, 1, 2, 2]]], ["a"])
    assert recorder.commit(1)["obj_recall"] == 0.5


def test_ap_has_intervals_tests_and_every_export(tmp_path):
    run = evaluator.evaluate(SAMPLES / "instances.zip")
    assert (run.datasets, run.methods, run.problems) == (("Fruit",), ("Careful", "Hasty"), [])
    row = run.compare("Careful", "Hasty").iloc[0]
    assert 0 < row.low < row.difference < row.high and row.metric == "mask_ap"
    exports = {
        "a.tex": {"table": "classes"}, "b.svg": {"of_class": "lime"}, "c.svg": {"figure": "confidence", "scores": True},
        "d.png": {"figure": "qualitative"}, "e.html": {"with_images": True}, "f.xlsx": {}, "g.csv": {"table": "errors"},
    }  # fmt: skip
    assert [run.export(tmp_path / name, **options) for name, options in exports.items()] == [[]] * len(exports)
    assert "lime" in (tmp_path / "a.tex").read_text("utf-8")


@pytest.mark.parametrize("name", ["coco100", "cracks58", "cells24"])
def test_real_instances_have_the_references_scores(real_data, name):
    summary = evaluator.evaluate(real_data / name).summary()
    expected = json.loads((real_data / f"expected/{name}.json").read_text())["results"]
    for (_, ours), theirs in zip(summary.iterrows(), expected, strict=True):
        wanted = theirs["metrics"] | {"n": theirs["n"]}
        assert ours[list(wanted)].to_dict() == pytest.approx(wanted, abs=1e-9)


def test_perfect_predictions_have_ap_1_where_annotations_count_from_0(tmp_path):
    write_coco(tmp_path, OBJECTS, [(*place, 0.9) for place in OBJECTS], first_id=0)
    assert evaluator.evaluate(tmp_path).summary().mask_ap[0] == pytest.approx(1)
    assert pycocotools_scores(tmp_path / "masks.json", tmp_path / "Net.json", first_id=0)[0] < 0.7


def test_a_roboflow_export_differs_from_pycocotools_only_by_its_annotation_0(real_data):
    files = [next((real_data / "tumour100" / folder).glob("*.json")) for folder in ("test", "output")]
    (expected,) = json.loads((real_data / "expected/tumour100.json").read_text())["results"]
    places = [0, 1, 2, 5, 8]
    as_exported, from_1 = (pycocotools_scores(*files, first_id)[places] for first_id in (0, 1))
    assert as_exported == pytest.approx(list(expected["metrics"].values()), abs=1e-9)
    ours = evaluator.evaluate(real_data / "tumour100").summary()[list(expected["metrics"])]
    assert ours.iloc[0].tolist() == pytest.approx(from_1, abs=1e-9)


def test_labelmes_files_agree_with_its_own_export(real_data):
    run = evaluator.evaluate(real_data / "labelme3")
    assert run.settings["task"] == "classes"
    # The export was drawn by an older Pillow, and one of its 544,000 pixels lies on the other side of an edge.
    assert (1 - run.summary().pixel_accuracy[0]) * 544_000 < 1.5


def test_the_outline_counts_the_images_of_an_annotation_file(cli):
    assert "Fruit (16 images)" in cli("evaluate", SAMPLES / "instances.zip")[2]
