"""Comparing, slicing and the viewer."""

import io
import re
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import evaluator
from evaluator.storage import store
from tests import oracles
from tests.browser.actions import RESET, board_row, centre, choose, click_point, downloaded, go, press, query_of, settle
from tests.support import AWKWARD_NAMES, make_map, make_mask, wait_until, write, write_benchmark

# The red of each pixel. As a list, Playwright would take seconds to pass it on.
PIXELS = """(canvas) =>
    canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.filter((_, i) => i % 4 === 0).join()"""


def test_from_a_verdict_to_the_image_of_the_largest_loss(server, visit, sample):
    page = visit(server.url)
    go(page, "Compare")
    choose(page, "Method B", "SpectralResidual")
    expect(page.locator(".verdict")).to_contain_text(sample.compare("BorderPrior", "SpectralResidual").verdict[0])
    choose(page, "Method B", "CentreRarity")
    scores = sample.per_image(dataset="Meadow").pivot(index="image", columns="method", values="s")
    lead = scores.BorderPrior - scores.CentreRarity
    page.locator(".gallery").last.locator(".card").first.click()
    expect(page.locator(".title")).to_have_text(lead.idxmin())
    expect(page.locator(".panels b")).to_have_text(["Photo", "Mask", "BorderPrior", "CentreRarity"])

    go(page, "Compare")
    wins = page.locator(".scatterlayer .trace").last.locator(".point")
    click_point(page, wins.nth(int(np.argmax(lead[lead > 0]))))
    expect(page.locator(".title")).to_have_text(lead.idxmax())

    go(page, "Compare")
    press(page, "All methods", "radio")
    expect(page.locator(".grid")).to_have_count(2)
    cell = page.locator(".grid .worse").last
    loser = cell.locator("xpath=../th").inner_text()
    cell.click()
    expect(page.locator(".verdict")).to_contain_text(f"is better than {loser}")
    press(page, "Hard images", "radio")
    expect(page.locator(".card").first).to_contain_text(scores.max(axis=1).idxmin())


def test_a_slice_filters_every_page_and_stays_in_sight(server, visit, sample, tmp_path):
    page = visit(server.url)
    choose(page, "Slice", "Object size: small")
    small = sample.summary(subset="size:small")
    expect(board_row(page, "BorderPrior")).to_contain_text(f"{small.s[0]:.3f}")
    for name in ("Curves", "Samples"):
        go(page, name)
        expect(page.get_by_text(f"{small.n[0] + small.n[4]} of 48 images · Object size: small")).to_be_visible()
    expect(page.locator(".position")).to_have_text(f"1 of {small.n[0]}")
    evaluator.evaluate(write_benchmark(tmp_path / "other"), name="Other run")
    go(page, "Leaderboard")
    choose(page, "Run", "Other run")
    expect(page.get_by_role("button", name=RESET)).to_have_count(0)
    choose(page, "Run", "sample_data")  # Each run has its own selection.
    press(page, RESET)

    go(page, "Compare")
    press(page, "Slices", "radio")
    press(page, "Add your own")
    page.locator("input[type=file]").set_input_files(
        write(tmp_path / "a.csv", b"image;light\nmeadow_02;dark\nmeadow_09;dark\n")
    )
    expect(page.locator(".ytick", has_text="light: dark (2)")).to_be_visible()
    page.keyboard.press("Escape")
    settle(page)
    click_point(page, page.locator(".scatterlayer .trace").first.locator(".point").first)
    expect(page.locator(".position")).to_have_text("1 of 2")
    settle(page)
    page.go_back()  # One press, and the slice that the click applied is gone.
    expect(page.locator(".ytick", has_text="light: dark (2)")).to_be_visible()
    assert "subset" not in query_of(page)
    table = pd.read_csv(io.BytesIO(downloaded(page, "CSV")[1])).set_index(["slice", "method"])
    assert table.loc[("size:small", "BorderPrior"), "n"] == small.n[0]


def test_the_order_by_lead_and_its_csv(server, visit, sample):
    page = visit(f"{server.url}/samples?order=lead&ours=CentreRarity&layout=gallery")
    scores = sample.per_image(dataset="Meadow").pivot(index="image", columns="method", values="s")
    others = scores.drop(columns="CentreRarity")
    lead = (scores.CentreRarity - others.max(axis=1)).sort_values(ascending=False)
    expect(page.locator(".card bdi")).to_have_text(list(lead.index))
    runner_up = others.loc[lead.index[0]].idxmax()
    expect(page.locator(".card").first.locator("figcaption")).to_have_text(["CentreRarity", runner_up])
    table = pd.read_csv(io.BytesIO(downloaded(page, "CSV")[1]), index_col="image")
    np.testing.assert_allclose(table[scores.columns], scores.loc[lead.index], atol=1e-15)


def test_a_score_opens_each_method_at_its_own_threshold(server, visit, sample):
    page = visit(f"{server.url}/samples?metric=f_max&shown=BorderPrior&shown=SpectralResidual")
    for panel, method in enumerate(["BorderPrior", "SpectralResidual"], 2):
        level = int(sample.curves(dataset="Meadow", method=method).f.idxmax())
        first = sample.at_threshold(method, "Meadow", level).iloc[0]
        expect(page.locator(".counts").nth(panel)).to_have_text(f"TP {first.tp:,} FP {first.fp:,} FN {first.fn:,}")


