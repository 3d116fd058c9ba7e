"""From a zip of volumes to the slice behind a number."""

from playwright.sync_api import expect

import evaluator
from tests.browser.actions import click_point, go, press, query_of, settle, upload
from tests.support import SAMPLES


def test_from_an_upload_to_the_slice_where_a_structure_was_missed(server, visit):
    page = visit(f"{server.url}/evaluate")
    upload(page, SAMPLES / "volumes.zip")
    press(page, "Score 24 pairs")
    expect(page.get_by_role("heading", name="By structure")).to_be_visible()
    row = page.locator(".board").nth(1).locator("tbody tr", has_text="Hasty")
    row.locator("[data-action*='class_dice_case:3']").click()
    expect(page.locator(".title")).to_have_text("case_07")
    expect(page.get_by_role("button", name="tumour", pressed=True)).to_be_visible()
    expect(page.locator("figure", has_text="Hasty").locator(".counts")).to_contain_text("TP 0")
    number = int(page.locator(".number").text_content().split()[1])
    settle(page)
    page.keyboard.press("ArrowUp")
    expect(page.locator(".number")).to_have_text(f"Slice {number + 1} of 24")
    page.get_by_role("button", name="Sagittal").click()
    expect(page.locator(".number")).to_contain_text("of 64")
    page.get_by_label("Level").fill("55")
    page.wait_for_url("**window=55**")
    page.reload()
    expect(page.get_by_role("button", name="Sagittal", pressed=True)).to_be_visible()
    expect(page.get_by_label("Level")).to_have_value("55")


def test_a_point_of_compare_opens_its_case(server, visit):
    evaluator.evaluate(SAMPLES / "volumes.zip")
    page = visit(server.url)
    for question in ("Structures", "Volumes"):
        go(page, "Compare")
        press(page, question, "radio")
        click_point(page, page.locator(".scatterlayer .point").first)
        expect(page.locator(".number")).to_contain_text("of 24")
        assert query_of(page)["metric"] == ["class_dice_case:1"]
