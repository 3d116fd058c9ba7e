"""No folder leaves the table for its name or without a word."""

import shutil
import tarfile

import pytest

import evaluator
from tests.support import assert_same_scores, kinds, write_benchmark


@pytest.mark.parametrize("word", ["frame", "image", "edge", "depth", "gt", "label", "mask"])
@pytest.mark.parametrize("is_given", [False, True], ids=["detected", "given"])
def test_a_group_may_be_named_like_a_role(tmp_path, word, is_given):
    def run(name):
        paths = ("gt/{d}/{c}/{x}.png", "pred/{m}/{d}/{c}/{x}.png", "images/{d}/{c}/{x}.jpg")
        tree = write_benchmark(tmp_path / name, *paths, datasets=("One", "Two"), clips=("apple", name))
        return evaluator.evaluate(gt=tree / "gt", preds=tree / "pred") if is_given else evaluator.evaluate(tree)

    named = run(word)
    assert (named.methods, named.problems) == (("A", "B"), [])
    assert_same_scores(named, run("pear"))


def test_photos_under_the_given_masks_are_not_masks(tmp_path):
    paths = ("Daten/Masken/im{x}.png", "Ergebnisse/{m}/im{x}.png", "Daten/Bilder/im{x}.jpg")
    tree = write_benchmark(tmp_path / "tree", *paths)
    run = evaluator.evaluate(gt=tree / "Daten", preds=tree / "Ergebnisse")
    assert run.problems == []
    assert_same_scores(run, evaluator.evaluate(write_benchmark(tmp_path / "clean")))


def test_a_folder_for_each_case_names_the_image(tmp_path):
    cases = [f"p{number}" for number in range(6)]
    write_benchmark(tmp_path, "gt/{c}/scan.png", "pred/{m}/{c}/scan.png", clips=cases, images=1)
    run = evaluator.evaluate(tmp_path)
    assert (run.per_image(method="A").image.tolist(), run.problems) == (cases, [])


def test_a_pattern_inside_a_named_method_does_not_replace_it(tmp_path):
    write_benchmark(tmp_path, "gt/{x}.png", "a/{x}.png", methods="A")
    write_benchmark(tmp_path, "gt/{x}.png", "a/ema/{x}.png", methods="B")
    run = evaluator.evaluate(gt=tmp_path / "gt/*", preds={"A": tmp_path / "a", "B": tmp_path / "a/ema/{image}.png"})
    assert "B" in run.methods and any(method.startswith("A") for method in run.methods)


def test_a_link_that_is_not_followed_is_reported(tmp_path):
    tree = write_benchmark(tmp_path / "tree")
    (tree / "pred/Linked").symlink_to(tmp_path / "unmounted")
    (tree / "pred/best.pth").symlink_to(tmp_path / "deleted.pth")
    with tarfile.open(tmp_path / "tree.tar", "w") as archive:
        archive.add(tree, "tree")
    runs = [
        evaluator.evaluate(tree),
        evaluator.evaluate(tmp_path / "tree.tar"),
        evaluator.evaluate(gt=tree / "gt/{dataset}/*", preds=tree / "pred/{method}/{dataset}/*"),
    ]
    for run in runs:
        assert (run.methods, kinds(run)) == (("A", "B"), ["link"])
        assert run.problems[0].path.endswith("pred/Linked")


def test_another_name_for_a_dataset_pairs_only_if_the_pixels_agree(tmp_path):
    tree = write_benchmark(tmp_path, datasets=("ECSSD", "NJU2K", "SIP"), images=6)
    clean = evaluator.evaluate(tree)
    (tree / "pred/A/NJU2K").rename(tree / "pred/A/NJUD")
    run = evaluator.evaluate(tree)
    assert (run.methods, kinds(run)) == (("A", "B"), ["clips"])
    assert_same_scores(run, clean)
    shutil.rmtree(tree / "pred/A/NJUD")
    (tree / "pred/A/SIP").rename(tree / "pred/A/Other")
    shutil.rmtree(tree / "gt/SIP")
    assert evaluator.evaluate(tree).summary(method="A").dataset.tolist() == ["ECSSD"]


@pytest.mark.parametrize(
    "paths",
    [
        ("valid/Annotations/{x}.png", "output/{m}/Annotations/{x}.png"),
        ("gt/ulm_{x}_000019_gtFine_labelIds.png", "results/{m}/ulm_{x}_000019_leftImg8bit.png"),
    ],
    ids=["outputs filed as masks", "numbers in both suffixes"],
)
def test_outputs_that_follow_a_datasets_habits(tmp_path, paths):
    run = evaluator.evaluate(write_benchmark(tmp_path / "tree", *paths))
    assert_same_scores(run, evaluator.evaluate(write_benchmark(tmp_path / "clean")))
