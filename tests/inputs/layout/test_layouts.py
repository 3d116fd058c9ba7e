"""One small benchmark in each layout must score as its clean copy does."""

import shutil
import unicodedata

import pytest

import evaluator
from evaluator.api.requests import make_recipe
from evaluator.errors import InputError
from evaluator.inputs.layout.corrections import Correction, apply_corrections
from evaluator.inputs.layout.pairing import pair_files
from evaluator.inputs.layout.recipe import find_layout, make_plan
from tests.support import assert_same_scores, kinds, make_map, make_mask, write, write_benchmark, zipped

TWO, ONE, CLIPS = ("One", "Two"), ("bench",), ("bear", "car")
BOTH = ("A", "B_net")
# masks, predictions, photos, datasets, methods, clips
LAYOUTS = [
    ("gt/{d}/{x}.png", "pred/{m}/{d}/{x}.png", "images/{d}/{x}.jpg", TWO, BOTH, None),
    ("gt/{d}/{c}/{x}.png", "pred/{m}/{d}/{c}/{x}.png", None, ("One",), BOTH, CLIPS),
    ("GroundTruth/{d}/{x}.png", "SaliencyMaps/{d}/{m}/{x}.png", None, TWO, BOTH, None),
    (
        "TestDataset/{d}/masks/{x}.png",
        "results/{m}/{d}/{x}.png",
        "TestDataset/{d}/images/{x}.png",
        TWO,
        BOTH,
        None,
    ),
    (
        "TestDataset/{d}/GT/{x}.png",
        "{m}/{d}/{x}.png",
        "TestDataset/{d}/Imgs/{x}.jpg",
        TWO,
        ("results",),
        None,
    ),
    ("{d}/GT/{x}.png", "{d}/{m}/{x}.png", None, TWO, ("sal_map",), None),
    ("{d}/gt/{x}.png", "{d}/{m}/{x}.png", None, TWO, ("mask",), None),
    ("{d}/gt/{x}.png", "{d}/{m}/{x}.png", None, ("One",), ("mask",), None),
    ("gt/{x}.png", "{m}/{x}.png", None, ONE, BOTH, None),
    ("GT/{x}.png", "Res/{x}_{m}.png", "SRC/{x}.jpg", ONE, BOTH, None),
    ("Imgs/{x}.png", "Saliency/{x}_{m}.png", "Imgs/{x}.jpg", ONE, BOTH, None),
    ("{d}/Imgs/{x}.png", "{d}/Saliency/{x}_{m}.png", "{d}/Imgs/{x}.jpg", TWO, BOTH, None),
    ("{n}_gt.png", "{n}_{m}.png", None, ONE, ("pred",), None),
    ("{n}_gt.png", "{n}_{m}.png", "{n}.jpg", ONE, BOTH, None),
    ("masks/mask_{x}.png", "{m}/pred_{x}.png", None, ONE, ("out",), None),
    ("GT/{d}/GT/{c}/{x}.png", "Pred/{m}/{d}/{c}/{x}.png", "GT/{d}/Frame/{c}/{x}.jpg", TWO, BOTH, CLIPS),
    ("{d}/{c}/ground-truth/{x}.png", "{m}/{d}/{c}/{x}.png", "{d}/{c}/input/{x}.jpg", TWO, BOTH, CLIPS),
    ("{d}/{c}/ground-truth/{x}.png", "{m}/{d}/{c}/{x}.png", None, ("One",), BOTH, ("1", "2")),
    ("cases/case{x}/gt.png", "cases/case{x}/{m}.png", "cases/case{x}/image.jpg", ("cases",), BOTH, None),
    ("p{x}/p{x}_seg.png", "out/{m}/p{x}/p{x}_pred.png", None, ONE, BOTH, None),
    ("images/{n}_real_B.png", "images/{n}_{m}.png", "images/{n}_real_A.jpg", ONE, ("fake_B",), None),
    # Others of the same kind.
    ("x/y/ANNOTATIONS/{d}/{x}.png", "x/y/runs/2024/{m}/{d}/{x}.png", None, TWO, BOTH, None),
    ("data/{d}/test/labels/{x}.png", "exp/{m}/{d}/pred/{x}.png", None, TWO, BOTH, None),
    ("{d}/GT_Object/{x}.png", "results/{m}/{d}/masks/{x}.png", "{d}/Image/{x}.jpg", TWO, BOTH, None),
    ("{d}/{d}-Mask/{x}.png", "out/{m}/{d}/{x}.png", "{d}/{d}-Image/{x}.jpg", TWO, BOTH, None),
    ("gt/{d}/{x}.png", "{m}_{d}/{x}.png", None, TWO, BOTH, None),
    ("gt/{d}/{x}.png", "pred/{m}/{d}/{x}.png", None, TWO, ("Edge", "GT-Net", "Mask2Former"), None),
    ("masks/{x}.png", "{m}/{x}.png", None, ONE, ("GT-Net", "MaskRCNN", "SAM_mask"), None),
    ("masks/ISIC_{x}_Segmentation.png", "{m}/ISIC_{x}.png", None, ONE, BOTH, None),
    ("gt/{x}_manual1.png", "{m}/{x}_test.png", None, ONE, BOTH, None),
    ("gt/{x}.png", "{m}/{x}.jpg.png", None, ONE, BOTH, None),
    ("gt/{x}.png", "all/{m}-{x}.png", None, ONE, BOTH, None),
    (
        "Annotations/480p/{d}/{x}.png",
        "results/{m}/{d}/{x}.png",
        "JPEGImages/480p/{d}/{x}.jpg",
        TWO,
        BOTH,
        None,
    ),
    ("{d}/masks/{x}.png", "{m}/{d}/masks/{x}.png", None, TWO, BOTH, None),
    # No name says which are the masks.
    ("标注/{d}/{x}.png", "实验/{m}/{d}/{x}.png", "照片/{d}/{x}.jpg", TWO, BOTH, None),
    ("{d}/zz/{x}.png", "{d}/{m}/{x}.png", "{d}/aa/{x}.png", TWO, BOTH, None),
    ("{d}/{x}.png", "pred/{m}/{d}/{x}.png", None, TWO, BOTH, None),
    ("doctor/{x}.png", "{m}/{x}.png", None, ONE, ("mask",), None),
    ("{x}_doctor.png", "{x}_{m}.png", None, ONE, ("alpha1", "unet"), None),
]


