"""Trees whose names mislead, or that hold more than masks and predictions."""

import re
import shlex

import pytest

import evaluator
from evaluator.storage import store
from tests.inputs.layout.trees import Tree, build, dice_of
from tests.support import kinds, write, zipped

SURE = {
    "a field of view called mask": """
        Eye/test/mask/{x}_test_mask.png disc
        Eye/test/1st_manual/{x}_manual1.png mask
        Eye/test/images/{x}_test.png photo
        Eye/training/1st_manual/9{x}_manual1.png mask train
        results/Net/{x}_test.png soft -> Eye/test:Net""",
    "splits in the folders' names": """
        data/train_masks/{n}.png mask train
        data/train_images/{n}.png photo train
        data/val_masks/{n}.png mask
        data/val_images/{n}.png photo
        saved_images/pred_{n}.png soft -> val:saved_images""",
    "the same names in each split": """
        data/train/masks/{n}.png mask train
        data/test/masks/{n}.png mask test
        data/val/masks/{n}.png mask val
        results/A/{n}.png soft val -> val:A
        results/B/{n}.png binary val -> val:B""",
    "splits of several datasets": """
        One/train/gt/{n}.png mask a
        One/test/gt/{n}.png mask b
        Two/train/gt/{n}.png mask c
        Two/test/gt/{n}.png mask d
        out/Net/One/{n}.png soft b -> One:Net
        out/Net/Two/{n}.png soft d -> Two:Net""",
    "a split before the dataset": """
        One/test/gt/{n}.png mask a
        Two/test/gt/{n}.png mask b
        out/test/Net/One/{n}.png soft a -> One:Net
        out/test/Net/Two/{n}.png soft b -> Two:Net""",
    "splits below the masks' folder": """
        labels/train/{n}.png mask train
        labels/val/{n}.png mask
        images/train/{n}.png photo train
        images/val/{n}.png photo
        out/Net/{n}.png soft -> val:Net""",
    "splits are not averaged": """
        gt/D/val/{n}.png mask val
        gt/D/test/{n}.png mask test
        pred/Net/D/val/{n}.png soft val -> D/val:Net
        pred/Net/D/test/{n}.png soft test -> D/test:Net""",
    "datasets that only the pixels tell apart": """
        gt/One/{n}.png mask a
        gt/Two/{n}.png mask b
        Net/{n}.png soft b -> Two:Net""",
    "methods named like photos": """
        gt/{n}.png mask
        UNet_RGB/{n}.png soft -> tree:UNet_RGB
        SAM_raw/{n}.png binary -> tree:SAM_raw
        Net-edge/{n}.png soft -> tree:Net-edge
        val_images/{n}.png grey""",
    "a dataset named thermal, above": """
        set/thermal/park/groundtruth/gt{x}.png mask a
        set/thermal/park/input/in{x}.png photo a
        set/shadow/pier/groundtruth/gt{x}.png mask b
        Net/thermal/park/{x}.png soft a -> thermal:Net
        Net/shadow/pier/{x}.png soft b -> shadow:Net""",
    "datasets named depth and rgb, below": """
        gt/depth/{w}.png mask a
        gt/rgb/{w}.png mask b
        pred/Net/depth/{w}.png soft a -> depth:Net
        pred/Net/rgb/{w}.png soft b -> rgb:Net""",
    "a dataset whose name ends in SEG": """
        Kvasir-SEG/masks/{w}.png mask a
        Clinic/masks/{w}.png mask b
        results/Net/Kvasir-SEG/{w}.png soft a -> Kvasir-SEG:Net
        results/Net/Clinic/{w}.png soft b -> Clinic:Net""",
    "binary maps": """
        Shadow-Set/ShadowImages/{w}.jpg photo
        Shadow-Set/ShadowMasks/{w}.png mask
        A/{w}.png binary -> Shadow-Set:A
        B/{w}.png binary -> Shadow-Set:B""",
    "grey photos": """
        imagesTs/case_{x}_0000.png grey
        labelsTs/case_{x}.png mask
        predictionsTs/case_{x}.png binary -> tree:predictionsTs""",
    "grey photos without a word": """
        Liver/ct/{n}.png grey
        Liver/gt/{n}.png mask
        results/Net/{n}.png soft -> Liver:Net""",
    "grey photos among the masks and the maps": """
        all/{n}.png grey
        all/{n}_gt.png mask
        all/{n}_pred.png soft -> tree:pred""",
    "helper folders": """
        data/Fine/gt/{n}.png mask
        data/Fine/mask/{n}.png mask
        data/Fine/ske/{n}.png edge
        data/Fine/unknown/{n}.png trimap
        data/Fine/depth/{n}.png grey
        preds/Net/Fine/{n}.png soft -> Fine:Net""",
    "masks kept with each method": """
        A/gt/{n}.png mask
        A/pred/{n}.png soft -> tree:A
        B/gt/{n}.png mask
        B/pred/{n}.png soft -> tree:B""",
    "masks kept with each method and dataset": """
        A/One/{w}_gt.png mask a
        A/One/{w}_pred.png soft a -> One:A
        A/Two/{w}_gt.png mask b
        A/Two/{w}_pred.png soft b -> Two:A
        B/One/{w}_gt.png mask a
        B/One/{w}_pred.png soft a -> One:B""",
    "two datasets with equal masks": """
        clean/gt/{w}.png mask
        clean/Net/{w}.png soft -> clean:Net
        fog/gt/{w}.png mask
        fog/Net/{w}.png soft -> fog:Net""",
    "splits above clips": """
        S/Easy/Seen/GT/c1/{x}.png mask a
        S/Easy/Seen/GT/c2/{x}.png mask b
        S/Easy/Unseen/GT/c3/{x}.png mask c
        S/Hard/Seen/GT/c4/{x}.png mask d
        Pred/A/Easy/Seen/c1/{x}.png soft a -> Easy/Seen:A
        Pred/A/Easy/Seen/c2/{x}.png soft b -> Easy/Seen:A
        Pred/A/Easy/Unseen/c3/{x}.png soft c -> Easy/Unseen:A
        Pred/A/Hard/Seen/c4/{x}.png soft d -> Hard/Seen:A""",
    "two trees with other masks": """
        old/data/Field/GT/{n}.png mask a
        old/data/Field/maps/{n}.png soft a -> Field (old):maps
        GT/Field/{n}.png mask b
        maps/Field/{n}.png soft b -> Field (GT):maps""",
    "a dataset with a version and splits": """
        Hidden-v3/Test/GT_Object/{w}.png mask
        Hidden-v3/Test/GT_Edge/{w}.png edge
        Hidden-v3/Test/Image/{w}.jpg photo
        Hidden-v3/Train/GT_Object/t{w}.png mask train
        res/Net/Hidden/{w}.png soft -> Hidden:Net""",
    "a method's side outputs": """
        gt/{n}.png mask
        results/A/pred/{n}.png soft -> tree:A
        results/A/input/{n}.png grey
        results/A/edge/{n}.png edge""",
    "maps saved as images": """
        gt/{n}.png mask
        results/B/images/{n}.png soft -> tree:B""",
    "a second rater": """
        gt/{n}.png mask
        rater2/{n}.png observer
        UNet/{n}.png soft -> tree:UNet""",
    "no word in any language": """
        真值/{n}.jpg mask
        预测/{n}.png soft -> tree:预测""",
    "masks without a word beside a field of view": """
        Eye/mask/{n}.png disc
        Eye/vessels/{n}.png mask
        results/Net/{n}.png soft -> Eye:Net""",
}
DOUBTED_METHODS = {
    "splits without a word": """
        训练标注/{n}.png mask train
        验证标注/{n}.png mask
        预测/{n}.png soft -> tree:预测""",
    "a method called depth": """
        gt/{n}.png mask
        depth/{n}.png soft -> tree:depth
        fused/{n}.png soft -> tree:fused""",
}
RIVALS = {
    "two observers' folders": """
        Eye/1st_manual/{x}_manual1.png mask
        Eye/2nd_manual/{x}_manual2.png observer
        results/Net/{x}_test.png soft -> Eye:Net""",
    "two observers, and results that name the dataset": """
        Eye/1st_manual/{x}_manual1.png mask
        Eye/2nd_manual/{x}_manual2.png observer
        results/Net/Eye/{x}_test.png soft -> Eye:Net""",
    "two observers' affixes": """
        Eye/Image_{x}L.jpg photo
        Eye/Image_{x}L_1stHO.png mask
        Eye/Image_{x}L_2ndHO.png observer
        results/Net/Image_{x}L.png soft -> Eye:Net""",
    "gt beside mask": """
        Eye/gt/{n}.png mask
        Eye/mask/{n}.png observer
        results/Net/Eye/{n}.png soft -> Eye:Net""",
}


