"""What a results section needs besides its main table, and the documented script that makes all of it."""

import re
import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import evaluator
from evaluator import workspace
from evaluator.errors import InputError
from tests.support import ROOT, SAMPLES, need, need_tex_file


def exported(run, tmp_path, name, **options):
    run.export(tmp_path / name, **options)
    return pd.read_csv(tmp_path / name) if name.endswith("csv") else (tmp_path / name).read_text("utf-8")


@pytest.mark.parametrize("data", ["sample", "sod300"])
def test_the_documented_script_makes_a_section_that_compiles(data, request, tmp_path, monkeypatch):
    need("pdflatex"), need_tex_file("colortbl.sty")
    folder = workspace.SAMPLE_DATA if data == "sample" else request.getfixturevalue("real_data") / data
    monkeypatch.setattr(sys, "argv", ["paper.py", str(folder), str(tmp_path)])
    runpy.run_path(str(ROOT / "docs/examples/paper.py"))
    for _ in range(2):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "results.tex"]
        log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", check=True).stdout
    assert not re.search("undefined|multiply|Overfull|too large", log)


def test_differences_are_of_the_printed_digits_and_unrounded_beside_unrounded_scores(sample, tmp_path):
    options = {"dataset": "Seabed", "metrics": "s,mae", "difference_from": "CentreRarity", "decimals": 2}
    scores = sample.summary(dataset="Seabed").set_index("method")[["s", "mae"]].round(2)
    gaps = scores - scores.loc["CentreRarity"]
    for name in ("a.tex", "a.md"):
        printed = re.findall(r"\(([+-]\d\.\d\d)\)", exported(sample, tmp_path, name, **options).replace("$", ""))
        assert list(map(float, printed)) == pytest.approx(gaps.drop("CentreRarity").to_numpy().ravel())
    table = exported(sample, tmp_path, "a.csv", **options).set_index("method")
    assert table.mae_difference.fillna(0).tolist() == pytest.approx((table.mae - table.mae["CentreRarity"]).tolist())


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("a.tex", {"zoom": "leaders"}), ("a.pdf", {"gains": True}), ("a.json", {"difference_from": "BorderPrior"}),
        ("a.csv", {"transpose": True}), ("a.html", {"caption": "x"}), ("a.pdf", {"figure": "box", "inset": True}),
        ("a.csv", {"table": "per-image", "percent": True}), ("a.maskboard", {"decimals": 2}),
    ],
)  # fmt: skip
def test_an_option_that_an_export_would_ignore_is_refused(sample, tmp_path, name, option):
    with pytest.raises(InputError, match=f"{list(option)[-1]}.* does not apply"):
        sample.export(tmp_path / name, **option)
    assert not (tmp_path / name).exists()


def test_a_comparison_follows_the_runs_preset(cli):
    run = evaluator.evaluate(workspace.SAMPLE_DATA, preset="polyp")
    assert run.compare("BorderPrior", "CentreRarity").metric[0] == "dice_mean"
    assert run.compare("BorderPrior", "CentreRarity", preset="cosod").metric[0] == "e_max"
    assert "in mean Dice" in cli("compare", run.id, "BorderPrior", "CentreRarity")[1]


def test_a_positive_gain_in_an_error_says_that_it_is_worse(sample, tmp_path):
    row = re.search(
        r"^\| Gain.*", exported(sample, tmp_path, "a.md", ours="SpectralResidual", gains=True), re.MULTILINE
    )[0]
    assert len(re.findall(r"\+[\d.]+▽", row)) == len(sample.datasets)


def test_slices_and_tests_print_what_the_calls_return(sample, tmp_path):
    table = exported(
        sample, tmp_path, "a.tex", table="slices", metrics="mae", dataset="Seabed", rename_dataset="Seabed=Sea"
    )
    slices = sample.slices("size", "mae", dataset="Seabed", method="CentreRarity")
    assert re.findall(r"\d\.\d{3}", re.search("^CentreRarity.*", table, re.MULTILINE)[0]) == [
        f"{x:.3f}" for x in slices.value
    ]
    assert f"Sea, small ({slices.n[0]})" in table

    tests = exported(sample, tmp_path, "a.csv", table="tests", metrics="mae", against="BorderPrior")
    own = tests[tests.method == "CentreRarity"]
    assert own.difference.tolist() == pytest.approx(
        sample.compare("BorderPrior", "CentreRarity", "mae").difference.tolist()
    )
    table = exported(sample, tmp_path, "b.tex", table="tests", metrics="mae", ours="BorderPrior").replace("$", "")
    printed = sample.summary(dataset="Meadow").set_index("method").mae.round(3)
    assert (
        f"CentreRarity & {printed.BorderPrior - printed.CentreRarity:+.3f}" in table and "\nBorderPrior &" not in table
    )
    with pytest.raises(InputError, match="needs one method to test"):
        sample.export(tmp_path / "c.tex", table="tests")


