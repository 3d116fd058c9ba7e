import subprocess

import numpy as np
import pytest
from PIL import Image

import evaluator
from evaluator import api
from evaluator.errors import InputError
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
    assert len({s.colour for s in styles}) == len({(s.print_dashes, s.print_marker) for s in styles}) == 20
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


def drawn(results, **options):
    return curves_figure(Contents(results, ("s",), ExportOptions().changed(**options)))


def test_a_curve_figure_takes_limits_a_grid_and_scores(sample, sample_results):
    figure = drawn(sample_results, xlim="0.5,1", ylim=(0.6, 0.9), ncols=1, scores=True)
    assert [(axes.get_xlim(), axes.get_ylim()) for axes in figure.axes] == [((0.5, 1), (0.6, 0.9))] * 2
    assert figure.axes[1].get_subplotspec().get_geometry()[:2] == (2, 1)
    ranked = sample.summary(dataset="Seabed").sort_values("f_max", ascending=False)
    labels = [f"[{row.f_max:.3f}] {row.method}" for row in ranked.itertuples()]
    assert [text.get_text() for text in figure.axes[1].get_legend().texts] == labels


def test_zooming_on_the_leaders_keeps_their_best_points(sample, sample_results):
    whole, zoomed = (drawn(sample_results.only(["Meadow"]), zoom=zoom).axes[0].viewLim for zoom in ("all", "leaders"))
    assert zoomed.width * zoomed.height < 0.8 * whole.width * whole.height
    for method in sample.summary(dataset="Meadow").nlargest(3, "f_max").method:
        curve = sample.curves(dataset="Meadow", method=method)
        assert zoomed.contains(curve.recall[curve.f.idxmax()], curve.precision[curve.f.idxmax()])


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ({"difference_from": "BorderPrior"}, {"CentreRarity", "ColourContrast", "SpectralResidual"}),
        ({"look_into": "BorderPrior", "look_at": "spread"}, {"BorderPrior"}),
        ({"look_into": "BorderPrior", "look_at": "border"}, {"touching", "inside"}),
    ],
)
def test_closer_looks_can_be_exported(sample_results, options, labels):
    assert {text.get_text() for text in drawn(sample_results, **options).legends[0].texts} == labels


def test_an_unknown_figure_is_answered_with_every_kind(sample, exported):
    with pytest.raises(InputError, match="pr, roc, qualitative, box, fact, trend, progress, errors, classes, "):
        exported(sample, "a.pdf", figure="boxes")
