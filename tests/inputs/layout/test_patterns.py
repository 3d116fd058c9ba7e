import pytest

import evaluator
from evaluator import api
from evaluator.errors import InputError
from evaluator.inputs.files.roots import Roots
from tests.support import assert_same_scores, kinds, make_mask, write, write_benchmark, zipped

SHAPE = {"datasets": ("One", "Two"), "methods": ("A", "B_net"), "clips": ("bear", "car")}
# The masks' files and their pattern, then the same for the predictions.
LAYOUTS = [
    ("x/{d}/{c}/{x}.png", "x/{dataset}/{group}/{image}.png",
     "y/{m}/{d}/{c}/{x}.png", "y/{method}/{dataset}/{group}/{image}.png"),
    ("pred/{d}/{c}/{x}.png", "pred/{dataset}/{group}",
     "gt/{m}/{d}/{c}/{x}.png", "gt/{method}/{dataset}/{group}/{image}"),
    ("{d}-{c}-{x}_1st.PNG", "{dataset}-{group}-{image}_1st.png",
     "o/{d}/{c}/{x}_{m}.png", "o/{dataset}/{group}/{image}_{method}.*"),
    ("g/{d}/{d}_{c}/{x}.png", "g/{dataset}/{dataset}_{group}/*.png",
     "r/{m}_{d}/v/2/{c}/{x}.png", "r/{method}_{dataset}/**/{group}/{image}.png"),
    ("g/{d}/{c}/{x}.png", "g/{dataset}/{group}/{image}.png",
     "r/{m}/lr=0.1/{d}/{c}/{x}.png", "r/{method}/lr=*/{dataset}/{group}/**/{image}.png"),
]  # fmt: skip


@pytest.fixture
def clean(tmp_path):
    return evaluator.evaluate(
        write_benchmark(tmp_path / "clean", "gt/{d}/{c}/{x}.png", "pred/{m}/{d}/{c}/{x}.png", **SHAPE)
    )


@pytest.mark.parametrize("as_zip", [False, True], ids=["folder", "zip"])
@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout[3])
def test_patterns_score_as_the_clean_copy(tmp_path, clean, layout, as_zip):
    masks, of_masks, maps, of_maps = layout
    tree = write_benchmark(tmp_path / "tree", masks, maps, **SHAPE)
    source = zipped(tree, tmp_path / "tree.zip") if as_zip else tree
    run = evaluator.evaluate(gt=f"{source}/{of_masks}", preds=f"{source}/{of_maps}")
    assert (run.datasets, run.methods, run.problems) == (clean.datasets, clean.methods, [])
    assert_same_scores(run, clean)
    assert run.per_image().image[0] == "bear/0001"


def test_a_pattern_works_beside_a_folder_that_is_detected(tmp_path, clean):
    tree = tmp_path / "clean"
    masks, maps = tree / "gt/{dataset}/{group}/{image}.png", tree / "pred/{method}/{dataset}/{group}/{image}.png"
    for sources, flags in [
        ([], {"gt": masks, "preds": tree / "pred"}),
        ([], {"gt": tree / "gt", "preds": maps}),
        ([tree], {"gt": masks}),
        ([tree / "gt"], {"preds": maps}),
    ]:
        run = evaluator.evaluate(*sources, **flags)
        assert (run.datasets, run.methods, run.problems) == (clean.datasets, clean.methods, [])
        assert_same_scores(run, clean)


def test_names_come_from_the_user_or_from_several_levels(tmp_path, cli, monkeypatch):
    write_benchmark(tmp_path, "m/{d}/{c}/{x}.png", "lr=1/{m}/{d}/{c}/{x}.png", "p/{d}/{c}/{x}.jpg", **SHAPE)
    monkeypatch.chdir(tmp_path)
    cli(
        "evaluate",
        "--gt=D=m/One/{group}/{image}.png",
        "--pred=x=y=lr=1/A/One/{group}/{image}.png",
        "--pred=lr=1/B_net/One/{group}",
    )
    assert (evaluator.load_run("latest").datasets, evaluator.load_run("latest").methods) == (("D",), ("One", "x=y"))
    levels = "{dataset1}/{dataset2}/{image}"
    run = evaluator.evaluate(gt=f"m/{levels}", preds=f"lr=1/{{method}}/{levels}", images=f"p/{levels}.jpg")
    assert run.datasets == ("One/bear", "One/car", "Two/bear", "Two/car")
    assert run.layout.heading.tolist() == ["Masks", "Methods", "Photos", "Task"]


