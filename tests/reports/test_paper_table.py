"""A paper's table from one sheet and one command."""

import json
import re
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest

import evaluator
from evaluator import api
from evaluator.analysis.leaderboard import build_leaderboard
from evaluator.errors import InputError
from evaluator.reports.html.board import board_html
from evaluator.reports.tables.csv import safe_csv
from evaluator.reports.tables.sheet import sheet_frame
from tests.reports.compiling import compiled_text, font_sizes
from tests.support import write, write_benchmark

SHEET = """method,label,cite,group,ours,Params,Edges,Meadow/s,Meadow/mae,Seabed/s
BorderPrior,Ours,,,yes,3M,yes,,,
Printed,,doe21,Deep,,40M,,.9,.2,.5
CentreRarity,=C & R,x}\\y,Classic,,1M,no,.6,.154,
SpectralResidual,,hou07,Classic,,2M,,,,
"""


@pytest.fixture
def run(sample, tmp_path):
    sample.add_sheet(write(tmp_path / "methods.csv", SHEET.encode()))
    return sample


def test_a_quoted_score_competes_and_never_replaces_a_measured_one(run, exported):
    rows = {(row["dataset"], row["method"]): row for row in json.loads(exported(run, "a.json").read_text())["results"]}
    printed, rarity = rows["Meadow", "Printed"], rows["Meadow", "CentreRarity"]
    assert (printed["quoted"], printed["n"], printed["metrics"]["s"], printed["metrics"]["wf"]) == (
        True,
        None,
        0.9,
        None,
    )
    assert "quoted" not in rarity and rarity["quoted_differently"] == {"s": 0.6}
    assert rarity["metrics"]["s"] == run.summary(method="CentreRarity").s[0]
    table = exported(run, "a.tex", metrics="s").read_text("utf-8")
    assert r"Printed$^\ddagger$~\cite{doe21} & 40M &  & \textbf{0.900}" in table
    assert r"Ours & 3M & \checkmark{} & \underline{0.808}" in table
    assert "and the sheet quotes 0.6" in table


def test_quoted_scores_stay_out_of_tests_curves_and_slices(run, exported):
    assert "Printed" not in set(run.curves().method) | set(run.per_image().method) | set(run.slices("size").method)
    assert "Printed" not in exported(run, "a.md", subset="size:small").read_text("utf-8")
    with pytest.raises(InputError, match="Printed has only quoted scores"):
        run.compare("BorderPrior", "Printed")


def test_the_sheet_travels_and_its_download_reads_back(run, exported, tmp_path):
    stored = api.open_run(run.id)
    sheet = stored.notes.sheet
    assert api.open_run(exported(run, "a.maskboard")).notes.sheet == sheet
    stored.add_sheet(safe_csv(sheet_frame(stored.described())), "download.csv")
    assert stored.notes.sheet.rows[:4] == sheet.rows


def test_average_gains_and_percent_follow_the_scores(run, exported):
    options = {"metrics": "s,mae", "with_average": True, "gains": True, "percent": True, "rename_dataset": "Meadow=M"}
    table = pd.read_csv(exported(run, "a.csv", **options)).set_index(["dataset", "method"])
    scores = run.summary().set_index(["dataset", "method"])
    assert list(table.loc["M"].index) == [
        "Printed",
        "CentreRarity",
        "SpectralResidual",
        "ColourContrast",
        "BorderPrior",
        "Gain",
    ]
    assert table.s["Average", "BorderPrior"] == pytest.approx(100 * scores.s[:, "BorderPrior"].mean())
    assert (table.s["Average", "Printed"], table.quoted["Average", "Printed"]) == (pytest.approx(70), "yes")
    assert np.isnan(table.mae["Average", "Printed"])
    assert table.s["M", "Gain"] == pytest.approx(80.8 - 90)
    assert table.mae["M", "Gain"] == pytest.approx(9.1 - 15.4)


def test_places_within_groups(run, exported):
    table = pd.read_csv(exported(run, "a.csv", metrics="s", dataset="Meadow", rank_in_groups=True))
    assert table.set_index("method").s_place.dropna().to_dict() == {
        "CentreRarity": 1, "SpectralResidual": 2, "BorderPrior": 1, "ColourContrast": 2,
    }  # fmt: skip


def test_spreads_and_marks_equal_numpy_and_compare(sample, exported):
    def table(**options):
        return pd.read_csv(exported(sample, "a.csv", metrics="mae", dataset="Meadow", **options)).set_index("method")

    values = sample.per_image(dataset="Meadow").groupby("method").mae
    np.testing.assert_allclose(table(spread="sd").mae_sd, values.std())
    quartiles = table(spread="quartiles")[["mae_q1", "mae", "mae_q3"]]
    np.testing.assert_allclose(quartiles, values.quantile([0.25, 0.5, 0.75]).unstack())
    interval = table(spread="interval")
    assert ((interval.mae_low < interval.mae) & (interval.mae < interval.mae_high)).all()
    marks = table(against="CentreRarity").mae_significant.dropna().to_dict()
    assert (marks["BorderPrior"], marks["SpectralResidual"]) == ("yes", "no")
    assert "cannot be told apart" in sample.compare("CentreRarity", "SpectralResidual", "mae").verdict[0]


