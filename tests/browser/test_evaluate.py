"""The Evaluate and Runs pages, through sequences of actions."""

import io
import shutil
from dataclasses import replace
from urllib.parse import quote

import pandas as pd
from playwright.sync_api import expect

import evaluator
from evaluator.engine.progress import Monitor
from evaluator.engine.scoring import taking_turn
from evaluator.storage import store, trash
from evaluator.storage.notes import update_notes
from tests.browser.actions import board_row, go, press, settle, type_into_cell, upload
from tests.inputs.layout.test_misleading_layouts import RIVALS
from tests.inputs.layout.trees import build, dice_of
from tests.support import write_benchmark, zipped


def test_corrections_belong_to_their_source_and_the_draft_lasts(server, visit, sample, tmp_path):
    tree = write_benchmark(tmp_path / "tree", datasets=("One", "Two"))
    for name in "AB":
        (tmp_path / name).mkdir()
        zipped(tree / "pred" / name, tmp_path / name / "results.zip")
    page = visit(f"{server.url}/evaluate?source=auto::{quote(str(tree / 'gt'))}")
    upload(page, tmp_path / "A/results.zip")
    expect(page.get_by_text("Found 1 method, 2 datasets")).to_be_visible()
    type_into_cell(page, 2, 0.27, "First")
    type_into_cell(page, 0, 0.47, "Uno")
    expect(page.get_by_text("Found 1 method, 2 datasets, 6 pairs")).to_be_visible()
    press(page, "Settings and extra metrics", None)
    page.get_by_text("Min-max stretch each map").click()
    page.get_by_label("Name of the run").fill("Mine")
    page.keyboard.press("Enter")
    go(page, "Leaderboard")
    go(page, "Evaluate")
    page.reload()
    expect(page.locator(".previews b", has_text="First")).to_have_count(2)

    upload(page, tmp_path / "B/results.zip")
    expect(page.get_by_text("Found 2 methods")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Remove").nth(1).click()
    press(page, "Score 6 pairs")
    expect(board_row(page, "results")).to_be_visible()
    run = evaluator.load_run("latest")
    assert (run.datasets, run.settings["stretch"], store.describe(run.id).name) == (("Two", "Uno"), False, "Mine")


def test_rival_masks_are_asked_about_and_patterns_can_be_edited(server, visit, tmp_path):
    first = build(tmp_path / "tree", RIVALS["two observers' folders"])["Eye:Net"]
    url = f"{server.url}/evaluate"
    page = visit(url)
    upload(page, zipped(tmp_path / "tree", tmp_path / "eye.zip"))
    expect(page.locator(".previews")).to_have_count(2)
    expect(page.get_by_role("button", name="Score 6 pairs")).to_have_count(0)
    expect(page.get_by_text("--gt")).to_have_count(0)
    page.get_by_role("button", name="Score Net against Eye/2nd_manual").click()
    press(page, "Score 6 pairs")
    expect(board_row(page, "Net")).to_be_visible()
    second = evaluator.load_run("latest")
    assert dice_of(second)["Eye:Net"] < first
    assert "guess" not in [problem.kind for problem in second.problems]

    go(page, "Runs")
    press(page, "Add a method")
    masks = page.get_by_role("textbox", name="Pattern").first
    expect(masks).to_have_value("eye.zip/Eye/2nd_manual/{image}_manual2.*")
    masks.fill("eye.zip/Eye/3rd_manual/{image}_manual1.png")
    page.keyboard.press("Enter")
    expect(page.get_by_text("nothing fits 3rd_manual; it has 1st_manual, 2nd_manual")).to_be_visible()
    masks.fill("eye.zip/Eye/1st_manual/{image}_manual1.png")
    page.keyboard.press("Enter")
    press(page, "Score 6 pairs")
    expect(board_row(page, "Net")).to_be_visible()
    assert dice_of(evaluator.load_run("latest"))["Eye:Net"] == first


def test_a_pattern_is_counted_as_it_is_typed_and_all_problems_are_listed(server, visit, tmp_path):
    write_benchmark(tmp_path, "a/{x}.png", "b/{m}/{x}.png", images=9)
    for path in sorted((tmp_path / "b/B").iterdir())[:5]:
        path.unlink()
    page = visit(f"{server.url}/evaluate?way=pattern")
    for pattern, count in (("a/{image}.png", "9 files."), ("b/{method}/{image}.png", "13 files, 2 methods (A, B)")):
        settle(page)
        page.get_by_role("textbox", name="Pattern").first.press_sequentially(pattern)
        expect(page.get_by_text(count)).to_be_visible()
        press(page, "Add this pattern")
    expect(page.get_by_text("“Images of methods that miss files: Common”")).to_be_visible()
    with page.expect_download() as download:
        press(page, "Problems as CSV")
    assert pd.read_csv(io.BytesIO(download.value.path().read_bytes())).kind.tolist() == ["missing"] * 5


def test_a_check_is_never_stale_and_long_folders_say_so(server, visit, tmp_path):
    tree = write_benchmark(tmp_path / "tree")
    run = evaluator.evaluate(tree)
    for index in range(700):
        (tmp_path / "many" / f"f{index}x").mkdir(parents=True)
    page = visit(f"{server.url}/runs")
    press(page, "Add a method")
    expect(page.get_by_text("Found 2 methods")).to_be_visible()
    shutil.rmtree(tree / "pred/B")
    go(page, "Runs")
    press(page, "Add a method")
    expect(page.get_by_text("Found 1 method")).to_be_visible()
    trash.delete(run.id)
    press(page, "Browse the server", "radio")
    expect(page.get_by_text("has been deleted")).to_be_visible()
    press(page, "many/")
    expect(page.get_by_text("the first 600 of 700")).to_be_visible()
    page.get_by_label("Folder or file on the server").fill("many/f69")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="f699x/")).to_be_visible()


def test_a_note_survives_the_end_of_a_job_and_a_colleagues_edit(server, visit, sample):
    page = visit(f"{server.url}/runs")
    with taking_turn(Monitor()):
        press(page, "Refresh")
        page.get_by_role("link", name="Runs").click()
        page.locator(f".st-key-run-{sample.id}").get_by_role("button", name="Rename").click()
        page.get_by_role("textbox", name="Note").fill("half a thought")
    expect(page.get_by_role("button", name="Open")).to_have_count(2)
    update_notes(store.folder_of(sample.id), lambda notes: replace(notes, name="Theirs", text="their note"))
    press(page, "Save")
    notes = store.describe(sample.id).notes
    assert (notes.name, notes.text) == ("Theirs", "their note\n\nhalf a thought")
