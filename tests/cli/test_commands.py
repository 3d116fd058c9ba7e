import json
import socket
import subprocess
import sys

import pytest

import evaluator
from evaluator import api
from evaluator.options import View
from evaluator.storage import store
from evaluator.storage.notes import Notes
from evaluator.storage.presets import save_preset
from evaluator.tasks.presets import Preset
from tests.support import AWKWARD_NAMES, encoded, make_mask, write, write_benchmark


@pytest.fixture
def tree(tmp_path):
    return write_benchmark(tmp_path / "tree")


def test_json_is_strict_and_alone_on_stdout(cli, tree):
    for path in tree.glob("pred/B/One/*"):
        path.write_bytes(b"")
    status, out, err = cli("evaluate", tree, "--format", "json", "--metrics", "hd95")
    document = json.loads(out, parse_constant=pytest.fail)
    first, second = document["results"]
    assert status == 0 and evaluator.load_run(document["run"]).settings["stretch"] == document["settings"]["stretch"]
    assert first["metrics"]["s"] == evaluator.load_run(document["run"]).summary().s[0]
    assert {"f_max_pr", "ap", "hd95"} <= set(first["metrics"]) and "assd" not in first["metrics"]
    assert (second["n"], second["n_expected"], second["metrics"]["s"]) == (0, 3, None)
    assert document["problems"][0] == {
        "kind": "unreadable",
        "path": "pred/B/One/0001.png",
        "message": "The file is empty.",
    }
    assert "Unreadable files: 3" in err and "6/6 pairs" in err


def test_exit_statuses(cli, tree, tmp_path):
    assert cli("evaluate", tree, "--strict")[0] == cli("check", tree, "--strict")[0] == 0
    (tree / "pred/A/One/0001.png").unlink()
    assert [cli(command, tree, *flag)[0] for command in ("evaluate", "check") for flag in ([], ["--strict"])] == [
        0,
        1,
        0,
        1,
    ]
    assert "2/3" in cli("evaluate", tree)[1]
    for path in tree.glob("gt/One/*"):
        path.write_bytes(b"")
    assert cli("evaluate", tree)[0] == cli("check", tree)[0] == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["evaluate"], "Give a folder"),
        (["evaluate", "nowhere"], "nowhere: There is no such file"),
        (["evaluate", "{tree}", "--metrics", "sm"], "no metric 'sm'"),
        (["evaluate", "{tree}", "--preset", "x"], "Choose from sod"),
        (["evaluate", "{tree}", "--trim", "9,9"], "No image is left"),
        (["evaluate", "{tree}", "--out", "a.doc"], "names no format"),
        (["evaluate", "{tree}", "--metrics", "context_camouflage"], "--images"),
        (["evaluate", "{tree}", "--format", "xml"], "xml"),
        (["evaluate", "{tree}/gt"], "No predictions were found"),
        (["compare", "nothing", "A", "B"], "no run 'nothing'"),
        (["serve", "--root", "nowhere"], "no such folder"),
    ],
)
def test_bad_usage_gets_a_plain_message(cli, tree, arguments, cause):
    status, out, err = cli(*(argument.format(tree=tree) for argument in arguments))
    assert (status, out) == (2, "") and cause in err