@pytest.mark.parametrize("as_zip", [False, True], ids=["folder", "zip"])
@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: f"{layout[0]}+{layout[1]}")
def test_a_layout_scores_as_the_clean_copy(tmp_path, layout, as_zip):
    mask, pred, photo, datasets, methods, clips = layout
    shape = {"datasets": datasets, "methods": methods, "clips": clips or ("",)}
    tree = write_benchmark(tmp_path / "bench", mask, pred, photo, **shape)
    clean = write_benchmark(tmp_path / "clean", "gt/{d}/{c}/{x}.png", "pred/{m}/{d}/{c}/{x}.png", **shape)
    source = zipped(tree, tmp_path / "bench.zip") if as_zip else tree
    run = evaluator.evaluate(source)
    assert (run.datasets, run.methods) == (datasets, methods)
    assert_same_scores(run, evaluator.evaluate(clean))
    assert run.problems == []
    for dataset in make_plan(make_recipe([source])).datasets:
        assert all(dataset.photos) if photo else not any(dataset.photos)
        assert {image.rpartition("/")[0] for image in dataset.images} == set(clips or [""])


def test_edges_are_left_out_and_reported(tmp_path):
    write_benchmark(tmp_path, "T/{d}/Edge/{x}.png", methods=())
    run = evaluator.evaluate(write_benchmark(tmp_path, "T/{d}/GT/{x}.png"))
    assert run.methods == ("A", "B")
    assert [(problem.kind, problem.path) for problem in run.problems] == [("left_out", "T/One/Edge/*")]


def test_predictions_alone_are_not_scored_against_each_other(tmp_path):
    with pytest.raises(InputError, match="No masks were found"):
        evaluator.evaluate(write_benchmark(tmp_path) / "pred")


@pytest.mark.parametrize("pred", ["pred/{m}/{d}/{x}.png", "{m}/{d}/{x}.png", "maps/{d}/{m}/{x}.png"])
def test_a_dataset_without_masks_is_not_paired_with_anothers(tmp_path, pred):
    write_benchmark(tmp_path, pred=pred, datasets=TWO)
    shutil.rmtree(tmp_path / "gt/Two")
    run = evaluator.evaluate(tmp_path)
    assert (run.datasets, run.methods, kinds(run)) == (("One",), ("A", "B"), ["unpaired"] * 2)


def test_a_method_whose_only_dataset_has_no_masks_is_asked_about(tmp_path):
    tree = write_benchmark(tmp_path / "tree", pred="{m}/{d}/{x}.png", images=8)
    write_benchmark(tmp_path, pred="{m}/{d}/{x}.png", datasets=("One", "Other"), methods="C", images=8)
    shutil.copytree(tmp_path / "C/Other", tree / "C/Other")
    with pytest.raises(evaluator.AmbiguousInput, match=r"C/Other/\*: These do not resemble") as raised:
        evaluator.evaluate(tree)
    assert evaluator.evaluate(tree, **raised.value.choices[0]).methods == ("A", "B")


