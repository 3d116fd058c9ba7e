"""Seeds and checkpoints, against each submission scored on its own."""

import json
import shlex
import shutil
import statistics
import zipfile

import numpy as np
import pytest
from PIL import Image

import evaluator
from evaluator.errors import InputError
from tests.support import SAMPLES, kinds, numbers, write_benchmark

PATTERN = "runs/{method}/seed_{seed}/epoch_{step}/{dataset}/{image}.png"


@pytest.fixture
def tree(tmp_path):
    zipfile.ZipFile(SAMPLES / "training.zip").extractall(tmp_path / "tree")
    return tmp_path / "tree"


def joined(tree, **options):
    return evaluator.evaluate(gt=tree / "masks", preds=str(tree / PATTERN), **options)


def dice_curve(tree, seed, step, dataset):
    """Plain's mean Dice at each level, in NumPy. The maps span 0..255 in steps of 17, or are stretched to."""
    curves = []
    for path in sorted((tree / "masks" / dataset).iterdir()):
        mask = np.asarray(Image.open(path)) > 128
        x = np.asarray(Image.open(tree / f"runs/Plain/seed_{seed}/epoch_{step}" / dataset / path.name)) / 255
        levels = ((x - x.min()) / (x.max() - x.min()) * 255).astype(int)
        kept = levels >= np.arange(256)[:, None, None]
        curves.append(2 * (kept & mask).sum(axis=(1, 2)) / (kept.sum(axis=(1, 2)) + mask.sum()))
    return np.mean(curves, axis=0)


def test_a_row_is_the_mean_and_deviation_of_its_seeds_at_the_last_step(tree):
    apart = evaluator.evaluate(tree).summary(dataset="test").set_index("method")
    seeds = apart.loc[[f"Plain/seed_{seed}/epoch_6" for seed in range(3)]]
    run = joined(tree)
    row = run.summary(dataset="test", method="Plain").iloc[0]
    assert (run.methods, row.seeds, row.step, row.n, kinds(run)) == (("Augmented", "Plain"), 3, 6, 12, [])
    for key in ("s", "f_max", "iou_pooled", "f_max_pr"):
        assert row[key] == pytest.approx(statistics.mean(seeds[key]), abs=1e-12)
        assert row[f"{key}_sd"] == pytest.approx(statistics.stdev(seeds[key]), abs=1e-12)
    assert run.per_image(dataset="test", method="Plain").f_max.mean() == pytest.approx(row.f_max, abs=1e-12)
    progress = run.progress(dataset="test", method="Plain", seed="1")
    assert progress.s.tolist() == [apart.s[f"Plain/seed_1/epoch_{step}"] for step in range(1, 7)]


def test_the_step_and_then_the_threshold_are_chosen_on_one_dataset_and_hold_on_all(tree, cli):
    steps = [
        1 + int(np.argmax([dice_curve(tree, seed, step, "val")[128] for step in range(1, 7)])) for seed in range(3)
    ]
    levels = [int(np.argmax(dice_curve(tree, seed, step, "val"))) for seed, step in enumerate(steps)]
    on_test = [dice_curve(tree, seed, steps[seed], "test")[levels[seed]] for seed in range(3)]
    flags = ["--select", "val:dice_bin", "--threshold-from", "VAL:dice", "--format", "json"]
    _, out, _ = cli("evaluate", "--gt", tree / "masks", "--pred", tree / PATTERN, *flags)
    test, val = (result for result in json.loads(out)["results"] if result["method"] == "Plain")
    assert test["metrics"]["dice_bin"] == pytest.approx(np.mean(on_test), abs=1e-12)
    assert test["sd"]["dice_bin"] == pytest.approx(np.std(on_test, ddof=1), abs=1e-12)
    assert (test["seeds"], {test["step"]}, list(test["levels"].values())) == (3, set(steps), levels)
    assert steps[0] < 6 and val["tuned"] and "tuned" not in test


def test_a_slice_does_not_change_what_is_chosen(tree):
    run = joined(tree, select="val:dice_bin", threshold_from="val:dice")
    whole, sliced = (run.summary(metrics="dice_bin", subset=subset) for subset in ((), "size:small"))
    assert whole.levels.tolist() == sliced.levels.tolist() and (sliced.n < whole.n).all()


def test_an_incomplete_checkpoint_is_not_selected(tree):
    best = joined(tree).summary(select="val:s", method="Plain", seed="0").step[0]
    per_image = joined(tree).per_image(metrics="s", dataset="val", method="Plain", seed="0", step=best)
    for image in per_image.nsmallest(6, "s").image:
        (tree / f"runs/Plain/seed_0/epoch_{best}/val/{image}.png").unlink()
    assert joined(tree).summary(select="val:s", method="Plain", seed="0").step[0] != best


@pytest.mark.parametrize("extension", ["tex", "md", "html"])
def test_captions_state_the_seeds_and_both_choices(tree, tmp_path, extension):
    path = tmp_path / f"table.{extension}"
    joined(tree).export(path, metrics="dice_bin", select="val:s", threshold_from="val:iou")
    text = path.read_text("utf-8")
    for words in ("SD over 3 seeds", "best step by s on val", "best for iou on val", "Selected steps", "Tuned"):
        assert words in text
    assert text.count("±") + text.count(r"\pm") >= 4