def doubts(run):
    return [problem for problem in run.problems if problem.kind not in ("left_out", "clips", "graded")]


@pytest.mark.parametrize("as_zip", [False, True], ids=["folder", "zip"])
@pytest.mark.parametrize("name", SURE)
def test_the_table_is_right(tmp_path, name, as_zip):
    tree = tmp_path / "tree"
    expected = build(tree, SURE[name])
    run = evaluator.evaluate(zipped(tree, tmp_path / "tree.zip") if as_zip else tree)
    assert dice_of(run) == pytest.approx(expected, abs=0.01 if "language" in name else 1e-12)
    assert doubts(run) == []


def question_of(source):
    with pytest.raises(evaluator.AmbiguousInput) as raised:
        evaluator.evaluate(source)
    return raised.value


@pytest.mark.parametrize("name", DOUBTED_METHODS)
def test_a_method_that_may_be_none_is_asked_about(tmp_path, name):
    expected = build(tmp_path / "tree", DOUBTED_METHODS[name])
    likeliest, other = (
        evaluator.evaluate(tmp_path / "tree", **choice) for choice in question_of(tmp_path / "tree").choices
    )
    assert dice_of(likeliest) == pytest.approx(expected)
    assert set(other.methods) ^ set(likeliest.methods) == {"depth" if "depth" in name else "训练标注"}