def test_archives_may_be_matched_by_a_field(tmp_path, clean):
    (tmp_path / "zips").mkdir()
    for method in clean.methods:
        zipped(tmp_path / "clean/pred" / method, tmp_path / f"zips/{method}.zip", f"{method}/{{}}".format)
    outer = zipped(tmp_path / "zips", tmp_path / "all.zip")
    for source in (tmp_path / "zips", outer):
        maps = source / "{method}.zip/{method}/{dataset}/{group}/{image}.png"
        assert_same_scores(evaluator.evaluate(gt=tmp_path / "clean/gt/{dataset}/{group}", preds=maps), clean)


def test_a_path_that_exists_is_a_path(tmp_path):
    tree = write_benchmark(tmp_path / "{image}")
    assert evaluator.evaluate(gt=tree / "gt", preds=tree / "pred/{method}/{dataset}").methods == ("A", "B")


def test_two_files_for_one_place_are_an_error_for_that_image(tmp_path):
    write_benchmark(tmp_path, "gt/{x}.png", "out/{x}.png", methods="A")
    write(tmp_path / "out/0002.jpg", make_mask(0))
    run = evaluator.evaluate(gt=tmp_path / "gt/{image}.png", preds={"A": tmp_path / "out/{image}.*"})
    assert (kinds(run), run.summary().n[0]) == (["ambiguous"] * 2, 2)


@pytest.mark.parametrize(
    ("maps", "message"),
    [
        ("pred/{method}/Three/{image}.png", r"In pred/A/, nothing fits Three; it has One, Two\."),
        ("preds/{method}/{image}.png", r"In clean/, nothing fits preds; it has gt, pred\."),
        ("pred/A/One/{group}/{image}.jpg", r"In One/bear/, nothing fits {image}.jpg; it has 0001.png, 0002.png"),
        ("pred/{model}/{image}.png", r"{model} is no field"),
        ("pred/{method}/*/{group}/{image}.png", r"fits a mask in several datasets. Put {dataset} into"),
        ("pred/{method}/{dataset}/*/{image}.png", r"fits a mask in several groups"),
        ("pred/{method}{dataset}/{image}.png", r"need some text between them"),
        ("pred/{dataset}/{method}/{group}/{image}.png", r"masks are of One, Two, the predictions of A, B_net"),
    ],
)
def test_a_pattern_that_fails_says_why(tmp_path, clean, maps, message):
    with pytest.raises(InputError, match=message):
        evaluator.evaluate(gt=tmp_path / "clean/gt/{dataset}/{group}/{image}.png", preds=tmp_path / "clean" / maps)


@pytest.mark.parametrize(
    "pattern", ["../{method}/{image}.png", "{method}/../../*/{image}.png", "../*", "../no/{image}"]
)
def test_the_servers_roots_hold_for_patterns(tmp_path, clean, pattern):
    root = tmp_path / "clean/gt"
    with pytest.raises(InputError, match="outside the folders"):
        api.find_layout(api.make_recipe(gt=root, preds=f"{root}/{pattern}"), Roots((root,)))


@pytest.mark.parametrize("ending", ["{group}/*", "{group}/00*"])
def test_a_last_star_may_stand_for_the_files(tmp_path, clean, ending):
    tree = tmp_path / "clean"
    run = evaluator.evaluate(gt=f"{tree}/gt/{{dataset}}/{ending}", preds=f"{tree}/pred/{{method}}/{{dataset}}/{ending}")
    assert_same_scores(run, clean)


def test_a_star_where_a_field_should_be_is_named(tmp_path):
    write_benchmark(tmp_path, datasets=("One", "Two"))
    with pytest.raises(InputError, match=r"gt/One/0001.png.* Put \{dataset\} or \{group\} in place of \*"):
        evaluator.evaluate(gt=tmp_path / "gt/*/*.png", preds=tmp_path / "pred/{method}/{dataset}/{image}.png")
