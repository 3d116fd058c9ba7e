"""Inspecting curves: the cursor, a pinned point, differences, zoom and export."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.actions import centre, choose, downloaded, go, legend_entry, press, query_of, set_option, settle

MOVE = "(slider, level) => { slider.value = level; slider.dispatchEvent(new Event('input')); }"


def f_curves(run, **options):
    return run.curves(dataset="Meadow", **options).pivot(index="threshold", columns="method", values="f")


def test_the_cursor_sorts_the_methods_without_the_server(server, visit, sample):
    page = visit(f"{server.url}/curves?curve=pr&curve=f&curve=roc")
    set_option(page, "β² of the F-measure", 4)
    curves = f_curves(sample, beta2=4)
    names = page.locator(".curves tbody td:nth-child(1)")
    expect(names).to_have_text(list(curves.max().sort_values(ascending=False).index))
    expect(page.locator(".overlay circle")).to_have_count(6 * 4)
    with server.paused():
        for level in (20, 230):
            page.locator("input.cursor").evaluate(MOVE, level)
            values = curves.loc[level].sort_values(ascending=False)
            expect(names).to_have_text(list(values.index))
            expect(page.locator(".curves tbody td:nth-child(2)")).to_have_text([f"{value:.3f}" for value in values])
            best = [f"{curves[name].idxmax() / 255:.3f}" for name in values.index]
            expect(page.locator(".curves tbody td:nth-child(4)")).to_have_text(best)


def test_a_click_pins_a_point_and_its_images_open_at_that_threshold(server, visit, sample):
    page = visit(f"{server.url}/curves?curve=f&datasets=Meadow&methods=CentreRarity&axes_f=all")
    settle(page)
    page.locator("input.cursor").evaluate(MOVE, 200)
    page.mouse.click(*centre(page.locator(".overlay circle")))
    (level,) = map(int, query_of(page)["pin_level"])
    assert level == 200
    images = sample.at_threshold("CentreRarity", "Meadow", level)
    point = sample.curves(dataset="Meadow", method="CentreRarity").iloc[level]
    expect(page.locator(".pin")).to_contain_text(f"recall {point.recall:.3f}")
    expect(page.locator(".pin")).to_contain_text(f"FN {images.fn.sum():,}")
    expect(page.locator(".gallery").first.locator("bdi")).to_have_text(list(images.nsmallest(6, "value").image))

    page.locator(".gallery").last.locator(".card").first.click()
    loser = images.loc[images.loss.idxmax()]
    expect(page.locator(".title")).to_have_text(loser.image)
    expect(page.locator(".counts").last).to_have_text(f"TP {loser.tp:,} FP {loser.fp:,} FN {loser.fn:,}")
    expect(page.locator(".panels figcaption").last).to_contain_text(f"F {loser.value:.3f}")
    expect(page.locator(".position")).to_have_text("1 of 24")
    expect(page.locator(".board .current td")).to_have_text(f"{loser.value:.3f}")
    settle(page)
    page.go_back()
    press(page, "Unpin", None)
    expect(page.locator(".pin")).to_have_count(0)


def test_a_difference_says_where_a_lead_is_real(server, visit, sample):
    page = visit(f"{server.url}/curves?datasets=Meadow")
    choose(page, "Difference from", "SpectralResidual")
    band = sample.curve_band("BorderPrior", "Meadow", minus="SpectralResidual")
    ahead = np.flatnonzero(band.low > 0)
    entry = legend_entry(page, "BorderPrior")
    expect(entry).to_contain_text(re.compile(rf"ahead at {ahead[0] / 255:.2f}.*{ahead[-1] / 255:.2f}"))
    expect(page.get_by_text("The band is pointwise")).to_be_visible()
    entry.hover()
    expect(page.locator(".readout")).to_contain_text(f"({band.low[128]:+.3f} to {band.high[128]:+.3f})")
    expect(page.locator(".overlay .lifted")).to_have_count(1)

    choose(page, "Look into", "BorderPrior")
    choose(page, "Detail", "By object size")
    small = f_curves(sample, subset="size:small").BorderPrior
    expect(legend_entry(page, "small")).to_contain_text(f"{small.max():.3f}")
    assert "difference" not in query_of(page)


def test_zoom_is_shared_kept_and_exported_without_hidden_methods(server, visit, sample):
    page = visit(f"{server.url}/curves")
    page.get_by_role("checkbox", name="SpectralResidual").click()
    settle(page)
    x, y = centre(page.locator(".curves .frame").first)
    page.mouse.move(x - 60, y - 60)
    page.mouse.down()
    page.mouse.move(x + 60, y + 60, steps=4)
    page.mouse.up()
    limits = [float(number) for number in query_of(page)["axes_pr"][0].split(",")]
    go(page, "Leaderboard")
    go(page, "Curves")
    page.reload()
    expect(page.locator(".curves .scatterlayer")).to_have_count(2)
    for sheet in page.locator(".curves .sheet").all():
        assert sheet.evaluate("({ layout }) => [...layout.xaxis.range, ...layout.yaxis.range]") == limits
    assert 0 < limits[1] - limits[0] < 0.5

    page.get_by_label("Enlarge Seabed").click()
    press(page, "Export")
    name, content = downloaded(page, "SVG")
    assert name == "sample_data-pr.svg"
    words = set(re.findall(r"BorderPrior|SpectralResidual|Meadow|Seabed", content.decode()))
    assert words == {"BorderPrior", "Seabed"}
    ticks = [
        float(tick)
        for tick in re.findall(r">\s*(\d\.\d+)\s*<|<!-- (\d\.\d+) -->", content.decode())
        for tick in tick
        if tick
    ]
    assert ticks and all(min(limits) <= tick <= max(limits) for tick in ticks)


def test_an_unticked_method_leaves_the_chart_before_the_server_answers(server, visit, sample):
    page = visit(f"{server.url}/curves?curve=f&datasets=Meadow&axes_f=0,1,0,1")
    lines, names = page.locator(".curves .js-line"), page.locator(".curves tbody td:nth-child(1)")
    expect(lines).to_have_count(4)
    settle(page)
    curves = f_curves(sample)
    ranked = list(curves.max().sort_values(ascending=False).index)
    # Plotly's own curve passes through the cursor's ring, which lies at the best method's value.
    drawn = page.locator(".curves .sheet").evaluate("({ data }) => data.findLast(({ mode }) => mode === 'lines').y")
    assert drawn == pytest.approx(curves[ranked[0]].to_numpy(), abs=1e-6)
    page.locator("input.cursor").evaluate(MOVE, int(curves[ranked[0]].idxmax()))
    ring, marker = page.locator(".overlay circle").first, page.locator(".curves .point").last
    assert centre(ring) == pytest.approx(centre(marker), abs=1.5)
    page.locator(".by-score").click()

    with server.paused():
        page.get_by_role("checkbox", name=ranked[0]).click()
        expect(names).to_have_text(ranked[1:])
        expect(lines).to_have_count(3)
        expect(page.locator(".curves .point")).to_have_count(3)
    assert sorted(query_of(page)["methods"]) == sorted(ranked[1:])
    page.go_back()
    expect(names).to_have_text(ranked)
