import subprocess

import numpy as np
import pytest
from PIL import Image

import evaluator
from evaluator import api
from evaluator.reports.matplotlib.curves import curves_figure
from evaluator.reports.matplotlib.qualitative import chosen_samples
from evaluator.reports.models.contents import Contents
from evaluator.reports.options import ExportOptions
from tests.support import need, write, write_benchmark


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize(
    "options", [{"figure": "pr"}, {"figure": "qualitative", "scores": True, "errors": True, "inset": True}]
)
def test_pdfs_embed_real_fonts_and_show_names_as_typed(awkward, exported, options):
    path = exported(awkward, "a.pdf", **options)
    fonts = subprocess.check_output([need("pdffonts"), path], text=True).splitlines()[2:]
    assert fonts and all("Type 3" not in font and " yes " in font for font in fonts)
    text = subprocess.check_output([need("pdftotext"), path, "-"], encoding="utf-8")
    assert all(name in text for name in ("__a__", "$x$", "0001", "a_b%c&d#{e}"))


@pytest.mark.parametrize(("width", "pixels"), [("one", 975), ("two", 2062)])
def test_figures_have_the_columns_width(sample, exported, width, pixels):
    for figure in ("f", "qualitative"):
        with Image.open(exported(sample, "a.png", figure=figure, width=width)) as image:
            assert image.width == pixels


@pytest.mark.parametrize("width", ["one", "two"])
def test_twenty_methods_stay_apart_in_view_and_clear_of_the_legend(tmp_path, width):
    methods = [f"Method{index}" for index in range(20)]
    run = evaluator.evaluate(write_benchmark(tmp_path, datasets=("One", "Two", "Three"), methods=methods))
    results = api.open_run(run.id).results()
    styles = [method.look for method in results.methods.values()]
    assert len({(s.colour, s.dash) for s in styles}) == len({(s.print_dashes, s.print_marker) for s in styles}) == 20
    figure = curves_figure(Contents(results, ("s",), ExportOptions(width=width, figure="roc")))
    figure.draw_without_rendering()
    legend = figure.legends[0].get_window_extent()
    assert legend.x0 >= 0 and legend.x1 <= figure.bbox.width and len(figure.legends[0].texts) == 20
    for axes in figure.axes:
        assert not legend.overlaps(axes.get_tightbbox())
        assert all(axes.viewLim.contains(*point) for line in axes.lines for point in line.get_xydata()[::15])


def test_the_qualitative_rows_are_the_stars_or_best_median_and_worst(sample, sample_results):
    contents = Contents(sample_results.only(["Seabed"]).labelled({}, "BorderPrior"), ("mae",), ExportOptions())
    ranked = sample.per_image(dataset="Seabed", method="BorderPrior").sort_values("mae").image.tolist()
    assert [one.image for one in chosen_samples(contents)] == [
        ranked[0],
        ranked[12],
        ranked[-1],
    ]
    api.open_run(sample.id).set_star("Seabed", "seabed_05", True)
    assert [one.image for one in chosen_samples(contents)] == ["seabed_05"]


def test_an_unreadable_photo_leaves_a_gap_in_the_qualitative_figure(tmp_path):
    write_benchmark(tmp_path, photo="images/{d}/{x}.jpg")
    run = evaluator.evaluate(tmp_path)
    run.export(tmp_path / "whole.png", figure="qualitative")
    write(tmp_path / "images/One/0001.jpg", b"not a photo")
    run.export(tmp_path / "gap.png", figure="qualitative")
    with Image.open(tmp_path / "whole.png") as whole, Image.open(tmp_path / "gap.png") as gap:
        assert whole.size == gap.size
        assert np.asarray(gap).mean() > np.asarray(whole).mean()