def test_a_busy_port_and_an_unwritable_home(cli, tree, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, err = cli("--port", taken.getsockname()[1])
    assert status == 2 and "is in use" in err
    monkeypatch.setenv("MASKBOARD_HOME", str(tree / "gt/One/0001.png" / "home"))
    for arguments in (["serve"], ["evaluate", tree]):
        status, _, err = cli(*arguments)
        assert status == 2 and "set MASKBOARD_HOME" in err


def test_named_predictions_may_contain_equals_signs(cli, tree):
    (tree / "pred/A").rename(tree / "pred/lr=1")
    _, out, _ = cli(
        "evaluate",
        "--gt",
        tree / "gt",
        "--pred",
        tree / "pred/lr=1",
        f"--pred=k=3={tree / 'pred/B'}",
        "--format=json",
    )
    assert [row["method"] for row in json.loads(out)["results"]] == ["k=3", "lr=1"]


def test_the_table_prints_names_as_typed(cli, tmp_path):
    _, out, _ = cli("evaluate", write_benchmark(tmp_path, methods=[*AWKWARD_NAMES, "[bold]x"]))
    assert all(name in out for name in [*AWKWARD_NAMES, "[bold]x"])


def test_check_groups_problems_and_stores_nothing(cli, tmp_path, home):
    write_benchmark(tmp_path, images=40, methods="A")
    for index, path in enumerate(tmp_path.glob("pred/A/One/*")):
        write(path, encoded(make_mask(index, (20, 24))))
    status, out, _ = cli("check", tmp_path)
    assert status == 0 and "pred/A/One/*" in out and "Resized predictions: 40 (A)" in out
    assert out.count("It is 24 × 20") == 1 and not (home / "runs").exists()


def test_runs_compare_explain_and_export(cli, sample, tmp_path):
    assert sample.id in cli("runs")[1] and "f_max_pr" in cli("metrics")[1]
    rows = json.loads(
        cli("compare", sample.id, "BorderPrior", "CentreRarity", "--metric", "mae", "--format", "json")[1]
    )
    assert rows == sample.compare("BorderPrior", "CentreRarity", "mae").to_dict("records")
    assert list(rows[0])[:10] == [
        "dataset",
        "metric",
        "n",
        "difference",
        "low",
        "high",
        "p_value",
        "wins",
        "ties",
        "losses",
    ]
    assert "held fixed" in cli("compare", "latest", "BorderPrior", "CentreRarity", "--metric", "f_max")[1]
    assert "No variant matches" in cli("explain", sample.id, "BorderPrior", ".01", "--dataset", "Seabed")[1]
    assert (
        cli(
            "export",
            sample.id,
            "--out",
            tmp_path / "t.tex",
            "--rename",
            "BorderPrior=Ours",
            "--subset",
            "size:small",
        )[0]
        == 0
    )
    assert "\nOurs & " in (tmp_path / "t.tex").read_text("utf-8")


@pytest.mark.parametrize(
    ("code", "forbidden"),
    [
        (
            "from evaluator.cli import main\ntry: main(['--help'])\nexcept SystemExit: pass",
            "numpy pandas numba cv2 streamlit scipy pyarrow",
        ),
        ("from evaluator import *", "streamlit plotly matplotlib skimage distributed"),
        ("from evaluator import FmeasureV2", "pandas pyarrow"),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, forbidden):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"import sys\n{code}\nprint(*sys.modules)"], encoding="utf-8"
    )
    assert "evaluator" in loaded.split() and not set(forbidden.split()) & set(loaded.split())


@pytest.mark.parametrize("subset", ["size:tiny", "sise:small", "group:bear", "light:dim"])
def test_a_mistyped_slice_is_refused_before_scoring(cli, tree, tmp_path, subset):
    table = write(tmp_path / "a.csv", b"image,light\n0001,dark\n")
    status, _, err = cli("evaluate", tree, "--attributes", table, "--subset", subset)
    assert status == 2 and "is no slice" in err and "Scoring" not in err
    assert store.list_runs() == []
    assert (
        json.loads(cli("evaluate", tree, "--attributes", table, "--subset=light:dark", "--format=json")[1])["results"][
            0
        ]["n"]
        == 1
    )


def test_compare_and_explain_take_a_preset(cli, tmp_path):
    clips = ("bear", "car")
    run = evaluator.evaluate(write_benchmark(tmp_path, "gt/{d}/{c}/{x}.png", "pred/{m}/{d}/{c}/{x}.png", clips=clips))
    (row,) = json.loads(cli("compare", run.id, "A", "B", "--preset", "video", "--format", "json")[1])
    assert row["n"] == 2
    save_preset("mine", Preset(("f_max",), View(beta2=7)))
    value = f"{run.summary(beta2=7).f_max[0]:.6f}"
    assert "matches max F (f_max, β² = 7)" in cli("explain", run.id, "A", value, "--preset", "mine")[1]


def test_resume_latest_takes_the_newest_stopped_run(cli, tree):
    assert "nothing to resume" in cli("resume", "latest")[2]
    stopped, lock = store.create(api.make_recipe([tree]), Notes())
    lock.release()
    evaluator.evaluate(tree)
    assert cli("resume", "latest")[0] == 0
    assert store.describe(stopped.id).state == "complete"


def test_an_unknown_figure_is_refused_with_the_known_ones(cli, sample, tmp_path):
    status, _, err = cli("export", sample.id, "--out", tmp_path / "a.png", "--figure", "threshold")
    assert status == 2 and "no figure 'threshold'. Choose from pr, roc" in err