@pytest.mark.parametrize("name", RIVALS)
def test_rival_masks_are_asked_about_and_each_command_decides_it(tmp_path, cli, name):
    expected = build(tmp_path / "tree", RIVALS[name])
    status, out, error = cli("evaluate", tmp_path / "tree")
    assert (status, out, store.list_runs()) == (2, "", [])
    scores = []
    for command in re.findall(r"^ +maskboard (.*)$", error, re.MULTILINE):
        assert cli(*shlex.split(command), "--strict")[0] == 0
        scores.append(dice_of(evaluator.load_run("latest")))
    first, second = scores
    assert first == pytest.approx(expected)
    assert second["Eye:Net"] < expected["Eye:Net"]


def test_fields_of_view_give_no_table(tmp_path):
    build(tmp_path / "tree", "mask/{n}.png disc\npredictions/{n}.png soft")
    with pytest.raises(evaluator.MaskboardError, match=r"mask/\* .* fields of view.* `region`"):
        evaluator.evaluate(tmp_path / "tree")


@pytest.mark.parametrize("name", SURE | DOUBTED_METHODS | RIVALS)
def test_the_patterns_that_check_prints_give_the_same_table(tmp_path, cli, name):
    right = build(tmp_path / "tree", (SURE | DOUBTED_METHODS | RIVALS)[name])
    expected = dice_of(evaluator.evaluate(tmp_path / "tree")) if name in SURE else pytest.approx(right)
    printed = cli("check", tmp_path / "tree")[1]
    flags = shlex.split(" ".join(re.findall(r"^  (--.*?)(?: \\)?$", printed, re.MULTILINE)))
    assert cli("evaluate", *flags, "--strict")[0] == 0, printed
    assert dice_of(evaluator.load_run("latest")) == expected


