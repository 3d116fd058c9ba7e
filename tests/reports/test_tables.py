import csv
import json
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

import evaluator
from evaluator import workspace
from evaluator.analysis.digits import print_number
from evaluator.errors import InputError
from evaluator.storage.opening import find_run
from tests.reports.compiling import compiled_text
from tests.support import AWKWARD_NAMES, write_benchmark


@pytest.mark.parametrize("transpose", [False, True])
def test_latex_compiles_with_any_name(awkward, exported, tmp_path, transpose):
    names = {"0001": r"[_%&#$\{}~^]", "__a__": "*βλ-Nét☃"}
    path = exported(awkward, "a.tex", names=names, ours="=1+1", transpose=transpose, metrics="s,mae")
    text = compiled_text(path.read_text("utf-8"), tmp_path)
    for expected in ("$x$", "=1+1", "%&#$\\{}", "2/3", "U+2603"):
        assert expected in text


def test_every_symbol_compiles(tmp_path, exported):
    from evaluator.tasks.binary.definitions import METRICS

    run = evaluator.evaluate(write_benchmark(tmp_path / "tree", photo="images/{d}/{x}.jpg"), metrics=METRICS)
    assert "IoU" in compiled_text(exported(run, "a.tex", metrics=METRICS, transpose=True).read_text("utf-8"), tmp_path)


def test_latex_marks_orders_and_prints_the_ends_of_the_range(exported):
    data = workspace.SAMPLE_DATA
    run = evaluator.evaluate(
        gt=data / "gt/Seabed", preds={"Oracle": data / "gt/Seabed", "Plain": data / "pred/BorderPrior/Seabed"}
    )
    table = exported(run, "a.tex", metrics="iou_bin,mae", leading_zero=False, method=["Plain", "Oracle"]).read_text(
        "utf-8"
    )
    assert re.search(
        r"Plain & \\underline\{\.\d{3}\} & \\underline\{\.\d{3}\} \\\\\n"
        r"Oracle & \\textbf\{1\.000\} & \\textbf\{0\.000\}",
        table,
    )
    assert [print_number(value, 3, False) for value in (0.9996, -0.0001, -0.25, 10.25)] == [
        "1.000",
        "0.000",
        "-.250",
        "10.250",
    ]


def test_csv_keeps_numbers_and_defuses_formulas(awkward, exported):
    with exported(awkward, "a.csv", metrics="s,kappa_mean").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {row["method"] for row in rows} == {"'=1+1", *AWKWARD_NAMES} - {"=1+1"}
    assert [float(row["s"]) for row in rows] == awkward.summary().s.tolist()
    assert json.loads(rows[0]["provenance"])["datasets"]["0002"]["n"]["$x$"] == 2


def test_the_workbook_keeps_text_as_text(awkward, exported):
    book = openpyxl.load_workbook(exported(awkward, "a.xlsx"))
    assert book.sheetnames == ["summary", "per-image", "curves", "calibration", "problems", "about"]
    rows = list(book["per-image"].iter_rows(min_row=2))
    assert {row[1].value for row in rows} == set(AWKWARD_NAMES)
    assert {(row[1].data_type, row[2].data_type, row[3].data_type) for row in rows} == {("s", "s", "n")}
    assert rows[0][2].value in ("0001", "0002")
    assert [row[3].value for row in rows] == pytest.approx(awkward.per_image().s.tolist(), abs=1e-15)


def test_markdown_shows_names_as_typed(awkward, exported):
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark").enable("table").parse(exported(awkward, "a.md").read_text("utf-8"))
    cells = {
        "".join(child.content for child in token.children if child.type == "text") for token in tokens if token.children
    }
    assert {*AWKWARD_NAMES, "2/3"} <= cells


@pytest.mark.parametrize(("table", "rows"), [("summary", 8), ("per-image", 192), ("curves", 2048), ("problems", 1)])
def test_each_table_in_each_format(sample, exported, table, rows):
    assert len(pd.read_csv(exported(sample, "a.csv", table=table))) == rows
    assert exported(sample, "a.md", table=table).read_text("utf-8").count(" |\n") == rows + 2
    document = json.loads(
        exported(sample, "a.json", table=table, metrics="auc").read_text(), parse_constant=pytest.fail
    )
    assert len(document["results" if table == "summary" else table.replace("-", "_")]) == rows


def test_undefined_scores_are_counted_beside_the_mean(sample, exported):
    assert pd.read_csv(exported(sample, "a.csv", metrics="auc")).auc_undefined.tolist() == [1] * 4 + [0] * 4
    assert "AUC on Meadow leaves out 1 image" in exported(sample, "a.tex", metrics="auc").read_text("utf-8")


def test_the_toolkits_curves_file(sample, exported):
    curves = np.load(exported(sample, "a.npy"), allow_pickle=True).item()["Seabed"]["BorderPrior"]
    ours = sample.curves(dataset="Seabed", method="BorderPrior")
    names = {"precision": "precision", "recall": "recall", "fmeasure": "f", "em": "e", "iou": "iou", "dice": "dice"}
    assert curves == {theirs: ours[name].tolist() for theirs, name in names.items()}


@pytest.mark.parametrize("extension", ["tex", "md", "csv", "json", "pdf", "svg", "png", "html", "npy"])
def test_every_export_records_what_made_it(sample, exported, extension):
    content = exported(sample, f"a.{extension}", beta2=0.123).read_bytes()
    for fact in (sample.id, find_run(sample.id).manifest.datasets[0].fingerprint, "0.123", "bilinear"):
        assert fact.encode() in content


def test_a_failed_export_keeps_the_old_file(sample, exported):
    path = exported(sample, "a.pdf")
    before = path.read_bytes()
    with pytest.raises(InputError, match="No image in this view is starred"):
        exported(sample, "a.pdf", figure="qualitative", rows="starred")
    assert path.read_bytes() == before and [file.name for file in path.parent.iterdir()] == ["a.pdf"]


@pytest.mark.parametrize("extension", ["tex", "md", "html"])
def test_the_marks_for_the_best_are_explained_only_where_there_are_rivals(sample, tmp_path, extension):
    path = tmp_path / f"table.{extension}"
    for methods, is_explained in ((sample.methods[:2], True), (sample.methods[:1], False)):
        sample.export(path, method=methods)
        assert ("second best" in path.read_text("utf-8")) == is_explained
