"""From COCO files to a missed instance."""

import zipfile

from playwright.sync_api import expect

import evaluator
from tests.browser.actions import click_point, go, press, query_of, upload
from tests.support import SAMPLES


def test_from_two_uploaded_files_to_a_missed_instance(server, visit, tmp_path):
    zipfile.ZipFile(SAMPLES / "instances.zip").extractall(tmp_path)
    page = visit(f"{server.url}/evaluate")
    upload(page, tmp_path / "Fruit/annotations.json", tmp_path / "results/Hasty.json")
    press(page, "Score 16 pairs")
    expect(page.get_by_role("heading", name="By class")).to_be_visible()
    go(page, "Compare")
    press(page, "Errors", "radio")
    page.locator("[data-action*=missed]").click()
    scores = evaluator.load_run("latest").per_image()
    expect(page.locator(".title")).to_have_text(scores.image[scores.obj_missed.idxmax()])
    counts = page.locator("figure", has_text="Hasty").locator(".counts")
    expect(counts).not_to_contain_text("missed 0")
    page.get_by_label("Confidence", exact=True).fill("1")
    expect(counts).to_contain_text("matched 0   false 0")


def test_a_point_of_a_curve_opens_the_images_at_its_confidence(server, visit):
    run = evaluator.evaluate(SAMPLES / "instances.zip")
    page = visit(f"{server.url}/curves?line=confidence&methods=Hasty")
    click_point(page, page.locator(".scatterlayer .point").nth(20))
    expect(page.locator(".counts").last).to_contain_text("matched")
    confidence = float(query_of(page)["min_confidence"][0])
    worst = run.per_image(method="Hasty", min_confidence=confidence).obj_errors.max()
    words = page.locator(".counts").last.text_content().split()
    assert confidence > 0 and int(words[3]) + int(words[5]) == worst