def test_the_errors_of_instances_print_as_counts(tmp_path):
    run = evaluator.evaluate(SAMPLES / "instances.zip")
    counts = run.errors(method="Hasty").iloc[0, 4:].astype(int)
    assert f"Hasty & {' & '.join(map(str, counts))} " in exported(run, tmp_path, "a.tex", table="errors")


def test_a_trend_follows_an_attributes_numbers_and_not_its_thirds(tmp_path):
    run = evaluator.evaluate(workspace.SAMPLE_DATA)
    scores = run.per_image(dataset="Seabed", method="BorderPrior")
    scores.assign(depth=100 * scores.mae)[["image", "depth"]].to_csv(tmp_path / "depth.csv", index=False)
    run.add_attributes(tmp_path / "depth.csv")
    (line,) = run.figure("trend", by="depth", metrics="mae", dataset="Seabed", method="BorderPrior").axes[0].lines
    groups = np.sort(scores.mae).reshape(8, 3)
    assert line.get_xydata() == pytest.approx(np.column_stack([100 * groups[:, 1], groups.mean(axis=1)]))
    assert len(run.slices("depth", dataset="Seabed", method="BorderPrior")) == 3


def test_figures_have_the_tables_names_and_slice_and_say_their_score(sample):
    names = {"rename_dataset": "Seabed=Sea", "rename_column": "f_max=Fmax", "names": {"BorderPrior": "$a$"}}
    figure = sample.figure("pr", dataset="Seabed", subset="size:small", scores=True, **names)
    (legend,) = figure.legends
    assert (figure.axes[0].get_title(), legend.get_title().get_text()) == (
        "Sea (object size: small)",
        "In brackets: Fmax",
    )
    assert not any(text.get_parse_math() for text in legend.get_texts())
    assert sample.figure("pr", maths=True, **names).legends[0].get_texts()[0].get_parse_math()


def test_names_are_maths_only_on_request_and_never_commands(sample, tmp_path):
    names = {"BorderPrior": r"50% of $L_{\alpha}$ loss"}
    assert r"50\% of \$L\_" in exported(sample, tmp_path, "a.tex", names=names)
    assert r"50\% of $L_{\alpha}$ loss" in exported(sample, tmp_path, "a.tex", names=names, maths=True)
    assert r"$L_{\alpha}$" in exported(sample, tmp_path, "a.md", names=names, maths=True)
    for name in ("a.tex", "a.pdf"):
        with pytest.raises(InputError, match="cannot be set as maths"):
            sample.export(tmp_path / name, names={"BorderPrior": r"$\input{x}$"}, maths=True)


def test_a_close_up_covers_no_picture(sample):
    figure = sample.figure("qualitative", dataset="Seabed", inset=True, row_name=["a", "b", "c"])
    figure.draw_without_rendering()
    pictures = [axes.bbox.padded(-1) for axes in figure.axes]
    close_ups = [child.bbox for axes in figure.axes for child in axes.child_axes]
    assert len(close_ups) == len(pictures) and not any(box.count_overlaps(pictures) for box in close_ups)
    assert {"a", "b", "c"} <= {text.get_text() for text in figure.texts}


def test_a_sheet_takes_what_people_type_and_keeps_its_quoted_rows(tmp_path):
    run = evaluator.evaluate(workspace.SAMPLE_DATA)
    (tmp_path / "m.csv").write_text(
        "Method,Citation key,Meadow/S-measure,Meadow/maxF\nOld,\\cite{old19},.701,.702\nBorderPrior,~\\citep{bp},,\n"
    )
    run.add_sheet(tmp_path / "m.csv")
    table = exported(run, tmp_path, "a.tex", metrics="s,f_max")
    assert re.search(r"Old.*~\\cite\{old19\} & 0.701 & 0.702", table) and r"~\cite{bp}" in table
    assert r"\cite{old19} & --" in exported(run, tmp_path, "a.tex", metrics="mae")
