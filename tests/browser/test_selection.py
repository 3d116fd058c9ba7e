"""The selection holds: whatever the user does, the numbers on the screen are the library's for the URL."""

import io
import random

import pandas as pd
import pytest
from playwright.sync_api import expect

import evaluator
from evaluator.storage import presets, store
from tests.browser.actions import (
    RESET,
    board_row,
    centre,
    choose,
    downloaded,
    go,
    legend_entry,
    press,
    query_of,
    set_option,
    settle,
)
from tests.support import write_benchmark

SCORES = (
    """(cells) => cells.map((cell) => ({ ...JSON.parse(cell.dataset.action), text: cell.firstChild.textContent }))"""
)


def video_run(folder, name, **options):
    paths = ("gt/{d}/{c}/{x}.png", "pred/{m}/{d}/{c}/{x}.png")
    tree = write_benchmark(
        folder / name, *paths, datasets=("One", "Two"), methods="ABC", clips=("bear", "car"), images=4
    )
    for path in [*tree.glob("**/car/0004.png")]:  # Clips of unequal length tell the two averages apart.
        path.unlink()
    return evaluator.evaluate(tree, name=name, metrics=["davis_jf"], **options)


def summary_for(query):
    """What the library says to a URL's parameters."""
    one = {name: values[0] for name, values in query.items()}
    options = {name: one[name] for name in ("preset", "average", "empty") if name in one}
    if "beta2" in one:
        options["beta2"] = float(one["beta2"])
    run = evaluator.load_run(one["run"])
    table = run.summary(metrics=query.get("metrics"), subset=query.get("subset"), **options)
    is_shown = table.method.isin(query.get("methods", run.methods)) & table.dataset.isin(
        query.get("datasets", run.datasets)
    )
    return table[is_shown & (table.n > 0)].set_index(["dataset", "method"])


def assert_the_board_follows_the_url(page):
    expected = summary_for(query_of(page))
    cells = page.locator(".board td[data-action]").evaluate_all(SCORES)
    assert {(cell["dataset"], cell["method"]) for cell in cells} == set(expected.index), page.url
    for cell in cells:
        decimals = len(cell["text"].partition(".")[2])
        value = expected.loc[(cell["dataset"], cell["method"]), cell["metric"]]
        assert cell["text"] == f"{value:.{decimals}f}", (page.url, cell)


def tick(page, name):
    settle(page)
    page.get_by_role("checkbox", name=name, exact=True).click()


def toggle_options(page):
    press(page, "Options", None)


def reset(page):
    if page.get_by_role("button", name=RESET).count():
        press(page, RESET)


def back(page):
    page.go_back()
    if not page.url.startswith("http"):
        page.go_forward()
    settle(page)
    if not page.locator(".board td[data-action]").count():
        go(page, "Leaderboard")


def visit_another_page(page, name):
    go(page, name)
    go(page, "Leaderboard")


def choose_average(page, average):
    if not page.get_by_role("radio", name=average).is_visible():
        toggle_options(page)
    press(page, average, "radio")


@pytest.mark.parametrize("seed", [1, 2])
def test_random_steps(server, visit, tmp_path, seed):
    video_run(tmp_path, "first")
    video_run(tmp_path, "second", preset="davis")
    page = visit(server.url)
    dice = random.Random(seed)
    steps = [
        lambda: choose(page, "Preset", dice.choice(["davis", "sod", "polyp"])),
        lambda: choose(page, "Run", dice.choice(["first", "second"])),
        lambda: set_option(page, "β² of the F-measure", dice.choice([0.5, 1, 2])),
        lambda: choose_average(page, dice.choice(["Images", "Groups"])),
        lambda: tick(page, dice.choice(["A", "B", "One"])),
        lambda: press(page, "95% intervals", None),
        lambda: visit_another_page(page, dice.choice(["Curves", "Samples"])),
        lambda: toggle_options(page),
        lambda: reset(page),
        lambda: back(page),
        page.reload,
    ]
    for step in dice.sample(steps * 2, 2 * len(steps)):
        step()
        page.locator(".board td[data-action]").first.wait_for()
        assert_the_board_follows_the_url(page)


