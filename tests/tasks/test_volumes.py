"""Volumes from their files to their tables."""

import gzip
import json

import nibabel
import numpy as np
import pytest
import SimpleITK
import tifffile

import evaluator
from evaluator import api
from evaluator.analysis.planes import Focus, errors_along_axes, sample_to_draw, worst_slices
from tests.support import SAMPLES, encoded, write, zipped

SPACING = (3.0, 2.0, 0.5)  # between slices, rows and columns
KEYS = ["class_dice_case", "class_iou_case", "class_hd95", "class_assd", "class_nsd"]


def organs(shift=0):
    """Two boxes. Shifted by one slice, the first keeps 3 of its 4 slices, and the second stays."""
    voxels = np.zeros((10, 12, 16), np.uint8)
    voxels[2 + shift : 6 + shift, 2:6, 3:9] = 1
    voxels[4:8, 8:10, 10:14] = 2
    return voxels


def as_nifti(voxels, affine=None):
    affine = np.diag([*SPACING[::-1], 1]) if affine is None else affine
    return nibabel.Nifti1Image(voxels.T, affine, dtype=voxels.dtype)


def save(path, voxels):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".npy":
        np.save(path, voxels)
    elif path.suffix == ".tif":
        noted = {"axes": "ZYX", "spacing": SPACING[0], "unit": "mm"}
        tifffile.imwrite(path, voxels, imagej=True, resolution=(1 / SPACING[2], 1 / SPACING[1]), metadata=noted)
    elif path.suffix in (".nrrd", ".mha"):
        image = SimpleITK.GetImageFromArray(voxels)
        image.SetSpacing(SPACING[::-1])
        image.SetDirection((-1, 0, 0, 0, -1, 0, 0, 0, 1))
        SimpleITK.WriteImage(image, path)
    else:
        nibabel.save(voxels if isinstance(voxels, nibabel.Nifti1Image) else as_nifti(voxels), path)


def cases(root, of_masks="nii.gz", of_maps="nii.gz", convert=lambda voxels: voxels):
    for case in ("p1", "p2", "p3"):
        save(root / f"gt/{case}.{of_masks}", convert(organs()))
        save(root / f"pred/{case}.{of_maps}", convert(organs(1)))
    return root


def assert_usual_scores(run):
    first, second = run.per_class().query("label > 0").itertuples()
    assert (first.dice_case, first.hd95, first.ml, first.predicted_ml) == pytest.approx((0.75, 3, 0.288, 0.288))
    assert (second.dice_case, second.hd95, second.nsd) == (1, 0, 1)
    assert run.summary().class_hd95[0] == 1.5


@pytest.mark.parametrize(
    ("of_masks", "of_maps", "kind"),
    [
        ("nii.gz", "nii", np.float64), ("nii.gz", "nrrd", np.int16), ("mha", "nii.gz", np.uint8),
        ("tif", "tif", np.uint16), ("nii", "npy", np.int64), ("npy", "npy", np.float32),
    ],
)  # fmt: skip
def test_every_format_gives_the_same_scores(tmp_path, of_masks, of_maps, kind):
    cases(tmp_path, of_masks, of_maps, lambda voxels: voxels.astype(kind))
    run = evaluator.evaluate(tmp_path, spacing=SPACING if of_masks == "npy" else ())
    assert (run.settings["task"], run.problems) == ("classes", [])
    assert_usual_scores(run)


def test_a_prediction_in_another_orientation_scores_the_same(tmp_path):
    cases(tmp_path)
    save(tmp_path / "pred/p1.nii.gz", as_nifti(organs(1)).as_reoriented([[2, -1], [0, 1], [1, -1]]))
    (tmp_path / "pred/p2.nii.gz").unlink()
    save(tmp_path / "pred/p2.npy", organs(1).T)
    run = evaluator.evaluate(tmp_path)
    assert run.problems == []
    assert_usual_scores(run)


