"""Classes and objects, on the pages."""

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import evaluator
from tests.browser.actions import board_row, choose, click_point, go, press, query_of, settle, upload
from tests.support import SAMPLES


def test_from_an_upload_through_the_confusion_matrix_to_an_image(server, visit):
    page = visit(server.url + "/evaluate")
    upload(page, SAMPLES / "classes.zip")
    expect(page.get_by_role("radio", name="Classes")).to_be_checked()
    settle(page)
    page.locator(".st-key-classes-file input[type=file]").set_input_files(SAMPLES / "classes.csv")
    expect(page.get_by_text("Classes from classes.csv")).to_be_visible()
    press(page, "Score 32 pairs")
    expect(page.get_by_role("heading", name="By class")).to_be_visible()
    run = evaluator.load_run("latest")
    choose(page, "Leave out of the means", "ground")
    without = run.summary(method="Hasty", exclude_class="ground").class_iou[0]
    expect(board_row(page, "Hasty").first).to_contain_text(f"{without:.3f}")

    go(page, "Compare")
    press(page, "Confusion", "radio")
    choose(page, "Method", "Hasty")
    page.locator("[title^='tree as pond']").click()
    expect(page.locator(".viewer .counts").filter(has_text="pixels").first).to_be_visible()
    expect(page.get_by_role("button", name="tree", pressed=True)).to_be_visible()
    total = run.confusion(method="Hasty").query("actual == 'tree' and predicted == 'pond'").pixels.item()
    assert sum(map(int, page.locator(".list tbody td:nth-child(3)").all_inner_texts())) == total
    page.get_by_role("button", name="tree").click()
    expect(page.locator(".viewer .counts").filter(has_text="wrong").first).to_be_visible()
    for name in ("Curves", "Export"):
        go(page, name)
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)


def test_an_objects_timeline_opens_its_frames(server, visit):
    run = evaluator.evaluate(SAMPLES / "classes.zip", preset="davis2017-unsupervised")
    page = visit(f"{server.url}/curves?run={run.id}")
    page.locator(".tracks tbody tr").nth(1).click()
    expect(page.get_by_text("object 2")).to_be_visible()
    click_point(page, page.locator(".scatterlayer .point").nth(3))
    expect(page.locator(".viewer .title")).to_have_text("village_04")
    expect(page.get_by_role("button", name="object 3")).to_be_visible()
    assert query_of(page)["label"] == ["2"]


def test_an_id_that_follows_no_object_is_not_called_ignored(server, visit, tmp_path):
    mask = np.zeros((40, 40), np.uint8)
    mask[5:20, 5:20] = 1
    predicted = 2 * mask
    predicted[28:36, 28:36] = 3
    for folder, labels in (("gt", mask), ("net", predicted)):
        (tmp_path / folder / "clip").mkdir(parents=True)
        for frame in range(3):
            Image.fromarray(labels).save(tmp_path / folder / "clip" / f"{frame}.png")
    run = evaluator.evaluate(gt=tmp_path / "gt", preds=tmp_path / "net", task="objects", match_ids=True)
    page = visit(f"{server.url}/samples?run={run.id}")
    expect(page.get_by_role("button", name="no class or object")).to_be_disabled()
    expect(page.get_by_role("button", name="ignored")).to_have_count(0)