def test_sequences_have_a_table_and_a_timeline(server, visit, tmp_path):
    evaluator.evaluate(
        write_benchmark(tmp_path, "gt/{d}/{c}/{x}.png", "pred/{m}/{d}/{c}/{x}.png", clips=("bear", "car"))
    )
    page = visit(f"{server.url}/compare?question=Sequences")
    board_row(page, "car").click()
    settle(page)
    click_point(page, page.locator(".scatterlayer .point").nth(1))
    expect(page.locator(".title")).to_have_text("car/0002")


def test_the_viewer(server, visit, tmp_path):
    run = evaluator.evaluate(write_benchmark(tmp_path, photo="images/{d}/{x}.jpg", images=12))
    page = visit(f"{server.url}/samples")
    mask = make_mask(0) > 0
    values = make_map(make_mask(0), [0, 0], 0.15)

    def counts(threshold):
        cut = oracles.stretched(values) > threshold
        tp, fp, fn = (cut & mask).sum(), (cut & ~mask).sum(), (~cut & mask).sum()
        assert tp / (tp + fp + fn) == run.per_image(threshold=threshold).iou_bin[0]
        return f"TP {tp:,} FP {fp:,} FN {fn:,}"

    expect(page.locator(".counts").nth(2)).to_have_text(counts(0.5))
    canvases = page.locator(".panels canvas")
    x, y = centre(canvases.nth(2))
    page.mouse.move(x + 2, y + 2)
    expect(page.locator(".cursor")).to_contain_text("x 24, y 20")
    expect(page.locator(".value").nth(2)).to_have_text(f"{oracles.stretched(values)[20, 24]:.3f} ({values[20, 24]})")

    before = [canvases.nth(index).evaluate(PIXELS) for index in range(4)]
    page.mouse.wheel(0, -200)
    expect(page.locator(".cursor")).to_contain_text("zoom 1.9×")
    page.mouse.down()
    page.mouse.move(x + 40, y + 20)
    page.mouse.up()
    expect(page).to_have_url(re.compile("zoom="))
    settle(page)
    after = [canvases.nth(index).evaluate(PIXELS) for index in range(4)]
    assert all(old != new for old, new in zip(before, after, strict=True))
    assert set(after[1].split(",")) == {"0", "255"}  # The mask's pixels stay crisp.
    twin = visit(page.url)
    expect(twin.locator(".counts").nth(3)).to_contain_text("TP")
    assert twin.locator(".panels canvas").nth(2).evaluate(PIXELS) == after[2]

    seen = []
    for view in ("photo", "contours", "errors", "versus"):
        page.get_by_label("View", exact=True).select_option(view)
        settle(page)
        seen.append(canvases.last.evaluate(PIXELS))
    assert len(set(seen)) == 4
    expect(page.locator(".key")).to_contain_text("only A right")

    for key, title in (("ArrowRight", "0002"), ("ArrowRight", "0003"), ("ArrowLeft", "0002")):
        settle(page)
        page.keyboard.press(key)
        expect(page.locator(".title")).to_have_text(title)
    press(page, "Star")
    assert store.open_run(run.id).notes.stars == (("One", "0002"),)
    board_row(page, "0004").click()
    expect(page.locator(".title")).to_have_text("0004")
    for _ in range(5):  # without waiting for the server in between
        page.keyboard.press("ArrowRight")
    expect(page.locator(".board .current th")).to_have_text("0009")
    expect(page.locator(".title")).to_have_text("0009")
    press(page, "Gallery", "radio")
    page.locator(".card", has_text="0011").click()
    expect(page.locator(".title")).to_have_text("0011")

    write(tmp_path / "pred/B/One/0001.png", values)
    page.get_by_label("Search").first.fill("0001")
    page.keyboard.press("Enter")
    expect(page.locator(".notice", has_text="pred/B/One/0001.png has changed")).to_be_visible()
    expect(page.locator(".panels figcaption").nth(3)).to_contain_text(f"{run.per_image(method='B').s[0]:.3f}")

    with server.paused():  # The threshold needs no server.
        twin.locator(".cut").evaluate("(slider) => { slider.value = 0.8; slider.dispatchEvent(new Event('input')); }")
        expect(twin.locator(".counts").nth(2)).to_have_text(counts(0.8))
        expect(twin.locator(".where").nth(2)).to_have_text("at 0.800")