def test_a_method_that_lacks_a_dataset_has_no_row(tmp_path):
    shutil.rmtree(write_benchmark(tmp_path, datasets=TWO) / "pred/B/Two")
    summary = evaluator.evaluate(tmp_path).summary(missing="common")
    assert summary[["dataset", "method", "n"]].to_numpy().tolist() == [
        ["One", "A", 3],
        ["One", "B", 3],
        ["Two", "A", 3],
    ]


def test_spelling_case_and_unicode_form_do_not_matter(tmp_path):
    name = "Café"
    write_benchmark(
        tmp_path / "odd",
        "gt/DUTS-TE/" + name + "{x}.png",
        "pred/{m}/duts_te/" + unicodedata.normalize("NFD", name.upper()) + "{x}.PNG",
    )
    run = evaluator.evaluate(tmp_path / "odd")
    assert (run.datasets, run.problems) == (("DUTS-TE",), [])
    assert_same_scores(run, evaluator.evaluate(write_benchmark(tmp_path / "clean")))


def test_clutter_is_ignored_and_frames_sort_naturally(tmp_path):
    write_benchmark(tmp_path, "gt/{n}.png", "{m}/{n}.png", images=11)
    for name in (
        "__MACOSX/A/1.png",
        "A/._1.png",
        "A/.DS_Store",
        "gt/Thumbs.db",
        "A/.ipynb_checkpoints/1.png",
        "A/log.txt",
    ):
        write(tmp_path / name, b"junk")
    run = evaluator.evaluate(tmp_path)
    assert run.problems == []
    assert run.per_image(method="A").image.tolist() == [str(n) for n in range(1, 12)]


@pytest.mark.parametrize(("mask", "pred"), [("{n}", "1{n}"), ("{n}", "{n}0"), ("case7_{n}", "case8_{n}")])
def test_a_number_is_never_cut_or_exchanged(tmp_path, mask, pred):
    write_benchmark(tmp_path, f"gt/{mask}.png", "{m}/" + pred + ".png")
    with pytest.raises(InputError, match=rf"Nothing pairs.*gt/{mask.format(n=1)}.png.*A/{pred.format(n=1)}.png"):
        evaluator.evaluate(tmp_path)


def test_the_exact_name_wins_and_a_tie_is_an_error(tmp_path):
    clean = evaluator.evaluate(write_benchmark(tmp_path, images=9))
    other = make_map(make_mask(99), 0)
    write(tmp_path / "pred/A/One/0001_crf.png", other)
    run = evaluator.evaluate(tmp_path)
    assert_same_scores(run, clean)
    assert [(problem.kind, problem.path) for problem in run.problems] == [("duplicate", "pred/A/One/0001_crf.png")]
    write(tmp_path / "pred/B/One/0002.jpg", other)
    run = evaluator.evaluate(tmp_path)
    assert run.summary().n.tolist() == [9, 8]
    assert {p.path for p in run.problems if p.kind == "ambiguous"} == {
        "pred/B/One/0002.jpg",
        "pred/B/One/0002.png",
    }


def test_links_are_followed_and_loops_end(tmp_path):
    clean = write_benchmark(tmp_path / "clean")
    tree = tmp_path / "tree"
    shutil.copytree(clean / "pred", tree / "pred")
    try:
        (tree / "gt").symlink_to(clean / "gt", target_is_directory=True)
    except OSError:
        pytest.skip("this account may not create links")
    (tree / "pred/A/loop").symlink_to(tree, target_is_directory=True)
    (tree / "self").symlink_to(tree / "self")
    assert_same_scores(evaluator.evaluate(tree), evaluator.evaluate(clean))


def test_spelled_out_sources(tmp_path):
    tree = write_benchmark(tmp_path, datasets=TWO)
    clean = evaluator.evaluate(tree)
    named = evaluator.evaluate(gt=tree / "gt", preds={"Ours": tree / "pred/A", "Theirs": tree / "pred/B"})
    assert (named.datasets, named.methods) == (TWO, ("Ours", "Theirs"))
    assert_same_scores(named, clean)
    assert evaluator.evaluate(gt=tree, preds=tree / "pred").methods == ("A", "B")
    leaves = evaluator.evaluate(gt=tree / "gt/Two", preds=[tree / "pred/A/Two", tree / "pred/B/Two"])
    assert (leaves.datasets, leaves.methods) == (("Two",), ("A", "B"))
    assert evaluator.evaluate(gt=tree / "gt", preds={"Self": tree / "gt"}).summary().mae.tolist() == [0, 0]


def test_sources_that_each_bring_the_same_masks(tmp_path):
    first, second = (write_benchmark(tmp_path / name, methods=(name,)) for name in "AB")
    run = evaluator.evaluate(first, second)
    assert (run.datasets, run.methods, run.summary().n.tolist()) == (("One",), ("A", "B"), [3, 3])