FAULTS = {
    "another grid than its mask: 16 × 12 × 10 voxels of 1 × 1 × 1 mm": as_nifti(organs(), np.eye(4)).to_bytes(),
    "Resample it": as_nifti(organs()[1:]).to_bytes(),
    "truncated or damaged": gzip.compress(as_nifti(organs()).to_bytes())[:-12],
    "a volume has three axes": as_nifti(np.stack([organs()] * 2)).to_bytes(),
    "exceeds the limit of 0.002 million voxels": as_nifti(np.tile(organs(), 2)).to_bytes(),
    "It is one picture": encoded(organs()[3]),
    "Its voxels lie in another file": b"ObjectType = Image\nNDims = 3\nElementDataFile = other.raw\n",
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_case_is_named_and_the_others_are_scored(tmp_path, monkeypatch, cause):
    monkeypatch.setenv("MASKBOARD_MAX_MEGAVOXELS", "0.002")
    (cases(tmp_path) / "pred/p2.nii.gz").write_bytes(FAULTS[cause])
    run = evaluator.evaluate(tmp_path)
    (problem,) = run.problems
    assert (problem.path, run.summary().n[0]) == ("pred/p2.nii.gz", 2) and cause in problem.message
    assert_usual_scores(run)


def test_a_wrong_header_is_overruled_only_on_request(tmp_path):
    save(cases(tmp_path) / "pred/p2.nii.gz", as_nifti(organs(1), np.eye(4)))
    assert [evaluator.evaluate(tmp_path, trust_shapes=trusts).summary().n[0] for trusts in (True, False)] == [3, 2]


def test_a_missed_structure_makes_every_mean_worse(tmp_path):
    before = evaluator.evaluate(cases(tmp_path)).summary()
    save(tmp_path / "pred/p2.nii.gz", organs(1) * (organs(1) != 1))
    run = evaluator.evaluate(tmp_path)
    assert np.sign(run.summary()[KEYS] - before[KEYS]).iloc[0].tolist() == [-1, -1, 1, 1, -1]
    assert run.per_structure().hd95.max() == pytest.approx(np.linalg.norm([30, 24, 8]))


def test_nnunets_description_gives_names_regions_and_the_ignored_label(tmp_path):
    mask = organs()
    mask[6, 2:6] = 3  # where the prediction overshoots
    save(cases(tmp_path / "data") / "gt/p1.nii.gz", mask)
    labels = {"background": 0, "both": [1, 2], "small": 2, "ignore": 3}
    (tmp_path / "data/dataset.json").write_text(json.dumps({"labels": labels}))
    scores = evaluator.evaluate(zipped(tmp_path / "data", tmp_path / "data.zip")).per_structure()
    assert scores.name.tolist() == ["both", "small"] * 3
    assert scores.dice_case[[0, 2]].tolist() == pytest.approx([2 * 104 / (128 + 104), 104 / 128])


def test_one_foreground_with_soft_predictions_has_curves_and_millimetres(tmp_path):
    save(tmp_path / "gt/p1.nii.gz", (organs() == 1).astype(np.uint8))
    save(tmp_path / "pred/p1.nii.gz", np.where(organs(1) == 1, 0.6, 0.2))
    run = evaluator.evaluate(tmp_path)
    assert run.summary()[["dice_bin", "hd95"]].iloc[0].tolist() == [0.75, 3]
    assert run.curves().dice[[100, 200]].tolist() == [0.75, 0]
    assert run.per_structure().ml.tolist() == pytest.approx([0.288])
    with pytest.raises(evaluator.MaskboardError, match="s is defined only on a plane"):
        run.summary(metrics="s")


@pytest.mark.parametrize("name", ["{case}/{index}.png", "{case}_slice{index:03}.png", "{case}_{index}.png"])
def test_stacked_slices_score_as_their_volumes(tmp_path, name):
    for side, voxels in (("gt", organs()), ("pred", organs(1)), ("Later", organs(1).repeat(2, 1))):
        for case, (index, pixels) in ((case, one) for case in ("p1", "p2") for one in enumerate(voxels, 5)):
            write(tmp_path / side / name.format(case=case, index=index), pixels)
    run = evaluator.evaluate(gt=tmp_path / "gt", preds=tmp_path / "pred", stack=True, spacing="3,2,0.5")
    assert run.per_image().image.tolist() == ["p1", "p2"] and run.problems == []
    assert_usual_scores(run)
    (tmp_path / "Later" / name.format(case="p2", index=9)).unlink()
    grown = evaluator.evaluate(preds={"Later": tmp_path / "Later"}, add_to=run.id).summary().set_index("method")
    assert (grown.n["Later"], grown.class_hd95["Later"]) == (1, 1.5)


def test_the_classes_of_pictures_have_distances_in_pixels_and_say_that_they_are_by_image(tmp_path):
    write(tmp_path / "gt/a.png", organs()[4])
    write(tmp_path / "pred/a.png", np.roll(organs()[4], 1, axis=1))
    run = evaluator.evaluate(tmp_path, preset="volume")
    assert run.summary().class_hd95[0] == 1
    run.export(tmp_path / "table.md")
    assert all(words in (tmp_path / "table.md").read_text("utf-8") for words in ("Dice by image", "in pixels"))


def test_a_recorder_takes_volumes_and_goes_on_after_a_restart():
    scores = np.moveaxis(np.eye(3, dtype=np.float32)[organs(1)], -1, 0)
    for step in (1, 2):
        recorder = evaluator.Recorder("organs", task="classes")
        recorder.add(scores[None], organs()[None, None], ["p1"])
        assert recorder.commit(step)["class_hd95"] == 0.5
    volume = api.open_run(recorder.run.id).whole.source.volume("val", 0)
    assert np.array_equal(volume.voxels("organs (step 2)"), organs(1))


def test_the_worst_slice_has_the_most_errors_or_the_farthest_one(tmp_path):
    prediction = organs()
    prediction[3, 2:6, 3:5] = 0
    prediction[9, 11, 0] = 1
    save(cases(tmp_path) / "pred/p1.nii.gz", prediction)
    results = api.open_run(evaluator.evaluate(tmp_path).id).whole
    volume = results.source.volume(results.datasets[0], 0)
    # The files' axes point right and forward, and a viewer's left and back.
    assert np.array_equal(volume.voxels(), organs()[:, ::-1, ::-1])
    assert worst_slices(results, volume, Focus("pred", 1))[0] == 3
    assert worst_slices(results, volume, Focus("pred", 1, by_distance=True)) == [9, 0, 15]
    errors = errors_along_axes(results, volume, Focus("pred", 1))
    assert [counts.sum() for counts in (*errors.missed, *errors.extra)] == [8, 8, 8, 1, 1, 1]
    height, width = sample_to_draw(results, results.datasets[0], 0, Focus("pred"), plane=1).shape
    assert height / width == pytest.approx(30 / 8, abs=0.05)


def test_a_shared_run_has_its_volumes_but_not_the_scans_headers(tmp_path):
    scan = as_nifti(np.random.default_rng(0).integers(-900, 900, organs().shape, np.int16))
    scan.header["descrip"] = b"Patient's name"
    for case in ("p1", "p2", "p3"):
        save(tmp_path / f"data/images/{case}_0000.nii", scan)
    evaluator.evaluate(cases(tmp_path / "data")).export(tmp_path / "run.maskboard", with_images=True)
    shared = api.open_run(tmp_path / "run.maskboard").stored
    assert b"Patient" not in gzip.decompress(shared.sample("data", 0).photo_bytes())
    assert np.array_equal(shared.volume("data", 0).scan(), np.asarray(scan.dataobj).T[:, ::-1, ::-1])


def test_every_export_takes_volumes(tmp_path):
    run = evaluator.evaluate(SAMPLES / "volumes.zip")
    run.export(tmp_path / "structures.tex", table="classes", class_score="hd95")
    assert "liver" in (tmp_path / "structures.tex").read_text("utf-8")
    run.export(
        tmp_path / "a.svg", figure="qualitative", image=["case_07", "case_01@20"], plane="coronal", contours=True
    )
    for name, options in {"b.svg": {"figure": "classes"}, "c.html": {"with_images": True}, "d.xlsx": {}}.items():
        assert run.export(tmp_path / name, **options) == []
    assert run.compare("Careful", "Hasty", "class_hd95:3").verdict[0].startswith("Careful is better")


@pytest.mark.parametrize("name", ["hippocampus52", "brats2", "brats2-regions", "segthor3"])
def test_real_volumes_have_the_references_scores(real_data, cli, tmp_path, name):
    (tmp_path / "regions.csv").write_text("name,label\nwhole,1+2+3\ncore,1+2\nenhancing,1\n")
    table = ["--classes", tmp_path / "regions.csv"] if "regions" in name else []
    results = json.loads(cli("evaluate", real_data / name.removesuffix("-regions"), "--format=json", *table)[1])[
        "results"
    ]
    expected = json.loads((real_data / f"expected/{name}.json").read_text())["results"]
    for ours, theirs in zip(sorted(results, key=lambda result: result["method"]), expected, strict=True):
        assert {key: ours["metrics"][key] for key in KEYS} == pytest.approx(theirs["metrics"], abs=1e-6)
        for own, of_class in zip(ours["classes"], theirs["by_class"].values(), strict=True):
            assert {key: own[key] for key in of_class} == pytest.approx(of_class, abs=1e-6)
