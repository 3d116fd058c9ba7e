"""What the user did lasts: through reloads, Back, other pages, and a server that answers late."""

import numpy as np
from playwright.sync_api import expect

import evaluator
from evaluator.storage import store
from tests.browser.actions import board_row, choose, go, press, query_of, settle, type_into_cell
from tests.support import SAMPLES, make_map, write, write_benchmark


def test_a_reload_on_any_page_keeps_the_run_and_every_pages_choices(server, visit, tmp_path):
    older = evaluator.evaluate(write_benchmark(tmp_path / "older", methods="ABC"))
    evaluator.evaluate(write_benchmark(tmp_path / "newer"))
    page = visit(f"{server.url}/?run={older.id}")
    page.locator(".board th[data-action]", has_text="MAE").click()
    go(page, "Samples")
    choose(page, "Order", "Worst first")
    chosen = query_of(page)
    assert {"run": [older.id], "sort": ["One", "mae"], "order": ["worst"]}.items() <= chosen.items()
    for name in ("Runs", "Curves", "Evaluate"):
        go(page, name)
        page.reload()
        assert query_of(page) == chosen
    go(page, "Leaderboard")
    expect(page.locator(".board th.sorted")).to_contain_text("MAE")


def test_back_undoes_one_step_and_leaves_other_pages_alone(server, visit, sample):
    page = visit(server.url)
    press(page, "95% intervals", None)
    go(page, "Samples")
    choose(page, "Order", "Worst first")
    before = query_of(page)
    press(page, "Gallery", "radio")
    expect(page.locator(".gallery")).to_be_visible()
    page.go_back()
    expect(page.locator(".viewer")).to_be_visible()
    assert query_of(page) == before and before["intervals"] == ["1"]
    page.go_forward()
    expect(page.locator(".gallery")).to_be_visible()


def test_no_click_is_lost_while_the_server_is_slow(server, visit, sample):
    page = visit(server.url)
    settle(page)
    with server.paused():
        page.locator(".board th[data-action]", has_text="MAE").first.click()
        page.get_by_text("95% intervals").click()
        page.get_by_role("checkbox", name="SpectralResidual").click()
    expect(page.locator(".board th.sorted")).to_contain_text("MAE")
    expect(board_row(page, "SpectralResidual")).to_have_count(0)
    assert query_of(page)["intervals"] == ["1"]


def test_stars_land_on_their_images_while_the_server_is_slow(server, visit, sample):
    page = visit(f"{server.url}/samples")
    expect(page.locator(".counts").last).to_contain_text("TP")
    settle(page)
    names = sample.per_image(dataset="Meadow", method="BorderPrior").image.tolist()
    with server.paused():
        for key in ["s", *["ArrowRight"] * 3, "s", "ArrowRight", "s", "ArrowRight"]:
            page.keyboard.press(key)
        expect(page.locator(".title")).to_have_text(names[5])
        expect(page.locator(".viewer .panels")).to_be_hidden()
    expect(page.locator(".viewer .panels")).to_be_visible()
    assert query_of(page)["image"] == [names[5]]
    assert sorted(image for _, image in store.open_run(sample.id).notes.stars) == [names[0], names[3], names[4]]

    page.goto(f"{server.url}/samples?subset=starred:yes&image={names[3]}")
    page.locator(".viewer .star").click()
    expect(page.locator(".title")).to_have_text(names[4])
    expect(page.locator(".position")).to_have_text("2 of 2")


def test_the_keys_work_after_a_control_of_the_toolbar(server, visit, sample):
    page = visit(f"{server.url}/samples")
    steps = [lambda: choose(page, "Order", "Worst first"), lambda: press(page, "Viewer", "radio")]
    for number, step in enumerate(steps, 2):
        step()
        page.keyboard.press("ArrowRight")
        expect(page.locator(".position")).to_have_text(f"{number} of 24")
    expect(page.locator(".gallery")).to_have_count(0)


def test_the_zoom_stays_within_a_clip(server, visit, tmp_path):
    paths = ("gt/D/{c}/{x}.png", "pred/{m}/D/{c}/{x}.png")
    evaluator.evaluate(write_benchmark(tmp_path, *paths, clips=("bear", "car"), images=2))
    page = visit(f"{server.url}/samples")
    press(page, "Zoom in")
    for title, zoom in (("bear/0002", "2.0"), ("car/0001", "1.0")):
        page.keyboard.press("ArrowRight")
        expect(page.locator(".title")).to_have_text(title)
        settle(page)
        expect(page.locator(".foot .cursor")).to_contain_text(f"zoom {zoom}×")


def test_stepping_follows_the_list_of_missed_objects(server, visit, tmp_path):
    for index, side in enumerate([0, 3, 0, 6, 4]):
        mask = np.pad(np.full((20, 28), 255, np.uint8), ((10, 22), (10, 10)))
        write(tmp_path / f"pred/{index}.png", make_map(mask, index, 0.02))
        mask[44 : 44 + side, 4 : 4 + side] = 255
        write(tmp_path / f"gt/{index}.png", mask)
    run = evaluator.evaluate(tmp_path, metrics="obj_f1", min_object=9)
    page = visit(f"{server.url}/compare?run={run.id}&question=Objects&min_object=9")
    page.locator(".card", has_text="36 px").click()
    for title in "34":
        expect(page.locator(".title")).to_have_text(title)
        expect(page.locator(".foot .cursor")).not_to_contain_text("zoom 1.0×")
        page.keyboard.press("ArrowRight")


def test_a_cell_of_the_confusion_matrix_marks_its_own_pixels(server, visit):
    run = evaluator.evaluate(SAMPLES / "classes.zip", classes=SAMPLES / "classes.csv")
    page = visit(f"{server.url}/compare?run={run.id}&question=Confusion")
    page.locator(".confusion .wrong[data-action]").first.click()
    expect(page.locator(".key")).to_contain_text("taken for")
    pixels = page.locator(".board .current td").first.text_content()
    expect(page.locator(".counts").filter(has_text="pixels").first).to_have_text(f"pixels {int(pixels):,}")


def test_edits_of_the_methods_survive_another_tab(server, visit, sample):
    page = visit(f"{server.url}/export?what=Methods")
    type_into_cell(page, 0, 0.45, "Ours")
    press(page, "Table", "radio")
    press(page, "Methods", "radio")
    expect(page.get_by_text("Not saved yet")).to_be_visible()
    press(page, "Save")
    expect(page.get_by_text("Not saved yet")).to_have_count(0)
    assert "Ours" in [row.label for row in store.open_run(sample.id).notes.sheet.rows]


def test_the_overview_leads_to_the_curves_and_to_the_hardest_image(server, visit, sample):
    page = visit(server.url)
    hardest = sample.per_image(dataset="Meadow").groupby("image").s.max().idxmin()
    page.locator(".card").first.click()
    expect(page.locator(".title")).to_have_text(hardest)
    go(page, "Leaderboard")
    press(page, "Open the curves")
    expect(page.locator(".curves .js-line").first).to_be_attached()