def test_what_the_user_names_is_taken_whole(tmp_path):
    expected = build(
        tmp_path,
        """
        sets/Kvasir-SEG/{w}.png mask a
        sets/thermal/{w}.png mask b
        sets/Clinic/{w}.png mask c
        maps/depth/Kvasir-SEG/{w}.png soft a -> Kvasir-SEG:depth
        maps/depth/thermal/{w}.png soft b -> thermal:depth
        maps/RGB/Clinic/{w}.png soft c -> Clinic:RGB""",
    )
    run = evaluator.evaluate(gt=tmp_path / "sets", preds=tmp_path / "maps")
    assert (dice_of(run), run.problems) == (pytest.approx(expected), [])


@pytest.mark.parametrize("with_flags", [False, True])
def test_a_second_mask_is_reported(tmp_path, with_flags):
    tree = Tree(tmp_path).add("scans/{n}.png", "grey").add("scans/{n}_mask.png").add("pred/{n}.png", "soft")
    write(tmp_path / "scans/2_mask_1.png", (tmp_path / "scans/1_mask.png").read_bytes())
    flags = {"gt": tmp_path / "scans", "preds": tmp_path / "pred"}
    run = evaluator.evaluate(**flags) if with_flags else evaluator.evaluate(tmp_path)
    assert dice_of(run) == pytest.approx({"scans:pred": tree.dice("pred/{n}.png")})
    assert [(problem.kind, problem.path) for problem in run.problems] == [("duplicate", "scans/*_mask_1")]


def test_archives_that_each_bring_the_same_masks_are_methods(tmp_path):
    expected = build(
        tmp_path, "A/gt/{n}.png\nA/pred/{n}.png soft test -> A\nB/gt/{n}.png\nB/pred/{n}.png soft test -> B"
    )
    run = evaluator.evaluate(*(zipped(tmp_path / name, tmp_path / f"{name}.zip") for name in "AB"))
    assert len(run.datasets) == 1
    assert run.summary().set_index("method").dice_bin.to_dict() == pytest.approx(expected)


CLIPS = """
    DAVIS/Annotations/480p/bear/{x}.png mask a
    DAVIS/Annotations/480p/car/{x}.png mask b
    results/Net/bear/{x}.png soft a -> DAVIS:Net
    results/Net/car/{x}.png soft b -> DAVIS:Net"""


def test_clips_become_groups_when_groups_are_asked_for(tmp_path):
    expected = build(tmp_path, CLIPS)
    apart = evaluator.evaluate(tmp_path)
    assert (apart.datasets, kinds(apart)) == (("bear", "car"), ["clips"])
    assert dice_of(evaluator.evaluate(tmp_path, average="groups")) == pytest.approx(expected)
    assert evaluator.evaluate(tmp_path, preset="video").summary().n.tolist() == [8]
    named = evaluator.evaluate(gt={"DAVIS": tmp_path / "DAVIS"}, preds=tmp_path / "results")
    assert (dice_of(named), named.problems) == (pytest.approx(expected), [])


def test_clips_that_no_method_has_are_left_out_with_a_warning(tmp_path):
    expected = build(tmp_path, CLIPS + "\nDAVIS/Annotations/480p/dog/{x}.png mask c")
    run = evaluator.evaluate(tmp_path, average="groups")
    assert dice_of(run) == pytest.approx(expected)
    (guess,) = doubts(run)
    assert "1 clip beside it, so DAVIS lacks them: dog" in guess.message


def test_evaluate_prints_the_layout(tmp_path, cli):
    build(tmp_path, SURE["helper folders"] + "\npreds/Other/Fine/{n}.png binary")
    lines = [" ".join(line.split()) for line in cli("evaluate", tmp_path)[2].splitlines()]
    assert "Masks: data/Fine/gt/* Fine (6 files)" in lines
    assert "Methods: preds/{method}/Fine/* Net, Other (12 files)" in lines
    assert "Left out: data/Fine/ske/* 6 files" in lines


def test_a_shared_run_keeps_its_guess_but_no_path(tmp_path):
    build(tmp_path, "gt/{n}.png mask train\nmaps/{n}.png soft")
    evaluator.evaluate(gt=tmp_path / "gt", preds=tmp_path / "maps").export(tmp_path / "a.maskboard")
    (guess,) = doubts(evaluator.load_run(tmp_path / "a.maskboard"))
    assert "may be of another split" in guess.message and str(tmp_path) not in guess.text