def test_a_seed_that_lacks_images_or_a_dataset_is_flagged(tree, cli):
    (tree / "runs/Plain/seed_1/epoch_6/val/val_03.png").unlink()
    for folder in tree.glob("runs/Augmented/seed_2/*/test"):
        shutil.rmtree(folder)
    status, out, err = cli("evaluate", "--gt", tree / "masks", "--pred", tree / PATTERN, "--strict")
    assert status == 1 and "Augmented: Seed 2 has no predictions for test" in err
    assert "Plain on val: 11/12 images, not ranked" in out and "Augmented on test lacks the seed 2" in out


@pytest.mark.parametrize(("folder", "pattern"), [("fold{0}", "fold{seed}"), ("f{0}/e1{0}", "f{seed}/e{step}")])
def test_folds_that_cover_different_images_are_one_method(tmp_path, folder, pattern):
    whole = evaluator.evaluate(write_benchmark(tmp_path, methods=["A"], images=6))
    for index, path in enumerate(sorted((tmp_path / "pred/A/One").iterdir())):
        of_fold = tmp_path / "folds" / folder.format(index % 3)
        of_fold.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, of_fold)
    run = evaluator.evaluate(gt=tmp_path / "gt", preds={"A": tmp_path / "folds" / pattern / "{image}.png"})
    np.testing.assert_array_equal(numbers(run), numbers(whole))
    assert kinds(run) == ["reading"]


@pytest.mark.parametrize("folder", ["my_net_s{}/ckpt-{:0>4}", "my_net_s{}/{}"])
def test_names_with_underscores_and_steps_with_words(tmp_path, folder):
    write_benchmark(tmp_path, methods=[folder.format(seed, step) for seed in (1, 2) for step in (9, 10, "best")])
    run = evaluator.evaluate(gt=tmp_path / "gt", preds=str(tmp_path / "pred/{method}_{seed}/{step}/{dataset}/*"))
    table = run.progress()
    assert list(zip(table.method, table.seed, table.step, strict=True))[:2] == [
        ("my_net", "s1", 9),
        ("my_net", "s1", 10),
    ]
    assert "no_step" in kinds(run) and len(table) == 4


def test_the_command_prints_patterns_that_join_the_folders(tree, cli):
    _, _, err = cli("evaluate", tree)
    flags = shlex.split(next(line for line in err.splitlines() if "To join them" in line).partition("score with")[2])
    assert len(evaluator.load_run("latest").methods) == 36
    cli("evaluate", *flags)
    assert evaluator.load_run("latest").summary().equals(joined(tree).summary())


def test_sharing_and_adding_keep_every_seed_and_step(tree, tmp_path):
    whole = joined(tree)
    whole.export(tmp_path / "plain.maskboard", method="Plain", with_images=True)
    assert evaluator.load_run(tmp_path / "plain.maskboard").progress().equals(whole.progress(method="Plain"))
    shutil.move(tree / "runs/Plain/seed_2", tmp_path / "seed_2")
    later = {"Plain": tmp_path / "seed_{seed}/epoch_{step}/{dataset}/{image}.png"}
    assert evaluator.evaluate(preds=later, add_to=joined(tree).id).progress().equals(whole.progress())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"select": "dice_bin"}, "needs a dataset and a metric"),
        ({"select": "dev:s"}, "no dataset 'dev'. It has test, val"),
        ({"threshold_from": "val:mae"}, "has no curve"),
        ({"step": 7}, "steps go from 1 to 6"),
        ({"seed": "9"}, "It has 0, 1, 2"),
    ],
)
def test_a_choice_that_the_run_cannot_give_is_refused(tree, options, cause):
    with pytest.raises(InputError, match=cause):
        joined(tree, **options)


@pytest.mark.parametrize("name", ["progress.csv", "progress.pdf", "all.xlsx"])
def test_progress_is_exported(tree, tmp_path, name):
    kind = {"progress.csv": {"table": "progress"}, "progress.pdf": {"figure": "progress"}, "all.xlsx": {}}[name]
    joined(tree).export(tmp_path / name, metrics="s", **kind)
    assert name != "progress.csv" or len((tmp_path / name).read_text().splitlines()) == 1 + 2 * 2 * 3 * 6
    assert (tmp_path / name).stat().st_size > 1000


@pytest.mark.parametrize(("name", "options"), [("a.tex", {"against": "Plain"}), ("a.html", {})])
def test_no_export_speaks_of_wilcoxon_where_seeds_are_resampled(tree, tmp_path, name, options):
    joined(tree).export(tmp_path / name, **options)
    text = (tmp_path / name).read_text("utf-8")
    assert "paired bootstrap" in text
    assert text.count("Wilcoxon") == 0


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ({"select": "val:HD95"}, "hd95"),
        ({"select": "val: hd95"}, "hd95"),
        ({"threshold_from": "val:SI_Dice"}, "si_dice_mean"),
        ({"threshold_from": "val:si_dice_max"}, "si_dice_mean"),
    ],
)
def test_the_metric_to_choose_by_is_scored_however_it_is_spelt(tree, options, key):
    assert key in joined(tree, **options).summary().columns
