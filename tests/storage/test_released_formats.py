"""What users stored with a release opens whole. Each fixture was written by the release of its format."""

import json
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import evaluator
from evaluator import workspace
from evaluator.storage import board_files, boards, store
from tests.support import ROOT, assert_same_scores

FIXTURES = ROOT / "tests" / "fixtures"


def unpack_workspace(format_number, home):
    """The runs, by their names."""
    with zipfile.ZipFile(FIXTURES / f"format-{format_number}-workspace.zip") as archive:
        archive.extractall(home)
    return {info.name: info for info in store.list_runs()}


@pytest.mark.parametrize("name", ["format-1", "format-1.maskboard"])
def test_a_stored_run_of_format_1_opens_whole(name):
    run = evaluator.load_run(FIXTURES / name)
    expected = pd.read_csv(FIXTURES / "format-1-summary.csv")
    pd.testing.assert_frame_equal(run.summary(metrics=list(expected.columns[4:])), expected, rtol=0, atol=1e-12)
    assert [(problem.kind, problem.path) for problem in run.problems] == [("missing", "pred/B/One/car/0002.png")]
    assert run.per_image(method="A", subset="starred:yes").image.tolist() == ["bear/0001"]
    assert run.per_image(method="A", subset="light:dark").image.tolist() == ["car/0001"]


@pytest.mark.parametrize("name", ["format-2", "format-2.maskboard"])
def test_a_stored_run_of_format_2_opens_whole(name):
    run = evaluator.load_run(FIXTURES / name)
    expected = pd.read_csv(FIXTURES / "format-2-summary.csv")
    pd.testing.assert_frame_equal(run.summary(metrics=list(expected.columns[4:])), expected, rtol=0, atol=1e-12)
    assert [(problem.kind, problem.path) for problem in run.problems] == [("missing", "pred/B/One/car/0002.png")]
    assert run.per_image(method="A", subset=["starred:yes", "light:dark"]).image.tolist() == ["bear/0001"]
    assert run.ours == "B"


def test_format_1_keeps_its_recipe_name_and_note(home):
    shutil.copytree(FIXTURES / "format-1", home / "runs" / "old")
    (info,) = store.list_runs()
    assert (info.state, info.name, info.notes.text) == ("complete", "Format 1", "A note.")
    assert [source.path for source in info.manifest.recipe.sources] == ["/data/tree"]


def test_an_interrupted_run_of_format_1_resumes_with_its_settings(home, cli):
    info = unpack_workspace(1, home)["Cut short"]
    manifest = home / "runs" / info.id / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"/data/sample_data"', json.dumps(str(workspace.SAMPLE_DATA))))
    assert (info.state, info.manifest.format) == ("interrupted", 1)

    assert cli("resume", info.id)[0] == 0
    resumed = evaluator.load_run(info.id)
    assert "hce" in resumed.summary()
    afresh = evaluator.evaluate(workspace.SAMPLE_DATA, metrics="hce", stretch=False, resize="nearest")
    assert_same_scores(resumed, afresh)


def test_a_preset_of_format_1_keeps_its_columns_and_view(home, sample):
    unpack_workspace(1, home)
    expected = sample.summary(metrics="s,f_max,dice_bin", beta2=1, threshold=0.4, empty="skip")
    pd.testing.assert_frame_equal(sample.summary(preset="mine"), expected)


def pooled_before_the_stretch(run_folder):
    """Format 2 printed these two of stretched maps. Each record has the range that undoes the stretch."""
    last_step = max(run_folder.glob("commits/*"), key=lambda commit: commit.name.split("-")[1])
    records = pd.read_parquet(last_step / "counts-0.parquet")
    counts = np.concatenate([np.frombuffer(levels, np.int32) for levels in records.levels])
    levels = np.tile(np.arange(256), 2)
    values = [low + np.ceil(levels * (high - low) / 255) for low, high in zip(records.low, records.high, strict=True)]
    truth = np.tile(np.repeat([0, 1], 256), len(records))
    pixels = {"y_true": truth, "y_score": np.concatenate(values), "sample_weight": counts}
    return {"auc_pooled": roc_auc_score(**pixels), "ap_pooled": average_precision_score(**pixels)}


@pytest.mark.parametrize("name", ["seeds", "sheet", "classes", "objects", "recorded"])
def test_each_kind_of_run_of_format_2_keeps_its_scores(home, name):
    run = evaluator.load_run(unpack_workspace(2, home)[name].id)
    expected = pd.read_csv(home / "expected" / f"{name}.csv")
    if name == "recorded":
        expected = expected.assign(**pooled_before_the_stretch(home / "runs" / run.id))
    pd.testing.assert_frame_equal(run.summary()[expected.columns], expected, check_dtype=False, rtol=0, atol=1e-12)


def test_format_2_keeps_its_sheet_steps_class_names_and_recorded_maps(home, cli):
    runs = unpack_workspace(2, home)
    cli("export", runs["sheet"].id, "--metrics", "s", "--out", home / "table.md")
    table = (home / "table.md").read_text("utf-8")
    assert all(text in table for text in ("Alpha", "12.5", "Paper", "0.910"))
    assert evaluator.load_run(runs["seeds"].id).progress().step.unique().tolist() == [1, 2]
    assert set(evaluator.load_run(runs["classes"].id).per_class().name) == {"ground", "pond", "tree", "house"}
    recorded = evaluator.load_run(runs["recorded"].id)
    assert recorded.progress().step.unique().tolist() == [0, 1]
    recorded.export(home / "pictures.png", figure="qualitative")
    assert (home / "pictures.png").stat().st_size


def assert_summary_is(run, csv):
    expected = pd.read_csv(csv)
    pd.testing.assert_frame_equal(run.summary()[expected.columns], expected, check_dtype=False, rtol=0, atol=1e-12)


@pytest.mark.parametrize("name", ["binary", "classes", "objects", "recorded", "volumes", "instances", "anomaly"])
def test_each_kind_of_run_of_format_3_keeps_its_scores(home, name):
    assert_summary_is(evaluator.load_run(unpack_workspace(3, home)[name].id), home / "expected" / f"{name}.csv")


def test_a_board_of_format_3_keeps_its_scores_its_link_and_what_was_replaced(home):
    unpack_workspace(3, home)
    assert_summary_is(evaluator.load_run("board:lab"), home / "expected" / "board.csv")
    board = board_files.read("lab")
    assert board.guest_token == "fixture"
    (replaced,) = board.in_state("replaced")
    boards.restore("lab", replaced.id, "")
    assert_summary_is(evaluator.load_run("board:lab"), home / "expected" / "restored.csv")


def test_earlier_formats_keep_the_defaults_that_they_were_scored_with(home):
    runs = unpack_workspace(2, home)
    assert evaluator.load_run(runs["recorded"].id).settings["stretch_floats"]
    assert not evaluator.load_run(runs["objects"].id).settings["late_objects"]