def test_corrections_swap_roles_rename_leave_out_and_merge(tmp_path):
    layout = find_layout(make_recipe([write_benchmark(tmp_path, datasets=TWO, methods=("A", "B", "C"))]))
    wanted = {
        "": ("prediction", "Was masks"),
        "A": ("mask", ""),
        "B": ("prediction", "Ours"),
        "C": ("ignored", ""),
    }
    corrections = [
        Correction(found.key, wanted[found.method][0], "All", wanted[found.method][1]) for found in layout.sets
    ]
    plan = pair_files(apply_corrections(layout, corrections))
    (dataset,) = plan.datasets
    assert (dataset.name, plan.methods, plan.pairs) == ("All", ("Ours", "Was masks"), 12)
    assert (dataset.images[3], dataset.masks[3].shown) == ("Two/0001", "pred/A/Two/0001.png")
    assert dataset.predictions["Ours"][3].shown == "pred/B/Two/0001.png"


@pytest.mark.parametrize("pred", ["res/{d}/{x}.png", "{d}/pred/{x}.png"])
def test_several_mask_folders_with_the_same_numbers_keep_their_own_maps(tmp_path, pred):
    tree = write_benchmark(tmp_path / "tree", "{d}/masks/{x}.png", pred, datasets=TWO, methods="A")
    clean = evaluator.evaluate(write_benchmark(tmp_path / "clean", datasets=TWO, methods="A"))
    each = [(tree / pred.format(d=dataset, x=0)).parent for dataset in TWO]
    for preds in [each, tree / "res"] if pred.startswith("res") else [each]:
        run = evaluator.evaluate(gt=[tree / dataset / "masks" for dataset in TWO], preds={"Ours": preds})
        assert (run.datasets, run.methods, run.problems) == (TWO, ("Ours",), [])
        assert_same_scores(run, clean)


def test_maps_of_another_datasets_numbers_are_asked_about_unless_they_are_named(tmp_path):
    shutil.rmtree(write_benchmark(tmp_path, datasets=TWO, methods="A", images=8) / "gt/Two")
    shutil.rmtree(tmp_path / "pred/A/One")
    with pytest.raises(evaluator.AmbiguousInput, match="may be of another split"):
        evaluator.evaluate(tmp_path)
    assert kinds(evaluator.evaluate(gt=tmp_path / "gt", preds={"A": tmp_path / "pred/A"})) == ["guess"]


def test_files_without_a_mask_count_once_they_are_made_the_masks(tmp_path):
    write_benchmark(tmp_path, "gt/{x}.png", "{m}/{x}.png", methods="A", images=5)
    (tmp_path / "gt/0002.png").unlink()
    layout = find_layout(make_recipe([tmp_path]))
    swapped = [Correction(s.key, "mask" if s.method else "prediction", "D", "M") for s in layout.sets]
    plan = pair_files(apply_corrections(layout, swapped))
    assert (len(plan.datasets[0].images), plan.pairs) == (5, 4)
    assert [problem.kind for problem in plan.problems] == ["missing"]
    with pytest.raises(InputError, match="corrected for Gone, which is no longer there"):
        apply_corrections(layout, [Correction("prediction|D|Gone", "ignored", "", "")])


def test_a_pattern_names_the_dataset_that_its_path_does_not(tmp_path):
    clean = evaluator.evaluate(write_benchmark(tmp_path, datasets=TWO, methods="A"))
    (tmp_path / "pred/A/Two").rename(tmp_path / "second")
    preds = {"A@One": tmp_path / "pred/A/One/{image}.png", "A@Two": tmp_path / "second/{image}.png"}
    run = evaluator.evaluate(gt=tmp_path / "gt/{dataset}/{image}.png", preds=preds)
    assert (run.methods, run.problems) == (("A",), [])
    assert_same_scores(run, clean)


def test_a_file_that_two_patterns_match_belongs_to_the_one_that_spells_more_of_it(tmp_path):
    tree = write_benchmark(tmp_path / "tree", "{x}.png", "{x}_out.png", methods="A")
    run = evaluator.evaluate(gt=tree / "{image}.png", preds=tree / "{image}_out.png")
    assert (run.summary().n.tolist(), run.problems) == ([3], [])


def test_folds_that_share_no_image_are_one_method(tmp_path):
    write_benchmark(tmp_path, "gt/{x}.png", "Net/fold_0/validation/{x}.png", methods="A", images=6)
    (tmp_path / "Net/fold_1/validation").mkdir(parents=True)
    for file in sorted((tmp_path / "Net/fold_0/validation").iterdir())[3:]:
        file.rename(tmp_path / "Net/fold_1/validation" / file.name)
    run = evaluator.evaluate(tmp_path)
    assert (run.methods, run.summary().n.tolist(), run.problems) == (("Net",), [6], [])