def test_an_attribute_is_the_unit_of_averaging_and_resampling(sample, tmp_path):
    images = sample.per_image(dataset="Meadow", method="BorderPrior")
    images["patient"] = np.minimum(np.arange(24) // 2, 9)
    images.assign(patient="p" + images.patient.astype(str))[["image", "patient"]].to_csv(
        tmp_path / "p.csv", index=False
    )
    sample.add_attributes(tmp_path / "p.csv")
    by_patient = sample.summary(method="BorderPrior", unit="patient")
    assert by_patient.s[0] == pytest.approx(images.groupby("patient").s.mean().mean(), abs=1e-12)
    assert by_patient.s[0] != sample.summary().s[0]
    assert sample.compare("BorderPrior", "CentreRarity", unit="patient").units.tolist() == [10, 24]
    with pytest.raises(InputError, match="no attribute 'ward'"):
        sample.summary(unit="ward")


@pytest.mark.parametrize("transpose", [False, True])
def test_every_option_compiles_and_text_stays_text(run, exported, tmp_path, transpose):
    options = {"colours": True, "gains": True, "spread": "sd", "against": "BorderPrior", "caption": r"100% \bad]"}
    table = exported(run, "a.tex", metrics="s,mae", transpose=transpose, label="tab:main", **options).read_text("utf-8")
    text = compiled_text(table, tmp_path)
    assert all(words in text for words in ("=C & R", r"x}\y", r"100% \bad]", "Classic", "Gain"))
    assert re.findall(r"\\cite\{(.*?)\}", table) == ["doe21", "hou07"]


def test_markdown_and_the_workbook_have_the_papers_form(run, exported):
    lines = exported(run, "a.md", metrics="s", colours=True).read_text("utf-8").splitlines()
    assert lines[0] == "| Method | Params | Edges | Meadow S-measure ↑ | Seabed S-measure ↑ |"
    assert lines[3].startswith("| Printed‡ [@doe21] | 40M |  | **0.900**¹ |")
    cells = {row[0].value: row for row in openpyxl.load_workbook(exported(run, "a.xlsx", metrics="s"))["table"].rows}
    assert (cells["Printed‡ [doe21]"][3].value, cells["Printed‡ [doe21]"][3].font.b) == (0.9, True)
    assert cells["=C & R [x}\\y]"][0].data_type == "s"


@pytest.mark.parametrize(
    "options", [{}, {"transpose": True, "metrics": "s,mae"}, {"width": "one", "method": ["M0", "M1"]}], ids=str
)
def test_a_wide_table_is_stacked_and_not_shrunk(exported, tmp_path, options):
    names = {
        "datasets": ["DUTS-TE", "DUT-OMRON", "ECSSD", "HKU-IS", "PASCAL-S"],
        "methods": [f"M{n}" for n in range(16)],
    }
    run = evaluator.evaluate(write_benchmark(tmp_path / "tree", images=1, **names))
    assert run.export(tmp_path / "a.tex", **options) == []
    table = (tmp_path / "a.tex").read_text("utf-8")
    assert len(re.findall(r"\d\.\d{3}", compiled_text(table, tmp_path))) == len(
        re.findall(r"\d\.\d{3}", table.partition("tabular")[2])
    )
    assert min(size for word, size in font_sizes(tmp_path).items() if re.search(r"0\.\d{3}", word)) >= 7


def test_a_main_table_with_facts_and_groups_fits_one_page(exported, tmp_path):
    methods = [f"Network{n}" for n in range(13)]
    datasets = ["DUTS-TE", "DUT-OMRON", "ECSSD", "HKU-IS", "PASCAL-S"]
    rows = [f"{name},key,Group {n // 7},CVPR'20,ResNet-50,128.6,{'yes' * (n == 2)}," for n, name in enumerate(methods)]
    rows += [f"Printed{n},key,Group 0,TPAMI'22,Swin-B,94.3,,.9" for n in range(3)]
    sheet = write(
        tmp_path / "m.csv", "\n".join(["method,cite,group,Venue,Backbone,Params,ours,ECSSD/s", *rows]).encode()
    )
    run = evaluator.evaluate(
        write_benchmark(tmp_path / "tree", images=1, datasets=datasets, methods=methods), sheet=sheet
    )
    assert run.export(tmp_path / "a.tex", gains=True) == []
    compiled_text((tmp_path / "a.tex").read_text("utf-8"), tmp_path)
    assert "too large" not in (tmp_path / "paper.log").read_text("latin-1")
    assert min(size for word, size in font_sizes(tmp_path).items() if re.search(r"0\.\d{3}", word)) >= 7


def test_what_will_not_fit_a_page_is_warned_about(sample, tmp_path):
    (too_high,) = sample.export(tmp_path / "a.tex", metrics=list(sample.summary().columns[4:]), transpose=True)
    (too_wide,) = sample.export(tmp_path / "a.tex", names={"BorderPrior": "W" * 90}, metrics="s")
    (figure,) = sample.export(tmp_path / "a.png", figure="box", ncols=1)
    assert ("pages high" in too_high, "shrinks to" in too_wide, "inches high" in figure) == (True, True, True)


def test_captions_state_the_threshold_that_each_metric_uses(tmp_path, exported):
    run = evaluator.evaluate(write_benchmark(tmp_path / "tree"), metrics="hd95")
    distances = exported(run, "a.tex", metrics="hd95", threshold=0.3).read_text("utf-8")
    assert "fixed threshold" not in distances and "cut above 0.5 for HD95" in distances
    assert re.search("cut above 0.5 for .*Dice", exported(run, "a.md", metrics="dice_bin").read_text("utf-8"))


def test_figures_of_spread_facts_and_chosen_rows(run, exported):
    def words(**options):
        return re.findall("<!-- (.*?) -->", exported(run, "a.svg", **options).read_text("utf-8"))

    assert {"Ours", "Meadow"} <= set(words(figure="box", metrics="s")) and "Printed" not in words(figure="box")
    assert {"Printed‡", "Params"} <= set(words(figure="fact"))
    scores = run.per_image(method="BorderPrior").set_index("image").s
    rows = ["seabed_03", "Meadow/meadow_01"]
    shown = words(
        figure="qualitative", image=rows, method="BorderPrior", scores=True, contours=True, inset=True, width="one"
    )
    assert [word for word in shown if word.startswith("0.")] == [
        f"{scores[name]:.3f}" for name in ("seabed_03", "meadow_01")
    ]


def test_the_report_names_both_methods(run, exported):
    assert re.search(r"<th>B</th>.*<td>SpectralResidual</td>", exported(run, "a.html").read_text("utf-8"), re.DOTALL)


def test_scores_on_a_part_of_a_dataset_meet_no_quoted_ones(tmp_path):
    tree = write_benchmark(tmp_path / "tree", datasets=("Part", "Whole"))
    (tree / "pred/B/Part/0001.png").unlink()
    sheet = write(tmp_path / "m.csv", b"method,Part/s,Whole/s\nA,.1,.1\nPrinted,.99,.99\n")
    opened = api.open_run(evaluator.evaluate(tree, sheet=sheet).id)
    own = build_leaderboard(opened.results(), ["s"]).rows
    common = build_leaderboard(opened.results(missing="common"), ["s"]).rows
    assert own["Part", "Printed"].entries["s"].place == common["Whole", "Printed"].entries["s"].place == 1
    assert ("Part", "Printed") not in common
    assert [common[dataset, "A"].entries["s"].published for dataset in ("Part", "Whole")] == [None, "0.1"]


@pytest.mark.parametrize(
    ("printed", "share"), [("12.5", 12.5e-6), ("0.85", 0.85e-6), ("1", 1e-6), ("0.0000125", 12.5e-6), ("20000", 0.02)]
)
def test_quoted_false_alarms_are_read_in_millionths_and_read_back_the_same(sample, tmp_path, printed, share):
    text = f"method,Meadow/fa\nPrinted,{printed}\n"
    for _ in range(2):
        sample.add_sheet(write(tmp_path / "m.csv", text.encode()))
        results = api.open_run(sample.id).results()
        assert float(results.quoted("Meadow", "Printed")["fa"]) == share
        text = sheet_frame(results).to_csv(index=False)


@pytest.mark.parametrize(
    ("metrics", "tests"),
    [
        ("s,f_max", "paired bootstrap and Wilcoxon"),
        ("f_max_pr", "paired bootstrap"),
        ("iou_pooled", "paired bootstrap"),
        ("s,iou_pooled", "paired bootstrap, and Wilcoxon where there are neither seeds nor pooled counts"),
    ],
)
def test_the_caption_names_the_tests_that_were_made(sample, exported, metrics, tests):
    table = exported(sample, "a.md", metrics=metrics, against="BorderPrior").read_text("utf-8")
    assert f"beyond chance ({tests}, Holm's p" in table.replace("\\", "")


@pytest.mark.parametrize("with_spread", [False, True])
def test_the_mark_of_a_close_score_is_explained_wherever_it_shows(tmp_path, with_spread):
    tree = write_benchmark(tmp_path, methods="A", images=12)
    shutil.copytree(tree / "pred/A", tree / "pred/B")
    shutil.copy(tree / "pred/A/One/0002.png", tree / "pred/B/One/0001.png")
    results = api.open_run(evaluator.evaluate(tree).id).results()
    table, _, legend = board_html(build_leaderboard(results, ["mae"], with_spread=with_spread)).partition("</table>")
    assert ("≈" in table, "≈" in legend) == (with_spread, with_spread)