def test_a_presets_options_survive_closed_controls_and_a_reset(server, visit, tmp_path):
    run = video_run(tmp_path, "video")
    page = visit(server.url)
    toggle_options(page)
    toggle_options(page)
    choose(page, "Preset", "davis")
    press(page, "95% intervals", None)
    as_davis = f"{run.summary(preset='davis').davis_jf[0]:.3f}"
    assert as_davis != f"{run.summary(metrics=['davis_jf']).davis_jf[0]:.3f}"
    expect(board_row(page, "A")).to_contain_text(as_davis)
    choose_average(page, "Images")
    press(page, RESET)
    assert query_of(page) == {"run": [run.id], "preset": ["davis"], "intervals": ["1"]}
    expect(board_row(page, "A")).to_contain_text(as_davis)


def test_ours_and_hidden_methods_hold_on_every_page(server, visit, sample):
    page = visit(f"{server.url}/curves")
    swatch = legend_entry(page, "CentreRarity").locator(".swatch")
    colour = swatch.get_attribute("style")
    page.locator(".ticks li", has_text="SpectralResidual").hover()
    page.get_by_label("SpectralResidual is ours").click()
    page.get_by_role("checkbox", name="BorderPrior").click()  # before the server has answered
    expect(legend_entry(page, "BorderPrior")).to_have_count(0)
    assert swatch.get_attribute("style") == colour
    for name in ("Leaderboard", "Compare", "Export", "Samples"):
        go(page, name)
        query = query_of(page)
        assert query["ours"] == ["SpectralResidual"] and "BorderPrior" not in query["methods"]
    expect(page.locator(".panels b").nth(2)).to_have_text("SpectralResidual")
    assert store.open_run(sample.id).notes.ours == "SpectralResidual"
    expect(visit(server.url).locator(".board .is-ours th")).to_have_text("SpectralResidual")


def test_a_link_with_unknown_names_says_so(server, visit, sample):
    page = visit(f"{server.url}/?methods=Gone&methods=BorderPrior&subset=size:huge&preset=lost&baseline=Nobody")
    for name in ("Gone", "size:huge", "lost", "Nobody"):
        expect(page.get_by_text(f"passed over: {name}")).to_be_visible()
    expect(page.locator(".board tbody th")).to_have_text(["BorderPrior"])


def test_columns_last_sorting_reverses_and_the_csv_is_the_screen(server, visit, cli, tmp_path):
    cli("evaluate", write_benchmark(tmp_path, methods="ABC", images=12), "--metrics", "mae,hd95")
    page = visit(f"{server.url}/?baseline=B&intervals=1")
    expect(page.locator(".board th[data-action]")).to_contain_text(["MAE", "HD95"])
    press(page, "Columns")
    choose(page, "Metric", "IoU ↑")
    choose(page, "Mode", "fixed")
    press(page, "Add")
    page.reload()
    for order in ("ABC", "CBA"):
        settle(page)
        page.locator(".board th[data-action]", has_text="MAE").click()
        expect(page.locator(".board tbody th")).to_have_text(list(order))
        expect(page.locator(".board th.sorted.reversed")).to_have_count(int(order == "CBA"))
    table = pd.read_csv(io.BytesIO(downloaded(page, "CSV")[1]), index_col="method")
    assert list(table.index) == list("CBA") and {"iou_bin", "hd95", "mae_low"} <= set(table)
    assert table.mae_difference["C"] == pytest.approx(table.mae["C"] - table.mae["B"])


def test_a_second_click_on_save_keeps_the_preset(server, visit, sample):
    page = visit(server.url)
    press(page, "Columns")
    page.get_by_placeholder("Name of the preset").fill("lab")
    page.keyboard.press("Enter")
    settle(page)
    place = centre(page.get_by_role("button", name="Save"))
    for _ in range(3):
        page.mouse.click(*place)
        settle(page)
        assert list(presets.saved_presets()) == ["lab"]
