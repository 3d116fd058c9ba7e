"""From anomaly maps to a false alarm."""

from playwright.sync_api import expect

import evaluator
from tests.browser.actions import click_point, go, press, query_of, upload
from tests.support import SAMPLES


def test_from_an_upload_to_the_false_alarms_at_a_threshold(server, visit):
    page = visit(f"{server.url}/evaluate")
    upload(page, SAMPLES / "anomaly.zip")
    press(page, "Score 60 pairs")
    expect(page.locator(".board")).to_contain_text("Average")
    go(page, "Curves")
    click_point(page, page.locator(".scatterlayer .trace").nth(2).locator(".point").nth(120))
    expect(page.get_by_text("Hasty on fabric from the score")).to_be_visible()
    threshold = float(query_of(page)["score_threshold"][0])
    scores = evaluator.load_run("latest").per_image(method="Hasty", dataset="fabric", score_threshold=threshold)
    page.locator(".gallery [data-action]").first.click()
    expect(page.locator(".title")).to_have_text(scores.image[scores.false_alarms.idxmax()])
    expect(page.locator("figure", has_text="Hasty").locator(".where")).to_contain_text(f"from {threshold:.5g}")
