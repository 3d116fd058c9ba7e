"""Real masks and predictions against the references' and the papers' scores."""

import json
import shutil

import pytest

import evaluator
from tests.support import kinds


def assert_matches(printed, expected):
    rows = {row["method"]: row for row in json.loads(printed)["results"]}
    assert set(rows) == {row["method"] for row in expected}
    for wanted in expected:
        row = rows[wanted["method"]]
        for name in {"dataset", "n", "n_expected"} & set(wanted):
            assert row[name] == wanted[name]
        assert {key: row["metrics"][key] for key in wanted["metrics"]} == pytest.approx(
            wanted["metrics"], abs=1e-9, rel=0
        )


def expected(real_data, name):
    return json.loads((real_data / "expected" / f"{name}.json").read_text())


@pytest.mark.parametrize("name", ["sod300", "cod3", "dis22", "vps17", "vps17-groups-trimmed"])
def test_every_key_matches(cli, real_data, name):
    flags = ["--average", "groups", "--trim", "1,1"] if "trimmed" in name else []
    status, printed, _ = cli("evaluate", real_data / name.split("-")[0], "--format", "json", *flags)
    assert status == 0
    assert_matches(printed, expected(real_data, name)["results"])


def test_boundary_scores_match(cli, real_data):
    rows, data = expected(real_data, "sod300-boundary")["results"], real_data / "sod300"
    preds = [f"--pred={data / 'pred' / row['method']}" for row in rows]
    assert_matches(
        cli(
            "evaluate",
            "--gt",
            data / "gt",
            *preds,
            "--metrics",
            ",".join(rows[0]["metrics"]),
            "--format=json",
        )[1],
        rows,
    )


@pytest.mark.parametrize("as_zip", [False, True], ids=["folder", "zip"])
@pytest.mark.parametrize("name", ["RBD", "S-measure", "SalBenchmark", "Fu-TransHNet", "BinSegEval", "jiwei0921"])
def test_wild_trees_need_no_flags(cli, real_data, tmp_path, name, as_zip):
    tree = real_data / "wild" / name
    source = shutil.make_archive(tmp_path / name, "zip", tree) if as_zip else tree
    assert_matches(cli("evaluate", source, "--format", "json")[1], expected(real_data, "wild")[name])


def test_published_matlab_figures(real_data):
    run = evaluator.evaluate(real_data / "sod300")
    table = run.summary().set_index("method")[["s", "mae", "f_adp", "f_max_pr", "iou_max"]]
    assert table.loc["Amulet"].tolist() == pytest.approx([0.757920, 0.140742, 0.754681, 0.806060, 0.641518], abs=5e-7)
    assert table.loc["DSS"].tolist() == pytest.approx([0.751368, 0.121322, 0.794789, 0.843922, 0.655710], abs=5e-7)
    assert table.loc["PiCANet"].tolist() == pytest.approx([0.790477, 0.102085, 0.790558, 0.853421, 0.700451], abs=5e-7)
    assert run.explain("DSS", "SOD", "f_max", ".844").key[0] == "f_max_pr"
    assert run.explain("DSS", "SOD", "f_mean", ".795").key[0] == "f_adp"
    sinet = evaluator.evaluate(real_data / "cod3").summary(method="2020-CVPR-SINet", metrics="s,wf,mae,e_adp,e_max")
    assert sinet.iloc[0, 4:].tolist() == pytest.approx([0.960172, 0.955503, 0.023308, 0.983085, 0.984649], abs=5e-7)
    cosnet = evaluator.evaluate(real_data / "vps17", preset="video").summary(metrics="s,wf,e_mean,f_max,dice_max")
    assert cosnet.iloc[0, 4:].tolist() == pytest.approx([0.642, 0.341, 0.528, 0.561, 0.516], abs=1e-3)


def test_a_method_with_two_candidates_for_each_image(real_data):
    run = evaluator.evaluate(real_data / "sod300", real_data / "wild/Newbsca")
    scores = run.summary().set_index("method")
    assert scores.loc["Newbsca"].equals(scores.loc["Newrbd"].rename("Newbsca"))
    assert kinds(run) == ["copy"] * 2 + ["duplicate"] * 300
    assert all(problem.path.endswith("_BSCA.png") for problem in run.problems if problem.kind == "duplicate")