def test_names_appear_as_typed_on_every_page(server, visit, tmp_path):
    dataset, names = "_d_$1$", AWKWARD_NAMES[-7:]
    tree = write_benchmark(
        tmp_path / "tree",
        "gt/{d}/_{x}_[a](b).png",
        "pred/{m}/{d}/_{x}_[a](b).png",
        datasets=(dataset,),
        methods=AWKWARD_NAMES,
    )
    (tree / f"pred/$x$/{dataset}/_0002_[a](b).png").unlink()
    title = "<i>r</i> **b** :smile: -> www.a.com $1$ `c`"
    run, url = evaluator.evaluate(tree, name=title), server.url

    def assert_shown(page, where, wanted):
        settle(page)
        # A chart is drawn after the page has come to rest.
        wait_until(lambda: set(wanted) <= {text.strip() for text in page.locator(where).all_text_contents()})

    page = visit(url)
    assert_shown(page, ".board tbody th", AWKWARD_NAMES)
    expect(page.locator("th.dataset")).to_contain_text(dataset)
    page.get_by_text("Missing predictions: 1 ($x$)").first.click()
    expect(page.get_by_text(f"pred/$x$/{dataset}/_0002_[a](b).png")).to_be_visible()
    go(page, "Curves")
    assert_shown(page, ".curves tbody td:first-child", ["$x$ (2/3)", *set(AWKWARD_NAMES) - {"$x$"}])
    go(page, "Export")
    assert_shown(page, ".board tbody th", AWKWARD_NAMES)
    go(page, "Runs")
    assert_shown(page, "strong", [title])
    press(page, "Add a method")
    assert_shown(page, ".previews b", run.methods[:7])

    query = urlencode({"methods": names, "shown": names, "a": names[-1], "b": names[-2]}, doseq=True)
    page = visit(f"{url}/samples?{query}")
    assert_shown(page, ".panels b, .title", [*names, "_0001_[a](b)"])
    page = visit(f"{url}/compare?{query}")
    assert_shown(page, ".ticks label span", AWKWARD_NAMES)
    assert_shown(page, "strong, .xtitle", [f"Where {names[-1]} wins most", f"{names[-1]} − {names[-2]}"])
    press(page, "All methods", "radio")
    assert_shown(page, ".grid tbody th", names)
    assert_shown(page, ".grid thead span", names)


def test_the_next_image_shows_and_takes_a_star_before_the_server_answers(server, visit, sample):
    page = visit(f"{server.url}/samples?dataset=Meadow&methods=BorderPrior&metric=dice_bin")
    images = sample.per_image(dataset="Meadow", method="BorderPrior", metrics=["dice_bin"])
    expect(page.locator(".title")).to_have_text(images.image[0])
    page.wait_for_function(
        "performance.getEntriesByType('resource').some((one) => one.name.includes('row=1&kind=map'))"
    )
    settle(page)
    with server.paused():
        page.keyboard.press("ArrowRight")
        page.keyboard.press("s")
        expect(page.locator(".title")).to_have_text(images.image[1])
        expect(page.locator(".panels figcaption").last).to_contain_text(f"{images.dice_bin[1]:.3f}")
        expect(page.locator(".notice:not(:empty)")).to_have_count(0)
        tp, fp, fn = map(int, re.findall(r"\d+", page.locator(".counts").last.inner_text().replace(",", "")))
        assert 2 * tp / (2 * tp + fp + fn) == pytest.approx(images.dice_bin[1])
    expect(page.get_by_label("Star", exact=True)).to_have_text("★")
    expect(page.locator(".title")).to_have_text(images.image[1])
    assert query_of(page)["image"] == [images.image[1]]
    assert store.open_run(sample.id).notes.stars == (("Meadow", images.image[1]),)


def test_the_table_of_images_follows_the_viewer_and_keeps_its_names_in_sight(server, visit, tmp_path):
    random = np.random.default_rng(0)
    for image in range(102):
        write(tmp_path / f"gt/One/{image:04}.png", np.pad(np.full((6, 4 + image % 9), 255, np.uint8), 5))
        for method in ("A method with a long name", "Another with a long name", "A third with a long name"):
            write(
                tmp_path / f"pred/{method}/One/{image:04}.png", random.integers(0, 256, (16, 14 + image % 9), np.uint8)
            )
    run = evaluator.evaluate(gt=tmp_path / "gt", preds=tmp_path / "pred")
    page = visit(f"{server.url}/samples?{urlencode({'run': run.id, 'image': '0098'})}")
    current = page.locator(".list .current th")
    expect(current).to_have_text("0098")
    for key, image in (("ArrowRight", "0099"), ("ArrowRight", "0100"), ("ArrowLeft", "0099")):  # over a page's end
        settle(page)
        page.keyboard.press(key)
        expect(current).to_have_text(image)
        expect(current).to_be_in_viewport()

    table = page.locator(".board.list")
    table.evaluate("(board) => { board.style.width = '200px'; board.scrollLeft = 120; }")
    expect(current).to_have_css("position", "sticky")
    assert current.bounding_box()["x"] == pytest.approx(table.bounding_box()["x"], abs=2)

    expect(page.locator(".stPlotlyChart")).to_have_count(0)
    page.get_by_text("This image's curves").click()
    expect(page.locator(".stPlotlyChart .annotation-text", has_text="0099")).to_have_count(2)
    settle(page)
    page.get_by_role("button", name="Next image").click()
    expect(page.locator(".stPlotlyChart .annotation-text", has_text="0100")).to_have_count(2)
