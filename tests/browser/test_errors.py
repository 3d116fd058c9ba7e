"""From the leaderboard to why a method trails, and on to its pixels and objects."""

import pytest
from playwright.sync_api import expect

import evaluator
from evaluator import workspace
from tests.browser.actions import board_row, go, press, query_of, set_option


def test_from_the_leaderboard_to_the_kinds_of_error_and_their_pixels(server, visit):
    run = evaluator.evaluate(workspace.SAMPLE_DATA)
    page = visit(f"{server.url}/?run={run.id}")
    board_row(page, "ColourContrast").get_by_label("why?").click()
    press(page, "Compute")
    expect(page.locator(".verdict")).to_contain_text("trails")
    scored = evaluator.load_run("latest")
    page.locator(".bars tbody tr").filter(has_text="ColourContrast").locator("[title^='Part missed']").click()

    per_image = scored.per_image(metrics="err_fn_extent", dataset="Meadow", method="ColourContrast")
    worst = per_image.loc[per_image.err_fn_extent.idxmax()]
    expect(page.locator(".viewer .title")).to_have_text(worst.image)
    # The panels fill in any order, and other methods miss parts too.
    counts = page.locator(".viewer .panels > *").filter(has_text="ColourContrast").locator(".counts")
    expect(counts).to_contain_text("Part missed")
    pixels = {
        name: int(count.replace(",", ""))
        for name, count in (part.rsplit(" ", 1) for part in counts.inner_text().split(" · "))
    }
    assert pixels["Part missed"] / sum(pixels.values()) == pytest.approx(worst.err_fn_extent, abs=1e-12)


def test_objects_follow_the_smallest_size_and_open_zoomed_in(server, visit):
    run = evaluator.evaluate(workspace.SAMPLE_DATA, preset="errors")
    page = visit(f"{server.url}/compare?run={run.id}&question=Objects")
    set_option(page, "Smallest object", 40)
    invented = int(run.objects(dataset="Meadow", method="ColourContrast", min_object=40).invented[0])
    cell = page.locator(".objects tbody tr").filter(has_text="ColourContrast").locator("td").nth(2)
    expect(cell).to_have_text(f"{invented}")
    cell.click()
    expect(page.get_by_text(f"False blobs of ColourContrast: {invented},")).to_be_visible()
    expect(page.locator(".card img.arrived").first).to_be_visible()
    page.locator(".card").last.click()
    expect(page.locator(".viewer")).to_be_visible()
    assert float(query_of(page)["zoom"][0].split(",")[2]) > 1

    go(page, "Curves")
    press(page, "Calibration", "radio")
    press(page, "Score again")
    expect(page.get_by_text("On the diagonal")).to_be_visible()
    expect(page.get_by_text("not the model's probabilities")).to_have_count(0)
    assert evaluator.load_run("latest").settings["stretch"] is False