def test_drive_is_scored_against_the_vessels_with_no_flags(cli, real_data):
    status, printed, _ = cli("evaluate", real_data / "drive20", "--strict", "--format", "json")
    (row,) = json.loads(printed)["results"]
    assert (status, row["n"]) == (0, 20)
    assert row["metrics"]["dice_bin"] == pytest.approx(0.788, abs=5e-4)


def test_davis_has_one_row_for_each_method(real_data):
    run = evaluator.evaluate(real_data / "davis4", preset="davis")
    assert len(run.summary()) == len(run.methods) == 2


FAULTS = {
    "train-and-val": 1, "same-names-in-splits": 1, "methods-named-like-photos": 10, "dataset-named-thermal": 3,
    "dataset-named-seg": 2, "binary-maps": 2, "grey-photos": 1, "helper-folders": 1, "masks-per-method": 2,
    "second-mask": 1, "splits-above-clips": 6, "two-trees": 2, "half-empty": 1, "tiff-forms": 4, "pgm-masks": 1,
}  # fmt: skip


@pytest.mark.parametrize("name", FAULTS)
def test_a_misleading_tree_has_its_whole_rows_and_no_others(real_data, name):
    table = evaluator.evaluate(real_data.parent / "faults" / f"{name}.zip").summary()
    assert (table.n == table.n_expected).sum() == (table.n > 0).sum() == FAULTS[name]


@pytest.mark.parametrize("name", ["sod300-errors", "irstd70"])
def test_errors_and_objects_match(cli, real_data, name):
    rows, data = expected(real_data, name)["results"], real_data / name.split("-")[0]
    sources = (
        [data] if name == "irstd70" else ["--gt", data / "gt", *(f"--pred={data}/pred/{row['method']}" for row in rows)]
    )
    assert_matches(cli("evaluate", *sources, "--metrics", ",".join(rows[0]["metrics"]), "--format=json")[1], rows)


@pytest.mark.parametrize("name", ["grape91", "voc10", "colour20"])
def test_classes_match(cli, real_data, name):
    flags = {"voc10": ["--ignore-value", 255], "colour20": ["--classes", real_data / "colour20/class_dict.csv"]}
    printed = cli("evaluate", real_data / name, "--task", "classes", "--format=json", *flags.get(name, []))[1]
    for result, wanted in zip(json.loads(printed)["results"], expected(real_data, name)["results"], strict=True):
        assert result["n"] == wanted["n"]
        assert {key: result["metrics"][key] for key in wanted["metrics"]} == pytest.approx(wanted["metrics"], abs=1e-9)
        assert {one["name"]: one["iou"] for one in result["classes"]} == pytest.approx(wanted["iou_by_class"], abs=1e-9)


def test_checkpoints_of_classes_match(real_data):
    folder = real_data / "colour20" / "checkpoints" / "{step}"
    run = evaluator.evaluate(gt=folder / "{image}_gt.png", preds=folder / "{image}_pred.png", preset="semantic")
    wanted = [row["metrics"]["class_iou"] for row in expected(real_data, "colour20")["results"]]
    assert run.progress().step.tolist() == [40, 41, 42]
    assert run.progress().class_iou.tolist() == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize(("name", "preset"), [("objects", "davis2017"), ("matched", "davis2017-unsupervised")])
def test_objects_in_video_match(cli, real_data, name, preset):
    (row,), data = expected(real_data, f"davis4-{name}")["results"], real_data / "davis4"
    sources = [f"--gt=DAVIS={data}/DAVIS/Annotations/480p", f"--pred={data}/results/{row['method']}"]
    assert_matches(cli("evaluate", *sources, "--preset", preset, "--format=json")[1], [row])


def test_vessels_match_inside_the_field_of_view(cli, real_data):
    data = real_data / "drive20"
    printed = cli("evaluate", data, "--region", data / "DRIVE/test/mask", "--preset=vessel", "--format=json")[1]
    assert_matches(printed, expected(real_data, "drive20")["results"])


@pytest.mark.parametrize("name", ["cityscapes5", "voc10", "grape91", "colour20"])
def test_classes_are_recognised_without_any_option(real_data, name):
    rows = expected(real_data, name)["results"]
    scores = evaluator.evaluate(real_data / name).summary().class_iou
    assert scores.tolist() == pytest.approx([row["metrics"]["class_iou"] for row in rows], abs=1e-9)
